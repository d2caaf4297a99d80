//! chromiumoxide's typed commands, carried over Chromium's pipe with a deadline on every call.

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

const DEADLINE: Duration = Duration::from_secs(30);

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
        on_event: impl Fn(&Self, Message) + Send + 'static,
    ) -> Self {
        let (outbox, mut queued) = mpsc::unbounded_channel::<Vec<u8>>();
        let closed = CancellationToken::new();
        let cdp = Self {
            link: Arc::new(Link { outbox, next_id: 1.into(), waiting: Mutex::default(), closed: closed.clone() }),
            session: None,
        };
        let write = async move {
            let mut batch = Vec::new();
            while queued.recv_many(&mut batch, 64).await > 0 && input.write_all(&batch.concat()).await.is_ok() {
                batch.clear();
            }
        };
        let reader = cdp.clone();
        let read = async move {
            let mut frames = BufReader::with_capacity(1 << 16, output).split(0);
            while let Ok(Some(frame)) = frames.next_segment().await {
                match serde_json::from_slice::<Message>(&without_lone_surrogates(&frame)) {
                    Ok(Message { id: Some(id), result, error, .. }) => {
                        let answer = error
                            .map_or(Ok(result), |error| Err(error["message"].as_str().unwrap_or_default().to_owned()));
                        let _ = reader.link.waiting.lock().remove(&id).map(|waiter| waiter.send(answer));
                    }
                    Ok(event) => on_event(&reader, event),
                    Err(_) => {}
                }
            }
        };
        tokio::spawn(async move {
            tokio::select! { () = write => {}, () = read => {}, () = closed.cancelled() => {} }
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
        self.send(self.link.next_id.fetch_add(1, Ordering::Relaxed), &command);
    }

    pub async fn call<C: Command>(&self, command: C) -> Result<C::Response, BrowserError> {
        let (id, (waiter, answer)) = (self.link.next_id.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.link.waiting.lock().insert(id, waiter);
        let _forget = scopeguard::guard((), |()| drop(self.link.waiting.lock().remove(&id)));
        self.send(id, &command);
        let answer = self.link.closed.run_until_cancelled(tokio::time::timeout(DEADLINE, answer)).await;
        let answer =
            answer.ok_or(BrowserError::Died)?.map_err(|_| BrowserError::Hung)?.map_err(|_| BrowserError::Died)?;
        C::response_from_value(answer.map_err(BrowserError::Protocol)?)
            .map_err(|error| BrowserError::Protocol(error.to_string()))
    }

    fn send(&self, id: u64, command: &impl Command) {
        let mut call = json!({"id": id, "method": command.identifier(), "params": command});
        if let Some(session) = &self.session {
            call["sessionId"] = json!(session);
        }
        // If the pipe has closed, so has the link, and callers hear of that.
        let _ = self.link.outbox.send(format!("{call}\0").into());
    }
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
