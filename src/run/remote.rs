//! Where a fleet's submitter joins the run.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::entry::{EntryRun, Silence};
use super::{PanelOptions, RunError, Runner};

/// Other machines, which gather a run's sites in place of this one.
pub(super) trait Remote: Send + Sync {
    /// Tells them what the run is.
    fn submit<'a>(&'a self, runner: &'a Runner, panel: Option<&'a PanelOptions>)
    -> BoxFuture<'a, Result<(), RunError>>;

    /// Hands over every site that has no report, so that the work goes on without this machine.
    fn queue_all(&self, runner: Arc<Runner>) -> BoxFuture<'_, Result<(), RunError>>;

    /// Waits until the site's recording is in the runner's store.
    fn gather<'a>(&'a self, entry: &'a EntryRun) -> BoxFuture<'a, Result<Option<Silence>, RunError>>;

    /// Has a worker measure the entry's `reported_falls` again, and brings the recording into the store.
    fn confirm<'a>(&'a self, entry: &'a EntryRun) -> BoxFuture<'a, Result<(), RunError>>;
}
