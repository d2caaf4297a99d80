//! What the browser reports, and what must be answered at once: paused requests, dialogs, popups.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{fetch, network, page, target};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;
use url::Url;

use super::cdp::{Cdp, Message};
use super::read_only::only_reads;
use crate::record::{Allow, Headers, Refusal, RefusedAction};

/// Of each kind of remark, in one step.
const MOST_REMARKS: usize = 3;
const MOST_LOADS: usize = 20;

/// What happened during a step beside the page's own text.
#[derive(Debug, Default)]
pub struct Remarks {
    /// Requests that the harness refused.
    pub refusals: Vec<Refusal>,
    /// What dialogs said.
    pub dialogs: Vec<String>,
}

impl Remarks {
    pub(super) fn refused(&mut self, method: &str, url: Url) {
        let action = RefusedAction::PageWrite { method: method.to_owned(), url, incidental: false };
        let refusal = Refusal { action, needs: Some(Allow::Cart) };
        if self.refusals.len() < MOST_REMARKS && !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
    }
}

fn add(remarks: &mut Vec<String>, remark: &str, longest: usize) {
    let remark: String = remark.chars().take(longest).collect();
    if remarks.len() < MOST_REMARKS && !remarks.contains(&remark) {
        remarks.push(remark);
    }
}

/// One request for the tab's own document.
#[derive(Clone, Debug)]
pub(super) struct Load {
    id: String,
    pub asked: Url,
    /// After redirects.
    pub url: Url,
    pub answer: Option<(u16, Headers)>,
    pub error: Option<String>,
}

impl Load {
    pub fn new(id: &str, url: Url) -> Self {
        Self { id: id.to_owned(), asked: url.clone(), url, answer: None, error: None }
    }

    /// Gives the load its last word: later events about it are ignored.
    pub fn ended(self, error: String) -> Self {
        Self { id: String::new(), error: Some(error), ..self }
    }

    /// It was a download, was refused by the harness, or gave way to another navigation.
    pub fn is_aborted(&self) -> bool {
        self.error.as_deref() == Some("net::ERR_ABORTED")
    }
}

#[derive(Debug, Default)]
pub(super) struct TabState {
    /// The shopper has clicked or typed here, so from now on this tab may only read.
    pub touched: bool,
    /// The origins whose writes were refused here.
    pub refused_origins: HashSet<String>,
    pub crashed: bool,
    pub navigating: bool,
    /// The document, or a script or style that it waits for, is still to come.
    pub parsing: bool,
    /// Counts documents, so that a step can tell a new page from a changed one.
    pub documents: u32,
    pub shows_error_page: bool,
    /// Requests that could still change what the page says.
    pub pending: HashSet<String>,
    /// Counts such requests, so that a quiet moment can be told from a quick one.
    pub activity: u64,
    pub loads: Vec<Load>,
    pub child_frames: Vec<String>,
    pub popup: Option<Url>,
}

/// A tab, as the router knows it.
pub(super) struct Watched {
    /// Also the id of its main frame.
    pub target: String,
    pub context: String,

    pub state: watch::Sender<TabState>,
    pub remarks: Arc<Mutex<Remarks>>,
}

