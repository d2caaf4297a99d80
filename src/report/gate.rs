//! The gates' verdict, so that a job summary or a test report explains a red build.

use itertools::Itertools;

use super::changes::{Line, markdown_list};
use super::labels::count;
use super::markdown::escape;
use crate::judge::Scorecard;
use crate::judge::changes::{Change, GateVerdict};

impl GateVerdict {
    /// What the regression gate found: each cause, and then each notice.
    pub(super) fn lines(&self) -> Vec<Line> {
        let Some(changes) = &self.changes else { return Vec::new() };
        let notices = changes.notices.iter().map(|notice| Line { effect: None, text: notice.clone() });
        changes.lines().into_iter().chain(notices).collect()
    }
}

/// Collects the verdicts of a document's reports as Markdown. It keeps only those that need explaining.
#[derive(Default)]
pub(super) struct GateSummary {
    gated: usize,
    failed: usize,
    failures: String,
    unmeasured: Vec<String>,
}

impl GateSummary {
    pub fn add(&mut self, card: &Scorecard) {
        let Some(verdict) = &card.gate else { return };
        self.gated += 1;
        if !verdict.failures.is_empty() {
            self.failed += 1;
            let heading = format!("{}: {}", card.report.header.name(), verdict.failures.join(" "));
            self.failures += &format!("#### {}\n\n{}", escape(&heading), markdown_list(&verdict.lines()));
        } else if let Some(changes) = verdict.changes.as_ref().filter(|changes| changes.result == Change::Unmeasured) {
            self.unmeasured.push([format!("{}.", changes.heading())].iter().chain(&changes.notices).join(" "));
        }
    }

    /// Nothing when no gate was set.
    pub fn markdown(&self) -> String {
        let heading = match (self.gated, self.failed) {
            (0, _) => return String::new(),
            (_, 0) => "The gate passed".to_owned(),
            (1, _) => "The gate failed".to_owned(),
            (gated, failed) => format!("The gate failed for {failed} of {}", count(gated, "report")),
        };
        let unmeasured: String =
            self.unmeasured.iter().map(|text| format!("> **Note:** {}\n\n", escape(text))).collect();
        format!("### {heading}\n\n{}{unmeasured}", self.failures)
    }
}
