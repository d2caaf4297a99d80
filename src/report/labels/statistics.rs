//! How sure a score is, in words.

use itertools::Itertools;

use super::percent;
use crate::judge::Report;
use crate::score::{Interval, PassRate, round};
use crate::verdict::Checkpoint;

impl Report {
    /// Nothing when no checkpoint was counted, because only sessions are noisy.
    pub(in crate::report) fn interval(&self) -> Option<Interval> {
        self.statistics.score_interval.filter(|_| !self.statistics.checkpoints.is_empty())
    }

    pub(in crate::report) fn is_provisional(&self) -> bool {
        self.rollup.scored && !self.statistics.settled
    }

    /// How sure the score is, and how much it rests on, a line each.
    pub(in crate::report) fn confidence(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(Interval { low, high }) = self.interval() {
            let grade = match (self.statistics.settled, self.statistics.enough_trials) {
                (true, _) => "settled",
                (false, true) => "provisional",
                (false, false) => "provisional, and more trials could change it",
            };
            lines.push(format!("90% interval {low:.1} to {high:.1}. The grade is {grade}."));
        }
        lines.push(self.coverage());
        if let Some(Interval { low, high }) = self.rollup.score_range.filter(|range| range.low < range.high) {
            lines.push(format!("The untested points could make the score anything from {low:.1} to {high:.1}."));
        }
        lines
    }

    fn coverage(&self) -> String {
        let coverage = self.rollup.coverage;
        let tested = round(coverage.tested_points, 2);
        let applicable = round(coverage.applicable_points, 2);
        format!("Coverage {}%: {tested} of {applicable} points could be tested.", coverage.percent)
    }

    /// The named rows under the scored task's grid, each with a cell for every checkpoint.
    pub(in crate::report) fn rate_rows(&self) -> Vec<(String, [String; 5])> {
        // The longest streak of sessions that every checkpoint has a figure for.
        let Some(streak) = self.statistics.checkpoints.iter().map(|rate| rate.pass_k.len()).min() else {
            return Vec::new();
        };
        let interval = |rate: &PassRate| format!("{:.0}–{}", rate.interval.low * 100.0, percent(rate.interval.high));
        let mut rows = vec![
            self.rate_row("Passed", |rate| format!("{} of {}", rate.passed, rate.counted)),
            self.rate_row("90% interval", interval),
        ];
        if streak > 1 {
            let name = format!("Chance of {streak} in a row");
            rows.push(self.rate_row(&name, |rate| percent(rate.pass_k[streak - 1])));
        }
        rows
    }

    fn rate_row(&self, name: &str, cell: impl Fn(&PassRate) -> String) -> (String, [String; 5]) {
        let cell = |checkpoint| self.statistics.pass_rate(checkpoint).map_or("–".to_owned(), &cell);
        (name.to_owned(), Checkpoint::ALL.map(cell))
    }

    /// Agreement and contradictions, each with its kind.
    pub(in crate::report) fn consistency(&self) -> Vec<(&'static str, String)> {
        let agreement = &self.statistics.agreement;
        let mut shares = Vec::new();
        for member in &agreement.within_members {
            shares.push((member.agreement, format!("within {}", member.model)));
        }
        shares.push((agreement.between_members, "between members".to_owned()));
        shares.push((agreement.trust_votes, "between trust votes".to_owned()));
        let shares =
            shares.into_iter().filter_map(|(share, among)| Some(format!("{} {among}", percent(share?)))).join(", ");

        let mut remarks = Vec::new();
        if !shares.is_empty() {
            remarks.push(("Agreement", shares + "."));
        }
        remarks.extend(self.statistics.contradictions.iter().map(|found| ("Contradiction", found.summary.clone())));
        remarks
    }
}
