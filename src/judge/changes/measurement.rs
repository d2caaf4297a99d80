//! One check as one run measured it, and whether a difference between two runs can be believed.

use crate::checks::{NO_SIGN_FINDINGS, is_unchanged};
use crate::config::Rubric;
use crate::facts::Basis;
use crate::judge::Report;
use crate::score::CheckResult;
use crate::score::significance::{Answers, is_sampled};

/// A check's result that says something about the site: it was tested, or the pages that were read had no sign.
#[derive(Clone, Copy)]
pub struct Measurement<'a> {
    pub report: &'a Report,
    pub result: &'a CheckResult,
}

impl<'a> Measurement<'a> {
    /// Nothing when the report did not measure the check, or could not confirm what it saw. What shoppers meet on
    /// a site that is too far down to be scored is no measurement either.
    pub fn of(report: &'a Report, check_id: &str) -> Option<Self> {
        let result = report.checks.iter().find(|check| check.check_id == check_id)?;
        let is_unconfirmed = report.rechecks.iter().any(|recheck| recheck.check_id == check_id && !recheck.measured);
        let met_an_outage = is_sampled(check_id) && !report.rollup.scored;
        (says_something(result) && !is_unconfirmed && !met_an_outage).then_some(Self { report, result })
    }

    /// The last measurement of a check in `earlier`, which is newest first, that `now` can be compared with.
    pub fn last(earlier: &'a [Report], now: &Report, check_id: &str, rubric: &Rubric) -> Option<Self> {
        let measurements = earlier.iter().rev().filter_map(|report| Self::of(report, check_id));
        let comparable = measurements.filter(|it| it.is_same_check_in(now) && it.is_same_method_in(now));
        comparable.reduce(|last, next| if next.is_bad_luck_after(last, rubric) { last } else { next })
    }

    /// The share of the points that it earned, which is none when there was no sign.
    pub fn share(self) -> f64 {
        if self.result.status.is_tested() { self.result.points / self.result.max_points } else { 0.0 }
    }

    pub fn answers(self) -> Answers<'a> {
        Answers { sessions: &self.report.behavioral_runs, votes: &self.report.trust_panel }
    }

    /// Whether its finding brings a cap, even one that the score is already under.
    pub fn is_capped(self, rubric: &Rubric) -> bool {
        self.result.status.is_tested() && rubric.caps.contains_key(&self.result.finding)
    }

    /// Whether no older measurement could show this one to be bad luck.
    pub fn is_beyond_doubt(self) -> bool {
        let lost_no_request = self.report.probe_gaps.is_none() || self.share() >= 1.0;
        self.report.harness_failures.is_empty() && (lost_no_request || is_sampled(&self.result.check_id))
    }

    /// Whether the check's rules and rubric are the same in the other report.
    pub fn is_same_check_in(self, other: &Report) -> bool {
        let versions = [self.report.header.checks_version, other.header.checks_version];
        self.report.rubric_version == other.rubric_version && is_unchanged(&self.result.check_id, versions)
    }

    /// Whether the other report asked the same models in the same way, where that matters to the check.
    fn is_same_method_in(self, other: &Report) -> bool {
        !is_sampled(&self.result.check_id) || self.report.conditions() == other.conditions()
    }

    /// Whether it would make a poor baseline in place of `last`, because its night went badly.
    fn is_bad_luck_after(self, last: Self, rubric: &Rubric) -> bool {
        let check_id = &self.result.check_id;
        if is_sampled(check_id) {
            !self.is_beyond_doubt() && self.answers().count(check_id) * 2 <= last.answers().count(check_id)
        } else {
            self.missed_audit(last) || self.share() < last.share() && self.missed_request(last, rubric).is_some()
        }
    }

    /// Whether this rests on prose that an auditor checked for `other`, but could not for this one.
    pub fn missed_audit(self, other: Self) -> bool {
        let had_no_auditor =
            || !self.report.harness_failures.is_empty() || self.report.conditions() != other.report.conditions();
        self.result.basis == Some(Basis::Heuristic) && other.result.basis == Some(Basis::Audited) && had_no_auditor()
    }

    /// A request that got no clear answer, and so may be why this lacks the evidence that `other` cites.
    ///
    /// It is either the cited request itself, or one that may have held the only link to it.
    pub fn missed_request(self, other: Self, rubric: &Rubric) -> Option<&'a str> {
        // The checks that bring a cap tell a refusal from bad luck themselves.
        let gaps = self.report.probe_gaps.as_ref().filter(|_| !self.is_capped(rubric))?;
        let find = |requests: &'a [String], source: &str| {
            requests.iter().find(|request| without_origin(self.report, request) == without_origin(other.report, source))
        };
        let also_unanswered = other.report.probe_gaps.iter().flat_map(|gaps| &gaps.unanswered);
        let usual: Vec<_> = also_unanswered.filter_map(|source| find(&gaps.unanswered, source)).collect();
        let newly_unanswered = gaps.unanswered.iter().find(|request| !usual.contains(request));
        let cited = other.result.evidence.sources.iter().map(|citation| &citation.source);
        let mut unread = cited.filter(|source| find(&gaps.answered, source).is_none());
        let missed = unread.find_map(|source| match find(&gaps.unanswered, source) {
            Some(request) => Some(request).filter(|request| !usual.contains(request)),
            None => newly_unanswered,
        });
        missed.map(String::as_str)
    }
}

/// Whether a result tells of the site, as opposed to a request that failed or a check that does not apply.
pub fn says_something(result: &CheckResult) -> bool {
    result.status.is_tested() || NO_SIGN_FINDINGS.iter().any(|finding| finding.slug == result.finding)
}

/// A request without the site's scheme and host, so that a preview's can be matched with production's.
fn without_origin(report: &Report, request: &str) -> String {
    let url = report.header.url.as_deref().and_then(|url| url::Url::parse(url).ok());
    url.map_or_else(|| request.to_owned(), |url| request.replacen(&url.origin().ascii_serialization(), "", 1))
}
