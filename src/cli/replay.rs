//! `asrs replay`: judge recordings again.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::agent::read_rubric;
use super::files::{TextFile, read_labels, read_panel, read_prompts};
use super::gate::{Gate, GateArgs};
use super::output::{ClosedPipe, Format, Output, OutputArgs, Shape, note};
use super::progress::Notices;
use super::recorded::{self, Input, Item, Recorded, Text};
use crate::config::Rubric;
use crate::config::rubric::SITE_RUBRIC;
use crate::judge::labels::Labels;
use crate::judge::{Scorecard, site};
use crate::record::Run;
use crate::replay::outside::{self, Origin, Outside, Transcript};
use crate::run::{PanelOptions, ParentRecording, Runner, history, judge, judge_labelled};
use crate::store::{Store, StoreError};

/// Recordings judged side by side for each core, which bounds how many are in memory.
const BATCH_PER_CORE: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run id or `latest`; a run file, transcript or report file; a folder of those; or - for standard input
    #[arg(required = true, value_name = "RUN_ID|FILE")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    gate: GateArgs,
    /// Grade by this rubric in place of the recorded one: a file, or the name of an agent rubric
    #[arg(long, value_name = "FILE|NAME")]
    rubric: Option<PathBuf>,
    /// Lay the labels in this CSV file over the run's sessions. The recording does not change
    #[arg(long, value_name = "FILE", conflicts_with = "panel")]
    labels: Option<PathBuf>,
    /// The one site of a run or report file to replay, or the site that transcripts are of
    #[arg(long)]
    site: Option<String>,
    /// The agent that transcripts are of [default: from <site>_<member>_t<trial>.json]
    #[arg(long, value_name = "ID", help_heading = "Transcripts")]
    member: Option<String>,
    /// The trial that transcripts are of
    #[arg(long, value_name = "N", help_heading = "Transcripts")]
    trial: Option<u32>,
    /// Put all the transcripts of a site in one report
    #[arg(long, help_heading = "Transcripts")]
    group: bool,
    /// Ask this panel about the recording, and store its answers as a new run
    #[arg(long, value_name = "FILE|NAME", help_heading = "Other models")]
    panel: Option<String>,
    /// The most that may be spent on that, in US dollars
    #[arg(long, value_name = "USD", value_parser = crate::config::values::dollars, requires = "panel", help_heading = "Other models")]
    budget: Option<f64>,
    /// A folder of .hbs files that replace the built-in prompts of their names
    #[arg(long, value_name = "DIR", requires = "panel", help_heading = "Other models")]
    prompts: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<u8> {
    let origin = Origin { site: recorded::site(args.site.as_deref())?, member: args.member.clone(), trial: args.trial };
    let rubric = args.rubric.as_deref().map(read_rubric).transpose()?;
    let inputs = args.inputs.iter().flat_map(|name| Input::named(name, &args.output.store.out));
    let several = args.inputs.len() > 1 || args.inputs[0].is_dir();
    let gate = Gate::new(&args.gate, || Ok(Store::open_existing(&args.output.store.out)?))?;
    let history = history_store(args)?;
    let mut replay = Replay {
        args,
        origin,
        rubric,
        labels: args.labels.as_deref().map(read_labels).transpose()?,
        text_rubric: None,
        several,
        gate,
        history,
        output: None,
        groups: IndexMap::new(),
    };

    if let Some(panel) = &args.panel {
        let Some(Input::Run(parent)) = inputs.exactly_one().ok().transpose()? else {
            bail!("--panel takes one run id or run file: other files do not hold what the shoppers saw");
        };
        super::block_on(async { replay.reask(&parent, panel).await.map(|()| 0) })?;
        return replay.finish(false);
    }
    let mut damaged = false;
    for input in inputs {
        let result = match input {
            Ok(Input::Run(recorded)) => replay.recorded(&recorded),
            Ok(Input::Text(_)) if args.labels.is_some() => {
                bail!("--labels takes a run id or a run file. For other files, use `asrs compare FILE --labels`")
            }
            Ok(Input::Text(text)) => {
                // A fault in the rubric is no fault of the files, so it is not told once for each.
                let rubric = replay.text_rubric()?;
                replay.text(&text, &rubric)
            }
            Err(error) => Err(error),
        };
        match result {
            Err(error) if error.is::<ClosedPipe>() || !several && replay.output.is_none() => return Err(error),
            Err(error) => {
                damaged = true;
                note(&format!("error: {error:#}"));
            }
            Ok(()) => {}
        }
    }
    let groups = std::mem::take(&mut replay.groups);
    for group in groups.into_values() {
        let card = outside::unscored(group, &replay.text_rubric()?);
        replay.print(card, false)?;
    }
    replay.finish(damaged)
}

/// The store, if the gate or the format needs each report's past.
fn history_store(args: &Args) -> anyhow::Result<Option<Store>> {
    let is_gated = args.gate.fail_on_regression && args.gate.baseline.is_none();
    if !is_gated && args.output.format != Format::Html {
        return Ok(None);
    }
    match Store::open_existing(&args.output.store.out) {
        Err(StoreError::Missing(_)) if !is_gated => Ok(None),
        store => Ok(Some(store?)),
    }
}

