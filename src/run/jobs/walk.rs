//! Walks an earlier session again, to learn whether it still stands.

use super::SessionJob;
use crate::record::{JobKey, JobKind};
use crate::run::RunError;
use crate::run::reuse::Reusable;
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};
use crate::verdict::RecordedPath;

pub(in crate::run) struct WalkJob<'a> {
    /// The session that would otherwise be run.
    pub session: SessionJob<'a>,
    pub reusable: &'a Reusable,
}

impl ScheduledJob for WalkJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[JobKind::Probes];

    fn key(&self) -> JobKey {
        JobKey::Walk { session: Box::new(self.session.key()) }
    }

    /// A walk never orders.
    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    /// The site may have changed since the run was stopped.
    async fn earlier_result_stands(&self) -> Result<bool, RunError> {
        Ok(false)
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let Self { session, reusable } = self;
        let site = session.site;
        if !reusable.has_same_findings(site.site, &site.probe_results().await?.static_results.facts).await? {
            reusable.note_change("a static check finds something else");
            return Ok(());
        }
        let (panel, client) = site.client(session.member)?;
        let Some(browser) = &panel.browser else { return Ok(()) };
        let _turn = panel.turn(client).await;
        let _tab = panel.room_for_tab(client).await;
        if reusable.has_changed() {
            return Ok(());
        }
        let earlier = reusable.job(&session.key()).await?;
        let Some(path) = earlier.and_then(|job| RecordedPath::of(site.site, &job)) else { return Ok(()) };
        let log = attempt.begin().await?;
        let shopper = session.shopper(panel, client, &log);
        match Box::pin(shopper.walk(browser, &site.entry.runner.web, session.leads(), &path)).await? {
            Some(change) => reusable.note_change(change),
            None => reusable.confirm_session(),
        }
        Ok(())
    }
}
