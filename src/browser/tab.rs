//! One tab: going to a page, waiting until it is ready, and running our scripts in its frames.

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use base64::prelude::*;
use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::{emulation, network, page, performance, target};
use chromiumoxide::cdp::js_protocol::runtime;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;
use url::Url;

use super::cdp::Cdp;
use super::clock::PageClock;
use super::gate::Gate;
use super::load::{Load, TIMED_OUT};
use super::router::SharedTab;
use super::tab_state::TabState;
use super::{BrowserError, Running};
use crate::limits::timeout;

/// For a document to begin, and again for it and its scripts and styles to arrive.
const NAVIGATION: Duration = Duration::from_secs(20);
/// How long a page may go on fetching and changing, once its own files are in, before it is read.
const SETTLING: Duration = Duration::from_secs(6);
/// How long a page that fetches nothing may go on setting timers.
const TIMERS: Duration = Duration::from_millis(3200);
/// How long a frame may take to answer before its scripts are stopped.
const UNRESPONSIVE: Duration = Duration::from_secs(8);
/// Reading the largest page that we accept takes longer than a frame's first answer may.
const SCRIPT: Duration = Duration::from_secs(30);
/// How many times a page may fetch more before it is read.
const MOST_ROUNDS: usize = 40;
/// How many pages in a row may send the tab on and have their time afresh.
const MOST_DOCUMENTS: u32 = 3;

/// Our modules as one expression, which keeps its state for the life of a document.
static SCRIPTS: LazyLock<String> = LazyLock::new(|| {
    let modules = [
        include_str!("scripts/elements.js"),
        include_str!("scripts/visibility.js"),
        include_str!("scripts/reader.js"),
        include_str!("scripts/facts.js"),
        include_str!("scripts/input.js"),
        include_str!("scripts/scroll.js"),
        include_str!("scripts/storage.js"),
    ];
    let lines = || modules.iter().flat_map(|module| module.lines());
    let exports = lines().filter_map(|line| line.strip_prefix("export const ")?.split(' ').next()).join(", ");
    format!("(globalThis.asrs ??= (() => {{\n{}\nreturn {{ {exports} }};\n}})())", plain_script(&modules.concat()))
});

/// A module's text as a script.
pub(super) fn plain_script(module: &str) -> String {
    module.lines().filter(|line| !line.starts_with("import ")).map(|line| line.trim_start_matches("export ")).join("\n")
}

pub(super) struct Tab {
    running: Arc<Running>,
    pub cdp: Cdp,
    pub shared: Arc<SharedTab>,
}

impl Tab {
    pub async fn new(
        running: Arc<Running>,
        context: &str,
        gate: Arc<OnceLock<Arc<Gate>>>,
    ) -> Result<Self, BrowserError> {
        let blank = target::CreateTargetParams {
            browser_context_id: Some(context.to_owned().into()),
            ..target::CreateTargetParams::new("about:blank")
        };
        let id = running.cdp.call(blank).await?.target_id;
        let attach =
            target::AttachToTargetParams { flatten: Some(true), ..target::AttachToTargetParams::new(id.clone()) };
        let session = running.cdp.call(attach).await?.session_id;
        let shared =
            Arc::new(SharedTab { target: id.into(), context: context.to_owned(), state: Default::default(), gate });
        running.router.watch(session.as_ref(), &shared);
        let tab = Self { cdp: running.cdp.session(session.as_ref()), running, shared };

        // A Chromium without WebMCP refuses this, and then has no tools to report.
        tab.cdp.fire_untyped("WebMCP.enable", json!({}));
        let setting_up = async {
            tokio::try_join!(
                tab.call(page::EnableParams::default()),
                tab.call(network::EnableParams::default()),
                tab.call(performance::EnableParams::default()),
                tab.call(emulation::SetUserAgentOverrideParams::new(&tab.running.user_agent)),
                tab.call(emulation::SetFocusEmulationEnabledParams::new(true)),
                tab.call(page::AddScriptToEvaluateOnNewDocumentParams::new(include_str!("scripts/prelude.js"))),
            )
        };
        timeout(super::cdp::BROWSER_DEADLINE, setting_up).await.ok_or(BrowserError::Hung)??;
        Ok(tab)
    }

