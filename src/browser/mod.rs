//! The way out through Chromium: one shared process, and a guarded context for each session.

mod blank;
mod cdp;
mod clock;
mod connector;
mod context;
mod gate;
mod input;
mod launch;
mod load;
mod page;
mod router;
mod scroll;
mod storage;
mod tab;
mod tab_state;
mod tunnel;
mod web_mcp;

use std::path::PathBuf;
use std::sync::Arc;

use blank::BlankContext;
use chromiumoxide::cdp::browser_protocol::{browser, fetch, target};
pub use context::{Context, Step, View};
use gate::Gate;
pub use gate::Remarks;
pub use input::Obstacle;
pub use launch::find;
pub use page::{Line, Page};
use router::Router;
use tokio_util::task::AbortOnDropHandle;

use crate::policy::browser::SessionPolicy;
use crate::record::Site;
use crate::store::JobLog;
use crate::web::Web;

/// A failure of the browser, which says nothing about the site.
#[derive(Debug, thiserror::Error)]
pub enum BrowserError {
    /// None is on `PATH`.
    #[error(
        "Chromium was not found. Install it (on Debian: apt-get install chromium-headless-shell), or name a Chrome or Chromium with --chromium or ASRS_CHROMIUM"
    )]
    Missing,
    /// The one that the user named is not there.
    #[error("there is no program at {0}. Point --chromium or ASRS_CHROMIUM at a Chrome or Chromium")]
    NotAt(PathBuf),
    /// None of those that were found would start.
    #[error("Chromium did not start: {0}")]
    Start(String),
    /// Its process ended.
    #[error("Chromium died")]
    Died,
    /// The page's process ended.
    #[error("the browser tab crashed")]
    Crashed,
    /// It, or the page, did not answer in time.
    #[error("Chromium stopped answering")]
    Hung,
    /// A command failed, or its answer could not be read.
    #[error("Chromium refused a command: {0}")]
    Protocol(String),
    /// This computer had too few files or too little memory or disk.
    #[error("this computer ran short while a page was loading: {0}")]
    Shortage(String),
    /// The site answered 429 because of all our requests together.
    #[error("the site turned {0} away, because our sessions and probes together asked too fast")]
    Crowded(String),
}

impl BrowserError {
    fn protocol(cause: impl std::fmt::Display) -> Self {
        Self::Protocol(cause.to_string())
    }
}

/// Starts when first needed, and again after a crash.
pub struct Browser {
    programs: Vec<PathBuf>,
    web: Arc<Web>,
    pictures: bool,
    running: tokio::sync::Mutex<Option<Arc<Running>>>,
    /// The next session's context, which Chromium makes while the last one is at work.
    spare: parking_lot::Mutex<Option<AbortOnDropHandle<Result<BlankContext, BrowserError>>>>,
}

/// The Chromium that has started.
#[derive(Clone, Debug)]
pub struct Started {
    /// Its file.
    pub program: PathBuf,
    /// Its name and version.
    pub version: String,
}

struct Running {
    cdp: cdp::Cdp,
    router: Arc<Router>,
    started: Started,
    user_agent: String,
    _process: launch::Process,
}

impl Browser {
    /// `programs` come from [`find`], and the first that starts is used. Images and fonts load only with `pictures`.
    pub fn new(programs: Vec<PathBuf>, web: Arc<Web>, pictures: bool) -> Self {
        Self { programs, web, pictures, running: Default::default(), spare: Default::default() }
    }

    /// Starts Chromium if it is not running.
    pub async fn start(&self) -> Result<Started, BrowserError> {
        Ok(self.running().await?.started.clone())
    }

    /// A fresh context that only reads `site`.
    pub async fn context(&self, site: &Site) -> Result<Context, BrowserError> {
        let gate = Gate::new(site.clone(), self.web.clone(), SessionPolicy::read_only(site.url()), None);
        Ok(Context::new(self.blank().await?, gate))
    }

    /// A fresh context that does what `policy` allows, and stores the intent of each write in `log`.
    pub async fn session(&self, site: &Site, policy: SessionPolicy, log: JobLog) -> Result<Context, BrowserError> {
        let gate = Gate::new(site.clone(), self.web.clone(), policy, Some(log));
        Ok(Context::new(self.blank().await?, gate))
    }

    async fn blank(&self) -> Result<BlankContext, BrowserError> {
        let next = AbortOnDropHandle::new(tokio::spawn(self.running().await?.blank()));
        let spare = self.spare.lock().replace(next);
        if let Some(spare) = spare {
            match spare.await {
                Ok(Ok(blank)) if blank.is_alive() => return Ok(blank),
                Ok(Ok(_)) => tracing::debug!("the spare context has died"),
                Ok(Err(error)) => tracing::debug!(%error, "the spare context could not be made"),
                Err(error) => tracing::warn!(%error, "the making of the spare context did not end"),
            }
        }
        self.running().await?.blank().await
    }

    async fn running(&self) -> Result<Arc<Running>, BrowserError> {
        let mut slot = self.running.lock().await;
        match slot.as_ref().filter(|running| !running.cdp.is_closed()) {
            Some(running) => Ok(running.clone()),
            None => Ok(slot.insert(Arc::new(self.launch_any().await?)).clone()),
        }
    }

    async fn launch_any(&self) -> Result<Running, BrowserError> {
        let mut causes = Vec::new();
        for program in &self.programs {
            match self.launch(program.clone()).await {
                Ok(running) => return Ok(running),
                Err(cause) => {
                    tracing::info!(program = %program.display(), %cause, "a Chromium did not start");
                    causes.push(format!("{}: {cause}", program.display()));
                }
            }
        }
        Err(BrowserError::Start(causes.join("; ")))
    }

    async fn launch(&self, program: PathBuf) -> std::io::Result<Running> {
        let (process, input, output) = launch::Process::spawn(&program, self.web.has_own_authority, self.pictures)?;
        let router = Arc::<Router>::default();
        let handler = router.clone();
        let cdp = cdp::Cdp::connect(input, output, move |cdp, event| handler.handle(cdp, event));
        // Interception on the browser, unlike that on a page, also sees popups, workers and frames.
        let ready = tokio::try_join!(
            cdp.call(browser::GetVersionParams::default()),
            cdp.call(fetch::EnableParams::default()),
            cdp.call(target::SetDiscoverTargetsParams::new(true)),
        );
        let (version, ..) = ready.map_err(|_| std::io::Error::other(process.last_words()))?;
        process.mark_ready()?;
        let started = Started { program, version: version.product };
        Ok(Running { cdp, router, started, user_agent: gate::with_our_name(&version.user_agent), _process: process })
    }
}

impl Running {
    async fn blank(self: Arc<Self>) -> Result<BlankContext, BrowserError> {
        let blank = BlankContext::new(self.clone()).await;
        if matches!(blank, Err(BrowserError::Hung)) {
            // A browser that cannot make a tab is as good as dead, so the next session starts another.
            self.cdp.close();
        }
        blank
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cdp.close();
    }
}
