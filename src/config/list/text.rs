//! The rows of a list in plain text, whose separator is found by trying each.

use super::columns::{Layout, SAMPLE};
use super::{Row, is_rank, site, unquoted};
use crate::config::table::{SEPARATORS, rows};

/// The rows that are neither empty nor comments, and the separator that split them.
pub(super) fn table(text: &str) -> (Vec<Row>, u8) {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let all_marked = text.lines().all(|line| line.trim_start().starts_with('#') || !line.contains('.'));
    // Comments go first, so that a quotation mark in one opens nothing.
    let text =
        text.lines().map(|line| if is_comment(line, all_marked) { "" } else { line }).collect::<Vec<_>>().join("\n");
    // The separator that finds the most sites is the right one. Ties go to the rarer character.
    let fit = |separator: &u8| {
        let sample: Vec<_> = rows(&text, *separator).take(SAMPLE).collect();
        let sites = sample.iter().filter(|row| row.cells.iter().any(|cell| site(cell).is_ok())).count();
        let named = match Layout::of(&sample) {
            Layout::Headed(columns) => Some(columns.named()),
            Layout::Unheaded | Layout::Ambiguous(_) => None,
        };
        (named, sites, sample.iter().filter(|row| row.cells.len() > 1).count())
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',');
    let mut rows: Vec<_> = rows(&text, separator).collect();
    if rows.iter().any(|row| swallows_a_site(row, separator)) {
        let alone = |(line, text)| self::rows(text, separator).map(move |row| Row { line, ..row });
        rows = (1..).zip(text.lines()).flat_map(alone).collect();
    }
    (rows, separator)
}

/// A quotation mark that is never closed makes the rest of the file one cell.
fn swallows_a_site(row: &Row, separator: u8) -> bool {
    let mut later_lines = row.cells.iter().flat_map(|cell| cell.lines().skip(1));
    later_lines.any(|line| line.split(char::from(separator)).any(|part| site(unquoted(part)).is_ok()))
}

/// A table's first cell can begin with "#" too: as a heading, a spreadsheet's error, a label such as
/// "#1 Maps", or a rank. "#2" is a rank only if `all_marked`, or else it is a row commented out.
pub(super) fn is_comment(line: &str, all_marked: bool) -> bool {
    let line = line.trim_start();
    let Some(marked) = line.strip_prefix('#') else { return line.starts_with("//") };
    let Some((first, _)) = marked.split_once(SEPARATORS.map(char::from)) else { return true };
    let is_error = ["N/A", "REF!", "NAME?", "VALUE!", "DIV/0!", "NUM!", "NULL!"].contains(&first);
    let is_label = first.split_once(' ').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    !(first.is_empty() || is_error || is_label || all_marked && is_rank(first))
}
