//! Static results that the shoppers did not bear out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::Proportion;
use super::{CheckResult, Status};
use crate::verdict::{Attribution, Checkpoint, Session};

/// A static check whose result most of the shoppers did not bear out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contradiction {
    /// The static check.
    pub check_id: String,
    /// Null when the shoppers were blocked.
    pub checkpoint: Option<Checkpoint>,
    /// What each side found, in a sentence.
    pub summary: String,
}

/// A static result, and what sessions should then find.
struct Expectation {
    check_id: &'static str,
    status: Status,
    /// The checkpoint that should go the same way. With none, the sessions should be let in.
    checkpoint: Option<Checkpoint>,
    probes_found: &'static str,
    sessions_instead: &'static str,
}

const EXPECTATIONS: &[Expectation] = &[
    Expectation {
        check_id: "agent_ua_reachability",
        status: Status::Pass,
        checkpoint: None,
        probes_found: "that agents are let in",
        sessions_instead: "were blocked by the site",
    },
    Expectation {
        check_id: "offer_catalog",
        status: Status::Pass,
        checkpoint: Some(Checkpoint::FoundProduct),
        probes_found: "a priced offer",
        sessions_instead: "did not find the product",
    },
    Expectation {
        check_id: "pricing_machine_readable",
        status: Status::Pass,
        checkpoint: Some(Checkpoint::UnderstoodPricing),
        probes_found: "a price",
        sessions_instead: "did not learn the price",
    },
    Expectation {
        check_id: "x402_probe",
        status: Status::Pass,
        checkpoint: Some(Checkpoint::MachinePayablePath),
        probes_found: "a live 402 offer",
        sessions_instead: "found no way for a program to pay",
    },
    Expectation {
        check_id: "x402_probe",
        status: Status::Fail,
        checkpoint: Some(Checkpoint::MachinePayablePath),
        probes_found: "no payment protocol",
        sessions_instead: "found a way for a program to pay",
    },
    Expectation {
        check_id: "self_serve_payg",
        status: Status::Pass,
        checkpoint: Some(Checkpoint::NoHumanGate),
        probes_found: "that no signup is needed",
        sessions_instead: "could not rule out a human gate",
    },
    Expectation {
        check_id: "self_serve_payg",
        status: Status::Fail,
        checkpoint: Some(Checkpoint::NoHumanGate),
        probes_found: "no way in but through sales",
        sessions_instead: "met no human gate",
    },
];

pub(super) fn contradictions(results: &[CheckResult], sessions: &[Session]) -> Vec<Contradiction> {
    let applies =
        |it: &&Expectation| results.iter().any(|result| result.check_id == it.check_id && result.status == it.status);
    EXPECTATIONS.iter().filter(applies).filter_map(|expectation| expectation.contradiction(sessions)).collect()
}

impl Expectation {
    fn contradiction(&self, sessions: &[Session]) -> Option<Contradiction> {
        let against: Proportion = sessions.iter().filter_map(|session| self.is_contradicted_by(session)).collect();
        let Self { probes_found, sessions_instead, .. } = self;
        (against.yes > against.no()).then(|| Contradiction {
            check_id: self.check_id.to_owned(),
            checkpoint: self.checkpoint,
            summary: format!(
                "The probes found {probes_found}, but {} of {} sessions {sessions_instead}.",
                against.yes, against.of
            ),
        })
    }

    /// Nothing for a session that has no say.
    fn is_contradicted_by(&self, session: &Session) -> Option<bool> {
        match self.checkpoint {
            None => session.attribution.counts().then_some(session.attribution == Attribution::SiteBlocked),
            // A shopper that never got in contradicts nothing about what is inside.
            Some(_) if session.attribution != Attribution::Reached => None,
            Some(checkpoint) => Some(session.result(checkpoint)? != (self.status == Status::Pass)),
        }
    }
}
