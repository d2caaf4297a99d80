//! A panel made ready to work: its members, the browser, and each member's share of the sessions.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{PanelOptions, RunError, Watcher, admission};
use crate::browser::{self, Browser};
use crate::limits::{Budget, LoadGate};
use crate::models::{ModelClient, ModelClients, Notify};
use crate::record::Role;
use crate::web::Web;

pub(super) struct PanelRuntime {
    pub options: PanelOptions,
    pub clients: ModelClients,
    /// Absent when no member shops in our browser.
    pub browser: Option<Browser>,
    /// By [`queue_name`].
    queues: HashMap<String, Queue>,
}

struct Queue {
    turns: Semaphore,
    tabs: LoadGate,
}

impl PanelRuntime {
    /// `spent` is what the run has used of its budget. Nothing is sent to a site or a model.
    pub fn new(options: PanelOptions, spent: f64, watcher: &Arc<dyn Watcher>) -> Result<Self, RunError> {
        let watcher = watcher.clone();
        let notify: Notify = Arc::new(move |notice| watcher.notice(notice));
        let budget = Budget::new(options.budget, spent).with_monthly_cap(options.monthly_budget);
        let clients = ModelClients::new(&options.panel, budget, &notify)?;

        let browsing = clients.iter().filter(|client| browses(client));
        let sharers = browsing.map(|client| queue_name(&options, client)).unique().count().max(1);
        let queue = |client: &ModelClient| {
            let turns = Semaphore::new(admission::provider_turns(sharers, options.sessions));
            (
                queue_name(&options, client).to_owned(),
                Queue { turns, tabs: admission::browser_gate(sharers, options.sessions) },
            )
        };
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
        self.queues[queue_name(&self.options, client)].turns.acquire().await.expect("queues are never closed")
    }

    /// Waits until this computer has room for a job that has its turn to open a browser tab.
    pub async fn room_for_tab(&self, client: &ModelClient) -> SemaphorePermit<'_> {
        self.queues[queue_name(&self.options, client)].tabs.enter().await
    }
}

/// Each member has a queue, so that a slow or scarce model holds up no other. A total that the user
/// chose may be too small to share out so far, and is shared between providers.
fn queue_name<'a>(options: &PanelOptions, client: &'a ModelClient) -> &'a str {
    if options.sessions.is_some() { client.provider() } else { &client.member().id }
}

/// Whether the member shops in our browser.
pub(super) fn browses(client: &ModelClient) -> bool {
    !client.member().is_hosted_agent() && client.member().roles.contains(&Role::Shopper)
}
