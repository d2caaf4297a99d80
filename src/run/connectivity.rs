//! Telling a dead site from a dead network, without asking any host that the user did not list.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::record::{Request, Site};
use crate::store::JobLog;
use crate::web::{Contact, Web};

const LIVE_SITES_KEPT: usize = 3;
/// How long one answer speaks for the network.
const FRESH: Duration = Duration::from_secs(2);
/// The waits before each round of control requests. A live site can drop one by chance.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(2)];

/// Remembers the last few sites that answered.
#[derive(Default)]
pub(super) struct ConnectivityCheck {
    live_sites: Mutex<VecDeque<LiveSite>>,
    /// When the network was last found to be down. The lock keeps checks to one at a time.
    found_down: tokio::sync::Mutex<Option<Instant>>,
}

/// A site, and a request that it is known to answer. It may drop others, such as those of another user agent.
#[derive(Clone, Serialize, Deserialize)]
pub struct LiveSite {
    site: Site,
    request: Request,
}

/// What a site's probes say of our own network.
pub(super) enum Connectivity {
    Up,
    Down,
    /// The site was silent, and no other has answered yet.
    Unproven,
}

impl ConnectivityCheck {
    pub fn has_heard_a_site(&self) -> bool {
        !self.live_sites.lock().is_empty()
    }

    pub fn live_sites(&self) -> Vec<LiveSite> {
        self.live_sites.lock().iter().cloned().collect()
    }

    /// Takes sites that answered another machine, if none has answered this one.
    #[cfg(feature = "temporal")]
    pub fn adopt(&self, others: Vec<LiveSite>) {
        let mut sites = self.live_sites.lock();
        if sites.is_empty() {
            sites.extend(others.into_iter().take(LIVE_SITES_KEPT));
        }
    }

    pub async fn assess(&self, site: &Site, contact: &Contact, web: &Arc<Web>, log: &JobLog) -> Connectivity {
        if let Some(request) = &contact.answered {
            let mut sites = self.live_sites.lock();
            sites.push_front(LiveSite { site: site.clone(), request: request.clone() });
            sites.truncate(LIVE_SITES_KEPT);
            if contact.offline.is_none() {
                return Connectivity::Up;
            }
        }
        if !self.has_heard_a_site() {
            return Connectivity::Unproven;
        }
        let since = Instant::now();
        let mut found_down = self.found_down.lock().await;
        for pause in PAUSES {
            if web.has_heard_since(since) {
                return Connectivity::Up;
            }
            if found_down.is_some_and(|at| at.elapsed() < FRESH) {
                return Connectivity::Down;
            }
            sleep(pause).await;
            self.ask_live_sites(web, log, since).await;
        }
        if web.has_heard_since(since) {
            return Connectivity::Up;
        }
        *found_down = Some(Instant::now());
        Connectivity::Down
    }

    /// Stops at the first answer.
    async fn ask_live_sites(&self, web: &Arc<Web>, log: &JobLog, since: Instant) {
        let ask = |LiveSite { site, request }| {
            let client = web.client(&site, log.clone());
            async move { client.control_as(&request.url, request.agent).await }
        };
        let mut asked: FuturesUnordered<_> = self.live_sites().into_iter().map(ask).collect();
        while asked.next().await.is_some() && !web.has_heard_since(since) {}
    }
}
