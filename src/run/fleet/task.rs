//! What Temporal carries to a worker about one site, and back.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::run::connectivity::LiveSite;

/// A worker that is silent for this long is dead, and its sites go to the others.
pub(super) const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(30);
pub(super) const HEARTBEAT: Duration = HEARTBEAT_TIMEOUT.checked_div(6).unwrap();

/// Names one site of one run.
#[derive(Clone, Serialize, Deserialize)]
pub struct SiteTask {
    pub run: String,
    pub position: u32,
    /// Sites that have answered other workers, by which a new one can test its own network.
    pub live_sites: Vec<LiveSite>,
    /// The checks whose falls are to be confirmed.
    #[serde(default)]
    pub falls: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskResult {
    /// The recording is in the exchange.
    Gathered { live_sites: Vec<LiveSite> },
    /// So is this one, but no site has yet answered the worker, so the silence may be its own.
    Silent { offline: Option<String> },
    /// The worker cannot work on this run at all.
    Refused(String),
    /// Every attempt failed, the last for this cause.
    GivenUp(String),
}
