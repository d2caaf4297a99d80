//! What differs between two reports, and why.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use super::labels::{Tone, figure, moment, title};
use super::{Header, Report};
use crate::judge::site::BASELINE_NOTICE;
use crate::score::regression::{self, Observed, Opinion, Regression};
use crate::score::{CheckResult, Interval, Rollup, round};

/// All that `asrs compare` prints.
#[derive(Debug, Default, Serialize)]
pub struct Comparisons {
    /// What a reader must know first, such as a difference of panel.
    pub notices: IndexSet<String>,
    pub comparisons: Vec<Comparison>,
}

/// Two reports side by side. Differences are B less A.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub a: Side,
    pub b: Side,
    pub difference: Option<f64>,
    /// What else explains the difference, such as a cap.
    pub notes: Vec<String>,
    pub pillars: Vec<PillarDifference>,
}

#[derive(Debug, Serialize)]
pub struct Side {
    #[serde(flatten)]
    pub header: Header,
    #[serde(flatten)]
    pub rollup: Rollup,
    /// The score's 90% interval, when shoppers ran.
    pub score_interval: Option<Interval>,
}

#[derive(Debug, Serialize)]
pub struct PillarDifference {
    pub pillar: String,
    pub a: Option<f64>,
    pub b: Option<f64>,
    pub difference: Option<f64>,
    /// The checks that differ, the largest difference first.
    pub changes: Vec<Change>,
}

/// A check whose result differs. A side that did not run it has no result.
#[derive(Debug, Serialize)]
pub struct Change {
    pub check_id: String,
    pub a: Option<CheckResult>,
    pub b: Option<CheckResult>,
    /// In the check's points, when both sides tested it.
    pub difference: Option<f64>,
}

/// A site's earlier results that can be compared with its present one.
#[derive(Debug, Default)]
pub struct Past {
    /// Oldest first.
    pub scores: Vec<f64>,
    pub last: Option<Report>,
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
    pub fn add(&mut self, a: &Report, b: &Report) -> Result<(), DifferentRubrics> {
        DifferentRubrics::check(a, b)?;
        self.notices.extend(unlike(a, b));
        self.notices.extend((a.used_baseline() || b.used_baseline()).then(|| BASELINE_NOTICE.to_owned()));
        self.comparisons.push(Comparison::of(a, b));
        Ok(())
    }
}

/// Says so when two reports were not measured in the same way.
pub fn unlike(a: &Report, b: &Report) -> Option<String> {
    let members = |report: &Report| {
        report.behavioral_runs.iter().map(|session| &session.model).collect::<BTreeSet<_>>().into_iter().join(", ")
    };
    let task = |report: &Report| report.header.task.clone().unwrap_or_default();
    let (what, a, b) = match (&a.header.panel, &b.header.panel) {
        (Some(_), None) | (None, Some(_)) => ("modes", a.mode(), b.mode()),
        (one, other) if one != other => ("panels", a.mode(), b.mode()),
        _ if members(a) != members(b) => ("panels' shoppers", members(a), members(b)),
        _ if task(a) != task(b) => ("tasks", task(a), task(b)),
        _ => return None,
    };
    Some(format!("The {what} differ (A: {a}; B: {b}), so the scores do not measure the same thing."))
}

/// Whether `now` is worse than `before` by more than noise. Models are compared only on one task and panel.
pub fn regression(before: &Report, now: &Report, is_opinion: Opinion) -> Regression {
    let alike = before.header.panel == now.header.panel && before.header.task == now.header.task;
    let [before, now] = [before, now].map(|report| Observed {
        checks: &report.checks,
        sessions: if alike { &report.behavioral_runs } else { &[] },
        votes: if alike { &report.trust_panel } else { &[] },
    });
    regression::compare(before, now, is_opinion)
}

fn difference(a: Option<f64>, b: Option<f64>, decimals: i32) -> Option<f64> {
    // Adding zero turns a negative zero into zero.
    a.zip(b).map(|(a, b)| round(b - a, decimals) + 0.0)
}

