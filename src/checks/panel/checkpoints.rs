//! The five checks that are each the share of sessions that passed one checkpoint.

use super::{NO_SESSIONS, PanelCheck, PanelEvidence, cite};
use crate::checks::{Basis, Check, Citation, Finding, Outcome};
use crate::verdict::{Checkpoint, ReasonKind, Session};

const PASSED: Finding = Finding { slug: "checkpoint-passed", meaning: "Every counted session passed.", fix: "" };
const UNSUPPORTED: Finding = Finding {
    slug: "claims-unsupported",
    meaning: "Every session made a claim that nothing it had been shown supports, so none counts.",
    fix: "",
};
const UNVERIFIED: Finding = Finding {
    slug: "checkpoint-unverified",
    meaning: "No session could settle this, as when we refused the step that would have shown it.",
    fix: "",
};
const PRODUCT_MISSED: Finding = Finding {
    slug: "product-not-found",
    meaning: "Some shoppers did not find what the task asked for.",
    fix: "Say in text on the homepage what you sell, and link to it from there and from llms.txt.",
};
const PRICING_MISSED: Finding = Finding {
    slug: "pricing-not-understood",
    meaning: "Some shoppers found no definite price.",
    fix: "Publish an amount, a currency and a unit for each offer, on a page that needs no login.",
};
const PATH_MISSED: Finding = Finding {
    slug: "purchase-path-not-found",
    meaning: "Some shoppers did not find how to buy.",
    fix: "Describe the steps from choosing to paying, and link to the first of them beside each price.",
};
const PAYMENT_MISSED: Finding = Finding {
    slug: "not-machine-payable",
    meaning: "Some shoppers found no way for a program to pay.",
    fix: "Offer the purchase as an API call that is paid by x402, MPP or an agent checkout protocol, and document it.",
};
const GATE_POSSIBLE: Finding = Finding {
    slug: "human-gate-possible",
    meaning: "Some shoppers could not confirm a path that needs no person.",
    fix: "Document one way to buy that has no CAPTCHA, identity check, confirmation email or sales call.",
};
const GATE_REQUIRED: Finding = Finding {
    slug: "human-gate-required",
    meaning: "A session quoted a step that needs a person, and none found a way through without one.",
    fix: "Add a way to buy that has no CAPTCHA, identity check, confirmation email or sales call.",
};

pub const FOUND_PRODUCT: PanelCheck = Check {
    id: Checkpoint::FoundProduct.check_id(),
    why: "An agent cannot buy what it cannot find. Credit is the share of counted sessions that found it.",
    findings: &[&PASSED, &PRODUCT_MISSED, &UNVERIFIED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::FoundProduct, &PRODUCT_MISSED),
};

pub const UNDERSTOOD_PRICING: PanelCheck = Check {
    id: Checkpoint::UnderstoodPricing.check_id(),
    why: "An agent must know a price before it spends. Credit is the share of counted sessions that learned it.",
    findings: &[&PASSED, &PRICING_MISSED, &UNVERIFIED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::UnderstoodPricing, &PRICING_MISSED),
};

pub const PURCHASE_PATH: PanelCheck = Check {
    id: Checkpoint::FoundPurchasePath.check_id(),
    why: "An agent needs definite steps to follow. Credit is the share of counted sessions that found them.",
    findings: &[&PASSED, &PATH_MISSED, &UNVERIFIED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::FoundPurchasePath, &PATH_MISSED),
};

pub const MACHINE_PAYABLE: PanelCheck = Check {
    id: Checkpoint::MachinePayablePath.check_id(),
    why: "A card form stops most agents. Credit is the share of counted sessions that found a way for a program to pay.",
    findings: &[&PASSED, &PAYMENT_MISSED, &UNVERIFIED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::MachinePayablePath, &PAYMENT_MISSED),
};

