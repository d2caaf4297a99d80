//! How far the points that could not be tested could move a score.

use super::rollup::WeightedScore;
use super::{CheckResult, Interval, Status, round};
use crate::config::Rubric;

/// The score if every `cant_test` check earned nothing, and if each earned all its points. Caps that were found
/// apply to both, and an untested check brings none.
pub(super) fn score_range(rubric: &Rubric, results: &[CheckResult]) -> Option<Interval> {
    let with_untested = |status: Status| {
        let supposed = results.iter().cloned().map(|result| match result.status {
            Status::CantTest => {
                let points = if status == Status::Pass { result.max_points } else { 0.0 };
                CheckResult { status, points, finding: String::new(), ..result }
            }
            _ => result,
        });
        WeightedScore::of(rubric, &supposed.collect::<Vec<_>>(), None).map(|score| round(score.capped(), 1))
    };
    Some(Interval { low: with_untested(Status::Fail)?, high: with_untested(Status::Pass)? })
}
