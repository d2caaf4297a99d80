//! Telling a dead site from a dead network, without asking any host that the user did not list.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::record::Site;
use crate::store::JobLog;
use crate::web::{Contact, Web};

const LIVE_SITES_KEPT: usize = 3;
/// How long one control request speaks for the network.
const FRESH: Duration = Duration::from_secs(2);

/// Remembers the last few sites that answered.
#[derive(Default)]
pub(super) struct ConnectivityCheck {
    sites: Mutex<VecDeque<Site>>,
    last_check: tokio::sync::Mutex<Option<(Instant, bool)>>,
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
        !self.sites.lock().is_empty()
    }

    pub fn live_sites(&self) -> Vec<Site> {
        self.sites.lock().iter().cloned().collect()
    }

    /// Takes sites that answered another machine, if none has answered this one.
    #[cfg(feature = "temporal")]
    pub fn adopt(&self, others: Vec<Site>) {
        let mut sites = self.sites.lock();
        if sites.is_empty() {
            sites.extend(others.into_iter().take(LIVE_SITES_KEPT));
        }
    }

    pub async fn assess(&self, site: &Site, contact: &Contact, web: &Arc<Web>, log: &JobLog) -> Connectivity {
        if contact.answered {
            let mut sites = self.sites.lock();
            sites.push_front(site.clone());
            sites.truncate(LIVE_SITES_KEPT);
            if contact.offline.is_none() {
                return Connectivity::Up;
            }
        }
        let sites = self.live_sites();
        if sites.is_empty() {
            return Connectivity::Unproven;
        }
        let mut last_check = self.last_check.lock().await;
        let up = match *last_check {
            Some((at, up)) if at.elapsed() < FRESH && contact.offline.is_none() => up,
            _ => {
                let answers = join_all(sites.iter().map(async |live_site| {
                    let client = web.client(live_site, log.clone());
                    client.control(live_site.url()).await;
                    client.contact().answered
                }));
                last_check.insert((Instant::now(), answers.await.contains(&true))).1
            }
        };
        if up { Connectivity::Up } else { Connectivity::Down }
    }
}
