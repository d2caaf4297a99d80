//! A worker process, which polls Temporal for sites and ledgers.

use std::sync::Arc;
use std::time::Duration;

use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::activity::{BACKOFF, LINGER, OpenRuns, SiteActivity};
use super::ledger::{Archive, Ledger};
use super::task::HEARTBEAT;
use super::worker_options::WorkerOptions;
use super::workflow::ScoreSite;
use super::{Fleet, FleetError};

/// How soon the others take over a workflow whose worker has died.
const HANDOVER: Duration = Duration::from_secs(2);
const WORKFLOW_TASKS_AT_ONCE: usize = 16;

impl Fleet {
    /// Serves the task queue until `stop` is cancelled. Sites under way then go back to the queue.
    pub async fn serve(self, options: WorkerOptions, stop: &CancellationToken) -> Result<(), FleetError> {
        let runtime = Runtime::from_current_tokio(Default::default()).map_err(FleetError::temporal)?;
        let ledgers = temporalio_sdk::WorkerOptions::new(self.ledger_queue())
            .sticky_queue_schedule_to_start_timeout(HANDOVER)
            .register_activities(Archive(self.exchange.clone()))
            .register_workflow::<Ledger>()
            .map_err(FleetError::temporal)?;
        let open_runs = Arc::new(OpenRuns::new(self.clone(), options));
        let sites = async {
            while !stop.is_cancelled() {
                let back_off = stop.child_token();
                self.poll(
                    &runtime,
                    SiteActivity { open_runs: open_runs.clone(), back_off: back_off.clone() }.queue()?,
                    &back_off,
                )
                .await?;
                stop.run_until_cancelled(sleep(BACKOFF)).await;
            }
            Ok(())
        };
        let tidy = async {
            while stop.run_until_cancelled(sleep(LINGER / 4)).await.is_some() {
                open_runs.close_idle().await;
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

impl SiteActivity {
    fn queue(self) -> Result<temporalio_sdk::WorkerOptions, FleetError> {
        let slots = TunerHolder::builder()
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(self.open_runs.options.sites.get()))
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_TASKS_AT_ONCE))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        let options = temporalio_sdk::WorkerOptions::new(self.open_runs.fleet.task_queue.clone())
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
