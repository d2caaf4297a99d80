//! Site lists as people keep them: typed by hand, saved from a spreadsheet, ranked, or in a workbook.

mod columns;
mod text;
mod workbook;

use std::collections::HashMap;

use columns::Layout;
pub use workbook::WorkbookError;

use super::table::{Row, unquoted};
use crate::record::{Entry, NotASite, Site, Subject};

/// The sites of a list, and the rows that gave none.
#[derive(Debug, Default, PartialEq)]
pub struct SiteList {
    /// In the order first listed. An entry has only the tasks that its rows gave.
    pub entries: Vec<Entry>,
    /// In the order of their lines.
    pub bad_rows: Vec<BadRow>,
    /// A workbook's later sheets that list sites too, and were not read.
    pub other_sheets: Vec<String>,
}

/// A row that was skipped.
#[derive(Debug, PartialEq)]
pub struct BadRow {
    /// Its line, or its number in a sheet, from 1.
    pub line: u64,
    /// What is wrong with it.
    pub cause: String,
}

impl SiteList {
    /// Reads text with one site a line, or a table.
    pub fn parse(text: &str) -> Self {
        let (rows, separator) = text::table(text);
        Self::of_rows(&rows, separator)
    }

    /// Whether a file that begins with these bytes is an archive, as a workbook is.
    pub(crate) fn is_workbook(start: &[u8]) -> bool {
        start.starts_with(b"PK\x03\x04")
    }

    /// Reads the first visible sheet of an `.xlsx` file that lists sites. One with a header goes before one without.
    pub fn parse_workbook(file: &[u8]) -> Result<Self, WorkbookError> {
        let mut lists = Vec::new();
        for sheet in workbook::sheets(file)? {
            let rows = sheet.rows.into_iter().filter_map(Row::tidied);
            let rows: Vec<_> = rows.filter(|row| !text::is_comment(&row.cells.join("\t"), true)).collect();
            let is_headed = matches!(Layout::of(&rows), Layout::Headed(_));
            lists.push((sheet.name, is_headed, Self::of_rows(&rows, b'\t')));
        }
        lists.sort_by_key(|(_, is_headed, list)| (list.entries.is_empty(), !is_headed));
        let mut lists = lists.into_iter();
        let Some((.., first)) = lists.next() else { return Ok(Self::default()) };
        let others = lists.filter(|(.., list)| !list.entries.is_empty());
        Ok(Self { other_sheets: others.map(|(name, ..)| name).collect(), ..first })
    }

    fn of_rows(rows: &[Row], separator: u8) -> Self {
        let read: Vec<_> = match Layout::of(rows) {
            Layout::Headed(columns) => columns.entries(rows).collect(),
            Layout::Unheaded => rows.iter().flat_map(|row| columns::sites_of_unheaded(row, separator)).collect(),
            Layout::Ambiguous(header) => vec![Err(header)],
        };
        let mut entries = DistinctEntries::default();
        let mut bad_rows = Vec::new();
        for row in read {
            match row.map(|entry| entries.add(entry)) {
                Ok(Some((first, again))) => merge(first, again),
                Ok(None) => {}
                Err(bad) => bad_rows.push(bad),
            }
        }
        Self { entries: entries.entries, bad_rows, other_sheets: Vec::new() }
    }
}

fn merge(first: &mut Entry, again: Entry) {
    first.label = first.label.take().or(again.label);
    let new_tasks: Vec<_> = again.tasks.into_iter().filter(|task| !first.tasks.contains(task)).collect();
    first.tasks.extend(new_tasks);
    // Plain http is meant only if no row names the same site otherwise.
    if matches!(&again.subject, Subject::Site(site) if site.url().scheme() == "https") {
        first.subject = again.subject;
    }
}

/// A list's entries, each site once in each group.
#[derive(Default)]
pub(super) struct DistinctEntries {
    pub entries: Vec<Entry>,
    /// For each address, the sites that differ only in their query strings.
    variants: HashMap<String, Vec<Site>>,
    positions: HashMap<(String, Option<String>), usize>,
}

impl DistinctEntries {
    /// Adds the entry. If it is there already, gives the earlier one, and this one back.
    pub fn add(&mut self, mut entry: Entry) -> Option<(&mut Entry, Entry)> {
        if let Subject::Site(site) = &mut entry.subject {
            let variants = self.variants.entry(site.name().to_owned()).or_default();
            let index = variants.iter().position(|known| known.has_query_of(site)).unwrap_or(variants.len());
            if index == variants.len() {
                variants.push(site.clone());
            }
            *site = site.clone().numbered(index + 1);
        }
        let key = (entry.subject.name().to_owned(), entry.group.clone());
        let position = *self.positions.entry(key).or_insert(self.entries.len());
        if position < self.entries.len() {
            return Some((&mut self.entries[position], entry));
        }
        self.entries.push(entry);
        None
    }
}

fn uncommented(cell: &str) -> &str {
    let comment = cell.match_indices('#').find(|(at, _)| cell[..*at].ends_with(char::is_whitespace));
    comment.map_or(cell, |(at, _)| cell[..at].trim_end())
}

fn is_rank(cell: &str) -> bool {
    cell.trim_matches(['#', '.', ')']).bytes().all(|byte| byte.is_ascii_digit())
}

fn site(cell: &str) -> Result<Site, String> {
    if cell.contains('\n') {
        return Err("the cell has several lines, or a quotation mark that opens here is not closed".into());
    }
    uncommented(cell).trim_matches(['\'', '<', '>']).parse().map_err(|error: NotASite| error.to_string())
}

#[cfg(test)]
mod tests;
