//! JUnit XML: a suite for each report, and a case for each check.

use askama::Template;
use itertools::Itertools;

use super::Renderer;
use crate::judge::changes::GateVerdict;
use crate::judge::{Diagnostic, Report, Scorecard, Severity};
use crate::score::{CheckResult, Status};

/// A `testsuites` document.
pub struct Suites;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'a> {
    card: &'a Scorecard,
    cases: Vec<Case>,
}

struct Case {
    group: String,
    name: String,
    result: CaseResult,
    message: String,
    detail: String,
}

/// Displayed as the name of its element.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum CaseResult {
    Passed,
    Failure,
    Error,
    Skipped,
}

impl Suite<'_> {
    fn count(&self, result: CaseResult) -> usize {
        self.cases.iter().filter(|case| case.result == result).count()
    }
}

impl Case {
    fn of_check(report: &Report, check: &CheckResult) -> Self {
        let result = match check.status {
            Status::Pass => CaseResult::Passed,
            _ if check.is_defect() => CaseResult::Failure,
            _ => CaseResult::Skipped,
        };
        let steps = report.fix_for(&check.check_id).into_iter().flat_map(|fix| fix.steps.clone());
        let citations = check.evidence.sources.iter().map(|citation| citation.described());
        Self {
            group: check.pillar.clone(),
            name: check.check_id.clone(),
            result,
            message: format!("{} ({}): {}", check.earned(), check.finding, check.evidence.summary),
            detail: [check.remediation.clone()].into_iter().chain(steps).chain(citations).join("\n"),
        }
    }

    fn of_diagnostic(diagnostic: &Diagnostic, place: String) -> Self {
        Self {
            group: "diagnostics".to_owned(),
            name: format!("{} at {}:{}", diagnostic.code, diagnostic.line, diagnostic.column),
            result: CaseResult::Failure,
            message: diagnostic.message.clone(),
            detail: place,
        }
    }

    fn of_gate(verdict: &GateVerdict) -> Self {
        Self {
            group: "run".to_owned(),
            name: "gate".to_owned(),
            result: if verdict.failures.is_empty() { CaseResult::Passed } else { CaseResult::Failure },
            message: verdict.failures.join(" "),
            detail: verdict.lines().iter().map(|line| line.with_effect()).join("\n"),
        }
    }

    /// An error, not a failure, when the measurement itself fell short.
    fn of_measurement(card: &Scorecard) -> Self {
        Self {
            group: "run".to_owned(),
            name: "measured".to_owned(),
            result: if card.report.is_complete() { CaseResult::Passed } else { CaseResult::Error },
            message: "The measurement is incomplete.".to_owned(),
            detail: card.caveats().join("\n"),
        }
    }
}

impl Renderer for Suites {
    fn begin(&mut self) -> anyhow::Result<String> {
        Ok("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"asrs\">\n".to_owned())
    }

    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let report = &card.report;
        let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        let cases = [Case::of_measurement(card)]
            .into_iter()
            .chain(card.gate.iter().map(Case::of_gate))
            .chain(report.checks.iter().map(|check| Case::of_check(report, check)));
        let cases = cases.chain(errors.map(|diagnostic| Case::of_diagnostic(diagnostic, report.place(diagnostic))));
        Ok(Suite { card, cases: cases.collect() }.render()? + "\n")
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        Ok("</testsuites>\n".to_owned())
    }
}
