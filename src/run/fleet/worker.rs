//! A worker process: it polls Temporal, and keeps a [`Shift`] for each run that it is working on.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::exchange::File;
use super::ledger::{Archive, Ledger};
use super::order::{HEARTBEAT_TIMEOUT, Order, Outcome, ScoreSite};
use super::shift::Shift;
use super::{Fleet, FleetError};
use crate::config::panel::Provider;
use crate::run::{RunError, Watcher};
use crate::web::Web;

/// How long a worker takes no sites after a fault of its own, so that they go to sound workers.
const REST: Duration = Duration::from_secs(60);
/// How long a run's browser and scratch store are kept after its last site.
const LINGER: Duration = Duration::from_secs(120);
const HEARTBEAT: Duration = HEARTBEAT_TIMEOUT.checked_div(6).unwrap();
/// How soon the others take over a workflow whose worker has died.
const HANDOVER: Duration = Duration::from_secs(2);
const WORKFLOW_TASKS_AT_ONCE: usize = 16;

/// What a worker decides for itself, whatever a submitter asks.
pub struct WorkerOptions {
    pub web: Arc<Web>,
    /// The only programs that it runs, and the only addresses that it sends keys to.
    pub trusted: Vec<Provider>,
    /// Sites under way at once.
    pub sites: NonZeroUsize,
    /// Browser sessions at once in each run.
    pub sessions: Option<NonZeroUsize>,
    pub chromium: Option<PathBuf>,
    pub watcher: Arc<dyn Watcher>,
}

struct Workplace {
    fleet: Fleet,
    options: WorkerOptions,
    /// By run.
    shifts: Mutex<HashMap<String, Kept>>,
}

struct Kept {
    shift: Arc<Shift>,
    /// Of the brief that it began with.
    edition: String,
    needed_at: Instant,
}

impl Fleet {
    /// Serves the task queue until `stop` is cancelled. Sites under way then go back to the queue.
    pub async fn serve(self, options: WorkerOptions, stop: &CancellationToken) -> Result<(), FleetError> {
        let runtime = Runtime::from_current_tokio(Default::default()).map_err(FleetError::temporal)?;
        let ledgers = temporalio_sdk::WorkerOptions::new(self.ledger_queue())
            .sticky_queue_schedule_to_start_timeout(HANDOVER)
            .register_activities(Archive(self.exchange.clone()))
            .register_workflow::<Ledger>()
            .map_err(FleetError::temporal)?;
        let workplace = Arc::new(Workplace { fleet: self.clone(), options, shifts: Mutex::default() });
        let sites = async {
            while !stop.is_cancelled() {
                let rest = stop.child_token();
                self.poll(&runtime, Gatherer { workplace: workplace.clone(), rest: rest.clone() }.queue()?, &rest)
                    .await?;
                stop.run_until_cancelled(sleep(REST)).await;
            }
            Ok(())
        };
        let tidy = async {
            while stop.run_until_cancelled(sleep(LINGER / 4)).await.is_some() {
                workplace.end_idle_shifts().await;
            }
            Ok(())
        };
        tokio::try_join!(sites, self.poll(&runtime, ledgers.build(), stop), tidy).map(drop)
    }

    async fn poll(
        &self,
        runtime: &Runtime,
        options: temporalio_sdk::WorkerOptions,
        until: &CancellationToken,
    ) -> Result<(), FleetError> {
        // The outermost error says only which step failed, and the next says all the rest.
        let explain = |error: anyhow::Error| FleetError::temporal(error.source().unwrap_or(&*error));
        let mut worker = Worker::new(runtime, self.client.clone(), options).map_err(|error| explain(error.into()))?;
        let shut_down = worker.shutdown_handle();
        let mut polling = std::pin::pin!(worker.run());
        let ended = match until.run_until_cancelled(&mut polling).await {
            Some(ended) => ended,
            None => {
                shut_down();
                polling.await
            }
        };
        ended.map_err(|error| explain(error.into()))
    }
}

