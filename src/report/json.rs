//! The report as data.

use super::Renderer;
use crate::judge::Scorecard;

/// An indented report.
pub struct Indented;

/// One report a line.
pub struct Lines;

impl Renderer for Indented {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        Ok(serde_json::to_string_pretty(&card.report)? + "\n")
    }
}

impl Renderer for Lines {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        Ok(serde_json::to_string(&card.report)? + "\n")
    }
}
