//! What a reader must know beside the grade.

use itertools::Itertools;

use super::{figure, listed};
use crate::checks::cap_reason;
use crate::judge::{Report, Scorecard};
use crate::score::{CheckResult, Status};
use crate::verdict::Checkpoint;

impl Scorecard {
    /// Each caveat in a sentence or two, the most important first.
    pub(in crate::report) fn caveats(&self) -> Vec<String> {
        let report = &self.report;
        let mut caveats = Vec::new();
        caveats.extend(report.unscored_caveat());
        caveats.extend(report.unverified_caveat());
        caveats.extend(report.rollup.caps_applied.iter().filter_map(|finding| self.cap_caveat(finding)));
        caveats.extend(report.notices.iter().cloned());
        caveats.extend(
            report
                .harness_failures
                .iter()
                .map(|cause| format!("asrs could not finish this, so it does not count against the site: {cause}")),
        );
        caveats
    }

    fn cap_caveat(&self, finding: &str) -> Option<String> {
        let cap = self.rubric.caps.get(finding)?;
        let uncapped = figure(self.report.rollup.uncapped_score);
        Some(format!(
            "The score is capped at {cap} because {}. With no cap it would be {uncapped}.",
            cap_reason(finding)
        ))
    }
}

impl Report {
    /// If there is no score, a check that has the commonest reason for not being tested.
    pub(super) fn why_unscored(&self) -> Option<&CheckResult> {
        if self.rollup.scored {
            return None;
        }
        let untested = self.checks.iter().filter(|check| check.status == Status::CantTest);
        let explained = untested.filter(|check| !check.evidence.summary.is_empty());
        let by_cause = explained.into_group_map_by(|check| &check.evidence.summary);
        let (_, checks) = by_cause.into_iter().max_by_key(|(cause, checks)| (checks.len(), *cause))?;
        checks.first().copied()
    }

    fn unscored_caveat(&self) -> Option<String> {
        if self.rollup.scored {
            return None;
        }
        let mut sentences = vec!["Too little could be tested to give a score.".to_owned()];
        if let Some(check) = self.why_unscored() {
            sentences.push(check.evidence.summary.clone());
            sentences.extend(check.evidence.sources.first().map(|citation| format!("({})", citation.described())));
            sentences.push(check.remediation.clone());
        }
        Some(sentences.into_iter().filter(|sentence| !sentence.is_empty()).join(" "))
    }

    /// Names the checkpoints that no session could verify, and what would settle them.
    fn unverified_caveat(&self) -> Option<String> {
        if !self.behavioral_runs.iter().any(|session| session.attribution.counts()) {
            return None;
        }
        let uncounted = Checkpoint::ALL.into_iter().filter(|it| self.statistics.pass_rate(*it).is_none()).collect_vec();
        let names = uncounted.iter().map(|checkpoint| format!("“{}”", checkpoint.meaning())).collect_vec();
        let reasons = self.behavioral_runs.iter().flat_map(|session| &session.reasons);
        let reason = reasons
            .filter(|(checkpoint, _)| uncounted.contains(checkpoint))
            .map(|(_, reason)| reason)
            .min_by_key(|reason| reason.remedy.is_none());
        let why = reason.map(|reason| format!(" {}", reason.described())).unwrap_or_default();
        (!names.is_empty())
            .then(|| format!("Not in the score, as no shopper could verify it: {}.{why}", listed(&names, "and")))
    }
}
