//! The wording of a comparison, which its formats share.

use itertools::Itertools;

use super::labels::{Mark, Tone, check_name, listed, moment, title};
use crate::judge::comparison::{CheckDifference, Comparison, Side};
use crate::score::{Interval, Status};

impl Comparison {
    pub(super) fn sides(&self) -> [(&'static str, &Side); 2] {
        [("A", &self.a), ("B", &self.b)]
    }

    /// The name, both scores and the difference: overall, and then for each pillar.
    pub(super) fn scores(&self) -> impl Iterator<Item = (String, Option<f64>, Option<f64>, Option<f64>)> {
        let overall = (title("overall"), self.a.rollup.overall_score, self.b.rollup.overall_score, self.difference);
        let tested = self.pillars.iter().filter(|pillar| pillar.a.is_some() || pillar.b.is_some());
        let pillars = tested.map(|pillar| (title(&pillar.pillar), pillar.a, pillar.b, pillar.difference));
        [overall].into_iter().chain(pillars)
    }

    /// The checks that differ, the largest effect on the score first.
    pub(super) fn ranked_changes(&self) -> Vec<&CheckDifference> {
        let size = |change: &CheckDifference| change.effect.map_or(-1.0, f64::abs);
        self.changes().sorted_by(|one, other| size(other).total_cmp(&size(one))).collect()
    }

    /// Which side is ahead, by how much, and mainly why.
    pub(super) fn summary(&self) -> String {
        let [a, b] = self.names();
        let Some(difference) = self.difference else {
            let unscored = [(a, &self.a), (b, &self.b)].into_iter().filter(|(_, side)| !side.rollup.scored);
            let names = unscored.map(|(name, _)| name).collect_vec();
            return format!(
                "Too little of {} could be tested, so the scores cannot be compared.",
                listed(&names, "and")
            );
        };
        if difference == 0.0 {
            let checks =
                if self.is_same() { "and the same result on every check" } else { "though some checks differ" };
            return format!("Both have the same score, {checks}.");
        }
        let direction = if difference > 0.0 { "higher" } else { "lower" };
        let behind_it =
            |change: &&CheckDifference| change.effect.or(change.difference).is_some_and(|by| by * difference > 0.0);
        let causes = self.ranked_changes().into_iter().filter(behind_it).take(2);
        let causes = causes.map(|change| format!("“{}”", check_name(&change.check_id))).collect_vec();
        let why = if causes.is_empty() {
            "as different checks could be tested".to_owned()
        } else {
            format!("mainly through {}", listed(&causes, "and"))
        };
        format!("{b} scores {:.1} points {direction} than {a}, {why}.", difference.abs())
    }

    /// What a sentence calls each side.
    fn names(&self) -> [&str; 2] {
        let names = [self.a.header.name(), self.b.header.name()];
        if names[0] == names[1] { ["A", "B"] } else { names }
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
    /// Each side's letter, its result and what it found.
    pub(super) fn sides(&self) -> [(&'static str, Mark, &str); 2] {
        [("A", &self.a), ("B", &self.b)].map(|(side, check)| match check {
            Some(check) => (side, check.mark(), check.evidence.summary.as_str()),
            None => (side, Mark::of_status(Status::NotApplicable), "Not run."),
        })
    }
}
