//! What differs between two reports, and why.

use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use super::site::BASELINE_NOTICE;
use super::{Header, Report};
use crate::checks::cap_reason;
use crate::config::Rubric;
use crate::score::{CheckResult, Interval, Rollup, effect, round};

const OTHER_CHECKS: &str = "Different versions of the checks made these reports, and the older has no recording to \
    judge again, so a difference may not be the site's.";

/// All that `asrs compare` prints.
#[derive(Debug, Default, Serialize)]
pub struct Comparisons {
    /// What a reader must know first, such as a difference of panel.
    pub notices: IndexSet<String>,
    /// Each pair of reports.
    pub comparisons: Vec<Comparison>,
    #[serde(skip)]
    rubric: Option<Rubric>,
}

/// Two reports side by side. Differences are B less A.
#[derive(Debug, Serialize)]
pub struct Comparison {
    /// The first report.
    pub a: Side,
    /// The second report.
    pub b: Side,
    /// In the overall score, when both have one.
    pub difference: Option<f64>,
    /// What else explains the difference, such as a cap.
    pub notes: Vec<String>,
    /// Each pillar, with its checks that differ.
    pub pillars: Vec<PillarDifference>,
}

/// The headline of one report in a comparison.
#[derive(Debug, Serialize)]
pub struct Side {
    /// What was scored, when and how.
    #[serde(flatten)]
    pub header: Header,
    /// Its score and grade.
    #[serde(flatten)]
    pub rollup: Rollup,
    /// The score's 90% interval, when shoppers ran.
    pub score_interval: Option<Interval>,
}

/// One pillar in two reports.
#[derive(Debug, Serialize)]
pub struct PillarDifference {
    /// The pillar's name.
    pub pillar: String,
    /// Its score in A.
    pub a: Option<f64>,
    /// Its score in B.
    pub b: Option<f64>,
    /// B less A.
    pub difference: Option<f64>,
    /// The checks that differ, the largest difference first.
    pub changes: Vec<CheckDifference>,
}

/// A check whose result differs. A side that did not run it has no result.
#[derive(Debug, Serialize)]
pub struct CheckDifference {
    /// The check's id.
    pub check_id: String,
    /// Its result in A.
    pub a: Option<CheckResult>,
    /// Its result in B.
    pub b: Option<CheckResult>,
    /// In the check's points, when both sides tested it.
    pub difference: Option<f64>,
    /// The points of the overall score that it accounts for, when both sides tested it and the rubric is at hand.
    pub effect: Option<f64>,
}

/// Scores under different rubrics do not measure the same thing.
#[derive(Debug, thiserror::Error)]
#[error(
    "run {run} was scored under rubric {old} and the other under {new}, so they cannot be compared. Score it again \
     with `asrs replay {input} --rubric FILE --format json > rescored.json`, and name that file in its place"
)]
pub struct DifferentRubrics {
    run: String,
    /// What `replay` can rebuild it from.
    input: String,
    old: String,
    new: String,
}

impl DifferentRubrics {
    /// Whether two reports can be compared. The error names the older one.
    pub fn check(a: &Report, b: &Report) -> Result<(), Self> {
        let (older, newer) = if a.header.generated_at <= b.header.generated_at { (a, b) } else { (b, a) };
        Self::check_version(older, &newer.rubric_version)
    }

    /// Whether `report` can be compared with one that is scored under `version`.
    pub fn check_version(report: &Report, version: &str) -> Result<(), Self> {
        if report.rubric_version == version {
            return Ok(());
        }
        let run = report.header.run_id.clone();
        let input = if run == Header::IMPORTED { "REPORT_FILE".into() } else { run.clone() };
        Err(Self { run, input, old: report.rubric_version.clone(), new: version.to_owned() })
    }
}

impl Comparisons {
    /// No comparisons yet. With the reports' `rubric`, each check's effect on the score is worked out too.
    pub fn under(rubric: Option<Rubric>) -> Self {
        Self { rubric, ..Self::default() }
    }

    /// Compares one more pair.
    pub fn add(&mut self, a: &Report, b: &Report) -> Result<(), DifferentRubrics> {
        DifferentRubrics::check(a, b)?;
        self.notices.extend(unlike(a, b));
        if a.header.checks_version != b.header.checks_version {
            self.notices.insert(OTHER_CHECKS.to_owned());
        }
        self.notices.extend(a.notices.iter().chain(&b.notices).find(|notice| *notice == BASELINE_NOTICE).cloned());
        self.comparisons.push(Comparison::of(a, b, self.rubric.as_ref()));
        Ok(())
    }
}

