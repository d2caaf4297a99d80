//! A cap on one process's spending that holds with calls in flight.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::watch;

use super::{OverBudget, Spending, Usd};

/// The money that a run may spend on models.
pub struct Budget {
    cap: Option<Usd>,
    monthly_cap: Option<Usd>,
    books: watch::Sender<Books>,
    next_id: AtomicU64,
}

struct Books {
    calls: Spending,
    /// Holds only. A session's calls are what is paid for.
    sessions: Spending,
}

/// Money that is set aside until this is dropped.
pub struct Reservation<'a> {
    budget: &'a Budget,
    id: u64,
    cost: Option<Usd>,
}

impl Budget {
    /// Both figures are dollars. `spent` is what earlier attempts at this run used.
    pub fn new(cap: Option<f64>, spent: f64) -> Self {
        let books = Books { calls: Spending::new(Usd(spent)), sessions: Spending::default() };
        Self { cap: cap.map(Usd), monthly_cap: None, books: watch::Sender::new(books), next_id: AtomicU64::new(0) }
    }

    /// Adds a cap in dollars on all of a store's runs in a month. Callers check it against the store.
    pub fn with_monthly_cap(self, monthly_cap: Option<f64>) -> Self {
        Self { monthly_cap: monthly_cap.map(Usd), ..self }
    }

    /// The cap on the month, if there is one.
    pub fn monthly_cap(&self) -> Option<Usd> {
        self.monthly_cap
    }

    /// Whether there is a cap to keep.
    pub fn is_capped(&self) -> bool {
        self.cap.is_some()
    }

    /// Sets aside the most that a call can cost, waiting for others to settle if need be. It is all
    /// spent unless [`Reservation::settle`] says otherwise.
    pub async fn reserve(&self, most: Usd) -> Result<Reservation<'_>, OverBudget> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let try_to_hold = |books: &mut Books| {
            let fits = books.calls.fits(most, self.cap);
            fits.map(|fits| fits.then(|| books.calls.hold(id, most))).transpose()
        };
        self.wait_for(try_to_hold).await?;
        Ok(Reservation { budget: self, id, cost: None })
    }

    /// Waits until a whole session is likely to fit beside those under way. Near the cap they then
    /// run one by one and finish, where many at once would all be cut short.
    pub async fn make_room(&self, likely: Usd) -> Reservation<'_> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let try_to_hold = |books: &mut Books| {
            let left = self.cap.map(|cap| cap - books.calls.spent());
            let is_alone = books.sessions.spent_at_most() == Usd::ZERO;
            (is_alone || books.sessions.fits(likely, left) == Ok(true)).then(|| books.sessions.hold(id, likely))
        };
        self.wait_for(try_to_hold).await;
        Reservation { budget: self, id, cost: None }
    }

    /// Tries again whenever a reservation ends.
    async fn wait_for<T>(&self, attempt: impl Fn(&mut Books) -> Option<T>) -> T {
        let mut changes = self.books.subscribe();
        loop {
            let mut outcome = None;
            // A new hold makes room for nobody, so nobody is woken.
            self.books.send_if_modified(|books| {
                outcome = attempt(books);
                false
            });
            if let Some(outcome) = outcome {
                return outcome;
            }
            changes.changed().await.expect("the budget owns the sender");
        }
    }
}

impl Reservation<'_> {
    /// Ends a call's reservation at its real cost.
    pub fn settle(mut self, cost: Usd) {
        self.cost = Some(cost);
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.books.send_modify(|books| {
            books.calls.settle(self.id, self.cost);
            books.sessions.settle(self.id, Some(Usd::ZERO));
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
        let first = budget.reserve(Usd(5.0)).await.unwrap();
        let mut second = Box::pin(budget.reserve(Usd(5.0)));
        assert!((&mut second).now_or_never().is_none());
        first.settle(Usd(1.0));
        drop(second.await.unwrap());
        assert_eq!(budget.reserve(Usd(5.0)).await.err(), Some(OverBudget { spent: Usd(8.0) }));
    }

    #[tokio::test]
    async fn near_the_cap_sessions_run_one_by_one() {
        let budget = Budget::new(Some(1.0), 0.0);
        let first = budget.make_room(Usd(3.0)).await;
        let mut second = Box::pin(budget.make_room(Usd(3.0)));
        assert!((&mut second).now_or_never().is_none());
        drop(first);
        assert!(second.now_or_never().is_some());
        assert_eq!(budget.books.borrow().calls.spent(), Usd::ZERO);
    }
}
