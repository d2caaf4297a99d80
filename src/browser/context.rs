//! One session's browser: its own cookies, policy and tunnel, and one tab at a time.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::page::RemoveScriptToEvaluateOnNewDocumentParams;
use parking_lot::MutexGuard;
use serde_json::{Value, json};
use url::Url;

use super::blank::{BlankContext, ContextHandle};
use super::gate::{Gate, Remarks};
use super::input::{self, Obstacle, Worked};
use super::page::{self, Page, Refs};
use super::storage::SavedStorage;
use super::tab::Tab;
use super::tunnel::Tunnel;
use super::web_mcp;
use super::{BrowserError, scroll};
use crate::formats::mcp_tools::SiteTool;
use crate::policy::browser::{ControlFacts, Input, InputPermit, SessionPolicy, Trigger};
use crate::record::{Failure, FailureKind, Visit, VisitEnd};

/// How often a page is loaded when the site turns it away for the pace of our own crowd.
const MOST_TRIES: usize = 8;

/// The browser of one session.
pub struct Context {
    tab: Tab,
    tunnel: Tunnel,
    gate: Arc<Gate>,
    handle: ContextHandle,
    refs: Refs,
    /// What was stored before the last input.
    saved: SavedStorage,
    /// Something in this tab was rolled back, and its page may store it again as it closes.
    has_rolled_back: bool,
}

/// What a step came to.
pub struct Step {
    /// What there is to show.
    pub view: View,
    /// The documents that it asked for.
    pub visits: Vec<Visit>,
    /// What else happened.
    pub remarks: Remarks,
}

/// What there is to show after a step.
pub enum View {
    /// The tab's page.
    Page(Page),
    /// The URL is a file that a browser does not show as text.
    Download(Url),
    /// There is no page to show. The last visit says why.
    Nothing,
    /// The policy refused the step, and the page is as it was.
    Refused,
    /// The step could not be taken.
    Problem(Obstacle),
}

impl Context {
    pub(super) fn new(BlankContext { tab, ports, handle }: BlankContext, gate: Gate) -> Self {
        let gate = handle.gate.get_or_init(|| Arc::new(gate)).clone();
        let tunnel = Tunnel::open(ports, gate.clone());
        Self {
            tab,
            tunnel,
            gate,
            handle,
            refs: Refs::default(),
            saved: SavedStorage::default(),
            has_rolled_back: false,
        }
    }

