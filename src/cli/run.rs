//! `asrs run`: every site in a list.

use std::path::{Path, PathBuf};

use anyhow::bail;

use super::drive::Drive;
use super::files::{TextFile, has_ending};
use super::output::{Shape, note};
use super::scoring::ScoringArgs;
use super::worker::{FleetArgs, submit_to};
use crate::config::SiteList;
use crate::record::{Entry, Site};
use crate::run::Start;

/// A ranked list of a million sites is about 25 MB.
const LIST_LIMIT: u64 = 64 << 20;
/// None of these is a top-level domain.
pub const LIST_ENDINGS: [&str; 3] = ["csv", "tsv", "txt"];
const BAD_ROWS_SHOWN: usize = 100;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A text, CSV or TSV file of sites, or - for standard input
    #[arg(default_value = "-")]
    list: PathBuf,
    /// Continue the latest run of this list and these options, redoing only what did not finish
    #[arg(long, conflicts_with = "dry_run")]
    resume: bool,
    #[command(flatten)]
    scoring: ScoringArgs,
    #[command(flatten, next_help_heading = "Many machines")]
    fleet: FleetArgs,
}

pub async fn run(Args { list, resume, scoring, fleet }: Args) -> anyhow::Result<u8> {
    let (mut options, entries) = (scoring.options()?, read_list(&list)?);
    if scoring.dry_run {
        return super::dry_run::show(options, entries, &scoring.output).await;
    }
    if fleet.temporal.is_some() {
        submit_to(&fleet, &scoring, &mut options).await?;
    }
    let start = if resume { Start::Resume } else { Start::Fresh };
    let drive = Drive { output: &scoring.output, gate: &scoring.gate, shape: Shape::List, pages: true, start };
    drive.run(scoring.network.web()?, options, entries).await
}

fn read_list(path: &Path) -> anyhow::Result<Vec<Entry>> {
    let name = path.to_string_lossy();
    // An address is not repeated, since it may hold a password.
    let is_address = name.contains("://") || !has_ending(path, &LIST_ENDINGS) && name.parse::<Site>().is_ok();
    if !path.exists() && is_address {
        bail!("there is no such file, and run takes a file that lists sites. For one site, use asrs score");
    }
    if name == "-" && std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        bail!("name a file that lists sites, or pipe a list in");
    }
    let file = TextFile::read(path, LIST_LIMIT)?;
    let SiteList { entries, bad_rows } = SiteList::parse(&file.text);
    for row in bad_rows.iter().take(BAD_ROWS_SHOWN) {
        note(&format!("{}: line {} is skipped: {}", file.name, row.line, row.cause));
    }
    if bad_rows.len() > BAD_ROWS_SHOWN {
        note(&format!("{}: {} more lines are skipped", file.name, bad_rows.len() - BAD_ROWS_SHOWN));
    }
    if entries.is_empty() {
        bail!("{} lists no site. Put one on each line, or in a column headed domain, site or url", file.name);
    }
    Ok(entries)
}
