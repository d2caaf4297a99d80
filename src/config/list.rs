//! Site lists as people keep them: typed by hand, saved from a spreadsheet, or ranked.

use indexmap::IndexMap;

use super::table::{Row, SEPARATORS, rows, unquoted};
use crate::record::{Entry, Site, Subject};

/// In order of preference, since a column called "site" may hold a shop's name.
const SITE_HEADINGS: [&str; 7] = ["url", "domain", "website", "homepage", "hostname", "host", "site"];
/// How many rows show a table's layout.
const SAMPLE: usize = 200;

#[derive(Debug, Default, PartialEq)]
pub struct SiteList {
    /// In the order first listed. An entry has only the tasks that its rows gave.
    pub entries: Vec<Entry>,
    pub bad_rows: Vec<BadRow>,
}

#[derive(Debug, PartialEq)]
pub struct BadRow {
    pub line: u64,
    pub cause: String,
}

impl Row {
    /// A quotation mark that is never closed makes the rest of the file one cell.
    fn swallows_a_site(&self, separator: u8) -> bool {
        let mut later_lines = self.cells.iter().flat_map(|cell| cell.lines().skip(1));
        later_lines.any(|line| line.split(char::from(separator)).any(|part| site(unquoted(part)).is_ok()))
    }
}

/// Which columns hold what, and where the data begins.
struct Columns {
    first_row: usize,
    width: usize,
    site: usize,
    task: Option<usize>,
    label: Option<usize>,
}

impl SiteList {
    pub fn parse(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let all_marked = text.lines().all(|line| line.trim_start().starts_with('#') || !line.contains('.'));
        // Comments go first, so that a quotation mark in one opens nothing.
        let text = text
            .lines()
            .map(|line| if is_comment(line, all_marked) { "" } else { line })
            .collect::<Vec<_>>()
            .join("\n");
        // The separator that finds the most sites is the right one. Ties go to the rarer character.
        let fit = |separator: &u8| {
            let sample: Vec<_> = rows(&text, *separator).take(SAMPLE).collect();
            let columns = Columns::from_header(&sample);
            let sites = sample.iter().filter(|row| row.cells.iter().any(|cell| site(cell).is_ok())).count();
            let named = columns.map(|columns| [columns.task, columns.label].iter().flatten().count());
            (named, sites, sample.iter().filter(|row| row.cells.len() > 1).count())
        };
        let separator = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',');
        let mut rows: Vec<_> = rows(&text, separator).collect();
        if rows.iter().any(|row| row.swallows_a_site(separator)) {
            let alone = |(line, text)| self::rows(text, separator).map(move |row| Row { line, ..row });
            rows = (1..).zip(text.lines()).flat_map(alone).collect();
        }
        match Columns::from_header(&rows[..rows.len().min(SAMPLE)]) {
            Some(columns) => Self::collect(rows[columns.first_row..].iter().filter_map(|row| columns.entry(row))),
            None => Self::collect(rows.iter().flat_map(|row| unheaded(row, separator))),
        }
    }

    fn collect(rows: impl Iterator<Item = Result<Entry, BadRow>>) -> Self {
        let (mut entries, mut bad_rows) = (IndexMap::<String, Entry>::new(), Vec::new());
        for row in rows {
            match row {
                Err(bad) => bad_rows.push(bad),
                Ok(entry) => {
                    let first = entries.entry(entry.subject.name().to_owned()).or_insert_with(|| entry.clone());
                    first.label = first.label.take().or(entry.label);
                    let new: Vec<_> = entry.tasks.into_iter().filter(|task| !first.tasks.contains(task)).collect();
                    first.tasks.extend(new);
                    // Plain http is meant only if no row names the same site otherwise.
                    if matches!(&entry.subject, Subject::Site(site) if site.url().scheme() == "https") {
                        first.subject = entry.subject;
                    }
                }
            }
        }
        Self { entries: entries.into_values().collect(), bad_rows }
    }
}

/// A table's first cell can begin with "#" too: as a heading, a spreadsheet's error, a label such as
/// "#1 Maps", or a rank. "#2" is a rank only if `all_marked`, or else it is a row commented out.
fn is_comment(line: &str, all_marked: bool) -> bool {
    let line = line.trim_start();
    let Some(marked) = line.strip_prefix('#') else { return line.starts_with("//") };
    let Some((first, _)) = marked.split_once(SEPARATORS.map(char::from)) else { return true };
    let is_error = ["N/A", "REF!", "NAME?", "VALUE!", "DIV/0!", "NUM!", "NULL!"].contains(&first);
    let is_label = first.split_once(' ').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    !(first.is_empty() || is_error || is_label || all_marked && is_rank(first))
}

