//! One row a report, for a spreadsheet.

use std::sync::Arc;

use super::Renderer;
use super::safe::spreadsheet_cell;
use crate::config::Rubric;
use crate::judge::{Report, Scorecard};
use crate::score::round;

/// A header, and a row for each report.
#[derive(Default)]
pub struct Rows {
    /// The first report's rubric, which sets the columns for pillars and checks.
    rubric: Option<Arc<Rubric>>,
}

type Column = (&'static str, fn(&Report) -> Option<String>);

const COLUMNS: &[Column] = &[
    ("site", |report| Some(report.header.name().to_owned())),
    ("label", |report| report.header.label.clone()),
    ("overall_score", |report| report.rollup.overall_score.map(number)),
    ("grade", |report| Some(report.rollup.grade.clone())),
    ("score_low", |report| report.interval().map(|interval| number(interval.low))),
    ("score_high", |report| report.interval().map(|interval| number(interval.high))),
    ("settled", |report| report.rollup.scored.then(|| report.statistics.settled.to_string())),
    ("coverage_percent", |report| Some(number(report.rollup.coverage.percent))),
    ("caps_applied", |report| Some(report.rollup.caps_applied.join(" "))),
    ("complete", |report| Some(report.is_complete().to_string())),
    ("first_fix", |report| report.fixes.first().map(|fix| fix.title.clone())),
    ("usd", |report| report.cost.usd.map(number)),
    ("task", |report| report.header.task.clone()),
    ("panel", |report| report.header.panel.clone()),
    ("rubric_version", |report| Some(report.rubric_version.clone())),
    ("generated_at", |report| Some(report.header.generated_at.clone())),
    ("run_id", |report| Some(report.header.run_id.clone())),
];

/// These follow the pillars and the checks.
const LAST_COLUMNS: &[Column] = &[
    ("models", Report::models),
    ("prompts", |report| report.conditions().prompts),
    ("asrs_version", |report| report.header.asrs_version.clone()),
    ("range_low", |report| report.rollup.score_range.map(|range| number(range.low))),
    ("range_high", |report| report.rollup.score_range.map(|range| number(range.high))),
];

fn number(value: f64) -> String {
    // Adding zero turns a negative zero into zero.
    (round(value, 4) + 0.0).to_string()
}

/// One row, with no cell that a spreadsheet would run.
pub(crate) fn line(cells: impl Iterator<Item = String>) -> anyhow::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells.map(|cell| spreadsheet_cell(&cell)))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn header(rubric: Option<&Rubric>) -> anyhow::Result<String> {
    let pillars = rubric.iter().flat_map(|rubric| rubric.pillar_weights.keys().map(|name| format!("pillar_{name}")));
    let checks = rubric.iter().flat_map(|rubric| rubric.checks.iter().map(|check| check.id.clone()));
    let names = |columns: &'static [Column]| columns.iter().map(|(name, _)| (*name).to_owned());
    line(names(COLUMNS).chain(pillars).chain(checks).chain(names(LAST_COLUMNS)))
}

impl Renderer for Rows {
    fn add(&mut self, Scorecard { report, rubric, .. }: &Scorecard) -> anyhow::Result<String> {
        let header = if self.rubric.is_none() { header(Some(rubric))? } else { String::new() };
        let rubric = self.rubric.get_or_insert_with(|| rubric.clone());
        let pillars = rubric.pillar_weights.keys().map(|name| *report.rollup.pillar_scores.get(name)?);
        let checks = rubric.checks.iter().map(|spec| report.check(&spec.id).filter(|check| check.status.is_tested()));
        let numbers = pillars.chain(checks.map(|check| Some(check?.points))).map(|value| value.map(number));
        let cells = |columns: &'static [Column]| columns.iter().map(|(_, cell)| cell(report));
        let cells = cells(COLUMNS).chain(numbers).chain(cells(LAST_COLUMNS));
        Ok(header + &line(cells.map(Option::unwrap_or_default))?)
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        if self.rubric.is_none() { header(None) } else { Ok(String::new()) }
    }
}
