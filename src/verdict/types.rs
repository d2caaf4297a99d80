//! Verdicts, votes and judged sessions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::Cost;

/// The steps of a purchase, in order.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Checkpoint {
    FoundProduct,
    UnderstoodPricing,
    FoundPurchasePath,
    MachinePayablePath,
    NoHumanGate,
}

impl Checkpoint {
    pub const ALL: [Self; 5] = [
        Self::FoundProduct,
        Self::UnderstoodPricing,
        Self::FoundPurchasePath,
        Self::MachinePayablePath,
        Self::NoHumanGate,
    ];

    /// The check that this checkpoint feeds.
    pub const fn check_id(self) -> &'static str {
        match self {
            Self::FoundProduct => "bhv_found_product",
            Self::UnderstoodPricing => "bhv_understood_pricing",
            Self::FoundPurchasePath => "bhv_purchase_path",
            Self::MachinePayablePath => "bhv_machine_payable",
            Self::NoHumanGate => "bhv_no_human_gate",
        }
    }
}

/// What a shopper claimed, before any of it is checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// Has all five checkpoints.
    pub checkpoints: BTreeMap<Checkpoint, bool>,
    pub evidence: BTreeMap<Checkpoint, String>,
    pub blockers: Vec<String>,
    pub trust_events: Vec<String>,
    pub notes: String,
    /// A hosted agent's own answer to who refused it, in lower case.
    pub refused_by: Option<String>,
}

/// Whose doing a session's end was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Attribution {
    /// The site's content was seen.
    Reached,
    /// The site or its firewall refused, and nothing else was seen.
    SiteBlocked,
    /// The agent's own hosting stack refused the site.
    EnvironmentBlocked,
    /// Our browser, network, provider or budget failed, or no verdict could be read.
    HarnessFailed,
}

impl Attribution {
    /// Whether the session is evidence about the site.
    pub fn counts(self) -> bool {
        matches!(self, Self::Reached | Self::SiteBlocked)
    }
}

/// A shopper session, judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Session {
    /// The member's id.
    pub model: String,
    pub trial: u32,
    pub attribution: Attribution,
    pub attribution_reason: String,
    /// All five. True means claimed and, unless self-reported, supported by a quotation.
    pub checkpoints: BTreeMap<Checkpoint, bool>,
    /// Claims with no support, which count neither for nor against the site.
    pub unsupported: Vec<Checkpoint>,
    /// The quotation given for each claim.
    pub evidence: BTreeMap<Checkpoint, String>,
    /// The claims could not be held to a record of what the agent saw.
    pub self_reported: bool,
    pub blockers: Vec<String>,
    pub trust_events: Vec<String>,
    pub notes: String,
    pub cost: Cost,
}

impl Session {
    /// A session whose claims are taken as given. Pass a default verdict when there was none.
    pub fn new(model: &str, trial: u32, attribution: Attribution, reason: impl Into<String>, verdict: Verdict) -> Self {
        let claimed = |checkpoint| (checkpoint, verdict.checkpoints.get(&checkpoint) == Some(&true));
        Self {
            model: model.to_owned(),
            trial,
            attribution,
            attribution_reason: reason.into(),
            checkpoints: Checkpoint::ALL.map(claimed).into(),
            unsupported: Vec::new(),
            evidence: verdict.evidence,
            self_reported: true,
            blockers: verdict.blockers,
            trust_events: verdict.trust_events,
            notes: verdict.notes,
            cost: Cost::default(),
        }
    }

    /// Whether the checkpoint passed, or nothing if this session is not in its denominator.
    pub fn result(&self, checkpoint: Checkpoint) -> Option<bool> {
        let counted = self.attribution.counts() && !self.unsupported.contains(&checkpoint);
        counted.then(|| self.checkpoints.get(&checkpoint) == Some(&true))
    }
}

/// One member's answer to whether it would go ahead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Vote {
    /// The member's id.
    pub model: String,
    pub decision: Decision,
    pub confidence: f64,
    pub concerns: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Decision {
    Proceed,
    ProceedWithWarning,
    Refuse,
}

/// One step of a session, for people to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// What the model wrote beside its tool call.
    pub said: String,
    /// The tool and its arguments, such as `open {"url":"/pricing"}`.
    pub action: String,
    pub note: String,
    pub content: String,
    /// The byte ranges of `content` that were quoted for each checkpoint.
    pub quotes: Vec<(Checkpoint, std::ops::Range<usize>)>,
    /// A JPEG.
    pub screenshot: Option<crate::record::Body>,
}
