//! Jobs: the units of work that are recorded, resumed and redone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, Event, Exchange, Limit, Member, PanelPlan, Run, Subject};

/// All that one run observed about one of its entries.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub run: Arc<Run>,
    pub entry: Entry,
    /// Every attempt in the order begun, including those that were redone.
    pub jobs: Vec<Job>,
}

impl Recording {
    /// The attempt at a job that counts.
    pub fn latest(&self, key: &JobKey) -> Option<&Job> {
        self.jobs.iter().rfind(|job| job.key == *key)
    }

    pub fn member(&self, id: &str) -> Option<&Member> {
        self.run.panel.as_ref()?.members.iter().find(|member| member.id == id)
    }

    /// How many trials of a task each shopper owes: the first round, and any that were added.
    pub fn trials(&self, plan: &PanelPlan, of_task: usize) -> u32 {
        let begun = self.jobs.iter().filter_map(|job| match job.key {
            JobKey::Session { task, trial, .. } if task == of_task => Some(trial),
            _ => None,
        });
        // A run that rereads another has a trial for each session that there was to read.
        let owed = if self.run.parent.is_some() { 0 } else { plan.trials.first_round() };
        begun.fold(owed, u32::max).min(plan.trials.most())
    }

    /// When the subject was observed.
    pub fn observed_at(&self) -> jiff::Timestamp {
        self.latest(&JobKey::Probes).or(self.jobs.first()).map_or(self.run.started_at, |job| job.started_at)
    }
}

/// Names a job within one entry of one run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::EnumDiscriminants)]
#[strum_discriminants(name(JobKind), derive(Hash), vis(pub(crate)))]
#[serde(tag = "job", rename_all = "snake_case")]
pub enum JobKey {
    /// The requests of the static checks.
    Probes,
    /// The probes again, to confirm that these checks have fallen.
    Recheck {
        /// The ids of the checks.
        checks: Vec<String>,
    },
    /// The one use of a free allowance.
    FreeTier,
    /// A member's answer to the trust question.
    Trust {
        /// The member's id.
        member: String,
    },
    /// One shopper's attempt at a task.
    Session {
        /// The task's place among the entry's, from 0.
        task: usize,
        /// The member's id.
        member: String,
        /// The trial, from 1.
        trial: u32,
    },
    /// An earlier session's steps, taken again with no model.
    Walk {
        /// The session's own key.
        session: Box<JobKey>,
    },
    /// A member's check that quotations bear their claims out.
    Audit {
        /// The member's id.
        member: String,
    },
    /// Files read from disk.
    Source,
    /// A member's judgment of those files.
    Review {
        /// The member's id.
        member: String,
    },
}

impl Subject {
    /// The job on which all of the subject's others rest.
    pub(crate) fn first_job(&self) -> JobKey {
        match self {
            Self::Site(_) => JobKey::Probes,
            Self::Agent { .. } => JobKey::Source,
        }
    }
}

impl JobKey {
    /// The id of the member that does the job.
    pub(crate) fn member(&self) -> Option<&str> {
        match self {
            Self::Trust { member }
            | Self::Session { member, .. }
            | Self::Audit { member }
            | Self::Review { member } => Some(member),
            Self::Probes | Self::Recheck { .. } | Self::Walk { .. } | Self::FreeTier | Self::Source => None,
        }
    }
}

impl std::fmt::Display for JobKey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Probes => write!(out, "probes"),
            Self::Recheck { .. } => write!(out, "repeated probes"),
            Self::FreeTier => write!(out, "free-tier call"),
            Self::Trust { member } => write!(out, "{member}'s trust vote"),
            Self::Session { task: 0, member, trial } => write!(out, "{member} trial {trial}"),
            Self::Session { task, member, trial } => write!(out, "{member} trial {trial} of task {}", task + 1),
            Self::Walk { session } => write!(out, "recheck of {session}"),
            Self::Audit { member } => write!(out, "{member}'s audit"),
            Self::Source => write!(out, "source"),
            Self::Review { member } => write!(out, "{member}'s review"),
        }
    }
}

/// Names a session of the same site and task in another run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct SessionId {
    /// The run that it is in.
    pub run_id: String,
    /// The id of the member that browsed.
    pub member: String,
    /// Which of that member's sessions it is, from 1.
    pub trial: u32,
}

impl std::fmt::Display for SessionId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} trial {} of run {}", self.member, self.trial, self.run_id)
    }
}

/// Where and when a model did a job that has since been reused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The run's id.
    pub run: String,
    /// When the job began.
    pub made_at: jiff::Timestamp,
}

/// One attempt at a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub key: JobKey,
    pub started_at: jiff::Timestamp,
    pub state: JobState,
    pub events: Vec<Event>,
}

impl Job {
    /// The job's HTTP exchanges. Evidence points at one by its place in this sequence.
    pub fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.events.iter().filter_map(|event| match event {
            Event::Http(exchange) => Some(exchange),
            _ => None,
        })
    }

    /// Where the job is from, if it was reused and not done in its own run.
    pub fn reused(&self) -> Option<&Origin> {
        match self.events.first()? {
            Event::Reused(origin) => Some(origin),
            _ => None,
        }
    }

    /// Whether a request that can change something may have left.
    pub fn has_intent(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Intent { .. }))
    }

    /// The limits of ours that the job ran into.
    pub fn limits(&self) -> impl Iterator<Item = &Limit> {
        self.events.iter().filter_map(|event| match event {
            Event::Limit(limit) => Some(limit),
            _ => None,
        })
    }

    /// What went wrong on our side, if anything did.
    pub fn fault(&self) -> Option<&str> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Fault { cause } => Some(cause.as_str()),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JobState {
    /// Still running, or cut short by a kill.
    Started,
    Done,
    /// The harness failed. Resuming redoes it.
    Failed,
}
