//! A panel made ready to work: its members, the browser, and each provider's share of the sessions.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{PanelOptions, RunError, Watcher};
use crate::browser::{self, Browser};
use crate::limits::Budget;
use crate::models::{ModelClient, ModelClients, Notify};
use crate::record::{Api, Role};
use crate::web::Web;

/// What one session on a heavy real page may take.
const BYTES_PER_SESSION: u64 = 300 << 20;
/// Sessions mostly wait for a model. With many more than this, pages miss their deadlines.
const SESSIONS_PER_CORE: usize = 16;

pub(super) struct PanelRuntime {
    pub options: PanelOptions,
    pub seats: ModelClients,
    /// Absent when no member shops in our browser.
    pub browser: Option<Browser>,
    /// One queue for each provider, so that a slow one holds up no other.
    lanes: HashMap<String, Semaphore>,
}

impl PanelRuntime {
    /// `spent` is what the run has used of its budget. Nothing is sent to a site or a model.
    pub async fn assemble(
        options: PanelOptions,
        spent: f64,
        web: &Arc<Web>,
        watcher: &Arc<dyn Watcher>,
    ) -> Result<Self, RunError> {
        let watcher = watcher.clone();
        let notify: Notify = Arc::new(move |notice| watcher.notice(notice));
        let budget = Budget::new(options.budget, spent);
        let seats = ModelClients::new(&options.panel, budget, &notify)?;

        let browses =
            |seat: &&ModelClient| seat.member().api != Api::Command && seat.member().roles.contains(&Role::Shopper);
        let sharers = seats.iter().filter(browses).map(ModelClient::provider).unique().count();
        let mut browser = None;
        if sharers > 0 {
            browser
                .insert(Browser::new(browser::find(options.chromium.as_deref())?, web.clone(), options.screenshots))
                .start()
                .await?;
        }
        let width = options.sessions.map_or_else(|| lane_width(sharers.max(1)), |total| total.get() / sharers.max(1));
        let lanes =
            seats.iter().map(|seat| (seat.provider().to_owned(), Semaphore::new(width.clamp(1, 4096)))).collect();
        Ok(Self { options, seats, browser, lanes })
    }

    /// Turns are given in the order asked for, so the sites that began first finish first.
    pub async fn turn(&self, seat: &ModelClient) -> SemaphorePermit<'_> {
        self.lanes[seat.provider()].acquire().await.expect("lanes are never closed")
    }
}

fn lane_width(sharers: usize) -> usize {
    let Ok(mut system) = sysinfo::System::new() else { return SESSIONS_PER_CORE / sharers };
    system.refresh_memory();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let by_memory = (system.available_memory().min(in_container) / BYTES_PER_SESSION) as usize;
    let by_cores = SESSIONS_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from);
    (by_cores / sharers).max(SESSIONS_PER_CORE).min(by_memory / sharers)
}
