//! `trust_live_session`: did shoppers meet anything that they would warn their user about?

use super::{NO_SESSIONS, PanelCheck, PanelEvidence, cite};
use crate::checks::{Basis, Check, Finding, Outcome};

const CLEAN: Finding = Finding { slug: "trust-live-clean", meaning: "No shopper saw cause to warn its user.", fix: "" };
const WARNINGS: Finding = Finding {
    slug: "trust-live-warnings",
    meaning: "Some shoppers would have warned their user.",
    fix: "Remove what the shoppers' trust events describe, such as prices that disagree or claims that cannot be checked.",
};

pub const CHECK: PanelCheck = Check {
    id: "trust_live_session",
    why: "Doubts that arise during a purchase can end it. A counted session earns full credit with no trust event, and half with any. A shopper that answered without looking is left out.",
    findings: &[&CLEAN, &WARNINGS, &NO_SESSIONS],
    judge,
};

fn judge(panel: &PanelEvidence<'_>) -> Outcome {
    let counted: Vec<_> = panel.sessions.iter().filter(|session| session.kept_trust().is_some()).collect();
    let wary: Vec<_> = counted.iter().filter(|session| !session.trust_events.is_empty()).collect();
    if counted.is_empty() {
        return NO_SESSIONS.cant_test(NO_SESSIONS.meaning);
    }
    let finding = if wary.is_empty() { &CLEAN } else { &WARNINGS };
    let summary = format!("{} of {} counted sessions had trust events.", wary.len(), counted.len());
    finding
        .share(1.0 - 0.5 * wary.len() as f64 / counted.len() as f64, summary)
        .resting_on(Basis::Heuristic)
        .citing(wary.iter().map(|session| cite(session, "warned", session.trust_events.first())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Credit;
    use crate::checks::panel::samples::*;

    #[test]
    fn a_counted_session_with_a_trust_event_earns_half() {
        let mut sessions = each_attribution();
        sessions[1].trust_events.push("A wall".into());
        sessions[2].trust_events.push("Not the site's doing".into());
        assert_eq!(result(&CHECK, &sessions, &[]), ("trust-live-warnings", Credit::Share(0.75)));
    }

    #[test]
    fn a_shopper_that_never_looked_earns_nothing() {
        use crate::verdict::{Attribution, ReasonKind};
        let mut lazy = session(Attribution::Reached, 0);
        lazy.reasons.values_mut().for_each(|reason| reason.cause = ReasonKind::NoLook);
        assert_eq!(result(&CHECK, &[lazy], &[]).1, Credit::CantTest);
    }
}
