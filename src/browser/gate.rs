//! Where each of a session's requests waits until the policy has permitted it and the host's pace lets it go.

use std::collections::HashSet;
use std::sync::{Arc, Once};

use chromiumoxide::cdp::browser_protocol::{fetch, network};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use url::Url;

use super::BrowserError;
use super::cdp::{Cdp, text};
use super::load::is_shortage;
use super::router::SharedTab;
use super::tab_state::{TabState, answer};
use crate::policy::browser::{PageRequest, RequestKind, RequestPermit, SessionPolicy, Trigger};
use crate::record::{Agent, Event, Failure, Limit, Method, Refusal, Request, Site};
use crate::store::JobLog;
use crate::web::Web;

/// Of each kind of remark, in one step.
const MOST_REMARKS: usize = 3;
const LONGEST_DIALOG: usize = 200;

/// What happened during a step beside the page's own text.
#[derive(Debug, Default)]
pub struct Remarks {
    /// What the policy refused.
    pub refusals: Vec<Refusal>,
    /// What dialogs said.
    pub dialogs: Vec<String>,
}

impl Remarks {
    pub(super) fn refused(&mut self, refusal: Refusal) {
        // A flood of refused analytics must not push out the refusal that mattered.
        let alike = self.refusals.iter().filter(|other| other.hides_pages() == refusal.hides_pages()).count();
        if alike < MOST_REMARKS && !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
    }

    fn dialog(&mut self, message: &str) {
        let message: String = message.chars().take(LONGEST_DIALOG).collect();
        if self.dialogs.len() < MOST_REMARKS && !self.dialogs.contains(&message) {
            self.dialogs.push(message);
        }
    }
}

pub(super) struct Gate {
    pub site: Site,
    pub web: Arc<Web>,
    pub remarks: Mutex<Remarks>,
    /// Something that this computer ran short of, which makes all that the session has seen doubtful.
    pub shortage: Mutex<Option<String>>,
    /// The origins that have been given the user's cookies.
    pub signed_in: Mutex<HashSet<url::Origin>>,
    /// The trigger of the current tab, for WebSockets, whose tab cannot be told.
    pub socket_trigger: Mutex<Trigger>,
    policy: Mutex<SessionPolicy>,
    /// One record of the address guard is enough, however many requests a page sends at it.
    guard_noted: Once,
    /// Where the intent of a write is stored. A session without one sends none that needs it.
    log: Option<JobLog>,
}

impl Gate {
    pub fn new(site: Site, web: Arc<Web>, policy: SessionPolicy, log: Option<JobLog>) -> Self {
        Self {
            site,
            web,
            remarks: Mutex::default(),
            shortage: Mutex::default(),
            signed_in: Mutex::default(),
            socket_trigger: Mutex::default(),
            policy: Mutex::new(policy),
            guard_noted: Once::new(),
            log,
        }
    }

