//! Statistics in words.

use itertools::Itertools;

use super::Report;
use crate::score::{Interval, PassRate};
use crate::verdict::Checkpoint;

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

impl Report {
    /// Nothing when no shopper ran, because only sessions are noisy.
    pub(super) fn interval(&self) -> Option<Interval> {
        self.statistics.score_interval.filter(|_| !self.behavioral_runs.is_empty())
    }

    pub(super) fn is_provisional(&self) -> bool {
        self.interval().is_some() && !self.statistics.settled
    }

    /// How sure the score is, and how much it rests on, a line each.
    pub(super) fn confidence(&self) -> Vec<String> {
        let interval = self.interval().map(|Interval { low, high }| {
            let grade = if self.is_provisional() { "provisional, and more trials could change it" } else { "settled" };
            format!("90% interval {low:.1} to {high:.1}. The grade is {grade}.")
        });
        interval.into_iter().chain([self.coverage()]).collect()
    }

    /// The rows under the scored task's grid, each with a cell for every checkpoint.
    pub(super) fn rate_rows(&self) -> Vec<(String, [String; 5])> {
        let rates = &self.statistics.checkpoints;
        // The longest run of sessions that every checkpoint has a figure for.
        let Some(run) = rates.iter().map(|rate| rate.pass_k.len()).min() else { return Vec::new() };
        let row = |name: &str, cell: &dyn Fn(&PassRate) -> String| {
            let cell = |step| self.statistics.pass_rate(step).map_or("–".to_owned(), cell);
            (name.to_owned(), Checkpoint::ALL.map(cell))
        };
        let rows = [
            row("Passed", &|rate| format!("{} of {}", rate.passed, rate.counted)),
            row("90% interval", &|rate| format!("{:.0}–{}", rate.interval.low * 100.0, percent(rate.interval.high))),
        ];
        let all =
            (run > 1).then(|| row(&format!("{run} in a row (pass^{run})"), &|rate| percent(rate.pass_k[run - 1])));
        rows.into_iter().chain(all).collect()
    }

    /// Agreement and contradictions, each with its kind.
    pub(super) fn consistency(&self) -> Vec<(&'static str, String)> {
        let agreement = &self.statistics.agreement;
        let within =
            agreement.within_members.iter().map(|member| (member.agreement, format!("within {}", member.model)));
        let across = [(agreement.between_members, "between members"), (agreement.trust_votes, "between trust votes")];
        let shares = within.chain(across.map(|(share, among)| (share, among.to_owned())));
        let shares = shares.filter_map(|(share, among)| Some(format!("{} {among}", percent(share?)))).join(", ");
        let contradictions =
            self.statistics.contradictions.iter().map(|found| ("Contradiction", found.summary.clone()));
        (!shares.is_empty()).then(|| ("Agreement", shares + ".")).into_iter().chain(contradictions).collect()
    }
}
