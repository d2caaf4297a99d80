//! One gate for each host, which all sites, probes and sessions share: six requests in flight, at its pace.

mod pace;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};
use url::Url;

use self::pace::HostPace;

/// As many as a browser sends.
pub const IN_FLIGHT_PER_HOST: usize = 6;

/// The gates of the hosts that are in use, or whose pace is known.
#[derive(Default)]
pub struct HostGates(Mutex<HashMap<String, Arc<HostGate>>>);

struct HostGate {
    in_flight: Arc<Semaphore>,
    /// Keeps the requests that wait for the pace in the order that they came.
    queue: tokio::sync::Mutex<()>,
    pace: Mutex<HostPace>,
}

impl HostGates {
    /// Waits until fewer than six requests are in flight. Turns are given in the order asked for.
    pub async fn enter(&self, url: &Url) -> OwnedSemaphorePermit {
        self.gate(url).in_flight.clone().acquire_owned().await.expect("gates are never closed")
    }

    /// Waits until the host's pace lets one more request leave, and gives that time.
    pub async fn pace(&self, url: &Url) -> Instant {
        let gate = self.gate(url);
        let _first_in_queue = gate.queue.lock().await;
        loop {
            let now = Instant::now();
            let Err(next) = gate.pace.lock().take(now) else { return now };
            sleep_until(next).await;
        }
    }

    /// Notes an answer that is not a 429.
    pub fn served(&self, url: &Url) {
        self.gate(url).pace.lock().served(url.as_str());
    }

    /// Notes a 429 and the wait that it asked for. Says whether the request is worth sending again.
    pub fn refused(&self, url: &Url, sent_at: Instant, told: Option<Duration>) -> bool {
        tracing::debug!(host = url.host_str(), "the host asks us to slow down");
        self.gate(url).pace.lock().refused(url.as_str(), sent_at, Instant::now(), told)
    }

    fn gate(&self, url: &Url) -> Arc<HostGate> {
        let host = url.host_str().unwrap_or_default();
        let mut gates = self.0.lock();
        if let Some(gate) = gates.get(host) {
            return gate.clone();
        }
        // Forgetting idle hosts before the table grows keeps memory flat on a long list.
        if gates.len() == gates.capacity() {
            let now = Instant::now();
            let is_in_use =
                |gate: &Arc<HostGate>| Arc::strong_count(gate) > 1 || Arc::strong_count(&gate.in_flight) > 1;
            gates.retain(|_, gate| is_in_use(gate) || gate.pace.lock().is_worth_keeping(now));
            let kept = gates.len();
            gates.reserve(kept);
        }
        let in_flight = Arc::new(Semaphore::new(IN_FLIGHT_PER_HOST));
        let gate = HostGate { in_flight, queue: Default::default(), pace: Default::default() };
        gates.entry(host.to_owned()).or_insert(Arc::new(gate)).clone()
    }
}
