//! The gate of one provider account or one model: requests, tokens and calls at once, declared or learned.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::{Load, Pace, Schedule};
use crate::config::panel::Limits;
use crate::record::Headers;

/// Providers enforce a minute's quota over seconds, so only this much of it is used at once.
const BURST: Duration = Duration::from_millis(500);
/// How far back to look when a 429 is the first that is known of a limit.
const MEMORY: Duration = Duration::from_secs(20);
const DEFAULT_CONCURRENCY: u32 = 256;
/// Requests a second, above which a learned rate no longer limits anything.
const FASTEST_LEARNED_RATE: f64 = 10_000.0;

/// Lets calls leave at the pace that their limits allow.
pub struct ProviderGate {
    /// Fair, so calls leave in the order asked for, and only one at a time waits for its turn.
    queue: tokio::sync::Mutex<LearnedLimiter>,
    state: Mutex<State>,
    call_ended: Notify,
    /// The origin of the schedule's times.
    opened_at: Instant,
}

struct State {
    pace: Pace,
    schedule: Schedule,
    /// The requests a second that 429s suggest. It falls with each, and creeps up with each success.
    learned_rate: f64,
    slowdowns: u32,
    slowed_at: Instant,
    paused_until: Instant,
    recent: VecDeque<Instant>,
    in_flight: u32,
    concurrency: f64,
    max_concurrency: f64,
}

/// A call that has passed the gate. It counts as in flight until this is dropped.
pub struct Admission<'a> {
    gate: &'a ProviderGate,
    admitted_at: Instant,
    estimate: Load,
}

impl ProviderGate {
    /// A gate that begins with the limits that a panel file declares.
    pub fn new(limits: Limits) -> Self {
        let now = Instant::now();
        let concurrency = limits.max_concurrency.map_or(DEFAULT_CONCURRENCY, NonZeroU32::get).into();
        let state = State {
            pace: Pace::declared(limits),
            schedule: Schedule::default(),
            learned_rate: f64::INFINITY,
            slowdowns: 0,
            slowed_at: now,
            paused_until: now,
            recent: VecDeque::new(),
            in_flight: 0,
            concurrency,
            max_concurrency: concurrency,
        };
        Self { queue: Default::default(), state: Mutex::new(state), call_ended: Notify::new(), opened_at: now }
    }

    /// The pace of the limits that have been declared or stated so far.
    pub fn pace(&self) -> Pace {
        self.state.lock().pace
    }

    /// Waits until a call of about this load may leave, and then for `last`, with no other call let
    /// past, so that calls cannot bunch up behind it.
    pub async fn admit_then<T>(&self, estimate: Load, last: impl Future<Output = T>) -> (Admission<'_>, T) {
        let mut learned = self.queue.lock().await;
        while self.state.lock().is_full() {
            self.call_ended.notified().await;
        }
        loop {
            while let Some(ready_at) = self.not_before(estimate) {
                tokio::time::sleep_until(ready_at).await;
            }
            let rate = self.state.lock().learned_rate;
            learned.wait(rate).await;
            // A 429 may have come meanwhile.
            if self.not_before(estimate).is_none() {
                break;
            }
        }
        let value = last.await;
        (self.admit_now(estimate), value)
    }

    fn not_before(&self, estimate: Load) -> Option<Instant> {
        let state = self.state.lock();
        let ready_at = self.opened_at + state.schedule.ready_at(state.pace, estimate, BURST);
        Some(ready_at.max(state.paused_until)).filter(|time| *time > Instant::now())
    }

    fn admit_now(&self, estimate: Load) -> Admission<'_> {
        let now = Instant::now();
        let state = &mut *self.state.lock();
        state.schedule.take(state.pace, estimate, now - self.opened_at);
        state.in_flight += 1;
        state.recent.push_back(now);
        while state.recent.pop_front_if(|then| now - *then > MEMORY).is_some() {}
        Admission { gate: self, admitted_at: now, estimate }
    }
}

impl State {
    fn is_full(&self) -> bool {
        f64::from(self.in_flight) >= self.concurrency.floor()
    }

    /// Notes a slowdown, unless the call left before the last one and so says nothing of the new pace.
    fn begin_slowdown(&mut self, admitted_at: Instant) -> bool {
        let is_new = admitted_at >= self.slowed_at;
        if is_new {
            self.slowed_at = Instant::now();
        }
        is_new
    }
}

