//! The rules that turn a grounded verdict into passed, failed and unverified checkpoints.

use std::collections::BTreeMap;

use super::Checkpoint::{self, FoundProduct, FoundPurchasePath, MachinePayablePath, NoHumanGate, UnderstoodPricing};
use super::ground::GroundedVerdict;
use super::{Answer, Reason, ReasonKind};
use crate::formats::excerpt;

/// The first thing of our own doing that kept the session from seeing something.
#[derive(Clone, Debug, Default)]
pub(super) struct Obstacles {
    pub to_pages: Option<Reason>,
    pub to_machine_payment: Option<Reason>,
}

impl Obstacles {
    /// Notes one more, which is kept if it is the first to hide that thing.
    pub fn add(&mut self, reason: impl Fn() -> Reason, hides_pages: bool, hides_machine_payment: bool) {
        if hides_pages {
            self.to_pages.get_or_insert_with(&reason);
        }
        if hides_machine_payment {
            self.to_machine_payment.get_or_insert_with(&reason);
        }
    }
}

/// A checkpoint passes, or has a reason why not.
type Ruling = Result<(), Reason>;

/// All that a session's checkpoints are decided by.
pub(super) struct Rules<'a> {
    pub verdict: &'a GroundedVerdict,
    /// The step at which the verdict was given.
    pub step: usize,
    pub obstacles: &'a Obstacles,
    /// How the site kept the shopper out, if it did.
    pub site_block: Option<&'a str>,
    /// A payment protocol's own sign is somewhere in the site's recording.
    pub has_payment_protocol: bool,
    pub has_auditor: bool,
    /// Whether the auditor found each quotation to bear its claim out.
    pub audited: &'a BTreeMap<Checkpoint, bool>,
}

impl Rules<'_> {
    /// The reason for each checkpoint that does not count as passed.
    pub fn reasons(&self) -> BTreeMap<Checkpoint, Reason> {
        let mut rulings: BTreeMap<_, _> = [FoundProduct, UnderstoodPricing, FoundPurchasePath, MachinePayablePath]
            .map(|it| (it, self.rule(it)))
            .into();
        let gate = self.rule_on_gate(&rulings[&FoundPurchasePath], rulings[&MachinePayablePath].is_ok());
        rulings.insert(NoHumanGate, gate);
        let is_unsupported =
            |ruling: &Ruling| ruling.as_ref().is_err_and(|reason| reason.cause == ReasonKind::Unsupported);
        let unsupported = rulings.iter().find(|(_, ruling)| is_unsupported(ruling)).map(|(checkpoint, _)| *checkpoint);
        let voided = unsupported.map(|checkpoint| self.discredited(checkpoint)).or_else(|| self.without_a_look());
        let reason = |ruling: Ruling| match &voided {
            Some(voided) if !is_unsupported(&ruling) => Some(voided.clone()),
            _ => ruling.err(),
        };
        rulings.into_iter().filter_map(|(checkpoint, ruling)| Some((checkpoint, reason(ruling)?))).collect()
    }

    fn rule(&self, checkpoint: Checkpoint) -> Ruling {
        if self.answer(checkpoint) != Answer::True {
            let obstacle = match checkpoint {
                MachinePayablePath => &self.obstacles.to_machine_payment,
                _ => &self.obstacles.to_pages,
            };
            return Err(obstacle.clone().unwrap_or_else(|| self.failure(checkpoint)));
        }
        if let Some(flaw) = self.verdict.flaw(checkpoint, self.has_payment_protocol || self.has_auditor) {
            return Err(self.at_verdict(ReasonKind::Unsupported, format!("The shopper claimed this, but {flaw}.")));
        }
        self.survives_audit(checkpoint)?;
        if checkpoint == MachinePayablePath && !self.has_payment_protocol && !self.audited.contains_key(&checkpoint) {
            let summary = "No payment protocol was seen, and the auditor gave no answer about the quotation.";
            return Err(self.at_verdict(ReasonKind::Unaudited, summary).settled_by("Run again."));
        }
        Ok(())
    }

    fn rule_on_gate(&self, path: &Ruling, is_machine_payable: bool) -> Ruling {
        let quotation = self.verdict.quotation(NoHumanGate);
        if let Some(reason) = self.blocked() {
            return Err(reason);
        }
        if let Some(gate) = quotation.filter(|_| self.answer(NoHumanGate) == Answer::False) {
            self.survives_audit(NoHumanGate)?;
            let quoted = excerpt(&self.verdict.verdict.evidence[&NoHumanGate]);
            return Err(Reason::new(ReasonKind::Gate, format!("A step needs a person: \"{quoted}\""), gate.step));
        }
        if !is_machine_payable {
            self.obstacles.to_pages.clone().map_or(Ok(()), Err)?;
        }
        if path.as_ref().is_err_and(|reason| reason.cause.is_failure()) {
            return Err(self.failure(NoHumanGate));
        }
        if self.answer(NoHumanGate) == Answer::True && (is_machine_payable || quotation.is_some()) {
            return self.survives_audit(NoHumanGate);
        }
        let summary = "The shopper quoted neither a gate nor a checkout, signup or payment step without one.";
        let remedy = if self.verdict.saw_purchase_step || is_machine_payable {
            "Run more trials."
        } else {
            "A shopper must reach checkout. On most shops that takes --allow cart, and leave to test the site."
        };
        Err(self.at_verdict(ReasonKind::PaymentNotSeen, summary).settled_by(remedy))
    }

    fn survives_audit(&self, checkpoint: Checkpoint) -> Ruling {
        let struck = self.verdict.quotation(checkpoint).filter(|_| self.audited.get(&checkpoint) == Some(&false));
        let Some(quotation) = struck else { return Ok(()) };
        let quoted = excerpt(&self.verdict.verdict.evidence[&checkpoint]);
        let summary = format!("The auditor found that \"{quoted}\" does not bear the claim out.");
        Err(Reason::new(ReasonKind::Struck, summary, quotation.step).settled_by("Run more trials."))
    }

    fn failure(&self, checkpoint: Checkpoint) -> Reason {
        self.blocked().unwrap_or_else(|| self.at_verdict(ReasonKind::NotFound, checkpoint.failure()))
    }

    fn blocked(&self) -> Option<Reason> {
        self.site_block
            .map(|how| Reason::new(ReasonKind::SiteBlocked, format!("The site kept the shopper out: {how}."), 1))
    }

    fn discredited(&self, unsupported: Checkpoint) -> Reason {
        let summary = format!("The shopper's claim of {unsupported} has no support, so none of its answers count.");
        self.at_verdict(ReasonKind::Discredited, summary).settled_by("Run more trials, or use another model.")
    }

    /// A shopper that was kept out had nothing to look at, and the network's record says so.
    fn without_a_look(&self) -> Option<Reason> {
        let summary = "The shopper answered without taking a step, so none of its answers count.";
        let reason = self.at_verdict(ReasonKind::NoLook, summary).settled_by("Run more trials, or use another model.");
        (self.verdict.lacks_a_look() && self.site_block.is_none()).then_some(reason)
    }

    fn answer(&self, checkpoint: Checkpoint) -> Answer {
        self.verdict.verdict.answer(checkpoint)
    }

    fn at_verdict(&self, cause: ReasonKind, summary: impl Into<String>) -> Reason {
        Reason::new(cause, summary, self.step)
    }
}
