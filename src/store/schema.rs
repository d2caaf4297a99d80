//! The tables, and the steps that bring an older store up to date.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use super::StoreError;

/// Step `n` takes a store from version `n` to `n + 1`. A released step never changes.
const MIGRATIONS: &[&str] = &[FORMAT_1, FORMAT_2];

const FORMAT_1: &str = "
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    resume_key TEXT,
    started_ms INTEGER NOT NULL,
    pruned INTEGER NOT NULL DEFAULT 0,
    run TEXT NOT NULL
);
CREATE INDEX runs_by_key ON runs (resume_key);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    entry TEXT NOT NULL,
    UNIQUE (run, position)
);
CREATE INDEX entries_by_name ON entries (name);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    key TEXT NOT NULL,
    started_at TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX jobs_by_entry ON jobs (entry);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs,
    spend REAL NOT NULL,
    body BLOB,
    event TEXT NOT NULL
);
CREATE INDEX events_by_job ON events (job);
CREATE TABLE bodies (hash BLOB NOT NULL UNIQUE, zstd BLOB NOT NULL);
CREATE TABLE reports (
    entry INTEGER PRIMARY KEY REFERENCES entries,
    generated_at TEXT NOT NULL,
    rubric_version TEXT NOT NULL,
    panel TEXT,
    score REAL,
    grade TEXT NOT NULL,
    usd REAL,
    complete INTEGER NOT NULL,
    zstd BLOB NOT NULL
);
";

const FORMAT_2: &str = "
CREATE TABLE claims (
    run TEXT NOT NULL REFERENCES runs,
    name BLOB NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;

CREATE TABLE monthly_spending (month TEXT PRIMARY KEY, usd REAL NOT NULL) WITHOUT ROWID;
INSERT INTO monthly_spending
    SELECT substr(started_at, 1, 7), total(spend) FROM jobs JOIN events ON job = jobs.id WHERE spend != 0 GROUP BY 1;
CREATE TRIGGER spending_added AFTER INSERT ON events WHEN new.spend != 0 BEGIN
    INSERT INTO monthly_spending SELECT substr(started_at, 1, 7), new.spend FROM jobs WHERE id = new.job
        ON CONFLICT (month) DO UPDATE SET usd = usd + excluded.usd;
END;
-- A recording that is replaced is counted again. One that is pruned was still paid for.
CREATE TRIGGER spending_removed AFTER DELETE ON events WHEN old.spend != 0 BEGIN
    UPDATE monthly_spending SET usd = usd - old.spend WHERE month = (
        SELECT substr(started_at, 1, 7) FROM jobs
        JOIN entries ON entries.id = jobs.entry JOIN runs ON runs.id = entries.run
        WHERE jobs.id = old.job AND NOT pruned
    );
END;
";

/// How long to wait for another process that is writing to the same store.
const BUSY_WAIT: Duration = Duration::from_secs(120);

pub(super) fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(file)?;
    connection.busy_timeout(BUSY_WAIT)?;
    // Full syncs let a stored intent or a finished job outlive a power cut, not only a kill.
    connection.pragma_update(None, "synchronous", "FULL")?;
    Ok(connection)
}

pub(super) fn migrate(connection: &mut Connection) -> Result<(), StoreError> {
    let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let known = MIGRATIONS.len() as u32;
    if found > known {
        return Err(StoreError::Newer { found, known });
    }
    if found < known {
        connection.pragma_update(None, "auto_vacuum", "INCREMENTAL")?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for step in &MIGRATIONS[found as usize..] {
            transaction.execute_batch(step)?;
        }
        transaction.pragma_update(None, "user_version", known)?;
        transaction.commit()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(connection: &Connection, sql: &str) -> Vec<Option<String>> {
        connection.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    #[test]
    fn a_released_store_gets_the_tables_of_a_new_one_and_keeps_its_events() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("old.sqlite");
        std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/stored/1/asrs.sqlite"), &file).unwrap();
        let mut old = connect(&file).unwrap();
        let mut new = connect(&folder.path().join("new.sqlite")).unwrap();
        let events = column(&old, "SELECT event FROM events");
        migrate(&mut old).unwrap();
        migrate(&mut new).unwrap();
        let tables = "SELECT sql FROM sqlite_schema ORDER BY name";
        assert_eq!(column(&old, tables), column(&new, tables));
        assert!(!events.is_empty());
        assert_eq!(column(&old, "SELECT event FROM events"), events);
        // A second opening has nothing to do.
        migrate(&mut old).unwrap();
    }
}
