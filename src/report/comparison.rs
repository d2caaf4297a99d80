//! The wording of a comparison, which its formats share.

use itertools::Itertools;

use super::labels::{Tone, figure, moment, title};
use crate::judge::comparison::{CheckDifference, Comparison, Side};
use crate::score::Interval;

impl Comparison {
    pub(super) fn sides(&self) -> [(&'static str, &Side); 2] {
        [("A", &self.a), ("B", &self.b)]
    }

    /// The name, both scores and the difference: overall, and then for each pillar.
    pub(super) fn scores(&self) -> impl Iterator<Item = (String, Option<f64>, Option<f64>, Option<f64>)> {
        let overall = (title("overall"), self.a.rollup.overall_score, self.b.rollup.overall_score, self.difference);
        let pillars = self.pillars.iter().map(|pillar| (title(&pillar.pillar), pillar.a, pillar.b, pillar.difference));
        [overall].into_iter().chain(pillars)
    }

    /// The one name, or both.
    pub(super) fn subject(&self) -> String {
        [self.a.header.name(), self.b.header.name()].into_iter().dedup().join(" and ")
    }
}

impl Side {
    pub(super) fn tone(&self) -> Tone {
        Tone::of_score(self.rollup.overall_score)
    }

    pub(super) fn described(&self) -> String {
        let interval =
            self.score_interval.map(|Interval { low, high }| format!("90% interval {low:.1} to {high:.1} · "));
        format!("{}{} · {}", interval.unwrap_or_default(), moment(&self.header.generated_at), self.header.source())
    }
}

impl CheckDifference {
    /// Each side's letter, its points and what it found.
    pub(super) fn sides(&self) -> [(&'static str, String, String); 2] {
        [("A", &self.a), ("B", &self.b)].map(|(side, check)| match check {
            Some(check) => (side, check.earned(), format!("{} ({})", check.evidence.summary, check.finding)),
            None => (side, figure(None), "Not run.".to_owned()),
        })
    }
}
