//! All the entries of a run, side by side, each reported as it ends.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::entry::{EntryRun, Gathered, Silence};
use super::error::panic_cause;
use super::history;
use super::{ParentRecording, RunError, Runner, agent, reask, site};
use crate::judge::Scorecard;
use crate::limits::blocking;
use crate::record::Subject;

/// Entries under way at once. One that waits for its turn holds little memory, and a wide window
/// lets a quick provider run far ahead of a slow one.
const WINDOW: usize = 1000;
/// Sites of a fleet that are watched at once. Each is a long poll, of which Temporal allows 1,200.
const REMOTE_WINDOW: usize = 500;
/// Sites that another panel is asked about at once. Each holds its recorded sessions.
const REASK_WINDOW: usize = 32;
/// When no site at all has answered, this many silent ones are taken for an outage of our own.
const SILENT_SITES_IN_AN_OUTAGE: usize = 5;

/// A run's reports: sites' in the order that they finish, and agents' in the order of their files.
/// Dropping it stops the work, which can be resumed.
pub struct Reports {
    runner: Arc<Runner>,
    with_steps: bool,
    window: usize,
    waiting: Box<dyn Iterator<Item = (EntryRun, Step)> + Send>,
    working: JoinSet<Result<(EntryRun, Ended), RunError>>,
    /// Silent sites, whose reports wait for proof that our network is up.
    held: Vec<(EntryRun, Silence)>,
    trusts_silence: bool,
    /// The position whose report is next, if they are given in the order listed.
    due: Option<u32>,
    /// The reports that are ready ahead of their turn, by position.
    early: HashMap<u32, Box<Scorecard>>,
    _queuing: Option<AbortOnDropHandle<()>>,
}

/// What an entry needs before it is judged.
enum Step {
    Gather,
    Reask(ParentRecording),
    Nothing,
}

enum Ended {
    Reported(Box<Scorecard>),
    Silent(Silence),
}

impl Runner {
    /// Does all the run's work. `with_steps` adds each session's steps to the scorecards.
    pub fn reports(self: Arc<Self>, with_steps: bool) -> Result<Reports, RunError> {
        let has_agents = self.entries.iter().any(|(_, entry)| matches!(entry.subject, Subject::Agent { .. }));
        let queuing = self.remote.clone().map(|remote| {
            let runner = self.clone();
            AbortOnDropHandle::new(tokio::spawn(async move {
                if let Err(error) = remote.queue_all(runner).await {
                    tracing::warn!(%error, "the remaining sites will be queued as their turns come");
                }
            }))
        });
        Ok(Reports {
            window: if self.remote.is_some() { REMOTE_WINDOW } else { WINDOW },
            waiting: Box::new(self.clone().each_entry().map(|entry| (entry, Step::Gather))),
            runner: self,
            with_steps,
            working: JoinSet::new(),
            held: Vec::new(),
            trusts_silence: false,
            due: has_agents.then_some(0),
            early: HashMap::new(),
            _queuing: queuing,
        })
    }

    /// Does the work of a run from [`Self::reask`]. `parents` and the reports are in the order listed.
    pub(crate) fn reports_about(
        self: Arc<Self>,
        parents: impl Iterator<Item = ParentRecording> + Send + 'static,
        with_steps: bool,
    ) -> Result<Reports, RunError> {
        let waiting = Box::new(self.clone().each_entry().zip(parents.map(Step::Reask)));
        Ok(Reports { window: REASK_WINDOW, waiting, due: Some(0), ..self.reports(with_steps)? })
    }
}

impl Reports {
    /// The next report, which is already safe in the store, or nothing when all have been given.
    pub async fn next(&mut self) -> Result<Option<Scorecard>, RunError> {
        loop {
            if let Some(due) = &mut self.due
                && let Some(card) = self.early.remove(due)
            {
                *due += 1;
                return Ok(Some(*card));
            }
            self.start_more();
            let Some(ended) = self.working.join_next().await else {
                if self.held.is_empty() {
                    return Ok(None);
                }
                self.rule_out_an_outage()?;
                continue;
            };
            match ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))? {
                (_, Ended::Reported(card)) if self.due.is_none() => return Ok(Some(*card)),
                (entry, Ended::Reported(card)) => drop(self.early.insert(entry.id.position, card)),
                (entry, Ended::Silent(silence)) => self.held.push((entry, silence)),
            }
        }
    }

    fn start_more(&mut self) {
        while self.working.len() < self.window {
            let Some((entry, step)) = self.release_held().or_else(|| self.waiting.next()) else { break };
            let span = entry.span();
            self.working.spawn(finish(entry, step, self.with_steps).instrument(span));
        }
    }

    fn release_held(&mut self) -> Option<(EntryRun, Step)> {
        if !self.trusts_silence && !self.runner.connectivity.has_heard_a_site() {
            return None;
        }
        let (entry, _) = self.held.pop()?;
        // That one worker's network is up says nothing of another's, so a fleet tries the site again.
        let tries_again = self.runner.remote.is_some() && !self.trusts_silence;
        Some((entry, if tries_again { Step::Gather } else { Step::Nothing }))
    }

    fn rule_out_an_outage(&mut self) -> Result<(), RunError> {
        match self.held.iter().map(|(_, silence)| silence.offline.as_ref()).collect::<Option<Vec<_>>>() {
            Some(signs) => Err(RunError::NetworkDown(signs[0].clone())),
            None if self.held.len() >= SILENT_SITES_IN_AN_OUTAGE => {
                Err(RunError::NetworkDown(format!("none of {} sites answered", self.held.len())))
            }
            None => {
                self.trusts_silence = true;
                Ok(())
            }
        }
    }
}

