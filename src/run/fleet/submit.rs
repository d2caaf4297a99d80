//! The submitter's side: queuing a run's sites, and bringing their recordings into its own store.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryStreamExt};
use object_store::PutMode;
use temporalio_client::WorkflowIdReusePolicy::{self, AllowDuplicate, RejectDuplicate};

use super::exchange::ExchangeFile;
use super::manifest::{PanelManifest, RunManifest};
use super::task::{SiteTask, TaskResult};
use super::workflow::ScoreSite;
use super::{Fleet, FleetError, is_running, start_or_join};
use crate::record::{Entry, Run};
use crate::run::entry::{EntryRun, Silence};
use crate::run::remote::Remote;
use crate::run::reuse::recording_for_worker;
use crate::run::{Options, PanelOptions, RunError, Runner};
use crate::store::{Detail, EntryId};

const STARTS_AT_ONCE: usize = 16;

impl Options {
    /// Has the fleet's workers gather the sites. The reports are still judged and stored here.
    pub fn run_on(&mut self, fleet: Fleet) {
        self.remote = Some(Arc::new(fleet));
    }
}

impl Remote for Fleet {
    fn submit<'a>(
        &'a self,
        runner: &'a Runner,
        panel: Option<&'a PanelOptions>,
    ) -> BoxFuture<'a, Result<(), RunError>> {
        async move {
            let Runner { store, run, watcher, .. } = runner;
            let run_id = run.id.clone();
            let manifest = RunManifest {
                asrs_version: env!("CARGO_PKG_VERSION").into(),
                submitted_at: jiff::Timestamp::now(),
                run: Run::clone(run),
                entries: runner.entries.iter().map(|(_, entry)| Entry::clone(entry)).collect(),
                panel: panel.map(PanelManifest::new),
                spent: store.query(move |store| store.spent(&run_id)).await?,
            };
            let folder = self.exchange.folder(&run.id);
            folder.write(ExchangeFile::Manifest, &manifest).await?;
            folder.require_first_writer_wins().await?;
            watcher.notice(&format!(
                "run {} goes to the workers of task queue {:?}, who carry on if this command is stopped",
                run.id, self.task_queue
            ));
            Ok(())
        }
        .boxed()
    }

    fn queue_all(&self, runner: Arc<Runner>) -> BoxFuture<'_, Result<(), RunError>> {
        let queue = move |entry: EntryRun| async move {
            if stored_report_is_complete(&entry).await?.is_none() {
                self.queue(&entry, RejectDuplicate).await?;
            }
            Ok(())
        };
        futures::stream::iter(runner.each_entry()).map(Ok).try_for_each_concurrent(STARTS_AT_ONCE, queue).boxed()
    }

    fn gather<'a>(&'a self, entry: &'a EntryRun) -> BoxFuture<'a, Result<Option<Silence>, RunError>> {
        async move {
            let is_complete = match stored_report_is_complete(entry).await? {
                Some(is_complete) => is_complete,
                None if self.queue(entry, RejectDuplicate).await? => return self.collect(entry).await,
                // It ended before this look at it, perhaps long ago, so a failure is worth another try.
                None => match self.collect(entry).await {
                    Ok(None) => !entry.runner.resumed || entry.report(None, false).await?.report.is_complete(),
                    Ok(Some(_)) => false,
                    Err(error) => {
                        tracing::warn!(%error, "an earlier result cannot be used, so the site is queued again");
                        false
                    }
                },
            };
            if is_complete { Ok(None) } else { self.redo(entry).await }
        }
        .boxed()
    }

    fn confirm<'a>(&'a self, entry: &'a EntryRun) -> BoxFuture<'a, Result<(), RunError>> {
        self.redo(entry).map(|silence| silence.map(drop)).boxed()
    }
}

