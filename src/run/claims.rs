//! Keeping work that must not be repeated to one attempt, whichever entries or workers come to it.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::RunError;
use super::entry::EntryRun;
use crate::record::{Job, JobKey};

/// The claims of one run, by name.
#[derive(Default)]
pub(super) struct Claims {
    turns: parking_lot::Mutex<HashMap<String, Arc<Mutex<()>>>>,
    /// Set on a worker, whose store does not show what other workers did.
    fleet: Option<Box<dyn FleetClaims>>,
}

pub(super) enum Claim<T = HeldClaim> {
    Won(T),
    /// The attempt that used it up.
    Used(Job),
}

/// The right to make an attempt. Other entries that want the name wait until it is settled.
pub(super) struct HeldClaim {
    name: String,
    fleet_attempt: u32,
    _turn: OwnedMutexGuard<()>,
}

/// Claims that all the workers of a fleet can see.
pub(super) trait FleetClaims: Send + Sync {
    /// Gives the number of the attempt that was won. `if_lost` stands for it until it is settled.
    fn take<'a>(
        &'a self,
        entry: &'a EntryRun,
        name: &'a str,
        if_lost: Job,
    ) -> BoxFuture<'a, Result<Claim<u32>, RunError>>;

    fn settle<'a>(
        &'a self,
        entry: &'a EntryRun,
        name: &'a str,
        attempt: u32,
        job: Job,
    ) -> BoxFuture<'a, Result<(), RunError>>;
}

impl Claims {
    #[cfg(feature = "temporal")]
    pub fn shared(fleet: impl FleetClaims + 'static) -> Self {
        Self { fleet: Some(Box::new(fleet)), ..Self::default() }
    }

    /// A claim is used up by an attempt that stored an intent.
    pub async fn take(&self, entry: &EntryRun, name: String, if_lost: Job) -> Result<Claim, RunError> {
        let turn = self.turns.lock().entry(name.clone()).or_default().clone();
        let turn = turn.lock_owned().await;
        if let Some(job) = earlier_use(entry, &name, &if_lost.key).await? {
            return Ok(Claim::Used(job));
        }
        let mut fleet_attempt = 0;
        if let Some(fleet) = &self.fleet {
            match fleet.take(entry, &name, if_lost).await? {
                Claim::Won(attempt) => fleet_attempt = attempt,
                Claim::Used(job) => return Ok(Claim::Used(job)),
            }
        }
        // Writes keep their order, so this is on disk before the intent is.
        entry.runner.store.put_claim(&entry.id, &name);
        Ok(Claim::Won(HeldClaim { name, fleet_attempt, _turn: turn }))
    }

    /// Lets others see the attempt, which must be in the store by now.
    pub async fn settle(&self, entry: &EntryRun, key: &JobKey, claim: HeldClaim) -> Result<(), RunError> {
        if let Some(fleet) = &self.fleet
            && let Some(job) = entry.attempts(key).await?.pop()
        {
            fleet.settle(entry, &claim.name, claim.fleet_attempt, job).await?;
        }
        Ok(())
    }
}

async fn earlier_use(entry: &EntryRun, name: &str, key: &JobKey) -> Result<Option<Job>, RunError> {
    let run = entry.id.run.clone();
    let name = name.to_owned();
    let position = entry.runner.store.query(move |store| store.claimant(&run, &name)).await?;
    let Some(claimant) = position.and_then(|position| entry.runner.entry(position as usize)) else { return Ok(None) };
    Ok(claimant.attempts(key).await?.into_iter().rfind(Job::has_intent))
}
