//! `asrs report`: one group over a period, with its competitors, and nothing of any other group.

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::output::{Format, OutputArgs, terminal_width};
use super::selection::rubric_of;
use crate::judge::changes::Headline;
use crate::record::Site;
use crate::report::group::{GroupReport, GroupSite};
use crate::report::{html, markdown, text};
use crate::run::history;
use crate::store::{Store, Summary};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The group, as the project file names it
    #[arg(long, value_name = "NAME")]
    group: String,
    /// The period's first day, such as 2027-01-01, or its length, such as 30d
    #[arg(long, value_name = "DATE|AGE", default_value = "30d", value_parser = start)]
    since: Start,
    /// The period's last day [default: today, in UTC]
    #[arg(long, value_name = "DATE")]
    until: Option<Date>,
    /// A scored site to show beside the group's own, with no label and no fixes. It can be repeated
    #[arg(long, value_name = "SITE", value_delimiter = ',')]
    competitor: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, Debug)]
enum Start {
    On(Date),
    DaysBefore(i64),
}

fn start(text: &str) -> Result<Start, &'static str> {
    const LONGEST_DAYS: u64 = 36_500;
    let days = || humantime::parse_duration(text).ok().map(|age| (age.as_secs() / 86_400).min(LONGEST_DAYS) as i64);
    text.parse()
        .ok()
        .map(Start::On)
        .or_else(|| days().map(Start::DaysBefore))
        .ok_or("give a date such as 2027-01-01, or a length such as 30d")
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let report = gather(args, &Store::open_existing(&args.output.store.out)?)?;
    let format = args.output.format;
    format.print(&match format {
        Format::Text => text::group(&report, terminal_width()),
        Format::Json => serde_json::to_string_pretty(&report)? + "\n",
        Format::Html => html::group(&report)?,
        Format::Markdown => markdown::group(&report),
        _ => bail!("a group's report cannot take that format. Use --format html, markdown, text or json"),
    })
}

fn gather(args: &Args, store: &Store) -> anyhow::Result<GroupReport> {
    let to = args.until.unwrap_or_else(|| TimeZone::UTC.to_datetime(Timestamp::now()).date());
    let from = match args.since {
        Start::On(day) => day,
        Start::DaysBefore(days) => to.saturating_sub(days.days()),
    };
    ensure!(from <= to, "the period begins on {from}, after it ends on {to}");
    let competitors: Vec<Site> =
        args.competitor.iter().map(|site| site.parse()).try_collect().context("--competitor")?;
    let competitors = competitors.iter().map(Site::name).unique().collect_vec();

    let in_group = store.group_summaries(&args.group, from, to)?;
    let own = in_group.iter().map(|summary| summary.site.as_str()).unique().filter(|site| !competitors.contains(site));
    let mut sites = Vec::new();
    let mut own_conditions = None;
    for name in own {
        let runs = comparable(in_group.iter().filter(|summary| summary.site == name).cloned().collect(), None);
        own_conditions = own_conditions.or(runs.last().map(|run| run.comparison_id.clone()));
        sites.push(group_site(store, &runs, false)?);
    }
    if sites.is_empty() {
        let groups = store.groups()?;
        let known = if groups.is_empty() {
            "No run has a group: set `group` in the project file".to_owned()
        } else {
            format!("The groups are {}", groups.join(", "))
        };
        bail!("group {:?} has no report of its own from {from} to {to}. {known}", args.group);
    }
    for name in competitors {
        let runs = comparable(store.site_summaries(name, from, to)?, own_conditions.as_ref());
        ensure!(
            !runs.is_empty(),
            "{name} was not scored from {from} to {to}. Add it to the list, or run `asrs score {name}`"
        );
        sites.push(group_site(store, &runs, true)?);
    }
    Ok(GroupReport { group: args.group.clone(), from, to, sites })
}

/// The runs that were measured as `preferred` says, if there are any, and otherwise as the last run was.
fn comparable(mut runs: Vec<Summary>, preferred: Option<&String>) -> Vec<Summary> {
    let preferred = preferred.filter(|id| runs.iter().any(|run| run.comparison_id == **id));
    let id = preferred.or(runs.last().map(|run| &run.comparison_id)).cloned();
    runs.retain(|run| Some(&run.comparison_id) == id.as_ref());
    runs
}

/// `runs` are one site's, oldest first.
fn group_site(store: &Store, runs: &[Summary], is_competitor: bool) -> anyhow::Result<GroupSite> {
    let read = |run: &Summary| history::up_to_date(store, &run.place())?.context("a report has left the store");
    let mut scored = runs.iter().filter(|run| run.overall_score.is_some());
    let report = read(scored.next_back().or(runs.last()).context("the site has no run")?)?;
    let first = scored.next().filter(|_| !is_competitor).map(read).transpose()?;
    let changes = first
        .zip(rubric_of(&report, Some(store)))
        .map(|(first, rubric)| history::changes_since(first, &report, &rubric));
    let headline = |run: &Summary| Headline {
        run_id: run.run_id.clone(),
        generated_at: run.generated_at.clone(),
        score: run.overall_score,
        grade: run.grade.clone(),
    };
    Ok(GroupSite {
        site: report.header.name().to_owned(),
        label: report.header.label.clone().filter(|_| !is_competitor),
        is_competitor,
        trend: runs.iter().map(headline).collect(),
        changes,
        report,
    })
}

#[cfg(test)]
mod tests;
