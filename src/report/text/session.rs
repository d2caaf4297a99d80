//! One session in a terminal, a page for each step.

use itertools::Itertools;

use super::sheet::{BOLD, DIM, PLAIN, Sheet, column};
use crate::report::Report;
use crate::report::labels::{Tone, count};
use crate::verdict::{Checkpoint, Session, Step};

/// The lines that are shown from the top of a page, beside any that were quoted.
const OPENING_LINES: usize = 12;

/// How to lay out a session.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    pub width: Option<usize>,
    /// Shows every line that the shopper saw.
    pub full: bool,
}

impl Walk {
    /// A page for each step and one for the verdict. The first also names the session.
    pub fn pages(self, report: &Report, session: &Session, steps: &[Step]) -> Vec<String> {
        let sheet = &mut Sheet::new(self.width);
        sheet.cell(BOLD, report.header.name(), 0).indent(2).end(BOLD, &session.name());
        report.header.task.iter().for_each(|task| sheet.end(DIM, &format!("Task: {task}")));
        let mut pages = Vec::new();
        for (number, step) in (1..).zip(steps) {
            sheet.heading(&format!("Step {number} of {}", steps.len()));
            field(sheet, "Said", &step.said);
            field(sheet, "Did", &step.action);
            field(sheet, "Saw", &step.note);
            self.content(sheet, step);
            pages.push(std::mem::take(&mut sheet.text));
        }
        verdict(sheet, session, steps);
        pages.push(std::mem::take(&mut sheet.text) + "\n");
        pages
    }

    fn content(self, sheet: &mut Sheet, step: &Step) {
        let mut start = 0;
        let lines = step.content.split_inclusive('\n').enumerate().map(|(number, line)| {
            let (from, to) = (start, start + line.len());
            start = to;
            let quotes = step.quotes.iter().filter(|(_, range)| range.start < to && from < range.end);
            let quoted_for = quotes.map(|(checkpoint, _)| checkpoint.heading()).unique().join(", ");
            (self.full || number < OPENING_LINES || !quoted_for.is_empty()).then(|| (line.trim_end(), quoted_for))
        });
        for (shown, lines) in &lines.chunk_by(Option::is_some) {
            if !shown {
                sheet.indent(LABELS).end(DIM, &format!("… {} (--full shows them)", count(lines.count(), "more line")));
                continue;
            }
            for (line, quoted_for) in lines.flatten() {
                if quoted_for.is_empty() {
                    sheet.indent(LABELS).cell(DIM, "│", 2).end(PLAIN, line);
                } else {
                    sheet.indent(LABELS).cell(Tone::Good.style(), "▶", 2).end(BOLD, line);
                    sheet.indent(LABELS + 2).end(Tone::Good.style(), &format!("quoted for: {quoted_for}"));
                }
            }
        }
    }
}

/// The width of the labels before a step's fields.
const LABELS: usize = 8;

fn field(sheet: &mut Sheet, label: &str, text: &str) {
    for (number, line) in text.lines().filter(|line| !line.trim().is_empty()).enumerate() {
        sheet.indent(2).cell(DIM, if number == 0 { label } else { "" }, LABELS - 2).end(PLAIN, line);
    }
}

fn verdict(sheet: &mut Sheet, session: &Session, steps: &[Step]) {
    sheet.heading(&format!("Verdict: {}", session.ending()));
    sheet.indent(2).end(DIM, &session.attribution_reason);
    let names = column(Checkpoint::ALL.map(<&str>::from));
    for (checkpoint, mark) in Checkpoint::ALL.into_iter().zip(session.marks()) {
        sheet.indent(2).cell(mark.tone.style(), &mark.sign.to_string(), 2).cell(PLAIN, checkpoint.into(), names);
        let place = steps.iter().position(|step| step.quotes.iter().any(|(quoted, _)| *quoted == checkpoint));
        let place = place.map(|place| format!(", step {}", place + 1)).unwrap_or_default();
        let quote = session.evidence.get(&checkpoint).map(|quote| format!(": “{quote}”")).unwrap_or_default();
        sheet.end(PLAIN, &format!("{}{place}{quote}", mark.word));
    }
    for (kind, text) in session.remarks().chain((!session.notes.is_empty()).then_some(("Notes", &*session.notes))) {
        sheet.indent(2).cell(BOLD, &format!("{kind}: "), 0).end(PLAIN, text);
    }
    session.cost.described().iter().for_each(|cost| sheet.indent(2).end(DIM, cost));
}
