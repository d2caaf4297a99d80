//! The one entry point from any recording to its report.

use std::sync::Arc;

use crate::agent_script;
use crate::config::{ConfigError, Rubric, Source};
use crate::judge::site::{self, StaticResults};
use crate::record::{Recording, Subject};
use crate::report::Scorecard;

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

/// `statics` are those of the recording's probes, if they have already been worked out.
pub(super) fn judge_with(
    statics: Option<&StaticResults>,
    recording: &Recording,
    rubric: &Arc<Rubric>,
    with_steps: bool,
) -> Scorecard {
    let report = match (&recording.entry.subject, statics) {
        (Subject::Site(site), Some(statics)) => site::judge(site, statics, recording, rubric),
        (Subject::Site(site), None) => site::judge(site, &StaticResults::recorded(site, recording), recording, rubric),
        (Subject::Agent { .. }, _) => agent_script::judge(recording, rubric),
    };
    let steps = if with_steps { site::steps(recording, &report) } else { Vec::new() };
    Scorecard { report, rubric: rubric.clone(), steps }
}
