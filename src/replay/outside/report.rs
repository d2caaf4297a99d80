//! A report file of the Python reference, or of this tool, graded again.

use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::Error;
use serde_json::Value;

use super::Unreadable;
use crate::checks::panel::{CHECKS, PanelEvidence};
use crate::checks::{Basis, Citation, Credit, Evidence, Finding};
use crate::config::Rubric;
use crate::config::rubric::CheckSpec;
use crate::facts::ProbeGaps;
use crate::fixes::Fix;
use crate::judge::changes::Recheck;
use crate::judge::{Header, OtherTask, Report};
use crate::record::Conditions;
use crate::score::{CheckResult, Status};
use crate::verdict::hosted::HostedSession;
use crate::verdict::{Attribution, Audit, Session, read_verdict, read_vote};

/// The most characters of the reference's evidence that a report carries.
const LONGEST_EVIDENCE: usize = 2000;

#[derive(Deserialize)]
struct ReportFile {
    domain: String,
    url: Option<String>,
    label: Option<String>,
    run_id: Option<String>,
    generated_at: Option<String>,
    #[serde(default)]
    rubric_version: Value,
    overall_score: Option<f64>,
    panel: Option<String>,
    task: Option<String>,
    asrs_version: Option<String>,
    #[serde(default)]
    checks_version: u32,
    conditions: Option<Conditions>,
    #[serde(deserialize_with = "recorded_checks")]
    checks: Vec<RecordedCheck>,
    trust_panel: Option<Vec<Value>>,
    behavioral_runs: Option<Vec<Value>>,
    #[serde(flatten)]
    own: Option<OwnFields>,
}

/// What only our own reports have, and no new judgment changes.
#[derive(Deserialize)]
struct OwnFields {
    notices: Vec<String>,
    harness_failures: Vec<String>,
    #[serde(default)]
    rechecks: Vec<Recheck>,
    probe_gaps: Option<ProbeGaps>,
    #[serde(default)]
    fixes: Vec<Fix>,
    other_tasks: Vec<OtherTask>,
    cost: crate::record::Cost,
}

#[derive(Deserialize)]
struct RecordedCheck {
    check_id: String,
    status: Status,
    points: f64,
    max_points: f64,
    finding: Option<String>,
    remediation: Option<String>,
    #[serde(default)]
    evidence: Value,
    basis: Option<Basis>,
}

/// An error names its check, since a value has no line to point at.
fn recorded_checks<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<RecordedCheck>, D::Error> {
    let read = |check: &Value| {
        RecordedCheck::deserialize(check)
            .map_err(|error| D::Error::custom(format!("check {}: {error}", check["check_id"])))
    };
    Vec::deserialize(deserializer)?.iter().map(read).collect()
}