fn is_rank(cell: &str) -> bool {
    cell.trim_matches(['#', '.', ')']).bytes().all(|byte| byte.is_ascii_digit())
}

fn uncommented(cell: &str) -> &str {
    let comment = cell.match_indices('#').find(|(at, _)| cell[..*at].ends_with(char::is_whitespace));
    comment.map_or(cell, |(at, _)| cell[..at].trim_end())
}

fn site(cell: &str) -> Result<Site, String> {
    if cell.contains('\n') {
        return Err("a quotation mark that opens here is not closed on its line".into());
    }
    uncommented(cell).trim_matches(['\'', '<', '>']).parse().map_err(|error: crate::record::NotASite| error.to_string())
}

fn heading_words(cell: &str) -> Vec<String> {
    let words = cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.to_lowercase().trim_end_matches('s').to_owned()).collect()
}

/// How well a cell names the site column, best first: "URL", "Domain name" or "Shop website".
fn heading_rank(cell: &str) -> Option<(usize, usize)> {
    let words = heading_words(cell);
    let rank = SITE_HEADINGS.iter().position(|heading| words.iter().any(|word| word == heading))?;
    (words.len() <= 3 && site(cell).is_err()).then_some((words.len(), rank))
}

impl Columns {
    /// The header is the last row with a site heading before the first site. Titles may precede it.
    fn from_header(rows: &[Row]) -> Option<Self> {
        let sites_in = |column: usize, rows: &[Row]| {
            rows.iter().filter(|row| row.cells.get(column).is_some_and(|cell| site(cell).is_ok())).count()
        };
        let headed = |(index, row): (usize, &Row)| {
            let headings =
                row.cells.iter().enumerate().filter_map(|(column, cell)| Some((column, heading_rank(cell)?)));
            let (site, _) = headings
                .min_by_key(|(column, rank)| (std::cmp::Reverse(sites_in(*column, &rows[index + 1..])), *rank))?;
            let named = |name: &str| row.cells.iter().position(|cell| heading_words(cell) == [name]);
            let columns = Self {
                first_row: index + 1,
                width: row.cells.len(),
                site,
                task: named("task"),
                label: named("label").or_else(|| named("name")),
            };
            (sites_in(site, &rows[index + 1..]) > 0).then_some(columns)
        };
        // A title is alone on its row, and may look like a site: "sites.csv".
        let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let titles = rows.iter().take(3).position(|row| filled(row) > 1).unwrap_or(0);
        let preamble =
            titles + rows[titles..].iter().take_while(|row| row.cells.iter().all(|cell| site(cell).is_err())).count();
        rows[..preamble].iter().enumerate().rev().find_map(headed)
    }

    fn entry(&self, row: &Row) -> Option<Result<Entry, BadRow>> {
        let cell = |column: Option<usize>| row.cells.get(column?).filter(|cell| !cell.is_empty()).cloned();
        let text = cell(Some(self.site)).unwrap_or_default();
        // Lists that were joined repeat their header.
        if text.starts_with('#') || heading_rank(&text).is_some_and(|(words, _)| words == 1) {
            return None;
        }
        let beyond = row.cells.iter().skip(self.width).find(|cell| !cell.is_empty());
        let site = if text.is_empty() {
            Err("the row has no site".to_owned())
        } else if self.task.is_some() && beyond.is_some_and(|cell| !cell.starts_with('#')) {
            Err("the row has more cells than the header. Put a task that holds the separator in quotation marks"
                .to_owned())
        } else {
            site(&text)
        };
        let entry = |site| Entry {
            label: cell(self.label),
            tasks: cell(self.task).into_iter().collect(),
            ..Subject::Site(site).into()
        };
        Some(site.map(entry).map_err(|cause| BadRow { line: row.line, cause }))
    }
}

