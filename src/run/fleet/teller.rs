//! A worker's line to a run's ledger.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use temporalio_client::WorkflowIdReusePolicy;
use temporalio_client::errors::WorkflowUpdateError;

use super::accounts::{Accounts, Answer, Booking};
use super::exchange::ExchangeFile;
use super::ledger::{Ledger, Visit};
use super::{Fleet, FleetError, is_running, start_or_join};
use crate::config::Panel;
use crate::limits::{Call, Receipt, SharedLimits, Used};
use crate::run::Watcher;

/// How long an ended call waits to ride along with a new booking, and a refused one before it asks again.
const PAUSE: Duration = Duration::from_millis(500);

pub(super) struct Teller {
    pub fleet: Fleet,
    pub run: String,
    pub panel: Panel,
    pub budget: Option<f64>,
    /// The least that a new ledger opens with.
    pub spent: f64,
    pub watcher: Arc<dyn Watcher>,
    pub ended: Mutex<Vec<(u64, Used)>>,
}

impl SharedLimits for Teller {
    fn book(self: Arc<Self>, provider: &str, call: Call) -> BoxFuture<'static, Result<Receipt, f64>> {
        let providers = &self.panel.providers;
        let sharers = || providers.iter().filter(|(_, other)| other.account() == providers[provider].account());
        let booking = Booking {
            id: rand::random(),
            account: sharers().next().map_or(provider, |(name, _)| name).to_owned(),
            call,
            max_concurrency: sharers().filter_map(|(_, other)| other.limits.max_concurrency).min().map(u32::from),
            budget: self.budget,
        };
        async move {
            let (receipt, used) = oneshot::channel();
            if call.usd + call.seconds_per_request + call.seconds_per_token == 0.0 && booking.max_concurrency.is_none()
            {
                return Ok(receipt);
            }
            tokio::spawn(self.clone().settle(booking.id, used, call.usd));
            // A call that is given up before it leaves costs nothing.
            let receipt = scopeguard::guard(receipt, |receipt| _ = receipt.send(Used { usd: 0.0, tokens: None }));
            loop {
                match self.visit(Some(booking.clone())).await {
                    Some(Answer::Go(seconds)) => break tokio::time::sleep(Duration::from_secs_f64(seconds)).await,
                    Some(Answer::NoRoom(spent)) => return Err(spent),
                    Some(Answer::Wait) | None => tokio::time::sleep(PAUSE).await,
                }
            }
            Ok(scopeguard::ScopeGuard::into_inner(receipt))
        }
        .boxed()
    }
}

impl Teller {
    async fn settle(self: Arc<Self>, id: u64, used: oneshot::Receiver<Used>, most: f64) {
        let used = used.await.unwrap_or(Used { usd: most, tokens: None });
        self.ended.lock().push((id, used));
        tokio::time::sleep(PAUSE).await;
        if self.ended.lock().iter().any(|(waiting, _)| *waiting == id) {
            self.visit(None).await;
        }
    }

    /// There is no answer while the ledger cannot be reached, and so no call leaves.
    async fn visit(&self, booking: Option<Booking>) -> Option<Answer> {
        let mut ended = scopeguard::guard(std::mem::take(&mut *self.ended.lock()), |undelivered| {
            self.ended.lock().extend(undelivered);
        });
        let (ledger, visit) =
            (self.fleet.client.get_workflow_handle::<Ledger>(self.id()), Visit { ended: ended.clone(), booking });
        let trouble = match ledger.execute_update(Ledger::visit, visit, Default::default()).await {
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
        let opening = (self.run.clone(), Accounts::new(self.spent.max(kept.unwrap_or_default())));
        let options = start_or_join(&self.fleet.ledger_queue(), self.id(), WorkflowIdReusePolicy::AllowDuplicate);
        is_running(self.fleet.client.start_workflow(Ledger::run, opening, options).await).map(drop)
    }

    fn id(&self) -> String {
        format!("asrs/{}/ledger", self.run)
    }
}
