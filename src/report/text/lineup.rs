//! Many reports side by side, for a terminal.

use super::writer::{BOLD, DIM, PLAIN, TextWriter, column};
use crate::report::group::GroupReport;
use crate::report::labels::signed;
use crate::report::lineup::Lineup;

/// Three or more reports in one table, for a terminal that is `width` columns wide.
pub fn lineup(lineup: &Lineup<'_>, width: Option<usize>) -> String {
    let mut out = TextWriter::new(width);
    lineup.notices().iter().for_each(|notice| out.warning(notice));
    out.end(BOLD, &lineup.summary());
    table(&mut out, lineup);
    out.text
}

/// Sites are numbered, since their names would make the columns too wide.
fn table(out: &mut TextWriter, lineup: &Lineup<'_>) {
    const CELL: usize = 8;
    out.end(PLAIN, "");
    for (number, heading) in (1..).zip(lineup.headings()) {
        out.indent(2).cell(BOLD, &format!("{number}:"), 4).end(PLAIN, heading);
    }
    let rows = lineup.rows();
    let names = column(rows.iter().map(|row| &row.name));
    out.end(PLAIN, "");
    out.indent(2 + names);
    for number in 1..=lineup.columns.len() {
        out.cell(BOLD, &number.to_string(), CELL);
    }
    out.end(PLAIN, "");
    for row in rows {
        if row.cells.is_empty() {
            out.heading(&row.name);
            continue;
        }
        out.indent(2).cell(PLAIN, &row.name, names);
        for cell in row.cells {
            out.cell(cell.tone.style(), &cell.text, CELL);
        }
        out.end(PLAIN, "");
    }
    out.indent(2).end(DIM, &lineup.legend());
}

/// A group's report, for a terminal that is `width` columns wide.
pub fn group(group: &GroupReport, width: Option<usize>) -> String {
    let mut out = TextWriter::new(width);
    out.end(BOLD, &format!("{}: {}", group.group, group.period()));
    group.summary().iter().for_each(|sentences| out.end(PLAIN, sentences));
    group.lineup().notices().iter().for_each(|notice| out.warning(notice));
    table(&mut out, &group.lineup());
    out.heading("Score over the period");
    for (day, scores) in group.days() {
        out.indent(2)
            .cell(DIM, &day, 14)
            .end(PLAIN, &scores.iter().fold(String::new(), |line, score| format!("{line}{score:<8}")));
    }
    for site in group.own_sites() {
        out.heading(site.name());
        if let Some(changes) = &site.changes {
            out.indent(2).end(PLAIN, &changes.sentence());
            changes.lines().iter().for_each(|line| out.indent(4).end(DIM, &line.with_effect()));
        }
        for fix in site.first_fixes() {
            out.indent(2).cell(DIM, "Fix:", 5).end(PLAIN, &format!("{} ({})", fix.title, signed(Some(fix.gain))));
        }
    }
    out.text
}
