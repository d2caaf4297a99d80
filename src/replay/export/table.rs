//! One row a session.

use itertools::Itertools;

use crate::judge::Report;
use crate::report::csv::line;
use crate::verdict::{Checkpoint, Session};

const CONTEXT: [&str; 5] = ["run_id", "site", "label", "generated_at", "task"];

/// These come last, after the checkpoints.
const LAST: [&str; 8] =
    ["model", "prompts", "asrs_version", "comparison_id", "reread_of", "reused_from", "steps", "unverified"];

type Column = (&'static str, fn(&Session) -> String);

const COLUMNS: &[Column] = &[
    ("member", |session| session.model.clone()),
    ("trial", |session| session.trial.to_string()),
    ("attribution", |session| session.attribution.to_string()),
    ("attribution_reason", |session| session.attribution_reason.clone()),
    ("self_reported", |session| session.self_reported.to_string()),
    ("unsupported", |session| session.unsupported.iter().join(" ")),
    ("blockers", |session| session.blockers.join(" | ")),
    ("trust_events", |session| session.trust_events.join(" | ")),
    ("notes", |session| session.notes.clone()),
    ("input_tokens", |session| session.cost.tokens.input.to_string()),
    ("cache_read_tokens", |session| session.cost.tokens.cache_read.to_string()),
    ("cache_write_tokens", |session| session.cost.tokens.cache_write.to_string()),
    ("output_tokens", |session| session.cost.tokens.output.to_string()),
    ("usd", |session| session.cost.usd.iter().join("")),
];

/// The row of headings.
pub fn header() -> anyhow::Result<String> {
    let names = CONTEXT.into_iter().chain(COLUMNS.iter().map(|(name, _)| *name)).chain(Checkpoint::ALL.map(Into::into));
    line(names.chain(LAST).map(str::to_owned))
}

/// A checkpoint's cell is empty when the session does not count for it, so a column's mean is the pass rate.
pub fn rows(report: &Report) -> anyhow::Result<String> {
    let header = &report.header;
    let row = |(_, task, session): (usize, &str, &Session)| {
        let context =
            [&header.run_id, header.name(), header.label.as_deref().unwrap_or_default(), &header.generated_at, task];
        let results = Checkpoint::ALL.map(|checkpoint| session.result(checkpoint).map(u8::from).iter().join(""));
        let cells =
            context.map(str::to_owned).into_iter().chain(COLUMNS.iter().map(|(_, cell)| cell(session))).chain(results);
        let conditions = report.conditions();
        let model = conditions.model_of(&session.model).map(str::to_owned);
        let provenance = [model, conditions.prompts, header.asrs_version.clone(), header.comparison_id.clone()];
        let details = [
            session.reread_of.iter().join(""),
            session.reused_from.iter().join(""),
            session.steps.iter().join(""),
            session.unverified.iter().join(" "),
        ];
        line(cells.chain(provenance.map(Option::unwrap_or_default)).chain(details))
    };
    report.sessions().map(row).collect()
}
