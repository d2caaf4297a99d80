//! Confirms a fall before it is reported: its probes are repeated, and a vote that brings a cap is asked again.

use itertools::Itertools;

use super::{SiteRun, VoteJob};
use crate::checks::panel::brings_cap;
use crate::gather::{Fault, probes};
use crate::judge::Report;
use crate::judge::changes::{Cause, Change};
use crate::judge::recheck::{has_voted_twice, repeated_probes};
use crate::record::{JobKey, JobKind, JobState, Role};
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};
use crate::run::{RunError, history};
use crate::score::significance::VOTES_CHECK;

/// Measures again whatever looks worse than in the site's history, or than in the baseline that the user named.
pub(in crate::run) async fn confirm_falls<'a>(site: &'a SiteRun<'a>) -> Result<(), RunError> {
    let runner = site.entry.runner.clone();
    let name = site.site.name().to_owned();
    let has_history = site.entry.runner.store.query(move |store| store.has_report_of(&name)).await?;
    if site.silence.get().is_some() || !has_history && runner.baseline.is_none() {
        return Ok(());
    }
    let report = site.report_so_far().await?;
    let (report, fallen) = site
        .entry
        .runner
        .store
        .query(move |store| {
            let mut changes = Vec::from_iter(history::past(store, &report, &runner.rubric)?.changes);
            // The gate reads the baseline too, and reports it if that fails.
            let named = runner.baseline.as_ref().and_then(|baseline| baseline.counterpart(&report).ok()?);
            changes.extend(named.map(|before| history::changes_since(before, &report, &runner.rubric)));
            let causes = changes.into_iter().flat_map(|changes| changes.causes);
            let fallen = causes.filter(|cause| is_worth_repeating(cause, &report)).map(|cause| cause.check_id);
            let fallen = fallen.sorted().dedup().collect_vec();
            Ok((report, fallen))
        })
        .await?;

    let earlier = site.scheduler.earlier();
    let (voted, probed): (Vec<_>, Vec<_>) = fallen.into_iter().partition(|check| check == VOTES_CHECK);
    let mut round = site.scheduler.round();
    let was_repeated =
        repeated_probes(earlier).is_some_and(|(job, _)| job.state == JobState::Done) && site.was_scored().await?;
    if !probed.is_empty() && !was_repeated {
        round.add(RecheckJob { site, checks: probed });
    }
    let voters = site.entry.runner.run.panel.iter().flat_map(|plan| plan.with_role(Role::Trust));
    for member in voters.filter(|member| !voted.is_empty() && !has_voted_twice(earlier, &member.id)) {
        if report.trust_panel.iter().any(|vote| vote.model == member.id && brings_cap(vote)) {
            round.add(SecondVoteJob(VoteJob { site, member }));
        }
    }
    round.run().await
}

/// A site that is too far down to be scored is not probed again for what its outage explains.
fn is_worth_repeating(cause: &Cause, report: &Report) -> bool {
    cause.wants_recheck && (report.rollup.scored || cause.result != Change::Unmeasured)
}

struct RecheckJob<'a> {
    site: &'a SiteRun<'a>,
    checks: Vec<String>,
}

impl ScheduledJob for RecheckJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[JobKind::Probes];

    fn key(&self) -> JobKey {
        JobKey::Recheck { checks: self.checks.clone() }
    }

    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    async fn earlier_result_stands(&self) -> Result<bool, RunError> {
        self.site.was_scored().await
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let SiteRun { entry, site, .. } = self.site;
        let _turn = entry.runner.site_gate.enter().await;
        let client = entry.runner.web.client(site, attempt.begin().await?).within_memory_budget();
        Box::pin(probes::probe(site, &client)).await;
        match client.contact().shortage {
            Some(shortage) => Err(Fault::Other(shortage.detail).into()),
            None => Ok(()),
        }
    }
}

/// The same question to the same member. The new answer takes the place of the first.
struct SecondVoteJob<'a>(VoteJob<'a>);

impl ScheduledJob for SecondVoteJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = VoteJob::DEPENDS_ON;

    fn key(&self) -> JobKey {
        self.0.key()
    }

    fn repeat(&self) -> Repeat {
        self.0.repeat()
    }

    async fn earlier_result_stands(&self) -> Result<bool, RunError> {
        Ok(false)
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        self.0.run(attempt).await
    }
}
