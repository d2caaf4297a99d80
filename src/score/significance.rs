//! Whether the models' answers moved between two runs by more than chance explains.

use std::collections::HashMap;

use itertools::Itertools;

use super::measure::{Measure, Proportion};
use crate::verdict::{Checkpoint, Decision, Session, Vote};

/// The most that the chance may be of calling an unchanged site worse, over all checks together.
/// It is a hair over 5%, so that rounding does not decide a chance of exactly 1 in 20.
const FALSE_ALARMS: f64 = 0.05 + 1e-9;

/// The check that the trust votes feed.
pub const VOTES_CHECK: &str = "trust_panel_willingness";

/// What the models said in one run.
#[derive(Clone, Copy, Debug)]
pub struct Answers<'a> {
    /// The sessions of the scored task.
    pub sessions: &'a [Session],
    /// The trust votes.
    pub votes: &'a [Vote],
}

/// How the answers that feed one check moved. Each text is a sentence that gives the counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shift {
    /// No member answered in both runs.
    Unpaired,
    /// They are lower, by no more than chance explains.
    WithinNoise(String),
    /// They are higher beyond chance.
    Rose(String),
    /// They are lower beyond chance.
    Fell(String),
}

/// Whether a check is fed by sessions or votes, which differ from run to run on an unchanged site.
pub fn is_sampled(check_id: &str) -> bool {
    Question::all().any(|question| question.check_id() == check_id)
}

impl Answers<'_> {
    /// How many answers feed a check.
    pub fn count(self, check_id: &str) -> usize {
        let question = Question::all().find(|question| question.check_id() == check_id);
        question.map_or(0, |question| question.answers(self).count())
    }
}

/// The shift of each check that has earlier answers in `before`. A check that held steady has none.
pub fn shifts(before: &HashMap<&str, Answers<'_>>, now: Answers<'_>) -> HashMap<&'static str, Shift> {
    let asked = Question::all().filter_map(|question| Some((question, *before.get(question.check_id())?)));
    let (falls, rises): (Vec<_>, Vec<_>) = asked
        .map(|(question, before)| (Sample::new(question, before, now), Sample::new(question, now, before)))
        .unzip();
    let fall_threshold = threshold(&falls);
    let rise_threshold = threshold(&rises);
    let shift = |(fall, rise): (&Sample, &Sample)| {
        let before: Proportion = fall.members.iter().map(|(before, _)| *before).sum();
        let now: Proportion = fall.members.iter().map(|(_, now)| *now).sum();
        let subject = fall.question.subject();
        let counts = format!("{subject} went from {} of {} to {} of {}", before.yes, before.of, now.yes, now.of);
        let beyond_chance = |sample: &Sample| match sample.p_value() {
            ..0.001 => format!("{counts}, which is beyond chance (p < 0.001)."),
            p => format!("{counts}, which is beyond chance (p = {p:.3})."),
        };
        let shift = if fall.members.is_empty() {
            Shift::Unpaired
        } else if fall.p_value() <= fall_threshold {
            Shift::Fell(beyond_chance(fall))
        } else if rise.p_value() <= rise_threshold {
            Shift::Rose(beyond_chance(rise))
        } else if now.rate() < before.rate() {
            Shift::WithinNoise(format!("{counts}, which chance can explain (p = {:.2}).", fall.p_value()))
        } else {
            return None;
        };
        Some((fall.question.check_id(), shift))
    };
    falls.iter().zip(&rises).filter_map(shift).into_grouping_map().max()
}

/// A yes-or-no question that each session or vote answers.
#[derive(Clone, Copy)]
enum Question {
    Session(Measure),
    Proceeds,
    DoesNotRefuse,
}

impl Question {
    fn all() -> impl Iterator<Item = Self> {
        Measure::all().map(Self::Session).chain([Self::Proceeds, Self::DoesNotRefuse])
    }

