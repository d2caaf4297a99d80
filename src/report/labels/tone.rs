//! Whether a result is good news, and the sign that says so.

use itertools::Itertools;

use crate::judge::{Scorecard, Severity};
use crate::score::Status;

/// Whether something is good news. Formats turn it into a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(in crate::report) enum Tone {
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
pub(in crate::report) struct Mark {
    pub sign: char,
    pub word: &'static str,
    pub tone: Tone,
}

impl Mark {
    pub const ACCEPTED: Self = Self { sign: '=', word: "accepted as it is", tone: Tone::Neutral };
    pub const OPTIONAL: Self = Self { sign: '○', word: "optional", tone: Tone::Neutral };

    /// Explains the signs among `marks`.
    pub fn legend(marks: impl Iterator<Item = Self>) -> String {
        marks.map(|mark| format!("{} {}", mark.sign, mark.word)).unique().join(" · ")
    }

    pub fn of_status(status: Status) -> Self {
        match status {
            Status::Pass => Self { sign: '✓', word: "pass", tone: Tone::Good },
            Status::Partial => Self { sign: '~', word: "partial", tone: Tone::Fair },
            Status::Fail => Self { sign: '✗', word: "fail", tone: Tone::Poor },
            Status::NotApplicable => Self { sign: '–', word: "not applicable", tone: Tone::Neutral },
            Status::CantTest => Self { sign: '?', word: "not tested", tone: Tone::Neutral },
        }
    }
}

impl Severity {
    pub(in crate::report) fn tone(self) -> Tone {
        match self {
            Self::Error => Tone::Poor,
            Self::Warning => Tone::Fair,
            Self::Info => Tone::Neutral,
        }
    }
}

impl Scorecard {
    /// Neutral when the score's own grade was withheld, as an unrated agent's is.
    pub(in crate::report) fn tone(&self) -> Tone {
        let rollup = &self.report.rollup;
        Tone::of_score(rollup.overall_score.filter(|score| self.rubric.grade(*score) == rollup.grade))
    }
}