/// Finds the tab behind a session, frame, worker or browser context, whose ids never coincide.
#[derive(Default)]
pub(super) struct Router {
    tabs: Mutex<HashMap<String, Arc<Watched>>>,
    /// The context of each live target.
    targets: Mutex<HashMap<String, String>>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Router {
    pub fn watch(&self, session: &str, tab: &Arc<Watched>) {
        self.tabs.lock().extend([session, &tab.target, &tab.context].map(|id| (id.to_owned(), tab.clone())));
    }

    /// From now on, whatever is left of this tab can only read.
    pub fn forget(&self, tab: &Arc<Watched>) {
        self.tabs.lock().retain(|_, other| !Arc::ptr_eq(other, tab));
    }

    /// The pages and workers of a context.
    pub fn targets_in(&self, context: &str) -> Vec<String> {
        self.targets.lock().iter().filter(|(_, owner)| *owner == context).map(|(target, _)| target.clone()).collect()
    }

    fn tab(&self, id: &str) -> Option<Arc<Watched>> {
        self.tabs.lock().get(id).cloned()
    }

    pub fn handle(&self, cdp: &Cdp, Message { method, session_id, params, .. }: Message) {
        match (method.as_str(), session_id) {
            ("Fetch.requestPaused", _) => self.rule_on(cdp, &params),
            ("Target.targetCreated", _) => self.adopt(cdp, &params["targetInfo"]),
            ("Target.targetDestroyed", _) => drop(self.targets.lock().remove(text(&params["targetId"]))),
            ("Target.targetCrashed" | "Target.detachedFromTarget", _) => {
                if let Some(tab) = self.tab(text(&params["targetId"])).filter(|tab| params["targetId"] == *tab.target) {
                    tab.state.send_modify(|state| state.crashed = true);
                }
            }
            (_, Some(session)) => {
                let Some(tab) = self.tab(&session) else { return };
                match method.as_str() {
                    "Page.javascriptDialogOpening" => {
                        add(&mut tab.remarks.lock().dialogs, text(&params["message"]), 200);
                        cdp.session(&session)
                            .fire(page::HandleJavaScriptDialogParams::new(params["type"] == "beforeunload"));
                    }
                    "Page.frameAttached" => {
                        drop(self.tabs.lock().insert(text(&params["frameId"]).to_owned(), tab.clone()))
                    }
                    _ => {}
                }
                tab.state.send_modify(|state| state.note(&tab.target, &method, &params));
            }
            _ => {}
        }
    }

    /// Workers belong to the tab that started them. Popups are closed, since nothing watches them.
    fn adopt(&self, cdp: &Cdp, info: &Value) {
        let (target, context) = (text(&info["targetId"]).to_owned(), text(&info["browserContextId"]));
        self.targets.lock().insert(target.clone(), context.to_owned());
        if info["type"] == "page" && info["openerId"].is_string() {
            cdp.fire(target::CloseTargetParams::new(target));
        } else if let Some(tab) = self.tab(context).filter(|_| text(&info["type"]).ends_with("worker")) {
            self.tabs.lock().insert(target, tab);
        }
    }

    /// A request of unknown origin is held to the strict rule.
    fn rule_on(&self, cdp: &Cdp, paused: &Value) {
        let (id, request, frame) =
            (text(&paused["requestId"]).to_owned(), &paused["request"], text(&paused["frameId"]));
        let tab = self.tab(frame);
        let may_write = tab.as_ref().is_some_and(|tab| !tab.state.borrow().touched);
        let refused = !may_write && !only_reads(request);
        if refused {
            let context = self.targets.lock().get(frame).cloned();
            if let Some(tab) = tab.or_else(|| self.tab(&context?)) {
                let origin = request["headers"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .find(|(name, _)| name.eq_ignore_ascii_case("origin"));
                tab.state.send_modify(|state| {
                    state.refused_origins.extend(origin.map(|(_, origin)| text(origin).to_owned()))
                });
                if let Ok(url) = text(&request["url"]).parse() {
                    tab.remarks.lock().refused(text(&request["method"]), url);
                }
            }
        }
        if refused || paused["resourceType"] == "Media" {
            // An aborted navigation leaves the page as it was, where any other error would replace it.
            cdp.fire(fetch::FailRequestParams::new(id, network::ErrorReason::Aborted));
        } else {
            cdp.fire(fetch::ContinueRequestParams::new(id));
        }
    }
}

impl TabState {
    pub fn is_loading(&self) -> bool {
        self.navigating || self.parsing
    }

    fn note(&mut self, main_frame: &str, method: &str, params: &Value) {
        let (id, frame) = (text(&params["requestId"]), text(&params["frameId"]));
        let load = self.loads.iter().rposition(|load| !id.is_empty() && load.id == id);
        match method {
            "Network.requestWillBeSent" => {
                let kind = text(&params["type"]);
                // A worker's script has no loader, and its end is reported to the worker alone.
                if matches!(kind, "Document" | "Script" | "Stylesheet" | "XHR" | "Fetch") && params["loaderId"] != "" {
                    self.pending.insert(id.to_owned());
                    self.activity += 1;
                }
                match (Url::parse(text(&params["request"]["url"])), load) {
                    (Ok(url), Some(load)) => self.loads[load].url = url,
                    (Ok(url), None) if kind == "Document" && frame == main_frame && self.loads.len() < MOST_LOADS => {
                        self.loads.push(Load::new(id, url))
                    }
                    _ => {}
                }
            }
            "Network.responseReceived" => {
                let (response, Some(load)) = (&params["response"], load) else { return };
                let headers =
                    response["headers"].as_object().into_iter().flatten().map(|(name, value)| (name, text(value)));
                self.loads[load].answer = Some((response["status"].as_u64().unwrap_or(0) as u16, headers.collect()));
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.pending.remove(id);
                if let Some(load) = load {
                    self.loads[load].error = params["errorText"].as_str().map(str::to_owned);
                }
            }
            "Page.frameRequestedNavigation" if frame == main_frame && params["disposition"] == "currentTab" => {
                self.navigating = text(&params["url"]).starts_with("http");
            }
            "Page.frameStartedLoading" if frame == main_frame => self.navigating = true,
            "Page.frameStoppedLoading" | "Page.navigatedWithinDocument" if frame == main_frame => {
                (self.navigating, self.parsing) = (false, self.parsing && method != "Page.frameStoppedLoading");
            }
            "Page.domContentEventFired" => self.parsing = false,
            "Page.frameNavigated" if params["frame"]["id"] == main_frame => {
                // The old document's requests die with it, unreported.
                self.pending.retain(|request| params["frame"]["loaderId"] == **request);
                self.child_frames.clear();
                self.parsing = true;
                self.shows_error_page = params["frame"]["unreachableUrl"].is_string();
                (self.navigating, self.documents, self.activity) = (false, self.documents + 1, self.activity + 1);
            }
            "Page.frameAttached" => self.child_frames.push(frame.to_owned()),
            "Page.frameDetached" => self.child_frames.retain(|child| child != frame),
            "Page.windowOpen" => self.popup = Url::parse(text(&params["url"])).ok(),
            _ => {}
        }
    }
}
