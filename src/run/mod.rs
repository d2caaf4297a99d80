//! Doing a run: its entries side by side, and each entry's jobs through one scheduler.
//!
//! A job is one file in `jobs/`, which names what it depends on and whether it may be repeated.
//! `site.rs`, `agent.rs` and `reask.rs` list the jobs of their kind of entry, and a fleet's workers
//! run the same lists.

mod admission;
mod agent;
mod claims;
mod connectivity;
mod entry;
mod error;
mod estimate;
#[cfg(feature = "temporal")]
pub(crate) mod fleet;
pub(crate) mod history;
mod jobs;
mod judge;
mod one_site;
mod options;
mod panel_runtime;
mod reask;
mod remote;
mod reports;
mod reuse;
mod runner;
mod scheduler;
mod site;
mod watcher;

pub use error::RunError;
pub(crate) use estimate::{Estimate, MemberEstimate, PlannedSite};
pub(crate) use judge::{judge, judge_labelled, rubric_for};
pub use one_site::{ScoreError, score_site};
pub use options::{DEFAULT_TASK, Options, PanelOptions};
pub(crate) use reask::ParentRecording;
pub use reports::Reports;
pub use runner::{Runner, Start};
pub use watcher::Watcher;

pub use crate::gather::Fault;
