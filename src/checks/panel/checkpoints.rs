//! The five checks that are each the share of sessions that passed one checkpoint.

use super::{NO_SESSIONS, Panel, PanelCheck, cite};
use crate::checks::{Check, Finding, Outcome};
use crate::verdict::Checkpoint;

const PASSED: Finding = Finding { slug: "checkpoint-passed", meaning: "Every counted session passed.", fix: "" };
const UNSUPPORTED: Finding = Finding {
    slug: "claims-unsupported",
    meaning: "Shoppers claimed this, but quoted nothing that they had been shown.",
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
    meaning: "The product was found, but no session found a way to buy it without a person.",
    fix: "Add a way to buy that has no CAPTCHA, identity check, confirmation email or sales call.",
};

pub const FOUND_PRODUCT: PanelCheck = Check {
    id: Checkpoint::FoundProduct.check_id(),
    why: "An agent cannot buy what it cannot find. Credit is the share of counted sessions that found it.",
    findings: &[&PASSED, &PRODUCT_MISSED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::FoundProduct, &PRODUCT_MISSED),
};

pub const UNDERSTOOD_PRICING: PanelCheck = Check {
    id: Checkpoint::UnderstoodPricing.check_id(),
    why: "An agent must know a price before it spends. Credit is the share of counted sessions that learned it.",
    findings: &[&PASSED, &PRICING_MISSED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::UnderstoodPricing, &PRICING_MISSED),
};

pub const PURCHASE_PATH: PanelCheck = Check {
    id: Checkpoint::FoundPurchasePath.check_id(),
    why: "An agent needs definite steps to follow. Credit is the share of counted sessions that found them.",
    findings: &[&PASSED, &PATH_MISSED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::FoundPurchasePath, &PATH_MISSED),
};

pub const MACHINE_PAYABLE: PanelCheck = Check {
    id: Checkpoint::MachinePayablePath.check_id(),
    why: "A card form stops most agents. Credit is the share of counted sessions that found a way for a program to pay.",
    findings: &[&PASSED, &PAYMENT_MISSED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| share(panel, Checkpoint::MachinePayablePath, &PAYMENT_MISSED),
};

pub const NO_HUMAN_GATE: PanelCheck = Check {
    id: Checkpoint::NoHumanGate.check_id(),
    why: "One step that needs a person ends an unattended purchase. Credit is the share of counted sessions that met none.",
    findings: &[&PASSED, &GATE_POSSIBLE, &GATE_REQUIRED, &UNSUPPORTED, &NO_SESSIONS],
    judge: |panel| {
        let any_passed = |checkpoint| panel.sessions.iter().any(|session| session.result(checkpoint) == Some(true));
        let required = any_passed(Checkpoint::FoundProduct) && !any_passed(Checkpoint::NoHumanGate);
        share(panel, Checkpoint::NoHumanGate, if required { &GATE_REQUIRED } else { &GATE_POSSIBLE })
    },
};

fn share(panel: &Panel<'_>, checkpoint: Checkpoint, missed: &'static Finding) -> Outcome {
    let results: Vec<_> = panel.sessions.iter().filter_map(|session| session.result(checkpoint)).collect();
    let (passed, counted) = (results.iter().filter(|passed| **passed).count(), results.len());
    let sessions = || panel.sessions.iter().filter(|session| session.attribution.counts());
    let summary = format!("{passed} of {counted} counted sessions passed.");
    let outcome = match counted {
        0 if sessions().next().is_some() => UNSUPPORTED.cant_test(UNSUPPORTED.meaning),
        0 => NO_SESSIONS.cant_test(NO_SESSIONS.meaning),
        _ if passed == counted => PASSED.full(summary),
        _ => missed.share(passed as f64 / counted as f64, summary),
    };
    outcome.citing(sessions().map(|session| match session.result(checkpoint) {
        Some(true) => cite(session, "passed", session.evidence.get(&checkpoint)),
        Some(false) => cite(session, "failed", None),
        None => cite(session, "unsupported", None),
    }))
}
