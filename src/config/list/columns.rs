//! Which column of a table holds the sites, and which their labels, groups and tasks.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{BadRow, Row, is_rank, site, uncommented};
use crate::record::Entry;

/// How many rows show a table's layout.
pub(super) const SAMPLE: usize = 200;
/// The words that head a column of sites, surest first. A column called "site" may hold a shop's name.
const SITE_WORDS: [&str; 10] =
    ["url", "domain", "website", "homepage", "web", "hostname", "host", "link", "address", "site"];
/// The words that head a column of names, best first. A name can look like a domain without being the site.
const NAME_WORDS: [&str; 7] = ["label", "name", "client", "customer", "company", "merchant", "brand"];

pub(super) enum Layout {
    Headed(Columns),
    Unheaded,
    /// There is a header, but it does not say which of several columns is meant.
    Ambiguous(BadRow),
}

/// Which columns hold what, and where the data begins.
pub(super) struct Columns {
    first_row: usize,
    width: usize,
    site: usize,
    site_heading: String,
    task: Option<usize>,
    label: Option<usize>,
    group: Option<usize>,
}

impl Layout {
    /// The header is the last row with a site heading before the first site. Titles may precede it.
    pub fn of(rows: &[Row]) -> Self {
        let rows = &rows[..rows.len().min(SAMPLE)];
        // A title is alone on its row, and may look like a site: "sites.csv".
        let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let titles = rows.iter().take(3).position(|row| filled(row) > 1).unwrap_or(0);
        let has_no_site = |row: &&Row| row.cells.iter().all(|cell| site(cell).is_err());
        let preamble = titles + rows[titles..].iter().take_while(has_no_site).count();
        let by_heading = (0..preamble).rev().find_map(|header| Some((header, column_by_heading(rows, header)?)));
        if let Some((header, site)) = by_heading {
            return Self::Headed(Columns::new(rows, header, site));
        }
        // A header in other words, or in another language, still shows that each column has one meaning.
        let widest = (0..preamble).rev().max_by_key(|header| filled(&rows[*header]));
        let Some(header) = widest.filter(|header| filled(&rows[*header]) > 1) else { return Self::Unheaded };
        match columns_by_content(rows, header)[..] {
            [] => match rows[header]
                .cells
                .iter()
                .position(|cell| heading_rank(cell).is_some_and(|(others, _)| others == 0))
            {
                Some(site) => Self::Headed(Columns::new(rows, header, site)),
                None => Self::Unheaded,
            },
            [site] => Self::Headed(Columns::new(rows, header, site)),
            _ => Self::Ambiguous(BadRow {
                line: rows[header].line,
                cause: "several columns could hold the sites. Head the right one \"site\" or \"url\"".into(),
            }),
        }
    }
}

