//! What changed in a site since each of its checks was last measured.

mod causes;
mod measurement;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::causes::Comparer;
use self::measurement::Measurement;
pub(super) use self::measurement::says_something;
use super::Report;
use crate::config::Rubric;
use crate::score::{self, CheckResult};

/// The earlier runs that a trend shows. A check that cannot be measured is named for as many runs.
pub const RECENT_RUNS: usize = 14;

/// Whether the step from the first result to the second rests on one judgment from each model.
pub type IsOpinion = fn(&CheckResult, &CheckResult) -> bool;

/// How a site or one of its checks changed, from the least to the most notable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The same, or different by no more than chance explains.
    #[strum(to_string = "within noise")]
    Same,
    /// It could not be measured, or not in the same way as before.
    #[strum(to_string = "could not be measured")]
    Unmeasured,
    /// It rose.
    #[strum(to_string = "better")]
    Better,
    /// It fell.
    #[strum(to_string = "worse")]
    Worse,
}

/// A report's score, with when it was given.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Headline {
    /// The run that gave it.
    pub run_id: String,
    /// When the subject was observed.
    pub generated_at: String,
    /// Null when too little could be tested.
    pub score: Option<f64>,
    /// `N/A` when there is no score.
    pub grade: String,
}

/// What a site's earlier comparable runs say about its present report.
#[derive(Clone, Debug, Default)]
pub struct Past {
    /// Up to [`RECENT_RUNS`] earlier runs, oldest first.
    pub trend: Vec<Headline>,
    /// Nothing for a scored site that has no earlier run.
    pub changes: Option<Changes>,
}

/// What the gates made of a report.
#[derive(Clone, Debug, Default)]
pub struct GateVerdict {
    /// Why it failed, a sentence for each gate. Empty when it passed.
    pub failures: Vec<String>,
    /// What the regression gate found, if it was asked and had a baseline.
    pub changes: Option<Changes>,
}

/// How one site changed, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changes {
    /// The site's host, or the agent file's path.
    pub domain: String,
    /// The name that history knows it by: the host with any path.
    pub site: String,
    /// Its label in the list.
    pub label: Option<String>,
    /// Worse if any check is, and otherwise the most notable of its checks' changes.
    pub result: Change,
    /// The last earlier report that had a score.
    pub before: Option<Headline>,
    /// The present report.
    pub now: Headline,
    /// The points of the score that its falls and rises account for. A change of coverage is left out.
    pub effect: f64,
    /// For how many runs in a row, this one included, it has had no score or some check has not been measured.
    pub unmeasured_runs: usize,
    /// The checks that changed. Those behind `result` come first, the largest effect first.
    pub causes: Vec<ChangeCause>,
    /// What kept anything from being compared, such as a difference of prompts.
    pub notices: Vec<String>,
}

/// One check that changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangeCause {
    /// The check's id.
    pub check_id: String,
    /// How it changed.
    pub result: Change,
    /// What happened, in plain words.
    pub summary: String,
    /// The points of the score that it accounts for, leaving out other checks' caps.
    pub effect: f64,
    /// The highest score that its new finding allows, if that finding brings a cap.
    pub new_cap: Option<f64>,
    /// The report in which it was last measured.
    pub last_measured: Headline,
    /// For how many runs in a row, this one included, it has not been measured.
    pub unmeasured_runs: usize,
    /// Whether it looks like a fall that repeating the probes, or a vote, would confirm or rule out.
    #[serde(skip)]
    pub wants_recheck: bool,
}

/// A check that looked worse than before, and so was measured a second time in the same run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Recheck {
    /// The check's id.
    pub check_id: String,
    /// False when the second attempt got no clear answer, so that the fall is not confirmed.
    pub measured: bool,
}

impl Headline {
    /// The headline of a report.
    pub fn of(report: &Report) -> Self {
        Self {
            run_id: report.header.run_id.clone(),
            generated_at: report.header.generated_at.clone(),
            score: report.rollup.overall_score,
            grade: report.rollup.grade.clone(),
        }
    }
}

impl Changes {
    /// Compares each check of `now` with the last time that it was measured in `earlier`, which is newest first.
    pub fn since(earlier: &[Report], now: &Report, rubric: &Rubric, is_opinion: IsOpinion) -> Self {
        let comparer = Comparer::new(earlier, now, rubric, is_opinion);
        let mut causes = comparer.causes();
        let is_incomparable = comparer.lacks_baseline();
        let result = match causes.iter().map(|cause| cause.result).max().unwrap_or(Change::Same) {
            Change::Worse => Change::Worse,
            _ if !now.rollup.scored => Change::Unmeasured,
            Change::Same if is_incomparable => Change::Unmeasured,
            most_notable => most_notable,
        };
        causes.sort_by(|one, other| {
            let rank = |cause: &ChangeCause| (cause.result == result, cause.is_change());
            rank(other).cmp(&rank(one)).then(other.effect.abs().total_cmp(&one.effect.abs()))
        });
        let changed = causes.iter().filter(|cause| cause.is_change());
        let earlier_results = changed.filter_map(|cause| comparer.earlier_result(&cause.check_id)).collect_vec();
        let unmeasured_runs = if now.rollup.scored {
            causes.iter().map(|cause| cause.unmeasured_runs).max().unwrap_or(0)
        } else {
            1 + earlier.iter().take_while(|report| !report.rollup.scored).count()
        };
        Self {
            domain: now.header.domain.clone(),
            site: now.header.name().to_owned(),
            label: now.header.label.clone(),
            result,
            before: earlier.iter().find(|report| report.rollup.scored).map(Headline::of),
            now: Headline::of(now),
            effect: score::effect(rubric, &now.checks, &earlier_results),
            unmeasured_runs,
            causes,
            notices: comparer.notices(),
        }
    }

    /// Whether a report older than those in `earlier` could still bear on what changed in `now`.
    pub fn needs_older(earlier: &[Report], now: &Report) -> bool {
        let needs_older = |check: &CheckResult| {
            let mut found = earlier.iter().filter_map(|report| Measurement::of(report, &check.check_id));
            if earlier.len() < RECENT_RUNS {
                !found.any(|measurement| measurement.is_beyond_doubt())
            } else {
                found.next().is_none() && Measurement::of(now, &check.check_id).is_some()
            }
        };
        earlier.iter().all(|report| !report.rollup.scored) || now.checks.iter().any(needs_older)
    }

    /// Whether `report` measured a check that none of the newer reports in `earlier` did.
    pub fn fills_a_gap(report: &Report, earlier: &[Report]) -> bool {
        let is_new = |id: &str| earlier.iter().all(|newer| Measurement::of(newer, id).is_none());
        let mut ids = report.checks.iter().map(|check| check.check_id.as_str());
        earlier.is_empty() || ids.any(|id| Measurement::of(report, id).is_some() && is_new(id))
    }
}

impl ChangeCause {
    /// Whether the site itself changed, as opposed to luck or coverage.
    pub fn is_change(&self) -> bool {
        matches!(self.result, Change::Worse | Change::Better)
    }
}
