//! The wording that formats share, so that each says the same thing.

use itertools::Itertools;

use super::{Diagnostic, Header, Report, Scorecard, Severity};
use crate::checks::Citation;
use crate::checks::site::NO_MCP;
use crate::judge::site::{BASELINE_NOTICE, is_static};
use crate::score::{CheckResult, Fix, Status, round};
use crate::verdict::{Checkpoint, Cost, Session, Vote};

/// Whether something is good news. Formats turn it into a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Tone {
    Good,
    Fair,
    Poor,
    Neutral,
}

impl Tone {
    pub fn of_score(score: Option<f64>) -> Self {
        match score {
            Some(80.0..) => Self::Good,
            Some(60.0..) => Self::Fair,
            Some(_) => Self::Poor,
            None => Self::Neutral,
        }
    }

    pub fn of_difference(difference: Option<f64>) -> Self {
        match difference {
            Some(by) if by > 0.0 => Self::Good,
            Some(by) if by < 0.0 => Self::Poor,
            _ => Self::Neutral,
        }
    }
}

/// An outcome as a sign and a word, so that colour is never the only cue.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub sign: char,
    pub word: &'static str,
    pub tone: Tone,
}

impl Mark {
    const OPTIONAL: Self = Self { sign: '○', word: "optional", tone: Tone::Neutral };

    /// Explains the signs among `marks`.
    pub fn legend(marks: impl Iterator<Item = Self>) -> String {
        marks.map(|mark| format!("{} {}", mark.sign, mark.word)).unique().join(" · ")
    }

    pub fn of_status(status: Status) -> Self {
        let (sign, word, tone) = match status {
            Status::Pass => ('✓', "pass", Tone::Good),
            Status::Partial => ('~', "partial", Tone::Fair),
            Status::Fail => ('✗', "fail", Tone::Poor),
            Status::NotApplicable => ('–', "not applicable", Tone::Neutral),
            Status::CantTest => ('?', "not tested", Tone::Neutral),
        };
        Self { sign, word, tone }
    }

    pub fn of_checkpoint(session: &Session, checkpoint: Checkpoint) -> Self {
        match session.result(checkpoint) {
            Some(true) => Self::of_status(Status::Pass),
            Some(false) => Self::of_status(Status::Fail),
            None if session.attribution.counts() => Self { word: "unsupported", ..Self::of_status(Status::CantTest) },
            None => Self { word: "not counted", ..Self::of_status(Status::NotApplicable) },
        }
    }
}

impl Checkpoint {
    /// A column's heading.
    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::FoundProduct => "Product",
            Self::UnderstoodPricing => "Price",
            Self::FoundPurchasePath => "Path",
            Self::MachinePayablePath => "Payable",
            Self::NoHumanGate => "No gate",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::FoundProduct => "Found the product",
            Self::UnderstoodPricing => "Understood the price",
            Self::FoundPurchasePath => "Found how to buy",
            Self::MachinePayablePath => "A program can pay",
            Self::NoHumanGate => "No person needed",
        }
    }
}

