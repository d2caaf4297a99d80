//! `asrs prune`: frees old recordings, and keeps their reports.

use std::time::{Duration, SystemTime};

use super::output::{Format, ListingArgs, Pages};
use crate::config::values::age;
use crate::store::{Pruned, Store};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Free the recordings and saved pages of runs that began longer ago than this, such as 12h, 30d or 8weeks
    #[arg(long, value_name = "AGE", default_value = "30d", value_parser = age)]
    older_than: Duration,
    #[command(flatten)]
    output: ListingArgs,
}

pub fn run(Args { older_than, output }: Args) -> anyhow::Result<()> {
    let cutoff =
        SystemTime::now().checked_sub(older_than).and_then(|time| time.try_into().ok()).unwrap_or(jiff::Timestamp::MIN);
    let store = Store::open_for_pruning(&output.store.out)?;
    let Pruned { runs, bytes } = store.prune(cutoff)?;
    let bytes = bytes + Pages::prune(&store)?;
    output.format.print(&match output.format {
        Format::Json => format!("{}\n", serde_json::json!({"runs": runs, "bytes": bytes})),
        _ => format!("Freed {:.1} MB from {runs} run(s). Their reports are kept.\n", bytes as f64 / 1e6),
    })
}
