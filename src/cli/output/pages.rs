//! The pages that a run saves beside its store.

use std::path::PathBuf;

use super::note;
use crate::report::{Document, Scorecard, text};
use crate::store::Store;

/// Saves a scorecard for each report.
pub struct Pages {
    folder: PathBuf,
}

impl Pages {
    pub fn new(store: &Store, run_id: &str) -> Self {
        Self { folder: store.folder().join("reports").join(run_id) }
    }

    /// Saves one scorecard. Fill `card.steps` for its session viewer.
    pub fn add(&mut self, card: &Scorecard) -> anyhow::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let file = self.folder.join(format!("{}.txt", blake3::hash(card.report.header.name().as_bytes())));
        Ok(std::fs::write(file, text::Card { width: None }.add(card)?)?)
    }

    /// Prints the path on standard error.
    pub fn finish(self) -> anyhow::Result<()> {
        note(&format!("Saved {}", self.folder.display()));
        Ok(())
    }
}
