//! Time limits that count only the time in which we could have heard an answer.
//!
//! A wait is cut into short slices, and a slice that ends late counts at its intended length. So a
//! paused process or a starved runtime is never taken for the other side's silence.

use std::time::Duration;

use tokio::time::Instant;

/// The most that one pause of ours can take from a limit.
const SLICE: Duration = Duration::from_millis(100);

/// A time limit that several waits share. Time between the waits is not counted.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    limit: Duration,
    used: Duration,
}

impl Deadline {
    /// A limit of which nothing is used yet.
    pub fn new(limit: Duration) -> Self {
        Self { limit, used: Duration::ZERO }
    }

    /// The time that the waits so far have taken.
    pub fn used(&self) -> Duration {
        self.used
    }

    /// Waits for `work`, and gives nothing if the limit is reached first.
    pub async fn within<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(work);
        loop {
            let slice = self.limit.saturating_sub(self.used).min(SLICE);
            let began = Instant::now();
            let result = tokio::time::timeout(slice, &mut work).await;
            self.used += began.elapsed().min(slice);
            if result.is_ok() || self.used >= self.limit {
                return result.ok();
            }
        }
    }
}

/// Waits for `work`, and gives nothing if it takes longer than `limit`.
pub async fn timeout<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    Deadline::new(limit).within(work).await
}

/// Waits for `work`, and gives the time that it took without our own pauses.
pub async fn timed<T>(work: impl Future<Output = T>) -> (T, Duration) {
    let mut clock = Deadline::new(Duration::MAX);
    let result = clock.within(work).await.expect("there is no limit to reach");
    (result, clock.used())
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use tokio::time::sleep;

    use super::*;

    #[tokio::test]
    async fn waits_share_the_limit_and_the_time_between_them_is_free() {
        let mut deadline = Deadline::new(3 * SLICE);
        assert_eq!(deadline.within(sleep(SLICE / 2)).await, Some(()));
        let used = deadline.used();
        sleep(SLICE).await;
        assert_eq!(deadline.used(), used);
        assert_eq!(deadline.within(pending::<()>()).await, None);
        assert_eq!(deadline.used(), 3 * SLICE);
    }

    #[tokio::test]
    async fn a_pause_of_ours_is_not_counted() {
        let answer_after_a_pause = || async {
            std::thread::sleep(5 * SLICE);
            sleep(SLICE / 10).await;
        };
        assert_eq!(timeout(3 * SLICE, answer_after_a_pause()).await, Some(()));
        assert!(timed(answer_after_a_pause()).await.1 <= 2 * SLICE);
    }
}
