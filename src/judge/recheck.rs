//! Falls that were measured a second time in the same run.

use super::changes::{Recheck, says_something};
use crate::checks::site::CHECKS;
use crate::config::Rubric;
use crate::facts::{Crawl, ProbeGaps, SiteFacts};
use crate::record::{Job, JobKey, JobState, Recording, Site};
use crate::score::CheckResult;
use crate::score::significance::VOTES_CHECK;

/// What a recording's second measurements came to.
pub(super) struct Rechecked {
    pub rechecks: Vec<Recheck>,
    /// Nothing when every probe was answered, at the first attempt or the second.
    pub probe_gaps: Option<ProbeGaps>,
}

/// The attempt that repeated the probes which count, with the checks that it was for.
pub fn repeated_probes(recording: &Recording) -> Option<(&Job, &[String])> {
    let mut since_the_probes = recording.jobs.iter().rev().take_while(|job| job.key != JobKey::Probes);
    since_the_probes.find_map(|job| match &job.key {
        JobKey::Recheck { checks } => Some((job, &checks[..])),
        _ => None,
    })
}

/// Whether the member has answered the trust question more than once.
pub fn has_voted_twice(recording: &Recording, member: &str) -> bool {
    let key = JobKey::Trust { member: member.to_owned() };
    recording.jobs.iter().filter(|job| job.key == key && job.state == JobState::Done).count() > 1
}

/// Gives each check whose probes were repeated the better of its two results, since a fall must show in both.
///
/// `facts` reads the second crawl as the first was read. A second vote has already replaced the first.
pub(super) fn apply(
    site: &Site,
    recording: &Recording,
    rubric: &Rubric,
    checks: &mut [CheckResult],
    first_gaps: &ProbeGaps,
    facts: impl FnOnce(&Crawl) -> SiteFacts,
) -> Rechecked {
    let mut rechecks = Vec::new();
    let mut gaps = first_gaps.clone();
    if let Some((job, ids)) = repeated_probes(recording) {
        let crawl = (job.state == JobState::Done).then(|| Crawl::new(site, job));
        let facts = crawl.as_ref().map(facts);
        for first in checks.iter_mut().filter(|check| ids.contains(&check.check_id)) {
            let second = facts.as_ref().and_then(|facts| judge(rubric, &first.check_id, facts)).filter(says_something);
            rechecks.push(Recheck { check_id: first.check_id.clone(), measured: second.is_some() });
            if let Some(second) = second.filter(|second| second.points > first.points) {
                *first = second;
                // These numbers count the exchanges of the first probes.
                first.evidence.sources.iter_mut().for_each(|citation| citation.exchange = None);
            }
        }
        gaps = gaps.with(crawl.as_ref().map(ProbeGaps::of).unwrap_or_default());
    }
    let mut members = recording.run.panel.iter().flat_map(|plan| &plan.members);
    if members.any(|member| has_voted_twice(recording, &member.id)) {
        rechecks.push(Recheck { check_id: VOTES_CHECK.to_owned(), measured: true });
    }
    Rechecked { rechecks, probe_gaps: Some(gaps).filter(|gaps| !gaps.unanswered.is_empty()) }
}

fn judge(rubric: &Rubric, check_id: &str, facts: &SiteFacts) -> Option<CheckResult> {
    let spec = rubric.checks.iter().find(|spec| spec.id == check_id)?;
    let check = CHECKS.iter().find(|check| check.id == check_id)?;
    Some(CheckResult::new(spec, (check.judge)(facts)))
}
