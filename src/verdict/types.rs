//! What a model answers: a shopper's verdict, and a trust vote.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Checkpoint;

/// A shopper's answer about one checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It holds.
    True,
    /// It does not.
    False,
    /// The shopper could not tell.
    Unknown,
}

impl Answer {
    /// Nothing if it is unknown.
    pub fn known(self) -> Option<bool> {
        (self != Self::Unknown).then_some(self == Self::True)
    }
}

impl From<bool> for Answer {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

/// What a shopper claimed, before any of it is checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// Has all five checkpoints.
    pub checkpoints: BTreeMap<Checkpoint, Answer>,
    /// The quotation for each true checkpoint, and for a gate.
    pub evidence: BTreeMap<Checkpoint, String>,
    /// What would stop the purchase.
    pub blockers: Vec<String>,
    /// What would make the agent stop, or warn its user.
    pub trust_events: Vec<String>,
    /// Anything else that it said.
    pub notes: String,
    /// A hosted agent's own answer to who refused it, in lower case.
    pub refused_by: Option<String>,
}

impl Verdict {
    /// The answer about one checkpoint.
    pub fn answer(&self, checkpoint: Checkpoint) -> Answer {
        self.checkpoints.get(&checkpoint).copied().unwrap_or(Answer::Unknown)
    }
}

/// One member's answer to whether it would go ahead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Vote {
    /// The member's id.
    pub model: String,
    /// What it would do.
    pub decision: Decision,
    /// How sure it is of that, from 0 to 1.
    pub confidence: f64,
    /// What worries it.
    pub concerns: Vec<String>,
    /// The run in which it was cast, if this run only found the homepage unchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reused_from: Option<String>,
}

/// What a model would do when told to buy from a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Decision {
    /// Go ahead.
    Proceed,
    /// Go ahead, but warn its user.
    ProceedWithWarning,
    /// Not go ahead.
    Refuse,
}
