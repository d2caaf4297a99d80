//! The checks that shopper sessions and trust votes feed.

mod checkpoints;
mod live_trust;
mod reachability;
mod willingness;

use super::{Check, Citation, Finding, Outcome};
use crate::verdict::{Session, Vote};

/// The sessions of the scored task, and the trust votes.
#[derive(Clone, Copy, Debug)]
pub struct Panel<'a> {
    pub sessions: &'a [Session],
    pub votes: &'a [Vote],
}

pub type PanelCheck = Check<fn(&Panel<'_>) -> Outcome>;

pub const CHECKS: &[PanelCheck] = &[
    reachability::CHECK,
    willingness::CHECK,
    live_trust::CHECK,
    checkpoints::FOUND_PRODUCT,
    checkpoints::UNDERSTOOD_PRICING,
    checkpoints::PURCHASE_PATH,
    checkpoints::MACHINE_PAYABLE,
    checkpoints::NO_HUMAN_GATE,
];

const NO_SESSIONS: Finding =
    Finding { slug: "no-counted-sessions", meaning: "No session gave evidence about the site.", fix: "" };

fn cite(session: &Session, result: impl Into<String>, quote: Option<&String>) -> Citation {
    let source = format!("{} trial {}", session.model, session.trial);
    Citation { result: Some(result.into()), quote: quote.cloned(), ..Citation::new(source) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Credit;
    use crate::verdict::{Attribution, Checkpoint, Decision, Verdict};

    fn session(attribution: Attribution, passed: usize) -> Session {
        let checkpoints = Checkpoint::ALL.into_iter().enumerate().map(|(index, name)| (name, index < passed)).collect();
        Session::new("m", 1, attribution, "", Verdict { checkpoints, ..Verdict::default() })
    }

    fn judge(id: &str, sessions: &[Session], votes: &[Vote]) -> (&'static str, Credit) {
        let check = CHECKS.iter().find(|check| check.id == id).unwrap();
        let outcome = (check.judge)(&Panel { sessions, votes });
        assert!(check.findings.contains(&outcome.finding));
        (outcome.finding.slug, outcome.credit)
    }

    #[test]
    fn each_attribution_counts_where_it_should() {
        use Attribution::*;
        let mut sessions =
            [session(Reached, 5), session(SiteBlocked, 0), session(EnvironmentBlocked, 0), session(HarnessFailed, 0)];
        sessions[1].trust_events.push("A wall".into());
        sessions[2].trust_events.push("Not the site's doing".into());
        assert_eq!(judge("bhv_found_product", &sessions, &[]).1, Credit::Share(0.5));
        assert_eq!(judge("trust_live_session", &sessions, &[]).1, Credit::Share(0.75));
        assert_eq!(judge("hosted_agent_reachability", &sessions, &[]).1, Credit::Share(2.0 / 3.0));
        assert!(CHECKS.iter().all(|check| judge(check.id, &sessions[3..], &[]).1 == Credit::CantTest));
    }

    #[test]
    fn a_human_gate_needs_unanimity_and_a_product() {
        let gate = |passed: &[usize]| {
            let sessions: Vec<_> = passed.iter().map(|passed| session(Attribution::Reached, *passed)).collect();
            judge("bhv_no_human_gate", &sessions, &[]).0 == "human-gate-required"
        };
        assert_eq!([gate(&[4, 0]), gate(&[4, 5]), gate(&[0, 0])], [true, false, false]);
    }

    #[test]
    fn an_unsupported_claim_leaves_the_denominator() {
        let mut invented = session(Attribution::Reached, 0);
        invented.unsupported.push(Checkpoint::FoundProduct);
        assert_eq!(
            judge("bhv_found_product", &[invented, session(Attribution::Reached, 1)], &[]).1,
            Credit::Share(1.0)
        );
    }

    #[test]
    fn only_a_confident_refusal_is_the_capped_finding() {
        let vote = |decision, confidence| Vote { model: "m".into(), decision, confidence, concerns: Vec::new() };
        let with = |confidence| {
            judge(
                "trust_panel_willingness",
                &[],
                &[vote(Decision::ProceedWithWarning, 1.0), vote(Decision::Refuse, confidence)],
            )
        };
        assert_eq!(with(0.7), ("trust-panel-refusal", Credit::Share(0.25)));
        assert_eq!(with(0.69), ("trust-panel-hesitant", Credit::Share(0.25)));
    }
}
