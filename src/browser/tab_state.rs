//! What Chromium's events have said about one tab.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::cdp::text;
use super::load::Load;
use crate::formats::mcp_tools::SiteTool;
use crate::policy::browser::Trigger;
use crate::record::Headers;

const MOST_LOADS: usize = 20;
const MOST_TOOLS: usize = 200;

#[derive(Debug, Default)]
pub(super) struct TabState {
    /// What the tab's requests are judged as following from.
    pub trigger: Trigger,
    /// The address of its document, if that is on the web.
    pub url: Option<Url>,
    /// Where the forms that were submitted in this step are going.
    pub form_targets: Vec<Url>,
    /// A write was refused, and what the last input stored has not been undone yet.
    pub needs_rollback: bool,
    pub crashed: bool,
    /// Its scripts were stopped, so it is of no use for another page.
    pub is_spent: bool,
    /// We are sending it to an address, so the request for that is not its page's doing.
    pub is_opening: bool,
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
    /// When each request that has no answer yet left.
    pub sent_at: HashMap<String, Instant>,
    /// How many requests are waiting for us, and not for the site.
    pub held: usize,
    /// A request of this step that was turned away for the pace of our own crowd.
    pub crowded_out: Option<Url>,
    /// Counts dialogs and popups, for which a page stands still by its own doing.
    pub interruptions: u64,
    pub loads: Vec<Load>,
    pub child_frames: Vec<String>,
    pub popup: Option<Url>,
    /// The document's WebMCP tools, by name.
    pub tools: BTreeMap<String, SiteTool>,
    /// The answers to calls of those tools in this step, by the call's id.
    pub tool_answers: HashMap<String, Value>,
}

/// The status and headers in a `Network.Response`.
pub(super) fn answer(response: &Value) -> (u16, Headers) {
    let status = response["status"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or_default();
    let headers = response["headers"].as_object().into_iter().flatten().map(|(name, value)| (name, text(value)));
    (status, headers.collect())
}

impl TabState {
    pub fn is_loading(&self) -> bool {
        self.navigating || self.parsing
    }

    pub fn is_quiet(&self) -> bool {
        !self.is_loading() && self.pending.is_empty()
    }

    /// Forgets what earlier steps left running, such as a long poll.
    pub fn begin_step(&mut self) {
        self.popup = None;
        self.navigating = false;
        self.parsing = false;
        self.crowded_out = None;
        self.pending.clear();
        self.form_targets.clear();
        self.tool_answers.clear();
    }

    fn load_mut(&mut self, id: &str) -> Option<&mut Load> {
        self.loads.iter_mut().rfind(|load| !id.is_empty() && load.id == id)
    }

    pub fn note(&mut self, main_frame: &str, method: &str, params: &Value) {
        match method.split_once('.') {
            Some(("Network", event)) => self.note_network(main_frame, event, params),
            Some(("Page", event)) => self.note_page(main_frame, event, params),
            Some(("WebMCP", event)) => self.note_tools(main_frame, event, params),
            _ => {}
        }
    }

    fn note_network(&mut self, main_frame: &str, event: &str, params: &Value) {
        let id = text(&params["requestId"]);
        match event {
            "requestWillBeSent" => {
                let kind = text(&params["type"]);
                // A worker's script has no loader, and its end is reported to the worker alone.
                if matches!(kind, "Document" | "Script" | "Stylesheet" | "XHR" | "Fetch") && params["loaderId"] != "" {
                    self.pending.insert(id.to_owned());
                    self.activity += 1;
                }
                if kind == "Document" && params["frameId"] == main_frame {
                    self.note_load(id, text(&params["request"]["url"]));
                }
            }
            "responseReceived" => {
                if let Some(load) = self.load_mut(id) {
                    load.answer = Some(answer(&params["response"]));
                }
            }
            "loadingFinished" | "loadingFailed" => {
                self.pending.remove(id);
                self.sent_at.remove(id);
                if let Some(load) = self.load_mut(id) {
                    load.error = params["errorText"].as_str().map(str::to_owned);
                }
            }
            _ => {}
        }
    }

    fn note_load(&mut self, id: &str, url: &str) {
        let Ok(url) = Url::parse(url) else { return };
        if let Some(redirected) = self.load_mut(id) {
            redirected.url = url;
        } else if self.loads.len() < MOST_LOADS {
            self.loads.push(Load::new(id, url));
        }
    }

    fn note_page(&mut self, main_frame: &str, event: &str, params: &Value) {
        let frame = text(&params["frameId"]);
        let address = || Url::parse(text(&params["url"])).ok().filter(Url::has_host);
        match event {
            "frameRequestedNavigation" => {
                if text(&params["reason"]).starts_with("formSubmission") && self.form_targets.len() < MOST_LOADS {
                    self.form_targets.extend(address());
                }
                if frame == main_frame && params["disposition"] == "currentTab" {
                    self.navigating = address().is_some();
                }
            }
            "frameStartedLoading" if frame == main_frame => self.navigating = true,
            "frameStoppedLoading" if frame == main_frame => {
                self.navigating = false;
                self.parsing = false;
            }
            "navigatedWithinDocument" if frame == main_frame => {
                self.navigating = false;
                self.url = address();
            }
            "domContentEventFired" => self.parsing = false,
            "frameNavigated" if params["frame"]["id"] == main_frame => self.note_document(&params["frame"]),
            "frameAttached" => self.child_frames.push(frame.to_owned()),
            "frameDetached" => self.child_frames.retain(|child| child != frame),
            "javascriptDialogOpening" => self.interruptions += 1,
            "windowOpen" => {
                self.interruptions += 1;
                self.popup = address();
            }
            _ => {}
        }
    }

    fn note_document(&mut self, frame: &Value) {
        // The old document's requests die with it, unreported.
        self.pending.retain(|request| frame["loaderId"] == **request);
        self.child_frames.clear();
        self.form_targets.clear();
        self.tools.clear();
        self.url = Url::parse(text(&frame["url"])).ok().filter(|url| url.scheme().starts_with("http"));
        self.shows_error_page = frame["unreachableUrl"].is_string();
        self.navigating = false;
        self.parsing = true;
        self.documents += 1;
        self.activity += 1;
    }

    /// A frame's tools are another party's, and are left out.
    fn note_tools(&mut self, main_frame: &str, event: &str, params: &Value) {
        let own = params["tools"].as_array().into_iter().flatten().filter(|tool| tool["frameId"] == main_frame);
        match event {
            "toolsAdded" => {
                let room = MOST_TOOLS.saturating_sub(self.tools.len());
                self.tools.extend(own.take(room).filter_map(SiteTool::read).map(|tool| (tool.name.clone(), tool)));
            }
            "toolsRemoved" => own.for_each(|tool| drop(self.tools.remove(text(&tool["name"])))),
            "toolResponded" => drop(self.tool_answers.insert(text(&params["invocationId"]).to_owned(), params.clone())),
            _ => {}
        }
    }
}
