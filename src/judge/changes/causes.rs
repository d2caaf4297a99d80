//! Compares each check with its last measurement, and says what happened in plain words.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::measurement::{Measurement, says_something};
use super::{Change, ChangeCause, Headline, IsOpinion};
use crate::config::Rubric;
use crate::judge::{Report, site};
use crate::score::significance::{self, Answers, Shift, VOTES_CHECK, is_sampled};
use crate::score::{self, CheckResult, Status, round};

/// The sessions that must all meet a gate, where all got through before, to confirm its cap.
const SESSIONS_TO_CONFIRM: usize = 2;

/// A report, with the last measurement of each of its checks.
pub struct Comparer<'a> {
    earlier: &'a [Report],
    now: &'a Report,
    rubric: &'a Rubric,
    is_opinion: IsOpinion,
    last: IndexMap<&'a str, Measurement<'a>>,
}

/// How a check changed, with the words that say so.
type Conclusion = (Change, String);

impl<'a> Comparer<'a> {
    pub fn new(earlier: &'a [Report], now: &'a Report, rubric: &'a Rubric, is_opinion: IsOpinion) -> Self {
        let ids = now.checks.iter().map(|check| check.check_id.as_str());
        let last = ids.filter_map(|id| Some((id, Measurement::last(earlier, now, id, rubric)?))).collect();
        Self { earlier, now, rubric, is_opinion, last }
    }

    pub fn earlier_result(&self, check_id: &str) -> Option<&'a CheckResult> {
        self.last.get(check_id).map(|last| last.result)
    }

    /// Whether nothing could be compared, or the models' checks could not because they were measured in another way.
    pub fn lacks_baseline(&self) -> bool {
        let has_models = self.now.checks.iter().any(|check| is_sampled(&check.check_id));
        self.last.is_empty() || has_models && self.different_conditions().is_some()
    }

    pub fn notices(&self) -> Vec<String> {
        self.different_conditions().into_iter().chain(self.changed_checks()).collect()
    }

    /// Names what differs, unless some earlier run is comparable.
    fn different_conditions(&self) -> Option<String> {
        let conditions = self.now.conditions();
        if self.earlier.iter().any(|report| report.conditions() == conditions) {
            return None;
        }
        let last = self.earlier.first()?;
        if last.header.conditions.is_none() && last.header.panel.is_some() {
            let run = &last.header.run_id;
            return Some(format!(
                "The report of run {run} does not say how its models were asked, so only the probed checks were compared."
            ));
        }
        let differences = last.conditions().differences(&conditions);
        let named = differences.iter().map(|it| format!("{} (then {}; now {})", it.what, it.ours, it.theirs));
        let compared =
            if last.rubric_version == self.now.rubric_version { "only the probed checks were" } else { "nothing was" };
        let named = named.collect_vec().join(" and the ");
        Some(format!("The {named} differ from those of run {}, so {compared} compared.", last.header.run_id))
    }

    /// Names the checks that were measured only by another version of themselves.
    fn changed_checks(&self) -> Option<String> {
        let same_rubric = || self.earlier.iter().filter(|report| report.rubric_version == self.now.rubric_version);
        let is_outdated = |id: &&str| {
            let last = same_rubric().find_map(|report| Measurement::of(report, id));
            !self.last.contains_key(id) && last.is_some_and(|last| !last.is_same_check_in(self.now))
        };
        let ids = self.now.checks.iter().map(|check| check.check_id.as_str()).filter(is_outdated).join(", ");
        (!ids.is_empty()).then(|| {
            format!(
                "These checks have changed since the earlier report, which has no recording to judge again, so they \
                 were not compared: {ids}."
            )
        })
    }

    pub fn causes(&self) -> Vec<ChangeCause> {
        let before = self.last.iter().map(|(id, last)| (*id, last.answers())).collect();
        let answers = Answers { sessions: &self.now.behavioral_runs, votes: &self.now.trust_panel };
        let shifts = significance::shifts(&before, answers);
        self.now
            .checks
            .iter()
            .filter(|result| result.accepted.is_none())
            .filter_map(|result| self.cause(result, &shifts))
            .collect()
    }

    fn cause(&self, result: &'a CheckResult, shifts: &HashMap<&str, Shift>) -> Option<ChangeCause> {
        let id = result.check_id.as_str();
        let last = *self.last.get(id)?;
        let now = Measurement { report: self.now, result };
        let is_rechecked = self.now.rechecks.iter().any(|recheck| recheck.check_id == id);
        let is_new_cap = now.is_capped(self.rubric) && last.result.finding != result.finding;
        let (change, mut summary) = if !says_something(result) {
            not_measured(last, result)?
        } else if is_sampled(id) && !self.now.rollup.scored {
            (Change::Unmeasured, "Too little of the site could be tested.".to_owned())
        } else if is_sampled(id) {
            let is_confirmed_cap = is_new_cap && (is_rechecked || sessions_confirm(last, now));
            self.sampled(last, now, shifts.get(id), is_confirmed_cap)?
        } else {
            self.probed(last, now, is_new_cap)?
        };
        let new_cap = self.rubric.caps.get(&result.finding).copied().filter(|_| is_new_cap);
        if let Some(cap) = new_cap {
            summary += &format!(" This caps the score at {cap}.");
        }
        let has_fallen = says_something(result) && (now.share() < last.share() || is_new_cap);
        let can_be_rechecked = site::is_static(id) || id == VOTES_CHECK && is_new_cap;
        let runs_since = self.earlier.iter().take_while(|report| !std::ptr::eq(*report, last.report)).count();
        Some(ChangeCause {
            check_id: result.check_id.clone(),
            result: change,
            summary,
            effect: score::effect(self.rubric, &self.now.checks, &[last.result]),
            new_cap,
            last_measured: Headline::of(last.report),
            unmeasured_runs: if change == Change::Unmeasured { runs_since + 1 } else { 0 },
            wants_recheck: has_fallen && can_be_rechecked,
        })
    }

    /// A check that models feed is worse when its answers fell beyond chance, or it brings a confirmed cap.
    fn sampled(
        &self,
        last: Measurement<'_>,
        now: Measurement<'_>,
        shift: Option<&Shift>,
        is_confirmed_cap: bool,
    ) -> Option<Conclusion> {
        let is_lifted = last.is_capped(self.rubric) && now.result.finding != last.result.finding;
        Some(match shift {
            Some(Shift::Fell(counts)) => (Change::Worse, counts.clone()),
            _ if is_confirmed_cap => (Change::Worse, then_and_now(last, now)),
            Some(Shift::Rose(counts)) => (Change::Better, counts.clone()),
            _ if is_lifted && now.share() >= 1.0 => {
                (Change::Better, format!("{} A cap is lifted.", then_and_now(last, now)))
            }
            Some(Shift::WithinNoise(counts)) => (Change::Same, counts.clone()),
            Some(Shift::Unpaired) => (Change::Unmeasured, "No member gave an answer in both runs.".to_owned()),
            None => return None,
        })
    }

    /// Any fall in a check that is not sampled is worse, unless a failed request or an opinion explains it.
    fn probed(&self, last: Measurement<'_>, now: Measurement<'_>, is_new_cap: bool) -> Option<Conclusion> {
        if last.missed_audit(now) || now.missed_audit(last) {
            return None;
        }
        if now.share() > last.share() {
            // Another version's probes may not have asked for what was found.
            let is_same_prober = last.report.header.asrs_version == now.report.header.asrs_version;
            let is_real = is_same_prober
                && last.missed_request(now, self.rubric).is_none()
                && !(self.is_opinion)(now.result, last.result);
            return is_real.then(|| (Change::Better, described("rose", last, now)));
        }
        if now.share() == last.share() && !is_new_cap {
            return None;
        }
        Some(if let Some(request) = now.missed_request(last, self.rubric) {
            (Change::Unmeasured, format!("It looks lower, but {request} got no clear answer."))
        } else if Measurement::of(now.report, &now.result.check_id).is_none() {
            (Change::Unmeasured, "It looked lower, but the repeated probes got no clear answer.".to_owned())
        } else if (self.is_opinion)(last.result, now.result) {
            (Change::Same, format!("{} Models judge it, and may differ from run to run.", described("fell", last, now)))
        } else {
            (Change::Worse, described("fell", last, now))
        })
    }
}

