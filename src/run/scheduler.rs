//! The one scheduler. It orders an entry's jobs, skips those that are done, and repeats only what may be.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use tokio::sync::watch;
use tracing::Instrument;

use super::RunError;
use super::claims::{Claim, HeldClaim};
use super::entry::EntryRun;
use super::error::panic_cause;
use crate::gather::{Fault, conclude};
use crate::limits::Retry;
use crate::record::{Event, Job, JobKey, JobKind, JobState, Recording, Request, Subject};
use crate::store::{Detail, JobLog};

/// A piece of work that is recorded under one key.
pub(super) trait ScheduledJob: Send + Sync {
    /// It waits for every job of these kinds in its round. It must not name its own kind.
    const DEPENDS_ON: &[JobKind];

    fn key(&self) -> JobKey;

    fn repeat(&self) -> Repeat;

    /// Whether the attempt that finished before a resume is good enough to keep.
    fn earlier_result_stands(&self) -> impl Future<Output = Result<bool, RunError>> + Send {
        async { Ok(true) }
    }

    /// Makes one attempt. A job that finds nothing to do does not begin it, and leaves no record.
    fn run(&self, attempt: &mut Attempt<'_>) -> impl Future<Output = Result<(), JobError>> + Send;
}

/// Whether a job may be done again, by a retry, a resume or another worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Repeat {
    Freely,
    /// Only while no attempt has stored an [`Event::Intent`], since the request may then have left.
    UntilIntent,
}

/// Why an attempt gave no result of its own.
pub(super) enum JobError {
    /// Our side failed. The job is recorded as failed, and the others go on.
    Fault(Fault),
    /// The whole run must stop.
    Stop(RunError),
    /// This job stands for it: another entry or worker made the one attempt that is allowed, or an earlier run did it.
    DoneElsewhere(Job),
}

impl From<Fault> for JobError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<RunError> for JobError {
    fn from(error: RunError) -> Self {
        Self::Stop(error)
    }
}

/// Runs the jobs of one entry.
pub(super) struct Scheduler {
    entry: EntryRun,
    /// The attempts from before a resume, without their events.
    earlier: Recording,
    /// The kind of each job that has not ended.
    pending: watch::Sender<Vec<JobKind>>,
}

/// Jobs that run side by side, as far as their dependencies let them.
pub(super) struct Round<'a> {
    scheduler: &'a Scheduler,
    jobs: Vec<BoxFuture<'a, Result<(), RunError>>>,
}

impl<'a> Round<'a> {
    /// Jobs ask for their turns in the order added.
    pub fn add<J: ScheduledJob + 'a>(&mut self, job: J) {
        let scheduler = self.scheduler;
        let kind = JobKind::from(job.key());
        debug_assert!(!J::DEPENDS_ON.contains(&kind), "a job would wait for itself");
        scheduler.pending.send_modify(|pending| pending.push(kind));
        let span = tracing::info_span!("job", name = %job.key());
        let work = async move {
            scheduler.perform(&job).await?;
            scheduler.pending.send_modify(|pending| {
                let ended = pending.iter().position(|other| *other == kind);
                pending.swap_remove(ended.expect("the job was added"));
            });
            Ok(())
        };
        self.jobs.push(work.instrument(span).boxed());
    }

    pub async fn run(self) -> Result<(), RunError> {
        try_join_all(self.jobs).await.map(drop)
    }
}

impl Scheduler {
    pub async fn new(entry: &EntryRun) -> Result<Self, RunError> {
        let earlier = if entry.runner.resumed {
            entry.read(Detail::Outline, |recording| recording).await?
        } else {
            Recording { run: entry.runner.run.clone(), entry: (*entry.entry).clone(), jobs: Vec::new() }
        };
        Ok(Self { entry: entry.clone(), earlier, pending: watch::Sender::default() })
    }