impl Admission<'_> {
    /// Learns the limits that a reply's headers state.
    pub fn read_limits(&self, headers: &Headers) {
        let mut state = self.gate.state.lock();
        state.pace = state.pace.slowest(Pace::stated(headers));
    }

    /// Whether no other call is in flight at this gate.
    pub fn is_alone(&self) -> bool {
        self.gate.state.lock().in_flight == 1
    }

    /// The call worked. `used` is its load, if the provider said.
    pub fn succeeded(self, used: Option<Load>) {
        let state = &mut *self.gate.state.lock();
        if let Some(used) = used {
            state.schedule.correct(state.pace, self.estimate, used, self.gate.opened_at.elapsed());
        }
        // One 429 may be a fluke, so recovery from the first is quick.
        state.learned_rate *= if state.slowdowns > 1 { 1.02 } else { 1.1 };
        state.concurrency = (state.concurrency + 0.5).min(state.max_concurrency);
    }

    /// The provider answered 429. All calls at this gate pause, and then go more slowly.
    pub fn rate_limited(self, pause: Duration) {
        let now = Instant::now();
        let mut state = self.gate.state.lock();
        state.paused_until = state.paused_until.max(now + pause);
        state.recent.pop_back();
        if state.begin_slowdown(self.admitted_at) {
            let span = state.recent.front().map_or(Duration::ZERO, |first| now - *first) + pause;
            let accepted = state.recent.len() as f64 / span.as_secs_f64().max(0.1);
            let rate = state.learned_rate.min(state.pace.requests_per_second()).min(accepted * 2.0);
            // The provider has said that one call per pause is not too many.
            state.learned_rate = accepted.clamp(rate * 0.5, rate * 0.8).max(1.0 / pause.as_secs_f64().max(0.1));
            state.slowdowns += 1;
        }
    }

    /// The provider is overloaded or too slow, so fewer calls go to it at once.
    pub fn overloaded(self) {
        let mut state = self.gate.state.lock();
        if state.begin_slowdown(self.admitted_at) {
            state.concurrency = (f64::from(state.in_flight) / 2.0).clamp(1.0, state.concurrency);
        }
    }
}

impl Drop for Admission<'_> {
    fn drop(&mut self) {
        self.gate.state.lock().in_flight -= 1;
        self.gate.call_ended.notify_one();
    }
}

/// A governor limiter for the rate that 429s have taught, which keeps changing.
#[derive(Default)]
struct LearnedLimiter {
    rate: f64,
    limiter: Option<DefaultDirectRateLimiter>,
}

impl LearnedLimiter {
    /// Waits for one request's turn at `rate` requests a second.
    async fn wait(&mut self, rate: f64) {
        if rate > FASTEST_LEARNED_RATE {
            self.limiter = None;
            return;
        }
        if let Some(limiter) = &self.limiter {
            while let Err(not_until) = limiter.check() {
                tokio::time::sleep(not_until.wait_time_from(limiter.clock().now())).await;
            }
        }
        if self.limiter.is_none() || self.rate != rate {
            let quota = Quota::with_period(Duration::from_secs_f64(rate.recip())).expect("the rate is bounded");
            let limiter = RateLimiter::direct(quota);
            // A new limiter has one request to give, and this is it.
            limiter.check().expect("the limiter is new");
            *self = Self { rate, limiter: Some(limiter) };
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    async fn admit(gate: &ProviderGate, input: u64) -> Admission<'_> {
        gate.admit_then(Load { input, output: 0 }, async {}).await.0
    }

    fn gate(requests: u32, tokens: u32, concurrency: u32) -> ProviderGate {
        let [requests_per_minute, tokens_per_minute, max_concurrency] =
            [requests, tokens, concurrency].map(NonZeroU32::new);
        ProviderGate::new(Limits { requests_per_minute, tokens_per_minute, max_concurrency })
    }

    fn admitted_at_once(gate: &ProviderGate, tokens: u64) -> usize {
        std::iter::from_fn(|| admit(gate, tokens).now_or_never()).take(50).collect::<Vec<_>>().len()
    }

    #[tokio::test]
    async fn a_minutes_quota_is_not_granted_at_once() {
        assert_eq!(admitted_at_once(&gate(6, 0, 0), 10), 1);
        assert_eq!(admitted_at_once(&gate(0, 6000, 0), 4000), 1);
        assert_eq!(admitted_at_once(&gate(0, 0, 3), 10), 3);
        assert_eq!(admitted_at_once(&gate(0, 0, 0), 10), 50);
    }

    #[tokio::test]
    async fn limits_are_learned_from_headers() {
        let gate = gate(0, 0, 0);
        admit(&gate, 1).await.read_limits(&[("anthropic-ratelimit-requests-limit", "6")].into_iter().collect());
        assert_eq!(admitted_at_once(&gate, 1), 1);
    }

    #[tokio::test]
    async fn a_rate_limit_pauses_every_call() {
        let gate = gate(0, 0, 0);
        admit(&gate, 1).await.rate_limited(Duration::from_secs(30));
        assert_eq!(admitted_at_once(&gate, 1), 0);
    }

    #[tokio::test]
    async fn one_overload_halves_the_calls_at_once() {
        let gate = gate(0, 0, 0);
        let admissions = futures::future::join_all((0..8).map(|_| admit(&gate, 1))).await;
        admissions.into_iter().for_each(Admission::overloaded);
        assert_eq!(admitted_at_once(&gate, 1), 4);
    }
}
