//! `--reuse`: the earlier sessions and votes of a site that may stand again, and whether they do.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use itertools::Itertools;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::RunError;
use super::entry::EntryRun;
use crate::facts::SiteFacts;
use crate::formats::model_api::Reply;
use crate::judge::reuse::static_findings;
use crate::judge::site::StaticResults;
use crate::limits::blocking;
use crate::record::{Conditions, Entry, Event, Job, JobKey, JobState, Origin, Recording, Run, Site, Subject};
use crate::store::{Detail, Store, StoreError, StoredEntry};
use crate::verdict::{RecordedPath, read_vote, was_asked};

/// How many of a site's earlier entries are looked through for comparable sessions.
const ENTRIES_SEARCHED: u32 = 50;

/// One earlier entry's jobs that are young enough and worth keeping.
pub(super) struct Reusable {
    earlier: Earlier,
    /// Each is walked again. They stand or fall together.
    pub sessions: Vec<JobKey>,
    /// Each is offered once, so that a vote that is asked again to confirm a cap is a new one.
    votes: Mutex<HashSet<JobKey>>,
    has_same_findings: OnceCell<bool>,
    has_changed: AtomicBool,
    sessions_confirmed: AtomicUsize,
}

/// Where the earlier jobs are.
enum Earlier {
    /// They stay in the store until they are needed.
    Stored(Store, Box<StoredEntry>),
    /// A fleet's worker has no history, so the submitter sent them.
    Sent(Arc<Recording>),
}

impl Earlier {
    fn run(&self) -> &Run {
        match self {
            Self::Stored(_, stored) => &stored.run,
            Self::Sent(recording) => &recording.run,
        }
    }

    /// The recording with only the attempts at one job.
    async fn read(&self, key: &JobKey) -> Result<Recording, StoreError> {
        match self {
            Self::Stored(store, stored) => {
                let stored = stored.clone();
                let detail = Detail::Job(key.clone());
                store.query(move |store| stored.recording(store, &detail)).await
            }
            Self::Sent(recording) => {
                let jobs = recording.jobs.iter().filter(|job| job.key == *key).cloned().collect();
                Ok(Recording { run: recording.run.clone(), entry: recording.entry.clone(), jobs })
            }
        }
    }
}

/// What a fleet's worker needs in order to reuse: the earlier probes, and the jobs that may stand.
#[cfg(feature = "temporal")]
pub(super) async fn recording_for_worker(entry: &EntryRun) -> Result<Option<Recording>, RunError> {
    let Some((stored, keys)) = Search::find(entry).await? else { return Ok(None) };
    let mut recording = entry.runner.store.query(move |store| stored.recording(store, &Detail::Whole)).await?;
    recording.jobs.retain(|job| job.key == JobKey::Probes || keys.contains(&job.key));
    Ok(Some(recording))
}

impl Reusable {
    /// Nothing without `--reuse`, or with nothing to reuse. `is_wanted` leaves out jobs that are already done.
    pub async fn find(entry: &EntryRun, is_wanted: impl Fn(&JobKey) -> bool) -> Result<Option<Self>, RunError> {
        let (earlier, keys) = if let Some(sent) = &entry.sent_for_reuse {
            let keys = sent.jobs.iter().map(|job| job.key.clone()).filter(|key| *key != JobKey::Probes);
            (Earlier::Sent(sent.clone()), keys.unique().collect())
        } else if let Some((stored, keys)) = Search::find(entry).await? {
            (Earlier::Stored(entry.runner.store.clone(), Box::new(stored)), keys)
        } else {
            return Ok(None);
        };
        let (sessions, votes): (Vec<_>, _) = keys.into_iter().filter(is_wanted).partition(is_session);
        Ok(Some(Self {
            earlier,
            sessions,
            votes: Mutex::new(HashSet::from_iter(votes)),
            has_same_findings: OnceCell::new(),
            has_changed: AtomicBool::new(false),
            sessions_confirmed: AtomicUsize::new(0),
        }))
    }

    /// The earlier job with this key.
    pub async fn job(&self, key: &JobKey) -> Result<Option<Job>, RunError> {
        Ok(self.earlier.read(key).await?.jobs.pop())
    }

    /// Whether the static checks find today what they found then. Both are judged by today's checks, with no audit.
    pub async fn has_same_findings(&self, site: &Site, facts: &SiteFacts) -> Result<bool, RunError> {
        let compare = || async {
            let probes = self.earlier.read(&JobKey::Probes).await?;
            let site = site.clone();
            let before = blocking(move || static_findings(&StaticResults::recorded(&site, &probes).facts)).await;
            Ok::<_, RunError>(before == static_findings(facts))
        };
        self.has_same_findings.get_or_try_init(compare).await.copied()
    }

    /// Notes why the site is shopped afresh.
    pub fn note_change(&self, why: impl std::fmt::Display) {
        if !self.has_changed.swap(true, Ordering::Relaxed) {
            tracing::info!(%why, earlier_run = self.earlier.run().id, "the site is shopped afresh");
        }
    }

    /// Whether a change has been found, so that no more walks are needed.
    pub fn has_changed(&self) -> bool {
        self.has_changed.load(Ordering::Relaxed)
    }

