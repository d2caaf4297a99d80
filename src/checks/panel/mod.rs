//! The checks that shopper sessions and trust votes feed.

mod checkpoints;
mod live_trust;
mod reachability;
mod willingness;

pub use willingness::brings_cap;

use super::{Check, Citation, Finding, Outcome};
use crate::verdict::{Session, Vote};

/// The sessions of the scored task, and the trust votes.
#[derive(Clone, Copy, Debug)]
pub struct PanelEvidence<'a> {
    pub sessions: &'a [Session],
    pub votes: &'a [Vote],
}

pub type PanelCheck = Check<fn(&PanelEvidence<'_>) -> Outcome>;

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
mod samples {
    use super::*;
    use crate::checks::Credit;
    use crate::verdict::{Attribution, Checkpoint, Verdict};

    /// A self-reported session that passed the first `passed` checkpoints.
    pub fn session(attribution: Attribution, passed: usize) -> Session {
        let answers = Checkpoint::ALL.into_iter().enumerate().map(|(index, name)| (name, (index < passed).into()));
        Session::new("m", 1, attribution, "", Verdict { checkpoints: answers.collect(), ..Verdict::default() })
    }

    /// One session of each attribution. Only the first passed anything.
    pub fn each_attribution() -> [Session; 4] {
        use Attribution::*;
        [session(Reached, 5), session(SiteBlocked, 0), session(EnvironmentBlocked, 0), session(HarnessFailed, 0)]
    }

    pub fn result(check: &PanelCheck, sessions: &[Session], votes: &[Vote]) -> (&'static str, Credit) {
        let outcome = (check.judge)(&PanelEvidence { sessions, votes });
        assert!(check.findings.contains(&outcome.finding));
        (outcome.finding.slug, outcome.credit)
    }

    #[test]
    fn no_check_is_tested_by_a_session_that_we_failed() {
        for check in CHECKS {
            assert_eq!(result(check, &[session(Attribution::HarnessFailed, 0)], &[]).1, Credit::CantTest);
        }
    }
}
