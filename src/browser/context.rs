//! One session's browser: its own cookies, its own tunnel and one tab at a time.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{browser, target};
use itertools::Itertools;
use parking_lot::Mutex;
use url::Url;

use super::connector::Dialer;
use super::events::{Load, Remarks, Watched};
use super::tab::Tab;
use super::tunnel::{Entrance, Tunnel};
use super::{BrowserError, Running};
use crate::record::{Control, Failure, FailureKind, Headers, Site, Visit, VisitEnd};
use crate::web::Web;

pub struct Context {
    tab: Tab,
    tunnel: Tunnel,
    owner: Owner,
    next_ref: u64,
}

/// A context that has been nowhere, and so can be made before its site is known.
pub(super) struct Blank {
    tab: Tab,
    entrance: Entrance,
    owner: Owner,
}

/// Disposes of the context, which works even when its page does not.
struct Owner {
    running: Arc<Running>,
    web: Arc<Web>,
    id: String,
    remarks: Arc<Mutex<Remarks>>,
}

/// What a step came to.
pub struct Step {
    pub view: View,
    pub visits: Vec<Visit>,
    pub remarks: Remarks,
}

pub enum View {
    Page(Page),
    /// The URL is a file that a browser saves and does not show.
    Download(Url),
    /// There is no page to show. The last visit says why.
    Nothing,
    /// The action could not be taken, for this reason.
    Problem(String),
}

pub struct Page {
    /// Its address, if that is on the web.
    pub url: Option<Url>,
    pub lines: Vec<Line>,
    /// A new document, and not a change to the last one.
    pub is_new: bool,
}

/// One line of a page's text.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// The control that the line shows.
    pub control: Option<Control>,
}

impl Page {
    /// All of its lines.
    pub fn text(&self) -> String {
        self.lines.iter().map(|line| &line.text).join("\n")
    }
}

impl Blank {
    pub async fn new(running: Arc<Running>, web: Arc<Web>) -> Result<Self, BrowserError> {
        let entrance = Entrance::bind().await.map_err(|error| BrowserError::Start(error.to_string()))?;
        let (proxy_server, proxy_bypass_list) = (Some(entrance.rules.clone()), Some("<-loopback>".into()));
        let create = target::CreateBrowserContextParams { proxy_server, proxy_bypass_list, ..Default::default() };
        let id = running.cdp.call(create).await?.browser_context_id;
        let deny = browser::SetDownloadBehaviorParams::new(browser::SetDownloadBehaviorBehavior::Deny);
        running.cdp.fire(browser::SetDownloadBehaviorParams { browser_context_id: Some(id.clone()), ..deny });
        let owner = Owner { running, web, id: id.into(), remarks: Arc::default() };
        Ok(Self { tab: owner.new_tab().await?, entrance, owner })
    }

    /// Its tab or its browser may have died while it waited.
    pub fn is_alive(&self) -> bool {
        !self.owner.running.cdp.is_closed() && !self.tab.state().crashed
    }

    pub fn for_site(self, site: &Site) -> Context {
        let Self { tab, entrance, owner } = self;
        let tunnel = Tunnel::open(entrance, Dialer::new(owner.web.clone(), site.clone()), owner.remarks.clone());
        Context { tab, tunnel, owner, next_ref: 1 }
    }
}

impl Context {
    /// Shows a URL as any visitor would see it. A tab in which the shopper has acted can never
    /// write again, so it gives way to a fresh one.
    pub async fn open(&mut self, url: &Url) -> Result<Step, BrowserError> {
        if self.tab.state().touched {
            let Owner { running, id, .. } = &self.owner;
            for target in running.router.targets_in(id) {
                // One that has gone already is no fault.
                let _ = running.cdp.call(target::CloseTargetParams::new(target)).await;
            }
            let old = std::mem::replace(&mut self.tab, self.owner.new_tab().await?);
            // A page may have queued a refused order, to send it when it is next loaded.
            let origins = old.state().refused_origins.clone();
            self.tab.erase_storage(origins).await?;
            self.tunnel.allow_new_sockets();
        }
        self.go(url).await
    }

    pub async fn click(&mut self, reference: u64) -> Result<Step, BrowserError> {
        self.act(reference, None, false).await
    }

    pub async fn fill(&mut self, reference: u64, text: &str, enter: bool) -> Result<Step, BrowserError> {
        self.act(reference, Some(text), enter).await
    }

    /// The page as it is now.
    pub async fn look(&mut self) -> Result<Step, BrowserError> {
        self.read(false).await
    }

    /// A JPEG of the window, if the page will give one.
    pub async fn screenshot(&self) -> Option<Vec<u8>> {
        self.tab.screenshot().await
    }

