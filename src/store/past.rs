//! The earlier results that a report can be compared with.

use super::{Store, StoreError};
use crate::judge::comparison::Past;
use crate::report::Report;

/// A run's members with their models. A price may change without changing what is measured.
fn members(run: &str) -> String {
    format!(
        "SELECT json_group_array(value ->> 'id' || ' ' || ifnull(value ->> 'model', '')) FROM json_each({run}, '$.panel.members')"
    )
}

impl Store {
    /// Up to `limit` scores of the same subject, task, rubric version and panel, from runs before the
    /// report's own.
    pub fn past(&self, report: &Report, limit: u32) -> Result<Past, StoreError> {
        let header = &report.header;
        let clauses = format!(
            "WHERE name = ?1 AND rubric_version = ?2 AND panel IS ?3 AND entries.entry ->> '$.tasks[0]' IS ?4
             AND score NOT NULL AND complete >= ?8 AND generated_at <= ?5 AND NOT EXISTS (
                 SELECT 1 FROM runs AS own WHERE own.id = ?6
                 AND (own.rowid <= runs.rowid OR (?3 NOT NULL AND ({}) != ({})))
             ) ORDER BY entries.id DESC LIMIT ?7",
            members("own.run"),
            members("runs.run"),
        );
        let (name, version) = (header.name(), &report.rubric_version);
        let find = |limit: u32, complete: bool| {
            self.summaries(
                &clauses,
                (name, version, &header.panel, &header.task, &header.generated_at, &header.run_id, limit, complete),
            )
        };
        let earlier = find(limit, false)?;
        // Comparing with a night of outage would hide a regression for good.
        let whole = if earlier.first().is_some_and(|last| !last.complete) { find(1, true)? } else { Vec::new() };
        Ok(Past {
            scores: earlier.iter().rev().filter_map(|summary| summary.overall_score).collect(),
            last: whole.first().or(earlier.first()).map(|last| self.report(&last.place())).transpose()?.flatten(),
        })
    }
}
