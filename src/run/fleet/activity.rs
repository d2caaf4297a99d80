//! The activity that gathers one site, and the runs that a worker keeps open for it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::exchange::ExchangeFile;
use super::task::{HEARTBEAT, SiteTask, TaskResult};
use super::worker_options::WorkerOptions;
use super::worker_run::WorkerRun;
use super::{Fleet, FleetError};
use crate::run::RunError;

/// How long a worker takes no sites after a fault of its own, so that they go to sound workers.
pub(super) const BACKOFF: Duration = Duration::from_secs(60);
/// How long a run's browser and scratch store are kept after its last site.
pub(super) const LINGER: Duration = Duration::from_secs(120);

pub(super) struct OpenRuns {
    pub fleet: Fleet,
    pub options: WorkerOptions,
    /// By run.
    runs: Mutex<HashMap<String, OpenRun>>,
}

struct OpenRun {
    worker_run: Arc<WorkerRun>,
    /// Of the manifest that it began with.
    revision: String,
    needed_at: Instant,
}

impl OpenRuns {
    pub fn new(fleet: Fleet, options: WorkerOptions) -> Self {
        Self { fleet, options, runs: Mutex::default() }
    }

    async fn open(&self, run: &str) -> Result<Arc<WorkerRun>, RunError> {
        let folder = self.fleet.exchange.folder(run);
        let lost = || FleetError::Refused("its exchange has no such run. Give it the submitter's --exchange".into());
        let revision = folder.revision(ExchangeFile::Manifest).await?.ok_or_else(lost)?;
        let mut runs = self.runs.lock().await;
        if let Some(open) = runs.get_mut(run).filter(|open| open.revision == revision) {
            open.needed_at = Instant::now();
            return Ok(open.worker_run.clone());
        }
        // An earlier revision's run ends with the last of its sites.
        runs.remove(run);
        let manifest = folder.read(ExchangeFile::Manifest).await?.ok_or_else(lost)?;
        let worker_run = Arc::new(WorkerRun::begin(&self.fleet, &self.options, manifest).await?);
        self.options.watcher.notice(&format!("working on run {run}"));
        runs.insert(run.to_owned(), OpenRun { worker_run: worker_run.clone(), revision, needed_at: Instant::now() });
        Ok(worker_run)
    }

    pub async fn close_idle(&self) {
        self.runs.lock().await.retain(|_, OpenRun { worker_run, needed_at, .. }| {
            if Arc::strong_count(worker_run) > 1 {
                *needed_at = Instant::now();
            }
            needed_at.elapsed() < LINGER
        });
    }
}

/// Gathers sites until `back_off` is cancelled.
pub struct SiteActivity {
    pub(super) open_runs: Arc<OpenRuns>,
    pub(super) back_off: CancellationToken,
}

#[activities]
impl SiteActivity {
    #[activity(name = "asrs-gather")]
    pub async fn gather(
        self: Arc<Self>,
        context: ActivityContext,
        task: SiteTask,
    ) -> Result<TaskResult, ActivityError> {
        let OpenRuns { fleet, options, runs } = &*self.open_runs;
        let name = fleet.client.connection().identity().to_owned();
        let run = task.run.clone();
        let heartbeat = async {
            while context.record_heartbeat(()).await.is_ok() {
                sleep(HEARTBEAT).await;
            }
        };
        let stopped = || anyhow::anyhow!("worker {name} stopped").into();
        let gathered = tokio::select! {
            gathered = async { self.open_runs.open(&run).await?.gather(task).await } => gathered,
            () = context.cancelled() => return Err(stopped()),
            () = self.back_off.cancelled() => return Err(stopped()),
            () = heartbeat => return Err(stopped()),
        };
        let error = match gathered {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        match &error {
            RunError::Remote(cause) if matches!(cause.downcast_ref(), Some(FleetError::Refused(_))) => {
                return Ok(TaskResult::Refused(format!("worker {name} refuses run {run}: {error}")));
            }
            // One damaged file says nothing against this worker.
            RunError::Remote(cause) if matches!(cause.downcast_ref(), Some(FleetError::Recording(_))) => {
                return Err(error.into());
            }
            // A store writes nothing after its first failure, so the next attempt needs a new one.
            RunError::Store(_) => drop(runs.lock().await.remove(&run)),
            _ => {}
        }
        if !self.back_off.is_cancelled() {
            self.back_off.cancel();
            options.watcher.notice(&format!("taking no sites for {} seconds: {error}", BACKOFF.as_secs()));
        }
        Err(anyhow::anyhow!("worker {name}: {error}").into())
    }
}
