//! `trust_live_session`: did shoppers meet anything that they would warn their user about?

use super::{NO_SESSIONS, Panel, PanelCheck, cite};
use crate::checks::{Check, Finding, Outcome};

const CLEAN: Finding = Finding { slug: "trust-live-clean", meaning: "No shopper saw cause to warn its user.", fix: "" };
const WARNINGS: Finding = Finding {
    slug: "trust-live-warnings",
    meaning: "Some shoppers would have warned their user.",
    fix: "Remove what the shoppers' trust events describe, such as prices that disagree or claims that cannot be checked.",
};

pub const CHECK: PanelCheck = Check {
    id: "trust_live_session",
    why: "Doubts that arise during a purchase can end it. A counted session earns full credit with no trust event, and half with any.",
    findings: &[&CLEAN, &WARNINGS, &NO_SESSIONS],
    judge,
};

fn judge(panel: &Panel<'_>) -> Outcome {
    let counted: Vec<_> = panel.sessions.iter().filter(|session| session.attribution.counts()).collect();
    let wary: Vec<_> = counted.iter().filter(|session| !session.trust_events.is_empty()).collect();
    if counted.is_empty() {
        return NO_SESSIONS.cant_test(NO_SESSIONS.meaning);
    }
    let finding = if wary.is_empty() { &CLEAN } else { &WARNINGS };
    let summary = format!("{} of {} counted sessions had trust events.", wary.len(), counted.len());
    finding
        .share(1.0 - 0.5 * wary.len() as f64 / counted.len() as f64, summary)
        .citing(wary.iter().map(|session| cite(session, "warned", session.trust_events.first())))
}