    pub fn policy(&self) -> MutexGuard<'_, SessionPolicy> {
        self.policy.lock()
    }

    pub fn set_trigger(&self, state: &mut TabState, trigger: Trigger) {
        state.trigger = trigger;
        *self.socket_trigger.lock() = trigger;
    }

    /// Takes what concerns the whole session from one of a tab's events.
    pub fn note(&self, state: &mut TabState, main_frame: &str, method: &str, params: &Value) {
        match method {
            "Page.javascriptDialogOpening" => self.remarks.lock().dialog(text(&params["message"])),
            "Page.frameNavigated" if params["frame"]["id"] == main_frame => {
                self.policy().left_page(state.trigger);
                let trigger = self.policy().trigger_after_navigation(state.trigger, state.url.as_ref());
                self.set_trigger(state, trigger);
            }
            "Network.responseReceived" => {
                let Some(sent_at) = state.sent_at.remove(text(&params["requestId"])) else { return };
                let Ok(url) = Url::parse(text(&params["response"]["url"])) else { return };
                let (status, headers) = answer(&params["response"]);
                let is_worth_repeating = self.web.observe(&url, sent_at, status, &headers);
                let matters = state.pending.contains(text(&params["requestId"])) && self.policy().is_own(&url);
                if is_worth_repeating && matters {
                    state.crowded_out = Some(url);
                }
            }
            "Network.loadingFailed" if is_shortage(text(&params["errorText"])) => {
                *self.shortage.lock() = Some(text(&params["errorText"]).to_owned());
            }
            _ => {}
        }
    }

    /// Lets a paused request of one of the session's tabs go on, or fails it.
    pub fn rule_on(self: &Arc<Self>, cdp: &Cdp, tab: &Arc<SharedTab>, paused: &Value) {
        let id = text(&paused["requestId"]).to_owned();
        let network_id = text(&paused["networkId"]).to_owned();
        let state = tab.state.borrow();
        let trigger = state.trigger;
        let page = state.url.clone().filter(|_| !state.is_opening);
        let request = read_request(paused, &tab.target, &state.form_targets);
        drop(state);
        let Some(request) = request else { return abort(cdp, id) };
        let decision = self.policy().permit_request(page.as_ref(), trigger, &request);
        match decision {
            Ok(permit) => {
                tab.state.send_modify(|state| state.held += 1);
                tokio::spawn(self.clone().release(
                    cdp.clone(),
                    tab.clone(),
                    Paused { id, network_id, request },
                    permit,
                ));
            }
            Err(refused) => {
                tracing::debug!(
                    method = request.method,
                    path = request.url.path(),
                    ?trigger,
                    "refused a page's request"
                );
                self.remarks.lock().refused(refused.refusal);
                tab.state.send_modify(|state| state.needs_rollback |= refused.needs_rollback);
                abort(cdp, id);
            }
        }
    }

    async fn release(self: Arc<Self>, cdp: Cdp, tab: Arc<SharedTab>, paused: Paused, permit: RequestPermit) {
        let Paused { id, network_id, request } = paused;
        let is_ready =
            self.store_intent(&request, &permit).await && self.sign_in(&cdp, &tab.context, &request.url).await;
        let sent_at = self.web.pace(&request.url).await;
        tab.state.send_modify(|state| {
            state.held -= 1;
            state.sent_at.insert(network_id, sent_at);
        });
        if is_ready { cdp.fire(self.continuation(id, request)) } else { abort(&cdp, id) }
    }

    /// Records a request that the address guard stopped, since the page may show less without it.
    pub fn note_if_guarded(&self, url: &Url, failure: &Failure) {
        if let (Some(log), Some(limit)) = (&self.log, Limit::of_guard(url, failure)) {
            self.guard_noted.call_once(|| {
                log.record(Event::Limit(limit));
            });
        }
    }

    /// Whether a WebSocket may be opened, or may carry something more from the page.
    pub async fn lets_socket_send(&self, url: &Url) -> bool {
        let request = PageRequest::bare("WebSocket", url.clone(), RequestKind::Socket);
        let trigger = *self.socket_trigger.lock();
        let decision = self.policy().permit_request(None, trigger, &request);
        match decision {
            Ok(permit) => self.store_intent(&request, &permit).await,
            Err(refused) => {
                self.remarks.lock().refused(refused.refusal);
                false
            }
        }
    }

    /// Whether the request may now leave.
    async fn store_intent(&self, request: &PageRequest, permit: &RequestPermit) -> bool {
        if !permit.needs_intent() {
            return true;
        }
        let Some(log) = &self.log else { return false };
        // A WebSocket opens with a GET.
        let method = request.method.parse().unwrap_or(Method::Get);
        log.record(Event::Intent { request: Request::new(method, request.url.clone()).agent(Agent::Asrs) });
        self.is_done(log.commit().await.map_err(|error| error.to_string()))
    }

    /// Puts the user's cookies for this address into the browser, which sends them itself.
    async fn sign_in(&self, cdp: &Cdp, context: &str, url: &Url) -> bool {
        let credentials = self.site.credentials();
        if credentials.cookies().is_empty()
            || !credentials.are_for(url)
            || self.signed_in.lock().contains(&url.origin())
        {
            return true;
        }
        let origin = url.origin().ascii_serialization();
        let cookie = |(name, value): &(String, String)| json!({"name": name, "value": value, "url": origin, "path": "/", "httpOnly": true});
        let cookies: Vec<_> = credentials.cookies().iter().map(cookie).collect();
        let set =
            cdp.call_untyped("Storage.setCookies", json!({"cookies": cookies, "browserContextId": context})).await;
        self.signed_in.lock().insert(url.origin());
        self.is_done(set.map(drop).map_err(|error: BrowserError| error.to_string()))
    }

    fn is_done(&self, result: Result<(), String>) -> bool {
        result.map_err(|cause| *self.shortage.lock() = Some(cause)).is_ok()
    }

    /// Adds our name and the user's credentials. The page never sees either, and a redirect is paused afresh.
    fn continuation(&self, id: String, request: PageRequest) -> fetch::ContinueRequestParams {
        let credentials = self.site.credentials();
        let mut params = fetch::ContinueRequestParams::new(id);
        let address = credentials.address(&request.url, request.is_redirect);
        if address != request.url {
            params.url = Some(address.into());
        }
        let mut headers = request.headers.clone();
        // A shared or service worker does not take its user agent from a tab.
        for (_, agent) in headers.iter_mut().filter(|(name, _)| name == "user-agent") {
            *agent = with_our_name(agent);
        }
        let headers = credentials.headers(&request.url, headers);
        if headers != request.headers {
            params.headers =
                Some(headers.into_iter().map(|(name, value)| fetch::HeaderEntry { name, value }).collect());
        }
        params
    }
}

