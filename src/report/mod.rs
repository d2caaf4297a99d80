//! Renders a [`Report`](crate::judge::Report) in each output format.

pub mod badge;
pub mod changes;
mod comparison;
pub mod csv;
mod gate;
mod grid;
pub mod group;
pub mod html;
mod inline;
mod journey;
pub mod json;
pub mod junit;
mod labels;
pub mod lineup;
pub mod markdown;
pub mod safe;
#[cfg(test)]
pub(crate) mod samples;
pub mod sarif;
pub mod study;
#[cfg(test)]
mod tests;
pub mod text;
mod totals;

use crate::judge::Scorecard;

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
