//! A shopper session as a report gives it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Attribution, Checkpoint, Reason, ReasonKind, Verdict};
use crate::record::{Cost, SessionId};

/// A shopper session, judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Session {
    /// The member's id.
    pub model: String,
    /// Which of that member's sessions it is, from 1.
    pub trial: u32,
    /// Whose doing its end was.
    pub attribution: Attribution,
    /// Why we think so.
    pub attribution_reason: String,
    /// All five. True means passed. False means failed, unless the checkpoint is unverified or the session has an
    /// unsupported claim.
    pub checkpoints: BTreeMap<Checkpoint, bool>,
    /// All five as the model answered them, before any rule was applied. Null is "unknown".
    #[serde(default)]
    pub answers: BTreeMap<Checkpoint, Option<bool>>,
    /// Labels that were laid over the run, which take the place of the session's own results.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<Checkpoint, Label>,
    /// Claims with no support. If there is one, none of the session's checkpoints count.
    pub unsupported: Vec<Checkpoint>,
    /// Checkpoints that count neither for nor against the site.
    #[serde(default)]
    pub unverified: Vec<Checkpoint>,
    /// Why each checkpoint that did not pass failed, or was not counted.
    #[serde(default)]
    pub reasons: BTreeMap<Checkpoint, Reason>,
    /// The checkpoints whose quotations an auditor confirmed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audited: Vec<Checkpoint>,
    /// The quotation given for each claim, and for a gate.
    pub evidence: BTreeMap<Checkpoint, String>,
    /// The claims could not be held to a record of what the agent saw.
    pub self_reported: bool,
    /// What the shopper says would stop the purchase.
    pub blockers: Vec<String>,
    /// What would make the shopper stop, or warn its user.
    pub trust_events: Vec<String>,
    /// Anything else that it said.
    pub notes: String,
    /// How many tool calls it made before its verdict. Null when that is not known.
    #[serde(default)]
    pub steps: Option<usize>,
    /// What its model calls cost.
    pub cost: Cost,
    /// The session that this member read, if it did not browse for itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reread_of: Option<SessionId>,
    /// The run in which a model made it, if this run only rechecked it. It is then no new trial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reused_from: Option<String>,
}

/// What someone says is true of a checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Label {
    /// Whether the checkpoint holds.
    pub holds: bool,
    /// Who says so.
    pub by: String,
    /// Why. It may be empty.
    pub reason: String,
}

impl Session {
    /// A session whose claims are taken as given. Pass a default verdict when there was none.
    pub(crate) fn new(
        model: &str,
        trial: u32,
        attribution: Attribution,
        reason: impl Into<String>,
        verdict: Verdict,
    ) -> Self {
        let checkpoints = BTreeMap::from(Checkpoint::ALL.map(|it| (it, verdict.answer(it) == Answer::True)));
        let cause =
            if attribution == Attribution::SiteBlocked { ReasonKind::SiteBlocked } else { ReasonKind::NotFound };
        let failed = Checkpoint::ALL.into_iter().filter(|checkpoint| attribution.counts() && !checkpoints[checkpoint]);
        let reason_for =
            |checkpoint: Checkpoint| Reason { cause, summary: checkpoint.failure().into(), step: None, remedy: None };
        Self {
            model: model.to_owned(),
            trial,
            attribution,
            attribution_reason: reason.into(),
            reasons: failed.map(|checkpoint| (checkpoint, reason_for(checkpoint))).collect(),
            checkpoints,
            answers: verdict.checkpoints.iter().map(|(checkpoint, answer)| (*checkpoint, answer.known())).collect(),
            labels: BTreeMap::new(),
            steps: None,
            unsupported: Vec::new(),
            unverified: Vec::new(),
            audited: Vec::new(),
            evidence: verdict.evidence,
            self_reported: true,
            blockers: verdict.blockers,
            trust_events: verdict.trust_events,
            notes: verdict.notes,
            cost: Cost::default(),
            reread_of: None,
            reused_from: None,
        }
    }

    /// The same session with its checkpoints decided: each one passes unless there is a reason why not.
    pub(super) fn decided(self, reasons: BTreeMap<Checkpoint, Reason>) -> Self {
        let with_cause = |holds: fn(ReasonKind) -> bool| {
            reasons.iter().filter(|(_, reason)| holds(reason.cause)).map(|(checkpoint, _)| *checkpoint).collect()
        };
        Self {
            checkpoints: Checkpoint::ALL.map(|checkpoint| (checkpoint, !reasons.contains_key(&checkpoint))).into(),
            unsupported: with_cause(|cause| cause == ReasonKind::Unsupported),
            unverified: with_cause(ReasonKind::is_unverified),
            reasons,
            ..self
        }
    }

    /// Lets a label decide a checkpoint. A gate that the session quoted is still its reason.
    pub(crate) fn set_label(&mut self, checkpoint: Checkpoint, label: Label) {
        if label.holds {
            self.reasons.remove(&checkpoint);
        } else if self.result(checkpoint) != Some(false) {
            let summary = format!("{} labelled it false. {}", label.by, label.reason).trim_end().to_owned();
            self.reasons.insert(checkpoint, Reason { cause: ReasonKind::Labelled, summary, step: None, remedy: None });
        }
        self.unverified.retain(|unverified| *unverified != checkpoint);
        self.checkpoints.insert(checkpoint, label.holds);
        self.labels.insert(checkpoint, label);
    }

    /// Whether the checkpoint passed, or nothing if this session is not in its denominator.
    pub(crate) fn result(&self, checkpoint: Checkpoint) -> Option<bool> {
        let is_verified = self.unsupported.is_empty() && !self.unverified.contains(&checkpoint);
        let counted = self.attribution.counts() && (is_verified || self.labels.contains_key(&checkpoint));
        counted.then(|| self.checkpoints.get(&checkpoint) == Some(&true))
    }

    /// Whether the session had no trust event, or nothing if it does not count for live trust. A shopper that never
    /// looked could have met none.
    pub(crate) fn kept_trust(&self) -> Option<bool> {
        let never_looked = self.reasons.values().any(|reason| reason.cause == ReasonKind::NoLook);
        (self.attribution.counts() && !never_looked).then_some(self.trust_events.is_empty())
    }

    /// Whether the session met a step that needs a person. A self-reported one cannot quote it, so having found the
    /// product and no way through is enough.
    pub(crate) fn met_a_gate(&self) -> bool {
        let failed = self.result(Checkpoint::NoHumanGate) == Some(false);
        let quoted = self.reasons.get(&Checkpoint::NoHumanGate).is_some_and(|reason| reason.cause == ReasonKind::Gate);
        failed && (quoted || self.self_reported && self.result(Checkpoint::FoundProduct) == Some(true))
    }
}
