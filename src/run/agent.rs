//! The jobs of an agent: reading its files, then each member's review.

use std::sync::OnceLock;

use super::RunError;
use super::entry::{EntryRun, Gathered};
use super::jobs::{ReviewJob, SourceJob};
use super::scheduler::Scheduler;

pub(super) async fn gather(entry: &EntryRun, path: &str) -> Result<Gathered, RunError> {
    let request = &OnceLock::new();
    let scheduler = Scheduler::new(entry).await?;
    let mut round = scheduler.round();
    round.add(SourceJob { runner: &entry.runner, path, request });
    if let Some(panel) = &entry.runner.panel {
        for client in panel.clients.iter() {
            round.add(ReviewJob { panel, client, request });
        }
    }
    round.run().await?;
    Ok(Gathered::default())
}
