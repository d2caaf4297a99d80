//! Reused results: what must be the same for them to stand, and what a report says of them.

use itertools::Itertools;

use crate::checks::{Credit, site};
use crate::facts::SiteFacts;
use crate::record::{JobKey, Recording};

/// What each static check concludes, without the evidence, which may quote incidental text.
pub fn static_findings(facts: &SiteFacts) -> Vec<(&'static str, Credit)> {
    let outcomes = site::CHECKS.iter().map(|check| (check.judge)(facts));
    outcomes.map(|outcome| (outcome.finding.slug, outcome.credit)).collect()
}

/// A sentence for each run whose sessions or votes stand in this one, the oldest first.
pub(super) fn notices(recording: &Recording) -> Vec<String> {
    let counted = recording.jobs.iter().rev().unique_by(|job| &job.key);
    let by_run = counted.filter_map(|job| Some((job.reused()?, &job.key))).into_group_map_by(|(origin, _)| &origin.run);
    let notices = by_run.into_iter().sorted_by_key(|(run, _)| *run).map(|(run, jobs)| {
        let sessions = jobs.iter().filter(|(_, key)| matches!(key, JobKey::Session { .. })).count();
        let counts = [(sessions, "shopper session"), (jobs.len() - sessions, "trust vote")];
        let mut counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| match count {
            1 => format!("1 {noun}"),
            _ => format!("{count} {noun}s"),
        });
        let day = jobs[0].0.made_at.strftime("%-d %b %Y");
        format!(
            "Rechecked with no model, and unchanged: {}. Last made by a model on {day}, in run {run}.",
            counts.join(" and ")
        )
    });
    notices.collect()
}
