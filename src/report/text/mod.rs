//! Reports for a terminal. The styles are ANSI codes, which the caller strips where they are not wanted.

mod comparison;
mod lineup;
mod session;
pub(super) mod writer;

pub(crate) use comparison::comparisons;
use itertools::Itertools;
pub(crate) use lineup::{group, lineup};
pub(crate) use session::SessionLayout;
use writer::{BOLD, DIM, PLAIN, TextWriter, column};

use super::Renderer;
use super::grid::Grid;
use super::labels::{FIXES_WITH_STEPS, Tone, figure, title};
use super::totals::Totals;
use crate::judge::{Diagnostic, Report, Scorecard, Severity};
use crate::score::Status;
use crate::verdict::{Attribution, Checkpoint, Session};

const BAR_CELLS: usize = 20;
/// The width of the column of gains.
const FIX_INDENT: usize = 9;

/// A report in full.
pub struct Card {
    /// The terminal's columns. Without them no line is wrapped, which suits a log.
    pub width: Option<usize>,
}

/// One short line a report, and then a summary.
#[derive(Default)]
pub struct List {
    totals: Totals,
}

impl Renderer for Card {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let report = &card.report;
        let out = &mut TextWriter::new(self.width);
        headline(out, card);
        history(out, card);
        pillars(out, report);
        checks(out, report);
        report.grids().iter().for_each(|grid| sessions(out, grid));
        votes(out, report);
        if !report.diagnostics.is_empty() {
            out.heading("Diagnostics");
            report.diagnostics.iter().for_each(|diagnostic| diagnostic_line(out, report, diagnostic));
        }
        fixes(out, report);
        if let Some(cost) = report.cost.described() {
            out.heading("Cost");
            out.indent(2).end(PLAIN, &cost);
        }
        Ok(format!("{}\n", out.text))
    }
}

fn headline(out: &mut TextWriter, card: &Scorecard) {
    let report = &card.report;
    let header = &report.header;
    let scope = if card.rubric.is_partial() { " on the named checks only" } else { "" };
    out.cell(BOLD, header.name(), 0).indent(2).cell(card.tone().style().bold(), &(report.standing() + scope), 0);
    out.indent(2).end(DIM, header.label.as_deref().unwrap_or_default());
    out.end(DIM, &report.provenance());
    if let Some(task) = &header.task {
        out.end(PLAIN, &format!("Task: {task}"));
    }
    out.end(PLAIN, &report.headline());
    report.confidence().iter().for_each(|line| out.end(PLAIN, line));
    card.caveats().iter().for_each(|caveat| out.warning(caveat));
}

/// A gate that was set has already told of the changes, on standard error.
fn history(out: &mut TextWriter, card: &Scorecard) {
    let Some(changes) = card.past.changes.as_ref().filter(|changes| changes.before.is_some() && card.gate.is_none())
    else {
        return;
    };
    out.heading("Since last time");
    out.indent(2).end(changes.tone().style(), &changes.sentence());
    changes.lines().iter().for_each(|line| out.indent(2).end(PLAIN, &line.with_effect()));
}

fn pillars(out: &mut TextWriter, report: &Report) {
    out.heading("Pillars");
    let names = column(report.rollup.pillar_scores.keys());
    for (pillar, score) in &report.rollup.pillar_scores {
        out.indent(2).cell(PLAIN, &title(pillar), names);
        let Some(share) = score.map(|score| score.clamp(0.0, 100.0) / 100.0) else {
            out.end(DIM, "not tested");
            continue;
        };
        let filled = (share * BAR_CELLS as f64).round() as usize;
        out.cell(Tone::of_score(*score).style(), &"█".repeat(filled), 0);
        out.cell(DIM, &"░".repeat(BAR_CELLS - filled), 0).end(PLAIN, &format!("{:>7}", figure(*score)));
    }
}

fn checks(out: &mut TextWriter, report: &Report) {
    out.heading("Checks");
    let ids = column(report.checks.iter().map(|check| &check.check_id));
    let points = column(report.checks.iter().map(|check| check.earned()));
    for check in &report.checks {
        let mark = check.mark();
        out.indent(2).cell(mark.tone.style(), &mark.sign.to_string(), 2).cell(PLAIN, &check.check_id, ids);
        out.cell(mark.tone.style(), &check.earned(), points);
        out.end(if check.status == Status::Pass { DIM } else { PLAIN }, &check.evidence.summary);
    }
    out.indent(2).end(DIM, &report.legend());
}

