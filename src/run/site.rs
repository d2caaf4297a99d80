//! The jobs of a site, round by round. Whatever the store already has is kept, so this also resumes it.

use std::ops::{Range, RangeInclusive};

use itertools::iproduct;

use super::RunError;
use super::entry::{EntryRun, Gathered};
use super::jobs::{FreeTierJob, ProbesJob, SessionJob, SiteRun, VoteJob, WalkJob, audit_site, confirm_falls};
use super::scheduler::Round;
use crate::record::{JobKey, PanelPlan, Role, Site, Trials};
use crate::verdict::Attribution;

pub(super) async fn gather(entry: &EntryRun, site: &Site) -> Result<Gathered, RunError> {
    let site = &SiteRun::new(entry, site).await?;
    let mut round = site.scheduler.round();
    round.add(ProbesJob { site });
    if let Some(plan) = &entry.runner.run.panel {
        let trials = site.scheduler.earlier().trials(plan, 0);
        add_walks(&mut round, site, plan);
        add_sessions(&mut round, site, plan, 0..1, 1..=trials);
        add_sessions(&mut round, site, plan, 1..entry.entry.tasks.len(), 1..=plan.trials.first_round());
        for member in plan.with_role(Role::Trust) {
            round.add(VoteJob { site, member });
        }
        if plan.transact {
            round.add(FreeTierJob { site });
        }
        round.run().await?;
        add_trials_until_settled(site, plan, trials).await?;
        audit_site(&site.scheduler, entry, site.site, &site.probe_results().await?.static_results).await?;
    } else {
        round.run().await?;
    }
    confirm_falls(site).await?;
    site.gathered().await
}

/// One for each earlier session that may stand, including those that `--trials auto` added.
fn add_walks<'a>(round: &mut Round<'a>, site: &'a SiteRun<'a>, plan: &'a PanelPlan) {
    let Some(reusable) = &site.reusable else { return };
    for key in &reusable.sessions {
        if let JobKey::Session { task, member, trial } = key
            && let Some(member) = plan.members.iter().find(|listed| listed.id == *member)
        {
            round.add(WalkJob { session: SessionJob { site, member, task: *task, trial: *trial }, reusable });
        }
    }
}

fn add_sessions<'a>(
    round: &mut Round<'a>,
    site: &'a SiteRun<'a>,
    plan: &'a PanelPlan,
    tasks: Range<usize>,
    trials: RangeInclusive<u32>,
) {
    for (task, trial) in iproduct!(tasks, trials) {
        for member in plan.with_role(Role::Shopper) {
            round.add(SessionJob { site, member, task, trial });
        }
    }
}

/// `--trials auto`: one more trial of the scored task for each shopper, while the grade is unsettled.
async fn add_trials_until_settled(site: &SiteRun<'_>, plan: &PanelPlan, trials_done: u32) -> Result<(), RunError> {
    let Trials::Auto { max } = plan.trials else { return Ok(()) };
    for trial in trials_done + 1..=max {
        let report = site.report_so_far().await?;
        // More trials cannot settle a grade when the last ones told nothing.
        let mut last = report.behavioral_runs.iter().filter(|session| session.trial == trial - 1);
        let last_told = last.any(|session| session.attribution != Attribution::HarnessFailed);
        if !report.statistics.wants_more_trials() || !last_told {
            break;
        }
        let mut round = site.scheduler.round();
        add_sessions(&mut round, site, plan, 0..1, trial..=trial);
        round.run().await?;
    }
    Ok(())
}