/// Without a header, every cell that is a site is taken, and ranks and names are passed over.
fn unheaded(row: &Row, separator: u8) -> Vec<Result<Entry, BadRow>> {
    let comment = (0..)
        .zip(&row.cells)
        .position(|(column, cell)| column > 0 && cell.starts_with('#') || uncommented(cell) != cell);
    let cells = &row.cells[..comment.map_or(row.cells.len(), |last| last + 1)];
    let unnumbered = |cell: &'_ String| match cell.split_once([' ', '\u{a0}']) {
        Some((marker, rest)) if is_rank(marker) || matches!(marker, "-" | "*" | "•") => rest.trim().to_owned(),
        _ => cell.clone(),
    };
    let mut sites: Vec<_> = cells.iter().map(|cell| site(&unnumbered(cell))).collect();
    // A URL's query may hold the separator.
    if let (true, Some(Ok(first))) = (cells.len() > 1 && separator != b'\t', sites.first())
        && first.url().query().is_some()
        && let Ok(whole) = site(&cells.join(&char::from(separator).to_string()))
    {
        sites = vec![Ok(whole)];
    }
    if sites.iter().any(Result::is_ok) {
        sites.retain(Result::is_ok);
    } else {
        let telling = cells.iter().position(|cell| !is_rank(cell)).unwrap_or(0);
        sites = vec![sites.swap_remove(telling)];
    }
    sites.into_iter().map(|site| site.map(Entry::from).map_err(|cause| BadRow { line: row.line, cause })).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn names(list: &SiteList) -> Vec<&str> {
        list.entries.iter().map(|entry| entry.subject.name()).collect()
    }

    #[test]
    fn each_way_of_writing_two_sites_gives_those_two() {
        for text in [
            "# nightly, \"draft\n\r\n  HTTPS://A.example/ \r\nb.example  # new, see c.example\r\na.example",
            "a.example\rb.example\r",
            "1,a.example\n2,b.example\n",
            "#REF!,a.example\n#2,c.example\n3,b.example\n",
            "label,url\n#1 Maps,a.example\nB,b.example\n",
            "1. a.example\n- b.example\n",
            "a.example, b.example",
            "domain,label\na.example,\"Shop A\nb.example,B",
            "sites.csv,\ndomain,task\na.example,buy\nb.example,",
            "Sites for 2027\n\nURL\na.example\n\nb.example\n",
            "Rivals;;\nName; Domain ;Task\n\"A; Ltd\";a.example;buy one, cheaply\n;;\nB;https://b.example;\n",
            "sep=;\n#;Site;Website URL\n#1;Shop A;a.example\n#2;Shop B;b.example\n",
            "label\tsite\nA, Inc.\ta.example\nlabel\tsite\nc.example\tb.example\n",
            "| domain | task |\n| a.example | x |\n| b.example | y |\n",
            "name, domain\nA, \"a.example\"\n# C, c.example\nB, b.example\n",
        ] {
            let list = SiteList::parse(text);
            assert_eq!((names(&list), &*list.bad_rows), (vec!["a.example", "b.example"], &[][..]), "{text:?}");
        }
    }

    #[test]
    fn duplicates_merge_their_tasks_and_keep_https() {
        let list = SiteList::parse(
            "site,task,label\nhttp://bücher.example,buy a map,\nxn--bcher-kva.example,rent a map,Books\n",
        );
        let [entry] = &list.entries[..] else { panic!("{list:?}") };
        assert_eq!(
            (&entry.tasks[..], entry.label.as_deref()),
            (&["buy a map".to_owned(), "rent a map".to_owned()][..], Some("Books"))
        );
        assert_eq!(entry.subject, Subject::Site("https://bücher.example".parse().unwrap()));
    }

    #[test]
    fn bad_rows_are_named_by_line_and_spoil_nothing() {
        for text in [
            "a.example\n\n\nnot a site\n# fine\nftp://x.example\nb.example",
            "url,label\na.example\n\n,orphan\n\nx\nb.example",
            "url,task\na.example,buy,,# new\n\nc.example,buy one, cheap\n\nx\nb.example,\"buy one, cheap\"",
        ] {
            let list = SiteList::parse(text);
            assert_eq!(names(&list), ["a.example", "b.example"]);
            assert_eq!(list.bad_rows.iter().map(|row| row.line).collect::<Vec<_>>(), [4, 6]);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_gives_distinct_sites(text in r##"([a-c]\.example|url|task|[,;\t|"#\r\n 1é]){0,40}"##) {
            let list = SiteList::parse(&text);
            prop_assert!(itertools::Itertools::all_unique(&mut names(&list).into_iter()));
        }
    }
}
