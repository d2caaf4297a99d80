//! One gate per provider account: requests, tokens and calls at once, declared or learned.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::config::panel::Limits;
use crate::record::Headers;

/// Network jitter bunches calls, so the pace stays this far inside a stated limit.
const HEADROOM: f64 = 0.98;
/// How far back to look when a 429 is the first that is known of a limit.
const MEMORY: Duration = Duration::from_secs(20);
const DEFAULT_CONCURRENCY: u32 = 256;

pub struct ProviderGate {
    /// Fair, so calls leave in the order asked for, and only one at a time waits on the pacers.
    turnstile: tokio::sync::Mutex<Pacers>,
    state: Mutex<State>,
    call_ended: Notify,
}

#[derive(Default)]
struct Pacers {
    requests: Pacer,
    tokens: Pacer,
}

/// Rates are per second.
struct State {
    stated_requests: f64,
    stated_tokens: f64,
    /// What 429s suggest. It falls with each, and creeps up with each success.
    learned_requests: f64,
    slowdowns: u32,
    slowed_at: Instant,
    paused_until: Instant,
    recent: VecDeque<Instant>,
    /// Tokens used beyond their estimates, which the next call pays for.
    token_debt: f64,
    in_flight: u32,
    concurrency: f64,
    max_concurrency: f64,
}

/// Leave to make one call.
pub struct Pass<'a> {
    gate: &'a ProviderGate,
    given_at: Instant,
    tokens: u64,
}

impl ProviderGate {
    pub fn new(limits: Limits) -> Self {
        let per_second = |limit: Option<NonZeroU32>| limit.map_or(f64::INFINITY, |limit| f64::from(limit.get()) / 60.0);
        let (now, concurrency) =
            (Instant::now(), limits.max_concurrency.map_or(DEFAULT_CONCURRENCY, NonZeroU32::get).into());
        let state = State {
            stated_requests: per_second(limits.requests_per_minute),
            stated_tokens: per_second(limits.tokens_per_minute),
            learned_requests: f64::INFINITY,
            slowdowns: 0,
            slowed_at: now,
            paused_until: now,
            recent: VecDeque::new(),
            token_debt: 0.0,
            in_flight: 0,
            concurrency,
            max_concurrency: concurrency,
        };
        Self { turnstile: Default::default(), state: Mutex::new(state), call_ended: Notify::new() }
    }

    /// The seconds that one request and one token take of the stated limits.
    pub fn pace(&self) -> (f64, f64) {
        let state = self.state.lock();
        ((state.stated_requests * HEADROOM).recip(), (state.stated_tokens * HEADROOM).recip())
    }

    /// Waits until a call of about this many tokens may leave, and then for `last`, with no other
    /// call let past, so that calls cannot bunch up behind it.
    pub async fn admit_then<T>(&self, tokens: u64, last: impl Future<Output = T>) -> (Pass<'_>, T) {
        let mut pacers = self.turnstile.lock().await;
        while self.state.lock().is_full() {
            self.call_ended.notified().await;
        }
        let (owed, token_rate) = {
            let mut state = self.state.lock();
            let owed = tokens as f64 + state.token_debt;
            state.token_debt = owed.min(0.0);
            (owed as u32, state.stated_tokens * HEADROOM)
        };
        pacers.tokens.take(owed, token_rate).await;
        let pass = loop {
            let paused_until = self.state.lock().paused_until;
            if paused_until > Instant::now() {
                tokio::time::sleep_until(paused_until).await;
            }
            let rate = self.state.lock().request_rate();
            pacers.requests.take(1, rate).await;
            let (mut state, now) = (self.state.lock(), Instant::now());
            if state.paused_until <= now {
                state.in_flight += 1;
                state.recent.push_back(now);
                while state.recent.pop_front_if(|then| now - *then > MEMORY).is_some() {}
                break Pass { gate: self, given_at: now, tokens };
            }
        };
        (pass, last.await)
    }
}

impl State {
    fn is_full(&self) -> bool {
        f64::from(self.in_flight) >= self.concurrency.floor()
    }

    fn request_rate(&self) -> f64 {
        self.learned_requests.min(self.stated_requests * HEADROOM)
    }

    /// Calls that were already under way when we slowed down say nothing about the new pace.
    fn is_news(&mut self, given_at: Instant) -> bool {
        let news = given_at >= self.slowed_at;
        if news {
            self.slowed_at = Instant::now();
        }
        news
    }
}

