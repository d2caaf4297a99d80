//! A subject's earlier reports, judged by today's checks, and what has changed since them.

use std::sync::Arc;

use itertools::Itertools;

use super::{judge, rubric_for};
use crate::agent_script::is_opinion;
use crate::checks::CHECKS_VERSION;
use crate::config::{Rubric, Source};
use crate::judge::changes::{Change, Changes, Headline, Past, RECENT_RUNS};
use crate::judge::{Report, Scorecard};
use crate::store::{EntryId, Store, StoreError, Summary};

/// How far back a check's last measurement is looked for: over a year of nights.
const MOST_RUNS: usize = 400;

/// Reports that the user named, for a run's reports to be held to.
pub trait Baseline: Send + Sync {
    /// The report that `report` is held to, if there is one.
    fn counterpart(&self, report: &Report) -> anyhow::Result<Option<Report>>;
}

/// What has changed in `report` since `before`.
pub fn changes_since(before: Report, report: &Report, rubric: &Rubric) -> Changes {
    Changes::since(&[before], report, rubric, is_opinion)
}

/// What the store's earlier runs say about a report.
///
/// Only comparable runs are used if there are any. Otherwise the others serve for the probed checks.
pub fn past(store: &Store, report: &Report, rubric: &Rubric) -> Result<Past, StoreError> {
    let id = report.conditions().id();
    let all = || store.earlier(&report.header).take(MOST_RUNS);
    let mut comparable = all().filter_ok(|summary| summary.comparison_id == id);
    let recent: Vec<Summary> = comparable.by_ref().take(RECENT_RUNS).try_collect()?;
    let trend = recent.iter().rev().map(headline).collect();
    let earlier = if recent.is_empty() {
        read_enough(store, all().take(RECENT_RUNS), report)?
    } else {
        read_enough(store, recent.into_iter().map(Ok).chain(comparable), report)?
    };
    let has_news = !earlier.is_empty() || !report.rollup.scored;
    Ok(Past { trend, changes: has_news.then(|| Changes::since(&earlier, report, rubric, is_opinion)) })
}

/// The checks that look worse than in the card's past, or than in `baseline`, and so should be measured again.
pub(super) fn unconfirmed_falls(card: &Scorecard, baseline: Option<&dyn Baseline>) -> Vec<String> {
    let report = &card.report;
    // The gate reads the baseline too, and reports it if that fails.
    let named = baseline.and_then(|baseline| baseline.counterpart(report).ok()?);
    let against_named = named.map(|before| changes_since(before, report, &card.rubric));
    let causes = card.past.changes.iter().chain(&against_named).flat_map(|changes| &changes.causes);
    // A site that is too far down to be scored is not probed again for what its outage explains.
    let fallen =
        causes.filter(|cause| cause.wants_recheck && (report.rollup.scored || cause.result != Change::Unmeasured));
    fallen.map(|cause| cause.check_id.clone()).sorted().dedup().collect()
}

/// Reads reports, newest first, until older ones would add nothing.
fn read_enough(
    store: &Store,
    summaries: impl Iterator<Item = Result<Summary, StoreError>>,
    now: &Report,
) -> Result<Vec<Report>, StoreError> {
    let mut earlier = Vec::new();
    for summary in summaries {
        let place = summary?.place();
        let Some(stored) = store.report(&place)? else { continue };
        // Judging again parses every page, so it is spent only on a report that will serve as a baseline.
        let will_serve = is_outdated(&stored) && Changes::fills_a_gap(&stored, &earlier);
        earlier.push(if will_serve { judged_again(store, &place)?.unwrap_or(stored) } else { stored });
        if !Changes::needs_older(&earlier, now) {
            break;
        }
    }
    Ok(earlier)
}

/// The stored report of an entry. One that older checks made is judged again, if its recording is left.
pub fn up_to_date(store: &Store, place: &EntryId) -> Result<Option<Report>, StoreError> {
    match store.report(place)? {
        Some(stored) if is_outdated(&stored) => Ok(judged_again(store, place)?.or(Some(stored))),
        stored => Ok(stored),
    }
}

fn is_outdated(report: &Report) -> bool {
    let header = &report.header;
    header.checks_version != CHECKS_VERSION || header.asrs_version.as_deref() != Some(env!("CARGO_PKG_VERSION"))
}

/// Nothing when the recording is gone, or its rubric names a check that no longer exists.
fn judged_again(store: &Store, place: &EntryId) -> Result<Option<Report>, StoreError> {
    let run = store.run(&place.run)?;
    let recording = store.recording(&run, place, &store.entry(place)?)?;
    if recording.jobs.is_empty() {
        return Ok(None);
    }
    let rubric: Arc<Rubric> = match rubric_for(&recording.entry.subject, Source { name: &run.id, text: &run.rubric }) {
        Ok(rubric) => rubric,
        Err(error) => {
            tracing::warn!(%error, "an earlier run cannot be judged again");
            return Ok(None);
        }
    };
    Ok(Some(judge(&recording, &rubric, false).report))
}

fn headline(summary: &Summary) -> Headline {
    Headline {
        run_id: summary.run_id.clone(),
        generated_at: summary.generated_at.clone(),
        score: summary.overall_score,
        grade: summary.grade.clone(),
    }
}
