//! Which entry has claimed work that a run does only once.

use rusqlite::OptionalExtension;

use super::{EntryId, Store, StoreError};

impl Store {
    /// Makes an entry the claimant of `name` in its run.
    pub(crate) fn put_claim(&self, id: &EntryId, name: &str) {
        let row = (id.run.clone(), digest(name), id.position);
        self.0.writer.write(move |connection| {
            let sql = "INSERT OR REPLACE INTO claims (run, name, position) VALUES (?, ?, ?)";
            connection.prepare_cached(sql)?.execute(row)?;
            Ok(())
        });
    }

    /// The position of the entry that last claimed `name`.
    pub(crate) fn claimant(&self, run: &str, name: &str) -> Result<Option<u32>, StoreError> {
        self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT position FROM claims WHERE run = ? AND name = ?")?;
            Ok(select.query_row((run, digest(name)), |row| row.get(0)).optional()?)
        })
    }
}

/// A name may hold an address, and claims outlive pruning.
fn digest(name: &str) -> [u8; 32] {
    blake3::hash(name.as_bytes()).into()
}