    async fn go(&mut self, url: &Url) -> Result<Step, BrowserError> {
        self.tab.begin_step();
        let arrived = {
            // Our own crowd of sessions must not be what makes a site turn a shopper away.
            let _turn = self.owner.web.turn_at(url).await;
            self.tab.navigate(url).await?
        };
        if arrived {
            self.tab.settle().await?;
            return self.read(true).await;
        }
        let download = self.tab.state().loads.last().filter(|load| load.is_aborted()).map(|load| load.url.clone());
        Ok(self.step(download.map_or(View::Nothing, View::Download)))
    }

    async fn act(&mut self, reference: u64, text: Option<&str>, enter: bool) -> Result<Step, BrowserError> {
        self.tab.watched.state.send_modify(|state| state.touched = true);
        self.tunnel.shut_sockets();
        self.tab.begin_step();
        let documents = self.tab.state().documents;
        let acted = self.tab.act(reference, text).await?;
        if let Some(problem) = acted.problem {
            return Ok(self.step(View::Problem(problem)));
        }
        if let Some(link) = acted.link {
            return self.open(&link).await;
        }
        if enter {
            self.tab.press_enter().await?;
        }
        self.tab.settle().await?;
        let popup = self.tab.state().popup.clone().filter(|url| matches!(url.scheme(), "http" | "https"));
        if let Some(url) = popup {
            // A script chose this page, so it is shown in the tab that can only read.
            return self.go(&url).await;
        }
        let is_new = self.tab.state().documents != documents;
        self.read(is_new).await
    }

    async fn read(&mut self, is_new: bool) -> Result<Step, BrowserError> {
        if self.tab.state().shows_error_page {
            return Ok(self.step(View::Nothing));
        }
        match self.tab.snapshot(&mut self.next_ref).await {
            Ok(page) => {
                let title = (!page.title.is_empty()).then(|| format!("[title] {}", page.title));
                let lines = title.into_iter().chain(page.text.lines().map(str::to_owned));
                let lines = lines.map(|text| Line { text, control: None }).collect();
                let url = Url::parse(&page.url).ok().filter(Url::has_host);
                Ok(self.step(View::Page(Page { url, lines, is_new })))
            }
            Err(BrowserError::Hung | BrowserError::Protocol(_)) => {
                // Whatever the server answered, none of it was seen.
                let mut step = self.step(View::Problem(
                    "The page does not respond in the browser. request shows it without its scripts.".into(),
                ));
                for visit in &mut step.visits {
                    visit.end = VisitEnd::Failed(Failure::new(FailureKind::Unresponsive, "the page does not respond"));
                }
                Ok(step)
            }
            Err(error) => Err(error),
        }
    }

    fn step(&self, view: View) -> Step {
        let mut loads = Vec::new();
        self.tab.watched.state.send_modify(|state| loads = std::mem::take(&mut state.loads));
        let visits = loads.into_iter().filter(|load| !load.is_aborted()).map(|load| self.visit(load)).collect();
        Step { view, visits, remarks: std::mem::take(&mut self.owner.remarks.lock()) }
    }

    fn visit(&self, Load { asked, url, answer, error, .. }: Load) -> Visit {
        let error = error.unwrap_or_else(|| "net::ERR_TIMED_OUT".into());
        let failed = |kind| VisitEnd::Failed(Failure::new(kind, &error));
        let end = match (answer, self.tunnel.failure(&url)) {
            _ if error.contains("BLOCKED_BY_ADMINISTRATOR") || error.contains("BLOCKED_BY_CLIENT") => {
                VisitEnd::Policy { detail: error }
            }
            (Some((status, headers)), _) => VisitEnd::Answered { url, status, headers },
            (None, Some(failure)) => VisitEnd::Failed(failure),
            _ if error.contains("AUTH_CREDENTIALS") => {
                VisitEnd::Answered { url, status: 401, headers: Headers::default() }
            }
            _ if error.contains("ERR_CERT") => failed(FailureKind::Certificate),
            _ if error.contains("ERR_SSL") => failed(FailureKind::Tls),
            _ if error.contains("TIMED_OUT") => failed(FailureKind::Timeout),
            _ if error.contains("TOO_MANY_REDIRECTS") => failed(FailureKind::RedirectLoop),
            _ if error.contains("ERR_UNSAFE") => failed(FailureKind::Guarded),
            _ => failed(FailureKind::Reset),
        };
        Visit { url: asked, end }
    }
}

impl Owner {
    async fn new_tab(&self) -> Result<Tab, BrowserError> {
        let Self { running, id, remarks, .. } = self;
        let watched =
            Watched { target: String::new(), context: id.clone(), state: Default::default(), remarks: remarks.clone() };
        Tab::new(running.clone(), watched).await
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.running.cdp.fire(target::DisposeBrowserContextParams::new(self.id.clone()));
    }
}
