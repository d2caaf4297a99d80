//! `asrs compare`: two runs, or two or more sites, side by side.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use itertools::Itertools;

use super::files::read_labels;
use super::output::{Format, OutputArgs, terminal_width};
use super::selection::{Selection, rubric_of};
use super::study;
use crate::config::Rubric;
use crate::judge::comparison::Comparisons;
use crate::report::lineup::Lineup;
use crate::report::{html, markdown, text};
use crate::store::Store;

/// The unmatched sites that a notice names.
const NAMES_SHOWN: usize = 20;

pub(super) const WRONG_FORMAT: &str = "a comparison cannot take that format. Use --format text, json, html or markdown";

/// Show two runs, two or more sites, or the members of a panel side by side
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A site (its latest report), a run id or `latest`, SITE@RUN_ID, a run file, or a file from --format json
    a: String,
    /// What to compare it with. Without any, the last two reports of site A are compared
    #[arg(value_name = "B")]
    others: Vec<String>,
    /// Compare the panel's members over the whole list, within run A or between A and B
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = ["member"])]
    by: Option<String>,
    /// Give each member's and the auditor's agreement with the labels in this CSV file
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let store = || Ok(Store::open_existing(&args.output.store.out)?);
    if args.by.is_some() || args.labels.is_some() {
        let labels = args.labels.as_deref().map(read_labels).transpose()?;
        let runs: Vec<_> =
            [&args.a].into_iter().chain(&args.others).map(|name| Selection::named(name, store)).try_collect()?;
        return study::print(&runs, args.by.is_some(), labels.as_ref(), args.output.format);
    }
    let [a, b] = match &args.others[..] {
        [] => Selection::last_two(&args.a, &store()?)?,
        [b] => [Selection::named(&args.a, store)?, Selection::named(b, store)?],
        _ => return several(args),
    };
    let rubric = a.reports().next().transpose()?.and_then(|report| rubric_of(&report, store().ok().as_ref()));
    let all = if a.count() == 1 && b.count() == 1 { pair(&a, &b, rubric)? } else { site_by_site(&a, &b, rubric)? };
    let format = args.output.format;
    format.print(&match format {
        Format::Text => text::comparisons(&all, terminal_width()),
        Format::Json => serde_json::to_string_pretty(&all)? + "\n",
        Format::Html => html::comparisons(&all)?,
        Format::Markdown => markdown::comparisons(&all),
        _ => bail!(WRONG_FORMAT),
    })
}

/// Three or more reports, in one table. As JSON, the first is compared with each of the others.
fn several(args: &Args) -> anyhow::Result<()> {
    let store = || Ok(Store::open_existing(&args.output.store.out)?);
    let mut reports = Vec::new();
    for name in [&args.a].into_iter().chain(&args.others) {
        let selection = Selection::named(name, store)?;
        ensure!(
            selection.count() == 1,
            "{name} has several reports. To compare more than two, name each as SITE or SITE@RUN_ID"
        );
        reports.extend(selection.reports().next().transpose()?);
    }
    let rubric = rubric_of(&reports[0], store().ok().as_ref());
    let mut all = Comparisons::under(rubric);
    for other in &reports[1..] {
        all.add(&reports[0], other)?;
    }
    let lineup = Lineup::new(&reports.iter().collect_vec());
    let format = args.output.format;
    format.print(&match format {
        Format::Text => text::lineup(&lineup, terminal_width()),
        Format::Json => serde_json::to_string_pretty(&all)? + "\n",
        Format::Html => html::lineup(&lineup)?,
        Format::Markdown => markdown::lineup(&lineup),
        _ => bail!(WRONG_FORMAT),
    })
}

fn pair(a: &Selection, b: &Selection, rubric: Option<Rubric>) -> anyhow::Result<Comparisons> {
    let mut all = Comparisons::under(rubric);
    for (a, b) in a.reports().zip(b.reports()) {
        all.add(&a?, &b?)?;
    }
    Ok(all)
}

/// Compares the sites that both have, and leaves out those that did not change.
fn site_by_site(a: &Selection, b: &Selection, rubric: Option<Rubric>) -> anyhow::Result<Comparisons> {
    let mut all = Comparisons::under(rubric);
    for report in a.reports() {
        let report = report?;
        if let Some(other) = b.counterpart(&report)? {
            all.add(&report, &other)?;
        }
    }
    let paired = all.comparisons.len();
    ensure!(paired > 0, "A and B have no site in common. To compare two different sites, write each as SITE@RUN_ID");
    all.comparisons.retain(|comparison| !comparison.is_same());
    all.notices.insert(format!("Sites in both: {paired}. Sites that differ: {}.", all.comparisons.len()));
    for (letter, own, other) in [("A", a, b), ("B", b, a)] {
        let alone = own.names_not_in(other).collect_vec();
        let more =
            if alone.len() > NAMES_SHOWN { format!(" and {} more", alone.len() - NAMES_SHOWN) } else { String::new() };
        let names = alone.iter().take(NAMES_SHOWN).join(", ");
        all.notices.extend((!alone.is_empty()).then(|| format!("Only in {letter}: {names}{more}.")));
    }
    Ok(all)
}
