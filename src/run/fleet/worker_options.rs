//! What a worker decides for itself.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::panel::Provider;
use crate::run::Watcher;
use crate::web::Web;

/// What a worker decides for itself, whatever a submitter asks.
pub struct WorkerOptions {
    /// Its way out to sites.
    pub web: Arc<Web>,
    /// The only programs that it runs, and the only addresses that it sends keys to.
    pub trusted: Vec<Provider>,
    /// Sites under way at once.
    pub sites: NonZeroUsize,
    /// Browser sessions at once in each run.
    pub sessions: Option<NonZeroUsize>,
    /// The browser to use, if not the best on `PATH`.
    pub chromium: Option<PathBuf>,
    /// Hears its notices.
    pub watcher: Arc<dyn Watcher>,
}