/// A slug as words: `site_blocked` is "Site blocked".
pub(super) fn title(slug: impl ToString) -> String {
    let words = slug.to_string().replace(['_', '-'], " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn count(many: usize, noun: &str) -> String {
    format!("{many} {noun}{}", if many == 1 { "" } else { "s" })
}

/// A score to one decimal, or a dash.
pub(super) fn figure(score: Option<f64>) -> String {
    score.map_or_else(|| "–".to_owned(), |score| format!("{:.1}", round(score, 1)))
}

/// A difference with its sign, or a dash.
pub(super) fn signed(difference: Option<f64>) -> String {
    difference.map_or_else(|| figure(None), |by| if by == 0.0 { figure(Some(0.0)) } else { format!("{by:+.1}") })
}

/// A timestamp for people, such as `2 Jan 2027, 03:15 UTC`. An imported report's may have no time zone.
pub(super) fn moment(timestamp: &str) -> String {
    const FORM: &str = "%-d %b %Y, %H:%M";
    match (timestamp.parse::<jiff::Timestamp>(), timestamp.parse::<jiff::civil::DateTime>()) {
        (Ok(at), _) => format!("{} UTC", at.strftime(FORM)),
        (_, Ok(local)) => local.strftime(FORM).to_string(),
        _ => timestamp.to_owned(),
    }
}

pub(super) fn dollars(usd: f64) -> String {
    if usd > 0.0 && usd < 0.1 { format!("${usd:.4}") } else { format!("${usd:.2}") }
}

impl Severity {
    pub(super) fn tone(self) -> Tone {
        match self {
            Self::Error => Tone::Poor,
            Self::Warning => Tone::Fair,
            Self::Info => Tone::Neutral,
        }
    }
}

impl Cost {
    /// Nothing when no model was paid or metered.
    pub(super) fn described(&self) -> Option<String> {
        let (tokens, cached) = (self.tokens.total(), self.tokens.cache_read);
        let used = (tokens > 0).then(|| format!("{tokens} tokens, {cached} of them read from a cache"));
        match (self.usd.filter(|usd| *usd > 0.0).map(dollars), used) {
            (Some(price), Some(used)) => Some(format!("{price} for {used}")),
            (None, Some(used)) if self.usd.is_none() => Some(format!("{used}; not every member has a price")),
            (price, used) => price.or(used),
        }
    }
}

impl CheckResult {
    pub(super) fn mark(&self) -> Mark {
        if self.is_optional() { Mark::OPTIONAL } else { Mark::of_status(self.status) }
    }

    /// The site lacks something that earns a bonus. That is not shown as a failure, or listed as a fix.
    pub(super) fn is_optional(&self) -> bool {
        self.finding == NO_MCP.slug
    }

    pub(crate) fn is_defect(&self) -> bool {
        matches!(self.status, Status::Partial | Status::Fail) && !self.is_optional()
    }

    /// Such as `4.5/6`. An untested check earns nothing and loses nothing.
    pub(super) fn earned(&self) -> String {
        let points = if self.status.is_tested() { round(self.points, 2).to_string() } else { "–".to_owned() };
        format!("{points}/{}", self.max_points)
    }

    /// What to do about it, or failing that what was seen.
    pub(super) fn advice(&self) -> &str {
        if self.remediation.is_empty() { &self.evidence.summary } else { &self.remediation }
    }
}

impl Citation {
    pub(super) fn described(&self) -> String {
        let result = self.result.as_ref().map(|result| format!(" → {result}")).unwrap_or_default();
        let quote = self.quote.as_ref().map(|quote| format!(" “{quote}”")).unwrap_or_default();
        format!("{}{result}{quote}", self.source)
    }
}

impl Fix {
    /// Says so when a cap holds back some of the gain.
    pub(super) fn held_back(&self) -> Option<String> {
        (self.uncapped_gain > self.gain).then(|| format!("+{:.1} once no cap applies", self.uncapped_gain))
    }
}

impl Session {
    pub(super) fn name(&self) -> String {
        format!("{} trial {}", self.model, self.trial)
    }

    pub(super) fn marks(&self) -> [Mark; 5] {
        Checkpoint::ALL.map(|checkpoint| Mark::of_checkpoint(self, checkpoint))
    }

    pub(super) fn ending(&self) -> String {
        let unchecked = self.self_reported && self.attribution.counts();
        title(self.attribution) + if unchecked { ", self-reported" } else { "" }
    }

    /// The shopper's blockers and warnings, each with its kind.
    pub(super) fn remarks(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let blockers = self.blockers.iter().map(|text| ("Blocker", text.as_str()));
        blockers.chain(self.trust_events.iter().map(|text| ("Trust event", text.as_str())))
    }
}

impl Vote {
    pub(super) fn described(&self) -> String {
        format!("{}, {:.0}% confident", title(self.decision), self.confidence * 100.0)
    }
}

impl Header {
    pub(super) fn source(&self) -> String {
        if self.run_id == Self::IMPORTED { "read from a file".to_owned() } else { format!("run {}", self.run_id) }
    }
}

impl Report {
    /// A site's report has no URL either, if it was imported.
    pub(super) fn is_agent(&self) -> bool {
        let probed = self.checks.iter().any(|check| is_static(&check.check_id));
        self.header.url.is_none() && self.behavioral_runs.is_empty() && !probed
    }

    pub(super) fn used_baseline(&self) -> bool {
        self.notices.iter().any(|notice| notice == BASELINE_NOTICE)
    }

    /// In the form that editors and terminals turn into a link.
    pub(super) fn place(&self, fault: &Diagnostic) -> String {
        format!("{}:{}:{}", self.header.domain, fault.line, fault.column)
    }

    /// Such as `B 84.2`.
    pub fn standing(&self) -> String {
        let score = self.rollup.overall_score;
        score.map_or_else(|| "not scored".to_owned(), |score| format!("{} {score:.1}", self.rollup.grade))
    }

    pub(super) fn mode(&self) -> String {
        match &self.header.panel {
            Some(panel) => format!("{panel} panel"),
            None if self.is_agent() => "rules only".to_owned(),
            None => "static checks only".to_owned(),
        }
    }

    /// How and when it was scored.
    pub(super) fn provenance(&self) -> String {
        let header = &self.header;
        let parts = [
            Some(format!("Rubric {}", self.rubric_version)),
            Some(self.mode()),
            Some(moment(&header.generated_at)),
            Some(header.source()),
            header.parent_run_id.as_ref().map(|parent| format!("from run {parent}")),
        ];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).join(" · ")
    }

    pub(super) fn coverage(&self) -> String {
        let coverage = self.rollup.coverage;
        let (tested, applicable) = (round(coverage.tested_points, 2), round(coverage.applicable_points, 2));
        format!("Coverage {}%: {tested} of {applicable} points could be tested.", coverage.percent)
    }

    pub(super) fn check(&self, id: &str) -> Option<&CheckResult> {
        self.checks.iter().find(|check| check.check_id == id)
    }

    pub(super) fn legend(&self) -> String {
        Mark::legend(self.checks.iter().map(CheckResult::mark))
    }

    /// The fixes with their checks, the most rewarding first.
    pub(super) fn ranked_fixes(&self) -> impl Iterator<Item = (&Fix, &CheckResult)> {
        self.fixes.iter().filter_map(|fix| Some((fix, self.check(&fix.check_id)?)))
    }

    /// A check with the commonest reason for not being tested, if that left no score.
    fn why_unscored(&self) -> Option<&CheckResult> {
        let untested = self.checks.iter().filter(|check| !self.rollup.scored && check.status == Status::CantTest);
        let explained = untested.filter(|check| !check.evidence.summary.is_empty());
        let causes = explained.into_group_map_by(|check| &check.evidence.summary);
        causes.into_iter().max_by_key(|(cause, checks)| (checks.len(), *cause)).map(|(_, checks)| checks[0])
    }

    /// The checkpoints that counted sessions claimed, but never with a quotation that was found.
    fn only_unsupported(&self) -> impl Iterator<Item = Checkpoint> {
        let any_counted = self.behavioral_runs.iter().any(|session| session.attribution.counts());
        Checkpoint::ALL
            .into_iter()
            .filter(move |checkpoint| any_counted && self.statistics.pass_rate(*checkpoint).is_none())
    }

    /// The label and what qualifies the grade, in a few words for a list.
    pub(super) fn remarks(&self) -> String {
        let (rollup, failures) = (&self.rollup, self.harness_failures.len());
        let remarks = [
            self.header.label.clone(),
            self.why_unscored().map(|check| check.evidence.summary.trim_end_matches('.').to_owned()),
            rollup.caps_applied.first().map(|finding| format!("capped by {finding}")),
            (rollup.scored && rollup.coverage.percent < 100.0)
                .then(|| format!("coverage {}%", rollup.coverage.percent)),
            self.used_baseline().then(|| "baseline shopper".to_owned()),
            self.is_provisional().then(|| "provisional".to_owned()),
            (failures > 0).then(|| count(failures, "unfinished job")),
        ];
        remarks.into_iter().flatten().join(", ")
    }
}

