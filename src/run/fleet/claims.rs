//! Claims as files in the exchange, which only the first worker to try can create.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use object_store::PutMode;

use super::FleetError;
use super::exchange::{ExchangeFile, RunFolder};
use crate::record::{Job, JobState, Recording};
use crate::run::RunError;
use crate::run::claims::{Claim, FleetClaims};
use crate::run::entry::EntryRun;

/// Longer than a free-tier transaction can take. A claim that is unsettled by then has lost its worker.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(35);
const POLL: Duration = Duration::from_secs(1);

/// A claim is a recording of one attempt: at first a stand-in, and then all of it.
impl FleetClaims for RunFolder {
    fn take<'a>(
        &'a self,
        entry: &'a EntryRun,
        name: &'a str,
        if_lost: Job,
    ) -> BoxFuture<'a, Result<Claim<u32>, RunError>> {
        async move {
            let mut attempt = 0;
            loop {
                let file = claim_file(name, attempt);
                if self.send(file, recording_of(entry, if_lost.clone()), PutMode::Create).await? {
                    return Ok(Claim::Won(attempt));
                }
                let earlier = self.settled(file).await?.unwrap_or_else(|| if_lost.clone());
                if earlier.state == JobState::Started || earlier.has_intent() {
                    return Ok(Claim::Used(earlier));
                }
                attempt += 1;
            }
        }
        .boxed()
    }

    fn settle<'a>(
        &'a self,
        entry: &'a EntryRun,
        name: &'a str,
        attempt: u32,
        job: Job,
    ) -> BoxFuture<'a, Result<(), RunError>> {
        async move {
            self.send(claim_file(name, attempt), recording_of(entry, job), PutMode::Overwrite).await?;
            Ok(())
        }
        .boxed()
    }
}

impl RunFolder {
    /// Another worker's attempt, once it has ended or cannot be waited for any longer.
    async fn settled(&self, file: ExchangeFile) -> Result<Option<Job>, FleetError> {
        let is_under_way = |job: &Job| {
            job.state == JobState::Started && Timestamp::now().duration_since(job.started_at).abs() < LONGEST_WAIT
        };
        loop {
            let job = self.fetch(file).await?.and_then(|mut claim| claim.jobs.pop());
            if !job.as_ref().is_some_and(is_under_way) {
                return Ok(job);
            }
            tokio::time::sleep(POLL).await;
        }
    }
}

fn claim_file(name: &str, attempt: u32) -> ExchangeFile {
    ExchangeFile::Claim { name: blake3::hash(name.as_bytes()), attempt }
}

fn recording_of(entry: &EntryRun, job: Job) -> Recording {
    Recording { run: entry.runner.run.clone(), entry: (*entry.entry).clone(), jobs: vec![job] }
}
