//! A cap on a run's spending that holds with calls in flight.

use tokio::sync::watch;

pub struct Budget {
    cap: f64,
    ledger: watch::Sender<Ledger>,
}

#[derive(Default)]
struct Ledger {
    spent: f64,
    calls: Held,
    sessions: Held,
}

#[derive(Default)]
struct Held {
    usd: f64,
    count: usize,
}

/// Money set aside until this is dropped.
pub struct Reservation<'a> {
    budget: &'a Budget,
    of: fn(&mut Ledger) -> &mut Held,
    held: f64,
    cost: f64,
}

impl Budget {
    /// `spent` is what earlier attempts at this run used.
    pub fn new(cap: Option<f64>, spent: f64) -> Self {
        Self { cap: cap.unwrap_or(f64::INFINITY), ledger: watch::Sender::new(Ledger { spent, ..Ledger::default() }) }
    }

    pub fn is_capped(&self) -> bool {
        self.cap.is_finite()
    }

    pub fn spent(&self) -> f64 {
        self.ledger.borrow().spent
    }

    /// Sets aside the most that a call can cost, waiting for others to settle if need be. It is all
    /// spent unless [`Reservation::settle`] says otherwise. There is none once it can never fit.
    pub async fn reserve(&self, most: f64) -> Option<Reservation<'_>> {
        let mut reservation = self.hold(|ledger| &mut ledger.calls, most).await;
        let fits = most == 0.0 || self.ledger.borrow().spent + most <= self.cap;
        reservation.cost = if fits { most } else { 0.0 };
        fits.then_some(reservation)
    }

    /// Waits until a whole session is likely to fit beside those under way. Near the cap they then
    /// run one by one and finish, where many at once would all be cut short.
    pub async fn make_room(&self, likely: f64) -> Reservation<'_> {
        self.hold(|ledger| &mut ledger.sessions, likely).await
    }

    async fn hold(&self, of: fn(&mut Ledger) -> &mut Held, usd: f64) -> Reservation<'_> {
        let take = |ledger: &mut Ledger| {
            let room = self.cap - ledger.spent;
            let held = of(ledger);
            let go = usd == 0.0 || held.count == 0 || held.usd + usd <= room;
            if go {
                *held = Held { usd: held.usd + usd, count: held.count + 1 };
            }
            go
        };
        let (mut changes, mut taken) = (self.ledger.subscribe(), false);
        loop {
            self.ledger.send_if_modified(|ledger| {
                taken = take(ledger);
                false
            });
            if taken {
                return Reservation { budget: self, of, held: usd, cost: 0.0 };
            }
            let _ = changes.changed().await;
        }
    }
}

impl Reservation<'_> {
    pub fn settle(mut self, cost: f64) {
        self.cost = cost;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.ledger.send_modify(|ledger| {
            ledger.spent += self.cost;
            let held = (self.of)(ledger);
            *held = Held { usd: held.usd - self.held, count: held.count - 1 };
        });
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn calls_in_flight_count_until_they_settle() {
        let budget = Budget::new(Some(10.0), 2.0);
        let first = budget.reserve(5.0).await.unwrap();
        let mut second = Box::pin(budget.reserve(5.0));
        assert!((&mut second).now_or_never().is_none());
        first.settle(1.0);
        drop(second.await.unwrap());
        assert_eq!(budget.spent(), 8.0);
        assert!(budget.reserve(5.0).await.is_none());
        assert_eq!(budget.spent(), 8.0);
    }
}