    pub fn state(&self) -> watch::Ref<'_, TabState> {
        self.shared.state.borrow()
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut TabState) -> T) -> T {
        let mut result = None;
        self.shared.state.send_modify(|state| result = Some(change(state)));
        result.expect("the change has run")
    }

    pub fn main_frame(&self) -> &str {
        &self.shared.target
    }

    /// Waits for as long as the tab lives, so the caller must bound it.
    pub async fn call<C: Command>(&self, command: C) -> Result<C::Response, BrowserError> {
        self.while_alive(self.cdp.call_unbounded(command)).await
    }

    /// Waits for the page to answer, for as long as a page that is not stuck could need.
    pub async fn ask<C: Command>(&self, command: C) -> Result<C::Response, BrowserError> {
        self.answer(self.cdp.call_unbounded(command)).await
    }

    /// As [`Self::ask`], for any calls to the page.
    pub async fn answer<T>(&self, calls: impl Future<Output = Result<T, BrowserError>>) -> Result<T, BrowserError> {
        self.answer_within(UNRESPONSIVE, self.while_alive(calls)).await
    }

    async fn answer_within<T>(
        &self,
        limit: Duration,
        answer: impl Future<Output = Result<T, BrowserError>>,
    ) -> Result<T, BrowserError> {
        PageClock::new(self).until(limit, answer).await.ok_or(BrowserError::Hung)?
    }

    /// A crashed tab never answers, so its calls end when the crash is reported.
    async fn while_alive<T>(&self, answer: impl Future<Output = Result<T, BrowserError>>) -> Result<T, BrowserError> {
        tokio::select! {
            answer = answer => answer,
            Err(error) = self.until(|_| false) => Err(error),
        }
    }

    pub async fn until(&self, ready: impl Fn(&TabState) -> bool) -> Result<(), BrowserError> {
        let mut states = self.shared.state.subscribe();
        tokio::select! {
            _ = states.wait_for(|state| state.crashed || ready(state)) => {}
            () = self.cdp.closed() => return Err(BrowserError::Died),
        }
        if self.state().crashed { Err(BrowserError::Crashed) } else { Ok(()) }
    }

    /// Whether the tab went there. If not, the reason is among its loads.
    pub async fn navigate(&self, url: &Url) -> Result<bool, BrowserError> {
        self.update(|state| state.is_opening = true);
        let answer = self.answer_within(NAVIGATION, self.call(page::NavigateParams::new(url.as_str()))).await;
        self.update(|state| state.is_opening = false);
        let error = match answer {
            Err(BrowserError::Hung) => {
                self.cdp.fire(page::StopLoadingParams::default());
                Some(TIMED_OUT.into())
            }
            answer => answer?.error_text,
        };
        let Some(error) = error else { return Ok(true) };
        self.update(|state| {
            let load = state.loads.pop().unwrap_or_else(|| Load::new("", url.clone()));
            state.loads.push(load.ended(error));
        });
        Ok(false)
    }

    /// Waits until the page is ready by its own signs, or has had its time and never will be.
    pub async fn settle(&self) -> Result<(), BrowserError> {
        let mut loading = PageClock::new(self);
        let mut working = PageClock::new(self);
        let first_document = self.state().documents;
        let mut documents = first_document;
        for _ in 0..MOST_ROUNDS {
            if loading.until(NAVIGATION, self.until(|state| !state.is_loading())).await.transpose()?.is_none() {
                break;
            }
            if documents != self.state().documents && documents < first_document + MOST_DOCUMENTS {
                documents = self.state().documents;
                working = PageClock::new(self);
            }
            let quiet = self.until(|state| state.is_quiet() || state.is_loading());
            if working.until(SETTLING, quiet).await.transpose()?.is_none() || self.is_ready(&mut working).await? {
                break;
            }
        }
        if self.state().navigating {
            // Until it ends, a navigation holds back every question to the page.
            self.cdp.fire(page::StopLoadingParams::default());
        }
        Ok(())
    }

    /// Waits a little for the requests that are under way.
    pub async fn finish_requests(&self) -> Result<(), BrowserError> {
        PageClock::new(self).until(TIMERS, self.until(|state| state.pending.is_empty())).await.unwrap_or(Ok(()))
    }

    /// Waits for the page's timers and changes to end, and says whether it asked for nothing more meanwhile.
    async fn is_ready(&self, clock: &mut PageClock<'_>) -> Result<bool, BrowserError> {
        let activity = self.state().activity;
        let script = runtime::EvaluateParams::new("window[Symbol.for('asrs.settled')]?.()");
        let settled = self.call(runtime::EvaluateParams { await_promise: Some(true), ..script });
        match clock.until(SETTLING.min(clock.used() + TIMERS), settled).await {
            // The document was replaced under the script.
            Some(Err(BrowserError::Protocol(_))) => Ok(false),
            Some(Err(error)) => Err(error),
            Some(Ok(_)) | None => {
                let state = self.state();
                let is_out_of_time = clock.used() >= SETTLING && !state.is_loading();
                Ok(is_out_of_time || (state.is_quiet() && state.activity == activity))
            }
        }
    }

    /// Frees a page that spins, or that opens dialogs or popups without end.
    pub async fn stop_scripts(&self) {
        self.update(|state| state.is_spent = true);
        for _ in 0..10 {
            self.cdp.fire(runtime::TerminateExecutionParams::default());
            let disable = self.call(emulation::SetScriptExecutionDisabledParams::new(true));
            if timeout(Duration::from_millis(300), disable).await.is_some() {
                break;
            }
        }
        // A termination that found nothing running is spent on this, and not on the reader.
        if let Err(error) = self.ask(runtime::EvaluateParams::new("0")).await {
            tracing::debug!(%error, "a page whose scripts were stopped did not answer at once");
        }
    }

    pub async fn screenshot(&self) -> Result<Vec<u8>, BrowserError> {
        let capture = page::CaptureScreenshotParams {
            format: Some(page::CaptureScreenshotFormat::Jpeg),
            quality: Some(55),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        let picture = self.ask(capture).await?;
        BASE64_STANDARD.decode(AsRef::<str>::as_ref(&picture.data)).map_err(BrowserError::protocol)
    }

    /// Calls one of our scripts' functions in a frame, and gives its result.
    pub async fn run<T: DeserializeOwned>(
        &self,
        frame: &str,
        function: &str,
        arguments: Value,
    ) -> Result<T, BrowserError> {
        let value = self.evaluate(frame, function, arguments, true).await?.value.unwrap_or_default();
        serde_json::from_value(value).map_err(BrowserError::protocol)
    }

    /// `arguments` is a JSON array. Unless the result is asked for `by_value`, it stays in the page.
    pub async fn evaluate(
        &self,
        frame: &str,
        function: &str,
        arguments: Value,
        by_value: bool,
    ) -> Result<runtime::RemoteObject, BrowserError> {
        let world = page::CreateIsolatedWorldParams {
            world_name: Some("asrs".into()),
            ..page::CreateIsolatedWorldParams::new(frame.to_owned())
        };
        let evaluate = runtime::EvaluateParams {
            context_id: Some(self.ask(world).await?.execution_context_id),
            return_by_value: Some(by_value),
            await_promise: Some(true),
            ..runtime::EvaluateParams::new(format!("{}.{function}(...{arguments})", *SCRIPTS))
        };
        let answer = self.answer_within(SCRIPT, self.call(evaluate)).await?;
        match answer.exception_details {
            Some(thrown) => Err(BrowserError::Protocol(answer.result.description.unwrap_or(thrown.text))),
            None => Ok(answer.result),
        }
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        self.running.router.forget(&self.shared);
    }
}
