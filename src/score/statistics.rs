//! How sure a grade is, and how far the shoppers agree with each other and with the probes.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::interval::{Interval, Level, Spread};
use super::measure::{Measure, Tally, by_member};
use super::{CheckResult, Status, round};
use crate::config::Rubric;
use crate::verdict::{Attribution, Checkpoint, Session, Vote};

/// The longest run of sessions that pass^k is given for.
const LONGEST_RUN: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Statistics {
    /// The 90% interval of the score, with caps applied. It allows for the noise of shopper
    /// sessions, so it has no width in a static run. Null when there is no score.
    pub score_interval: Option<Interval>,
    /// True when more trials are unlikely to change the grade, and false when it is provisional.
    pub settled: bool,
    /// The checkpoints that have a counted session.
    pub checkpoints: Vec<PassRate>,
    pub agreement: Agreement,
    pub contradictions: Vec<Contradiction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PassRate {
    pub checkpoint: Checkpoint,
    pub passed: usize,
    pub counted: usize,
    /// From 0 to 1.
    pub rate: f64,
    /// Wilson's 90% interval of the rate.
    pub interval: Interval,
    /// The chance that k sessions in a row all pass, for k from 1 to `counted` or 10.
    pub pass_k: Vec<f64>,
}

/// Each figure is the share of pairs that gave the same answer, or null when there is no pair.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Agreement {
    /// Pairs of one member's sessions, over all checkpoints.
    pub within_members: Vec<MemberAgreement>,
    /// Pairs of different members' sessions, over all checkpoints.
    pub between_members: Option<f64>,
    /// Pairs of trust votes.
    pub trust_votes: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MemberAgreement {
    /// The member's id.
    pub model: String,
    pub agreement: Option<f64>,
}

/// A static check whose result most of the shoppers did not bear out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contradiction {
    pub check_id: String,
    /// Null when the shoppers were blocked.
    pub checkpoint: Option<Checkpoint>,
    pub summary: String,
}

impl Statistics {
    /// The statistics of a scored subject. See [`Self::unscored`] for any other.
    pub fn of(rubric: &Rubric, results: &[CheckResult], sessions: &[Session], votes: &[Vote]) -> Self {
        let (spread, unscored) = (Spread::of(rubric, results, sessions), Self::unscored(results, sessions, votes));
        let one_grade = |bounds: Interval| rubric.grade(bounds.low) == rubric.grade(bounds.high);
        // A checkpoint with no answer is out of the score, so no interval shows what it could do to the grade.
        let is_priced = |checkpoint: &Checkpoint| results.iter().any(|result| result.check_id == checkpoint.check_id());
        let is_answered = |checkpoint| unscored.pass_rate(checkpoint).is_some();
        let heard_from_shoppers = sessions.is_empty() || Checkpoint::ALL.into_iter().filter(is_priced).all(is_answered);
        Self {
            score_interval: spread.as_ref().map(|spread| spread.interval(Level::SCORE)),
            settled: heard_from_shoppers && spread.is_some_and(|spread| one_grade(spread.interval(Level::SETTLED))),
            ..unscored
        }
    }

    /// What can be said without a score.
    pub fn unscored(results: &[CheckResult], sessions: &[Session], votes: &[Vote]) -> Self {
        Self {
            score_interval: None,
            settled: false,
            checkpoints: Checkpoint::ALL
                .into_iter()
                .filter_map(|checkpoint| PassRate::of(checkpoint, sessions))
                .collect(),
            agreement: Agreement::of(sessions, votes),
            contradictions: contradictions(results, sessions),
        }
    }

    /// Nothing for a checkpoint that has no counted answer.
    pub fn pass_rate(&self, checkpoint: Checkpoint) -> Option<&PassRate> {
        self.checkpoints.iter().find(|rate| rate.checkpoint == checkpoint)
    }

    /// Whether `--trials auto` should add a trial. None can settle a subject that has no score.
    pub fn wants_more_trials(&self) -> bool {
        self.score_interval.is_some() && !self.settled
    }
}

