//! One tab: going to a page, waiting for it to settle, and running the reader in its frames.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::{emulation, input, network, page, storage, target};
use chromiumoxide::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::cdp::Cdp;
use super::events::{Load, TabState, Watched};
use super::{BrowserError, Running};

/// For a document to begin, and again for it and its scripts and styles to arrive.
const NAVIGATION: Duration = Duration::from_secs(20);
/// How long a page may go on fetching and changing, once its own files are in, before it is read.
const SETTLING: Duration = Duration::from_secs(6);
const TIMERS: Duration = Duration::from_millis(3200);
/// How long a frame may take to answer before its scripts are stopped.
const UNRESPONSIVE: Duration = Duration::from_secs(8);
const MOST_FRAMES: usize = 20;

pub(super) struct Tab {
    running: Arc<Running>,
    cdp: Cdp,
    pub watched: Arc<Watched>,
    /// The refs that each frame of this document has given out.
    refs: Vec<(Range<u64>, String)>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Snapshot {
    pub url: String,
    pub title: String,
    pub text: String,
    next_ref: u64,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct Acted {
    pub problem: Option<String>,
    pub link: Option<Url>,
}

impl Tab {
    /// `watched` is given the id of the new target.
    pub async fn new(running: Arc<Running>, watched: Watched) -> Result<Self, BrowserError> {
        let context = Some(watched.context.clone().into());
        let blank = target::CreateTargetParams {
            browser_context_id: context,
            ..target::CreateTargetParams::new("about:blank")
        };
        let id = running.cdp.call(blank).await?.target_id;
        let attach =
            target::AttachToTargetParams { flatten: Some(true), ..target::AttachToTargetParams::new(id.clone()) };
        let session = running.cdp.call(attach).await?.session_id;
        let (cdp, watched) =
            (running.cdp.session(session.as_ref()), Arc::new(Watched { target: id.into(), ..watched }));
        running.router.watch(session.as_ref(), &watched);
        let tab = Self { running, cdp, watched, refs: Vec::new() };

        tokio::try_join!(
            tab.call(page::EnableParams::default()),
            tab.call(network::EnableParams::default()),
            tab.call(page::AddScriptToEvaluateOnNewDocumentParams::new(include_str!("prelude.js"))),
        )?;
        Ok(tab)
    }

    pub fn state(&self) -> tokio::sync::watch::Ref<'_, TabState> {
        self.watched.state.borrow()
    }

    /// A crashed tab never answers, so its calls end when the crash is reported.
    async fn call<C: Command>(&self, command: C) -> Result<C::Response, BrowserError> {
        tokio::select! {
            answer = self.cdp.call(command) => answer,
            Err(error) = self.until(|_| false) => Err(error),
        }
    }

    async fn until(&self, ready: impl Fn(&TabState) -> bool) -> Result<(), BrowserError> {
        let mut states = self.watched.state.subscribe();
        tokio::select! {
            _ = states.wait_for(|state| state.crashed || ready(state)) => {}
            () = self.cdp.closed() => return Err(BrowserError::Died),
        }
        if self.state().crashed { Err(BrowserError::Crashed) } else { Ok(()) }
    }

    /// Forgets what earlier steps left running, such as a long poll.
    pub fn begin_step(&self) {
        self.watched.state.send_modify(|state| {
            (state.popup, state.navigating, state.parsing) = (None, false, false);
            state.pending.clear();
        });
    }

    /// Whether the tab went there. If not, the reason is among its loads.
    pub async fn navigate(&self, url: &Url) -> Result<bool, BrowserError> {
        let error = match timeout(NAVIGATION, self.call(page::NavigateParams::new(url.as_str()))).await {
            Ok(answer) => answer?.error_text,
            Err(_) => {
                self.cdp.fire(page::StopLoadingParams::default());
                Some("net::ERR_TIMED_OUT".into())
            }
        };
        let Some(error) = error else { return Ok(true) };
        self.watched.state.send_modify(|state| {
            let load = state.loads.pop().unwrap_or_else(|| Load::new("", url.clone()));
            state.loads.push(load.ended(error));
        });
        Ok(false)
    }

    pub async fn settle(&self) -> Result<(), BrowserError> {
        let (mut began, give_up) = (Instant::now(), Instant::now() + NAVIGATION);
        let quiet = |state: &TabState| !state.is_loading() && state.pending.is_empty();
        loop {
            // A slow network or a busy computer delays the page's scripts, and must not use up their time.
            if self.state().is_loading() {
                timeout_at(give_up, self.until(|state| !state.is_loading())).await.unwrap_or(Ok(()))?;
                began = Instant::now().min(give_up);
            }
            if self.state().is_loading() && began == give_up {
                break;
            }
            let deadline = began + SETTLING;
            let round = async {
                self.until(|state| quiet(state) || state.is_loading()).await?;
                let activity = self.state().activity;
                let patience = TIMERS.saturating_sub(began.elapsed()).as_millis();
                let script = format!("window[Symbol.for('asrs.settled')]?.({patience})");
                let settled =
                    runtime::EvaluateParams { await_promise: Some(true), ..runtime::EvaluateParams::new(script) };
                match self.call(settled).await {
                    Ok(_) => Ok(Some(self.state()).is_some_and(|state| quiet(&state) && state.activity == activity)),
                    // The document was replaced under the script.
                    Err(BrowserError::Protocol(_)) => Ok(false),
                    Err(error) => Err(error),
                }
            };
            if timeout_at(deadline, round).await.unwrap_or(Ok(true))? || Instant::now() >= deadline {
                break;
            }
        }
        if self.state().navigating {
            // Until it ends, a navigation holds back every question to the page.
            self.cdp.fire(page::StopLoadingParams::default());
        }
        Ok(())
    }

    /// The page's text, followed by that of its frames. Refs are numbered on from `next_ref`.
    pub async fn snapshot(&mut self, next_ref: &mut u64) -> Result<Snapshot, BrowserError> {
        let main = self.watched.target.clone();
        let mut page = match self.snapshot_frame(&main, next_ref).await {
            Err(BrowserError::Hung | BrowserError::Protocol(_)) => {
                self.stop_scripts().await;
                self.snapshot_frame(&main, next_ref).await?
            }
            other => other?,
        };
        let frames: Vec<_> = self.state().child_frames.iter().take(MOST_FRAMES).cloned().collect();
        for frame in frames {
            match self.snapshot_frame(&frame, next_ref).await {
                Ok(Snapshot { url, text, .. }) if !text.is_empty() => {
                    let place: String = url.split(['?', '#']).next().unwrap_or_default().chars().take(100).collect();
                    page.text += &format!("\n[frame] → {place}\n{text}");
                }
                Ok(_) | Err(BrowserError::Protocol(_)) => {}
                Err(BrowserError::Hung) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(page)
    }

    /// Frees a page that spins, or that opens dialogs or popups without end.
    async fn stop_scripts(&self) {
        for _ in 0..10 {
            self.cdp.fire(runtime::TerminateExecutionParams::default());
            if timeout(Duration::from_millis(300), self.call(emulation::SetScriptExecutionDisabledParams::new(true)))
                .await
                .is_ok()
            {
                break;
            }
        }
        // A termination that found nothing running is spent on this, and not on the reader.
        let _ = timeout(UNRESPONSIVE, self.call(runtime::EvaluateParams::new("0"))).await;
        // A tab without scripts is of no use for another page, so it is replaced like a touched one.
        self.watched.state.send_modify(|state| state.touched = true);
    }

    async fn snapshot_frame(&mut self, frame: &str, next_ref: &mut u64) -> Result<Snapshot, BrowserError> {
        let snapshot: Snapshot = self.run(frame, &format!("snapshot({next_ref})")).await?;
        if snapshot.next_ref > *next_ref {
            self.refs.push((*next_ref..snapshot.next_ref, frame.to_owned()));
            *next_ref = snapshot.next_ref;
        }
        Ok(snapshot)
    }

    /// Clicks a ref, or types `text` into it.
    pub async fn act(&self, reference: u64, text: Option<&str>) -> Result<Acted, BrowserError> {
        let gone = || Acted { problem: Some("That ref is not on the current page.".into()), link: None };
        let Some((_, frame)) = self.refs.iter().find(|(refs, _)| refs.contains(&reference)) else { return Ok(gone()) };
        let call =
            text.map_or_else(|| format!("click({reference})"), |text| format!("fill({reference}, {})", json!(text)));
        match self.run(frame, &call).await {
            Err(BrowserError::Protocol(_)) => Ok(gone()),
            // The page's handler spins, which the next snapshot deals with.
            Err(BrowserError::Hung) => Ok(Acted::default()),
            other => other,
        }
    }

    pub async fn press_enter(&self) -> Result<(), BrowserError> {
        for kind in [input::DispatchKeyEventType::KeyDown, input::DispatchKeyEventType::KeyUp] {
            let (key, text) = (Some("Enter".to_owned()), Some("\r".to_owned()));
            let event = input::DispatchKeyEventParams::new(kind);
            self.call(input::DispatchKeyEventParams {
                code: key.clone(),
                key,
                text,
                windows_virtual_key_code: Some(13),
                ..event
            })
            .await?;
        }
        Ok(())
    }

    /// Erases all but the cookies of these origins.
    pub async fn erase_storage(&self, origins: impl IntoIterator<Item = String>) -> Result<(), BrowserError> {
        for origin in origins.into_iter().filter(|origin| origin.starts_with("http")) {
            let kinds = "local_storage,indexeddb,cache_storage,service_workers,file_systems";
            self.call(storage::ClearDataForOriginParams::new(origin, kinds)).await?;
        }
        Ok(())
    }

    pub async fn screenshot(&self) -> Option<Vec<u8>> {
        let format = Some(page::CaptureScreenshotFormat::Jpeg);
        let capture = page::CaptureScreenshotParams {
            format,
            quality: Some(55),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        let picture = timeout(UNRESPONSIVE, self.call(capture)).await.ok()?.ok()?;
        BASE64_STANDARD.decode(AsRef::<str>::as_ref(&picture.data)).ok()
    }

    /// Calls one of the reader's functions in a frame.
    async fn run<T: DeserializeOwned>(&self, frame: &str, call: &str) -> Result<T, BrowserError> {
        let world = page::CreateIsolatedWorldParams {
            world_name: Some("asrs".into()),
            ..page::CreateIsolatedWorldParams::new(frame.to_owned())
        };
        let world = timeout(UNRESPONSIVE, self.call(world)).await.map_err(|_| BrowserError::Hung)??;
        let script = format!("({}).{call}", include_str!("reader.js").trim_end().trim_end_matches(';'));
        let evaluate = runtime::EvaluateParams {
            context_id: Some(world.execution_context_id),
            return_by_value: Some(true),
            user_gesture: Some(!call.starts_with("snapshot")),
            ..runtime::EvaluateParams::new(script)
        };
        let value = self.call(evaluate).await?.result.value.unwrap_or_default();
        serde_json::from_value(value).map_err(|_| BrowserError::Protocol("the page could not be read".into()))
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        self.running.router.forget(&self.watched);
    }
}