impl Comparison {
    /// For reports under one rubric.
    pub(super) fn of(a: &Report, b: &Report) -> Self {
        let pillars = a.rollup.pillar_scores.iter().map(|(pillar, score)| {
            let other = b.rollup.pillar_scores.get(pillar).copied().flatten();
            PillarDifference {
                pillar: pillar.clone(),
                a: *score,
                b: other,
                difference: difference(*score, other, 1),
                changes: changes(a, b, pillar),
            }
        });
        let caps = [("A", &a.rollup), ("B", &b.rollup)].into_iter().filter_map(|(side, rollup)| {
            let (finding, uncapped) = (rollup.caps_applied.first()?, figure(rollup.uncapped_score));
            Some(format!("{side} is capped by {finding}. With no cap it would score {uncapped}."))
        });
        let (covered_a, covered_b) = (a.rollup.coverage.percent, b.rollup.coverage.percent);
        let coverage =
            (covered_a != covered_b).then(|| format!("Coverage is {covered_a}% in A and {covered_b}% in B."));
        let overlap = a.interval().zip(b.interval()).filter(|(a, b)| a.low <= b.high && b.low <= a.high);
        let noise =
            overlap.map(|_| "The intervals overlap, so what the shoppers found may differ by chance alone.".to_owned());
        let side = |report: &Report| Side {
            header: report.header.clone(),
            rollup: report.rollup.clone(),
            score_interval: report.interval(),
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

    pub(super) fn sides(&self) -> [(&'static str, &Side); 2] {
        [("A", &self.a), ("B", &self.b)]
    }

    /// The name, both scores and the difference: overall, and then for each pillar.
    pub(super) fn scores(&self) -> impl Iterator<Item = (String, Option<f64>, Option<f64>, Option<f64>)> {
        let overall = (title("overall"), self.a.rollup.overall_score, self.b.rollup.overall_score, self.difference);
        let pillars = self.pillars.iter().map(|pillar| (title(&pillar.pillar), pillar.a, pillar.b, pillar.difference));
        [overall].into_iter().chain(pillars)
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = &Change> {
        self.pillars.iter().flat_map(|pillar| &pillar.changes)
    }

    /// The one name, or both.
    pub(super) fn subject(&self) -> String {
        [self.a.header.name(), self.b.header.name()].into_iter().dedup().join(" and ")
    }
}

fn changes(a: &Report, b: &Report, pillar: &str) -> Vec<Change> {
    let ids = a.checks.iter().chain(&b.checks).filter(|check| check.pillar == pillar).map(|check| &check.check_id);
    let changes = ids.unique().filter_map(|id| {
        let sides = [a.check(id), b.check(id)];
        let results = sides.map(|side| side.map(|check| (check.status, check.points, &check.finding)));
        let points = sides.map(|side| side.filter(|check| check.status.is_tested()).map(|check| check.points));
        (results[0] != results[1]).then(|| Change {
            check_id: id.clone(),
            a: sides[0].cloned(),
            b: sides[1].cloned(),
            difference: difference(points[0], points[1], 2),
        })
    });
    changes.sorted_by(|one, other| other.size().total_cmp(&one.size())).collect()
}

impl Side {
    pub(super) fn tone(&self) -> Tone {
        Tone::of_score(self.rollup.overall_score)
    }

    pub(super) fn described(&self) -> String {
        let interval =
            self.score_interval.map(|Interval { low, high }| format!("90% interval {low:.1} to {high:.1} · "));
        format!("{}{} · {}", interval.unwrap_or_default(), moment(&self.header.generated_at), self.header.source())
    }
}

impl Change {
    pub(super) fn size(&self) -> f64 {
        self.difference.map_or(0.0, f64::abs)
    }

    /// Each side's letter, its points and what it found.
    pub(super) fn sides(&self) -> [(&'static str, String, String); 2] {
        [("A", &self.a), ("B", &self.b)].map(|(side, check)| match check {
            Some(check) => (side, check.earned(), format!("{} ({})", check.evidence.summary, check.finding)),
            None => (side, figure(None), "Not run.".to_owned()),
        })
    }
}
