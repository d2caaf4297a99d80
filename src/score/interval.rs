//! How far the score could be from the one that endless trials would give.
//!
//! Only arithmetic and square roots are used, so every machine gets the same digits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Measure, Proportion, by_member};
use super::rollup::{Supposed, WeightedScore};
use super::{CheckResult, round};
use crate::config::Rubric;
use crate::verdict::{Checkpoint, Session};

/// A range of scores or rates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Interval {
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

/// How sure an interval is.
#[derive(Clone, Copy)]
pub(super) struct Confidence {
    /// The normal quantile of the chance of a miss on each side.
    z: f64,
    /// The part of a session by which the count is widened, since sessions come in whole numbers.
    continuity: f64,
    /// The failures after which a human gate that nobody has passed is taken to be absolute.
    gate_failures: usize,
}

impl Confidence {
    /// Wilson's 90% interval, for one pass rate.
    pub const RATE: Self = Self { z: 1.644_853_626_951_472_2, continuity: 0.0, gate_failures: usize::MAX };
    /// The score's 90% interval.
    pub const SCORE: Self = Self { continuity: 1.0 / 3.0, ..Self::RATE };
    /// The bounds that must share a grade for it to be settled, each 90% sure.
    ///
    /// If a gate is as likely absolute as not, and otherwise passed at any rate alike, the chance that
    /// it can be passed after n failures is 1 / (n + 2), which is 10% at 8.
    pub const SETTLED: Self = Self { z: 1.281_551_565_544_600_4, continuity: 0.0, gate_failures: 8 };

    /// Wilson's bounds on a rate.
    pub fn wilson(self, rate: f64, sessions: f64) -> Interval {
        let shrinkage = self.z * self.z / sessions;
        let bound = |side: f64| {
            let rate = (rate + side * self.continuity / sessions).clamp(0.0, 1.0);
            let margin = (shrinkage * rate * (1.0 - rate) + shrinkage * shrinkage / 4.0).sqrt();
            ((rate + shrinkage / 2.0 + side * margin) / (1.0 + shrinkage)).clamp(0.0, 1.0)
        };
        Interval { low: bound(-1.0), high: bound(1.0) }
    }
}

const HUMAN_GATE: &str = "human-gate-required";

/// The parts of a score that would vary if the sessions were run again.
pub(super) struct ScoreNoise {
    uncapped: f64,
    components: Vec<Component>,
    /// The lowest cap that more sessions could not lift.
    ceiling: f64,
    /// Set while no session has got past a human gate.
    gate: Option<UnpassedGate>,
}

/// A human gate whose cap one successful session would lift.
#[derive(Clone, Copy)]
struct UnpassedGate {
    cap: f64,
    failures: usize,
}

/// Points that rise and fall with one rate.
struct Component {
    points: f64,
    rate: f64,
    /// The number of independent yes-or-no answers that would be as informative as the sessions.
    effective_sessions: f64,
}

/// A measure with its answers, and the points of the overall score that depend on them.
struct WeightedMeasure {
    measure: Measure,
    answers: Proportion,
    rate: f64,
    points: f64,
}

impl ScoreNoise {
    pub fn of(rubric: &Rubric, results: &[CheckResult], sessions: &[Session]) -> Option<Self> {
        let uncapped = WeightedScore::of(rubric, results, None)?.uncapped;
        let measures = Measure::all().filter_map(|measure| WeightedMeasure::of(measure, rubric, results, sessions));
        let (checkpoints, others): (Vec<_>, Vec<_>) = measures.partition(|it| matches!(it.measure, Measure::Passed(_)));
        let groups = others.chunks(1).chain([&checkpoints[..]]);

        let found = |finding: &str| results.iter().any(|result| result.status.is_tested() && result.finding == finding);
        let firm_caps = rubric.caps.iter().filter(|(finding, _)| *finding != HUMAN_GATE && found(finding));
        let gate = checkpoints.iter().find(|it| it.measure == Measure::Passed(Checkpoint::NoHumanGate));
        let failures = gate.filter(|gate| gate.answers.yes == 0).map(|gate| gate.answers.of);
        Some(Self {
            uncapped,
            components: groups.filter_map(|group| Component::of(group, sessions)).collect(),
            ceiling: firm_caps.map(|(_, cap)| *cap).fold(100.0, f64::min),
            gate: rubric.caps.get(HUMAN_GATE).zip(failures).map(|(&cap, failures)| UnpassedGate { cap, failures }),
        })
    }