/// Whether the site's report has nothing left to redo, if it has a report.
async fn stored_report_is_complete(entry: &EntryRun) -> Result<Option<bool>, RunError> {
    let id = entry.id.clone();
    Ok(entry.runner.store.query(move |store| store.report(&id)).await?.map(|report| report.is_complete()))
}

fn workflow_id(id: &EntryId) -> String {
    format!("asrs/{}/site/{}", id.run, id.position)
}

impl Fleet {
    /// Says whether the site's workflow is now running.
    async fn queue(&self, entry: &EntryRun, reuse: WorkflowIdReusePolicy) -> Result<bool, RunError> {
        let EntryRun { runner, id, .. } = entry;
        self.send_reusable(entry).await?;
        let task = SiteTask {
            run: id.run.clone(),
            position: id.position,
            live_sites: runner.connectivity.live_sites(),
            falls: entry.reported_falls.clone(),
        };
        let options = start_or_join(&self.task_queue, workflow_id(id), reuse);
        Ok(is_running(self.client.start_workflow(ScoreSite::run, task, options).await)?)
    }

    /// Puts what the site may reuse where its worker will look, unless it is there already.
    async fn send_reusable(&self, entry: &EntryRun) -> Result<(), RunError> {
        let folder = self.exchange.folder(&entry.id.run);
        let file = ExchangeFile::Reusable(entry.id.position);
        if entry.runner.reuse.is_some()
            && folder.revision(file).await?.is_none()
            && let Some(recording) = recording_for_worker(entry).await?
        {
            folder.send(file, recording, PutMode::Create).await?;
        }
        Ok(())
    }

    /// Runs the site's workflow again. The worker redoes only what the recording so far lacks.
    async fn redo(&self, entry: &EntryRun) -> Result<Option<Silence>, RunError> {
        let folder = self.exchange.folder(&entry.id.run);
        let file = ExchangeFile::Recording(entry.id.position);
        let turn = entry.runner.site_gate.enter().await;
        // A sound recording that is there already is the newer one.
        if let Err(FleetError::Recording(_)) = folder.fetch(file).await {
            folder.remove(file).await?;
        }
        let so_far = entry.read(Detail::Whole, |recording| recording).await?;
        folder.send(file, so_far, PutMode::Create).await?;
        drop(turn);
        self.queue(entry, AllowDuplicate).await?;
        self.collect(entry).await
    }

    /// Waits for the site's workflow, and moves its recording from the exchange to the store.
    async fn collect(&self, entry: &EntryRun) -> Result<Option<Silence>, RunError> {
        let EntryRun { runner, id, .. } = entry;
        let workflow = self.client.get_workflow_handle::<ScoreSite>(workflow_id(id));
        let result = workflow.get_result(Default::default()).await;
        let silence = match result.map_err(|error| FleetError::temporal(format!("{}: {error}", workflow_id(id))))? {
            TaskResult::Gathered { live_sites } => {
                runner.connectivity.adopt(live_sites);
                None
            }
            TaskResult::Silent { offline } => Some(Silence { offline }),
            TaskResult::Refused(why) => return Err(FleetError::Refused(why).into()),
            TaskResult::GivenUp(cause) => {
                runner.watcher.notice(&format!("{}: {cause}", workflow_id(id)));
                // What an earlier round observed stands.
                if stored_report_is_complete(entry).await?.is_none() {
                    entry.fail(cause).await?;
                }
                return Ok(None);
            }
        };
        let folder = self.exchange.folder(&id.run);
        let file = ExchangeFile::Recording(id.position);
        let _turn = runner.site_gate.enter().await;
        // With no file, an earlier look has moved it already.
        if let Some(recording) = folder.fetch(file).await? {
            runner.store.put_jobs(id, recording.jobs);
            runner.store.commit().await?;
            folder.remove(file).await?;
        }
        if runner.reuse.is_some() {
            folder.remove(ExchangeFile::Reusable(id.position)).await?;
        }
        Ok(silence)
    }
}
