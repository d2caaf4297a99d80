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
    pub clients: ModelClients,
    /// Absent when no member shops in our browser.
    pub browser: Option<Browser>,
    /// One queue for each provider, so that a slow one holds up no other.
    queues: HashMap<String, Semaphore>,
}

impl PanelRuntime {
    /// `spent` is what the run has used of its budget. Nothing is sent to a site or a model.
    pub fn new(options: PanelOptions, spent: f64, watcher: &Arc<dyn Watcher>) -> Result<Self, RunError> {
        let watcher = watcher.clone();
        let notify: Notify = Arc::new(move |notice| watcher.notice(notice));
        let budget = Budget::new(options.budget, spent);
        let clients = ModelClients::new(&options.panel, budget, &notify)?;

        let sharers =
            clients.iter().filter(|client| browses(client)).map(ModelClient::provider).unique().count().max(1);
        let width = options.sessions.map_or_else(|| queue_width(sharers), |total| total.get() / sharers);
        let queue = |client: &ModelClient| (client.provider().to_owned(), Semaphore::new(width.clamp(1, 4096)));
        let queues = clients.iter().map(queue).collect();
        Ok(Self { options, clients, browser: None, queues })
    }

    /// Starts Chromium, if a member shops in it.
    pub async fn with_browser(mut self, web: &Arc<Web>) -> Result<Self, RunError> {
        if self.clients.iter().any(browses) {
            let program = browser::find(self.options.chromium.as_deref())?;
            self.browser.insert(Browser::new(program, web.clone(), self.options.screenshots)).start().await?;
        }
        Ok(self)
    }

    /// Turns are given in the order asked for, so the sites that began first finish first.
    pub async fn turn(&self, client: &ModelClient) -> SemaphorePermit<'_> {
        self.queues[client.provider()].acquire().await.expect("queues are never closed")
    }
}

fn browses(client: &ModelClient) -> bool {
    client.member().api != Api::Command && client.member().roles.contains(&Role::Shopper)
}

fn queue_width(sharers: usize) -> usize {
    let Ok(mut system) = sysinfo::System::new() else { return SESSIONS_PER_CORE / sharers };
    system.refresh_memory();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let by_memory = (system.available_memory().min(in_container) / BYTES_PER_SESSION) as usize;
    let by_cores = SESSIONS_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from);
    (by_cores / sharers).max(SESSIONS_PER_CORE).min(by_memory / sharers)
}
