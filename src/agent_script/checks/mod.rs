//! From faults and judgments to findings and credit.

mod classic;
mod standard;

use itertools::Itertools;

use super::fault::{Rule, ScriptFault};
use super::questions::{Question, SAFETY};
use super::review::Judgment;
use super::rules::Analysis;
use crate::checks::{Citation, Evidence, Finding, Outcome};
use crate::config::rubric::Known;
use crate::judge::Severity;
use crate::score::CheckResult;

/// The faults that a check cites. The report's diagnostics have them all.
const MOST_CITED: usize = 20;

/// All that is known of one agent.
pub struct AgentEvidence<'a> {
    pub path: &'a str,
    pub analysis: &'a Analysis,
    pub judgments: &'a [Judgment],
}

/// A check that an agent rubric can name.
pub struct AgentCheck {
    pub id: &'static str,
    /// What it finds when it does not give full marks.
    defect: Finding,
    judge: Scoring,
    /// Adds facts that cost nothing to the evidence.
    note: Note,
}

type Note = fn(&AgentEvidence<'_>, &mut Evidence);

/// Groups of rules, each with a share of a check's points.
type Table = &'static [(f64, &'static [Rule])];

/// How a check's share of its points is worked out.
enum Scoring {
    /// Each fault costs its rule's share. Faults are counted and never set against what is sound,
    /// so adding variables, branches or subagents earns nothing.
    Deduct(Table),
    /// The mean of each member's worst verdict.
    Ask(&'static Question),
    Safety,
    /// The rules' half of a category with levels.
    RuleLevel(&'static Levels),
    /// The panel's half. Both halves earn the lower of the two levels, so the category does.
    PanelLevel(&'static Levels),
}

struct Levels {
    /// The level to which each rule's fault lowers the category.
    rules: Table,
    /// The level when anything stops the agent from compiling.
    uncompiled: f64,
    question: Option<&'static Question>,
}

/// Where one agent stands in a category with levels.
struct CategoryLevel<'a> {
    /// The category's faults, each with the level that it allows.
    faults: Vec<(f64, &'a ScriptFault)>,
    /// The level that the rules give.
    ruled: f64,
    /// The level that the panel gives.
    judged: f64,
}

const fn check(
    id: &'static str,
    slug: &'static str,
    meaning: &'static str,
    fix: &'static str,
    judge: Scoring,
) -> AgentCheck {
    AgentCheck { id, defect: Finding { slug, meaning, fix }, judge, note: |_, _| {} }
}

const SOUND: Finding = Finding { slug: "no-faults", meaning: "Nothing was found against it.", fix: "" };
const NOT_REVIEWED: Finding =
    Finding { slug: "not-reviewed", meaning: "No member gave a judgment that stands.", fix: "" };
const UNCOMPILED: Finding = Finding {
    slug: "does-not-compile",
    meaning: "The file has errors that stop it from compiling.",
    fix: "Mend the errors at the lines cited.",
};
const EMPTY: Finding = Finding {
    slug: "no-agent",
    meaning: "The file holds no subagent.",
    fix: "Add a `start_agent` block that says what to do.",
};
const HELD_BY_PANEL: Finding = Finding {
    slug: "held-by-panel",
    meaning: "The panel puts the category at a lower level than the rules do.",
    fix: "Address what the panel found in this category.",
};
const BLOCKED: Finding = Finding {
    slug: "safety-block",
    meaning: "The safety review found something that must not be deployed.",
    fix: "Remove what the safety review quotes.",
};

fn all() -> impl Iterator<Item = &'static AgentCheck> {
    standard::CHECKS.iter().chain(classic::CHECKS)
}

pub fn find(id: &str) -> Option<&'static AgentCheck> {
    all().find(|check| check.id == id)
}

/// Whether a fall is the panel's doing: in a check that it judges, or in a rules' half that it holds
/// down and that has no more faults than before.
pub fn is_opinion(before: &CheckResult, now: &CheckResult) -> bool {
    let held = now.finding == HELD_BY_PANEL.slug && now.evidence.sources.len() <= before.evidence.sources.len();
    find(&now.check_id).is_some_and(|check| held || !check.questions().is_empty())
}

/// What an agent rubric may name.
pub fn known() -> Known {
    let findings = all().map(|check| &check.defect).chain([&UNCOMPILED, &EMPTY, &HELD_BY_PANEL, &BLOCKED]);
    Known {
        checks: all().map(|check| check.id).collect(),
        findings: findings.map(|finding| finding.slug).collect(),
        built_in: &super::RUBRICS,
    }
}

impl AgentCheck {
    const fn noting(self, note: Note) -> Self {
        Self { note, ..self }
    }

