//! `asrs run`: every site in a list.

use std::path::PathBuf;

use super::drive::Drive;
use super::output::Shape;
use super::scoring::ScoringArgs;
use super::worker::{FleetArgs, submit_to};
use crate::run::Start;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A project file; a text, CSV, TSV or .xlsx file of sites; or - for standard input
    #[arg(default_value = "-")]
    list: PathBuf,
    /// Continue the latest run of this list and these options, redoing only what failed, did not finish or got no score
    #[arg(long, conflicts_with = "dry_run")]
    resume: bool,
    #[command(flatten)]
    scoring: ScoringArgs,
    #[command(flatten, next_help_heading = "Many machines")]
    fleet: FleetArgs,
}

pub async fn run(Args { list, resume, mut scoring, fleet }: Args) -> anyhow::Result<u8> {
    let entries = super::sites::read(&list, &mut scoring)?;
    let mut options = scoring.options()?;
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
