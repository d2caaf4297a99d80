//! The way out through Chromium: one shared process, and a guarded context for each session.

mod cdp;
mod connector;
mod context;
mod events;
mod launch;
mod read_only;
mod tab;
mod tunnel;

use std::path::PathBuf;
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{browser, fetch, target};
use context::Blank;
pub use context::{Context, Line, Page, Step, View};
pub use events::Remarks;
pub use launch::find;
use tokio_util::task::AbortOnDropHandle;

use crate::record::Site;
use crate::web::Web;

#[derive(Debug, thiserror::Error)]
pub enum BrowserError {
    #[error(
        "Chromium was not found. Install it (on Debian: apt-get install chromium-headless-shell), or name a Chrome or Chromium with --chromium or ASRS_CHROMIUM"
    )]
    Missing,
    #[error("there is no program at {0}. Point --chromium or ASRS_CHROMIUM at a Chrome or Chromium")]
    NotAt(PathBuf),
    #[error("Chromium did not start: {0}")]
    Start(String),
    #[error("Chromium died")]
    Died,
    #[error("the browser tab crashed")]
    Crashed,
    #[error("Chromium stopped answering")]
    Hung,
    #[error("Chromium refused a command: {0}")]
    Protocol(String),
}

/// Starts when first needed, and again after a crash.
pub struct Browser {
    program: PathBuf,
    web: Arc<Web>,
    pictures: bool,
    running: tokio::sync::Mutex<Option<Arc<Running>>>,
    /// The next session's context, which Chromium makes while the last one is at work.
    spare: parking_lot::Mutex<Option<AbortOnDropHandle<Result<Blank, BrowserError>>>>,
}

struct Running {
    cdp: cdp::Cdp,
    router: Arc<events::Router>,
    version: String,
    _process: launch::Process,
}

impl Browser {
    /// `program` comes from [`find`]. Images and fonts load only with `pictures`.
    pub fn new(program: PathBuf, web: Arc<Web>, pictures: bool) -> Self {
        Self { program, web, pictures, running: Default::default(), spare: Default::default() }
    }

    /// Starts Chromium if it is not running, and gives its name and version.
    pub async fn start(&self) -> Result<String, BrowserError> {
        Ok(self.running().await?.version.clone())
    }

    /// A fresh context for a visit to `site`.
    pub async fn context(&self, site: &Site) -> Result<Context, BrowserError> {
        let next = AbortOnDropHandle::new(tokio::spawn(self.running().await?.blank(self.web.clone())));
        let spare = self.spare.lock().replace(next);
        if let Some(spare) = spare
            && let Ok(Ok(blank)) = spare.await
            && blank.is_alive()
        {
            return Ok(blank.for_site(site));
        }
        Ok(self.running().await?.blank(self.web.clone()).await?.for_site(site))
    }

    async fn running(&self) -> Result<Arc<Running>, BrowserError> {
        let mut slot = self.running.lock().await;
        match slot.as_ref().filter(|running| !running.cdp.is_closed()) {
            Some(running) => Ok(running.clone()),
            None => Ok(slot.insert(Arc::new(self.launch().await?)).clone()),
        }
    }

    async fn launch(&self) -> Result<Running, BrowserError> {
        let failed = |error: std::io::Error| BrowserError::Start(error.to_string());
        let (process, input, output) =
            launch::Process::spawn(&self.program, self.web.has_own_authority, self.pictures).map_err(failed)?;
        let router = Arc::<events::Router>::default();
        let handler = router.clone();
        let cdp = cdp::Cdp::connect(input, output, move |cdp, event| handler.handle(cdp, event));
        // Interception on the browser, unlike that on a page, also sees popups, workers and frames.
        let ready = tokio::try_join!(
            cdp.call(browser::GetVersionParams::default()),
            cdp.call(fetch::EnableParams::default()),
            cdp.call(target::SetDiscoverTargetsParams::new(true)),
        );
        let (version, ..) = ready.map_err(|_| BrowserError::Start(process.last_words()))?;
        process.mark_ready().map_err(failed)?;
        Ok(Running { cdp, router, version: version.product, _process: process })
    }
}

impl Running {
    async fn blank(self: Arc<Self>, web: Arc<Web>) -> Result<Blank, BrowserError> {
        let blank = Blank::new(self.clone(), web).await;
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