/// Nothing is lost when the check had no sign before, or no longer applies.
fn not_measured(last: Measurement<'_>, result: &CheckResult) -> Option<Conclusion> {
    let is_lost = last.result.status.is_tested() && result.status == Status::CantTest;
    is_lost.then(|| (Change::Unmeasured, result.evidence.summary.clone()))
}

/// Whether several sessions all failed a check that all had passed. Unlike votes, sessions are not asked again.
fn sessions_confirm(last: Measurement<'_>, now: Measurement<'_>) -> bool {
    let id = &now.result.check_id;
    id != VOTES_CHECK && last.share() >= 1.0 && now.answers().count(id) >= SESSIONS_TO_CONFIRM
}

fn described(verb: &str, last: Measurement<'_>, now: Measurement<'_>) -> String {
    let points = |measurement: Measurement<'_>| round(measurement.share() * now.result.max_points, 2);
    let words = then_and_now(last, now);
    if !now.result.status.is_tested() {
        format!("{words} What earned {} points is gone from the pages that were read.", points(last))
    } else {
        format!("{words} It {verb} from {} to {} points.", points(last), points(now))
    }
}

fn then_and_now(last: Measurement<'_>, now: Measurement<'_>) -> String {
    let before = &last.result.evidence.summary;
    let now = &now.result.evidence.summary;
    if before == now || before.is_empty() { now.clone() } else { format!("{now} Before: {before}") }
}
