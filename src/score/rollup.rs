//! Pillars, caps, coverage and the grade. Nothing here knows any particular rubric.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::range::score_range;
use super::{CheckResult, Interval, Status, round};
use crate::config::Rubric;

/// The score and grade that the checks add up to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rollup {
    /// False when too little could be tested for a score to mean anything.
    pub scored: bool,
    /// From 0 to 100, after any cap. Null when not scored.
    pub overall_score: Option<f64>,
    /// `N/A` when not scored.
    pub grade: String,
    /// The score before any cap.
    pub uncapped_score: Option<f64>,
    /// The score if every untested point were lost, and if each were won. Null when not scored.
    #[serde(default)]
    pub score_range: Option<Interval>,
    /// From 0 to 100, or null for a pillar with nothing tested.
    pub pillar_scores: IndexMap<String, Option<f64>>,
    /// The findings whose caps are below the uncapped score, lowest first.
    pub caps_applied: Vec<String>,
    /// How much could be tested.
    pub coverage: Coverage,
}

/// How much of what applies could be tested, in points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// The maximum points of the checks that were tested.
    pub tested_points: f64,
    /// The maximum points of the checks that apply.
    pub applicable_points: f64,
    /// The first as a percentage of the second.
    pub percent: f64,
}

/// Grades `results`. There is no score when more than half of the points of the rubric's
/// `essential` checks are `cant_test` or have no result.
pub fn roll_up(rubric: &Rubric, results: &[CheckResult], essential: impl Fn(&str) -> bool) -> Rollup {
    let mut essential_points = 0.0;
    let mut unknown_points = 0.0;
    for spec in rubric.checks.iter().filter(|spec| essential(&spec.id)) {
        let known = results.iter().any(|result| result.check_id == spec.id && result.status != Status::CantTest);
        essential_points += spec.max_points;
        unknown_points += if known { 0.0 } else { spec.max_points };
    }
    let score = WeightedScore::of(rubric, results, None).filter(|_| unknown_points * 2.0 <= essential_points);
    let overall_score = score.as_ref().map(|score| round(score.capped(), 1));
    let pillar = |name: &String| (name.clone(), pillar_share(name, results, None).map(|share| round(share * 100.0, 4)));
    let caps = score.iter().flat_map(|score| &score.caps);
    Rollup {
        scored: score.is_some(),
        overall_score,
        grade: overall_score.map_or("N/A", |score| rubric.grade(score)).to_owned(),
        uncapped_score: score.as_ref().map(|score| round(score.uncapped, 1)),
        score_range: overall_score.and_then(|_| score_range(rubric, results)),
        pillar_scores: rubric.pillar_weights.keys().map(pillar).collect(),
        caps_applied: caps.map(|(finding, _)| (*finding).to_owned()).collect(),
        coverage: Coverage::of(results),
    }
}

/// Points that a tested check is supposed to have in place of its own. Its finding then brings no cap.
#[derive(Clone, Copy)]
pub(super) struct Supposed<'a> {
    pub check_id: &'a str,
    pub points: f64,
}

/// The weighted mean of the pillars, unrounded, with the caps that bind it.
pub(super) struct WeightedScore<'a> {
    pub uncapped: f64,
    /// Each finding with its cap, lowest first.
    caps: Vec<(&'a str, f64)>,
}

impl<'a> WeightedScore<'a> {
    /// Nothing when no check was tested.
    pub fn of(rubric: &'a Rubric, results: &[CheckResult], supposed: Option<Supposed<'_>>) -> Option<Self> {
        let mut earned = 0.0;
        let mut weights = 0.0;
        for (pillar, weight) in &rubric.pillar_weights {
            if let Some(share) = pillar_share(pillar, results, supposed) {
                earned += weight * share;
                weights += weight;
            }
        }
        let uncapped = (weights > 0.0).then(|| round(100.0 * earned / weights, 9))?;
        let found = |finding: &str| {
            let mut actual = results.iter().filter(|result| supposed.is_none_or(|it| it.check_id != result.check_id));
            actual.any(|result| result.status.is_tested() && result.finding == finding)
        };
        let binding = rubric.caps.iter().filter(|(finding, cap)| **cap < uncapped && found(finding));
        let mut caps: Vec<_> = binding.map(|(finding, cap)| (finding.as_str(), *cap)).collect();
        caps.sort_by(|a, b| a.1.total_cmp(&b.1));
        Some(Self { uncapped, caps })
    }

    pub fn capped(&self) -> f64 {
        self.caps.first().map_or(self.uncapped, |(_, cap)| *cap)
    }
}