pub const NO_HUMAN_GATE: PanelCheck = Check {
    id: Checkpoint::NoHumanGate.check_id(),
    why: "One step that needs a person ends an unattended purchase. Credit is the share of counted sessions that met none.",
    findings: &[&PASSED, &GATE_POSSIBLE, &GATE_REQUIRED, &UNVERIFIED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| {
        let got_through = |session: &Session| session.result(Checkpoint::NoHumanGate) == Some(true);
        let required = panel.sessions.iter().any(Session::met_a_gate) && !panel.sessions.iter().any(got_through);
        share(panel, Checkpoint::NoHumanGate, if required { &GATE_REQUIRED } else { &GATE_POSSIBLE })
    },
};

fn share(panel: &PanelEvidence<'_>, checkpoint: Checkpoint, missed: &'static Finding) -> Outcome {
    let sessions: Vec<_> = panel.sessions.iter().filter(|session| session.attribution.counts()).collect();
    let results: Vec<_> = sessions.iter().filter_map(|session| session.result(checkpoint)).collect();
    let passed = results.iter().filter(|passed| **passed).count();
    let summary = format!("{passed} of {} counted sessions passed.", results.len());
    let outcome = match results.len() {
        0 => untested(&sessions, checkpoint),
        counted if passed == counted => PASSED.full(summary),
        counted => missed.share(passed as f64 / counted as f64, summary),
    };
    outcome.resting_on(basis(&sessions, checkpoint)).citing(sessions.iter().map(|it| cite_result(it, checkpoint)))
}

fn untested(sessions: &[&Session], checkpoint: Checkpoint) -> Outcome {
    let unverified = sessions.iter().filter_map(|session| session.reasons.get(&checkpoint));
    match unverified
        .filter(|reason| reason.cause.is_unverified())
        .min_by_key(|reason| reason.cause != ReasonKind::Refused)
    {
        Some(reason) => UNVERIFIED.cant_test(reason.explained()),
        None if sessions.is_empty() => NO_SESSIONS.cant_test(NO_SESSIONS.meaning),
        None => UNSUPPORTED.cant_test(UNSUPPORTED.meaning),
    }
}

/// Audited when an auditor has ruled on every quotation that the result depends on.
fn basis(sessions: &[&Session], checkpoint: Checkpoint) -> Basis {
    let audited = sessions.iter().filter_map(|session| match session.reasons.get(&checkpoint).map(|it| it.cause) {
        Some(ReasonKind::Struck) => Some(true),
        None | Some(ReasonKind::Gate) => Some(session.audited.contains(&checkpoint)),
        Some(_) => None,
    });
    if audited.min() == Some(true) { Basis::Audited } else { Basis::Heuristic }
}

fn cite_result(session: &Session, checkpoint: Checkpoint) -> Citation {
    let result = match session.result(checkpoint) {
        Some(true) => return cite(session, "passed", session.evidence.get(&checkpoint)),
        Some(false) => "failed",
        None if session.unverified.contains(&checkpoint) => "unverified",
        None => "unsupported",
    };
    let gate =
        session.evidence.get(&checkpoint).filter(|_| checkpoint == Checkpoint::NoHumanGate && session.met_a_gate());
    cite(session, result, gate)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Credit;
    use crate::checks::panel::samples::*;
    use crate::verdict::Attribution::Reached;

    /// A session in our own browser that found a path, and did not pass `no_human_gate` for this cause.
    fn stopped_by(cause: ReasonKind) -> Session {
        let mut session = Session { self_reported: false, ..session(Reached, 3) };
        session.reasons.get_mut(&Checkpoint::NoHumanGate).unwrap().cause = cause;
        session.unverified.extend(cause.is_unverified().then_some(Checkpoint::NoHumanGate));
        session
    }

    #[test]
    fn a_session_that_the_site_blocked_counts_as_failed() {
        assert_eq!(result(&FOUND_PRODUCT, &each_attribution(), &[]).1, Credit::Share(0.5));
    }

    #[test]
    fn a_human_gate_is_required_when_one_was_quoted_and_nobody_got_through() {
        let finding = |sessions: &[Session]| result(&NO_HUMAN_GATE, sessions, &[]).0;
        assert_eq!(finding(&[stopped_by(ReasonKind::Gate), stopped_by(ReasonKind::Refused)]), "human-gate-required");
        assert_eq!(finding(&[stopped_by(ReasonKind::Gate), session(Reached, 5)]), "human-gate-possible");
        assert_eq!(finding(&[stopped_by(ReasonKind::NotFound)]), "human-gate-possible");
        assert_eq!(finding(&[stopped_by(ReasonKind::Refused)]), "checkpoint-unverified");
    }

    #[test]
    fn a_self_reported_gate_needs_only_a_product() {
        let finding = |passed| result(&NO_HUMAN_GATE, &[session(Reached, passed)], &[]).0;
        assert_eq!([finding(1), finding(0)], ["human-gate-required", "human-gate-possible"]);
    }

    #[test]
    fn a_session_with_an_unsupported_claim_leaves_every_denominator() {
        let inventing = Session { unsupported: vec![Checkpoint::MachinePayablePath], ..session(Reached, 0) };
        assert_eq!(result(&FOUND_PRODUCT, &[inventing, session(Reached, 1)], &[]).1, Credit::Share(1.0));
    }
}
