//! What a [`Report`] holds, and a [`Renderer`] for each output format.

pub mod badge;
pub(crate) mod changes;
mod comparison;
pub mod csv;
mod gate;
mod grid;
pub(crate) mod group;
pub mod html;
mod inline;
mod journey;
pub mod json;
pub mod junit;
mod labels;
pub(crate) mod lineup;
pub mod markdown;
pub(crate) mod safe;
#[cfg(test)]
pub(crate) mod samples;
pub mod sarif;
pub(crate) mod study;
#[cfg(test)]
mod tests;
pub mod text;
mod totals;

// The parts of a report, but for those that a recording holds too.
pub use crate::checks::Evidence;
pub use crate::facts::{Basis, Citation, ProbeGaps};
pub use crate::fixes::{Example, Fix, Specification};
pub use crate::judge::changes::Recheck;
pub use crate::judge::{Diagnostic, Header, OtherTask, Report, Scorecard, Severity};
pub use crate::score::{
    Agreement, CheckResult, Contradiction, Coverage, Interval, MemberAgreement, PassRate, Rollup, Statistics, Status,
};
pub use crate::verdict::{Attribution, Checkpoint, Decision, Label, Reason, ReasonKind, Session, Vote};

/// Renders reports as they come, so that a long list is never held in memory.
pub trait Renderer: Send {
    /// What comes before the first report.
    fn begin(&mut self) -> anyhow::Result<String> {
        Ok(String::new())
    }

    /// The part of the document that can be written once this report is known.
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String>;

    /// The rest of the document.
    fn finish(&mut self) -> anyhow::Result<String> {
        Ok(String::new())
    }
}
