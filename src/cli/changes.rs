//! `asrs changes`: what changed in a run, and why.

use anyhow::ensure;
use rayon::prelude::*;

use super::output::{self, StoreArgs, note, terminal_width};
use super::selection::run_id;
use crate::config::{Rubric, Source};
use crate::judge::changes::{Change, Changes, Headline};
use crate::record::{Entry, Run, Subject};
use crate::report::changes::Digest;
use crate::run::{history, rubric_for};
use crate::store::{EntryId, Store};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run id, or `latest`
    #[arg(default_value = "latest")]
    run: String,
    /// The form of standard output
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    /// A line for each site that changed
    Json,
    /// The body of a request to a Slack incoming webhook
    Slack,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let store = Store::open_existing(&args.store.out)?;
    let run = store.run(&run_id(&store, &args.run)?)?;
    let digest = digest(&store, &run)?;
    match args.format {
        Format::Text => output::Format::Text.print(&digest.text(terminal_width())),
        Format::Markdown => output::Format::Markdown.print(&digest.markdown()),
        Format::Slack => output::Format::Json.print(&digest.slack()),
        Format::Json => {
            if digest.new_sites == digest.sites {
                note(&format!("Run {} has no earlier run to compare with", run.id));
            }
            output::Format::Json.print(&digest.json_lines()?)
        }
    }
}

fn digest(store: &Store, run: &Run) -> anyhow::Result<Digest> {
    let entries = store.entries(&run.id)?;
    ensure!(!entries.is_empty(), "run {} has no sites", run.id);
    let rubric = rubric_for(&entries[0].1.subject, Source { name: "the run's rubric", text: &run.rubric })?;
    let all = entries.par_iter().map(|(place, entry)| changes(store, run, place, entry, &rubric));
    let all: Vec<Option<Changes>> = all.collect::<anyhow::Result<_>>()?;
    let new_sites = all.iter().filter(|changes| changes.is_none()).count();
    let mut changed: Vec<_> = all.into_iter().flatten().filter(|changes| changes.result != Change::Same).collect();
    changed.sort_by(|one, other| {
        let is_measured = |site: &Changes| site.result != Change::Unmeasured;
        let by_size = is_measured(other).cmp(&is_measured(one)).then(other.effect.abs().total_cmp(&one.effect.abs()));
        by_size.then(other.result.cmp(&one.result)).then(other.unmeasured_runs.cmp(&one.unmeasured_runs))
    });
    Ok(Digest { run_id: run.id.clone(), sites: entries.len(), new_sites, changed })
}

/// Nothing for a site that was scored for the first time.
fn changes(
    store: &Store,
    run: &Run,
    place: &EntryId,
    entry: &Entry,
    rubric: &Rubric,
) -> anyhow::Result<Option<Changes>> {
    match history::up_to_date(store, place)? {
        Some(report) => Ok(history::past(store, &report, rubric)?.changes),
        None => Ok(Some(unreported(run, entry))),
    }
}

/// A site that the run has not reported, because it stopped early or is still going.
fn unreported(run: &Run, entry: &Entry) -> Changes {
    let domain = match &entry.subject {
        Subject::Site(site) => site.domain(),
        Subject::Agent { path } => path,
    };
    let generated_at = run.started_at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    Changes {
        domain: domain.to_owned(),
        site: entry.subject.name().to_owned(),
        label: entry.label.clone(),
        result: Change::Unmeasured,
        before: None,
        now: Headline { run_id: run.id.clone(), generated_at, score: None, grade: "N/A".into() },
        effect: 0.0,
        unmeasured_runs: 1,
        causes: Vec::new(),
        notices: vec!["The run is unfinished. To do the rest, run the same command with --resume.".into()],
    }
}