impl Pass<'_> {
    /// Learns the limits that a reply's headers state.
    pub fn read_limits(&self, headers: &Headers) {
        let stated = |names: &[&str]| {
            let limits = names.iter().filter_map(|name| headers.get(name)?.trim().parse::<NonZeroU32>().ok());
            limits.map(|limit| f64::from(limit.get()) / 60.0).fold(f64::INFINITY, f64::min)
        };
        let requests = stated(&["x-ratelimit-limit-requests", "anthropic-ratelimit-requests-limit"]);
        let tokens = stated(&[
            "x-ratelimit-limit-tokens",
            "anthropic-ratelimit-input-tokens-limit",
            "anthropic-ratelimit-tokens-limit",
        ]);
        let mut state = self.gate.state.lock();
        state.stated_requests = state.stated_requests.min(requests);
        state.stated_tokens = state.stated_tokens.min(tokens);
    }

    /// The call worked, and this many tokens count toward the limit.
    pub fn succeeded(self, tokens: u64) {
        let mut state = self.gate.state.lock();
        if tokens > 0 && state.stated_tokens.is_finite() {
            state.token_debt += tokens as f64 - self.tokens as f64;
        }
        // One 429 may be a fluke, so recovery from the first is quick.
        state.learned_requests *= if state.slowdowns > 1 { 1.02 } else { 1.1 };
        state.concurrency = (state.concurrency + 0.5).min(state.max_concurrency);
    }

    /// The provider answered 429. Everyone on the account pauses, and then goes more slowly.
    pub fn rate_limited(self, pause: Duration) {
        let (mut state, now) = (self.gate.state.lock(), Instant::now());
        state.paused_until = state.paused_until.max(now + pause);
        state.recent.pop_back();
        if state.is_news(self.given_at) {
            let span = state.recent.front().map_or(Duration::ZERO, |first| now - *first) + pause;
            let accepted = state.recent.len() as f64 / span.as_secs_f64().max(0.1);
            let rate = state.request_rate().min(accepted * 2.0);
            // The provider has said that one call per pause is not too many.
            state.learned_requests = accepted.clamp(rate * 0.5, rate * 0.8).max(1.0 / pause.as_secs_f64().max(0.1));
            state.slowdowns += 1;
        }
    }

    /// The provider is overloaded or too slow, so fewer calls go to it at once.
    pub fn overloaded(self) {
        let mut state = self.gate.state.lock();
        if state.is_news(self.given_at) {
            state.concurrency = (f64::from(state.in_flight) / 2.0).clamp(1.0, state.concurrency);
        }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.gate.state.lock().in_flight -= 1;
        self.gate.call_ended.notify_one();
    }
}

/// A governor limiter whose rate can change.
#[derive(Default)]
struct Pacer(Option<(f64, NonZeroU32, DefaultDirectRateLimiter)>);

impl Pacer {
    async fn take(&mut self, mut cells: u32, rate: f64) {
        if rate > 1e8 {
            return;
        }
        let was_pacing = self.0.is_some();
        if was_pacing {
            self.wait(std::mem::take(&mut cells)).await;
        }
        if self.0.as_ref().is_none_or(|(current, ..)| *current != rate) {
            // Providers enforce a minute's quota over seconds, so half a second's worth is the burst.
            let burst = NonZeroU32::new((rate / 2.0) as u32).unwrap_or(NonZeroU32::MIN);
            let quota = Quota::with_period(Duration::from_secs_f64(1.0 / rate)).expect("the rate is bounded");
            self.0 = Some((rate, burst, RateLimiter::direct(quota.allow_burst(burst))));
            // A new limiter is full, and a change of rate must not grant a fresh burst.
            self.wait(if was_pacing { burst.get() } else { cells }).await;
        }
    }

    /// More than a burst is taken in parts.
    async fn wait(&self, mut cells: u32) {
        let Some((_, burst, limiter)) = &self.0 else { return };
        // Parts of half a burst lose nothing when a timer wakes late.
        while let Some(part) = NonZeroU32::new(cells.min(burst.get().div_ceil(2))) {
            match limiter.check_n(part) {
                Ok(Err(not_until)) => tokio::time::sleep(not_until.wait_time_from(limiter.clock().now())).await,
                _ => cells -= part.get(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    impl ProviderGate {
        async fn admit(&self, tokens: u64) -> Pass<'_> {
            self.admit_then(tokens, async {}).await.0
        }
    }

    fn limits(requests: u32, tokens: u32, concurrency: u32) -> Limits {
        let [requests_per_minute, tokens_per_minute, max_concurrency] =
            [requests, tokens, concurrency].map(NonZeroU32::new);
        Limits { requests_per_minute, tokens_per_minute, max_concurrency }
    }

    fn admitted_at_once(gate: &ProviderGate, tokens: u64) -> usize {
        std::iter::from_fn(|| gate.admit(tokens).now_or_never()).take(100).collect::<Vec<_>>().len()
    }

    #[tokio::test]
    async fn a_minutes_quota_is_not_granted_at_once() {
        assert_eq!(admitted_at_once(&ProviderGate::new(limits(6, 0, 0)), 10), 1);
        assert_eq!(admitted_at_once(&ProviderGate::new(limits(0, 6000, 0)), 40), 1);
        assert_eq!(admitted_at_once(&ProviderGate::new(limits(0, 0, 3)), 10), 3);
        assert_eq!(admitted_at_once(&ProviderGate::new(limits(0, 0, 0)), 10), 100);
    }

    #[tokio::test]
    async fn a_call_larger_than_the_burst_still_gets_through() {
        let began = Instant::now();
        drop(ProviderGate::new(limits(0, 600_000, 0)).admit(6000).await);
        assert!(began.elapsed() >= Duration::from_millis(100));
    }

    #[tokio::test]
    async fn limits_are_learned_from_headers_and_refusals() {
        let gate = ProviderGate::new(Limits::default());
        gate.admit(1).await.read_limits(&[("anthropic-ratelimit-requests-limit", "6")].into_iter().collect());
        assert_eq!(admitted_at_once(&gate, 1), 1);

        let gate = ProviderGate::new(Limits::default());
        gate.admit(1).await.rate_limited(Duration::from_secs(30));
        assert_eq!(admitted_at_once(&gate, 1), 0);

        let gate = ProviderGate::new(Limits::default());
        let mut passes = futures::future::join_all((0..8).map(|_| gate.admit(1))).await;
        passes.drain(..).for_each(Pass::overloaded);
        assert_eq!(admitted_at_once(&gate, 1), 4);
    }
}
