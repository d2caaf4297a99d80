//! What a run set out to do: enough to judge its recordings without any other file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Allow, Price, SessionBounds, Site};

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
    /// Exactly this many.
    Fixed(u32),
    /// Until the grade is settled, or `max` is reached.
    Auto {
        /// The most that are run.
        max: u32,
    },
}

impl Trials {
    /// The trials that are run whatever they show.
    pub(crate) fn first_round(self) -> u32 {
        match self {
            Self::Fixed(count) => count,
            Self::Auto { max } => max.min(2),
        }
    }

    pub(crate) fn most(self) -> u32 {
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
    #[serde(default, skip_serializing_if = "ModelSettings::is_empty")]
    pub settings: ModelSettings,
}

impl Member {
    /// Whether it is a model, which we call turn by turn.
    pub fn is_model(&self) -> bool {
        self.api.kind() == MemberKind::Model
    }

    /// Whether it is a program that browses with its own tools.
    pub fn is_hosted_agent(&self) -> bool {
        self.api.kind() == MemberKind::HostedAgent
    }

    /// Whether it is the shopper that is made of rules.
    pub fn is_baseline(&self) -> bool {
        self.api.kind() == MemberKind::Baseline
    }
}

/// What is passed through to a model. Nothing is sent for a setting that is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_p: Option<f64>,
    /// How hard it reasons, in its provider's words, such as `low`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// Merged into each request's body.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub extra_body: serde_json::Map<String, serde_json::Value>,
}

impl ModelSettings {
    /// Whether every setting is left to the provider.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Api {
    Anthropic,
    AnthropicBedrock,
    AnthropicVertex,
    Gemini,
    OpenaiResponses,
    OpenaiChat,
    Command,
    Baseline,
}

impl Api {
    /// What sort of member is reached this way.
    pub fn kind(self) -> MemberKind {
        match self {
            Self::Anthropic
            | Self::AnthropicBedrock
            | Self::AnthropicVertex
            | Self::Gemini
            | Self::OpenaiResponses
            | Self::OpenaiChat => MemberKind::Model,
            Self::Command => MemberKind::HostedAgent,
            Self::Baseline => MemberKind::Baseline,
        }
    }
}

/// The sorts of member. Code outside the wire formats asks for this, and not for the API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// A model behind an HTTP API.
    Model,
    /// A program that browses with its own tools.
    HostedAgent,
    /// The shopper that is made of rules.
    Baseline,
}

/// What a member is asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Browse the site, and give a verdict.
    Shopper,
    /// Say whether it would go ahead.
    Trust,
    /// Check that quotations bear their claims out.
    Auditor,
}

/// One line of a run: what is scored, and for which tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// What is scored.
    pub subject: Subject,
    /// The user's own name for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The first is scored, and the others are shown beside it. A static run has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<String>,
    /// How far its shoppers may go. A run gives its own level to each entry that has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow: Option<Allow>,
    /// The client or other set of sites that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The checks whose shortfall is accepted, by id, each with the reason.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub accept: BTreeMap<String, String>,
}

/// What a run can score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// A storefront or an API.
    Site(Site),
    /// An Agent Script file.
    Agent {
        /// As the user gave it.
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
        Subject::Site(site).into()
    }
}

impl From<Subject> for Entry {
    fn from(subject: Subject) -> Self {
        Self { subject, label: None, tasks: Vec::new(), allow: None, group: None, accept: BTreeMap::new() }
    }
}
