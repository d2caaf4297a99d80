//! Keeping the free-tier transaction to one attempt, whichever workers come to the site.

use futures::FutureExt;
use futures::future::BoxFuture;
use object_store::PutMode;

use super::exchange::{File, Folder};
use crate::record::{Event, Job, JobKey, JobState, Recording, Request};
use crate::run::RunError;
use crate::run::remote::Claims;
use crate::run::site::SiteRun;

/// A claim is a recording of the one job: at first its intent alone, and then all of it.
impl Claims for Folder {
    fn once<'a>(
        &'a self,
        site: &'a SiteRun<'a>,
        request: Request,
        transact: BoxFuture<'a, Result<(), RunError>>,
    ) -> BoxFuture<'a, Result<(), RunError>> {
        let SiteRun { runner, place, entry, .. } = *site;
        let claim = File::Claim(place.position);
        let of = |job| Recording { run: runner.run.clone(), entry: entry.clone(), jobs: Vec::from_iter(job) };
        let (started_at, events) = (jiff::Timestamp::now(), vec![Event::Intent { request }]);
        let intent = Job { key: JobKey::FreeTier, started_at, state: JobState::Started, events };
        async move {
            if self.send(claim, of(Some(intent.clone())), PutMode::Create).await? {
                transact.await?;
                let job = runner.with_recording(place, entry, |all| all.latest(&JobKey::FreeTier).cloned()).await?;
                self.send(claim, of(job), PutMode::Overwrite).await?;
                return Ok(());
            }
            let earlier = self.fetch(claim).await?.and_then(|mut claim| claim.jobs.pop()).unwrap_or(intent);
            let log = runner.store.begin(place, earlier.key);
            earlier.events.into_iter().for_each(|event| log.record(event));
            Ok(log.finish(earlier.state).await?)
        }
        .boxed()
    }
}