    fn check_id(self) -> &'static str {
        match self {
            Self::Session(measure) => measure.check_id(),
            Self::Proceeds | Self::DoesNotRefuse => VOTES_CHECK,
        }
    }

    /// The answers that are yes, as the subject of a sentence.
    fn subject(self) -> &'static str {
        match self {
            Self::Session(Measure::Passed(Checkpoint::FoundProduct)) => "Sessions that found the product",
            Self::Session(Measure::Passed(Checkpoint::UnderstoodPricing)) => "Sessions that understood the price",
            Self::Session(Measure::Passed(Checkpoint::FoundPurchasePath)) => "Sessions that found how to buy",
            Self::Session(Measure::Passed(Checkpoint::MachinePayablePath)) => {
                "Sessions that found how a program can pay"
            }
            Self::Session(Measure::Passed(Checkpoint::NoHumanGate)) => "Sessions that needed no person",
            Self::Session(Measure::NoTrustEvent) => "Sessions that saw nothing to distrust",
            Self::Session(Measure::Reachable) => "Sessions that were let through",
            Self::Proceeds => "Votes to proceed",
            Self::DoesNotRefuse => "Votes other than to refuse",
        }
    }

    /// Each answer, with the member that gave it.
    fn answers<'a>(self, run: Answers<'a>) -> impl Iterator<Item = (&'a str, bool)> {
        let of_session = move |session: &'a Session| match self {
            Self::Session(measure) => Some((session.model.as_str(), measure.of(session)?)),
            Self::Proceeds | Self::DoesNotRefuse => None,
        };
        let of_vote = move |vote: &'a Vote| match self {
            Self::Session(_) => None,
            Self::Proceeds => Some((vote.model.as_str(), vote.decision == Decision::Proceed)),
            Self::DoesNotRefuse => Some((vote.model.as_str(), vote.decision != Decision::Refuse)),
        };
        run.sessions.iter().filter_map(of_session).chain(run.votes.iter().filter_map(of_vote))
    }
}

/// Fisher's exact test of a fall in one question's answers, which compares each member only with itself.
struct Sample {
    question: Question,
    /// The answers before and now, of each member that gave some both times.
    members: Vec<(Proportion, Proportion)>,
    /// The chance of each possible count of yeses now, from the lowest, if nothing changed.
    chances: Vec<f64>,
    /// The place in `chances` of the count that was seen.
    seen: usize,
}

impl Sample {
    fn new(question: Question, before: Answers<'_>, now: Answers<'_>) -> Self {
        let of_member = |run: Answers<'_>, member: &str| -> Proportion {
            question.answers(run).filter(|(id, _)| *id == member).map(|(_, yes)| yes).collect()
        };
        let ids = question.answers(before).map(|(id, _)| id).sorted().dedup();
        let pairs = ids.map(|id| (of_member(before, id), of_member(now, id)));
        let members = pairs.filter(|(_, now)| now.of > 0).collect_vec();
        let mut chances = vec![1.0];
        let mut seen = 0;
        for (before, now) in &members {
            let fewest = now.yes.saturating_sub(before.no());
            seen += now.yes - fewest;
            chances = convolve(&chances, &hypergeometric(*before, *now, fewest));
        }
        Self { question, members, chances, seen }
    }

    /// The chance of as few yeses as were seen, or fewer, if nothing changed.
    fn p_value(&self) -> f64 {
        self.chances[..=self.seen].iter().sum()
    }
}

/// Tarone's correction: the allowance is shared only among the tests that could fail at all. Tests
/// of the same counts fail together, and share one part.
fn threshold(samples: &[Sample]) -> f64 {
    let distinct = samples.iter().unique_by(|sample| &sample.members).collect_vec();
    let able = |threshold: f64| distinct.iter().filter(|sample| sample.chances[0] <= threshold).count();
    let parts = (1..distinct.len()).find(|parts| able(FALSE_ALARMS / *parts as f64) <= *parts);
    FALSE_ALARMS / parts.unwrap_or(distinct.len().max(1)) as f64
}

/// The distribution of the sum of two independent counts.
fn convolve(one: &[f64], other: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; one.len() + other.len() - 1];
    for ((i, a), (j, b)) in one.iter().enumerate().cartesian_product(other.iter().enumerate()) {
        sum[i + j] += a * b;
    }
    sum
}

/// The chances of each count of yeses now, from `fewest` up, when both runs' answers are dealt out afresh.
fn hypergeometric(before: Proportion, now: Proportion, fewest: usize) -> Vec<f64> {
    let yes = before.yes + now.yes;
    let no = before.no() + now.no();
    // Logarithms, because the ratios of hundreds of trials overflow.
    let steps = (fewest..yes.min(now.of)).scan(0.0, |weight, count| {
        *weight += (((yes - count) * (now.of - count)) as f64 / ((count + 1) * (no + count + 1 - now.of)) as f64).ln();
        Some(*weight)
    });
    let weights = [0.0].into_iter().chain(steps).collect_vec();
    let peak = weights.iter().copied().fold(0.0, f64::max);
    let total: f64 = weights.iter().map(|weight| (weight - peak).exp()).sum();
    weights.iter().map(|weight| (weight - peak).exp() / total).collect()
}
