//! Where a fleet joins the scheduler: on the submitter, and on each worker.

use futures::future::BoxFuture;

use super::site::{Probed, SiteRun};
use super::{PanelOptions, RunError, Runner};
use crate::record::{Entry, Request};
use crate::store::EntryId;

/// Other machines, which gather a run's sites in place of this one.
pub(super) trait Remote: Send + Sync {
    /// Tells them what the run is.
    fn submit<'a>(&'a self, runner: &'a Runner, panel: Option<&'a PanelOptions>)
    -> BoxFuture<'a, Result<(), RunError>>;

    /// Hands over every site that has no report, so that the work goes on without this machine.
    fn queue_all<'a>(&'a self, runner: &'a Runner) -> BoxFuture<'a, Result<(), RunError>>;

    /// Waits until the site's recording is in the runner's store.
    fn gather<'a>(
        &'a self,
        runner: &'a Runner,
        place: &'a EntryId,
        entry: &'a Entry,
    ) -> BoxFuture<'a, Result<Probed, RunError>>;
}

/// Decides which of the machines that come to a site may use its allowance.
pub(super) trait Claims: Send + Sync {
    /// Runs `transact`, which sends `request`, or else records what an earlier claimant did.
    fn once<'a>(
        &'a self,
        site: &'a SiteRun<'a>,
        request: Request,
        transact: BoxFuture<'a, Result<(), RunError>>,
    ) -> BoxFuture<'a, Result<(), RunError>>;
}
