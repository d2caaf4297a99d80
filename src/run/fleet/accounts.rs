//! The arithmetic of a run's limits across all workers. Times are seconds on Temporal's clock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::limits::{Call, Used};

/// How long past its deadline a call may go unsettled before its worker is taken for dead.
const GRACE: f64 = 30.0;

/// A request to make one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Booking {
    /// Makes asking twice harmless.
    pub id: u64,
    pub account: String,
    pub call: Call,
    pub max_concurrency: Option<u32>,
    pub budget: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Booked, to leave after this many seconds.
    Go(f64),
    /// Other calls must end first.
    Wait,
    /// The budget can never fit it, with this many dollars spent.
    NoRoom(f64),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Accounts {
    spent: f64,
    paces: BTreeMap<String, Pace>,
    open: BTreeMap<u64, OpenCall>,
}

/// When an account's quotas have paid for all the calls booked so far.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Pace {
    requests: f64,
    tokens: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OpenCall {
    account: String,
    usd: f64,
    tokens: u64,
    seconds_per_token: f64,
    leaves_at: f64,
    expires_at: f64,
}

impl Accounts {
    pub fn new(spent: f64) -> Self {
        Self { spent, ..Self::default() }
    }

    /// Dollars spent, with unsettled calls at their most.
    pub fn spent_at_most(&self) -> f64 {
        self.spent + self.open.values().map(|call| call.usd).sum::<f64>()
    }

    /// Whether no call can still be under way.
    pub fn is_quiet(&self, now: f64) -> bool {
        self.open.values().all(|call| call.expires_at < now)
    }

    pub fn book(&mut self, Booking { id, account, call, max_concurrency, budget }: Booking, now: f64) -> Answer {
        // What a dead worker's calls cost is never learned, so they count at their most.
        self.spent += self.open.extract_if(.., |_, call| call.expires_at < now).map(|(_, call)| call.usd).sum::<f64>();
        if let Some(booked) = self.open.get(&id) {
            return Answer::Go((booked.leaves_at - now).max(0.0));
        }
        let overruns = |spent: f64| call.usd > 0.0 && budget.is_some_and(|budget| spent + call.usd > budget);
        if overruns(self.spent) {
            return Answer::NoRoom(self.spent);
        }
        let under_way = self.open.values().filter(|call| call.account == account).count();
        if overruns(self.spent_at_most()) || max_concurrency.is_some_and(|most| under_way >= most as usize) {
            return Answer::Wait;
        }
        let Call { usd, tokens, seconds_per_request, seconds_per_token, timeout } = call;
        let pace = self.paces.entry(account.clone()).or_default();
        let leaves_at = now.max(pace.requests).max(pace.tokens);
        *pace =
            Pace { requests: leaves_at + seconds_per_request, tokens: leaves_at + tokens as f64 * seconds_per_token };
        let expires_at = leaves_at + timeout.as_secs_f64() + GRACE;
        self.open.insert(id, OpenCall { account, usd, tokens, seconds_per_token, leaves_at, expires_at });
        Answer::Go(leaves_at - now)
    }

    /// Puts what a call used in place of its estimates. Doing so twice changes nothing.
    pub fn settle(&mut self, id: u64, used: Used) {
        let Some(call) = self.open.remove(&id) else { return };
        self.spent += used.usd;
        if let Some((pace, tokens)) = self.paces.get_mut(&call.account).zip(used.tokens) {
            pace.tokens += (tokens as f64 - call.tokens as f64) * call.seconds_per_token;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;

    fn booking(id: u64, usd: f64, tokens: u64) -> Booking {
        let timeout = Duration::from_secs(60);
        let call = Call { usd, tokens, seconds_per_request: 1.0, seconds_per_token: 0.125, timeout };
        Booking { id, account: "main".into(), call, max_concurrency: None, budget: Some(10.0) }
    }

    #[test]
    fn calls_are_spaced_by_requests_and_by_the_tokens_really_used() {
        let mut accounts = Accounts::default();
        assert_eq!(accounts.book(booking(1, 0.0, 1), 0.0), Answer::Go(0.0));
        assert_eq!(accounts.book(booking(2, 0.0, 40), 0.0), Answer::Go(1.0));
        assert_eq!(accounts.book(booking(2, 0.0, 40), 0.5), Answer::Go(0.5));
        accounts.settle(2, Used { usd: 0.0, tokens: Some(80) });
        assert_eq!(accounts.book(booking(3, 0.0, 1), 2.0), Answer::Go(9.0));
        assert_eq!(accounts.book(Booking { account: "other".into(), ..booking(4, 0.0, 1) }, 2.0), Answer::Go(0.0));
    }

    #[test]
    fn a_dead_workers_call_frees_its_turn_and_keeps_its_cost() {
        let (mut accounts, alone) = (Accounts::new(2.0), Booking { max_concurrency: Some(1), ..booking(3, 1.0, 1) });
        accounts.book(booking(1, 5.0, 1), 0.0);
        assert_eq!(accounts.book(booking(2, 5.0, 1), 10.0), Answer::Wait);
        assert_eq!(accounts.book(alone.clone(), 10.0), Answer::Wait);
        assert_eq!(accounts.book(booking(2, 5.0, 1), 100.0), Answer::NoRoom(7.0));
        assert_eq!(accounts.book(alone, 100.0), Answer::Go(0.0));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_order_of_calls_and_deaths_passes_the_budget(
            calls in prop::collection::vec((0.0..3.0, 0.0..1.0, 0.0..60.0, any::<bool>()), 0..60),
        ) {
            let (mut accounts, mut now, mut billed) = (Accounts::default(), 0.0, 0.0);
            for (id, (most, share, pause, dies)) in (0..).zip(calls) {
                now += pause;
                if let Answer::Go(_) = accounts.book(booking(id, most, 1), now) {
                    billed += most * share;
                    if !dies {
                        accounts.settle(id, Used { usd: most * share, tokens: None });
                    }
                }
                // As when the workflow continues as new.
                accounts = serde_json::from_str(&serde_json::to_string(&accounts).unwrap()).unwrap();
                prop_assert!(billed <= accounts.spent_at_most() + 1e-9 && billed <= 10.0);
            }
        }
    }
}
