//! Checks and their evidence in words.

use super::{Mark, title};
use crate::checks::{Citation, check_title};
use crate::facts::Basis;
use crate::judge::{Report, Scorecard};
use crate::record::without_marks;
use crate::score::{CheckResult, Status, round};

/// A check's name in plain words.
pub fn check_name(check_id: &str) -> String {
    check_title(check_id).map_or_else(|| title(check_id), str::to_owned)
}

/// The question that a pillar of the built-in site rubric asks.
pub fn pillar_meaning(pillar: &str) -> Option<&'static str> {
    match pillar {
        "access" => Some("Can agents get in?"),
        "legibility" => Some("Can they read the offer?"),
        "transactability" => Some("Can they pay?"),
        "trust" => Some("Will they trust you?"),
        "outcome" => Some("How far did shoppers get?"),
        _ => None,
    }
}

impl CheckResult {
    pub(in crate::report) fn mark(&self) -> Mark {
        let has_lost = matches!(self.status, Status::Partial | Status::Fail);
        if has_lost && self.accepted.is_some() { Mark::ACCEPTED } else { self.plain_mark() }
    }

    /// Like [`Self::mark`], but it does not tell that the check was accepted, which is its owner's business.
    pub(in crate::report) fn plain_mark(&self) -> Mark {
        if self.is_optional() { Mark::OPTIONAL } else { Mark::of_status(self.status) }
    }

    /// How far the result can be relied on, in a sentence.
    pub(in crate::report) fn basis_note(&self) -> Option<&'static str> {
        match self.basis.filter(|_| self.status.is_tested())? {
            Basis::Protocol => Some("This rests on the site's own answers and data."),
            Basis::Audited => Some("This rests on a reading of the site's words, which an auditing model checked."),
            Basis::Heuristic => {
                Some("This rests on a reading of the site's words, which nobody checked and which can be wrong.")
            }
        }
    }

    /// Such as `4.5/6`. An untested check earns nothing and loses nothing.
    pub(in crate::report) fn earned(&self) -> String {
        let points = if self.status.is_tested() { round(self.points, 2).to_string() } else { "–".to_owned() };
        format!("{points}/{}", self.max_points)
    }
}

impl Citation {
    pub(in crate::report) fn described(&self) -> String {
        let result = self.result.as_ref().map(|result| format!(" → {result}")).unwrap_or_default();
        let quote = self.quote.as_ref().map(|quote| format!(" “{}”", without_marks(quote))).unwrap_or_default();
        format!("{}{result}{quote}", self.source)
    }
}

impl Report {
    pub(in crate::report) fn check(&self, id: &str) -> Option<&CheckResult> {
        self.checks.iter().find(|check| check.check_id == id)
    }

    /// Explains the signs beside the checks.
    pub(in crate::report) fn legend(&self) -> String {
        Mark::legend(self.checks.iter().map(CheckResult::mark))
    }
}

impl Scorecard {
    /// What the rubric says that a check looks for.
    pub(in crate::report) fn aim(&self, check: &CheckResult) -> String {
        let spec = self.rubric.checks.iter().find(|spec| spec.id == check.check_id && !spec.desc.is_empty());
        spec.map_or_else(|| title(&check.check_id), |spec| spec.desc.clone())
    }
}
