//! The recordings of a site from earlier runs, which `--reuse` may take sessions from.

use std::sync::Arc;

use super::{Detail, EntryId, Store, StoreError};
use crate::record::{Entry, Recording, Run};

/// An entry of a run in the store.
#[derive(Clone)]
pub(crate) struct StoredEntry {
    pub run: Arc<Run>,
    pub id: EntryId,
    pub entry: Entry,
}

impl StoredEntry {
    pub fn recording(&self, store: &Store, detail: &Detail) -> Result<Recording, StoreError> {
        store.recording_in(detail, &self.run, &self.id, &self.entry)
    }
}

impl Store {
    /// The latest entries of this name, newest first, from other runs with a panel whose recordings are still kept.
    pub(crate) fn earlier_entries(
        &self,
        name: &str,
        own_run: &str,
        limit: u32,
    ) -> Result<Vec<StoredEntry>, StoreError> {
        self.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT runs.run, position, entry FROM entries JOIN runs ON runs.id = entries.run
                 WHERE name = ? AND runs.id != ? AND NOT pruned AND runs.run ->> '$.panel' NOT NULL
                 ORDER BY entries.id DESC LIMIT ?",
            )?;
            let rows = select.query_and_then((name, own_run, limit), |row| {
                let run: Arc<Run> = serde_json::from_str(&row.get::<_, String>(0)?)?;
                let id = EntryId { run: run.id.clone(), position: row.get(1)? };
                Ok(StoredEntry { run, id, entry: serde_json::from_str(&row.get::<_, String>(2)?)? })
            })?;
            rows.collect()
        })
    }
}