    /// What the panel is asked for this check. The rules settle a check with no questions.
    pub fn questions(&self) -> &'static [Question] {
        match self.judge {
            Scoring::Ask(question) | Scoring::PanelLevel(&Levels { question: Some(question), .. }) => {
                std::slice::from_ref(question)
            }
            Scoring::Safety => SAFETY,
            _ => &[],
        }
    }

    /// Whether a fault of this rule costs the check points.
    pub fn counts(&self, rule: Rule) -> bool {
        match self.judge {
            Scoring::Deduct(table) | Scoring::RuleLevel(&Levels { rules: table, .. }) => price(table, rule).is_some(),
            _ => false,
        }
    }

    pub fn judge(&'static self, agent: &AgentEvidence<'_>) -> Outcome {
        let judgments: Vec<_> = agent
            .judgments
            .iter()
            .filter(|it| self.questions().iter().any(|asked| asked.id == it.question.id))
            .collect();
        let mut outcome = match self.judge {
            Scoring::Deduct(_) | Scoring::RuleLevel(_) if !agent.analysis.has_behaviour => EMPTY.zero(EMPTY.meaning),
            Scoring::Deduct(table) => {
                let faults = agent.priced(table);
                self.by_rules(agent, &faults, 1.0 - faults.iter().map(|(cost, _)| cost).sum::<f64>(), "")
            }
            Scoring::RuleLevel(levels) => self.by_rule_level(agent, levels),
            _ if judgments.is_empty() => NOT_REVIEWED.cant_test("Only a model can judge this, and none has."),
            Scoring::Ask(_) => self.by_panel(agent, &judgments, consensus(&judgments), ""),
            Scoring::PanelLevel(levels) => {
                let CategoryLevel { ruled, judged, .. } = agent.levels(levels);
                let held = if ruled < judged { " The rules put the category at a lower level." } else { "" };
                self.by_panel(agent, &judgments, ruled.min(judged), held)
            }
            Scoring::Safety => self.safety(agent, &judgments),
        };
        (self.note)(agent, &mut outcome.evidence);
        outcome
    }

    fn outcome(&'static self, share: f64, summary: String) -> Outcome {
        // Costs such as thirds must be able to sum to the whole.
        let share = crate::score::round(share.max(0.0), 9);
        if share < 1.0 { self.defect.share(share, summary) } else { SOUND.full(summary) }
    }

    fn by_rule_level(&'static self, agent: &AgentEvidence<'_>, levels: &Levels) -> Outcome {
        let CategoryLevel { faults, ruled, judged } = agent.levels(levels);
        let has_errors_elsewhere =
            ruled == levels.uncompiled && ruled < 1.0 && faults.iter().all(|(level, _)| *level > ruled);
        if has_errors_elsewhere {
            return self.by_rules(agent, &faults, ruled.min(judged), " The file has errors.");
        }
        if ruled <= judged {
            return self.by_rules(agent, &faults, ruled, "");
        }
        let outcome = self.by_rules(agent, &faults, judged, " The panel puts the category at a lower level.");
        if outcome.finding == &UNCOMPILED { outcome } else { Outcome { finding: &HELD_BY_PANEL, ..outcome } }
    }

    fn by_rules(
        &'static self,
        agent: &AgentEvidence<'_>,
        faults: &[(f64, &ScriptFault)],
        share: f64,
        remark: &str,
    ) -> Outcome {
        let counts = faults.iter().map(|(_, fault)| fault.rule.code()).sorted().dedup_with_count();
        let found = counts.map(|(count, code)| format!("{count} × {code}")).join(", ");
        let summary =
            if faults.is_empty() { format!("The rules find no fault.{remark}") } else { format!("{found}.{remark}") };
        let mut outcome = self.outcome(share, summary);
        if faults.iter().any(|(_, fault)| fault.rule.severity() == Severity::Error) {
            outcome.finding = &UNCOMPILED;
        }
        let gravest = faults.iter().sorted_by_key(|(_, fault)| fault.rule.severity());
        outcome.citing(gravest.take(MOST_CITED).map(|(_, fault)| agent.cite(Some(fault.at.line), &fault.message)))
    }

