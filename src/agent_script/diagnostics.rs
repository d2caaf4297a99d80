//! Points each fault, and each fix, at its lines of the file.

use itertools::Itertools;

use super::checks::{self, AgentCheck, AgentEvidence};
use super::review::Judgment;
use crate::config::Rubric;
use crate::fixes::Fix;
use crate::judge::{Diagnostic, Report, Severity};

/// A file that is not Agent Script at all has a fault on every line.
pub const MOST_DIAGNOSTICS: usize = 1000;
/// The characters of a line that a diagnostic repeats.
const LONGEST_SOURCE: usize = 200;
/// The lines that a fix lists. The diagnostics have them all.
const MOST_LINES_IN_A_FIX: usize = 5;

/// The rules' faults and the panel's complaints: errors, then warnings, then notes, each in the order of the file.
pub fn diagnostics(rubric: &Rubric, agent: &AgentEvidence<'_>) -> Vec<Diagnostic> {
    let lines = agent.analysis.text.lines().collect_vec();
    let source = |line: u32| {
        let text = lines.get((line as usize).saturating_sub(1)).copied().unwrap_or_default();
        text.trim_end().chars().take(LONGEST_SOURCE).collect()
    };
    let checks = rubric.checks.iter().filter_map(|spec| checks::find(&spec.id)).collect_vec();
    let ids = |counts: &dyn Fn(&AgentCheck) -> bool| {
        checks.iter().filter(|check| counts(check)).map(|check| check.id.to_owned()).collect()
    };
    let gravest = agent.analysis.faults.iter().sorted_by_key(|fault| fault.rule.severity()).take(MOST_DIAGNOSTICS);
    let faults = gravest.map(|fault| Diagnostic {
        line: fault.at.line,
        column: fault.at.column,
        severity: fault.rule.severity(),
        code: fault.rule.code().to_owned(),
        message: fault.message.clone(),
        source: source(fault.at.line),
        checks: ids(&|check| check.counts(fault.rule)),
    });
    let complaints = agent.judgments.iter().filter(|judgment| judgment.verdict.name != "pass").map(|judgment| {
        // A complaint that something is missing quotes no line.
        let line = judgment.quote.as_ref().map(|(line, _)| *line);
        Diagnostic {
            line: line.unwrap_or(1),
            column: 1,
            severity: severity(judgment),
            code: judgment.question.id.replace('_', "-"),
            message: format!("{} from {}: {}", judgment.verdict.name.to_uppercase(), judgment.member, judgment.reason),
            source: line.map(source).unwrap_or_default(),
            checks: ids(&|check| check.questions().iter().any(|asked| asked.id == judgment.question.id)),
        }
    });
    faults.chain(complaints).sorted().sorted_by_key(|diagnostic| diagnostic.severity).collect()
}

fn severity(judgment: &Judgment) -> Severity {
    match judgment.verdict {
        verdict if verdict.blocks() => Severity::Error,
        verdict if verdict.share < 1.0 => Severity::Warning,
        _ => Severity::Info,
    }
}

/// Gives each fix the lines to change, and puts fixes of errors before those of warnings and notes.
pub fn locate_fixes(report: &mut Report) {
    let Report { fixes, diagnostics, header, .. } = report;
    let own =
        |fix: &Fix| diagnostics.iter().filter(|it| it.checks.iter().any(|id| fix.checks.contains(id))).collect_vec();
    for fix in fixes.iter_mut() {
        let found = own(fix);
        if found.is_empty() {
            continue;
        }
        let shown = &found[..found.len().min(MOST_LINES_IN_A_FIX)];
        fix.steps = shown.iter().map(|diagnostic| step(&header.domain, diagnostic)).collect();
        if found.len() > shown.len() {
            fix.steps.push(format!("The diagnostics list {} more.", found.len() - shown.len()));
        }
    }
    // The sort is stable, so fixes of one severity stay in order of gain.
    fixes.sort_by_cached_key(|fix| {
        let gravest = own(fix).first().map_or(Severity::Warning, |diagnostic| diagnostic.severity);
        (fix.lifts_cap.is_none(), gravest)
    });
}

fn step(path: &str, diagnostic: &Diagnostic) -> String {
    let Diagnostic { line, message, source, .. } = diagnostic;
    match source.trim() {
        "" => format!("{path}:{line}: {message}"),
        source => format!("{path}:{line} “{source}”: {message}"),
    }
}
