//! A whole report in a few words: what was scored, how, and with what result.

use itertools::Itertools;

use super::{count, moment};
use crate::checks::cap_reason;
use crate::judge::site::{BASELINE_NOTICE, is_static};
use crate::judge::{Diagnostic, Header, Report};

impl Header {
    /// The run that the report belongs to, if it has one.
    pub(in crate::report) fn source(&self) -> String {
        if self.run_id == Self::IMPORTED { "read from a file".to_owned() } else { format!("run {}", self.run_id) }
    }
}

impl Report {
    /// Whether the subject is an Agent Script file. A missing URL does not tell, since an imported site has none.
    pub(in crate::report) fn is_agent(&self) -> bool {
        let probed = self.checks.iter().any(|check| is_static(&check.check_id));
        self.header.url.is_none() && self.behavioral_runs.is_empty() && !probed
    }

    pub(in crate::report) fn used_baseline(&self) -> bool {
        self.notices.iter().any(|notice| notice == BASELINE_NOTICE)
    }

    /// A diagnostic's file, line and column, in the form that editors and terminals turn into a link.
    pub(in crate::report) fn place(&self, diagnostic: &Diagnostic) -> String {
        format!("{}:{}:{}", self.header.domain, diagnostic.line, diagnostic.column)
    }

    /// The grade and the score, such as `B 84.2`.
    pub(crate) fn standing(&self) -> String {
        match self.rollup.overall_score {
            Some(score) => format!("{} {score:.1}", self.rollup.grade),
            None => "not scored".to_owned(),
        }
    }

    pub(in crate::report) fn mode(&self) -> String {
        match &self.header.panel {
            Some(panel) => format!("{panel} panel"),
            None if self.is_agent() => "rules only".to_owned(),
            None => "static checks only".to_owned(),
        }
    }

    /// A site with no score has no pillar worth comparing with another's.
    pub(in crate::report) fn pillar_score(&self, pillar: &str) -> Option<f64> {
        self.rollup.pillar_scores.get(pillar).copied().flatten().filter(|_| self.rollup.scored)
    }

    /// How and when it was scored.
    pub(in crate::report) fn provenance(&self) -> String {
        let header = &self.header;
        let mut parts =
            vec![format!("Rubric {}", self.rubric_version), self.mode(), moment(&header.generated_at), header.source()];
        parts.extend(header.parent_run_id.as_ref().map(|parent| format!("from run {parent}")));
        parts.extend(self.measured_with().map(|(name, value)| format!("{name} {value}")));
        parts.into_iter().filter(|part| !part.is_empty()).join(" · ")
    }

    /// The label and what qualifies the grade, in a few words for a list.
    pub(in crate::report) fn remarks(&self) -> String {
        let rollup = &self.rollup;
        let mut remarks = Vec::from_iter(self.header.label.clone());
        if let Some(check) = self.why_unscored() {
            remarks.push(check.evidence.summary.trim_end_matches('.').to_owned());
        }
        if let Some(finding) = rollup.caps_applied.first() {
            remarks.push(format!("capped because {}", cap_reason(finding)));
        }
        if rollup.scored && rollup.coverage.percent < 100.0 {
            remarks.push(format!("coverage {}%", rollup.coverage.percent));
        }
        if self.used_baseline() {
            remarks.push("baseline shopper".to_owned());
        }
        if self.is_provisional() {
            remarks.push("provisional".to_owned());
        }
        if !self.harness_failures.is_empty() {
            remarks.push(count(self.harness_failures.len(), "unfinished job"));
        }
        remarks.join(", ")
    }
}
