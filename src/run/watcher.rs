//! How a caller hears of a run's progress.

use crate::gather::Fault;
use crate::record::{JobKey, Site};

/// Hears how a run is going. `()` is a watcher that ignores everything.
pub trait Watcher: Send + Sync {
    /// Something that the user should know at once.
    fn notice(&self, _text: &str) {}

    /// An attempt at one of a site's jobs has ended, with `fault` if our side failed.
    fn job_ended(&self, _site: &Site, _job: &JobKey, _fault: Option<&Fault>) {}
}

impl Watcher for () {}
