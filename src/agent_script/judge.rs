//! From an agent's recording to its report. A live run and a replay both come through here.

use itertools::Itertools;

use super::checks::AgentEvidence;
use super::grade;
use super::review::Review;
use super::rules::Analysis;
use crate::checks::Finding;
use crate::config::Rubric;
use crate::formats::model_api::Reply;
use crate::judge::{Header, Report};
use crate::record::{Cost, JobKey, JobState, Recording};
use crate::score::CheckResult;

const UNREAD: Finding =
    Finding { slug: "file-not-read", meaning: "The file was refused or could not be read.", fix: "" };

/// The report, or why the file could not be graded.
fn try_judge(recording: &Recording, rubric: &Rubric) -> Result<Report, String> {
    let analysis =
        Analysis::recorded(recording.latest(&JobKey::Source).ok_or("the run ended before the file was read")?)?;
    let questions = grade::questions(rubric);
    let mut judgments = Vec::new();
    let mut notices = Vec::new();
    let mut failures = Vec::new();
    let mut costs = Vec::new();
    for member in recording.run.panel.iter().flat_map(|panel| &panel.members) {
        let key = JobKey::Review { member: member.id.clone() };
        costs.extend(recording.jobs.iter().filter(|job| job.key == key).map(|job| Cost::of_job(member, job)));
        let Some(job) = recording.latest(&key) else { continue };
        let mut review = Review::new(&member.id, &questions, &analysis.text);
        Reply::all(job).for_each(|reply| _ = review.read(&reply));
        let flaws = review.flaws().into_group_map_by(|(_, flaw)| *flaw).into_iter().sorted();
        let flaws =
            flaws.map(|(flaw, asked)| format!("{} ({flaw})", asked.iter().map(|(id, _)| id).join(", "))).join("; ");
        if job.state != JobState::Done {
            failures.push(format!("the review by {}: {}", member.id, job.fault().unwrap_or("it was cut short")));
        } else if !flaws.is_empty() {
            notices.push(format!("Not counted from {}: {flaws}.", member.id));
        }
        judgments.extend(review.judgments());
    }
    let agent = AgentEvidence { path: recording.entry.subject.name(), analysis: &analysis, judgments: &judgments };
    let mut report = grade::grade(Header::of(recording, rubric), rubric, &agent);
    report.notices.splice(..0, notices);
    Ok(Report { harness_failures: failures, cost: costs.into_iter().sum(), ..report })
}

/// The report. A file that could not be graded gets one with no score, which says why.
pub fn judge(recording: &Recording, rubric: &Rubric) -> Report {
    try_judge(recording, rubric).unwrap_or_else(|cause| {
        let untested = |spec| CheckResult::new(spec, UNREAD.cant_test(format!("Not graded, because {cause}.")));
        let checks = rubric.checks.iter().map(untested).collect();
        let report = Report::assemble(Header::of(recording, rubric), rubric, checks, |_| true, Vec::new(), Vec::new());
        Report { notices: grade::CAVEATS.map(str::to_owned).into(), ..report }
    })
}
