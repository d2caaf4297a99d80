//! Hands each of Chromium's events to the tab that it concerns, and answers those that cannot wait.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use chromiumoxide::cdp::browser_protocol::{page, target};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;

use super::cdp::{Cdp, Message, text};
use super::gate::{self, Gate};
use super::tab_state::TabState;

/// The part of a tab that the router shares with it.
pub(super) struct SharedTab {
    /// Also the id of its main frame.
    pub target: String,
    pub context: String,
    pub state: watch::Sender<TabState>,
    /// Empty until the context has been given a site.
    pub gate: Arc<OnceLock<Arc<Gate>>>,
}

/// Finds the tab behind a session, frame, worker or browser context, whose ids never coincide.
#[derive(Default)]
pub(super) struct Router {
    tabs: Mutex<HashMap<String, Arc<SharedTab>>>,
    /// The context of each live target.
    targets: Mutex<HashMap<String, String>>,
}

impl Router {
    pub fn watch(&self, session: &str, tab: &Arc<SharedTab>) {
        self.tabs.lock().extend([session, &tab.target, &tab.context].map(|id| (id.to_owned(), tab.clone())));
    }

    /// From now on, whatever is left of this tab can only read.
    pub fn forget(&self, tab: &Arc<SharedTab>) {
        self.tabs.lock().retain(|_, other| !Arc::ptr_eq(other, tab));
    }

    /// The pages and workers of a context.
    pub fn targets_in(&self, context: &str) -> Vec<String> {
        self.targets.lock().iter().filter(|(_, owner)| *owner == context).map(|(target, _)| target.clone()).collect()
    }

    fn tab(&self, id: &str) -> Option<Arc<SharedTab>> {
        self.tabs.lock().get(id).cloned()
    }

    pub fn handle(&self, cdp: &Cdp, Message { method, session_id, params, .. }: Message) {
        let target = text(&params["targetId"]);
        match (method.as_str(), session_id) {
            ("Fetch.requestPaused", _) => self.rule_on(cdp, &params),
            ("Target.targetCreated", _) => self.adopt(cdp, &params["targetInfo"]),
            ("Target.targetDestroyed", _) => drop(self.targets.lock().remove(target)),
            ("Target.targetCrashed" | "Target.detachedFromTarget", _) => {
                if let Some(tab) = self.tab(target).filter(|tab| tab.target == target) {
                    tab.state.send_modify(|state| state.crashed = true);
                }
            }
            (_, Some(session)) => {
                if let Some(tab) = self.tab(&session) {
                    self.handle_in_tab(&cdp.session(&session), &tab, &method, &params);
                }
            }
            _ => {}
        }
    }

    fn handle_in_tab(&self, cdp: &Cdp, tab: &Arc<SharedTab>, method: &str, params: &Value) {
        match method {
            "Page.javascriptDialogOpening" => {
                cdp.fire(page::HandleJavaScriptDialogParams::new(params["type"] == "beforeunload"));
            }
            "Page.frameAttached" => drop(self.tabs.lock().insert(text(&params["frameId"]).to_owned(), tab.clone())),
            _ => {}
        }
        tab.state.send_modify(|state| {
            state.note(&tab.target, method, params);
            if let Some(gate) = tab.gate.get() {
                gate.note(state, &tab.target, method, params);
            }
        });
    }

    /// Workers belong to the tab that started them. Popups are closed, since nothing watches them.
    fn adopt(&self, cdp: &Cdp, info: &Value) {
        let target = text(&info["targetId"]).to_owned();
        let context = text(&info["browserContextId"]);
        self.targets.lock().insert(target.clone(), context.to_owned());
        if info["type"] == "page" && info["openerId"].is_string() {
            cdp.fire(target::CloseTargetParams::new(target));
        } else if let Some(tab) = self.tab(context).filter(|_| text(&info["type"]).ends_with("worker")) {
            self.tabs.lock().insert(target, tab);
        }
    }

    fn rule_on(&self, cdp: &Cdp, paused: &Value) {
        let tab = self.tab(text(&paused["frameId"]));
        match tab.as_ref().and_then(|tab| Some((tab, tab.gate.get()?))) {
            Some((tab, gate)) => gate.rule_on(cdp, tab, paused),
            None => gate::rule_on_stray(cdp, paused),
        }
    }
}
