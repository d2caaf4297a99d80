//! Fixes in words.

use itertools::Itertools;

use super::check_name;
use crate::checks::cap_reason;
use crate::fixes::Fix;
use crate::judge::Report;

impl Fix {
    /// What the job has to do with a cap, in a sentence or two.
    pub(in crate::report) fn cap_note(&self) -> Option<String> {
        let lifted =
            self.lifts_cap.iter().map(|finding| format!("It lifts a cap on the score ({}).", cap_reason(finding)));
        let held = self.held_back_by.iter().filter(|_| self.uncapped_gain > self.gain).map(|finding| {
            format!("It is worth +{:.1} once the cap is lifted ({}).", self.uncapped_gain, cap_reason(finding))
        });
        Some(lifted.chain(held).join(" ")).filter(|note| !note.is_empty())
    }

    /// The names of the checks that the job moves.
    pub(in crate::report) fn check_names(&self) -> String {
        self.checks.iter().map(|id| check_name(id)).join("; ")
    }
}

impl Report {
    /// The job that moves a check.
    pub(in crate::report) fn fix_for(&self, check_id: &str) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.checks.iter().any(|id| id == check_id))
    }
}