    /// What the session may do. The browser waits while this is held.
    pub fn policy(&self) -> MutexGuard<'_, SessionPolicy> {
        self.gate.policy()
    }

    /// Shows a URL as any visitor would see it.
    pub async fn open(&mut self, url: &Url) -> Result<Step, BrowserError> {
        self.policy().begin_step();
        self.visit(url).await
    }

    /// Clicks the control with this ref.
    pub async fn click(&mut self, reference: u64) -> Result<Step, BrowserError> {
        self.work(reference, Input::Click).await
    }

    /// Types into the control with this ref, or chooses one of its options.
    pub async fn fill(&mut self, reference: u64, text: &str, enter: bool) -> Result<Step, BrowserError> {
        if text.chars().count() > input::LONGEST_TEXT {
            return self.step(View::Problem(Obstacle::TooLong));
        }
        self.work(reference, Input::Fill { text, enter }).await
    }

    /// The page as it is now, scrolled through until it is `enough`.
    pub async fn scroll(&mut self, enough: impl Fn(&Page) -> bool + Sync) -> Result<Step, BrowserError> {
        self.tab.update(|state| state.pending.clear());
        let page = match scroll::read_through(&self.tab, &mut self.refs, &enough).await {
            // The page went elsewhere meanwhile, or does not draw.
            Err(BrowserError::Protocol(_) | BrowserError::Hung) => page::read(&self.tab, &mut self.refs).await,
            other => other,
        };
        self.show(page, false)
    }

    /// The WebMCP tools of the current page.
    pub fn page_tools(&self) -> Vec<SiteTool> {
        self.tab.state().tools.values().cloned().collect()
    }

    /// The address of the current page.
    pub fn page_url(&self) -> Option<Url> {
        self.tab.state().url.clone()
    }

    /// Calls one of those tools, and gives what it answered beside what became of the page.
    pub async fn call_page_tool(
        &mut self,
        name: &str,
        arguments: &Value,
        permit: InputPermit,
    ) -> Result<(Option<Value>, Step), BrowserError> {
        let frame = self.tab.main_frame().to_owned();
        let documents = self.begin_input(&frame, &permit).await?;
        let answer = match web_mcp::invoke(&self.tab, name, arguments).await {
            Err(BrowserError::Protocol(cause)) => Some(cause.into()),
            Err(BrowserError::Hung) => None,
            other => other?,
        };
        self.tab.settle().await?;
        self.roll_back().await?;
        Ok((answer, self.read_after(documents).await?))
    }

    /// A JPEG of the window, if the page will give one.
    pub async fn screenshot(&self) -> Option<Vec<u8>> {
        self.tab.screenshot().await.inspect_err(|error| tracing::debug!(%error, "no screenshot")).ok()
    }

    async fn work(&mut self, reference: u64, input: Input<'_>) -> Result<Step, BrowserError> {
        self.policy().begin_step();
        let Some((frame, control)) = self.describe(reference).await? else {
            return self.step(View::Problem(Obstacle::Gone));
        };
        let page = self.page_url().unwrap_or_else(|| self.gate.site.url().clone());
        let decision = self.policy().permit_input(&page, &control, input);
        let permit = match decision {
            Ok(permit) => permit,
            Err(refusal) => {
                self.gate.remarks.lock().refused(refusal);
                return self.step(View::Refused);
            }
        };
        let documents = self.begin_input(&frame, &permit).await?;
        let worked = match input {
            Input::Click => input::click(&self.tab, &frame, reference, &permit).await,
            Input::Fill { text, enter } => input::fill(&self.tab, &frame, reference, text, enter, &permit).await,
        };
        let worked = match worked {
            Err(BrowserError::Protocol(_)) => Worked { problem: Some(Obstacle::Gone), link: None },
            // The page's handler spins, which the next reading deals with.
            Err(BrowserError::Hung) => Worked::default(),
            other => other?,
        };
        let own_link = control.link.filter(|_| matches!(input, Input::Click));
        let link = match (worked, own_link) {
            (Worked { problem: Some(Obstacle::Covered | Obstacle::Hidden), .. }, Some(link)) => link,
            (Worked { problem: Some(problem), .. }, _) => return self.step(View::Problem(problem)),
            (Worked { link: Some(link), .. }, _) => link,
            (_, own_link) => return self.end_input(documents, own_link).await,
        };
        // What the click set off must be sent or refused before its page closes.
        self.tab.finish_requests().await?;
        self.policy().left_page(permit.trigger());
        self.visit(&link).await
    }

    /// The frame that a control is in, and what the page shows about it.
    async fn describe(&self, reference: u64) -> Result<Option<(String, ControlFacts)>, BrowserError> {
        let Some(frame) = self.refs.frame_of(reference) else { return Ok(None) };
        match self.tab.run::<Option<ControlFacts>>(frame, "describe", json!([reference])).await {
            Err(error @ (BrowserError::Protocol(_) | BrowserError::Hung)) => {
                tracing::debug!(%error, reference, "a control cannot be described");
                Ok(None)
            }
            other => Ok(other?.map(|control| (frame.to_owned(), control))),
        }
    }

    /// From here on, the tab's requests are judged as following from this input. Gives its count of documents.
    async fn begin_input(&mut self, frame: &str, permit: &InputPermit) -> Result<u32, BrowserError> {
        self.roll_back().await?;
        self.saved = SavedStorage::of(&self.handle.running.cdp, &self.tab, frame).await?;
        Ok(self.tab.update(|state| {
            state.begin_step();
            self.gate.set_trigger(state, permit.trigger());
            state.documents
        }))
    }

    /// `link` is the address of the control, if it is a link that the page's script took over.
    async fn end_input(&mut self, documents: u32, link: Option<Url>) -> Result<Step, BrowserError> {
        self.tab.settle().await?;
        let was_refused = self.roll_back().await?;
        let popup = self.tab.state().popup.clone();
        let is_at_link = link.is_some() && link == self.page_url();
        match (link.filter(|_| was_refused && is_at_link), popup) {
            // The script could not draw the link's page, which any visitor can load.
            (Some(link), _) => self.visit(&link).await,
            // A script chose this page, so its requests follow from the input too.
            (None, Some(popup)) => self.go(&popup).await,
            (None, None) => self.read_after(documents).await,
        }
    }

    /// Undoes what the last input stored, if a write that followed it was refused. Says whether it did.
    async fn roll_back(&mut self) -> Result<bool, BrowserError> {
        let is_needed = self.tab.update(|state| std::mem::take(&mut state.needs_rollback));
        if is_needed {
            self.has_rolled_back = true;
            self.gate.signed_in.lock().clear();
            self.saved.restore(&self.handle.running.cdp, &self.tab).await?;
        }
        Ok(is_needed)
    }

    /// Loads a page with nothing of the shopper's earlier input left in its tab.
    async fn visit(&mut self, url: &Url) -> Result<Step, BrowserError> {
        let is_fresh = self.tab.update(|state| state.trigger == Trigger::Load && !state.is_spent);
        if (is_fresh && !self.has_rolled_back) || !self.policy().may_open(url) {
            return self.go(url).await;
        }
        self.replace_tab().await?;
        let seed = self.saved.seed(&self.tab).await?;
        let step = self.go(url).await;
        self.tab.cdp.fire(RemoveScriptToEvaluateOnNewDocumentParams::new(seed));
        step
    }

    /// Whatever the old page sends as it closes is then judged by the input that came before, or as a stray.
    async fn replace_tab(&mut self) -> Result<(), BrowserError> {
        let browser = self.handle.running.cdp.clone();
        let current = SavedStorage::of(&browser, &self.tab, self.tab.main_frame()).await?;
        self.handle.close_targets().await?;
        let old = std::mem::replace(&mut self.tab, self.handle.new_tab().await?);
        let was_refused = old.state().needs_rollback;
        if !was_refused {
            self.saved = current;
        }
        if std::mem::take(&mut self.has_rolled_back) || was_refused {
            self.gate.signed_in.lock().clear();
            self.saved.reset(&browser, &self.tab).await?;
        }
        self.tunnel.cut_sockets();
        self.tab.update(|state| self.gate.set_trigger(state, Trigger::Load));
        Ok(())
    }

    async fn go(&mut self, url: &Url) -> Result<Step, BrowserError> {
        for _ in 0..MOST_TRIES {
            self.tab.update(|state| {
                state.begin_step();
                state.loads.clear();
            });
            let turn = self.gate.web.turn_at(url).await;
            let arrived = self.tab.navigate(url).await?;
            drop(turn);
            if arrived {
                self.tab.settle().await?;
            }
            if self.tab.state().crowded_out.is_none() {
                return if arrived { self.read(true).await } else { self.step(self.instead_of_a_page()) };
            }
        }
        self.step(View::Nothing)
    }

    fn instead_of_a_page(&self) -> View {
        let is_refused = self.gate.remarks.lock().refusals.iter().any(|refusal| refusal.hides_pages());
        match self.tab.state().loads.last().filter(|load| load.is_aborted()) {
            Some(load) if is_refused && load.answer.is_none() => View::Refused,
            Some(load) => View::Download(load.url.clone()),
            None => View::Nothing,
        }
    }

    async fn read_after(&mut self, documents: u32) -> Result<Step, BrowserError> {
        let is_new = self.tab.state().documents != documents;
        self.read(is_new).await
    }

    async fn read(&mut self, is_new: bool) -> Result<Step, BrowserError> {
        let page = page::read(&self.tab, &mut self.refs).await;
        self.show(page, is_new)
    }

    fn show(&self, page: Result<Page, BrowserError>, is_new: bool) -> Result<Step, BrowserError> {
        if self.tab.state().shows_error_page {
            return self.step(View::Nothing);
        }
        match page {
            Ok(Page { url: Some(url), is_pdf: true, .. }) => self.step(View::Download(url)),
            Ok(page) => {
                page.url.iter().for_each(|url| self.policy().arrived_at(url));
                self.step(View::Page(Page { is_new, ..page }))
            }
            Err(BrowserError::Hung | BrowserError::Protocol(_)) => {
                // Whatever the server answered, none of it was seen.
                let mut step = self.step(View::Problem(Obstacle::Unresponsive))?;
                for visit in &mut step.visits {
                    visit.end = VisitEnd::Failed(Failure::new(FailureKind::Unresponsive, "the page does not respond"));
                }
                Ok(step)
            }
            Err(error) => Err(error),
        }
    }

    /// Ends a step, unless a shortage of ours may have changed what it saw.
    fn step(&self, view: View) -> Result<Step, BrowserError> {
        if let Some(shortage) = self.gate.shortage.lock().take() {
            return Err(BrowserError::Shortage(shortage));
        }
        if let Some(url) = self.tab.update(|state| state.crowded_out.take()) {
            return Err(BrowserError::Crowded(url.path().to_owned()));
        }
        let loads = self.tab.update(|state| std::mem::take(&mut state.loads));
        let shown = loads.into_iter().filter(|load| !load.is_aborted());
        let visits =
            shown.map(|load| (self.tunnel.failure(&load.url), load)).map(|(failure, load)| load.into_visit(failure));
        Ok(Step { view, visits: visits.collect(), remarks: std::mem::take(&mut self.gate.remarks.lock()) })
    }
}
