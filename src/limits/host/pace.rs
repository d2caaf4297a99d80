//! The pace that one host allows, learned from its 429 answers.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::Instant;

/// The gap between requests after a host's first 429.
const FIRST_GAP: Duration = Duration::from_millis(250);
const LONGEST_GAP: Duration = Duration::from_secs(2);
/// Each answer that is served shortens the gap by this share, and a gap under the shortest is dropped.
const RECOVERY: f64 = 0.02;
const SHORTEST_GAP: Duration = Duration::from_millis(20);
/// How long a host is left alone after a 429 that does not say.
const USUAL_PAUSE: Duration = Duration::from_secs(1);
/// A longer wait is not sat out, and the request is not sent again.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A host that serves nothing through this many pauses is refusing us, and not our pace.
const MOST_FRUITLESS_PAUSES: u32 = 4;
/// How long an idle host's pace is remembered.
const MEMORY: Duration = Duration::from_secs(3600);
const MOST_REFUSED_ADDRESSES: usize = 256;

/// The default is no limit.
#[derive(Default)]
pub(super) struct HostPace {
    gap: Duration,
    /// When the next request may leave.
    next: Option<Instant>,
    paused_at: Option<Instant>,
    fruitless_pauses: u32,
    /// An address that is refused over and over says nothing more about the pace.
    refused: HashSet<String>,
}

impl HostPace {
    /// Lets a request leave now, or gives the time at which to ask again.
    pub fn take(&mut self, now: Instant) -> Result<(), Instant> {
        if let Some(next) = self.next.filter(|next| *next > now) {
            return Err(next);
        }
        self.next = Some(now + self.gap);
        Ok(())
    }

    pub fn served(&mut self, address: &str) {
        self.fruitless_pauses = 0;
        self.refused.remove(address);
        self.gap = Some(self.gap.mul_f64(1.0 - RECOVERY)).filter(|gap| *gap >= SHORTEST_GAP).unwrap_or_default();
    }

    /// Takes in a 429, and says whether the request is worth sending again.
    pub fn refused(&mut self, address: &str, sent_at: Instant, now: Instant, told: Option<Duration>) -> bool {
        if self.fruitless_pauses >= MOST_FRUITLESS_PAUSES {
            return false;
        }
        if self.refused.len() >= MOST_REFUSED_ADDRESSES {
            self.refused.clear();
        }
        let is_new_address = self.refused.insert(address.to_owned());
        // The requests that were in flight together count as one.
        if self.paused_at.is_none_or(|paused_at| sent_at > paused_at) {
            if is_new_address && self.fruitless_pauses == 0 {
                self.gap = (self.gap * 2).clamp(FIRST_GAP, LONGEST_GAP);
            }
            self.fruitless_pauses += 1;
            self.paused_at = Some(now);
        }
        let can_wait = told.is_none_or(|told| told <= LONGEST_PAUSE);
        let pause = told.filter(|_| can_wait).unwrap_or(USUAL_PAUSE).max(self.gap);
        self.next = self.next.max(Some(now + pause));
        can_wait
    }

    pub fn is_worth_keeping(&self, now: Instant) -> bool {
        self.paused_at.is_some() && self.next.is_some_and(|next| now < next + MEMORY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(1);

    /// Sends 100 requests to a token bucket, one after another. Gives each one's refusals, and the seconds taken.
    fn refusals_by(per_second: f64, burst: f64) -> (Vec<u32>, f64) {
        let start = Instant::now();
        let mut now = start;
        let mut pace = HostPace::default();
        let mut tokens = burst;
        let send = |number: u32| {
            for refusals in 0.. {
                let before = now;
                now += TICK;
                while let Err(next) = pace.take(now) {
                    now = next;
                }
                tokens = burst.min(tokens + (now - before).as_secs_f64() * per_second);
                if tokens >= 1.0 {
                    tokens -= 1.0;
                    pace.served(&number.to_string());
                    return refusals;
                }
                assert!(pace.refused(&number.to_string(), now, now, None));
            }
            unreachable!()
        };
        let refusals = (0..100).map(send).collect();
        (refusals, (now - start).as_secs_f64())
    }

    #[test]
    fn a_limit_is_learned_and_mostly_filled() {
        for (per_second, burst) in [(3.0, 5.0), (1.0, 1.0), (0.6, 2.0)] {
            let (refusals, seconds) = refusals_by(per_second, burst);
            assert!(refusals.iter().all(|count| *count <= 2), "{refusals:?}");
            assert!(refusals.iter().sum::<u32>() <= 10, "{refusals:?}");
            assert!(seconds * per_second <= 160.0, "{seconds} seconds at {per_second}");
        }
        assert_eq!(refusals_by(2000.0, 5.0), (vec![0; 100], 0.1));
    }

    #[test]
    fn an_address_that_is_always_refused_slows_the_host_once() {
        let mut now = Instant::now();
        let mut pace = HostPace::default();
        for _ in 0..6 {
            now += LONGEST_PAUSE;
            assert!(pace.refused("/paid", now, now, None));
            pace.served("/");
        }
        assert!(pace.gap <= FIRST_GAP);
    }

    #[test]
    fn a_host_that_serves_nothing_or_asks_for_a_long_wait_is_not_asked_again() {
        let mut now = Instant::now();
        let mut pace = HostPace::default();
        let worth_asking = (0..6).map(|number| {
            now += LONGEST_PAUSE;
            pace.refused(&number.to_string(), now, now, None)
        });
        assert_eq!(worth_asking.collect::<Vec<_>>(), [true, true, true, true, false, false]);
        assert!(!HostPace::default().refused("/", now, now, Some(2 * LONGEST_PAUSE)));
    }
}
