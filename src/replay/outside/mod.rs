//! What was recorded elsewhere: hosted agents' transcripts, and ASRS report files.

mod report;
mod transcript;

use std::sync::Arc;

use serde_json::Value;
pub use transcript::{Origin, Transcript, unscored};

use crate::config::Rubric;
use crate::report::{Report, Scorecard};

/// What a file holds, judged.
#[derive(Debug)]
pub enum Outside {
    Transcript(Box<Transcript>),
    Reports(Vec<Report>),
}

impl Outside {
    pub fn scorecards(self, rubric: &Arc<Rubric>) -> Vec<Scorecard> {
        match self {
            Self::Transcript(transcript) => vec![unscored(vec![*transcript], rubric)],
            Self::Reports(reports) => reports
                .into_iter()
                .map(|report| Scorecard { report, rubric: rubric.clone(), steps: Vec::new() })
                .collect(),
        }
    }
}

/// Why a file gives no report.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is empty")]
    Empty,
    #[error("its JSON is cut short or damaged: {0}")]
    Json(serde_json::Error),
    #[error("it is neither a report nor the transcript of one session")]
    Foreign,
    #[error("its verdict cannot be read: {0}")]
    Verdict(String),
    #[error("it is not a whole report: {0}")]
    Report(String),
}

/// Reads the text of the file at `path`. `given` overrides what the file's name says.
pub fn read(path: &std::path::Path, text: &str, given: &Origin, rubric: &Rubric) -> Result<Outside, Unreadable> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>().peekable();
    let is_report = |value: &Value| value.get("checks").or(value[0].get("checks")).is_some();
    match values.next_if(|first| !first.as_ref().is_ok_and(is_report)) {
        None if values.peek().is_none() => Err(Unreadable::Empty),
        None => {
            let values: Vec<_> = values.collect::<Result<_, _>>().map_err(Unreadable::Json)?;
            let reports =
                values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
            reports.map(|value| report::read(path, value, rubric)).collect::<Result<_, _>>().map(Outside::Reports)
        }
        // Were the search for a verdict let loose on a broken report, it would find one of its sessions.
        Some(Err(error)) if text.trim_start().trim_start_matches('[').trim_start().starts_with('{') => {
            Err(Unreadable::Json(error))
        }
        Some(_) => Transcript::read(path, text, given).map(|transcript| Outside::Transcript(transcript.into())),
    }
}

#[cfg(test)]
mod tests;
