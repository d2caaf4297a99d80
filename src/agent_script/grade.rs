//! Prices what rules and members found, and gives a rating only where the rest could not change it.

use itertools::Itertools;

use super::checks::{self, AgentEvidence};
use super::diagnostics::{MOST_DIAGNOSTICS, diagnostics, locate_fixes};
use super::questions::{Question, Verdict};
use super::review::Judgment;
use crate::config::Rubric;
use crate::judge::{Header, Report};
use crate::score::{CheckResult, roll_up};

/// The grade of an agent whose band depends on judgments that were not made.
pub const UNRATED: &str = "Unrated";

const NO_AUTHORITY: &str = "A score does not authorize deployment. Compiling with Salesforce's tools, testing the \
    agent's behaviour and a person's approval are separate gates.";
const UNVERIFIED: &str = "Unverified, because it needs Salesforce's compiler or an org: that the file compiles to a \
    valid artifact, that any agent user exists and is licensed, and that each target exists with the declared inputs \
    and outputs.";

/// What every agent's report says.
pub const CAVEATS: [&str; 2] = [UNVERIFIED, NO_AUTHORITY];

/// What a rubric needs the panel to answer.
pub fn questions(rubric: &Rubric) -> Vec<&'static Question> {
    rubric.checks.iter().filter_map(|spec| checks::find(&spec.id)).flat_map(|check| check.questions()).collect()
}

fn priced(rubric: &Rubric, agent: &AgentEvidence<'_>) -> Vec<CheckResult> {
    rubric.checks.iter().filter_map(|spec| Some(CheckResult::new(spec, checks::find(&spec.id)?.judge(agent)))).collect()
}

fn is_ruled(id: &str) -> bool {
    checks::find(id).is_some_and(|check| check.questions().is_empty())
}

pub fn grade(header: Header, rubric: &Rubric, agent: &AgentEvidence<'_>) -> Report {
    let mut report = Report::assemble(header, rubric, priced(rubric, agent), is_ruled, Vec::new(), Vec::new());
    let judged = |question: &&Question| agent.judgments.iter().any(|judgment| judgment.question.id == question.id);
    let open = questions(rubric).into_iter().filter(|question| !judged(question)).collect_vec();
    let supposing = |pick: fn(&'static [Verdict]) -> Option<&'static Verdict>| {
        let supposed = open.iter().filter_map(|question| {
            let verdict = pick(question.verdicts)?;
            Some(Judgment { member: String::new(), question, verdict, reason: String::new(), quote: None })
        });
        let judgments = agent.judgments.iter().cloned().chain(supposed).collect_vec();
        roll_up(rubric, &priced(rubric, &AgentEvidence { judgments: &judgments, ..*agent }), is_ruled)
    };
    let best = supposing(<[_]>::first);
    let worst = supposing(<[_]>::last);
    if let Some((low, high)) = worst.overall_score.zip(best.overall_score).filter(|_| best.grade != worst.grade) {
        report.rollup.grade = UNRATED.to_owned();
        let advice = if report.header.panel.is_none() { " Add --panel to have them judged." } else { "" };
        report.notices.push(format!(
            "No release rating: the score covers only what was tested. The checks that need a model could put it \
             anywhere from {low:.1} to {high:.1}.{advice}"
        ));
    }
    report.diagnostics = diagnostics(rubric, agent);
    locate_fixes(&mut report);
    if agent.analysis.faults.len() > MOST_DIAGNOSTICS {
        report.notices.push(format!("Only {MOST_DIAGNOSTICS} of {} faults are listed.", agent.analysis.faults.len()));
    }
    report.notices.extend(CAVEATS.map(str::to_owned));
    report
}

/// Whether the rating is the one that must stop a release.
pub fn blocks(report: &Report) -> bool {
    report.rollup.grade == "BLOCK"
}

#[cfg(test)]
mod tests;
