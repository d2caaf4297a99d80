//! Reports over time. They outlive the recordings that they came from.

use rusqlite::{OptionalExtension, Params};
use serde::Serialize;

use super::packing::{pack, unpack};
use super::{EntryId, Store, StoreError, entry_id};
use crate::judge::Report;
use crate::record::{Conditions, Entry, Run};

/// The headline of a stored report.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub run_id: String,
    #[serde(skip)]
    pub position: u32,
    pub site: String,
    pub generated_at: String,
    pub rubric_version: String,
    /// Absent for a static run.
    pub panel: Option<String>,
    pub overall_score: Option<f64>,
    pub grade: String,
    pub usd: Option<f64>,
    /// Scored, with no job left `harness_failed`.
    pub complete: bool,
    /// Reports that share this id are comparable.
    pub comparison_id: String,
}

impl Summary {
    pub fn place(&self) -> EntryId {
        EntryId { run: self.run_id.clone(), position: self.position }
    }
}

impl Store {
    /// Keeps an entry's report, in place of any earlier one.
    pub(crate) fn put_report(&self, id: &EntryId, report: &Report) -> Result<(), StoreError> {
        let id = id.clone();
        let packed = pack(&serde_json::to_vec(report)?)?;
        let complete = report.is_complete();
        let header = report.header.clone();
        let score = report.rollup.overall_score;
        let grade = report.rollup.grade.clone();
        let usd = report.cost.usd;
        let version = report.rubric_version.clone();
        self.0.writer.write(move |connection| {
            let mut insert =
                connection.prepare_cached("INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            insert.execute((
                entry_id(connection, &id)?,
                header.generated_at,
                version,
                header.panel,
                score,
                grade,
                usd,
                complete,
                packed,
            ))?;
            Ok(())
        });
        Ok(())
    }

    /// The report as it was when the run ended.
    pub(crate) fn report(&self, id: &EntryId) -> Result<Option<Report>, StoreError> {
        self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT zstd FROM reports WHERE entry = ?")?;
            let packed: Option<Vec<u8>> = select.query_row([entry_id(connection, id)?], |row| row.get(0)).optional()?;
            packed
                .map(|packed| Ok(serde_json::from_slice::<Report>(&unpack(&packed)?)?.with_worded_fixes()))
                .transpose()
        })
    }

    /// The latest reports, newest run first, of one subject or of all.
    pub(crate) fn history(&self, name: Option<&str>, limit: u32) -> Result<Vec<Summary>, StoreError> {
        match name {
            Some(name) => self.summaries("WHERE name = ? ORDER BY started_ms DESC, position LIMIT ?", (name, limit)),
            None => self.summaries("ORDER BY started_ms DESC, position LIMIT ?", [limit]),
        }
    }

    /// The reports of one run, in the order listed.
    pub(crate) fn run_summaries(&self, run: &str) -> Result<Vec<Summary>, StoreError> {
        self.summaries("WHERE runs.id = ? ORDER BY position", [run])
    }

    /// The latest runs' ids, newest first, each with its number of entries.
    pub(crate) fn latest_runs(&self, limit: u32) -> Result<Vec<(String, u32)>, StoreError> {
        let sql = "SELECT id, (SELECT count(*) FROM entries WHERE entries.run = runs.id) FROM runs ORDER BY started_ms DESC LIMIT ?";
        self.read(|connection| {
            Ok(connection
                .prepare(sql)?
                .query_map([limit], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect::<Result<_, _>>()?)
        })
    }

    pub(super) fn summaries(&self, clauses: &str, parameters: impl Params) -> Result<Vec<Summary>, StoreError> {
        let sql = format!(
            "SELECT runs.id, position, name, generated_at, rubric_version, panel, score, grade, usd, complete,
                 runs.run, entries.entry
             FROM reports JOIN entries ON entries.id = reports.entry JOIN runs ON runs.id = entries.run {clauses}"
        );
        self.read(|connection| {
            let mut select = connection.prepare_cached(&sql)?;
            let rows = select.query_and_then(parameters, |row| {
                let run: Run = serde_json::from_str(&row.get::<_, String>(10)?)?;
                let entry: Entry = serde_json::from_str(&row.get::<_, String>(11)?)?;
                let rubric_version: String = row.get(4)?;
                Ok(Summary {
                    run_id: row.get(0)?,
                    position: row.get(1)?,
                    site: row.get(2)?,
                    generated_at: row.get(3)?,
                    comparison_id: Conditions::of(&run, &entry, &rubric_version).id(),
                    rubric_version,
                    panel: row.get(5)?,
                    overall_score: row.get(6)?,
                    grade: row.get(7)?,
                    usd: row.get(8)?,
                    complete: row.get(9)?,
                })
            })?;
            rows.collect()
        })
    }
}