    /// Notes that one session's path is as it was.
    pub fn confirm_session(&self) {
        self.sessions_confirmed.fetch_add(1, Ordering::Relaxed);
    }

    /// The session to store in place of a new one, once every walk has ended and found no change.
    pub async fn standing_session(&self, key: &JobKey) -> Result<Option<Job>, RunError> {
        let are_all_confirmed = self.sessions_confirmed.load(Ordering::Relaxed) == self.sessions.len();
        if are_all_confirmed && self.sessions.contains(key) { self.copy(key).await } else { Ok(None) }
    }

    /// The vote to store in place of a new one, if it answered the same question.
    pub async fn standing_vote(&self, key: &JobKey, question: &str) -> Result<Option<Job>, RunError> {
        if !self.votes.lock().remove(key) {
            return Ok(None);
        }
        Ok(self.copy(key).await?.filter(|vote| was_asked(vote, question)))
    }

    /// The copy is whole, so that it can be judged after the earlier run is pruned, but it was not paid for again.
    async fn copy(&self, key: &JobKey) -> Result<Option<Job>, RunError> {
        let Some(job) = self.job(key).await? else { return Ok(None) };
        let mark = Event::Reused(origin(&job, self.earlier.run()));
        let is_kept =
            |event: &Event| !matches!(event, Event::Reserved { .. } | Event::Settled { .. } | Event::Reused(_));
        let events = std::iter::once(mark).chain(job.events.into_iter().filter(is_kept)).collect();
        Ok(Some(Job { started_at: jiff::Timestamp::now(), events, ..job }))
    }
}

/// What an earlier entry must agree with.
struct Search {
    run: Arc<Run>,
    entry: Arc<Entry>,
    site: Site,
    age: Duration,
}

impl Search {
    /// The latest comparable entry that has something to reuse, with the keys of those jobs.
    async fn find(entry: &EntryRun) -> Result<Option<(StoredEntry, Vec<JobKey>)>, StoreError> {
        let EntryRun { runner, entry, .. } = entry;
        let (Some(age), Subject::Site(site)) = (runner.reuse, &entry.subject) else { return Ok(None) };
        let search = Self { run: runner.run.clone(), entry: entry.clone(), site: site.clone(), age };
        runner.store.query(move |store| search.run_in(store)).await
    }

    /// An entry with sessions is preferred, so that a night on which the provider was down loses nothing.
    fn run_in(&self, store: &Store) -> Result<Option<(StoredEntry, Vec<JobKey>)>, StoreError> {
        let mut votes_only = None;
        for earlier in store.earlier_entries(self.site.name(), &self.run.id, ENTRIES_SEARCHED)? {
            if !self.is_comparable(&earlier) {
                continue;
            }
            let recording = earlier.recording(store, &Detail::WithoutPages)?;
            let keys = self.reusable_jobs(&recording);
            if keys.iter().any(is_session) {
                return Ok(Some((earlier, keys)));
            }
            if !self.is_young(earlier.run.started_at) {
                break;
            }
            if !keys.is_empty() {
                votes_only.get_or_insert((earlier, keys));
            }
        }
        Ok(votes_only)
    }

    fn is_comparable(&self, earlier: &StoredEntry) -> bool {
        // The rubrics' texts are compared, which is stricter than their versions.
        let conditions = |run, entry| Conditions::of(run, entry, "");
        earlier.run.parent.is_none()
            && earlier.run.rubric == self.run.rubric
            && earlier.entry.subject == self.entry.subject
            && conditions(&earlier.run, &earlier.entry) == conditions(&self.run, &self.entry)
    }

    fn reusable_jobs(&self, earlier: &Recording) -> Vec<JobKey> {
        let most_trials = self.run.panel.as_ref().map_or(0, |plan| plan.trials.most());
        let is_reusable = |job: &&Job| match &job.key {
            JobKey::Session { task, trial, .. } => {
                *trial <= most_trials
                    && earlier.entry.tasks.get(*task) == self.entry.tasks.get(*task)
                    && RecordedPath::of(&self.site, job).is_some()
            }
            JobKey::Trust { member } => Reply::final_text(job).is_some_and(|text| read_vote(member, &text).is_some()),
            _ => false,
        };
        let latest =
            earlier.jobs.iter().filter(|job| earlier.latest(&job.key).is_some_and(|last| std::ptr::eq(last, *job)));
        let young =
            latest.filter(|job| job.state == JobState::Done && self.is_young(origin(job, &earlier.run).made_at));
        young.filter(is_reusable).map(|job| job.key.clone()).collect()
    }

    /// Ages are taken at the start of the run, so that they do not depend on a site's place in the list.
    fn is_young(&self, made_at: jiff::Timestamp) -> bool {
        Duration::try_from(self.run.started_at.duration_since(made_at)).unwrap_or_default() <= self.age
    }
}

/// When a model did this job, which is not when it was last reused.
fn origin(job: &Job, run: &Run) -> Origin {
    job.reused().cloned().unwrap_or_else(|| Origin { run: run.id.clone(), made_at: job.started_at })
}

fn is_session(key: &JobKey) -> bool {
    matches!(key, JobKey::Session { .. })
}
