//! Two reports side by side, for a terminal.

use super::writer::{BOLD, DIM, PLAIN, TextWriter, column};
use crate::judge::comparison::{Comparison, Comparisons};
use crate::report::labels::{Tone, check_name, figure, signed};

/// Comparisons for a terminal that is `width` columns wide.
pub fn comparisons(all: &Comparisons, width: Option<usize>) -> String {
    let mut out = TextWriter::new(width);
    all.notices.iter().for_each(|notice| out.warning(notice));
    all.comparisons.iter().for_each(|one| comparison(&mut out, one));
    out.text.trim_start_matches('\n').to_owned()
}

fn comparison(out: &mut TextWriter, comparison: &Comparison) {
    out.heading(&comparison.subject());
    out.indent(2).end(PLAIN, &comparison.summary());
    let names = column(comparison.sides().map(|(_, side)| side.header.name()));
    let grades = column(comparison.sides().map(|(_, side)| &side.rollup.grade));
    for (letter, side) in comparison.sides() {
        out.indent(2).cell(BOLD, &format!("{letter}:"), 3).cell(PLAIN, side.header.name(), names);
        out.cell(side.tone().style(), &side.rollup.grade, grades).end(DIM, &side.described());
    }
    comparison.notes.iter().for_each(|note| out.indent(2).end(PLAIN, note));

    let names = column(comparison.scores().map(|(name, ..)| name));
    out.end(PLAIN, "");
    out.indent(2 + names).end(DIM, &format!("{:>7}{:>7}{:>8}", "A", "B", "B − A"));
    for (name, a, b, difference) in comparison.scores() {
        out.indent(2).cell(PLAIN, &name, names).cell(PLAIN, &format!("{:>7}{:>7}", figure(a), figure(b)), 0);
        out.end(Tone::of_difference(difference).style(), &format!("{:>8}", signed(difference)));
    }
    if !comparison.is_same() {
        out.heading("  Checks that differ, with each one's effect on the score");
    }
    for change in comparison.ranked_changes() {
        out.cell(Tone::of_difference(change.effect).style(), &format!("{:>7}", signed(change.effect)), 9);
        out.cell(PLAIN, &check_name(&change.check_id), 0).indent(2).end(DIM, &change.check_id);
        for (letter, mark, found) in change.sides() {
            out.indent(9)
                .cell(DIM, &format!("{letter}:"), 3)
                .cell(mark.tone.style(), &mark.sign.to_string(), 2)
                .end(DIM, found);
        }
    }
}
