//! Reports for a terminal. The styles are ANSI codes, which the caller strips where they are not wanted.

mod comparison;
mod session;
mod sheet;

pub use comparison::comparisons;
use itertools::Itertools;
pub use session::Walk;
use sheet::{BOLD, DIM, PLAIN, Sheet, column};

use super::grid::Grid;
use super::labels::{Tone, figure, title};
use super::tally::Tally;
use super::{Diagnostic, Document, Report, Scorecard, Severity};
use crate::score::Status;
use crate::verdict::{Attribution, Checkpoint, Session};

const BAR_CELLS: usize = 20;
/// The requests or lines cited for a check that lost points. Other formats have them all.
const CITATIONS: usize = 2;

/// A report in full.
pub struct Card {
    /// The terminal's columns. Without them no line is wrapped, which suits a log.
    pub width: Option<usize>,
}

/// One short line a report, and then a summary.
#[derive(Default)]
pub struct List(Tally);

impl Document for Card {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let (sheet, report) = (&mut Sheet::new(self.width), &card.report);
        headline(sheet, card);
        pillars(sheet, report);
        checks(sheet, report);
        report.grids().iter().for_each(|grid| sessions(sheet, grid));
        votes(sheet, report);
        if !report.diagnostics.is_empty() {
            sheet.heading("Diagnostics");
            report.diagnostics.iter().for_each(|fault| diagnostic(sheet, report, fault));
        }
        fixes(sheet, report);
        if let Some(cost) = report.cost.described() {
            sheet.heading("Cost");
            sheet.indent(2).end(PLAIN, &cost);
        }
        Ok(format!("{}\n", sheet.text))
    }
}

fn headline(sheet: &mut Sheet, card: &Scorecard) {
    let (report, header) = (&card.report, &card.report.header);
    sheet.cell(BOLD, header.name(), 0).indent(2).cell(card.tone().style().bold(), &report.standing(), 0);
    sheet.indent(2).end(DIM, header.label.as_deref().unwrap_or_default());
    sheet.end(DIM, &report.provenance());
    if let Some(task) = &header.task {
        sheet.end(PLAIN, &format!("Task: {task}"));
    }
    report.confidence().iter().for_each(|line| sheet.end(PLAIN, line));
    card.caveats().iter().for_each(|caveat| sheet.warning(caveat));
}

fn pillars(sheet: &mut Sheet, report: &Report) {
    sheet.heading("Pillars");
    let names = column(report.rollup.pillar_scores.keys());
    for (pillar, score) in &report.rollup.pillar_scores {
        sheet.indent(2).cell(PLAIN, &title(pillar), names);
        let Some(share) = score.map(|score| score.clamp(0.0, 100.0) / 100.0) else {
            sheet.end(DIM, "not tested");
            continue;
        };
        let filled = (share * BAR_CELLS as f64).round() as usize;
        sheet.cell(Tone::of_score(*score).style(), &"█".repeat(filled), 0);
        sheet.cell(DIM, &"░".repeat(BAR_CELLS - filled), 0).end(PLAIN, &format!("{:>7}", figure(*score)));
    }
}

fn checks(sheet: &mut Sheet, report: &Report) {
    sheet.heading("Checks");
    let ids = column(report.checks.iter().map(|check| &check.check_id));
    let points = column(report.checks.iter().map(|check| check.earned()));
    for check in &report.checks {
        let mark = check.mark();
        sheet.indent(2).cell(mark.tone.style(), &mark.sign.to_string(), 2).cell(PLAIN, &check.check_id, ids);
        sheet.cell(mark.tone.style(), &check.earned(), points);
        sheet.end(if check.status == Status::Pass { DIM } else { PLAIN }, &check.evidence.summary);
    }
    sheet.indent(2).end(DIM, &report.legend());
}

