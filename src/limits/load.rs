//! Admitting work as fast as the machine can take it.

use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::sleep;

use super::machine;

/// How often waiting work looks at the machine again.
const POLL: Duration = Duration::from_millis(25);

/// Lets a few pieces of work run whatever the load, and more while the machine has room.
pub struct LoadGate {
    always: usize,
    most: usize,
    /// How long new work takes to show in the load.
    spacing: Duration,
    places: Semaphore,
    /// Held by the work that is next, so that the order of arrival is kept.
    next: Mutex<()>,
}

impl LoadGate {
    /// `always` may run on a busy machine, and up to `most` on one with room, begun `spacing` apart.
    pub fn new(always: usize, most: usize, spacing: Duration) -> Self {
        let most = most.clamp(1, Semaphore::MAX_PERMITS);
        Self { always: always.max(1), most, spacing, places: Semaphore::new(most), next: Mutex::default() }
    }

    /// Waits for a place, which is kept until the permit is dropped.
    pub async fn enter(&self) -> SemaphorePermit<'_> {
        self.enter_unless(machine::is_strained).await
    }

    async fn enter_unless(&self, is_strained: impl Fn() -> bool) -> SemaphorePermit<'_> {
        let _next = self.next.lock().await;
        let place = self.places.acquire().await.expect("gates are never closed");
        let is_extra = || self.most - self.places.available_permits() > self.always;
        if is_extra() && !self.spacing.is_zero() {
            sleep(self.spacing).await;
        }
        while is_extra() && is_strained() {
            sleep(POLL).await;
        }
        place
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_busy_machine_runs_only_a_few_and_an_idle_one_the_most() {
        let gate = LoadGate::new(2, 4, Duration::ZERO);
        let admitted = |strained: bool| {
            std::iter::from_fn(|| gate.enter_unless(move || strained).now_or_never()).collect::<Vec<_>>().len()
        };
        assert_eq!(admitted(true), 2);
        assert_eq!(admitted(false), 4);
    }

    #[tokio::test]
    async fn work_on_a_busy_machine_begins_when_other_work_ends() {
        let gate = LoadGate::new(1, 4, Duration::ZERO);
        let first = gate.enter_unless(|| true).await;
        let mut second = std::pin::pin!(gate.enter_unless(|| true));
        assert!(second.as_mut().now_or_never().is_none());
        drop(first);
        drop(second.await);
    }
}