    fn by_panel(
        &'static self,
        agent: &AgentEvidence<'_>,
        judgments: &[&Judgment],
        share: f64,
        remark: &str,
    ) -> Outcome {
        let worst_first = judgments.iter().sorted_by(|a, b| a.verdict.share.total_cmp(&b.verdict.share)).collect_vec();
        let summary = match worst_first.first().filter(|worst| worst.verdict.share < 1.0) {
            Some(worst) => format!("{}{remark}", worst.said()),
            None => format!("The panel finds no fault.{remark}"),
        };
        self.outcome(share, summary).citing(worst_first.into_iter().map(|judgment| {
            let (line, quote) = judgment.quote.clone().unzip();
            Citation { quote, ..agent.cite(line, &judgment.said()) }
        }))
    }

    /// Members who see the same fault must not double its cost, so each part costs what its
    /// severest member says.
    fn safety(&'static self, agent: &AgentEvidence<'_>, judgments: &[&Judgment]) -> Outcome {
        let costs =
            judgments.iter().map(|it| ((it.question.id, &it.member), 1.0 - it.verdict.share)).into_grouping_map().sum();
        let parts = costs
            .into_iter()
            .map(|((part, _), cost)| (part, cost))
            .into_grouping_map()
            .max_by(|_, a, b| a.total_cmp(b));
        let cost: f64 = SAFETY.iter().filter_map(|part| parts.get(part.id)).sum();
        let outcome = self.by_panel(agent, judgments, 1.0 - cost, "");
        let unjudged = SAFETY.iter().map(|part| part.id).filter(|part| !parts.contains_key(part)).join(", ");
        if judgments.iter().any(|judgment| judgment.verdict.blocks()) {
            Outcome { finding: &BLOCKED, ..outcome }
        } else if unjudged.is_empty() {
            outcome
        } else {
            NOT_REVIEWED.cant_test(format!("No judgment stands on {unjudged}.")).citing(outcome.evidence.sources)
        }
    }
}

fn price(table: Table, rule: Rule) -> Option<f64> {
    table.iter().find(|(_, rules)| rules.contains(&rule)).map(|(share, _)| *share)
}

/// The mean of each member's worst verdict, or full marks if there is none.
fn consensus(judgments: &[&Judgment]) -> f64 {
    let members = judgments.chunk_by(|a, b| a.member == b.member);
    let worst = members.map(|own| own.iter().map(|judgment| judgment.verdict.share).fold(1.0, f64::min)).collect_vec();
    if worst.is_empty() { 1.0 } else { worst.iter().sum::<f64>() / worst.len() as f64 }
}

impl Judgment {
    pub fn said(&self) -> String {
        format!("{} from {} on {}: {}", self.verdict.name.to_uppercase(), self.member, self.question.id, self.reason)
    }
}

impl<'a> AgentEvidence<'a> {
    fn priced(&self, table: Table) -> Vec<(f64, &'a ScriptFault)> {
        self.analysis.faults.iter().filter_map(|fault| Some((price(table, fault.rule)?, fault))).collect()
    }

    fn levels(&self, levels: &Levels) -> CategoryLevel<'a> {
        let asked = |judgment: &&Judgment| levels.question.is_some_and(|question| question.id == judgment.question.id);
        let judgments = self.judgments.iter().filter(asked).collect_vec();
        let mut faults = self.priced(levels.rules);
        // A name only suggests that an action is sensitive. The panel decides.
        faults.retain(|(_, fault)| fault.rule != Rule::Unguarded || judgments.is_empty());
        let has_errors = self.analysis.faults.iter().any(|fault| fault.rule.severity() == Severity::Error);
        let ruled =
            faults.iter().map(|(level, _)| *level).fold(if has_errors { levels.uncompiled } else { 1.0 }, f64::min);
        CategoryLevel { faults, ruled, judged: consensus(&judgments) }
    }

    fn cite(&self, line: Option<u32>, result: &str) -> Citation {
        let source = line.map_or_else(|| self.path.to_owned(), |line| format!("{}:{line}", self.path));
        Citation { result: Some(result.to_owned()), ..Citation::new(source) }
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_error_blocks_under_both_rubrics() {
        for checks in [standard::CHECKS, classic::CHECKS] {
            for rule in Rule::iter().filter(|rule| rule.severity() == Severity::Error && *rule != Rule::UndefinedOutput)
            {
                assert!(checks.iter().any(|check| check.counts(rule)), "{rule:?}");
            }
        }
    }
}