    pub fn round(&self) -> Round<'_> {
        Round { scheduler: self, jobs: Vec::new() }
    }

    /// The attempts from before a resume, without their events.
    pub fn earlier(&self) -> &Recording {
        &self.earlier
    }

    /// Whether the last attempt before a resume ran to its end.
    pub fn was_done(&self, key: &JobKey) -> bool {
        self.earlier.latest(key).is_some_and(|job| job.state == JobState::Done)
    }

    /// Waits until the round has no job of these kinds left.
    pub async fn wait_for(&self, kinds: &[JobKind]) {
        let mut pending = self.pending.subscribe();
        let ended = pending.wait_for(|pending| !pending.iter().any(|kind| kinds.contains(kind))).await;
        drop(ended.expect("the scheduler holds the sender"));
    }

    async fn perform<J: ScheduledJob>(&self, job: &J) -> Result<(), RunError> {
        let key = job.key();
        if self.was_done(&key) && job.earlier_result_stands().await? {
            tracing::debug!("the earlier result stands");
            return Ok(());
        }
        if self.earlier.latest(&key).is_some() && !self.may_repeat(&key, job.repeat()).await? {
            tracing::info!("a request may have left, so the job is not repeated");
            return Ok(());
        }
        self.wait_for(J::DEPENDS_ON).await;
        let mut retry = Retry::SESSION;
        loop {
            let mut attempt = Attempt { entry: &self.entry, key: &key, repeat: job.repeat(), log: None, claim: None };
            let result = AssertUnwindSafe(job.run(&mut attempt)).catch_unwind().await;
            let result = result.unwrap_or_else(|panic| Err(Fault::Other(panic_cause(&*panic)).into()));
            let Some(fault) = attempt.end(result).await? else { return Ok(()) };
            if !fault.is_retryable() || !self.may_repeat(&key, job.repeat()).await? || !retry.wait(None).await {
                return Ok(());
            }
        }
    }

    async fn may_repeat(&self, key: &JobKey, repeat: Repeat) -> Result<bool, RunError> {
        Ok(repeat == Repeat::Freely || !self.entry.attempts(key).await?.iter().any(Job::has_intent))
    }
}

/// One attempt at a job, which is recorded from the moment that the job begins it.
pub(super) struct Attempt<'a> {
    entry: &'a EntryRun,
    key: &'a JobKey,
    repeat: Repeat,
    log: Option<JobLog>,
    claim: Option<HeldClaim>,
}

impl Attempt<'_> {
    /// Begins the record. Call it once the job has its turn, and before it sends anything.
    pub async fn begin(&mut self) -> Result<JobLog, JobError> {
        if self.repeat == Repeat::UntilIntent {
            let cause = "the worker that did this job stopped, and the job must not be repeated".into();
            self.take_claim(format!("{} of entry {}", self.key, self.entry.id.position), Event::Fault { cause })
                .await?;
        }
        Ok(self.log())
    }

    /// Like [`Self::begin`], for work that is done once in the whole run under `name`, and opens with
    /// `request`. Every other entry that comes to that name is given a copy of the first one's record.
    pub async fn begin_once_per_run(&mut self, name: String, request: Request) -> Result<JobLog, JobError> {
        self.take_claim(name, Event::Intent { request }).await?;
        Ok(self.log())
    }

    /// `if_lost` is what other workers record if this one dies during the attempt.
    async fn take_claim(&mut self, name: String, if_lost: Event) -> Result<(), JobError> {
        let started_at = jiff::Timestamp::now();
        let if_lost = Job { key: self.key.clone(), started_at, state: JobState::Started, events: vec![if_lost] };
        match self.entry.runner.claims.take(self.entry, name, if_lost).await? {
            Claim::Won(claim) => self.claim = Some(claim),
            Claim::Used(job) => return Err(JobError::DoneElsewhere(job)),
        }
        Ok(())
    }

    fn log(&mut self) -> JobLog {
        let begin = || {
            tracing::info!("began");
            let log = self.entry.runner.store.begin(&self.entry.id, self.key.clone());
            match &self.entry.entry.subject {
                Subject::Site(site) => log.redacting(site),
                Subject::Agent { .. } => log,
            }
        };
        self.log.get_or_insert_with(begin).clone()
    }

    /// Stores how the attempt ended, and gives its fault if it had one.
    async fn end(mut self, result: Result<(), JobError>) -> Result<Option<Fault>, RunError> {
        let runner = &self.entry.runner;
        let result = match result {
            Ok(()) if self.log.is_none() => return Ok(None),
            Ok(()) => Ok(()),
            Err(JobError::Fault(fault)) => Err(fault),
            Err(JobError::Stop(error)) => {
                if let Some(log) = &self.log {
                    conclude(log, &Err(Fault::Other(error.to_string()))).await?;
                }
                return Err(error);
            }
            Err(JobError::DoneElsewhere(job)) => {
                tracing::info!("the job was done elsewhere");
                runner.store.add_job(&self.entry.id, job);
                runner.store.commit().await?;
                return Ok(None);
            }
        };
        conclude(&self.log(), &result).await?;
        if let Some(claim) = self.claim {
            runner.claims.settle(self.entry, self.key, claim).await?;
        }
        // The cause may quote a site or a provider, so it is left to the report.
        tracing::info!(failed = result.is_err(), "ended");
        if let Subject::Site(site) = &self.entry.entry.subject {
            runner.watcher.job_ended(site, self.key, result.as_ref().err());
        }
        Ok(result.err())
    }
}

#[cfg(test)]
mod tests;
