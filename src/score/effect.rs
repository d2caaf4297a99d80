//! How much of the score a change in some checks accounts for.

use super::rollup::WeightedScore;
use super::{CheckResult, round};
use crate::config::Rubric;

/// The score of `results`, less what it would be with the `earlier` results of some of its checks.
///
/// Only those checks' own caps apply, so a fall that another check's cap hides still has its size.
pub fn effect(rubric: &Rubric, results: &[CheckResult], earlier: &[&CheckResult]) -> f64 {
    let earlier_of = |result: &CheckResult| earlier.iter().copied().find(|it| it.check_id == result.check_id);
    let score = |results: &[CheckResult]| {
        let changed = results.iter().filter(|result| result.status.is_tested() && earlier_of(result).is_some());
        let caps = changed.filter_map(|result| rubric.caps.get(&result.finding)).copied();
        Some(caps.fold(WeightedScore::of(rubric, results, None)?.uncapped, f64::min))
    };
    let restored: Vec<_> = results.iter().map(|result| earlier_of(result).unwrap_or(result).clone()).collect();
    // The scores are rounded first, so that this agrees with those that are shown. Adding zero turns a negative zero into zero.
    score(results).zip(score(&restored)).map_or(0.0, |(now, before)| round(round(now, 1) - round(before, 1), 1) + 0.0)
}
