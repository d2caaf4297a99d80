//! One session in a terminal, a page for each step.

use itertools::Itertools;

use super::writer::{BOLD, DIM, PLAIN, TextWriter, column};
use crate::judge::Report;
use crate::report::journey::Journey;
use crate::report::labels::{Tone, count};
use crate::verdict::{Checkpoint, Session, Step};

/// The lines that are shown from the top of a page, beside any that were quoted.
const OPENING_LINES: usize = 12;

/// How to lay out a session.
#[derive(Clone, Copy, Debug)]
pub struct SessionLayout {
    /// The terminal's columns. Without them no line is wrapped.
    pub width: Option<usize>,
    /// Shows every line that the shopper saw, and each action as the model wrote it.
    pub full: bool,
}

impl SessionLayout {
    /// A page for each step and one for the verdict. The first also names the session.
    pub fn pages(self, report: &Report, session: &Session, steps: &[Step]) -> Vec<String> {
        let out = &mut TextWriter::new(self.width);
        out.cell(BOLD, report.header.name(), 0).indent(2).end(BOLD, &session.name());
        report.header.task.iter().for_each(|task| out.end(DIM, &format!("Task: {task}")));
        let mut pages = Vec::new();
        for (number, step) in (1..).zip(steps) {
            out.heading(&format!("Step {number} of {}", steps.len()));
            field(out, "Said", &step.said);
            field(out, "Did", &if self.full { step.action.clone() } else { step.described() });
            field(out, "Saw", &step.note);
            self.content(out, step);
            pages.push(std::mem::take(&mut out.text));
        }
        verdict(out, session, steps);
        pages.push(std::mem::take(&mut out.text) + "\n");
        pages
    }

    fn content(self, out: &mut TextWriter, step: &Step) {
        let mut start = 0;
        let lines = step.content.split_inclusive('\n').enumerate().map(|(number, line)| {
            let from = start;
            let to = from + line.len();
            start = to;
            let quotes = step.quotes.iter().filter(|(_, range)| range.start < to && from < range.end);
            let quoted_for = quotes.map(|(checkpoint, _)| checkpoint.heading()).unique().join(", ");
            (self.full || number < OPENING_LINES || !quoted_for.is_empty()).then(|| (line.trim_end(), quoted_for))
        });
        for (shown, lines) in &lines.chunk_by(Option::is_some) {
            if !shown {
                out.indent(LABELS).end(DIM, &format!("… {} (--full shows them)", count(lines.count(), "more line")));
                continue;
            }
            for (line, quoted_for) in lines.flatten() {
                if quoted_for.is_empty() {
                    out.indent(LABELS).cell(DIM, "│", 2).end(PLAIN, line);
                } else {
                    out.indent(LABELS).cell(Tone::Good.style(), "▶", 2).end(BOLD, line);
                    out.indent(LABELS + 2).end(Tone::Good.style(), &format!("quoted for: {quoted_for}"));
                }
            }
        }
    }
}

/// The width of the labels before a step's fields.
const LABELS: usize = 8;

fn field(out: &mut TextWriter, label: &str, text: &str) {
    for (number, line) in text.lines().filter(|line| !line.trim().is_empty()).enumerate() {
        out.indent(2).cell(DIM, if number == 0 { label } else { "" }, LABELS - 2).end(PLAIN, line);
    }
}

fn verdict(out: &mut TextWriter, session: &Session, steps: &[Step]) {
    out.heading(&format!("Verdict: {}", session.ending()));
    out.indent(2).end(DIM, &session.attribution_reason);
    let journey = Journey { session, steps };
    if session.attribution.counts() {
        let route = journey.milestones().iter().map(|it| format!("{} {}", it.mark.sign, it.name)).join("  →  ");
        out.indent(2).end(BOLD, &route);
        out.indent(2).end(PLAIN, &journey.stop().0);
    }
    let names = column(Checkpoint::ALL.map(<&str>::from));
    for claim in journey.claims() {
        let mark = claim.mark;
        out.indent(2).cell(mark.tone.style(), &mark.sign.to_string(), 2).cell(PLAIN, claim.checkpoint.into(), names);
        let place = claim.step.map(|step| format!(", step {step}")).unwrap_or_default();
        let quotation = claim.quotation.map(|quotation| format!(": “{quotation}”")).unwrap_or_default();
        out.end(PLAIN, &format!("{}{place}{quotation}", mark.word));
        claim.reason.iter().for_each(|reason| out.indent(4 + names).end(DIM, &reason.described()));
    }
    for (kind, text) in session.remarks().chain((!session.notes.is_empty()).then(|| ("Notes", session.notes.clone()))) {
        out.indent(2).cell(BOLD, &format!("{kind}: "), 0).end(PLAIN, &text);
    }
    session.cost.described().iter().for_each(|cost| out.indent(2).end(DIM, cost));
}
