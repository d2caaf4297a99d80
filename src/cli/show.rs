//! `asrs show`: step through sessions in the terminal.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{bail, ensure};
use itertools::Itertools;

use super::INCOMPLETE;
use super::output::{Format, StoreArgs, note, print, terminal_width};
use super::recorded::{self, Input};
use crate::config::Rubric;
use crate::config::rubric::SITE_RUBRIC;
use crate::judge::{Scorecard, site};
use crate::record::{JobKey, Site};
use crate::replay::outside::Origin;
use crate::report::text::SessionLayout;
use crate::run::judge;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run id or `latest`, or a file or folder that replay reads
    #[arg(value_name = "RUN_ID|FILE")]
    input: PathBuf,
    /// Only this site's sessions
    #[arg(long)]
    site: Option<String>,
    /// Only this member's sessions
    #[arg(long, value_name = "ID")]
    member: Option<String>,
    /// Only this trial
    #[arg(long, value_name = "N")]
    trial: Option<u32>,
    /// Which of the run's tasks, counting from 1
    #[arg(long, value_name = "N", default_value = "1")]
    task: std::num::NonZeroUsize,
    /// Show every line that the shopper saw
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    store: StoreArgs,
}

pub fn run(args: &Args) -> anyhow::Result<u8> {
    let site = recorded::site(args.site.as_deref())?;
    let layout = SessionLayout { width: terminal_width(), full: args.full };
    let mut pages_shown = 0;
    let mut passed_over = Vec::new();
    let mut code = 0;
    for input in Input::named(&args.input, &args.store.out) {
        let cards = match input.and_then(|input| cards(input, site.as_ref(), args.task.get() - 1)) {
            Err(error) if args.input.is_dir() => {
                note(&format!("error: {error:#}"));
                code = INCOMPLETE;
                continue;
            }
            cards => cards?,
        };
        for card in cards {
            let Scorecard { report, steps, .. } = card?;
            for (place, session) in report.behavioral_runs.iter().enumerate() {
                let member = args.member.as_ref().is_none_or(|member| *member == session.model);
                if !member || args.trial.is_some_and(|trial| trial != session.trial) {
                    passed_over.push(format!("{} trial {}", session.model, session.trial));
                    continue;
                }
                for page in layout.pages(&report, session, steps.get(place).map_or(&[], Vec::as_slice)) {
                    if pages_shown > 0 && !goes_on()? {
                        return Ok(code);
                    }
                    Format::Text.print(&page)?;
                    pages_shown += 1;
                }
            }
        }
    }
    match (pages_shown, &passed_over[..]) {
        (0, []) => bail!(
            "{} has no shopper session. Record some with --panel baseline, or with a panel of models",
            args.input.display()
        ),
        (0, others) => bail!("no session matches. There are: {}", others.iter().unique().join(", ")),
        _ => Ok(code),
    }
}

/// Scorecards whose sessions and steps are those of `task`.
fn cards(
    input: Input,
    site: Option<&Site>,
    task: usize,
) -> anyhow::Result<Box<dyn Iterator<Item = anyhow::Result<Scorecard>>>> {
    Ok(match input {
        Input::Run(recorded) => {
            let rubric = recorded.rubric(None)?;
            Box::new(recorded.items(site)?.map(move |item| {
                let mut recording = item?.load()?;
                let tasks = recording.entry.tasks.len().max(1);
                ensure!(task < tasks, "--task goes up to {tasks} for {}", recording.entry.subject.name());
                // Only the first task's steps are read, so the one that is wanted is made the first.
                recording.entry.tasks.drain(..task);
                recording.jobs.retain_mut(|job| match &mut job.key {
                    JobKey::Session { task: own, .. } => std::mem::take(own) == task,
                    _ => true,
                });
                Ok(judge(&recording, &rubric, true))
            }))
        }
        Input::Text(text) => {
            ensure!(task == 0, "--task needs a run id or a run file");
            let rubric = Arc::new(Rubric::parse(SITE_RUBRIC, &site::known())?);
            let cards = text.judge(&Origin::default(), &rubric)?.map(|file| file.scorecards(&rubric));
            let name = site.map(|site| site.name().to_owned());
            let wanted = move |card: &Scorecard| name.as_ref().is_none_or(|name| card.report.header.name() == name);
            Box::new(cards.into_iter().flatten().filter(wanted).map(Ok))
        }
    })
}

/// Waits for the reader, if there is one at the keyboard.
fn goes_on() -> anyhow::Result<bool> {
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        return Ok(true);
    }
    print(b"Enter goes on, and q then Enter stops: ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    // Clears the question, so that the steps read on unbroken. Enter has left its line, and Ctrl-D has not.
    let entered = answer.ends_with('\n');
    print(if entered { b"\x1b[A\x1b[2K" } else { b"\r\x1b[2K" })?;
    Ok(entered && !answer.trim().eq_ignore_ascii_case("q"))
}