fn heading_words(cell: &str) -> Vec<String> {
    cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn is_word(word: &str, wanted: &str) -> bool {
    word == wanted || word.strip_suffix('s') == Some(wanted)
}

fn rank_among(words: &[&str], word: &str) -> Option<usize> {
    words.iter().position(|wanted| is_word(word, wanted))
}

/// How well a cell names the site column, best first: by its other words, so that "Site" beats "Logo URL".
fn heading_rank(cell: &str) -> Option<(usize, usize)> {
    let words = heading_words(cell);
    let ranks: Vec<_> = words.iter().filter_map(|word| rank_among(&SITE_WORDS, word)).collect();
    let best = *ranks.iter().min()?;
    (words.len() <= 3 && site(cell).is_err()).then_some((words.len() - ranks.len(), best))
}

/// The cells under a heading that are sites.
fn sites_under(rows: &[Row], header: usize, column: usize) -> impl Iterator<Item = &String> {
    rows[header + 1..].iter().filter_map(move |row| row.cells.get(column)).filter(|cell| site(cell).is_ok())
}

/// The columns with more than half as many sites as the fullest. A few names like domains do not make one.
fn fullest(rows: &[Row], header: usize, columns: impl Iterator<Item = usize>) -> Vec<usize> {
    let counts: Vec<_> = columns.map(|column| (column, sites_under(rows, header, column).count())).collect();
    let most = counts.iter().map(|(_, count)| *count).max().unwrap_or(0);
    counts.into_iter().filter(|(_, count)| 2 * count > most).map(|(column, _)| column).collect()
}

fn column_by_heading(rows: &[Row], header: usize) -> Option<usize> {
    let headings = &rows[header].cells;
    let headed = headings.iter().positions(|cell| heading_rank(cell).is_some());
    let count = |column| sites_under(rows, header, column).count();
    fullest(rows, header, headed)
        .into_iter()
        .min_by_key(|column| (heading_rank(&headings[*column]), Reverse(count(*column))))
}

/// The columns that could be meant, narrowed to those not headed as names, and to those written as addresses.
fn columns_by_content(rows: &[Row], header: usize) -> Vec<usize> {
    let headings = &rows[header].cells;
    let is_not_a_name =
        |column: usize| !heading_words(&headings[column]).iter().any(|word| rank_among(&NAME_WORDS, word).is_some());
    let has_addresses =
        |column| sites_under(rows, header, column).any(|cell| cell.contains("://") || cell.starts_with("www."));
    let narrowed = |columns: Vec<usize>, is_likelier: &dyn Fn(usize) -> bool| {
        let likelier: Vec<_> = columns.iter().copied().filter(|column| is_likelier(*column)).collect();
        if likelier.is_empty() { columns } else { likelier }
    };
    let mut columns: Vec<_> =
        (0..headings.len()).filter(|column| sites_under(rows, header, *column).count() > 0).collect();
    // A column of sites that is still empty does not make the names stand in for it.
    if headings.iter().any(|cell| heading_rank(cell).is_some()) {
        columns.retain(|column| is_not_a_name(*column));
    }
    narrowed(fullest(rows, header, narrowed(columns, &is_not_a_name).into_iter()), &has_addresses)
}

impl Columns {
    fn new(rows: &[Row], header: usize, site: usize) -> Self {
        let headings = &rows[header].cells;
        let find = |is_wanted: &dyn Fn(&[String]) -> bool| {
            headings.iter().positions(|cell| is_wanted(&heading_words(cell))).find(|column| *column != site)
        };
        let named = |name: &str| find(&|words| matches!(words, [word] if is_word(word, name)));
        let name_of_a_client = || {
            find(&|words| matches!(words, [owner, name] if name == "name" && rank_among(&NAME_WORDS, owner).is_some()))
        };
        Self {
            first_row: header + 1,
            width: headings.len(),
            site,
            site_heading: headings[site].clone(),
            task: named("task"),
            label: NAME_WORDS.into_iter().find_map(named).or_else(name_of_a_client),
            group: named("group"),
        }
    }

    /// How many columns are known beside that of the sites.
    pub fn named(&self) -> usize {
        [self.task, self.label, self.group].iter().flatten().count()
    }

    pub fn entries(&self, rows: &[Row]) -> impl Iterator<Item = Result<Entry, BadRow>> {
        rows[self.first_row..].iter().filter_map(|row| self.entry(row))
    }

    fn entry(&self, row: &Row) -> Option<Result<Entry, BadRow>> {
        let cell = |column: Option<usize>| row.cells.get(column?).filter(|cell| !cell.is_empty()).cloned();
        let text = cell(Some(self.site)).unwrap_or_default();
        // Lists that were joined repeat their header.
        if text.starts_with('#') || !text.is_empty() && text.eq_ignore_ascii_case(&self.site_heading) {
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
            group: cell(self.group),
            tasks: cell(self.task).into_iter().collect(),
            ..Entry::from(site)
        };
        Some(site.map(entry).map_err(|cause| BadRow { line: row.line, cause }))
    }
}

/// Without a header, every cell that is a site is taken, and ranks and names are passed over.
pub(super) fn sites_of_unheaded(row: &Row, separator: u8) -> Vec<Result<Entry, BadRow>> {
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
