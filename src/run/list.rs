//! All the sites of a run, side by side, each reported as it ends.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use super::site::{Gathered, Probed};
use super::{RunError, Runner};
use crate::record::{Entry, Subject};
use crate::report::Scorecard;
use crate::store::EntryId;

/// Sites under way at once. One that waits for a provider holds little memory, and a wide window
/// lets a quick provider run far ahead of a slow one.
const PANEL_WINDOW: usize = 1000;
/// Sites of a fleet that are watched at once. Each is a long poll, of which Temporal allows 1,200.
const REMOTE_WINDOW: usize = 500;
/// When no site at all has answered, this many silent ones are taken for an outage of our own.
const SILENT_SITES_IN_AN_OUTAGE: usize = 5;

/// A run's reports: sites' in the order that they finish, and agents' in the order of their files.
/// Dropping it stops the work, which can be resumed.
pub struct Reports {
    runner: Arc<Runner>,
    with_steps: bool,
    window: usize,
    waiting: std::vec::IntoIter<(EntryId, Entry)>,
    working: JoinSet<Result<Ended, RunError>>,
    /// Silent sites, whose reports wait for proof that our network is up.
    held: Vec<Held>,
    trust_silence: bool,
    /// A site that this fails to queue is queued again when its turn comes.
    _queuing: Option<AbortOnDropHandle<Result<(), RunError>>>,
    /// The agents not yet reported, and those of them that have finished ahead of their turn.
    due: VecDeque<String>,
    early: HashMap<String, Scorecard>,
}

struct Held {
    place: EntryId,
    entry: Entry,
    offline: Option<String>,
}

enum Ended {
    Reported(Box<Scorecard>),
    Held(Box<Held>),
}

impl Reports {
    pub(super) fn new(runner: Arc<Runner>, entries: Vec<(EntryId, Entry)>, with_steps: bool) -> Self {
        let window = match (&runner.remote, &runner.crew) {
            (Some(_), _) => REMOTE_WINDOW,
            (None, Some(_)) => PANEL_WINDOW,
            (None, None) => runner.probe_turns.available_permits(),
        };
        let queuing = runner.remote.clone().map(|remote| {
            let runner = runner.clone();
            AbortOnDropHandle::new(tokio::spawn(async move { remote.queue_all(&runner).await }))
        });
        let agents =
            entries.iter().map(|(_, entry)| &entry.subject).filter(|subject| matches!(subject, Subject::Agent { .. }));
        Self {
            runner,
            with_steps,
            window,
            due: agents.map(|subject| subject.name().to_owned()).collect(),
            early: HashMap::new(),
            waiting: entries.into_iter(),
            working: JoinSet::new(),
            held: Vec::new(),
            trust_silence: false,
            _queuing: queuing,
        }
    }

    /// The next report, which is already safe in the store, or nothing when all have been given.
    pub async fn next(&mut self) -> Result<Option<Scorecard>, RunError> {
        loop {
            if let Some(card) = self.due.front().and_then(|path| self.early.remove(path)) {
                self.due.pop_front();
                return Ok(Some(card));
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
                Ended::Reported(card) if self.due.is_empty() => return Ok(Some(*card)),
                Ended::Reported(card) => drop(self.early.insert(card.report.header.domain.clone(), *card)),
                Ended::Held(held) => self.held.push(*held),
            }
        }
    }

    fn start_more(&mut self) {
        let with_steps = self.with_steps;
        while self.working.len() < self.window {
            let runner = self.runner.clone();
            let released = (self.trust_silence || runner.witnesses.any()).then(|| self.held.pop()).flatten();
            let mut released = released.map(|held| (held.place, held.entry));
            // That one worker's network is up says nothing of another's, so a fleet tries the site again.
            if let Some((place, entry)) = released.take_if(|_| self.trust_silence || runner.remote.is_none()) {
                self.working.spawn(async move {
                    Ok(Ended::Reported(Box::new(runner.report(&place, &entry, None, with_steps).await?)))
                });
            } else if let Some((place, entry)) = released.or_else(|| self.waiting.next()) {
                self.working.spawn(async move {
                    let Gathered { probed, statics } = runner.gather(&place, &entry).await?;
                    Ok(match probed {
                        Probed::Heard => {
                            Ended::Reported(Box::new(runner.report(&place, &entry, statics, with_steps).await?))
                        }
                        Probed::Unproven { offline } => Ended::Held(Box::new(Held { place, entry, offline })),
                    })
                });
            } else {
                break;
            }
        }
    }

    fn rule_out_an_outage(&mut self) -> Result<(), RunError> {
        match self.held.iter().map(|held| held.offline.as_ref()).collect::<Option<Vec<_>>>() {
            Some(causes) => Err(RunError::NetworkDown(causes[0].clone())),
            None if self.held.len() >= SILENT_SITES_IN_AN_OUTAGE => {
                Err(RunError::NetworkDown(format!("none of {} sites answered", self.held.len())))
            }
            None => {
                self.trust_silence = true;
                Ok(())
            }
        }
    }
}
