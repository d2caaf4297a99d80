//! The file that `asrs run` is given: a list in text, a workbook or a project file.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::files::{self, TextFile, cannot_read, has_ending};
use super::project;
use super::scoring::ScoringArgs;
use super::stderr::note;
use crate::config::{Project, SiteList};
use crate::record::{Entry, Site};

/// The project file that `asrs init` writes.
pub const PROJECT_FILE: &str = "asrs.yaml";
/// None of these is a top-level domain.
pub const LIST_ENDINGS: [&str; 6] = ["csv", "tsv", "txt", "xlsx", "yaml", "yml"];
const PROJECT_ENDINGS: [&str; 3] = ["yaml", "yml", "json"];
/// A ranked list of a million sites is about 25 MB.
const LIST_LIMIT: u64 = 64 << 20;
const BAD_ROWS_SHOWN: usize = 100;
/// How an `.xls` file begins, and a workbook that has a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// The entries of a run. A project file also fills in the options that the command line left out.
pub fn read(path: &Path, scoring: &mut ScoringArgs) -> anyhow::Result<Vec<Entry>> {
    require_a_list(path)?;
    let (name, source) = files::open(path)?;
    let bytes = files::read_limited(&name, source, LIST_LIMIT)?;
    ensure!(
        !bytes.starts_with(COMPOUND_FILE),
        "{name} is an .xls workbook, or has a password. Save it as .xlsx with no password, or as CSV"
    );
    if SiteList::is_workbook(&bytes) {
        return listed(&name, "row", SiteList::parse_workbook(&bytes).with_context(|| cannot_read(&name))?);
    }
    let file = TextFile::exact(name, &bytes)?;
    if has_ending(path, &PROJECT_ENDINGS) || Project::looks_like_one(&file.text) {
        return project::apply(&file, path.parent().unwrap_or(Path::new("")), scoring);
    }
    listed(&file.name, "line", SiteList::parse(&file.text))
}

fn require_a_list(path: &Path) -> anyhow::Result<()> {
    let name = path.to_string_lossy();
    // An address is not repeated, since it may hold a password.
    let is_address = name.contains("://") || !has_ending(path, &LIST_ENDINGS) && name.parse::<Site>().is_ok();
    if !path.exists() && is_address {
        bail!("there is no such file, and run takes a file that lists sites. For one site, use asrs score");
    }
    ensure!(
        name != "-" || !std::io::stdin().is_terminal(),
        "name a project file such as {PROJECT_FILE} or a file that lists sites, or pipe a list in"
    );
    Ok(())
}

/// `unit` is what the file's rows are called.
fn listed(
    name: &str,
    unit: &str,
    SiteList { entries, bad_rows, other_sheets }: SiteList,
) -> anyhow::Result<Vec<Entry>> {
    for row in bad_rows.iter().take(BAD_ROWS_SHOWN) {
        note(&format!("{name}: {unit} {} is skipped: {}", row.line, row.cause));
    }
    if bad_rows.len() > BAD_ROWS_SHOWN {
        note(&format!("{name}: {} more {unit}s are skipped", bad_rows.len() - BAD_ROWS_SHOWN));
    }
    for sheet in other_sheets {
        note(&format!("{name}: sheet {sheet:?} is skipped: only one sheet of sites is read"));
    }
    ensure!(
        !entries.is_empty(),
        "{name} lists no site. Put one on each {unit}, or in a column headed domain, site or url"
    );
    Ok(entries)
}
