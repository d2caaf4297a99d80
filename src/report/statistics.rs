//! Statistics in words.

use itertools::Itertools;

use super::Report;
use crate::score::{Interval, PassRate};
use crate::verdict::Checkpoint;

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

impl PassRate {
    /// The passes, Wilson's interval, and pass^k for the longest run.
    fn cells(&self) -> [String; 3] {
        let range = format!("{:.0}–{}", self.interval.low * 100.0, percent(self.interval.high));
        let run = self.pass_k.last().map(|chance| format!("{} (k={})", percent(*chance), self.pass_k.len()));
        [format!("{} of {}", self.passed, self.counted), range, run.unwrap_or_default()]
    }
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
    pub(super) fn rate_rows(&self) -> Vec<(&'static str, [String; 5])> {
        let rates = &self.statistics.checkpoints;
        let cells = Checkpoint::ALL.map(|step| rates.iter().find(|rate| rate.checkpoint == step).map(PassRate::cells));
        let cell = |cells: &Option<[String; 3]>, row: usize| cells.as_ref().map_or("–", |cells| &cells[row]).to_owned();
        let names = ["Passed", "90% interval", "pass^k"].into_iter().enumerate().filter(|_| !rates.is_empty());
        names.map(|(row, name)| (name, cells.each_ref().map(|cells| cell(cells, row)))).collect()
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
