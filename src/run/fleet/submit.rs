//! The submitter's side: queuing a run's sites, and bringing their recordings into its own store.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, TryStreamExt};
use object_store::PutMode;
use temporalio_client::WorkflowIdReusePolicy::{self, AllowDuplicate, RejectDuplicate};

use super::brief::{Brief, PanelBrief};
use super::exchange::File;
use super::order::{Order, Outcome, ScoreSite};
use super::{Fleet, FleetError, is_running, start_or_join};
use crate::gather::{Fault, conclude};
use crate::record::{Entry, JobKey, Recording, Run};
use crate::run::remote::Remote;
use crate::run::site::Probed;
use crate::run::{Options, PanelOptions, RunError, Runner, blocking};
use crate::store::EntryId;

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
            let entries = store.entries(&run.id)?.into_iter().map(|(_, entry)| entry).collect();
            let brief = Brief {
                asrs_version: env!("CARGO_PKG_VERSION").into(),
                submitted_at: jiff::Timestamp::now(),
                run: Run::clone(run),
                entries,
                panel: panel.map(PanelBrief::new),
                spent: store.spent(&run.id)?,
            };
            let folder = self.exchange.folder(&run.id);
            folder.write(File::Brief, &brief).await?;
            folder.require_first_writer_wins().await?;
            watcher.notice(&format!(
                "run {} goes to the workers of task queue {:?}, who carry on if this command is stopped",
                run.id, self.task_queue
            ));
            Ok(())
        }
        .boxed()
    }

    fn queue_all<'a>(&'a self, runner: &'a Runner) -> BoxFuture<'a, Result<(), RunError>> {
        async move {
            let places = runner.store.entries(&runner.run.id)?.into_iter().map(|(place, _)| Ok(place));
            let queue = |place: EntryId| async move {
                if runner.store.report(&place)?.is_none() {
                    self.queue(runner, &place, RejectDuplicate).await?;
                }
                Ok(())
            };
            futures::stream::iter(places).try_for_each_concurrent(STARTS_AT_ONCE, queue).await
        }
        .boxed()
    }

    fn gather<'a>(
        &'a self,
        runner: &'a Runner,
        place: &'a EntryId,
        entry: &'a Entry,
    ) -> BoxFuture<'a, Result<Probed, RunError>> {
        async move {
            let is_sound = match stored_report_is_sound(runner, place).await? {
                Some(is_sound) => is_sound,
                None if self.queue(runner, place, RejectDuplicate).await? => return self.collect(runner, place).await,
                // It ended before this look at it, perhaps long ago, so a failure is worth another try.
                None => match self.collect(runner, place).await {
                    Ok(Probed::Heard) if runner.resumed => {
                        runner.report(place, entry, None, false).await?.report.harness_failures.is_empty()
                    }
                    collected => matches!(collected, Ok(Probed::Heard)),
                },
            };
            if is_sound { Ok(Probed::Heard) } else { self.redo(runner, place, entry).await }
        }
        .boxed()
    }
}

/// Whether the site's report has no job left to redo, if it has a report.
async fn stored_report_is_sound(runner: &Runner, place: &EntryId) -> Result<Option<bool>, RunError> {
    let (store, place) = (runner.store.clone(), place.clone());
    Ok(blocking(move || store.report(&place)).await?.map(|report| report.harness_failures.is_empty()))
}

fn workflow_id(place: &EntryId) -> String {
    format!("asrs/{}/site/{}", place.run, place.position)
}

impl Fleet {
    /// Says whether the site's workflow is now running.
    async fn queue(&self, runner: &Runner, place: &EntryId, reuse: WorkflowIdReusePolicy) -> Result<bool, FleetError> {
        let order = Order { run: place.run.clone(), position: place.position, witnesses: runner.witnesses.list() };
        let options = start_or_join(&self.task_queue, workflow_id(place), reuse);
        is_running(self.client.start_workflow(ScoreSite::run, order, options).await)
    }

    /// Runs the site's workflow again. The worker redoes only what the recording so far lacks.
    async fn redo(&self, runner: &Runner, place: &EntryId, entry: &Entry) -> Result<Probed, RunError> {
        let (folder, file) = (self.exchange.folder(&place.run), File::Recording(place.position));
        let turn = runner.probe_turns.acquire().await;
        // A sound recording that is there already is the newer one.
        if let Err(FleetError::Recording(_)) = folder.fetch(file).await {
            folder.remove(file).await?;
        }
        let so_far = runner.with_recording(place, entry, Recording::clone).await?;
        folder.send(file, so_far, PutMode::Create).await?;
        drop(turn);
        self.queue(runner, place, AllowDuplicate).await?;
        self.collect(runner, place).await
    }

    /// Waits for the site's workflow, and moves its recording from the exchange to the store.
    async fn collect(&self, runner: &Runner, place: &EntryId) -> Result<Probed, RunError> {
        let workflow = self.client.get_workflow_handle::<ScoreSite>(workflow_id(place));
        let outcome = workflow.get_result(Default::default()).await;
        let probed = match outcome.map_err(|error| FleetError::temporal(format!("{}: {error}", workflow_id(place))))? {
            Outcome::Heard { witnesses } => {
                runner.witnesses.adopt(witnesses);
                Probed::Heard
            }
            Outcome::Unproven { offline } => Probed::Unproven { offline },
            Outcome::Refused(why) => return Err(FleetError::Refused(why).into()),
            Outcome::GivenUp(cause) => {
                runner.watcher.notice(&format!("{}: {cause}", workflow_id(place)));
                // What an earlier round observed stands.
                if stored_report_is_sound(runner, place).await?.is_none() {
                    conclude(&runner.store.begin(place, JobKey::Probes), &Err(Fault::Other(cause))).await?;
                }
                return Ok(Probed::Heard);
            }
        };
        let (folder, file) = (self.exchange.folder(&place.run), File::Recording(place.position));
        let _turn = runner.probe_turns.acquire().await;
        // With no file, an earlier look has moved it already.
        if let Some(recording) = folder.fetch(file).await? {
            runner.store.put_jobs(place, recording.jobs);
            runner.store.commit().await?;
            folder.remove(file).await?;
        }
        Ok(probed)
    }
}