impl Scorecard {
    /// Neutral when the score's own grade was withheld, as an unrated agent's is.
    pub(super) fn tone(&self) -> Tone {
        let rollup = &self.report.rollup;
        Tone::of_score(rollup.overall_score.filter(|score| self.rubric.grade(*score) == rollup.grade))
    }

    /// What the rubric says that a check looks for.
    pub(super) fn aim(&self, check: &CheckResult) -> String {
        let spec = self.rubric.checks.iter().find(|spec| spec.id == check.check_id && !spec.desc.is_empty());
        spec.map_or_else(|| title(&check.check_id), |spec| spec.desc.clone())
    }

    /// All that a reader must know beside the grade, in sentences.
    pub(super) fn caveats(&self) -> Vec<String> {
        let (report, rollup) = (&self.report, &self.report.rollup);
        let unscored = (!rollup.scored).then(|| {
            let why = report.why_unscored().into_iter().flat_map(|check| {
                let cited = check.evidence.sources.first().map(|citation| format!("({})", citation.described()));
                [check.evidence.summary.clone(), cited.unwrap_or_default(), check.remediation.clone()]
            });
            ["Too little could be tested to give a score.".to_owned()]
                .into_iter()
                .chain(why)
                .filter(|part| !part.is_empty())
                .join(" ")
        });
        let unsupported = Some(report.only_unsupported().map(Checkpoint::meaning).join("; "))
            .filter(|claims| !claims.is_empty())
            .map(|claims| format!("Not in the score, as no shopper supported its claim with a quotation: {claims}."));
        let caps = rollup.caps_applied.iter().filter_map(|finding| {
            let (cap, uncapped) = (self.rubric.caps.get(finding)?, figure(rollup.uncapped_score));
            Some(format!("The finding {finding} caps the score at {cap}. With no cap it would be {uncapped}."))
        });
        let failures = report.harness_failures.iter().map(|cause| format!("Unfinished, and not counted: {cause}"));
        unscored
            .into_iter()
            .chain(unsupported)
            .chain(caps)
            .chain(report.notices.iter().cloned())
            .chain(failures)
            .collect()
    }
}
