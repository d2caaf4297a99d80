//! The figures that a scorecard's template draws.

use askama::Template;
use askama::filters::HtmlSafe;

use super::chart::{Chart, Series};
use super::history::causes;
use super::prose::{observed, prose};
use super::steps::{passages, picture};
use crate::checks::cap_reason;
use crate::fixes::Fix;
use crate::judge::Scorecard;
use crate::judge::changes::Headline;
use crate::record::without_marks;
use crate::report::grid::Remark;
use crate::report::journey::Journey;
use crate::report::labels::{Term, Tone, check_name, count, figure, pillar_meaning, signed, terms_in, title};
use crate::report::safe::web_address;
use crate::score::CheckResult;
use crate::verdict::{Checkpoint, Session, Step, StepKind};

#[derive(Template)]
#[template(path = "card.html")]
pub(super) struct Article<'a> {
    pub card: &'a Scorecard,
    /// What each id begins with, so that an address within a list's page names the site.
    pub prefix: &'a str,
    pub detail: Detail,
}

/// How much of a scorecard is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Full,
    /// Leaves out what is large: sessions' steps, fixes' steps and the glossary.
    Brief,
}

#[derive(Template)]
#[template(path = "fixes.html")]
pub(super) struct FixList<'a> {
    pub fixes: &'a [Fix],
    pub prefix: String,
    pub detail: Detail,
    /// Whether the page has the checks to link to.
    pub links_evidence: bool,
}

impl HtmlSafe for FixList<'_> {}

struct Pillar<'a> {
    name: String,
    meaning: Option<&'static str>,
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
    fn link(&self) -> Option<url::Url> {
        web_address(self.card.report.header.url.as_deref()?)
    }

    fn pillars(&self) -> Vec<Pillar<'_>> {
        let report = &self.card.report;
        let weights = &self.card.rubric.pillar_weights;
        let score = |name: &String| *report.rollup.pillar_scores.get(name)?;
        let tested: f64 = weights.iter().filter(|(name, _)| score(name).is_some()).map(|(_, weight)| weight).sum();
        let pillars = weights.iter().map(|(name, weight)| Pillar {
            name: title(name),
            meaning: pillar_meaning(name).filter(|_| !report.is_agent()),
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

    /// The terms on this page that a reader may not know.
    fn terms(&self) -> Vec<Term> {
        let report = &self.card.report;
        if report.is_agent() || self.detail == Detail::Brief {
            return Vec::new();
        }
        let mut texts = [self.card.caveats(), report.confidence(), vec![report.headline()]].concat();
        for check in &report.checks {
            texts.extend([check_name(&check.check_id), self.card.aim(check), check.evidence.summary.clone()]);
        }
        texts.extend(report.fixes.iter().flat_map(|fix| fix.steps.iter().chain([&fix.title])).cloned());
        terms_in(&texts)
    }

    fn chart<'a>(&'a self, runs: &'a [Headline]) -> Option<Chart<'a>> {
        Chart::new(vec![Series { name: self.card.report.header.name(), runs, is_dashed: false }])
    }

    fn fixes(&self) -> FixList<'_> {
        FixList {
            fixes: &self.card.report.fixes,
            prefix: self.prefix.to_owned(),
            detail: self.detail,
            links_evidence: true,
        }
    }

    /// The session with this number in the grids.
    fn journey<'a>(&'a self, session: &'a Session, number: usize) -> Journey<'a> {
        Journey { session, steps: self.steps_of(number) }
    }

    fn steps_of(&self, number: usize) -> &[Step] {
        self.card.steps.get(number).filter(|_| self.detail == Detail::Full).map_or(&[], Vec::as_slice)
    }

    /// The id of the step that shows a remark, or of its session when the steps are not on the page.
    fn place_of(&self, remark: &Remark) -> Option<String> {
        let (session, step) = remark.shown_at?;
        Some(if step <= self.steps_of(session).len() {
            format!("step-{session}-{step}")
        } else {
            format!("session-{session}")
        })
    }
}
