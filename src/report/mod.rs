//! One [`Report`], and small renderers of it.

pub mod json;
mod model;
pub mod safe;
mod tally;
pub mod text;
mod words;

pub use model::*;

/// Renders reports as they come, so that a long list is never held in memory.
pub trait Document: Send {
    /// The part of the document that can be written once this report is known.
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String>;

    /// The rest of the document.
    fn finish(&mut self) -> anyhow::Result<String> {
        Ok(String::new())
    }
}
