//! A budget for the bytes of pages that are in memory, shared by all the sites that are being probed.
//!
//! A site holds its pages until it ends, so the sites that began first must always be able to go on.
//! The oldest is never held up, the next few may use the whole budget, and the rest only two thirds of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use futures::channel::oneshot;
use parking_lot::Mutex;

/// The sites that may use the whole budget.
const SENIORS: usize = 8;
/// What a body is expected to weigh before any has been seen.
const FIRST_ESTIMATE: usize = 1 << 20;
/// The estimate is an average of about this many recent bodies.
const ESTIMATE_SPAN: usize = 16;

/// Clones share the budget.
#[derive(Clone)]
pub struct MemoryBudget(Arc<Mutex<Usage>>);

struct Usage {
    limit: usize,
    used: usize,
    estimate: usize,
    /// The numbers of the open shares. A lower one is older.
    shares: BTreeSet<u64>,
    waiting: BTreeMap<Want, oneshot::Sender<Charge>>,
    last_number: u64,
}

/// A wait for bytes. The order is that in which waits are served.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Want {
    /// A body that has begun to arrive goes ahead of any request that has not left.
    is_unsent: bool,
    share: u64,
    number: u64,
    bytes: usize,
}

/// One site's place in the budget.
pub struct MemoryShare {
    budget: MemoryBudget,
    number: u64,
}

/// Bytes that count against the budget until this is dropped.
pub struct Charge {
    budget: MemoryBudget,
    share: u64,
    bytes: usize,
}

impl MemoryBudget {
    /// A budget of `limit` bytes.
    pub fn new(limit: usize) -> Self {
        let usage = Usage {
            limit,
            used: 0,
            estimate: FIRST_ESTIMATE,
            shares: BTreeSet::new(),
            waiting: BTreeMap::new(),
            last_number: 0,
        };
        Self(Arc::new(Mutex::new(usage)))
    }

    /// A share that is younger than all the others.
    pub fn share(&self) -> MemoryShare {
        let mut usage = self.0.lock();
        let number = usage.next_number();
        usage.shares.insert(number);
        MemoryShare { budget: self.clone(), number }
    }

    fn want(&self, share: u64, bytes: usize, is_unsent: bool) -> oneshot::Receiver<Charge> {
        let (sender, granted) = oneshot::channel();
        self.update(|usage| {
            let want = Want { is_unsent, share, number: usage.next_number(), bytes };
            usage.waiting.insert(want, sender);
        });
        granted
    }

    /// Makes a change, and then serves the waits that fit.
    fn update(&self, change: impl FnOnce(&mut Usage)) {
        let mut usage = self.0.lock();
        change(&mut usage);
        let granted = usage.grant();
        drop(usage);
        for (Want { share, bytes, .. }, sender) in granted {
            // A charge that nobody waits for any more frees itself.
            drop(sender.send(Charge { budget: self.clone(), share, bytes }));
        }
    }
}

impl Usage {
    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn grant(&mut self) -> Vec<(Want, oneshot::Sender<Charge>)> {
        let mut fitting = Vec::new();
        for want in self.waiting.keys() {
            let older = self.shares.range(..want.share).take(SENIORS).count();
            let limit = match older {
                0 => usize::MAX,
                SENIORS if want.is_unsent => self.limit / 3 * 2,
                _ => self.limit,
            };
            if self.used + want.bytes <= limit {
                self.used += want.bytes;
                fitting.push(*want);
            } else if want.is_unsent {
                break;
            }
        }
        fitting.into_iter().filter_map(|want| self.waiting.remove_entry(&want)).collect()
    }
}

impl MemoryShare {
    /// Waits until there is room for the answer to one more request.
    pub async fn reserve(&self) -> Charge {
        let estimate = self.budget.0.lock().estimate;
        self.budget.want(self.number, estimate, true).await.expect("a wait ends only by being served")
    }
}

impl Drop for MemoryShare {
    fn drop(&mut self) {
        self.budget.update(|usage| {
            usage.shares.remove(&self.number);
            usage.waiting.retain(|want, _| want.share != self.number);
        });
    }
}

impl Charge {
    /// Waits until the charge covers `bytes`. Calls `before_waiting` if there is no room yet.
    pub async fn cover(&mut self, bytes: usize, before_waiting: impl FnOnce()) {
        if bytes <= self.bytes {
            return;
        }
        let mut granted = self.budget.want(self.share, bytes - self.bytes, false);
        let mut more = match granted.try_recv() {
            Ok(Some(more)) => more,
            _ => {
                before_waiting();
                granted.await.expect("a wait ends only by being served")
            }
        };
        self.bytes += std::mem::take(&mut more.bytes);
    }

    /// Charges for just this body, until the last copy of it is dropped, in a crawl or in the store's queue.
    pub fn attach(mut self, mut body: Vec<u8>) -> Bytes {
        body.shrink_to_fit();
        let reserved = std::mem::replace(&mut self.bytes, body.len());
        self.budget.update(|usage| {
            usage.used = usage.used - reserved + body.len();
            usage.estimate = (usage.estimate * (ESTIMATE_SPAN - 1) + body.len()) / ESTIMATE_SPAN;
        });
        Bytes::from_owner(ChargedBody { body, _charge: self })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.budget.update(|usage| usage.used -= self.bytes);
        }
    }
}

struct ChargedBody {
    body: Vec<u8>,
    _charge: Charge,
}

impl AsRef<[u8]> for ChargedBody {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures::future::join_all;
    use proptest::prelude::*;

    use super::*;

    const LIMIT: usize = 4 * FIRST_ESTIMATE;

    /// Fetches pages of these sizes, and holds them all to the end, as a crawl does.
    async fn crawl(budget: &MemoryBudget, sizes: &[usize], peak: &Cell<usize>) {
        let share = budget.share();
        let fetch = async |size: &usize| {
            let mut charge = share.reserve().await;
            tokio::task::yield_now().await;
            charge.cover(*size, || {}).await;
            peak.set(peak.get().max(budget.0.lock().used));
            charge.attach(vec![0; *size])
        };
        join_all(sizes.iter().map(fetch)).await;
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 16, ..crate::seeded() })]

        #[test]
        fn every_site_ends_and_only_the_oldest_passes_the_limit(
            sites in prop::collection::vec(prop::collection::vec(0..2 * FIRST_ESTIMATE, 0..4), 1..25),
        ) {
            let budget = MemoryBudget::new(LIMIT);
            let peak = Cell::new(0);
            futures::executor::block_on(join_all(sites.iter().map(|sizes| crawl(&budget, sizes, &peak))));
            prop_assert!(peak.get() <= LIMIT + 3 * 2 * FIRST_ESTIMATE);
            prop_assert_eq!(budget.0.lock().used, 0);
        }
    }

    #[tokio::test]
    async fn a_body_is_charged_until_its_last_copy_goes() {
        let budget = MemoryBudget::new(LIMIT);
        let body = budget.share().reserve().await.attach(vec![0; 1000]);
        let copy = body.clone();
        drop(body);
        assert_eq!(budget.0.lock().used, 1000);
        drop(copy);
        assert_eq!(budget.0.lock().used, 0);
    }
}
