//! Another panel's opinion of a recording, kept as a new run. The site is not contacted.

use std::sync::Arc;

use anyhow::{Context, ensure};
use itertools::iproduct;

use super::entry::{EntryRun, Gathered};
use super::jobs::{Recorded, RereadJob, audit_site};
use super::panel_runtime::PanelRuntime;
use super::scheduler::Scheduler;
use super::{PanelOptions, RunError, Runner, Watcher};
use crate::config::Rubric;
use crate::judge::site::StaticResults;
use crate::limits::blocking;
use crate::record::{Entry, Event, Job, JobKey, PanelPlan, Recording, Role, Run, SessionId, Site, Subject, Trials};
use crate::store::{Store, new_run_id};
use crate::verdict::{Attribution, RecordedSession};
use crate::web::Web;

/// Loads the parent run's recording of one entry.
pub(crate) type ParentRecording = Box<dyn FnOnce() -> anyhow::Result<Recording> + Send>;

impl Runner {
    /// Stores a run that asks about `parent`. Of `options`, the panel, prompts and budget apply.
    pub(crate) async fn reask(
        store: Store,
        parent: &Run,
        entries: Vec<Entry>,
        mut options: PanelOptions,
        rubric: Arc<Rubric>,
        watcher: Arc<dyn Watcher>,
    ) -> anyhow::Result<Arc<Self>> {
        let id = &parent.id;
        ensure!(
            entries.iter().all(|entry| matches!(entry.subject, Subject::Site(_))),
            "run {id} is a review of Agent Script. To hear from another panel, run `asrs agent PATH --panel NAME`"
        );
        let plan = parent.panel.as_ref().with_context(|| {
            format!("run {id} has no sessions or trust question to ask about. Record a site with --behavioral first")
        })?;
        let members = &mut options.panel.members;
        for listed in members.extract_if(.., |listed| !listed.member.is_model()) {
            watcher.notice(&format!("member {} is left out, because it can only browse for itself", listed.member.id));
        }
        ensure!(
            !members.is_empty(),
            "panel {} has no member that can read a recording. Hosted agents and the baseline cannot",
            options.panel.name
        );
        let panel = PanelRuntime::new(options, 0.0, &watcher)?;
        let sessions = plan.trials.most().saturating_mul(plan.with_role(Role::Shopper).count() as u32);
        let started_at = jiff::Timestamp::now();
        let run = Run {
            id: new_run_id(started_at),
            parent: Some(id.clone()),
            started_at,
            asrs_version: env!("CARGO_PKG_VERSION").into(),
            panel: Some(PanelPlan {
                name: format!("{} rereading {}", panel.options.panel.name, plan.name),
                members: panel.clients.members(),
                trials: Trials::Fixed(sessions),
                prompts: panel.options.prompts.hash().to_owned(),
                ..plan.clone()
            }),
            ..parent.clone()
        };
        store.add_run(&run, None, entries);
        store.commit().await?;
        let stored = Self::of_stored(store, Web::unused()?, run.into(), rubric, watcher).await?;
        Ok(Arc::new(Self { panel: Some(panel), ..stored }))
    }
}

/// What a recording offers to another panel.
struct Material {
    /// The jobs that no model took part in, which are kept as they are.
    observations: Vec<Job>,
    trust_question: Option<String>,
    /// For each task.
    sessions: Vec<Vec<(SessionId, Job)>>,
    static_results: Arc<StaticResults>,
}

pub(super) async fn gather(entry: &EntryRun, site: &Site, parent: ParentRecording) -> Result<Gathered, RunError> {
    let owned_site = site.clone();
    let material = blocking(move || parent().map(|parent| Material::of(&owned_site, &parent))).await;
    let Material { observations, trust_question, sessions, static_results } = material.map_err(RunError::Parent)?;
    entry.runner.store.put_jobs(&entry.id, observations);

    let mut asked = Vec::from_iter(trust_question.as_deref().map(|text| (Role::Trust, Recorded::TrustQuestion(text))));
    for (task, (task_text, jobs)) in entry.entry.tasks.iter().zip(&sessions).enumerate() {
        for (trial, (id, job)) in (1..).zip(jobs) {
            asked.push((Role::Shopper, Recorded::Session { task, task_text, trial, id, job }));
        }
    }
    let panel = entry.runner.panel.as_ref().expect("a run that asks again has a panel");
    let scheduler = Scheduler::new(entry).await?;
    let can_confirm_payment = static_results.can_confirm_payment(&entry.runner.run);
    let mut round = scheduler.round();
    for (role, recorded) in asked {
        for client in panel.clients.iter().filter(|client| client.member().roles.contains(&role)) {
            round.add(RereadJob { panel, client, site, can_confirm_payment, recorded });
        }
    }
    round.run().await?;
    entry.runner.store.commit().await?;
    audit_site(&scheduler, entry, site, &static_results).await?;
    Ok(Gathered { static_results: Some(static_results), ..Gathered::default() })
}

impl Material {
    fn of(site: &Site, parent: &Recording) -> Self {
        let observations = [JobKey::Probes, JobKey::FreeTier].iter().filter_map(|key| parent.latest(key).cloned());
        Self {
            observations: observations.collect(),
            static_results: StaticResults::recorded(site, parent).into(),
            trust_question: trust_question(parent),
            sessions: (0..parent.entry.tasks.len()).map(|task| readable_sessions(site, parent, task)).collect(),
        }
    }
}

fn trust_question(recording: &Recording) -> Option<String> {
    let asked = recording.jobs.iter().rev().filter(|job| matches!(job.key, JobKey::Trust { .. }));
    asked.flat_map(|job| &job.events).find_map(|event| match event {
        Event::Prompt { text } => Some(text.text().into_owned()),
        _ => None,
    })
}

/// The sessions that ran to their end in our own browser, in the report's order.
fn readable_sessions(site: &Site, recording: &Recording, task: usize) -> Vec<(SessionId, Job)> {
    let Some(plan) = &recording.run.panel else { return Vec::new() };
    let shoppers = plan.with_role(Role::Shopper).filter(|member| !member.is_hosted_agent());
    let sessions = iproduct!(shoppers, 1..=recording.trials(plan, task)).filter_map(|(member, trial)| {
        let job = recording.latest(&JobKey::Session { task, member: member.id.clone(), trial })?;
        let id = SessionId { run_id: recording.run.id.clone(), member: member.id.clone(), trial };
        let attribution = RecordedSession::read(site, member, trial, Some(job)).attribution();
        (attribution != Attribution::HarnessFailed).then(|| (id, job.clone()))
    });
    sessions.collect()
}