struct Replay<'a> {
    args: &'a Args,
    origin: Origin,
    rubric: Option<TextFile>,
    labels: Option<Labels>,
    /// What transcripts and report files are graded by, once there has been one.
    text_rubric: Option<Arc<Rubric>>,
    several: bool,
    gate: Gate,
    history: Option<Store>,
    /// Made for the first report, when it is known whether others will follow.
    output: Option<Output>,
    groups: IndexMap<String, Vec<Transcript>>,
}

impl Replay<'_> {
    fn print(&mut self, mut card: Scorecard, in_list: bool) -> anyhow::Result<()> {
        let shape = if self.several || in_list { Shape::List } else { Shape::One };
        let output = || Output::new(&self.args.output, shape).outliving_reader(self.args.gate.is_set());
        if let Some(store) = &self.history {
            card.past = history::past(store, &card.report, &card.rubric)?;
        }
        self.gate.set_one_site(shape == Shape::One);
        self.gate.check(&mut card)?;
        self.output.get_or_insert_with(output).report(&card)
    }

    fn finish(self, damaged: bool) -> anyhow::Result<u8> {
        let Some(output) = self.output else { bail!("there is no run file, transcript or report that could be read") };
        output.finish()?;
        Ok(match self.gate.exit_code() {
            0 if damaged => super::INCOMPLETE,
            code => code,
        })
    }

    /// The rubric for a run's reports, whether they form a list, and whether they show steps.
    fn setting(&self, recorded: &Recorded) -> anyhow::Result<(Arc<Rubric>, bool, bool)> {
        let rubric = recorded.rubric(self.rubric.as_ref().map(TextFile::source))?;
        let with_steps = self.args.output.format.shows_steps();
        Ok((rubric, self.origin.site.is_none() && recorded.is_list()?, with_steps))
    }

    fn recorded(&mut self, recorded: &Recorded) -> anyhow::Result<()> {
        let (rubric, in_list, with_steps) = self.setting(recorded)?;
        // Another rubric needs the recordings, and so do labels.
        let is_as_recorded = self.rubric.is_none() && self.labels.is_none();
        if let Some(mut reports) = recorded.kept_reports(self.origin.site.as_ref())?.filter(|_| is_as_recorded) {
            note(&format!(
                "The recordings of run {} were pruned, so these are its reports as they were.",
                recorded.run.id
            ));
            return reports.try_for_each(|report| self.print(Scorecard::new(report?, rubric.clone()), in_list));
        }
        for batch in &recorded.items(self.origin.site.as_ref())?.chunks(BATCH_PER_CORE * rayon::current_num_threads()) {
            let labels = self.labels.as_ref();
            let judged = |item: anyhow::Result<Item>| {
                let recording = item?.load()?;
                anyhow::Ok(match labels {
                    Some(labels) => judge_labelled(&recording, &rubric, with_steps, labels),
                    None => judge(&recording, &rubric, with_steps),
                })
            };
            let cards: Vec<_> = batch.collect_vec().into_par_iter().map(judged).collect();
            cards.into_iter().try_for_each(|card| self.print(card?, in_list))?;
        }
        Ok(())
    }

    fn text_rubric(&mut self) -> anyhow::Result<Arc<Rubric>> {
        let source = self.rubric.as_ref().map_or(SITE_RUBRIC, TextFile::source);
        let rubric = self.text_rubric.take().map_or_else(|| Rubric::parse(source, &site::known()).map(Arc::new), Ok)?;
        Ok(self.text_rubric.insert(rubric).clone())
    }

    fn text(&mut self, text: &Text, rubric: &Arc<Rubric>) -> anyhow::Result<()> {
        match text.judge(&self.origin, rubric)? {
            Some(Outside::Transcript(transcript)) if self.args.group => {
                let name = transcript.site.as_ref().map_or(&*transcript.file, |site| site.name());
                self.groups.entry(name.to_owned()).or_default().push(*transcript);
                Ok(())
            }
            Some(file) => {
                let cards = file.scorecards(rubric);
                let in_list = cards.len() > 1;
                cards.into_iter().try_for_each(|card| self.print(card, in_list))
            }
            None => Ok(()),
        }
    }

    async fn reask(&mut self, parent: &Recorded, panel: &str) -> anyhow::Result<()> {
        let (rubric, in_list, with_steps) = self.setting(parent)?;
        let prompts = read_prompts(self.args.prompts.as_deref())?;
        let options = PanelOptions { prompts, budget: self.args.budget, ..PanelOptions::new(read_panel(panel)?) };
        let site = self.origin.site.clone();
        let entries: Vec<_> = parent.items(site.as_ref())?.map_ok(|item| item.entry).try_collect()?;
        let rubric_text = self.rubric.as_ref().map_or(&parent.run.rubric, |file| &file.text).clone();
        let store = Store::open(&self.args.output.store.out)?;
        let origin = Run { rubric: rubric_text, ..Run::clone(&parent.run) };
        let runner = Runner::reask(store, &origin, entries, options, rubric, Arc::new(Notices)).await?;
        note(&format!("Run {} asks about run {}", runner.run().id, origin.id));
        let parents = parent.items(site.as_ref())?.map(|item| Box::new(move || item?.load()) as ParentRecording);
        let mut reports = runner.reports_about(parents, with_steps)?;
        while let Some(card) = reports.next().await? {
            self.print(card, in_list)?;
        }
        Ok(())
    }
}