/// Sessions are attributed afresh and their checks judged again. Every other result keeps its share of the points.
pub(super) fn read(path: &Path, value: &Value, rubric: &Rubric) -> Result<Report, Unreadable> {
    let file = ReportFile::deserialize(value).map_err(|error| Unreadable::Report(error.to_string()))?;
    if let Some(twice) = file.checks.iter().map(|check| &check.check_id).duplicates().next() {
        return Err(Unreadable::Report(format!("it has {twice} twice")));
    }
    let sessions: Vec<_> = file.behavioral_runs.iter().flatten().map(session).collect();
    let vote = |vote: &Value| read_vote(vote["model"].as_str()?, &vote.to_string());
    let votes: Vec<_> = file.trust_panel.iter().flatten().filter_map(vote).collect();
    let behavioral = !sessions.is_empty() || !votes.is_empty();

    let mut checks = Vec::new();
    for spec in &rubric.checks {
        let recorded = file.checks.iter().find(|recorded| recorded.check_id == spec.id);
        let is_kept = recorded.is_some() && (sessions.is_empty() || spec.id == "trust_panel_willingness");
        let judge = CHECKS.iter().find(|check| check.id == spec.id && behavioral && !is_kept);
        checks.extend(match (judge, recorded) {
            (Some(check), _) => {
                Some(CheckResult::new(spec, (check.judge)(&PanelEvidence { sessions: &sessions, votes: &votes })))
            }
            (None, Some(recorded)) => Some(recorded.priced(spec, path)?),
            (None, None) => (behavioral || crate::judge::site::is_static(&spec.id))
                .then(|| not_recorded(spec, "The report file does not have this check.")),
        });
    }
    let (known, unknown): (Vec<_>, Vec<_>) = file
        .checks
        .iter()
        .map(|check| &check.check_id)
        .partition(|id| rubric.checks.iter().any(|spec| spec.id == **id));
    if known.is_empty() && !unknown.is_empty() {
        return Err(Unreadable::Report(format!("none of its checks is in rubric {}", rubric.version)));
    }

    let conditions = file.conditions.map(|conditions| Conditions { rubric: rubric.version.clone(), ..conditions });
    let header = Header {
        domain: file.domain,
        url: file.url,
        label: file.label,
        parent_run_id: file.run_id.filter(|id| id != Header::IMPORTED),
        generated_at: file.generated_at.unwrap_or_default(),
        panel: file.panel.or(header().panel.filter(|_| behavioral)),
        task: file.task,
        asrs_version: file.asrs_version,
        checks_version: file.checks_version,
        comparison_id: conditions.as_ref().map(Conditions::id),
        conditions,
        ..header()
    };
    let mut report = Report::assemble(header, rubric, checks, crate::judge::site::is_static, votes, sessions);
    let score = file.overall_score.map_or("no score".to_owned(), |score| score.to_string());
    let version = file.rubric_version.as_str().map_or(file.rubric_version.to_string(), str::to_owned);
    report.notices.push(format!("Read from a report that gave {score} under rubric {version}."));
    if !unknown.is_empty() {
        report.notices.push(format!("Left out, as this rubric does not have them: {}.", unknown.iter().join(", ")));
    }
    let failed = report.behavioral_runs.iter().filter(|session| session.attribution == Attribution::HarnessFailed);
    let failure =
        |session: &Session| format!("{} trial {}: {}", session.model, session.trial, session.attribution_reason);
    report.harness_failures = failed.map(failure).collect();
    if let Some(OwnFields { notices, harness_failures, rechecks, probe_gaps, fixes, other_tasks, cost }) = file.own {
        // Its fixes were worded from the recording, which this file lacks. They hold while the score does.
        let is_unchanged = version == rubric.version && file.overall_score == report.rollup.overall_score;
        if is_unchanged && fixes.iter().all(|fix| !fix.checks.is_empty()) {
            report.fixes = fixes;
        }
        report.notices.splice(..0, notices);
        report = Report { harness_failures, rechecks, probe_gaps, other_tasks, cost, ..report };
    }
    Ok(report)
}

/// An imported report belongs to no run of the store.
pub(super) fn header() -> Header {
    Header { run_id: Header::IMPORTED.into(), panel: Some(Header::IMPORTED.into()), ..Header::default() }
}

pub(super) fn not_recorded(spec: &CheckSpec, summary: &str) -> CheckResult {
    const NOT_RECORDED: Finding =
        Finding { slug: "not-recorded", meaning: "The file holds nothing for this check.", fix: "" };
    CheckResult::new(spec, NOT_RECORDED.cant_test(summary))
}

/// A session of our own keeps its attribution, which rests on more than a report holds.
fn session(run: &Value) -> Session {
    // A data frame saves 2 as 2.0, and a spreadsheet as "2".
    let trial = run["trial"].as_f64().or_else(|| run["trial"].as_str()?.trim().parse().ok());
    let trial = trial.map_or(1, |trial| trial as u32);
    let mut run = run.clone();
    if let Some(field) = run.get_mut("trial") {
        *field = trial.into();
    }
    Session::deserialize(&run).unwrap_or_else(|_| {
        let member = run["model"].as_str().unwrap_or("agent");
        let verdict = read_verdict(&run).map_err(|cause| format!("No verdict was recorded: {cause}."));
        HostedSession::of_verdict(verdict).judge(member, trial, &Audit::default())
    })
}

impl RecordedCheck {
    fn priced(&self, spec: &CheckSpec, path: &Path) -> Result<CheckResult, Unreadable> {
        let share = self.points / self.max_points;
        let credit = match self.status {
            Status::NotApplicable => Credit::NotApplicable,
            Status::CantTest => Credit::CantTest,
            _ if (0.0..=1.0).contains(&share) => Credit::Share(share),
            _ => {
                return Err(Unreadable::Report(format!(
                    "{} has {} of {} points",
                    spec.id, self.points, self.max_points
                )));
            }
        };
        let finding = self.finding.clone().unwrap_or_default();
        let evidence = Evidence::deserialize(&self.evidence).unwrap_or_else(|_| {
            let quote: String = self.evidence.to_string().chars().take(LONGEST_EVIDENCE).collect();
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            Evidence { summary: format!("Recorded as {finding}."), sources: vec![Citation::new(file).quoting(quote)] }
        });
        let remediation = self.remediation.clone().unwrap_or_default();
        Ok(CheckResult { finding, remediation, evidence, basis: self.basis, ..CheckResult::priced(spec, credit) })
    }
}