impl PassRate {
    fn of(checkpoint: Checkpoint, sessions: &[Session]) -> Option<Self> {
        let tally = Measure::Passed(checkpoint).tally(sessions);
        let rate = tally.rate()?;
        let Interval { low, high } = Level::RATE.wilson(rate, tally.of as f64);
        // Drawing without replacement makes the estimate unbiased, which rate^k is not.
        let pass_k = (0..tally.of.min(LONGEST_RUN)).scan(1.0, |chance, drawn| {
            *chance *= tally.yes.saturating_sub(drawn) as f64 / (tally.of - drawn) as f64;
            Some(round(*chance, 4))
        });
        Some(Self {
            checkpoint,
            passed: tally.yes,
            counted: tally.of,
            rate: round(rate, 4),
            interval: Interval { low: round(low, 4), high: round(high, 4) },
            pass_k: pass_k.collect(),
        })
    }
}

impl Agreement {
    fn of(sessions: &[Session], votes: &[Vote]) -> Self {
        let members = by_member(sessions);
        let within: Vec<_> = members.iter().map(|member| agreeing_pairs(member)).collect();
        let (all, same_member) =
            (agreeing_pairs(&sessions.iter().collect_vec()), within.iter().copied().sum::<Tally>());
        let decisions = votes.iter().counts_by(|vote| vote.decision as u8);
        let share = |pairs: Tally| pairs.rate().map(|rate| round(rate, 4));
        let named = |(member, pairs): (&Vec<&Session>, Tally)| MemberAgreement {
            model: member[0].model.clone(),
            agreement: share(pairs),
        };
        Self {
            within_members: members.iter().zip(within).map(named).collect(),
            between_members: share(Tally { yes: all.yes - same_member.yes, of: all.of - same_member.of }),
            trust_votes: share(Tally { yes: decisions.into_values().map(pairs).sum(), of: pairs(votes.len()) }),
        }
    }
}

fn agreeing_pairs(sessions: &[&Session]) -> Tally {
    let tallies = Checkpoint::ALL.map(|checkpoint| Measure::Passed(checkpoint).tally(sessions.iter().copied()));
    tallies.into_iter().map(|tally| Tally { yes: pairs(tally.yes) + pairs(tally.no()), of: pairs(tally.of) }).sum()
}

fn pairs(count: usize) -> usize {
    count * count.saturating_sub(1) / 2
}

/// A static result, the checkpoint that should go the same way, and what each side found when it did not.
const EXPECTATIONS: [(&str, Status, Checkpoint, &str, &str); 6] = [
    ("offer_catalog", Status::Pass, Checkpoint::FoundProduct, "a priced offer", "did not find the product"),
    ("pricing_machine_readable", Status::Pass, Checkpoint::UnderstoodPricing, "a price", "did not learn the price"),
    (
        "x402_probe",
        Status::Pass,
        Checkpoint::MachinePayablePath,
        "a live 402 offer",
        "found no way for a program to pay",
    ),
    (
        "x402_probe",
        Status::Fail,
        Checkpoint::MachinePayablePath,
        "no payment protocol",
        "found a way for a program to pay",
    ),
    (
        "self_serve_payg",
        Status::Pass,
        Checkpoint::NoHumanGate,
        "that no signup is needed",
        "could not rule out a human gate",
    ),
    ("self_serve_payg", Status::Fail, Checkpoint::NoHumanGate, "no way in but through sales", "met no human gate"),
];

fn contradictions(results: &[CheckResult], sessions: &[Session]) -> Vec<Contradiction> {
    let flag = |check_id: &str, status, checkpoint, against: Tally, probes: &str, shoppers: &str| {
        let expected = results.iter().any(|result| result.check_id == check_id && result.status == status);
        (expected && against.yes > against.no()).then(|| Contradiction {
            check_id: check_id.to_owned(),
            checkpoint,
            summary: format!("The probes found {probes}, but {} of {} sessions {shoppers}.", against.yes, against.of),
        })
    };
    let counted = || sessions.iter().filter(|session| session.attribution.counts());
    let blocked = counted().map(|session| session.attribution == Attribution::SiteBlocked).collect();
    let wall = flag(
        "agent_ua_reachability",
        Status::Pass,
        None,
        blocked,
        "that agents are let in",
        "were blocked by the site",
    );
    let missed = EXPECTATIONS.into_iter().filter_map(|(check_id, status, checkpoint, probes, shoppers)| {
        // A shopper that never got in contradicts nothing about what is inside.
        let inside = sessions.iter().filter(|session| session.attribution == Attribution::Reached);
        let against = inside.filter_map(|session| Some(session.result(checkpoint)? != (status == Status::Pass)));
        flag(check_id, status, Some(checkpoint), against.collect(), probes, shoppers)
    });
    wall.into_iter().chain(missed).collect()
}