struct Paused {
    id: String,
    network_id: String,
    request: PageRequest,
}

/// A browser's user agent, which then also names this tool.
pub(super) fn with_our_name(agent: &str) -> String {
    let ours = Agent::Asrs.header();
    if agent.ends_with(ours) { agent.to_owned() } else { format!("{agent} {ours}") }
}

/// A request that no tab owns, such as the last of a tab that is closing, may only read.
pub(super) fn rule_on_stray(cdp: &Cdp, paused: &Value) {
    let id = text(&paused["requestId"]).to_owned();
    match read_request(paused, "", &[]).as_ref().and_then(SessionPolicy::permit_stray) {
        Some(_permit) => cdp.fire(fetch::ContinueRequestParams::new(id)),
        None => abort(cdp, id),
    }
}

/// An aborted navigation leaves the page as it was, where any other error would replace it.
fn abort(cdp: &Cdp, id: String) {
    cdp.fire(fetch::FailRequestParams::new(id, network::ErrorReason::Aborted));
}

/// Nothing for sound and video, which are never loaded.
fn read_request(paused: &Value, main_frame: &str, form_targets: &[Url]) -> Option<PageRequest> {
    let request = &paused["request"];
    let url = Url::parse(text(&request["url"])).ok()?;
    let method = text(&request["method"]).to_ascii_uppercase();
    let is_file = url.path().rsplit('/').next().is_some_and(|name| name.contains('.') && !name.ends_with(".php"));
    let kind = match text(&paused["resourceType"]) {
        "Media" => return None,
        "Document" if method != "GET" || form_targets.contains(&url) => RequestKind::Form,
        "Document" if paused["frameId"] == main_frame => RequestKind::Navigation,
        "Script" | "Stylesheet" | "Font" | "Image" if is_file => RequestKind::Asset,
        "Ping" | "CSPViolationReport" => RequestKind::Beacon,
        _ => RequestKind::Data,
    };
    let headers = request["headers"].as_object().into_iter().flatten();
    Some(PageRequest {
        method,
        url,
        kind,
        is_redirect: paused["redirectedRequestId"].is_string(),
        headers: headers.map(|(name, value)| (name.to_ascii_lowercase(), text(value).to_owned())).collect(),
        body: text(&request["postData"]).to_owned(),
    })
}
