//! Reports for a terminal. The styles are ANSI codes, which the caller strips where they are not wanted.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use textwrap::core::display_width;

use super::safe::plain;
use super::tally::Tally;
use super::words::{Tone, figure, legend, title};
use super::{Diagnostic, Document, Report, Scorecard, Severity};
use crate::score::Status;
use crate::verdict::{Attribution, Checkpoint, Session};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
const BAR_CELLS: usize = 20;
/// The citations shown for a check that lost points. Other formats have them all.
const CITATIONS: usize = 2;

/// A report in full.
pub struct Card {
    /// The terminal's columns. Without them no line is wrapped, which suits a log.
    pub width: Option<usize>,
}

/// One short line a report, and then a summary.
#[derive(Default)]
pub struct List(Tally);

impl Tone {
    pub(super) fn style(self) -> Style {
        match self {
            Self::Good => AnsiColor::Green.on_default(),
            Self::Fair => AnsiColor::Yellow.on_default(),
            Self::Poor => AnsiColor::Red.on_default(),
            Self::Neutral => DIM,
        }
    }
}

impl Severity {
    pub(super) fn tone(self) -> Tone {
        match self {
            Self::Error => Tone::Poor,
            Self::Warning => Tone::Fair,
            Self::Info => Tone::Neutral,
        }
    }
}

/// Lines under construction. All text goes through here, and so is made safe once.
#[derive(Default)]
pub(super) struct Sheet {
    pub text: String,
    width: Option<usize>,
    column: usize,
}

impl Sheet {
    pub fn new(width: Option<usize>) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds `text` to the line, padded to `width` columns.
    pub fn cell(&mut self, style: Style, text: &str, width: usize) -> &mut Self {
        let text = plain(text);
        let shown = display_width(&text);
        let _ = write!(self.text, "{style}{text}{style:#}{:1$}", "", width.saturating_sub(shown));
        self.column += shown.max(width);
        self
    }

    pub fn indent(&mut self, width: usize) -> &mut Self {
        self.cell(PLAIN, "", width)
    }

    /// Ends the line with `text`, which wraps under its own beginning.
    pub fn end(&mut self, style: Style, text: &str) {
        let (text, margin) = (plain(text), self.column);
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(margin).max(24));
        let options = textwrap::Options::new(room).break_words(false);
        let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&text, options).iter().enumerate() {
            self.indent(if index == 0 { 0 } else { margin }).cell(style, line, 0);
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.text.push('\n');
        }
        self.column = 0;
    }

    pub fn heading(&mut self, text: &str) {
        self.text.push('\n');
        self.end(BOLD, text);
    }
}

/// The width of a column that holds `texts`, with a gap after it.
pub(super) fn column<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> usize {
    texts.into_iter().map(|text| display_width(&plain(text.as_ref()))).max().unwrap_or(0) + 2
}

impl Document for Card {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let (sheet, report) = (&mut Sheet::new(self.width), &card.report);
        headline(sheet, card);
        pillars(sheet, report);
        checks(sheet, report);
        for (heading, group) in report.session_groups() {
            sheet.heading(&heading);
            sessions(sheet, group);
        }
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
        Ok(std::mem::take(&mut sheet.text))
    }
}

fn headline(sheet: &mut Sheet, card: &Scorecard) {
    let (report, header) = (&card.report, &card.report.header);
    sheet.cell(BOLD, header.name(), 0).indent(2).cell(report.tone().style().bold(), &report.standing(), 0);
    sheet.indent(2).end(DIM, header.label.as_deref().unwrap_or_default());
    sheet.end(DIM, &report.provenance());
    if let Some(task) = &header.task {
        sheet.end(PLAIN, &format!("Task: {task}"));
    }
    sheet.end(PLAIN, &report.coverage());
    for caveat in card.caveats() {
        sheet.cell(Tone::Fair.style(), "!", 2).end(PLAIN, &caveat);
    }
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
}

fn sessions(sheet: &mut Sheet, sessions: &[Session]) {
    let names = column(sessions.iter().map(Session::name));
    let widths = Checkpoint::ALL.map(|checkpoint| column([checkpoint.heading()]));
    sheet.indent(2 + names);
    for (checkpoint, width) in Checkpoint::ALL.into_iter().zip(widths) {
        sheet.cell(DIM, checkpoint.heading(), width);
    }
    sheet.end(PLAIN, "");
    for session in sessions {
        sheet.indent(2).cell(PLAIN, &session.name(), names);
        for (mark, width) in session.marks().into_iter().zip(widths) {
            sheet.cell(mark.tone.style(), &mark.sign.to_string(), width);
        }
        sheet.end(PLAIN, &session.ending());
        if session.attribution != Attribution::Reached {
            sheet.indent(4).end(DIM, &session.attribution_reason);
        }
    }
    sheet.indent(2).end(DIM, &legend(sessions));
    for (kind, text) in sessions.iter().flat_map(Session::remarks).unique() {
        sheet.indent(2).cell(Tone::Fair.style(), &format!("{kind}: "), 0).end(PLAIN, text);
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

/// In the form that editors and terminals turn into a link.
fn diagnostic(sheet: &mut Sheet, report: &Report, fault: &Diagnostic) {
    let width = sheet.width.take();
    sheet.indent(2).cell(PLAIN, &format!("{}:{}:{}: ", report.header.domain, fault.line, fault.column), 0);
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
        for citation in check.evidence.sources.iter().take(CITATIONS) {
            sheet.indent(9).end(DIM, &citation.described());
        }
    }
}

impl Document for List {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        self.0.add(card);
        let (mut sheet, report) = (Sheet::default(), &card.report);
        let (style, grades) = (report.tone().style(), column(self.0.grades.keys()).max(column(["N/A"])));
        sheet.cell(style, &format!("{:>5}", figure(report.rollup.overall_score)), 7);
        sheet.cell(style.bold(), &report.rollup.grade, grades).cell(PLAIN, report.header.name(), 0).indent(2);
        sheet.end(DIM, &report.header.label.iter().cloned().chain(report.flags()).join(", "));
        for fault in report.diagnostics.iter().filter(|fault| fault.severity != Severity::Info) {
            diagnostic(&mut sheet, report, fault);
        }
        Ok(sheet.text)
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let mut sheet = Sheet::default();
        sheet.heading(&self.0.summary());
        Ok(sheet.text)
    }
}
