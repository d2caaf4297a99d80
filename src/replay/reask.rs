//! Another panel's opinion of a recording, kept as a new run. The site is not contacted.

use std::sync::Arc;

use futures::future::try_join_all;
use itertools::iproduct;
use tokio::sync::Semaphore;

use crate::config::{Panel, Prompts};
use crate::gather::shopper::Shopper;
use crate::gather::{Fault, conclude};
use crate::limits::Budget;
use crate::models::{ModelClient, ModelClients, Notify};
use crate::record::{Api, Entry, Event, Job, JobKey, PanelPlan, Recording, Role, Run, Site, Subject, Trials};
use crate::run::{PanelOptions, RunError};
use crate::store::{EntryId, JobLog, Store, StoreError, new_run_id};
use crate::verdict::{Attribution, judge_session};

/// Questions under way at once, over all sites. Each provider's own limits apply as well.
const QUESTIONS_AT_ONCE: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum ReaskError {
    #[error("run {0} has no sessions or trust question to ask about. Record a site with --behavioral first")]
    NothingToAsk(String),
    #[error("run {0} is a review of Agent Script. To hear from another panel, run `asrs agent PATH --panel NAME`")]
    OfAgents(String),
    #[error("panel {0} has no member that can read a recording. Hosted agents and the baseline cannot")]
    NoReader(String),
    #[error(transparent)]
    Run(#[from] RunError),
}

/// A new run that takes its observations from a parent.
pub struct Reask {
    store: Store,
    run: Arc<Run>,
    panel: Panel,
    prompts: Prompts,
    seats: ModelClients,
    turns: Semaphore,
}

impl Reask {
    /// Checks the set-up and stores the run. Of `options`, the panel, prompts and budget apply.
    pub async fn begin(
        store: Store,
        parent: &Run,
        entries: Vec<Entry>,
        options: PanelOptions,
        notify: &Notify,
    ) -> Result<Self, ReaskError> {
        let PanelOptions { mut panel, prompts, budget, .. } = options;
        if entries.iter().any(|entry| matches!(entry.subject, Subject::Agent { .. })) {
            return Err(ReaskError::OfAgents(parent.id.clone()));
        }
        let plan = parent.panel.as_ref().ok_or_else(|| ReaskError::NothingToAsk(parent.id.clone()))?;
        for listed in panel.members.extract_if(.., |listed| matches!(listed.member.api, Api::Command | Api::Baseline)) {
            notify(&format!("member {} is left out, because it can only browse for itself", listed.member.id));
        }
        if panel.members.is_empty() {
            return Err(ReaskError::NoReader(panel.name));
        }
        let seats = ModelClients::new(&panel, Budget::new(budget, 0.0), notify).map_err(RunError::from)?;
        let members = seats.members();

        let sessions = plan.trials.most().saturating_mul(plan.with_role(Role::Shopper).count() as u32);
        let started_at = jiff::Timestamp::now();
        let run = Run {
            id: new_run_id(started_at),
            parent: Some(parent.id.clone()),
            started_at,
            asrs_version: env!("CARGO_PKG_VERSION").into(),
            panel: Some(PanelPlan {
                name: format!("{} rereading {}", panel.name, plan.name),
                members,
                trials: Trials::Fixed(sessions),
                transact: plan.transact,
                prompts: prompts.hash().to_owned(),
                session: plan.session,
            }),
            ..parent.clone()
        };
        store.add_run(&run, None, entries);
        store.commit().await.map_err(RunError::from)?;
        Ok(Self { store, run: run.into(), panel, prompts, seats, turns: Semaphore::new(QUESTIONS_AT_ONCE) })
    }

    pub fn run(&self) -> &Arc<Run> {
        &self.run
    }

    /// Asks about the parent's recording of the entry at `place`, and gives the new recording.
    pub async fn ask(&self, place: &EntryId, parent: &Recording) -> Result<Recording, StoreError> {
        let kept = [JobKey::Probes, JobKey::FreeTier].iter().filter_map(|key| parent.latest(key)).cloned().collect();
        self.store.put_jobs(place, kept);
        if let Subject::Site(site) = &parent.entry.subject {
            // Every job is begun before any is worked on, so that a kill leaves none unaccounted for.
            let jobs = self
                .jobs(site, parent)
                .into_iter()
                .map(|(key, seat, matter)| (self.store.begin(place, key), seat, matter));
            let jobs: Vec<_> = jobs.collect();
            try_join_all(jobs.iter().map(|(log, seat, matter)| self.work(site, log, seat, matter))).await?;
        }
        self.store.commit().await?;
        self.store.recording(&self.run, place, &parent.entry)
    }

    fn jobs<'a>(&'a self, site: &Site, parent: &'a Recording) -> Vec<(JobKey, &'a ModelClient, Matter<'a>)> {
        let with_role = |role| self.seats.iter().filter(|seat| seat.member().roles.contains(&role)).collect::<Vec<_>>();
        let mut jobs = Vec::new();
        for (question, seat) in iproduct!(trust_question(parent), with_role(Role::Trust)) {
            jobs.push((JobKey::Trust { member: seat.member().id.clone() }, seat, Matter::Question(question)));
        }
        for (task, text) in parent.entry.tasks.iter().enumerate() {
            for ((trial, job), seat) in
                iproduct!((1..).zip(readable_sessions(site, parent, task)), with_role(Role::Shopper))
            {
                jobs.push((
                    JobKey::Session { task, member: seat.member().id.clone(), trial },
                    seat,
                    Matter::Session(text, job),
                ));
            }
        }
        jobs
    }

    async fn work(&self, site: &Site, log: &JobLog, seat: &ModelClient, matter: &Matter<'_>) -> Result<(), StoreError> {
        let _turn = self.turns.acquire().await;
        let result = match matter {
            Matter::Question(question) => seat.ask(question.clone(), log).await.map(drop).map_err(Fault::from),
            Matter::Session(task, job) => {
                Shopper { site, task, seat, prompts: &self.prompts, bounds: self.panel.session, log }.reread(job).await
            }
        };
        conclude(log, &result).await
    }
}

/// What a member is asked about.
enum Matter<'a> {
    Question(String),
    /// A task, and a session of it.
    Session(&'a str, &'a Job),
}

fn trust_question(recording: &Recording) -> Option<String> {
    let asked = recording.jobs.iter().rev().filter(|job| matches!(job.key, JobKey::Trust { .. }));
    asked.flat_map(|job| &job.events).find_map(|event| match event {
        Event::Prompt { text } => Some(text.text().into_owned()),
        _ => None,
    })
}

/// The sessions that ran to their end in our own browser, in the report's order.
fn readable_sessions<'a>(site: &Site, recording: &'a Recording, task: usize) -> Vec<&'a Job> {
    let Some(plan) = &recording.run.panel else { return Vec::new() };
    let shoppers = plan.with_role(Role::Shopper).filter(|member| member.api != Api::Command);
    let sessions = iproduct!(shoppers, 1..=recording.trials(plan, task)).filter_map(|(member, trial)| {
        let job = recording.latest(&JobKey::Session { task, member: member.id.clone(), trial })?;
        (judge_session(site, member, trial, job).attribution != Attribution::HarnessFailed).then_some(job)
    });
    sessions.collect()
}