/// Says so when two reports were not measured in the same way.
pub fn unlike(a: &Report, b: &Report) -> Option<String> {
    let differences = a.conditions().differences(&b.conditions());
    let named =
        differences.iter().map(|it| format!("{} (A: {}; B: {})", it.what, it.ours, it.theirs)).join(" and the ");
    (!differences.is_empty()).then(|| format!("The {named} differ, so the scores do not measure the same thing."))
}

impl CheckDifference {
    /// The difference in the check's points, without its sign.
    pub fn size(&self) -> f64 {
        self.difference.map_or(0.0, f64::abs)
    }
}

/// Nothing when no shopper ran, because only sessions are noisy.
fn interval(report: &Report) -> Option<Interval> {
    report.statistics.score_interval.filter(|_| !report.behavioral_runs.is_empty())
}

fn difference(a: Option<f64>, b: Option<f64>, decimals: i32) -> Option<f64> {
    // Adding zero turns a negative zero into zero.
    a.zip(b).map(|(a, b)| round(b - a, decimals) + 0.0)
}

impl Comparison {
    /// For reports under one rubric.
    pub fn of(a: &Report, b: &Report, rubric: Option<&Rubric>) -> Self {
        let pillars = a.rollup.pillar_scores.iter().map(|(pillar, score)| {
            let other = b.rollup.pillar_scores.get(pillar).copied().flatten();
            PillarDifference {
                pillar: pillar.clone(),
                a: *score,
                b: other,
                difference: difference(*score, other, 1),
                changes: changes(a, b, pillar, rubric),
            }
        });
        let caps = [("A", &a.rollup), ("B", &b.rollup)].into_iter().filter_map(|(side, rollup)| {
            let finding = rollup.caps_applied.first()?;
            let uncapped = rollup.uncapped_score?;
            Some(format!("{side} is capped because {}. With no cap it would score {uncapped:.1}.", cap_reason(finding)))
        });
        let covered_a = a.rollup.coverage.percent;
        let covered_b = b.rollup.coverage.percent;
        let coverage =
            (covered_a != covered_b).then(|| format!("Coverage is {covered_a}% in A and {covered_b}% in B."));
        let overlap = interval(a).zip(interval(b)).filter(|(a, b)| a.low <= b.high && b.low <= a.high);
        let noise =
            overlap.map(|_| "The intervals overlap, so what the shoppers found may differ by chance alone.".to_owned());
        let side = |report: &Report| Side {
            header: report.header.clone(),
            rollup: report.rollup.clone(),
            score_interval: interval(report),
        };
        Self {
            a: side(a),
            b: side(b),
            difference: difference(a.rollup.overall_score, b.rollup.overall_score, 1),
            notes: caps.chain(coverage).chain(noise).collect(),
            pillars: pillars.collect(),
        }
    }

    /// Whether every check has the same result on both sides.
    pub fn is_same(&self) -> bool {
        self.changes().next().is_none()
    }

    /// The checks that differ, pillar by pillar.
    pub fn changes(&self) -> impl Iterator<Item = &CheckDifference> {
        self.pillars.iter().flat_map(|pillar| &pillar.changes)
    }
}

fn changes(a: &Report, b: &Report, pillar: &str, rubric: Option<&Rubric>) -> Vec<CheckDifference> {
    let ids = a.checks.iter().chain(&b.checks).filter(|check| check.pillar == pillar).map(|check| &check.check_id);
    let changes = ids.unique().filter_map(|id| {
        let sides = [a, b].map(|report| report.checks.iter().find(|check| check.check_id == *id));
        let results = sides.map(|side| side.map(|check| (check.status, check.points, &check.finding)));
        let points = sides.map(|side| side.filter(|check| check.status.is_tested()).map(|check| check.points));
        (results[0] != results[1]).then(|| CheckDifference {
            check_id: id.clone(),
            a: sides[0].cloned(),
            b: sides[1].cloned(),
            difference: difference(points[0], points[1], 2),
            effect: rubric
                .zip(sides[0])
                .filter(|_| points.iter().all(Option::is_some))
                .map(|(rubric, in_a)| effect(rubric, &b.checks, &[in_a])),
        })
    });
    changes.sorted_by(|one, other| other.size().total_cmp(&one.size())).collect()
}
