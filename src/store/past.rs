//! The earlier results that a report can be compared with, and those of a period.

use itertools::Itertools;
use jiff::civil::Date;

use super::{EntryId, Store, StoreError, Summary, entry_id};
use crate::config::rubric::PARTIAL_MARK;
use crate::judge::Header;
use crate::record::Entry;

/// The summaries that are read at once. Most comparisons need only the first few.
const PAGE: u32 = 16;

impl Store {
    /// The same subject's reports from runs before the header's own, newest first, read as they are needed.
    ///
    /// A run that reread another's sessions did not visit the site, and is history only to its like. So is a
    /// run that scored only some checks.
    pub(crate) fn earlier<'a>(&'a self, header: &'a Header) -> impl Iterator<Item = Result<Summary, StoreError>> + 'a {
        const CLAUSES: &str = "WHERE name = ?1 AND generated_at <= ?2
            AND NOT EXISTS (SELECT 1 FROM runs AS own WHERE own.id = ?3 AND own.rowid <= runs.rowid)
            AND (instr(rubric_version, ?7) = 0 OR ?8)
            AND (?4 OR runs.run ->> '$.parent' IS NULL)
            ORDER BY entries.id DESC LIMIT ?5 OFFSET ?6";
        let mut next_offset = Some(0);
        let pages = std::iter::from_fn(move || {
            let offset = next_offset?;
            let is_partial = header.conditions.as_ref().is_some_and(|it| it.rubric.contains(PARTIAL_MARK));
            let is_rereading = header.parent_run_id.is_some();
            let page = self.summaries(
                CLAUSES,
                (
                    header.name(),
                    &header.generated_at,
                    &header.run_id,
                    is_rereading,
                    PAGE,
                    offset,
                    PARTIAL_MARK,
                    is_partial,
                ),
            );
            next_offset = page.as_ref().is_ok_and(|page| page.len() == PAGE as usize).then_some(offset + PAGE);
            Some(page)
        });
        pages.flatten_ok()
    }

    /// Whether any run has reported the subject with this name.
    pub(crate) fn has_report_of(&self, name: &str) -> Result<bool, StoreError> {
        let sql = "SELECT 1 FROM entries JOIN reports ON reports.entry = entries.id WHERE name = ?";
        self.read(|connection| Ok(connection.prepare_cached(sql)?.exists([name])?))
    }

    /// The entry at `place`.
    pub(crate) fn entry(&self, place: &EntryId) -> Result<Entry, StoreError> {
        self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT entry FROM entries WHERE id = ?")?;
            let json: String = select.query_row([entry_id(connection, place)?], |row| row.get(0))?;
            Ok(serde_json::from_str(&json)?)
        })
    }
}

/// Oldest first. A run that reread another, or scored only some checks, says nothing of how a site stood.
const IN_PERIOD: &str = "substr(generated_at, 1, 10) BETWEEN ?2 AND ?3 AND runs.run ->> '$.parent' IS NULL
    AND instr(rubric_version, ?4) = 0 ORDER BY generated_at, entries.id";

impl Store {
    /// The reports that were made for a group on the days from `from` to `to`.
    pub(crate) fn group_summaries(&self, group: &str, from: Date, to: Date) -> Result<Vec<Summary>, StoreError> {
        let clauses = format!("WHERE entries.entry ->> '$.group' = ?1 AND {IN_PERIOD}");
        self.summaries(&clauses, (group, from.to_string(), to.to_string(), PARTIAL_MARK))
    }

    /// A site's reports on the days from `from` to `to`.
    pub(crate) fn site_summaries(&self, site: &str, from: Date, to: Date) -> Result<Vec<Summary>, StoreError> {
        self.summaries(
            &format!("WHERE name = ?1 AND {IN_PERIOD}"),
            (site, from.to_string(), to.to_string(), PARTIAL_MARK),
        )
    }

    /// A subject's latest reports, newest first, but for those that scored only some checks.
    pub(crate) fn whole_history(&self, name: &str, limit: u32) -> Result<Vec<Summary>, StoreError> {
        let clauses = "WHERE name = ? AND instr(rubric_version, ?) = 0 ORDER BY started_ms DESC, position LIMIT ?";
        self.summaries(clauses, (name, PARTIAL_MARK, limit))
    }

    /// The names of all groups, in order.
    pub(crate) fn groups(&self) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT DISTINCT entry ->> '$.group' AS found FROM entries WHERE found NOT NULL ORDER BY found";
        self.read(|connection| {
            Ok(connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }
}
