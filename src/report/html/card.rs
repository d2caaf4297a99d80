//! The figures that a scorecard's template draws.

use askama::Template;

use super::steps::{passages, picture};
use crate::judge::Scorecard;
use crate::report::labels::{Mark, Tone, count, figure, title};
use crate::score::{CheckResult, Status};
use crate::verdict::{Checkpoint, Session, Step};

#[derive(Template)]
#[template(path = "card.html")]
pub(super) struct Article<'a> {
    pub card: &'a Scorecard,
    /// The steps to show for each session of the scored task.
    pub steps: &'a [Vec<Step>],
}

struct Pillar<'a> {
    name: String,
    score: Option<f64>,
    /// Its percentage of the tested pillars' weights.
    weight: f64,
    checks: Vec<&'a CheckResult>,
}

/// A grade's stretch of the scale.
struct Band<'a> {
    grade: &'a str,
    floor: f64,
    width: f64,
}

impl Article<'_> {
    /// Only a web address becomes a link, because an imported report may hold anything.
    fn link(&self) -> Option<&str> {
        self.card.report.header.url.as_deref().filter(|url| url.starts_with("https://") || url.starts_with("http://"))
    }

    fn pillars(&self) -> Vec<Pillar<'_>> {
        let (report, weights) = (&self.card.report, &self.card.rubric.pillar_weights);
        let score = |name: &String| *report.rollup.pillar_scores.get(name)?;
        let tested: f64 = weights.iter().filter(|(name, _)| score(name).is_some()).map(|(_, weight)| weight).sum();
        let pillars = weights.iter().map(|(name, weight)| Pillar {
            name: title(name),
            score: score(name),
            weight: 100.0 * weight / tested,
            checks: report.checks.iter().filter(|check| check.pillar == *name).collect(),
        });
        pillars.collect()
    }

    /// From the lowest grade up.
    fn bands(&self) -> impl Iterator<Item = Band<'_>> {
        let bands = &self.card.rubric.grade_bands;
        bands.iter().enumerate().rev().map(|(index, (floor, grade))| {
            let ceiling = index.checked_sub(1).map_or(100.0, |above| bands[above].0);
            Band { grade, floor: *floor, width: ceiling - floor }
        })
    }

    /// The result in a few sentences, for a reader who reads nothing else.
    fn gist(&self) -> String {
        let report = &self.card.report;
        let counted: Vec<_> = report.behavioral_runs.iter().filter(|session| session.attribution.counts()).collect();
        let through =
            counted.iter().filter(|session| Checkpoint::ALL.iter().all(|step| session.result(*step) == Some(true)));
        let tested = report.checks.iter().filter(|check| check.status.is_tested()).count();
        let passed = report.checks.iter().filter(|check| check.status == Status::Pass).count();
        let sentences = [
            (!counted.is_empty()).then(|| {
                let (through, all) = (through.count(), count(counted.len(), "shopper session"));
                format!("{through} of {all} found a way to buy with no help from a person.")
            }),
            (tested > 0).then(|| format!("{passed} of {} passed in full.", count(tested, "tested check"))),
            report
                .fixes
                .first()
                .filter(|fix| fix.gain > 0.0)
                .map(|fix| format!("The first fix is worth {:.1} points.", fix.gain)),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The steps of the session with this number in the grids.
    fn steps_of(&self, number: usize) -> &[Step] {
        self.steps.get(number).map_or(&[], Vec::as_slice)
    }

    fn claims<'a>(&self, session: &'a Session) -> impl Iterator<Item = (Checkpoint, Mark, Option<&'a String>)> {
        let claims = Checkpoint::ALL.into_iter().zip(session.marks());
        claims.map(|(checkpoint, mark)| {
            (checkpoint, mark, session.evidence.get(&checkpoint).filter(|text| !text.is_empty()))
        })
    }
}
