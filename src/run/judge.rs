//! The one entry point from any recording to its report.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::error::panic_cause;
use crate::agent_script;
use crate::config::{ConfigError, Rubric, Source};
use crate::judge::Scorecard;
use crate::judge::labels::Labels;
use crate::judge::site::{self, StaticResults};
use crate::record::{Event, Job, JobState, Recording, Subject};

/// Reads a rubric for the kind of subject that it is to grade.
pub fn rubric_for(subject: &Subject, source: Source<'_>) -> Result<Arc<Rubric>, ConfigError> {
    let known = match subject {
        Subject::Site(_) => site::known(),
        Subject::Agent { .. } => agent_script::known(),
    };
    Rubric::parse(source, &known).map(Arc::new)
}

/// Judges a recording. `with_steps` adds each session's steps, for the formats that show them.
pub fn judge(recording: &Recording, rubric: &Arc<Rubric>, with_steps: bool) -> Scorecard {
    judge_with(None, recording, rubric, with_steps)
}

/// Judges a recording with labels laid over it. Only a site has sessions to label.
pub fn judge_labelled(recording: &Recording, rubric: &Arc<Rubric>, with_steps: bool, labels: &Labels) -> Scorecard {
    let Subject::Site(site) = &recording.entry.subject else { return judge(recording, rubric, with_steps) };
    let report = site::judge_labelled(site, &StaticResults::recorded(site, recording), recording, rubric, labels);
    Scorecard::of_recording(report, recording, rubric, with_steps)
}

/// `static_results` are those of the recording's probes, if they have already been worked out.
/// A reader that panics costs this report its score, and nothing else.
pub(super) fn judge_with(
    static_results: Option<&StaticResults>,
    recording: &Recording,
    rubric: &Arc<Rubric>,
    with_steps: bool,
) -> Scorecard {
    catch_unwind(AssertUnwindSafe(|| scorecard(static_results, recording, rubric, with_steps))).unwrap_or_else(
        |panic| {
            let failed = Job {
                key: recording.entry.subject.first_job(),
                started_at: recording.observed_at(),
                state: JobState::Failed,
                events: vec![Event::Fault { cause: panic_cause(&*panic) }],
            };
            let unread = Recording { run: recording.run.clone(), entry: recording.entry.clone(), jobs: vec![failed] };
            scorecard(None, &unread, rubric, with_steps)
        },
    )
}

fn scorecard(
    static_results: Option<&StaticResults>,
    recording: &Recording,
    rubric: &Arc<Rubric>,
    with_steps: bool,
) -> Scorecard {
    let report = match (&recording.entry.subject, static_results) {
        (Subject::Site(site), Some(static_results)) => site::judge(site, static_results, recording, rubric),
        (Subject::Site(site), None) => site::judge(site, &StaticResults::recorded(site, recording), recording, rubric),
        (Subject::Agent { .. }, _) => agent_script::judge(recording, rubric),
    };
    Scorecard::of_recording(report, recording, rubric, with_steps)
}
