//! GitHub-flavoured Markdown, for a pull request or a job summary.

mod comparison;
mod fixes;
pub(super) mod writer;

pub(crate) use comparison::{comparisons, group, lineup};
pub(crate) use fixes::{WORKSHEET_OPENING, worksheet};
use itertools::Itertools;
pub(super) use writer::escape;
use writer::{MarkdownWriter, row, table_head};

use super::Renderer;
use super::changes::markdown_list;
use super::gate::GateSummary;
use super::labels::{check_name, figure, title};
use super::totals::Totals;
use crate::judge::{Report, Scorecard};
use crate::verdict::Checkpoint;

/// A report in full.
pub struct Card;

/// One table with a row a report, and then a summary.
#[derive(Default)]
pub struct List {
    totals: Totals,
    gate: GateSummary,
}

impl Renderer for Card {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let report = &card.report;
        let mut page = MarkdownWriter::default();
        page.line("##", &format!("{}: {}", report.header.name(), report.standing()));
        page.line("**In short:**", &report.headline());
        let facts = [report.header.label.clone(), Some(report.provenance())];
        page.line("**Scored:**", &facts.into_iter().flatten().join(" · "));
        report.header.task.iter().for_each(|task| page.line("**Task:**", task));
        page.line("**Confidence:**", &report.confidence().join(" "));
        card.caveats().iter().for_each(|caveat| page.line("> **Note:**", caveat));
        let mut gate = GateSummary::default();
        gate.add(card);
        page.0 += &gate.markdown();
        if let Some(changes) =
            card.past.changes.as_ref().filter(|changes| changes.before.is_some() && card.gate.is_none())
        {
            page.line("**Since last time:**", &changes.sentence());
            page.0 += &markdown_list(&changes.lines());
        }
        let pillars = report.rollup.pillar_scores.iter().map(|(pillar, score)| row([title(pillar), figure(*score)]));
        page.table("Pillars", &["Pillar", "Score"], pillars);
        fixes::in_brief(&mut page, report);
        let diagnostics = report.diagnostics.iter();
        let diagnostics = diagnostics.map(|diagnostic| {
            row([&report.place(diagnostic), &diagnostic.severity.to_string(), &diagnostic.message, &diagnostic.code])
        });
        page.table("Diagnostics", &["Place", "Severity", "Message", "Code"], diagnostics);
        panel(&mut page, report);
        let checks = report.checks.iter();
        let checks = checks.map(|check| {
            row([
                &check_name(&check.check_id),
                &check.check_id,
                check.mark().word,
                &check.earned(),
                &check.evidence.summary,
            ])
        });
        page.table("Checks", &["Check", "Id", "Result", "Points", "Evidence"], checks);
        report.cost.described().iter().for_each(|cost| page.line("**Cost:**", cost));
        Ok(page.0)
    }
}

fn panel(page: &mut MarkdownWriter, report: &Report) {
    let headings = [&["Session"][..], &Checkpoint::ALL.map(Checkpoint::heading), &["Ending"]].concat();
    for grid in report.grids() {
        let rows = grid.sessions.iter().map(|session| {
            let signs = session.marks().map(|mark| mark.sign.to_string());
            row([session.name()].into_iter().chain(signs).chain([session.ending()]))
        });
        let rates =
            grid.rates.iter().map(|(name, cells)| row([name].into_iter().chain(cells).map(String::as_str).chain([""])));
        page.table(&grid.heading, &headings, rows.chain(rates));
        page.line("Key:", &grid.legend());
        for remark in &grid.remarks {
            page.line(&format!("- **{}:**", remark.kind), &grid.with_place(remark));
        }
    }
    let votes = report.trust_panel.iter().map(|vote| row([&vote.model, &vote.described(), &vote.concerns.join(" ")]));
    page.table("Trust panel", &["Member", "Vote", "Concerns"], votes);
}

impl Renderer for List {
    fn begin(&mut self) -> anyhow::Result<String> {
        Ok(table_head(&["Name", "Grade", "Score", "Notes", "First fix"]))
    }

    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        self.totals.add(card);
        self.gate.add(card);
        let report = &card.report;
        let fix = report.fixes.first().map(|fix| format!("{:+.1}: {}", fix.gain, fix.title));
        let score = figure(report.rollup.overall_score);
        Ok(row([report.header.name(), &report.rollup.grade, &score, &report.remarks(), &fix.unwrap_or_default()]))
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let mut page = MarkdownWriter("\n".to_owned());
        page.line("**Summary:**", &self.totals.summary());
        self.totals.notices.iter().for_each(|notice| page.line("> **Note:**", notice));
        Ok(page.0 + &self.gate.markdown())
    }
}
