//! The pages that a run saves beside its store.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Context;
use walkdir::WalkDir;

use super::{TREND_RUNS, note, printable};
use crate::judge::Scorecard;
use crate::report::{Renderer, html};
use crate::store::Store;

const FOLDER: &str = "reports";
/// Well under what any file system allows.
const LONGEST_STEM: usize = 80;

/// Saves a scorecard for each report, and a leaderboard that links to them.
pub struct Pages {
    store: Store,
    folder: PathBuf,
    board: html::Leaderboard,
    files: HashSet<String>,
}

impl Pages {
    pub fn new(store: &Store, run_id: &str) -> Self {
        let folder = store.folder().join(FOLDER).join(run_id);
        Self { store: store.clone(), folder, board: html::Leaderboard::default(), files: HashSet::new() }
    }

    /// Saves one scorecard. Fill `card.steps` for its session viewer.
    pub fn add(&mut self, card: &Scorecard) -> anyhow::Result<()> {
        let file = self.unused_file(card.report.header.name());
        self.save(&file, &html::Card.add(card)?)?;
        self.board.add(card, self.store.past(&card.report, TREND_RUNS)?, file);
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

    /// A path that needs no escaping, on disk or in a link.
    fn unused_file(&mut self, name: &str) -> String {
        let tame = |letter: char| if letter.is_ascii_alphanumeric() || letter == '.' { letter } else { '-' };
        let mut stem: String = name.to_ascii_lowercase().chars().map(tame).take(LONGEST_STEM).collect();
        if !self.files.insert(stem.clone()) {
            stem = format!("{stem}_{}", self.files.len());
            self.files.insert(stem.clone());
        }
        format!("sites/{stem}.html")
    }

    fn save(&self, file: &str, page: &str) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(file);
        // Only the first save needs to make the folders.
        let folder = if self.files.len() <= 1 { std::fs::create_dir_all(self.folder.join("sites")) } else { Ok(()) };
        let saved = folder.and_then(|()| std::fs::write(&path, printable(page).as_bytes()));
        saved.with_context(|| format!("cannot save {}", path.display()))?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests;
