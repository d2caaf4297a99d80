//! Runs and their entries.

use std::sync::Arc;

use rusqlite::OptionalExtension;

use super::{EntryId, Store, StoreError};
use crate::record::{Entry, Run};

/// An id that sorts by time, such as `20270102-031500-9f2c1e`.
pub fn new_run_id(now: jiff::Timestamp) -> String {
    format!("{}-{:06x}", now.strftime("%Y%m%d-%H%M%S"), fastrand::u32(..1 << 24))
}

impl Store {
    /// Adds a run with its entries, at positions from 0. `resume_key` lets `--resume` find it.
    pub(crate) fn add_run(&self, run: &Run, resume_key: Option<&str>, entries: Vec<Entry>) {
        let run = run.clone();
        let resume_key = resume_key.map(str::to_owned);
        self.0.writer.write(move |connection| {
            connection.execute(
                "INSERT INTO runs (id, resume_key, started_ms, run) VALUES (?, ?, ?, ?)",
                (&run.id, resume_key, run.started_at.as_millisecond(), serde_json::to_string(&run)?),
            )?;
            let mut insert =
                connection.prepare_cached("INSERT INTO entries (run, position, name, entry) VALUES (?, ?, ?, ?)")?;
            for (position, entry) in (0u32..).zip(&entries) {
                insert.execute((&run.id, position, entry.subject.name(), serde_json::to_string(entry)?))?;
            }
            Ok(())
        });
    }

    pub(crate) fn run(&self, id: &str) -> Result<Arc<Run>, StoreError> {
        self.one_run("SELECT run FROM runs WHERE id = ?", id)?.ok_or_else(|| StoreError::NoSuchRun(id.to_owned()))
    }

    /// The latest run with this key, unless its recordings have been pruned.
    pub(crate) fn resumable(&self, resume_key: &str) -> Result<Option<Arc<Run>>, StoreError> {
        self.one_run("SELECT run FROM runs WHERE resume_key = ? AND NOT pruned ORDER BY rowid DESC LIMIT 1", resume_key)
    }

    fn one_run(&self, sql: &str, key: &str) -> Result<Option<Arc<Run>>, StoreError> {
        self.read(|connection| {
            let json: Option<String> = connection.prepare_cached(sql)?.query_row([key], |row| row.get(0)).optional()?;
            Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
        })
    }

    /// Whether only the run's reports are left.
    pub(crate) fn is_pruned(&self, run: &str) -> Result<bool, StoreError> {
        self.read(|connection| {
            Ok(connection.query_row("SELECT pruned FROM runs WHERE id = ?", [run], |row| row.get(0))?)
        })
    }

    /// Whether the run was begun from a list, however short. Only those can be resumed.
    pub(crate) fn is_list(&self, run: &str) -> Result<bool, StoreError> {
        self.read(|connection| {
            Ok(connection.query_row("SELECT resume_key IS NOT NULL FROM runs WHERE id = ?", [run], |row| row.get(0))?)
        })
    }

    /// A run's entries in the order listed.
    pub(crate) fn entries(&self, run: &str) -> Result<Vec<(EntryId, Entry)>, StoreError> {
        self.read(|connection| {
            let mut select =
                connection.prepare_cached("SELECT position, entry FROM entries WHERE run = ? ORDER BY position")?;
            let rows = select.query_and_then([run], |row| {
                Ok((
                    EntryId { run: run.to_owned(), position: row.get(0)? },
                    serde_json::from_str(&row.get::<_, String>(1)?)?,
                ))
            })?;
            rows.collect()
        })
    }

    /// Dollars spent on a run, with calls that were never answered at their most.
    pub(crate) fn spent(&self, run: &str) -> Result<f64, StoreError> {
        let sql = "SELECT total(spend) FROM entries JOIN jobs ON jobs.entry = entries.id JOIN events ON job = jobs.id WHERE run = ?";
        self.read(|connection| Ok(connection.query_row(sql, [run], |row| row.get(0))?))
    }
}
