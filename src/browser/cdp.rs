//! chromiumoxide's typed commands, carried over Chromium's pipe.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use chromiumoxide::Command;
use parking_lot::Mutex;
use regex::bytes::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::BrowserError;
use crate::limits::{blocking, timeout};

/// Long enough for a browser on a computer that is very busy.
pub(super) const BROWSER_DEADLINE: Duration = Duration::from_secs(60);
/// A message with more bytes than this is parsed off the async threads.
const LARGE_MESSAGE: usize = 128 << 10;

/// A connection to the browser, or through it to one tab.
#[derive(Clone)]
pub(super) struct Cdp {
    link: Arc<Link>,
    session: Option<String>,
}

struct Link {
    outbox: mpsc::UnboundedSender<Vec<u8>>,
    next_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Result<Value, String>>>>,
    closed: CancellationToken,
}

/// An answer, which has an id, or an event. Events stay untyped, so that a new field value in a
/// newer Chromium cannot make a paused request go unanswered.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Message {
    id: Option<u64>,
    result: Value,
    error: Option<Value>,
    pub method: String,
    pub session_id: Option<String>,
    pub params: Value,
}

impl Cdp {
    pub fn connect(
        mut input: ChildStdin,
        output: ChildStdout,
        on_event: impl Fn(&Self, Message) + Send + Sync + 'static,
    ) -> Self {
        let (outbox, mut queued) = mpsc::unbounded_channel::<Vec<u8>>();
        let closed = CancellationToken::new();
        let cdp = Self {
            link: Arc::new(Link { outbox, next_id: 1.into(), waiting: Mutex::default(), closed: closed.clone() }),
            session: None,
        };
        let write = async move {
            let mut batch = Vec::new();
            while queued.recv_many(&mut batch, 64).await > 0 {
                input.write_all(&batch.concat()).await?;
                batch.clear();
            }
            std::io::Result::Ok(())
        };
        let reader = cdp.clone();
        let read = async move {
            let mut frames = BufReader::with_capacity(1 << 16, output).split(0);
            while let Some(frame) = frames.next_segment().await? {
                match parse(frame).await {
                    Ok(message) => reader.receive(message, &on_event),
                    Err(error) => tracing::warn!(%error, "a message from Chromium cannot be read"),
                }
            }
            std::io::Result::Ok(())
        };
        tokio::spawn(async move {
            let ended =
                tokio::select! { ended = write => ended, ended = read => ended, () = closed.cancelled() => Ok(()) };
            tracing::debug!(?ended, "the pipe to Chromium has closed");
            closed.cancel();
        });
        cdp
    }

    pub fn session(&self, id: &str) -> Self {
        Self { link: self.link.clone(), session: Some(id.to_owned()) }
    }

    /// Hangs up, which ends the browser and fails every call.
    pub fn close(&self) {
        self.link.closed.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.link.closed.is_cancelled()
    }

    pub async fn closed(&self) {
        self.link.closed.cancelled().await;
    }

    /// Sends a command whose answer does not matter. Commands are taken in the order sent.
    pub fn fire(&self, command: impl Command) {
        self.fire_untyped(&command.identifier(), json!(command));
    }

    pub fn fire_untyped(&self, method: &str, params: Value) {
        self.send(self.link.next_id.fetch_add(1, Ordering::Relaxed), method, params);
    }

    /// For a command that the browser's own process answers, and that no page can hold up.
    pub async fn call<C: Command>(&self, command: C) -> Result<C::Response, BrowserError> {
        timeout(BROWSER_DEADLINE, self.call_unbounded(command)).await.ok_or(BrowserError::Hung)?
    }

    /// As [`Self::call`], for a command or an answer that is newer than chromiumoxide's types.
    pub async fn call_untyped(&self, method: &str, params: Value) -> Result<Value, BrowserError> {
        timeout(BROWSER_DEADLINE, self.request(method, params)).await.ok_or(BrowserError::Hung)?
    }

    pub async fn call_unbounded<C: Command>(&self, command: C) -> Result<C::Response, BrowserError> {
        let answer = self.request(&command.identifier(), json!(command)).await?;
        C::response_from_value(answer).map_err(BrowserError::protocol)
    }

    /// Sends a command at once. The caller must bound the wait for its answer.
    pub fn request(&self, method: &str, params: Value) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        let id = self.link.next_id.fetch_add(1, Ordering::Relaxed);
        let (waiter, answer) = oneshot::channel();
        self.link.waiting.lock().insert(id, waiter);
        let link = scopeguard::guard(self.link.clone(), move |link| drop(link.waiting.lock().remove(&id)));
        self.send(id, method, params);
        async move {
            match link.closed.run_until_cancelled(answer).await {
                Some(Ok(answer)) => answer.map_err(BrowserError::Protocol),
                Some(Err(_)) | None => Err(BrowserError::Died),
            }
        }
    }

    fn send(&self, id: u64, method: &str, params: Value) {
        let mut call = json!({"id": id, "method": method, "params": params});
        if let Some(session) = &self.session {
            call["sessionId"] = json!(session);
        }
        if self.link.outbox.send(format!("{call}\0").into()).is_err() {
            self.close();
        }
    }

    fn receive(&self, message: Message, on_event: &impl Fn(&Self, Message)) {
        let Some(id) = message.id else { return on_event(self, message) };
        let answer = message.error.map_or(Ok(message.result), |error| Err(text(&error["message"]).to_owned()));
        let waiter = self.link.waiting.lock().remove(&id);
        let unheard = match waiter {
            Some(waiter) => waiter.send(answer).err(),
            None => Some(answer),
        };
        if let Some(Err(error)) = unheard {
            tracing::trace!(error, "Chromium refused a command that nothing waits for");
        }
    }
}

/// The text in a field of an event, which is empty if the field is missing.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

async fn parse(frame: Vec<u8>) -> serde_json::Result<Message> {
    let is_large = frame.len() > LARGE_MESSAGE;
    let parse = move || serde_json::from_slice(&without_lone_surrogates(&frame));
    if is_large { blocking(parse).await } else { parse() }
}

/// Page text can hold half a surrogate pair, which is not Unicode and which JSON parsers reject.
fn without_lone_surrogates(json: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    static ANY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\u[dD][89a-fA-F]").expect("a literal"));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").expect("a literal")
    });
    if !ANY.is_match(json) {
        return json.into();
    }
    ESCAPE.replace_all(
        json,
        |found: &Captures<'_>| if found.get(1).is_some() { br"\ufffd".to_vec() } else { found[0].to_vec() },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = without_lone_surrogates(br#""\ud83d\ude00 \ud83d \\ud83d \uDE00""#);
        assert_eq!(serde_json::from_slice::<String>(&mended).unwrap(), "😀 \u{fffd} \\ud83d \u{fffd}");
    }
}
