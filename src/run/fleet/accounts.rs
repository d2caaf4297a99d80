//! A run's budget and rate limits across all workers. Times count from the epoch, on Temporal's clock.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::limits::{CallUsage, OverBudget, PlannedCall, Schedule, SharedQuota, Spending, Usd};

/// How long past its deadline a call may go unsettled before its worker is taken for dead.
const GRACE: Duration = Duration::from_secs(30);

/// A request to make one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Booking {
    /// Makes asking twice harmless.
    pub id: u64,
    pub call: PlannedCall,
    pub budget: Option<Usd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BookingResult {
    /// Booked, to leave after this long.
    LeaveIn(Duration),
    /// Other calls must end first.
    AskAgain,
    OverBudget(OverBudget),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Accounts {
    spending: Spending,
    /// By the name of their quota.
    schedules: BTreeMap<String, Schedule>,
    open: BTreeMap<u64, OpenCall>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OpenCall {
    call: PlannedCall,
    leaves_at: Duration,
}

impl OpenCall {
    fn has_expired(&self, now: Duration) -> bool {
        self.leaves_at + self.call.timeout + GRACE < now
    }
}

impl Accounts {
    pub fn new(spent: Usd) -> Self {
        Self { spending: Spending::new(spent), ..Self::default() }
    }

    /// What has been spent, with unsettled calls at their most.
    pub fn spent_at_most(&self) -> Usd {
        self.spending.spent_at_most()
    }

    /// Whether no call can still be under way.
    pub fn is_quiet(&self, now: Duration) -> bool {
        self.open.values().all(|call| call.has_expired(now))
    }

    pub fn book(&mut self, Booking { id, call, budget }: Booking, now: Duration) -> BookingResult {
        for (id, _) in self.open.extract_if(.., |_, call| call.has_expired(now)) {
            self.spending.settle(id, None);
        }
        if let Some(booked) = self.open.get(&id) {
            return BookingResult::LeaveIn(booked.leaves_at.saturating_sub(now));
        }
        match self.spending.fits(call.most, budget) {
            Err(over) => return BookingResult::OverBudget(over),
            Ok(fits) if !fits || call.quotas.iter().any(|quota| self.is_full(quota)) => return BookingResult::AskAgain,
            Ok(_) => self.spending.hold(id, call.most),
        }
        // No burst is allowed, because the trip back to each worker already bunches calls.
        let ready_at = |quota: &SharedQuota| {
            Some(self.schedules.get(&quota.name)?.ready_at(quota.pace, call.estimate, Duration::ZERO))
        };
        let leaves_at = call.quotas.iter().filter_map(ready_at).fold(now, Duration::max);
        for quota in &call.quotas {
            self.schedules.entry(quota.name.clone()).or_default().take(quota.pace, call.estimate, leaves_at);
        }
        self.open.insert(id, OpenCall { call, leaves_at });
        BookingResult::LeaveIn(leaves_at - now)
    }

    /// Puts what a call used in place of its estimates. Doing so twice changes nothing.
    pub fn settle(&mut self, id: u64, usage: CallUsage, now: Duration) {
        let Some(OpenCall { call, .. }) = self.open.remove(&id) else { return };
        self.spending.settle(id, Some(usage.cost));
        let Some(used) = usage.load else { return };
        for quota in call.quotas {
            self.schedules.entry(quota.name).or_default().correct(quota.pace, call.estimate, used, now);
        }
    }

    fn is_full(&self, quota: &SharedQuota) -> bool {
        let shares_quota = |open: &&OpenCall| open.call.quotas.iter().any(|other| other.name == quota.name);
        quota.max_concurrency.is_some_and(|most| self.open.values().filter(shares_quota).count() >= most.get() as usize)
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU32;

    use proptest::prelude::*;

    use super::*;
    use crate::config::panel::Limits;
    use crate::limits::{Load, Pace};

    /// About one request and eight tokens a second.
    fn booking(id: u64, most: f64, input: u64) -> Booking {
        let [requests_per_minute, tokens_per_minute] = [61, 490].map(NonZeroU32::new);
        let pace = Pace::declared(Limits { requests_per_minute, tokens_per_minute, max_concurrency: None });
        let quotas = vec![SharedQuota { name: "main".into(), pace, max_concurrency: None }];
        let call = PlannedCall { most: Usd(most), estimate: Load { input, output: 0 }, quotas, timeout: seconds(60.0) };
        Booking { id, call, budget: Some(Usd(10.0)) }
    }

    fn seconds(count: f64) -> Duration {
        Duration::from_secs_f64(count)
    }

    /// To the nearest tenth of a second.
    fn wait(result: BookingResult) -> f64 {
        let BookingResult::LeaveIn(wait) = result else { panic!("not booked: {result:?}") };
        (wait.as_secs_f64() * 10.0).round() / 10.0
    }

    #[test]
    fn calls_are_spaced_by_requests_and_by_the_tokens_really_used() {
        let mut accounts = Accounts::default();
        assert_eq!(wait(accounts.book(booking(1, 0.0, 1), seconds(0.0))), 0.0);
        assert_eq!(wait(accounts.book(booking(2, 0.0, 40), seconds(0.0))), 1.0);
        assert_eq!(wait(accounts.book(booking(2, 0.0, 40), seconds(0.5))), 0.5);
        accounts.settle(2, CallUsage { cost: Usd::ZERO, load: Some(Load { input: 80, output: 0 }) }, seconds(2.0));
        assert_eq!(wait(accounts.book(booking(3, 0.0, 1), seconds(2.0))), 9.0);

        let mut elsewhere = booking(4, 0.0, 1);
        elsewhere.call.quotas[0].name = "other".into();
        assert_eq!(wait(accounts.book(elsewhere, seconds(2.0))), 0.0);
    }

    #[test]
    fn a_dead_workers_call_frees_its_turn_and_keeps_its_cost() {
        let mut accounts = Accounts::new(Usd(2.0));
        let mut alone = booking(3, 1.0, 1);
        alone.call.quotas[0].max_concurrency = NonZeroU32::new(1);
        accounts.book(booking(1, 5.0, 1), seconds(0.0));
        assert_eq!(accounts.book(booking(2, 5.0, 1), seconds(10.0)), BookingResult::AskAgain);
        assert_eq!(accounts.book(alone.clone(), seconds(10.0)), BookingResult::AskAgain);
        let over = BookingResult::OverBudget(OverBudget { spent: Usd(7.0) });
        assert_eq!(accounts.book(booking(2, 5.0, 1), seconds(100.0)), over);
        assert_eq!(wait(accounts.book(alone, seconds(100.0))), 0.0);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_order_of_calls_and_deaths_passes_the_budget(
            calls in prop::collection::vec((0.0..3.0, 0.0..1.0, 0.0..60.0, any::<bool>()), 0..60),
        ) {
            let mut accounts = Accounts::default();
            let mut now = Duration::ZERO;
            let mut billed = 0.0;
            for (id, (most, share, pause, dies)) in (0..).zip(calls) {
                now += seconds(pause);
                if let BookingResult::LeaveIn(_) = accounts.book(booking(id, most, 1), now) {
                    billed += most * share;
                    if !dies {
                        accounts.settle(id, CallUsage { cost: Usd(most * share), load: None }, now);
                    }
                }
                // As when the workflow continues as new.
                accounts = serde_json::from_str(&serde_json::to_string(&accounts).unwrap()).unwrap();
                prop_assert!(billed <= accounts.spent_at_most().0 + 1e-9);
                prop_assert!(billed <= 10.0);
            }
        }
    }
}
