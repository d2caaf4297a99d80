//! Checks, their evidence and their fixes in words.

use super::{Mark, title};
use crate::checks::Citation;
use crate::judge::{Report, Scorecard};
use crate::score::{CheckResult, Fix, round};

impl CheckResult {
    pub(in crate::report) fn mark(&self) -> Mark {
        if self.is_optional() { Mark::OPTIONAL } else { Mark::of_status(self.status) }
    }

    /// Such as `4.5/6`. An untested check earns nothing and loses nothing.
    pub(in crate::report) fn earned(&self) -> String {
        let points = if self.status.is_tested() { round(self.points, 2).to_string() } else { "–".to_owned() };
        format!("{points}/{}", self.max_points)
    }

    /// What to do about it, or failing that what was seen.
    pub(in crate::report) fn advice(&self) -> &str {
        if self.remediation.is_empty() { &self.evidence.summary } else { &self.remediation }
    }
}

impl Citation {
    pub(in crate::report) fn described(&self) -> String {
        let result = self.result.as_ref().map(|result| format!(" → {result}")).unwrap_or_default();
        let quote = self.quote.as_ref().map(|quote| format!(" “{quote}”")).unwrap_or_default();
        format!("{}{result}{quote}", self.source)
    }
}

impl Fix {
    /// Says so when a cap holds back some of the gain.
    pub(in crate::report) fn held_back(&self) -> Option<String> {
        (self.uncapped_gain > self.gain).then(|| format!("+{:.1} once no cap applies", self.uncapped_gain))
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

    /// The fixes with their checks, the most rewarding first.
    pub(in crate::report) fn ranked_fixes(&self) -> impl Iterator<Item = (&Fix, &CheckResult)> {
        self.fixes.iter().filter_map(|fix| Some((fix, self.check(&fix.check_id)?)))
    }
}

impl Scorecard {
    /// What the rubric says that a check looks for.
    pub(in crate::report) fn aim(&self, check: &CheckResult) -> String {
        let spec = self.rubric.checks.iter().find(|spec| spec.id == check.check_id && !spec.desc.is_empty());
        spec.map_or_else(|| title(&check.check_id), |spec| spec.desc.clone())
    }
}
