//! Whether a run is worse than its baseline by more than the shoppers' noise.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Measure, Proportion};
use super::{CheckResult, Status};
use crate::verdict::{Decision, Session, Vote};

/// The most that the chance may be of calling an unchanged site worse, over all checks together.
/// It is a hair over 5%, so that rounding does not decide a chance of exactly 1 in 20.
const FALSE_ALARMS: f64 = 0.05 + 1e-9;
const VOTES: &str = "trust_panel_willingness";

/// One side of a comparison. Both sides must have been scored under one rubric.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    pub checks: &'a [CheckResult],
    pub sessions: &'a [Session],
    pub votes: &'a [Vote],
}

/// Whether a check's fall, from the first result to the second, rests on one judgment from each model.
pub type Opinion = fn(&CheckResult, &CheckResult) -> bool;

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The same, better, or lower by no more than chance explains.
    #[strum(to_string = "within noise")]
    WithinNoise,
    #[strum(to_string = "could not be measured")]
    Unmeasured,
    #[strum(to_string = "worse")]
    Worse,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Regression {
    /// The gravest of the reasons.
    pub change: Change,
    /// The checks that fell or could not be compared, the gravest first.
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    pub check_id: String,
    pub change: Change,
    pub summary: String,
}

/// Any fall in a probed check is worse. A fall in a check that models feed is worse only if an
/// exact test, member by member, finds it beyond chance. A fall that is only [`Opinion`] has no
/// trials to test, and is within noise.
pub fn compare(baseline: Observed<'_>, current: Observed<'_>, is_opinion: Opinion) -> Regression {
    let samples = samples(baseline, current);
    let threshold = threshold(&samples);
    let reason = |before: &CheckResult| {
        let now = current.checks.iter().find(|now| now.check_id == before.check_id);
        let tests: Vec<_> = samples.iter().filter(|sample| sample.check_id == before.check_id).collect();
        let (change, summary) = match now.map_or(Status::CantTest, |now| now.status) {
            Status::CantTest => {
                (Change::Unmeasured, "It was tested in the baseline, and could not be this time.".into())
            }
            Status::NotApplicable => (Change::WithinNoise, "It no longer applies.".into()),
            _ if tests.is_empty() => {
                let now = now.filter(|now| now.points < before.points)?;
                let fall = format!("It fell from {} to {} points: {}.", before.points, now.points, now.finding);
                if is_opinion(before, now) {
                    (Change::WithinNoise, format!("{fall} Models judge it, and may differ from run to run."))
                } else {
                    (Change::Worse, fall)
                }
            }
            _ => tests.iter().filter_map(|sample| sample.judge(threshold)).max_by_key(|(change, _)| *change)?,
        };
        Some(Reason { check_id: before.check_id.clone(), change, summary })
    };
    let tested = || baseline.checks.iter().filter(|before| before.status.is_tested());
    let reasons = tested().filter_map(reason).sorted_by_key(|reason| std::cmp::Reverse(reason.change)).collect_vec();
    let otherwise = if tested().next().is_some() { Change::WithinNoise } else { Change::Unmeasured };
    Regression { change: reasons.first().map_or(otherwise, |reason| reason.change), reasons }
}

/// The answers to one question, before and now, from each member that gave some both times.
struct Sample {
    check_id: &'static str,
    /// What a yes is.
    meaning: &'static str,
    members: Vec<(Proportion, Proportion)>,
    /// The chance of each possible count of yeses now, from the lowest, if nothing changed.
    chances: Vec<f64>,
    /// The place in `chances` of the count that was seen.
    seen: usize,
}

fn samples(baseline: Observed<'_>, current: Observed<'_>) -> Vec<Sample> {
    let shoppers = baseline.sessions.iter().map(|session| &session.model).unique().collect_vec();
    let of_sessions = Measure::all().map(|measure| {
        let proportion = |side: Observed<'_>, member: &String| {
            measure.proportion(side.sessions.iter().filter(|session| session.model == *member))
        };
        let meaning = match measure {
            Measure::Passed(_) => "Sessions that passed",
            Measure::NoTrustEvent => "Sessions with no trust event",
            Measure::Reachable => "Sessions that were let through",
        };
        Sample::new(
            measure.check_id(),
            meaning,
            shoppers.iter().map(|member| (proportion(baseline, member), proportion(current, member))),
        )
    });
    let of_votes = |meaning, yes: fn(Decision) -> bool| {
        let proportion = |side: Observed<'_>, member: &String| {
            side.votes.iter().filter(|vote| vote.model == *member).map(|vote| yes(vote.decision)).collect()
        };
        let voters = baseline.votes.iter().map(|vote| &vote.model).unique();
        Sample::new(VOTES, meaning, voters.map(|member| (proportion(baseline, member), proportion(current, member))))
    };
    let willing = of_votes("Votes to proceed", |decision| decision == Decision::Proceed);
    let not_refusing = of_votes("Votes other than to refuse", |decision| decision != Decision::Refuse);
    of_sessions.chain([willing, not_refusing]).collect()
}

/// Tarone's correction: the allowance is shared only among the tests that could fail at all. Tests
/// of the same counts fail together, and share one part.
fn threshold(samples: &[Sample]) -> f64 {
    let distinct = samples.iter().unique_by(|sample| &sample.members).collect_vec();
    let able = |threshold: f64| distinct.iter().filter(|sample| sample.chances[0] <= threshold).count();
    let parts = (1..distinct.len()).find(|parts| able(FALSE_ALARMS / *parts as f64) <= *parts);
    FALSE_ALARMS / parts.unwrap_or(distinct.len()) as f64
}

impl Sample {
    fn new(
        check_id: &'static str,
        meaning: &'static str,
        members: impl Iterator<Item = (Proportion, Proportion)>,
    ) -> Self {
        let members = members.filter(|(before, now)| before.of > 0 && now.of > 0).collect_vec();
        let mut chances = vec![1.0];
        let mut seen = 0;
        for (before, now) in &members {
            let fewest = now.yes.saturating_sub(before.no());
            seen += now.yes - fewest;
            let own = hypergeometric(*before, *now, fewest);
            let mut sum = vec![0.0; chances.len() + own.len() - 1];
            for ((i, a), (j, b)) in chances.iter().enumerate().cartesian_product(own.iter().enumerate()) {
                sum[i + j] += a * b;
            }
            chances = sum;
        }
        Self { check_id, meaning, members, chances, seen }
    }

    fn judge(&self, threshold: f64) -> Option<(Change, String)> {
        let (before, now): (Vec<_>, Vec<_>) = self.members.iter().copied().unzip();
        let before = before.into_iter().sum::<Proportion>();
        let now = now.into_iter().sum::<Proportion>();
        if self.members.is_empty() {
            return Some((Change::Unmeasured, "No member gave an answer in both runs.".into()));
        }
        let chance: f64 = self.chances[..=self.seen].iter().sum();
        let fall = format!("{} went from {} of {} to {} of {}", self.meaning, before.yes, before.of, now.yes, now.of);
        if chance <= threshold {
            let p = if chance < 0.001 { "p < 0.001".into() } else { format!("p = {chance:.3}") };
            Some((Change::Worse, format!("{fall}, which is beyond chance ({p}).")))
        } else {
            (now.rate() < before.rate())
                .then(|| (Change::WithinNoise, format!("{fall}, which chance can explain (p = {chance:.2}).")))
        }
    }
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

#[cfg(test)]
mod tests;
