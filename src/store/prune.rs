//! Freeing old recordings, in steps small enough for the room that the disk has left.

use std::path::Path;

use rusqlite::Connection;

use super::space::{self, database_bytes};
use super::{FILE_NAME, Store, StoreError};

/// The room that deleting one row or moving one page may take in the journal, with plenty to spare.
const BYTES_PER_ROW: u64 = 32 << 10;
const MOST_ROWS_AT_ONCE: u64 = 50_000;

/// Each takes the most rows to delete. They also finish the work of a pruning that was cut short.
const DELETIONS: [&str; 3] = [
    "DELETE FROM events WHERE id IN (
        SELECT events.id FROM jobs CROSS JOIN entries ON entries.id = jobs.entry
        CROSS JOIN runs ON runs.id = entries.run CROSS JOIN events ON events.job = jobs.id WHERE pruned LIMIT ?)",
    "DELETE FROM jobs WHERE id IN (
        SELECT jobs.id FROM jobs CROSS JOIN entries ON entries.id = jobs.entry
        CROSS JOIN runs ON runs.id = entries.run WHERE pruned LIMIT ?)",
    "DELETE FROM bodies WHERE rowid IN (
        SELECT rowid FROM bodies WHERE hash NOT IN (SELECT body FROM events WHERE body IS NOT NULL) LIMIT ?)",
];

/// What pruning removed.
#[derive(Debug, PartialEq, Eq)]
pub struct Pruned {
    /// The runs whose recordings went.
    pub runs: usize,
    /// How much smaller the database is.
    pub bytes: u64,
}

impl Store {
    /// Like [`Self::open_existing`], but gives up the store's reserve first, so that it works on a full disk.
    pub(crate) fn open_for_pruning(folder: &Path) -> Result<Self, StoreError> {
        if folder.join(FILE_NAME).exists() {
            space::release_reserve(folder)?;
        }
        Self::open_existing(folder)
    }

    /// Deletes the recordings of runs begun before `cutoff`, and keeps their reports. A list that
    /// another process is working on is left alone.
    pub(crate) fn prune(&self, cutoff: jiff::Timestamp) -> Result<Pruned, StoreError> {
        let pruned = self.read(|connection| {
            connection.pragma_update(None, "temp_store", "MEMORY")?;
            checkpoint(connection, "PASSIVE")?;
            let before = database_bytes(connection)?;
            let runs = self.mark_pruned(connection, cutoff)?;
            for deletion in DELETIONS {
                while connection.execute(deletion, [self.rows_at_once()])? > 0 {
                    self.shrink(connection)?;
                }
            }
            self.shrink(connection)?;
            checkpoint(connection, "TRUNCATE")?;
            Ok(Pruned { runs, bytes: before.saturating_sub(database_bytes(connection)?) })
        })?;
        space::keep_reserve(self.folder());
        Ok(pruned)
    }

    fn mark_pruned(&self, connection: &Connection, cutoff: jiff::Timestamp) -> Result<usize, StoreError> {
        let mut select = connection.prepare("SELECT id, resume_key FROM runs WHERE started_ms < ? AND NOT pruned")?;
        let old = select.query_map([cutoff.as_millisecond()], |row| row.try_into())?;
        let mut marked = 0;
        for (id, resume_key) in old.collect::<Result<Vec<(String, Option<String>)>, _>>()? {
            let _lock = match resume_key.map(|key| self.lock(&key)).transpose() {
                Err(StoreError::Busy) => continue,
                other => other?,
            };
            marked += connection.execute("UPDATE runs SET pruned = 1 WHERE id = ?", [&id])?;
            checkpoint(connection, "PASSIVE")?;
        }
        Ok(marked)
    }

    /// Gives the database's free pages back to the disk.
    fn shrink(&self, connection: &Connection) -> Result<(), StoreError> {
        loop {
            checkpoint(connection, "PASSIVE")?;
            let mut vacuum = connection.prepare(&format!("PRAGMA incremental_vacuum({})", self.rows_at_once()))?;
            // The pragma gives one row for each page that it frees.
            if vacuum.query_map([], |_| Ok(()))?.try_fold(0, |freed, page| page.map(|()| freed + 1))? == 0 {
                return Ok(());
            }
        }
    }

    fn rows_at_once(&self) -> u32 {
        (space::free_bytes(self.folder()) / BYTES_PER_ROW).clamp(4, MOST_ROWS_AT_ONCE) as u32
    }
}

/// Moves the journal's pages into the database, so that the next step writes over them.
fn checkpoint(connection: &Connection, mode: &str) -> rusqlite::Result<()> {
    connection.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |_| Ok(()))
}
