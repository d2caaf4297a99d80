//! One entry of a run, and its way to the store.

use std::sync::Arc;

use super::judge::judge_with;
use super::panel_runtime::PanelRuntime;
use super::{RunError, Runner, history};
use crate::gather::{Fault, conclude};
use crate::judge::Scorecard;
use crate::judge::site::StaticResults;
use crate::models::ModelClient;
use crate::record::{Entry, Job, JobKey, Member, Recording, Subject};
use crate::store::{Detail, EntryId};

#[derive(Clone)]
pub(super) struct EntryRun {
    pub runner: Arc<Runner>,
    pub id: EntryId,
    pub entry: Arc<Entry>,
    /// On a fleet's worker, which has no history: the checks that the submitter found to have fallen.
    pub reported_falls: Vec<String>,
    /// Likewise: the earlier probes, sessions and votes that the submitter found for `--reuse`.
    pub sent_for_reuse: Option<Arc<Recording>>,
}

/// How the gathering of an entry ended.
#[derive(Default)]
pub(super) struct Gathered {
    /// Set if nothing answered, and nothing shows yet that our network is up.
    pub silence: Option<Silence>,
    /// Set if the site's pages were judged while they were at hand.
    pub static_results: Option<Arc<StaticResults>>,
}

/// A site's silence, which may be our own network's.
#[derive(Clone)]
pub(super) struct Silence {
    /// Any sign that our network is down.
    pub offline: Option<String>,
}

impl Runner {
    /// The entry at a position in the list.
    pub(super) fn entry(self: &Arc<Self>, position: usize) -> Option<EntryRun> {
        let (id, entry) = self.entries.get(position)?.clone();
        Some(EntryRun { runner: self.clone(), id, entry, reported_falls: Vec::new(), sent_for_reuse: None })
    }

    /// The entries in the order listed.
    pub(super) fn each_entry(self: Arc<Self>) -> impl Iterator<Item = EntryRun> + Send {
        (0..).map_while(move |position| self.entry(position))
    }
}

impl EntryRun {
    /// Reads the entry's recording and hands it to `work`, both away from the async threads.
    pub async fn read<T: Send + 'static>(
        &self,
        detail: Detail,
        work: impl FnOnce(Recording) -> T + Send + 'static,
    ) -> Result<T, RunError> {
        let Self { runner, id, entry, .. } = self.clone();
        let run = runner.run.clone();
        Ok(runner.store.query(move |store| store.recording_in(&detail, &run, &id, &entry).map(work)).await?)
    }

    /// The panel, and the way to call one of its members.
    pub fn client(&self, member: &Member) -> Result<(&PanelRuntime, &ModelClient), Fault> {
        let found = self.runner.panel.as_ref().and_then(|panel| Some((panel, panel.clients.get(&member.id)?)));
        found.ok_or_else(|| Fault::Other(format!("member {} cannot be called from here", member.id)))
    }

    /// Every attempt at a job, the first first.
    pub async fn attempts(&self, key: &JobKey) -> Result<Vec<Job>, RunError> {
        self.read(Detail::Job(key.clone()), |recording| recording.jobs).await
    }

    /// Judges what the store holds, as a replay would. With `static_results`, the pages are not read back.
    pub async fn judge(
        &self,
        static_results: Option<Arc<StaticResults>>,
        with_steps: bool,
    ) -> Result<Scorecard, RunError> {
        let detail = if static_results.is_some() { Detail::WithoutPages } else { Detail::Whole };
        let rubric = self.runner.rubric.clone();
        self.read(detail, move |recording| judge_with(static_results.as_deref(), &recording, &rubric, with_steps)).await
    }

    /// Judges the entry, compares it with its past, and keeps the report.
    pub async fn report(
        &self,
        static_results: Option<Arc<StaticResults>>,
        with_steps: bool,
    ) -> Result<Scorecard, RunError> {
        let mut card = self.judge(static_results, with_steps).await?;
        let id = self.id.clone();
        let card = self
            .runner
            .store
            .query(move |store| {
                card.past = history::past(store, &card.report, &card.rubric)?;
                store.put_report(&id, &card.report).map(|()| card)
            })
            .await?;
        self.runner.store.commit().await?;
        tracing::info!(grade = card.report.rollup.grade, "reported");
        Ok(card)
    }

    /// Records that our side could not observe the entry at all.
    pub async fn fail(&self, cause: String) -> Result<(), RunError> {
        let log = self.runner.store.begin(&self.id, self.entry.subject.first_job());
        Ok(conclude(&log, &Err(Fault::Other(cause))).await?)
    }

    /// Marks the entry's lines in the log. A site's path and query are left out, as they may be secret.
    pub fn span(&self) -> tracing::Span {
        let name = match &self.entry.subject {
            Subject::Site(site) => site.domain(),
            Subject::Agent { path } => path,
        };
        tracing::info_span!("entry", position = self.id.position, name = %name)
    }
}