impl Workplace {
    async fn shift(&self, run: &str) -> Result<Arc<Shift>, RunError> {
        let folder = self.fleet.exchange.folder(run);
        let lost = || FleetError::Refused("its exchange has no such run. Give it the submitter's --exchange".into());
        let edition = folder.edition(File::Brief).await?.ok_or_else(lost)?;
        let mut shifts = self.shifts.lock().await;
        if let Some(kept) = shifts.get_mut(run).filter(|kept| kept.edition == edition) {
            kept.needed_at = Instant::now();
            return Ok(kept.shift.clone());
        }
        // An earlier edition's shift ends with the last of its sites.
        shifts.remove(run);
        let brief = folder.read(File::Brief).await?.ok_or_else(lost)?;
        let shift = Arc::new(Shift::begin(&self.fleet, &self.options, brief).await?);
        self.options.watcher.notice(&format!("working on run {run}"));
        shifts.insert(run.to_owned(), Kept { shift: shift.clone(), edition, needed_at: Instant::now() });
        Ok(shift)
    }

    async fn end_idle_shifts(&self) {
        self.shifts.lock().await.retain(|_, Kept { shift, needed_at, .. }| {
            if Arc::strong_count(shift) > 1 {
                *needed_at = Instant::now();
            }
            needed_at.elapsed() < LINGER
        });
    }
}

/// Gathers sites until `rest` is cancelled.
pub struct Gatherer {
    workplace: Arc<Workplace>,
    rest: CancellationToken,
}

#[activities]
impl Gatherer {
    #[activity(name = "asrs-gather")]
    pub async fn gather(self: Arc<Self>, context: ActivityContext, order: Order) -> Result<Outcome, ActivityError> {
        let Workplace { fleet, options, shifts } = &*self.workplace;
        let (name, run) = (fleet.client.connection().identity().to_owned(), order.run.clone());
        let heartbeat = async {
            while context.record_heartbeat(()).await.is_ok() {
                sleep(HEARTBEAT).await;
            }
        };
        let stopped = || anyhow::anyhow!("worker {name} stopped").into();
        let gathered = tokio::select! {
            gathered = async { self.workplace.shift(&run).await?.gather(order).await } => gathered,
            () = context.cancelled() => return Err(stopped()),
            () = self.rest.cancelled() => return Err(stopped()),
            () = heartbeat => return Err(stopped()),
        };
        let error = match gathered {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        match &error {
            RunError::Remote(cause) if matches!(cause.downcast_ref(), Some(FleetError::Refused(_))) => {
                return Ok(Outcome::Refused(format!("worker {name} refuses run {run}: {error}")));
            }
            // One damaged file says nothing against this worker.
            RunError::Remote(cause) if matches!(cause.downcast_ref(), Some(FleetError::Recording(_))) => {
                return Err(error.into());
            }
            // A store writes nothing after its first failure, so the next attempt needs a new one.
            RunError::Store(_) => drop(shifts.lock().await.remove(&run)),
            _ => {}
        }
        if !self.rest.is_cancelled() {
            self.rest.cancel();
            options.watcher.notice(&format!("taking no sites for {} seconds: {error}", REST.as_secs()));
        }
        Err(anyhow::anyhow!("worker {name}: {error}").into())
    }
}

impl Gatherer {
    fn queue(self) -> Result<temporalio_sdk::WorkerOptions, FleetError> {
        let slots = TunerHolder::builder()
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(self.workplace.options.sites.get()))
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_TASKS_AT_ONCE))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        let options = temporalio_sdk::WorkerOptions::new(self.workplace.fleet.task_queue.clone())
            .tuner(slots.build())
            // A worker's own queue lets a finished site overtake the backlog of those that have yet to begin.
            .sticky_queue_schedule_to_start_timeout(HANDOVER)
            .max_eager_activity_reservations_per_workflow_task(0)
            .max_heartbeat_throttle_interval(HEARTBEAT)
            .register_activities(self)
            .register_workflow::<ScoreSite>();
        Ok(options.map_err(FleetError::temporal)?.build())
    }
}