fn sessions(out: &mut TextWriter, grid: &Grid<'_>) {
    out.heading(&grid.heading);
    let names = column(grid.sessions.iter().map(Session::name)).max(column(grid.rates.iter().map(|(name, _)| name)));
    let widths: [usize; 5] = std::array::from_fn(|at| {
        column(grid.rates.iter().map(|(_, cells)| &*cells[at]).chain([Checkpoint::ALL[at].heading()]))
    });
    out.indent(2 + names);
    for (checkpoint, width) in Checkpoint::ALL.into_iter().zip(widths) {
        out.cell(DIM, checkpoint.heading(), width);
    }
    out.end(PLAIN, "");
    for session in grid.sessions {
        out.indent(2).cell(PLAIN, &session.name(), names);
        for (mark, width) in session.marks().into_iter().zip(widths) {
            out.cell(mark.tone.style(), &mark.sign.to_string(), width);
        }
        out.end(PLAIN, &session.ending());
        if session.attribution != Attribution::Reached {
            out.indent(4).end(DIM, &session.attribution_reason);
        }
    }
    for (name, cells) in &grid.rates {
        out.indent(2).cell(DIM, name, names);
        for (cell, width) in cells.iter().zip(widths) {
            out.cell(DIM, cell, width);
        }
        out.end(PLAIN, "");
    }
    out.indent(2).end(DIM, &grid.legend());
    for remark in &grid.remarks {
        out.indent(2).end(BOLD, &format!("{}:", remark.kind));
        out.indent(4).end(PLAIN, &grid.with_place(remark));
    }
}

fn votes(out: &mut TextWriter, report: &Report) {
    if !report.trust_panel.is_empty() {
        out.heading("Trust panel");
    }
    let names = column(report.trust_panel.iter().map(|vote| &vote.model));
    for vote in &report.trust_panel {
        out.indent(2).cell(PLAIN, &vote.model, names).end(PLAIN, &vote.described());
        vote.concerns.iter().for_each(|concern| out.indent(2 + names).end(DIM, concern));
    }
}

/// Never wrapped, because editors read it by the line.
fn diagnostic_line(out: &mut TextWriter, report: &Report, diagnostic: &Diagnostic) {
    let width = out.width.take();
    out.indent(2).cell(PLAIN, &format!("{}: ", report.place(diagnostic)), 0);
    out.cell(diagnostic.severity.tone().style(), &format!("{}: ", diagnostic.severity), 0);
    out.end(PLAIN, &format!("{} [{}]", diagnostic.message, diagnostic.code));
    out.width = width;
}

fn fixes(out: &mut TextWriter, report: &Report) {
    if !report.fixes.is_empty() {
        out.heading("Fixes, with the points that each would gain");
    }
    for (index, fix) in report.fixes.iter().enumerate() {
        out.cell(Tone::Good.style(), &format!("{:>+7.1}", fix.gain), FIX_INDENT).end(BOLD, &fix.title);
        out.indent(FIX_INDENT).end(DIM, &[fix.problem.clone()].into_iter().chain(fix.cap_note()).join(" "));
        // An agent's steps are the lines to look at, which no other command lists.
        if index < FIXES_WITH_STEPS || report.is_agent() {
            for (number, step) in (1..).zip(&fix.steps) {
                out.indent(FIX_INDENT).cell(DIM, &format!("{number}."), 3).end(PLAIN, step);
            }
        }
    }
    if !report.fixes.is_empty() && report.header.url.is_some() {
        out.indent(2).end(DIM, "`asrs fix SITE` writes out every fix with an example, and drafts the missing files.");
    }
}

impl Renderer for List {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        self.totals.add(card);
        let report = &card.report;
        let mut out = TextWriter::default();
        let grades = card.rubric.grade_bands.iter().map(|(_, grade)| grade.as_str());
        let grades = column(grades.chain(["N/A"]));
        let style = card.tone().style();
        out.cell(style, &format!("{:>5}", figure(report.rollup.overall_score)), 7);
        out.cell(style.bold(), &report.rollup.grade, grades).cell(PLAIN, report.header.name(), 0).indent(2);
        out.end(DIM, &report.remarks());
        for diagnostic in report.diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Info) {
            diagnostic_line(&mut out, report, diagnostic);
        }
        Ok(out.text)
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let mut out = TextWriter::default();
        out.heading(&self.totals.summary());
        self.totals.notices.iter().for_each(|notice| out.warning(notice));
        Ok(out.text)
    }
}
