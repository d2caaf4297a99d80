//! Why a checkpoint did not pass.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{Bound, Limit, Refusal};

/// Why a session failed a checkpoint, or does not count for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    /// The kind of reason.
    pub cause: ReasonKind,
    /// The reason in a sentence.
    pub summary: String,
    /// The step of the session that shows it, counting from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// What would settle a checkpoint that was not counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

/// The kinds of reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReasonKind {
    /// Failed: the shopper looked and did not find it.
    NotFound,
    /// Failed: the shopper quoted a step that needs a person.
    Gate,
    /// Failed: the site did not let the shopper in.
    SiteBlocked,
    /// Failed: a label that was laid over the run says so.
    Labelled,
    /// Unverified: we refused something that the shopper tried.
    Refused,
    /// Unverified: a load of ours failed, or the session reached one of our bounds.
    Limit,
    /// Unverified: the shopper gave its verdict without taking a step.
    NoLook,
    /// Unverified: neither a gate nor a checkout, signup or payment step was quoted.
    PaymentNotSeen,
    /// Unverified: the auditor found that the quotation does not bear the claim out.
    Struck,
    /// Unverified: the claim needs the auditor's word, and there is none.
    Unaudited,
    /// Not counted: the claim has no support in what the session was shown.
    Unsupported,
    /// Not counted: another of the session's claims has no support.
    Discredited,
}

impl ReasonKind {
    /// Whether the checkpoint counts as failed.
    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::NotFound | Self::Gate | Self::SiteBlocked | Self::Labelled)
    }

    /// Whether the checkpoint is listed as unverified.
    pub(crate) fn is_unverified(self) -> bool {
        !self.is_failure() && !matches!(self, Self::Unsupported | Self::Discredited)
    }
}

impl Reason {
    /// The reason, and then what would settle the checkpoint.
    pub(crate) fn explained(&self) -> String {
        self.remedy.iter().fold(self.summary.clone(), |text, remedy| format!("{text} {remedy}"))
    }

    pub(super) fn new(cause: ReasonKind, summary: impl Into<String>, step: usize) -> Self {
        Self { cause, summary: summary.into(), step: Some(step), remedy: None }
    }

    pub(super) fn settled_by(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub(super) fn refused(refusal: &Refusal, step: usize) -> Self {
        let summary = format!("asrs refused {}, so what lies beyond it was not seen.", refusal.action);
        let remedy =
            refusal.needs.map(|allow| format!("Run with --allow {allow}, if you have leave to test this site."));
        Self { remedy, ..Self::new(ReasonKind::Refused, summary, step) }
    }

    pub(super) fn limited(limit: &Limit, step: usize) -> Self {
        let (summary, remedy) = match limit {
            Limit::FailedLoad { url, cause } => {
                let remedy = "Run again. If the address is private, serve it from the host and port that you score.";
                (format!("Our browser could not load {}: {cause}.", url.path()), Some(remedy.to_owned()))
            }
            Limit::NoConsent { host } => (format!("{host} has not agreed to test orders."), None),
            Limit::AgentProfile { cause } => (format!("The shop did not accept our agent profile: {cause}."), None),
            Limit::Bound { bound } => {
                let setting = match bound {
                    Bound::Steps => Some("steps"),
                    Bound::Time => Some("seconds"),
                    Bound::Tokens => Some("tokens"),
                    Bound::Requests => None,
                };
                let remedy = setting.map(|setting| format!("Raise session.{setting} in the panel file."));
                (format!("The session reached our limit on {bound}."), remedy)
            }
        };
        Self { remedy, ..Self::new(ReasonKind::Limit, summary, step) }
    }
}
