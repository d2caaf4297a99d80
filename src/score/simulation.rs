//! Simulated sites with known pass rates, judged by the real checks and the built-in rubric.

use std::sync::LazyLock;

use fastrand::Rng;

use super::{CheckResult, Statistics, roll_up};
use crate::checks::Credit;
use crate::checks::panel::{CHECKS, PanelEvidence};
use crate::config::Rubric;
use crate::config::rubric::{Known, SITE_RUBRIC};
use crate::verdict::{Attribution, Checkpoint, Decision, Session, Verdict, Vote};

pub static RUBRIC: LazyLock<Rubric> = LazyLock::new(|| {
    let words: Vec<_> = SITE_RUBRIC.text.split([' ', '\n', ':']).collect();
    Rubric::parse(SITE_RUBRIC, &Known { checks: words.clone(), findings: words, built_in: &[] }).unwrap()
});

pub const MEMBERS: [&str; 2] = ["a", "b"];

/// How many times a simulation repeats. `ASRS_SIMULATIONS=10` makes each ten times as long.
pub fn repeats(quick: u64) -> u64 {
    quick * std::env::var("ASRS_SIMULATIONS").map_or(1, |times| times.parse().unwrap())
}

pub fn session(member: &str, passed: [bool; 5]) -> Session {
    let checkpoints = Checkpoint::ALL.into_iter().zip(passed.map(Into::into)).collect();
    Session::new(member, 1, Attribution::Reached, "", Verdict { checkpoints, ..Verdict::default() })
}

pub fn vote(member: &str, decision: Decision) -> Vote {
    Vote { model: member.into(), decision, confidence: 0.9, concerns: Vec::new(), reused_from: None }
}

/// Every check, with the same share of the points for each static one.
pub fn results(static_share: f64, sessions: &[Session], votes: &[Vote]) -> Vec<CheckResult> {
    let result = |spec: &crate::config::rubric::CheckSpec| match CHECKS.iter().find(|check| check.id == spec.id) {
        Some(check) => CheckResult::new(spec, (check.judge)(&PanelEvidence { sessions, votes })),
        None if spec.id == "bhv_free_tier_transaction" => CheckResult::priced(spec, Credit::NotApplicable),
        None => CheckResult::priced(spec, Credit::Share(static_share)),
    };
    RUBRIC.checks.iter().map(result).collect()
}

pub fn score(results: &[CheckResult]) -> f64 {
    roll_up(&RUBRIC, results, |_| true).overall_score.unwrap()
}

/// A site as it really is. Rates are in twentieths, so that twenty sessions can match them exactly.
#[derive(Clone, Copy, Debug)]
pub struct SimulatedSite {
    pub static_share: f64,
    /// Each member's pass rate for each checkpoint.
    pub rates: [[u8; 5]; 2],
    /// The chance that a checkpoint goes by the session's luck and not by its own.
    pub linked: f64,
    /// The rate of sessions with a trust event.
    pub troubled: u8,
}

impl SimulatedSite {
    /// Half of these sites have one rate for all checkpoints, and half a funnel of falling rates.
    /// On a third, one member is weaker than the other.
    pub fn random(rng: &mut Rng, least_static_share: f64) -> Self {
        let mut rates = if rng.bool() {
            [2 * rng.u8(0..=10); 5]
        } else {
            [(); 5].map(|()| [0, 2, 6, 10, 14, 18, 20][rng.usize(..7)])
        };
        rates.sort_by(|a, b| b.cmp(a));
        let handicap = [0, 0, 6][rng.usize(..3)];
        Self {
            static_share: least_static_share + rng.f64() * (1.0 - least_static_share),
            rates: [rates, rates.map(|rate| rate.saturating_sub(handicap))],
            linked: [0.0, 0.6, 1.0][rng.usize(..3)],
            troubled: [0, 10, 20][rng.usize(..3)],
        }
    }

    /// A session in which each draw is a number below 20.
    pub fn session(&self, member: usize, mut draw: impl FnMut() -> u8, trouble: u8) -> Session {
        let mut session = session(MEMBERS[member], self.rates[member].map(|rate| draw() < rate));
        session.trust_events.extend((trouble < self.troubled).then(|| "Doubt".to_owned()));
        session
    }

    /// One session for each member in each trial, trial by trial.
    pub fn trials(&self, count: usize, rng: &mut Rng) -> Vec<Session> {
        let one = |place| {
            let luck = rng.u8(..20);
            let trouble = rng.u8(..20);
            self.session(place % 2, || if rng.f64() < self.linked { luck } else { rng.u8(..20) }, trouble)
        };
        (0..2 * count).map(one).collect()
    }

    pub fn judge(&self, sessions: &[Session]) -> (f64, Statistics) {
        let results = results(self.static_share, sessions, &[]);
        (score(&results), Statistics::of(&RUBRIC, &results, sessions, &[]))
    }

    pub fn score(&self) -> f64 {
        let ideal: Vec<_> = (0..40).map(|place| self.session(place % 2, || place as u8 / 2, place as u8 / 2)).collect();
        score(&results(self.static_share, &ideal, &[]))
    }
}