fn sessions(sheet: &mut Sheet, grid: &Grid<'_>) {
    sheet.heading(&grid.heading);
    let names = column(grid.sessions.iter().map(Session::name)).max(column(grid.rates.iter().map(|(name, _)| name)));
    let widths: [usize; 5] = std::array::from_fn(|at| {
        column(grid.rates.iter().map(|(_, cells)| &*cells[at]).chain([Checkpoint::ALL[at].heading()]))
    });
    sheet.indent(2 + names);
    for (checkpoint, width) in Checkpoint::ALL.into_iter().zip(widths) {
        sheet.cell(DIM, checkpoint.heading(), width);
    }
    sheet.end(PLAIN, "");
    for session in grid.sessions {
        sheet.indent(2).cell(PLAIN, &session.name(), names);
        for (mark, width) in session.marks().into_iter().zip(widths) {
            sheet.cell(mark.tone.style(), &mark.sign.to_string(), width);
        }
        sheet.end(PLAIN, &session.ending());
        if session.attribution != Attribution::Reached {
            sheet.indent(4).end(DIM, &session.attribution_reason);
        }
    }
    for (name, cells) in &grid.rates {
        sheet.indent(2).cell(DIM, name, names);
        for (cell, width) in cells.iter().zip(widths) {
            sheet.cell(DIM, cell, width);
        }
        sheet.end(PLAIN, "");
    }
    sheet.indent(2).end(DIM, &grid.legend());
    for (kind, text) in &grid.remarks {
        sheet.indent(2).cell(BOLD, &format!("{kind}: "), 0).end(PLAIN, text);
    }
}

fn votes(sheet: &mut Sheet, report: &Report) {
    if !report.trust_panel.is_empty() {
        sheet.heading("Trust panel");
    }
    let names = column(report.trust_panel.iter().map(|vote| &vote.model));
    for vote in &report.trust_panel {
        sheet.indent(2).cell(PLAIN, &vote.model, names).end(PLAIN, &vote.described());
        vote.concerns.iter().for_each(|concern| sheet.indent(2 + names).end(DIM, concern));
    }
}

/// Never wrapped, because editors read it by the line.
fn diagnostic(sheet: &mut Sheet, report: &Report, fault: &Diagnostic) {
    let width = sheet.width.take();
    sheet.indent(2).cell(PLAIN, &format!("{}: ", report.place(fault)), 0);
    sheet.cell(fault.severity.tone().style(), &format!("{}: ", fault.severity), 0);
    sheet.end(PLAIN, &format!("{} [{}]", fault.message, fault.code));
    sheet.width = width;
}

fn fixes(sheet: &mut Sheet, report: &Report) {
    if !report.fixes.is_empty() {
        sheet.heading("Fixes, by the points that each would gain");
    }
    for (fix, check) in report.ranked_fixes() {
        sheet.cell(Tone::Good.style(), &format!("{:>+7.1}", fix.gain), 9).end(PLAIN, check.advice());
        sheet.indent(9).end(DIM, &[check.check_id.clone()].into_iter().chain(fix.held_back()).join(", "));
        let cited = check.evidence.sources.iter().filter(|citation| citation.exchange.is_some() || report.is_agent());
        for citation in cited.take(CITATIONS) {
            sheet.indent(9).end(DIM, &citation.described());
        }
    }
}

impl Document for List {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        self.0.add(card);
        let (mut sheet, report) = (Sheet::default(), &card.report);
        let grades = card.rubric.grade_bands.iter().map(|(_, grade)| grade.as_str());
        let (style, grades) = (card.tone().style(), column(grades.chain(["N/A"])));
        sheet.cell(style, &format!("{:>5}", figure(report.rollup.overall_score)), 7);
        sheet.cell(style.bold(), &report.rollup.grade, grades).cell(PLAIN, report.header.name(), 0).indent(2);
        sheet.end(DIM, &report.remarks());
        for fault in report.diagnostics.iter().filter(|fault| fault.severity != Severity::Info) {
            diagnostic(&mut sheet, report, fault);
        }
        Ok(sheet.text)
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let mut sheet = Sheet::default();
        sheet.heading(&self.0.summary());
        self.0.notices.iter().for_each(|notice| sheet.warning(notice));
        Ok(sheet.text)
    }
}