    /// Adds the components' margins in quadrature on each side, and then applies the caps.
    pub fn interval(&self, confidence: Confidence) -> Interval {
        let mut squares_below = 0.0;
        let mut squares_above = 0.0;
        for component in &self.components {
            let bounds = confidence.wilson(component.rate, component.effective_sessions);
            let down = component.points * (component.rate - bounds.low);
            let up = component.points * (bounds.high - component.rate);
            squares_below += down * down;
            squares_above += up * up;
        }
        let mut low = self.uncapped - f64::sqrt(squares_below);
        let mut high = self.uncapped + f64::sqrt(squares_above);
        if let Some(UnpassedGate { cap, failures }) = self.gate {
            low = low.min(cap);
            // One success would lift the cap, so it bounds the top only after many failures.
            if failures >= confidence.gate_failures {
                high = high.min(cap);
            }
        }
        Interval { low: round(low.clamp(0.0, self.ceiling), 1), high: round(high.clamp(0.0, self.ceiling), 1) }
    }
}

impl WeightedMeasure {
    /// Nothing when no session answered, or the measure's check is not in the score.
    fn of(measure: Measure, rubric: &Rubric, results: &[CheckResult], sessions: &[Session]) -> Option<Self> {
        let answers = measure.proportion(sessions);
        let rate = answers.rate()?;
        let check = results.iter().find(|result| result.check_id == measure.check_id() && result.status.is_tested())?;
        let score_with = |points| {
            let supposed = Supposed { check_id: &check.check_id, points };
            WeightedScore::of(rubric, results, Some(supposed)).map(|score| score.uncapped)
        };
        // A session with a trust event still earns half.
        let at_stake = if measure == Measure::NoTrustEvent { 0.5 } else { 1.0 };
        let points = at_stake * (score_with(check.max_points)? - score_with(0.0)?);
        Some(Self { measure, answers, rate, points })
    }

    /// How many points of the score this session's answer adds, compared with an average answer.
    fn influence(&self, session: &Session) -> Option<f64> {
        let answer = f64::from(self.measure.of(session)?);
        Some(self.points * (answer - self.rate) / self.answers.of as f64)
    }
}

impl Component {
    /// Takes a session's share of these measures' points as one observation, since a shopper that
    /// loses its way fails several checkpoints together.
    fn of(measures: &[WeightedMeasure], sessions: &[Session]) -> Option<Self> {
        let points: f64 = measures.iter().map(|it| it.points).sum();
        let rate = measures.iter().map(|it| it.points * it.rate).sum::<f64>() / points;
        let counts = |session: &&&Session| measures.iter().any(|it| it.measure.of(session).is_some());
        let influence =
            |session: &&Session| measures.iter().filter_map(|it| it.influence(session)).sum::<f64>() / points;

        // The panel is the same in every rerun, so only the variance within each member is noise.
        let mut sum_of_squares = 0.0;
        let mut degrees_of_freedom = 0.0;
        for member in by_member(sessions) {
            let influences: Vec<_> = member.iter().filter(counts).map(influence).collect();
            let mean = influences.iter().sum::<f64>() / influences.len() as f64;
            sum_of_squares += influences.iter().map(|influence| (influence - mean) * (influence - mean)).sum::<f64>();
            degrees_of_freedom += influences.len().saturating_sub(1) as f64;
        }
        let count = points / measures.iter().map(|it| it.points / it.answers.of as f64).sum::<f64>();

        // The variance as a share of the most that this rate allows. The added 1 is a prior of one session at
        // that most, so that a few sessions which happen to agree do not pass for certainty.
        let most_variance = rate * (1.0 - rate);
        let share = if most_variance > 1e-9 {
            (sum_of_squares * count * count / most_variance + 1.0) / (degrees_of_freedom + 1.0)
        } else {
            1.0
        };
        (points > 0.0).then(|| Self { points, rate, effective_sessions: count / share.min(1.0) })
    }
}
