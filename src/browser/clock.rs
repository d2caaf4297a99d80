//! Time limits for a page, which count only the time that the page could use.
//!
//! Time in which its work stood waiting for a processor is given back, and so is time in which we held one of its
//! requests or were paused ourselves. A busy computer makes a session slower, but does not change what it sees.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::performance;
use futures::FutureExt;

use super::tab::Tab;

const TICK: Duration = Duration::from_millis(100);
/// However starved a page is, this share of each tick counts, so that every wait ends.
const LEAST_SHARE: f64 = 0.02;

/// The time that a tab has had, over several waits.
pub(super) struct PageClock<'a> {
    tab: &'a Tab,
    used: Duration,
}

/// How long a page's main thread has been kept from a processor, in all.
#[derive(Clone, Copy)]
struct Sample {
    starved: Duration,
    interruptions: u64,
}

impl<'a> PageClock<'a> {
    pub fn new(tab: &'a Tab) -> Self {
        Self { tab, used: Duration::ZERO }
    }

    pub fn used(&self) -> Duration {
        self.used
    }

    /// Waits for `work`, and gives nothing if the clock reaches `limit` first.
    pub async fn until<T>(&mut self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            result = work => Some(result),
            () = self.run_to(limit) => None,
        }
    }

    async fn run_to(&mut self, limit: Duration) {
        let tab = self.tab;
        let mut asking = None;
        let mut last: Option<Sample> = None;
        // The time since the last sample, which the next one may give back.
        let mut unsampled = Duration::ZERO;
        while self.used < limit {
            // A tick that ends late still counts as one tick.
            tokio::time::sleep(TICK).await;
            if tab.state().held == 0 {
                self.used += TICK;
                unsampled += TICK;
            }
            let Some(answer) = asking.get_or_insert_with(|| sample(tab).boxed()).now_or_never() else { continue };
            if let (Some(last), Some(now)) = (last, answer) {
                self.used -= now.given_back(last, unsampled);
            }
            last = answer;
            unsampled = Duration::ZERO;
            asking = None;
        }
    }
}

impl Sample {
    fn given_back(self, last: Self, counted: Duration) -> Duration {
        if self.interruptions != last.interruptions {
            return Duration::ZERO;
        }
        self.starved.saturating_sub(last.starved).min(counted.mul_f64(1.0 - LEAST_SHARE))
    }
}

/// Chromium answers this even in the middle of a script. Nothing if the page is between documents.
async fn sample(tab: &Tab) -> Option<Sample> {
    let metrics = tab.call(performance::GetMetricsParams::default()).await.ok()?.metrics;
    let seconds = |name: &str| metrics.iter().find(|metric| metric.name == name).map(|metric| metric.value);
    let starved = Duration::try_from_secs_f64(seconds("TaskDuration")? - seconds("ThreadTime")?).unwrap_or_default();
    Some(Sample { starved, interruptions: tab.state().interruptions })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(starved_millis: u64, interruptions: u64) -> Sample {
        Sample { starved: Duration::from_millis(starved_millis), interruptions }
    }

    #[test]
    fn time_without_a_processor_is_given_back_but_never_all_of_it() {
        let second = Duration::from_secs(1);
        assert_eq!(after(700, 0).given_back(after(100, 0), second), Duration::from_millis(600));
        assert!(after(9000, 0).given_back(after(0, 0), second) < second);
    }

    #[test]
    fn time_behind_the_pages_own_dialogs_is_not() {
        assert_eq!(after(700, 3).given_back(after(0, 0), Duration::from_secs(1)), Duration::ZERO);
    }
}
