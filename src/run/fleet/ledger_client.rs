//! A worker's client for a run's ledger.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use temporalio_client::WorkflowIdReusePolicy;
use temporalio_client::errors::WorkflowUpdateError;

use super::accounts::{Accounts, Booking, BookingResult};
use super::exchange::ExchangeFile;
use super::ledger::{Ledger, LedgerUpdate};
use super::{Fleet, FleetError, is_running, start_or_join};
use crate::limits::{CallUsage, OverBudget, PlannedCall, Receipt, SharedLimits, Usd};
use crate::run::Watcher;

/// How long an ended call waits to ride along with a new booking, and a refused one before it asks again.
const PAUSE: Duration = Duration::from_millis(500);

pub(super) struct LedgerClient {
    pub fleet: Fleet,
    pub run: String,
    pub budget: Option<Usd>,
    /// The least that a new ledger opens with.
    pub spent: Usd,
    pub watcher: Arc<dyn Watcher>,
    pub ended: Mutex<Vec<(u64, CallUsage)>>,
}

impl SharedLimits for LedgerClient {
    fn book(self: Arc<Self>, call: PlannedCall) -> BoxFuture<'static, Result<Receipt, OverBudget>> {
        let booking = Booking { id: rand::random(), call, budget: self.budget };
        async move {
            let (receipt, usage) = oneshot::channel();
            tokio::spawn(self.clone().settle(booking.id, usage, booking.call.most));
            // A call that is given up before it leaves costs nothing.
            let unused = CallUsage { cost: Usd::ZERO, load: None };
            let receipt = scopeguard::guard(receipt, |receipt| _ = receipt.send(unused));
            loop {
                match self.update(Some(booking.clone())).await {
                    Some(BookingResult::LeaveIn(wait)) => break tokio::time::sleep(wait).await,
                    Some(BookingResult::OverBudget(over)) => return Err(over),
                    Some(BookingResult::AskAgain) | None => tokio::time::sleep(PAUSE).await,
                }
            }
            Ok(scopeguard::ScopeGuard::into_inner(receipt))
        }
        .boxed()
    }
}

impl LedgerClient {
    async fn settle(self: Arc<Self>, id: u64, usage: oneshot::Receiver<CallUsage>, most: Usd) {
        let usage = usage.await.unwrap_or(CallUsage { cost: most, load: None });
        self.ended.lock().push((id, usage));
        tokio::time::sleep(PAUSE).await;
        if self.ended.lock().iter().any(|(waiting, _)| *waiting == id) {
            self.update(None).await;
        }
    }

    /// There is no answer while the ledger cannot be reached, and so no call leaves.
    async fn update(&self, booking: Option<Booking>) -> Option<BookingResult> {
        let mut ended = scopeguard::guard(std::mem::take(&mut *self.ended.lock()), |undelivered| {
            self.ended.lock().extend(undelivered);
        });
        let ledger = self.fleet.client.get_workflow_handle::<Ledger>(self.id());
        let update = LedgerUpdate { ended: ended.clone(), booking };
        let trouble = match ledger.execute_update(Ledger::apply, update, Default::default()).await {
            Ok(answer) => {
                ended.clear();
                return answer;
            }
            Err(WorkflowUpdateError::NotFound(_)) => self.open_ledger().await.err()?,
            Err(error) => FleetError::temporal(error),
        };
        self.watcher.notice(&format!("run {}: model calls wait for the ledger: {trouble}", self.run));
        None
    }

    async fn open_ledger(&self) -> Result<(), FleetError> {
        let kept: Option<f64> = self.fleet.exchange.folder(&self.run).read(ExchangeFile::Spent).await?;
        let opening = (self.run.clone(), Accounts::new(Usd(self.spent.0.max(kept.unwrap_or_default()))));
        let options = start_or_join(&self.fleet.ledger_queue(), self.id(), WorkflowIdReusePolicy::AllowDuplicate);
        is_running(self.fleet.client.start_workflow(Ledger::run, opening, options).await).map(drop)
    }

    fn id(&self) -> String {
        format!("asrs/{}/ledger", self.run)
    }
}
