//! What was recorded elsewhere: hosted agents' transcripts, and ASRS report files.

mod json;
mod report;
mod transcript;

use std::sync::Arc;

pub use json::objects;
pub use transcript::{Origin, Transcript, unscored};

use crate::config::Rubric;
use crate::judge::{Report, Scorecard};

/// What a file holds, judged.
#[derive(Debug)]
pub enum Outside {
    /// One session of a hosted agent.
    Transcript(Box<Transcript>),
    /// Reports, graded again.
    Reports(Vec<Report>),
}

impl Outside {
    /// What there is to print.
    pub fn scorecards(self, rubric: &Arc<Rubric>) -> Vec<Scorecard> {
        match self {
            Self::Transcript(transcript) => vec![unscored(vec![*transcript], rubric)],
            Self::Reports(reports) => {
                reports.into_iter().map(|report| Scorecard::new(report, rubric.clone())).collect()
            }
        }
    }
}

/// Why a file gives no report.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    /// The file has no text.
    #[error("it is empty")]
    Empty,
    /// The JSON does not parse.
    #[error("its JSON is cut short or damaged: {cause} at line {line}")]
    Json {
        /// What the parser met.
        cause: String,
        /// Where, counting from 1.
        line: usize,
    },
    /// A run file without its compression.
    #[error("it is a run file that was decompressed. Compress it again with zstd")]
    Unpacked,
    /// The reports are of other sites than this one.
    #[error("it has no report of {0}")]
    OtherSites(String),
    /// Some other kind of file.
    #[error("it is neither a report nor the transcript of one session")]
    Foreign,
    /// A transcript with no readable verdict.
    #[error("its verdict cannot be read: {0}")]
    Verdict(String),
    /// A report that lacks a part, or contradicts itself.
    #[error("it is not a whole report: {0}")]
    Report(String),
}

/// Reads the text of the file at `path`. `given` overrides what a transcript's name says, and its site
/// picks among reports.
pub fn read(path: &std::path::Path, text: &str, given: &Origin, rubric: &Rubric) -> Result<Outside, Unreadable> {
    if text.trim().is_empty() {
        return Err(Unreadable::Empty);
    }
    // A transcript in prose may quote any JSON that the agent fetched.
    let may_be_reports = json::is_bare(text) || json::has_checks(text) && Origin::named(path).is_none();
    let mut objects = objects(text).peekable();
    let is_report = match may_be_reports.then(|| objects.peek()).flatten() {
        None => false,
        Some(Ok(first)) if first["format"] == "asrs-run" => return Err(Unreadable::Unpacked),
        Some(Ok(first)) => {
            first.get("checks").is_some_and(|checks| first.get("domain").or(checks[0].get("check_id")).is_some())
        }
        // A broken report must not be read as a transcript, because one of its sessions would pass for the verdict.
        Some(Err(_)) => true,
    };
    if !is_report {
        return Transcript::read(path, text, given).map(|transcript| Outside::Transcript(transcript.into()));
    }
    let mut reports: Vec<_> = objects.map(|object| report::read(path, &object?, rubric)).collect::<Result<_, _>>()?;
    if let Some(site) = &given.site {
        reports.retain(|report| report.header.name() == site.name());
        if reports.is_empty() {
            return Err(Unreadable::OtherSites(site.name().to_owned()));
        }
    }
    Ok(Outside::Reports(reports))
}

#[cfg(test)]
mod tests;