async fn finish(entry: EntryRun, step: Step, with_steps: bool) -> Result<(EntryRun, Ended), RunError> {
    let gathered = match (step, &entry.entry.subject) {
        (Step::Gather, _) => gather(&entry).await?,
        (Step::Reask(parent), Subject::Site(site)) => contain(&entry, reask::gather(&entry, site, parent)).await?,
        (Step::Reask(_) | Step::Nothing, _) => Gathered::default(),
    };
    let ended = match gathered.silence {
        Some(silence) => Ended::Silent(silence),
        None => {
            let card = entry.report(gathered.static_results, with_steps).await?;
            Ended::Reported(Box::new(confirmed_by_fleet(&entry, card, with_steps).await?))
        }
    };
    Ok((entry, ended))
}

/// A fleet's workers have no history, so the submitter finds the falls and sends the site back to have them confirmed.
async fn confirmed_by_fleet(entry: &EntryRun, card: Scorecard, with_steps: bool) -> Result<Scorecard, RunError> {
    let Some(remote) = &entry.runner.remote else { return Ok(card) };
    let baseline = entry.runner.baseline.clone();
    let (falls, card) = blocking(move || (history::unconfirmed_falls(&card, baseline.as_deref()), card)).await;
    if falls.is_empty() || !card.report.rechecks.is_empty() {
        return Ok(card);
    }
    remote.confirm(&EntryRun { reported_falls: falls, ..entry.clone() }).await?;
    entry.report(None, with_steps).await
}

/// Does what the entry's recording still lacks, here or on a fleet.
pub(super) async fn gather(entry: &EntryRun) -> Result<Gathered, RunError> {
    match (&entry.runner.remote, &entry.entry.subject) {
        (Some(remote), _) => Ok(Gathered { silence: remote.gather(entry).await?, static_results: None }),
        (None, Subject::Site(site)) if site.lacks_credentials() => {
            let cause = "a site's credentials and query string are never sent to workers. Score it without --temporal";
            entry.fail(cause.into()).await.map(|()| Gathered::default())
        }
        (None, Subject::Site(site)) => contain(entry, site::gather(entry, site)).await,
        (None, Subject::Agent { path }) => contain(entry, agent::gather(entry, path)).await,
    }
}

/// A panic outside any job costs this entry, and not the list.
async fn contain(
    entry: &EntryRun,
    work: impl Future<Output = Result<Gathered, RunError>>,
) -> Result<Gathered, RunError> {
    match AssertUnwindSafe(work).catch_unwind().await.map_err(|panic| panic_cause(&*panic)) {
        Ok(gathered) => gathered,
        Err(cause) => entry.fail(cause).await.map(|()| Gathered::default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Site;
    use crate::run::{Options, Start};
    use crate::store::Store;
    use crate::web::Web;

    #[tokio::test]
    async fn a_panic_costs_its_own_entry_and_the_list_goes_on() {
        let entries = ["a.example", "b.example"].map(|name| name.parse::<Site>().unwrap().into()).into();
        let store = Store::temporary().unwrap();
        let begun =
            Runner::begin(store, Web::unused().unwrap(), Options::default(), entries, Start::Alone, Arc::new(()));
        let parents =
            ["one", "two"].map(|bug| Box::new(move || -> anyhow::Result<_> { panic!("bug {bug}") }) as ParentRecording);
        let mut reports = begun.await.unwrap().reports_about(parents.into_iter(), false).unwrap();
        for bug in ["one", "two"] {
            let report = reports.next().await.unwrap().unwrap().report;
            assert!(!report.rollup.scored);
            assert_eq!(
                report.harness_failures,
                [format!("probes: asrs has a bug, which stopped this work: bug {bug}")]
            );
        }
        assert!(reports.next().await.unwrap().is_none());
    }
}