fn pillar_share(pillar: &str, results: &[CheckResult], supposed: Option<Supposed<'_>>) -> Option<f64> {
    let mut earned = 0.0;
    let mut tested = 0.0;
    for result in results.iter().filter(|result| result.pillar == pillar && result.status.is_tested()) {
        earned += supposed.filter(|it| it.check_id == result.check_id).map_or(result.points, |it| it.points);
        tested += result.max_points;
    }
    (tested > 0.0).then(|| earned / tested)
}

impl Coverage {
    fn of(results: &[CheckResult]) -> Self {
        let points = |counts: fn(Status) -> bool| {
            results.iter().filter(|result| counts(result.status)).fold(0.0, |sum, result| sum + result.max_points)
        };
        let tested_points = points(Status::is_tested);
        let applicable_points = points(|status| status != Status::NotApplicable);
        let percent = if applicable_points > 0.0 { round(100.0 * tested_points / applicable_points, 1) } else { 0.0 };
        Self { tested_points, applicable_points, percent }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::checks::Credit;
    use crate::config::Source;
    use crate::config::rubric::Known;

    fn rubric() -> Rubric {
        let text = "version: t
pillar_weights: {left: 3, right: 1}
caps: {bad: 50, awful: 20}
grade_bands: [[80, good], [0, poor]]
checks:
  - {id: a, pillar: left, max_points: 6}
  - {id: b, pillar: left, max_points: 2}
  - {id: c, pillar: right, max_points: 4}";
        let known = Known { checks: vec!["a", "b", "c"], findings: vec!["bad", "awful"], built_in: &[] };
        Rubric::parse(Source { name: "test", text }, &known).unwrap()
    }

    fn results(credits: &[Credit]) -> Vec<CheckResult> {
        rubric().checks.iter().zip(credits).map(|(spec, credit)| CheckResult::priced(spec, *credit)).collect()
    }

    fn grade(results: &[CheckResult]) -> Rollup {
        roll_up(&rubric(), results, |_| true)
    }

    #[test]
    fn untested_checks_and_pillars_leave_the_denominator() {
        let rollup = grade(&results(&[Credit::Share(0.5), Credit::CantTest, Credit::NotApplicable]));
        assert_eq!(
            (rollup.overall_score, rollup.pillar_scores["right"], rollup.coverage.percent),
            (Some(50.0), None, 75.0)
        );
    }

    #[test]
    fn untested_points_widen_the_range_and_a_cap_limits_it() {
        let mut results = results(&[Credit::Share(1.0), Credit::CantTest, Credit::NotApplicable]);
        assert_eq!(grade(&results).score_range, Some(Interval { low: 75.0, high: 100.0 }));
        results[0].finding = "bad".into();
        assert_eq!(grade(&results).score_range, Some(Interval { low: 50.0, high: 50.0 }));
    }

    #[test]
    fn the_grade_follows_the_rounded_score() {
        let rollup = grade(&results(&[Credit::Share(0.7995); 3]));
        assert_eq!((rollup.overall_score, rollup.grade.as_str()), (Some(80.0), "good"));
    }

    #[test]
    fn more_than_half_unknown_is_not_scored() {
        assert!(grade(&results(&[Credit::CantTest, Credit::Share(1.0), Credit::Share(1.0)])).scored);
        let never_gathered = grade(&results(&[Credit::CantTest, Credit::Share(1.0)]));
        assert_eq!((never_gathered.overall_score, never_gathered.grade.as_str()), (None, "N/A"));
    }

    #[test]
    fn only_binding_caps_are_listed() {
        let mut capped = results(&[Credit::Share(0.5), Credit::Share(1.0), Credit::Share(0.9)]);
        capped[2].finding = "bad".into();
        assert_eq!((grade(&capped).overall_score, grade(&capped).caps_applied), (Some(50.0), vec!["bad".to_owned()]));
        capped[0].points = 0.0;
        assert!(grade(&capped).caps_applied.is_empty());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_range_holds_the_score_whatever_the_untested_check_earns(
            shares in prop::array::uniform3(0.0..=1.0f64),
            untested in 0..3usize,
        ) {
            let mut credits = shares.map(Credit::Share);
            let tested = grade(&results(&credits)).overall_score.unwrap();
            credits[untested] = Credit::CantTest;
            let Interval { low, high } = grade(&results(&credits)).score_range.unwrap();
            prop_assert!((low..=high).contains(&tested));
        }

        #[test]
        fn more_credit_never_lowers_the_score(shares in prop::array::uniform3(0.0..=1.0f64), raised in 0..3usize) {
            let mut credits = shares.map(Credit::Share);
            let before = grade(&results(&credits)).overall_score.unwrap();
            credits[raised] = Credit::Share(1.0);
            let after = grade(&results(&credits)).overall_score.unwrap();
            prop_assert!((0.0..=after).contains(&before));
            prop_assert!(after <= 100.0);
        }
    }
}
