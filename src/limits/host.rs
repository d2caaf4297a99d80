//! At most six requests in flight to a host, across all the sites that share it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub const IN_FLIGHT_PER_HOST: usize = 6;

#[derive(Default)]
pub struct HostGates(Mutex<HashMap<String, Weak<Semaphore>>>);

impl HostGates {
    /// Waits for a turn. Turns are given in the order asked for.
    pub async fn enter(&self, host: &str) -> OwnedSemaphorePermit {
        self.gate(host).acquire_owned().await.expect("gates are never closed")
    }

    fn gate(&self, host: &str) -> Arc<Semaphore> {
        let mut gates = self.0.lock();
        gates.get(host).and_then(Weak::upgrade).unwrap_or_else(|| {
            // Forgetting idle hosts before the table grows keeps memory flat on a long list.
            if gates.len() == gates.capacity() {
                gates.retain(|_, gate| gate.strong_count() > 0);
            }
            let gate = Arc::new(Semaphore::new(IN_FLIGHT_PER_HOST));
            gates.insert(host.to_owned(), Arc::downgrade(&gate));
            gate
        })
    }
}
