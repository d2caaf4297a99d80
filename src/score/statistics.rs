//! How sure a grade is, and how far the shoppers agree with each other and with the probes.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::contradictions::{Contradiction, contradictions};
use super::interval::{Confidence, Interval, ScoreNoise};
use super::measure::{Measure, Proportion, by_member};
use super::range::score_range;
use super::{CheckResult, round};
use crate::config::Rubric;
use crate::verdict::{Checkpoint, Session, Vote};

/// The longest run of sessions that pass^k is given for.
const LONGEST_RUN: usize = 10;

/// How sure a grade is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Statistics {
    /// The 90% interval of the score, with caps applied. It allows for the noise of shopper
    /// sessions, so it has no width in a static run. Null when there is no score, or when sessions
    /// were run and none counted.
    pub score_interval: Option<Interval>,
    /// True when neither more trials nor the untested points are likely to change the grade, and false when it is
    /// provisional.
    pub settled: bool,
    /// True when more trials are unlikely to change the grade. They cannot test what was refused.
    #[serde(default)]
    pub enough_trials: bool,
    /// The checkpoints that have a counted session.
    pub checkpoints: Vec<PassRate>,
    /// How often the members gave the same answers.
    pub agreement: Agreement,
    /// Where the shoppers and the probes disagree.
    pub contradictions: Vec<Contradiction>,
}

/// How often sessions passed one checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PassRate {
    /// The checkpoint.
    pub checkpoint: Checkpoint,
    /// The sessions that passed it.
    pub passed: usize,
    /// The sessions that count for it.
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

/// How consistent one member was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MemberAgreement {
    /// The member's id.
    pub model: String,
    /// The share of pairs of its sessions that gave the same answer.
    pub agreement: Option<f64>,
}

impl Statistics {
    /// The statistics of a scored subject. See [`Self::unscored`] for any other.
    pub(crate) fn of(rubric: &Rubric, results: &[CheckResult], sessions: &[Session], votes: &[Vote]) -> Self {
        let has_evidence = sessions.is_empty() || sessions.iter().any(|session| session.attribution.counts());
        let noise = ScoreNoise::of(rubric, results, sessions).filter(|_| has_evidence);
        let one_grade = |bounds: Interval| rubric.grade(bounds.low) == rubric.grade(bounds.high);
        let enough_trials = noise.as_ref().is_some_and(|noise| one_grade(noise.interval(Confidence::SETTLED)));
        Self {
            score_interval: noise.map(|noise| noise.interval(Confidence::SCORE)),
            settled: enough_trials && score_range(rubric, results).is_some_and(one_grade),
            enough_trials,
            ..Self::unscored(results, sessions, votes)
        }
    }

    /// What can be said without a score.
    pub(crate) fn unscored(results: &[CheckResult], sessions: &[Session], votes: &[Vote]) -> Self {
        Self {
            score_interval: None,
            settled: false,
            enough_trials: false,
            checkpoints: Checkpoint::ALL
                .into_iter()
                .filter_map(|checkpoint| PassRate::of(checkpoint, sessions))
                .collect(),
            agreement: Agreement::of(sessions, votes),
            contradictions: contradictions(results, sessions),
        }
    }

    /// Nothing for a checkpoint that has no counted answer.
    pub(crate) fn pass_rate(&self, checkpoint: Checkpoint) -> Option<&PassRate> {
        self.checkpoints.iter().find(|rate| rate.checkpoint == checkpoint)
    }

    /// Whether `--trials auto` should add a trial. None can settle a subject that has no score.
    pub(crate) fn wants_more_trials(&self) -> bool {
        self.score_interval.is_some() && !self.enough_trials
    }
}

impl PassRate {
    fn of(checkpoint: Checkpoint, sessions: &[Session]) -> Option<Self> {
        let proportion = Measure::Passed(checkpoint).proportion(sessions);
        let rate = proportion.rate()?;
        let Interval { low, high } = Confidence::RATE.wilson(rate, proportion.of as f64);
        // Drawing without replacement makes the estimate unbiased, which rate^k is not.
        let pass_k = (0..proportion.of.min(LONGEST_RUN)).scan(1.0, |chance, drawn| {
            *chance *= proportion.yes.saturating_sub(drawn) as f64 / (proportion.of - drawn) as f64;
            Some(round(*chance, 4))
        });
        Some(Self {
            checkpoint,
            passed: proportion.yes,
            counted: proportion.of,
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
        let all = agreeing_pairs(&sessions.iter().collect_vec());
        let same_member = within.iter().copied().sum::<Proportion>();
        let decisions = votes.iter().counts_by(|vote| vote.decision as u8);
        let share = |pairs: Proportion| pairs.rate().map(|rate| round(rate, 4));
        let named = |(member, pairs): (&Vec<&Session>, Proportion)| MemberAgreement {
            model: member[0].model.clone(),
            agreement: share(pairs),
        };
        Self {
            within_members: members.iter().zip(within).map(named).collect(),
            between_members: share(Proportion { yes: all.yes - same_member.yes, of: all.of - same_member.of }),
            trust_votes: share(Proportion { yes: decisions.into_values().map(pairs).sum(), of: pairs(votes.len()) }),
        }
    }
}

fn agreeing_pairs(sessions: &[&Session]) -> Proportion {
    let proportions =
        Checkpoint::ALL.map(|checkpoint| Measure::Passed(checkpoint).proportion(sessions.iter().copied()));
    proportions
        .into_iter()
        .map(|proportion| Proportion { yes: pairs(proportion.yes) + pairs(proportion.no()), of: pairs(proportion.of) })
        .sum()
}

fn pairs(count: usize) -> usize {
    count * count.saturating_sub(1) / 2
}

#[cfg(test)]
mod tests;
