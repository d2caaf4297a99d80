//! How far the score could be from the one that endless trials would give.
//!
//! Only arithmetic and square roots are used, so every machine gets the same digits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Measure, Tally, by_member};
use super::rollup::Standing;
use super::{CheckResult, round};
use crate::checks::Evidence;
use crate::config::Rubric;
use crate::verdict::{Checkpoint, Session};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// How sure an interval is.
#[derive(Clone, Copy)]
pub(super) struct Level {
    /// The normal quantile of the chance of a miss on each side.
    z: f64,
    /// The part of a session by which the count is widened, since sessions come in whole numbers.
    continuity: f64,
    /// The failures after which a human gate that nobody has passed is taken to be absolute.
    gate_failures: usize,
}

impl Level {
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
        let pull = self.z * self.z / sessions;
        let bound = |side: f64| {
            let rate = (rate + side * self.continuity / sessions).clamp(0.0, 1.0);
            let reach = (pull * rate * (1.0 - rate) + pull * pull / 4.0).sqrt();
            ((rate + pull / 2.0 + side * reach) / (1.0 + pull)).clamp(0.0, 1.0)
        };
        Interval { low: bound(-1.0), high: bound(1.0) }
    }
}

const HUMAN_GATE: &str = "human-gate-required";

/// The parts of a score that would vary if the sessions were run again.
pub(super) struct Spread {
    uncapped: f64,
    parts: Vec<Part>,
    /// The lowest cap that more sessions could not lift.
    ceiling: f64,
    /// The human-gate cap and the sessions behind it, while none has got past the gate.
    gate: Option<(f64, usize)>,
}

/// Points that rise and fall with one rate.
struct Part {
    points: f64,
    rate: f64,
    /// The number of independent yes-or-no answers that would be as informative as the sessions.
    sessions: f64,
}

impl Spread {
    pub fn of(rubric: &Rubric, results: &[CheckResult], sessions: &[Session]) -> Option<Self> {
        let mut bare: Vec<_> = results.iter().map(bare).collect();
        let uncapped = Standing::of(rubric, &bare, None)?.uncapped;
        let mut weigh = |measure: Measure| {
            let tally = measure.tally(sessions);
            // A session with a trust event still earns half.
            let stake = if measure == Measure::Untroubled { 0.5 } else { 1.0 };
            Some(Weighed { measure, tally, rate: tally.rate()?, points: stake * worth(rubric, &mut bare, measure)? })
        };
        let (checkpoints, others): (Vec<_>, Vec<_>) =
            Measure::all().filter_map(&mut weigh).partition(|weighed| matches!(weighed.measure, Measure::Passed(_)));
        let groups = others.chunks(1).chain([&checkpoints[..]]);

        let found = |finding: &str| results.iter().any(|result| result.status.is_tested() && result.finding == finding);
        let firm = rubric.caps.iter().filter(|(finding, _)| *finding != HUMAN_GATE && found(finding));
        let gate = checkpoints.iter().find(|weighed| weighed.measure == Measure::Passed(Checkpoint::NoHumanGate));
        Some(Self {
            uncapped,
            parts: groups.filter_map(|group| Part::of(group, sessions)).collect(),
            ceiling: firm.map(|(_, cap)| *cap).fold(100.0, f64::min),
            gate: rubric
                .caps
                .get(HUMAN_GATE)
                .copied()
                .zip(gate.filter(|gate| gate.tally.yes == 0).map(|gate| gate.tally.of)),
        })
    }

    /// Adds the parts' margins in quadrature on each side, and then applies the caps.
    pub fn interval(&self, level: Level) -> Interval {
        let (mut below, mut above) = (0.0, 0.0);
        for part in &self.parts {
            let bounds = level.wilson(part.rate, part.sessions);
            let (down, up) = (part.points * (part.rate - bounds.low), part.points * (bounds.high - part.rate));
            (below, above) = (below + down * down, above + up * up);
        }
        let (mut low, mut high) = (self.uncapped - f64::sqrt(below), self.uncapped + f64::sqrt(above));
        if let Some((cap, failures)) = self.gate {
            low = low.min(cap);
            // One success would lift the cap.
            if failures >= level.gate_failures {
                high = high.min(cap);
            }
        }
        Interval { low: round(low.clamp(0.0, self.ceiling), 1), high: round(high.clamp(0.0, self.ceiling), 1) }
    }
}

struct Weighed {
    measure: Measure,
    tally: Tally,
    rate: f64,
    points: f64,
}

impl Part {
    /// Takes a session's share of these measures' points as one observation, since a shopper that
    /// loses its way fails several checkpoints together.
    fn of(measures: &[Weighed], sessions: &[Session]) -> Option<Self> {
        let points: f64 = measures.iter().map(|weighed| weighed.points).sum();
        let rate = measures.iter().map(|weighed| weighed.points * weighed.rate).sum::<f64>() / points;
        let counts = |session: &&&Session| measures.iter().any(|weighed| weighed.measure.of(session).is_some());
        // A session moves the rate by its departure from each measure's mean, over that measure's count.
        let influence = |session: &&Session| {
            let pull = |weighed: &Weighed| {
                Some(
                    weighed.points * (f64::from(weighed.measure.of(session)?) - weighed.rate) / weighed.tally.of as f64,
                )
            };
            measures.iter().filter_map(pull).sum::<f64>() / points
        };
        // The panel is the same in every rerun, so only the scatter within each member is noise.
        let (mut scatter, mut freedom) = (0.0, 0.0);
        for member in by_member(sessions) {
            let influences: Vec<_> = member.iter().filter(counts).map(influence).collect();
            let mean = influences.iter().sum::<f64>() / influences.len() as f64;
            scatter += influences.iter().map(|influence| (influence - mean) * (influence - mean)).sum::<f64>();
            freedom += influences.len().saturating_sub(1) as f64;
        }
        let count = points / measures.iter().map(|weighed| weighed.points / weighed.tally.of as f64).sum::<f64>();
        // The scatter as a share of the most that this rate allows. One imagined session of the
        // widest scatter keeps a few that happen to agree from passing for certainty.
        let widest = rate * (1.0 - rate);
        let share = if widest > 1e-9 { (scatter * count * count / widest + 1.0) / (freedom + 1.0) } else { 1.0 };
        (points > 0.0).then(|| Self { points, rate, sessions: count / share.min(1.0) })
    }
}

/// A result with nothing but what the roll-up reads.
fn bare(result: &CheckResult) -> CheckResult {
    let (check_id, pillar) = (result.check_id.clone(), result.pillar.clone());
    CheckResult {
        check_id,
        pillar,
        finding: String::new(),
        remediation: String::new(),
        evidence: Evidence::default(),
        ..*result
    }
}

/// The points of the overall score that lie between no credit and full credit for a measure's check.
fn worth(rubric: &Rubric, results: &mut [CheckResult], measure: Measure) -> Option<f64> {
    let place = results.iter().position(|result| result.check_id == measure.check_id() && result.status.is_tested())?;
    let earned = std::mem::take(&mut results[place].points);
    let (none, full) = (Standing::of(rubric, results, None)?, Standing::of(rubric, results, Some(measure.check_id()))?);
    results[place].points = earned;
    Some(full.uncapped - none.uncapped)
}
