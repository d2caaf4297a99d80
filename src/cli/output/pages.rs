//! The pages that a run saves beside its store.

use std::path::PathBuf;

use anyhow::Context;
use walkdir::WalkDir;

use super::{note, printable};
use crate::judge::Scorecard;
use crate::report::html;
use crate::store::Store;

const FOLDER: &str = "reports";

/// Saves a scorecard for each report, and a leaderboard that links to them.
pub struct Pages {
    folder: PathBuf,
    board: html::Leaderboard,
}

impl Pages {
    pub fn new(store: &Store, run_id: &str) -> Self {
        let folder = store.folder().join(FOLDER).join(run_id);
        Self { folder, board: html::Leaderboard::default() }
    }

    /// Saves one scorecard. Fill `card.steps` for its session viewer.
    pub fn add(&mut self, card: &Scorecard) -> anyhow::Result<()> {
        let file = |slug: &str| format!("sites/{slug}.html");
        let slug = self.board.add(card, file);
        self.save(&file(&slug), &html::saved_card(card)?)?;
        Ok(())
    }

    /// Saves the leaderboard, and prints its path on standard error.
    pub fn finish(mut self) -> anyhow::Result<()> {
        let page = self.board.page()?;
        note(&format!("Leaderboard and scorecards: {}", self.save("index.html", &page)?.display()));
        Ok(())
    }

    /// Deletes the pages of the runs whose recordings have been pruned, and returns their size in bytes.
    pub fn prune(store: &Store) -> anyhow::Result<u64> {
        let mut freed = 0;
        for (run, _) in store.latest_runs(u32::MAX)? {
            let folder = store.folder().join(FOLDER).join(&run);
            if folder.is_dir() && store.is_pruned(&run)? {
                let files = WalkDir::new(&folder).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
                freed += files.map(|file| file.len()).sum::<u64>();
                std::fs::remove_dir_all(&folder).with_context(|| format!("cannot delete {}", folder.display()))?;
            }
        }
        Ok(freed)
    }

    fn save(&self, file: &str, page: &str) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(file);
        let folder = std::fs::create_dir_all(self.folder.join("sites"));
        let saved = folder.and_then(|()| std::fs::write(&path, printable(page).as_bytes()));
        saved.with_context(|| format!("cannot save {}", path.display()))?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod viewer;
