//! What changed since an earlier run, in a few words.

use itertools::Itertools;

use super::{check_name, count, day};
use crate::judge::Scorecard;
use crate::judge::changes::{Change, Changes, Headline};

/// The changed checks that a row of a list names.
const CAUSES_NAMED: usize = 3;

impl Scorecard {
    /// The earlier runs and this one, oldest first.
    pub(in crate::report) fn runs(&self) -> Vec<Headline> {
        self.past.trend.iter().cloned().chain([Headline::of(&self.report)]).collect()
    }
}

impl Changes {
    /// The result in a sentence, for a page that has already named the site.
    pub(in crate::report) fn sentence(&self) -> String {
        let Some(before) = &self.before else { return "It has not had a score before.".to_owned() };
        let then = format!("{} on {}", before.standing(), day(&before.generated_at));
        let now = self.now.standing();
        match self.result {
            _ if self.now.score.is_none() => format!("There is no score this time. The last was {then}."),
            Change::Worse if self.now.score >= before.score => {
                format!("Something got worse. The score was {then}, and is {now}.")
            }
            Change::Better if self.now.score <= before.score => {
                format!("Something got better. The score was {then}, and is {now}.")
            }
            Change::Worse => format!("It fell from {then} to {now}."),
            Change::Better => format!("It rose from {then} to {now}."),
            Change::Unmeasured => {
                format!("It was {then}. Not all could be measured as before, which is neither a rise nor a fall.")
            }
            Change::Same if self.now.score == before.score => format!("No change from {then}."),
            Change::Same => format!("It was {then}. The difference is no more than chance or coverage explains."),
        }
    }

    /// The points that the site itself gained or lost. A change of coverage is none.
    pub(in crate::report) fn own_effect(&self) -> Option<f64> {
        Some(self.effect).filter(|_| self.now.score.is_some() && self.result != Change::Unmeasured)
    }

    /// The main causes for a row of a list, each with any effect on the score.
    pub(in crate::report) fn main_causes(&self) -> Vec<(Option<f64>, String)> {
        if self.now.score.is_none() {
            return vec![(None, self.sentence())];
        }
        let changed = self.causes.iter().filter(|cause| cause.is_change()).collect_vec();
        let named = changed.iter().take(CAUSES_NAMED).map(|cause| {
            let cap = cause.new_cap.map(|cap| format!(", now capped at {cap}")).unwrap_or_default();
            (Some(cause.effect), format!("{}{cap}", check_name(&cause.check_id)))
        });
        let mut causes = named.collect_vec();
        if changed.len() > CAUSES_NAMED {
            causes.push((None, format!("and {}", count(changed.len() - CAUSES_NAMED, "other change"))));
        }
        match self.causes.iter().filter(|cause| cause.result == Change::Unmeasured).collect_vec()[..] {
            [] if self.result == Change::Unmeasured => causes.push((None, "Not measured as before".to_owned())),
            [] => {}
            [only] => causes.push((None, format!("Not measured: {}", check_name(&only.check_id)))),
            ref several => causes.push((None, format!("Not measured: {}", count(several.len(), "check")))),
        }
        causes
    }
}
