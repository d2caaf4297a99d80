//! Confirms a fall before it is reported: its probes are repeated, and a vote that brings a cap is asked again.

use super::{SiteRun, VoteJob};
use crate::checks::panel::brings_cap;
use crate::gather::crawl::Scope;
use crate::gather::{Fault, probes};
use crate::judge::Scorecard;
use crate::judge::recheck::{has_voted_twice, repeated_probes};
use crate::record::{JobKey, JobKind, JobState, Role};
use crate::run::entry::EntryRun;
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};
use crate::run::{RunError, history};
use crate::score::significance::VOTES_CHECK;
use crate::store::Store;

/// Measures again whatever looks worse than in the site's history, or than in the baseline that the user named.
pub(in crate::run) async fn confirm_falls<'a>(site: &'a SiteRun<'a>) -> Result<(), RunError> {
    let EntryRun { runner, reported_falls, .. } = site.entry;
    let name = site.site.name().to_owned();
    let has_history = runner.store.query(move |store| store.has_report_of(&name)).await?;
    let can_have_fallen = has_history || runner.baseline.is_some() || !reported_falls.is_empty();
    if site.silence.get().is_some() || !can_have_fallen {
        return Ok(());
    }
    let mut card = Scorecard::new(site.report_so_far().await?, runner.rubric.clone());
    let baseline = runner.baseline.clone();
    let compare = move |store: &Store| {
        card.past = history::past(store, &card.report, &card.rubric)?;
        Ok((history::unconfirmed_falls(&card, baseline.as_deref()), card.report))
    };
    let (found, report) = runner.store.query(compare).await?;
    let fallen = if reported_falls.is_empty() { found } else { reported_falls.clone() };

    let earlier = site.scheduler.earlier();
    let (voted, probed): (Vec<_>, Vec<_>) = fallen.into_iter().partition(|check| check == VOTES_CHECK);
    let mut round = site.scheduler.round();
    let was_repeated =
        repeated_probes(earlier).is_some_and(|(job, _)| job.state == JobState::Done) && site.was_scored().await?;
    if !probed.is_empty() && !was_repeated {
        round.add(RecheckJob { site, checks: probed });
    }
    let voters = runner.run.panel.iter().flat_map(|plan| plan.with_role(Role::Trust));
    for member in voters.filter(|member| !voted.is_empty() && !has_voted_twice(earlier, &member.id)) {
        if report.trust_panel.iter().any(|vote| vote.model == member.id && brings_cap(vote)) {
            round.add(SecondVoteJob(VoteJob { site, member }));
        }
    }
    round.run().await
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

    /// [`confirm_falls`] adds this job only when no earlier attempt will do.
    async fn earlier_result_stands(&self) -> Result<bool, RunError> {
        Ok(false)
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let SiteRun { entry, site, .. } = self.site;
        let _turn = entry.runner.site_gate.enter().await;
        let client = entry.runner.web.client(site, attempt.begin().await?).within_memory_budget();
        Box::pin(probes::probe(site, &client, Scope::only(self.checks.clone()))).await;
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
