//! What a run set out to do: enough to judge its recordings without any other file.

use serde::{Deserialize, Serialize};

use super::{SessionBounds, Site};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    /// The run whose observations this one reuses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub started_at: jiff::Timestamp,
    pub asrs_version: String,
    /// The rubric file's text.
    pub rubric: String,
    /// Absent in a static run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub panel: Option<PanelPlan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelPlan {
    pub name: String,
    /// The members that took part, in the panel file's order.
    pub members: Vec<Member>,
    pub trials: Trials,
    pub transact: bool,
    /// A hash of the prompt templates.
    pub prompts: String,
    /// Format 1 did not record these, and reads as the defaults.
    #[serde(default)]
    pub session: SessionBounds,
}

impl PanelPlan {
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.roles.contains(&role))
    }
}

/// How many sessions each shopper runs on a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trials {
    Fixed(u32),
    /// Until the grade is settled, or `max` is reached.
    Auto {
        max: u32,
    },
}

impl Trials {
    /// The trials that are run whatever they show.
    pub fn first_round(self) -> u32 {
        match self {
            Self::Fixed(count) => count,
            Self::Auto { max } => max.min(2),
        }
    }

    pub fn most(self) -> u32 {
        match self {
            Self::Fixed(most) | Self::Auto { max: most } => most,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    pub api: Api,
    /// The provider's name for the model. Commands and the baseline have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub roles: Vec<Role>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Api {
    Anthropic,
    OpenaiResponses,
    OpenaiChat,
    Command,
    Baseline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Shopper,
    Trust,
}

/// What a member costs, in US dollars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Price {
    PerMillionTokens {
        input: f64,
        output: f64,
        cache_read: f64,
        cache_write: f64,
    },
    /// The most that one call of a hosted agent costs.
    PerCall(f64),
}

/// One line of a run: what is scored, and for which tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub subject: Subject,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The first is scored, and the others are shown beside it. A static run has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Site(Site),
    /// An Agent Script file.
    Agent {
        path: String,
    },
}

impl Subject {
    /// What history and comparisons know the subject by.
    pub fn name(&self) -> &str {
        match self {
            Self::Site(site) => site.name(),
            Self::Agent { path } => path,
        }
    }
}

impl From<Site> for Entry {
    fn from(site: Site) -> Self {
        Self { subject: Subject::Site(site), label: None, tasks: Vec::new() }
    }
}
