//! The arithmetic of rate limits, which one process and a fleet both use.
//!
//! A call takes up some time of each quota. The next may leave when every quota has paid for those before it.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::panel::Limits;
use crate::record::Headers;

/// Network jitter bunches calls, so the pace stays this far inside a stated limit.
const HEADROOM: f64 = 0.98;
/// No call takes more of a quota than this, so that an absurd token count cannot stall a run.
const LONGEST_SHARE: Duration = Duration::from_secs(600);

/// The tokens of one call that count toward rate limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub input: u64,
    pub output: u64,
}

/// The time that one unit takes of each quota. It is zero where no limit is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    request: Duration,
    token: Duration,
    input_token: Duration,
    output_token: Duration,
}

impl Pace {
    /// The pace that a panel file declares.
    pub fn declared(limits: Limits) -> Self {
        Self {
            request: interval(limits.requests_per_minute),
            token: interval(limits.tokens_per_minute),
            ..Self::default()
        }
    }

    /// The pace that a reply's headers state for the model that was called.
    pub fn stated(headers: &Headers) -> Self {
        let stated = |name| interval(headers.get(name).and_then(|limit| limit.trim().parse().ok()));
        Self {
            request: stated("x-ratelimit-limit-requests").max(stated("anthropic-ratelimit-requests-limit")),
            token: stated("x-ratelimit-limit-tokens").max(stated("anthropic-ratelimit-tokens-limit")),
            input_token: stated("anthropic-ratelimit-input-tokens-limit"),
            output_token: stated("anthropic-ratelimit-output-tokens-limit"),
        }
    }

    /// The pace that keeps to both.
    pub fn slowest(self, other: Self) -> Self {
        Self {
            request: self.request.max(other.request),
            token: self.token.max(other.token),
            input_token: self.input_token.max(other.input_token),
            output_token: self.output_token.max(other.output_token),
        }
    }

    /// Infinite where no limit is known.
    pub fn requests_per_second(self) -> f64 {
        self.request.as_secs_f64().recip()
    }

    /// The time that a call takes of each quota.
    fn shares(self, load: Load) -> [Duration; 4] {
        let units = [
            (self.request, 1),
            (self.token, load.input.saturating_add(load.output)),
            (self.input_token, load.input),
            (self.output_token, load.output),
        ];
        units.map(|(each, count)| each.saturating_mul(count.try_into().unwrap_or(u32::MAX)).min(LONGEST_SHARE))
    }
}

fn interval(per_minute: Option<NonZeroU32>) -> Duration {
    per_minute.map_or(Duration::ZERO, |limit| Duration::from_secs(60).div_f64(f64::from(limit.get()) * HEADROOM))
}

/// When each quota has paid for all the calls so far. Times count from any origin that the caller keeps to.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Schedule {
    free_at: [Duration; 4],
}

impl Schedule {
    /// The earliest that a call may leave. Small calls may run ahead of the pace by up to `burst`.
    pub fn ready_at(&self, pace: Pace, load: Load, burst: Duration) -> Duration {
        let quotas = self.free_at.iter().zip(pace.shares(load));
        quotas.map(|(free_at, share)| free_at.saturating_sub(burst.saturating_sub(share))).max().unwrap_or_default()
    }

    /// Charges for a call that leaves at this time.
    pub fn take(&mut self, pace: Pace, load: Load, leaves_at: Duration) {
        for (free_at, share) in self.free_at.iter_mut().zip(pace.shares(load)) {
            *free_at = leaves_at.max(*free_at) + share;
        }
    }

    /// Puts what a call used in place of the estimate that it was charged for.
    pub fn correct(&mut self, pace: Pace, estimate: Load, used: Load, now: Duration) {
        let shares = pace.shares(estimate).into_iter().zip(pace.shares(used));
        for (free_at, (estimate, used)) in self.free_at.iter_mut().zip(shares) {
            *free_at = match used.checked_sub(estimate).filter(|debt| !debt.is_zero()) {
                Some(debt) => now.max(*free_at) + debt,
                None => free_at.saturating_sub(estimate - used),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INPUT: Load = Load { input: 98, output: 0 };

    fn ready_in_seconds(schedule: &Schedule, pace: Pace) -> f64 {
        schedule.ready_at(pace, INPUT, Duration::ZERO).as_secs_f64().round()
    }

    #[test]
    fn calls_are_spaced_by_the_tokens_that_they_really_used() {
        let pace = Pace::stated(&[("x-ratelimit-limit-tokens", "600")].into_iter().collect());
        let mut schedule = Schedule::default();
        schedule.take(pace, INPUT, Duration::ZERO);
        assert_eq!(ready_in_seconds(&schedule, pace), 10.0);
        schedule.correct(pace, INPUT, Load { input: 49, output: 0 }, Duration::ZERO);
        assert_eq!(ready_in_seconds(&schedule, pace), 5.0);
    }

    #[test]
    fn input_and_output_have_quotas_of_their_own() {
        let limits =
            [("anthropic-ratelimit-input-tokens-limit", "6000"), ("anthropic-ratelimit-output-tokens-limit", "60")];
        let pace = Pace::stated(&limits.into_iter().collect());
        let mut schedule = Schedule::default();
        schedule.take(pace, INPUT, Duration::ZERO);
        assert_eq!(ready_in_seconds(&schedule, pace), 1.0);
        schedule.correct(pace, INPUT, Load { output: 49, ..INPUT }, Duration::from_secs(2));
        assert_eq!(ready_in_seconds(&schedule, pace), 52.0);
    }
}
