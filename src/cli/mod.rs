//! The command line: one file per subcommand, and what they share.

mod agent;
mod changes;
mod compare;
mod completions;
mod demo;
mod doctor;
mod drive;
mod dry_run;
mod export;
mod files;
mod fix;
mod gate;
mod history;
mod init;
mod logging;
mod man;
mod only;
mod output;
mod progress;
mod project;
mod prune;
mod recorded;
mod replay;
mod report;
mod run;
mod score;
mod scoring;
mod selection;
mod show;
mod sites;
mod stderr;
mod study;
mod worker;

use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser};

const GATE_FAILED: u8 = 1;
/// Bad usage, input or set-up.
const BAD_SETUP: u8 = 2;
/// Reports were printed, but the work is not all done.
const INCOMPLETE: u8 = 3;

/// Measures whether an AI agent that was told to buy from a site can do it
#[derive(Debug, Parser)]
#[command(name = "asrs", version, max_term_width = 110)]
#[command(
    after_help = "Exit codes: 0 done, 1 a gate failed, 2 bad usage, input or set-up, 3 some work could not be done"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    log: logging::LogArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Score three bundled shops in a real browser, with no key and no internet
    Demo(demo::Args),
    /// Score one site: static checks alone, or with shoppers and a trust panel
    Score(score::Args),
    /// Write out a scored site's fixes, with drafts of the files that it lacks
    Fix(fix::Args),
    /// Score every site in a list or project file
    Run(run::Args),
    /// Write a commented project file, and a workflow that runs it each night
    Init(init::Args),
    /// Work on the lists that `run --temporal` submits
    Worker(worker::Args),
    /// Review Salesforce Agent Script: a file, a bundle or a folder of them
    Agent(agent::Args),
    /// Judge a recorded run again with no network, or read transcripts and reports from elsewhere
    Replay(replay::Args),
    /// Step through a run's sessions
    Show(show::Args),
    /// Write a run as a portable file, chat messages, CSV or HAR
    Export(export::Args),
    /// Show two runs, two or more sites, or the members of a panel side by side
    Compare(compare::Args),
    /// Print what changed in a run, largest first, with the causes
    Changes(changes::Args),
    /// Report on one group of the project file over a period, for sending to its client
    Report(report::Args),
    /// List runs and scores
    History(history::Args),
    /// Free old recordings, and keep their reports
    Prune(prune::Args),
    /// Check the browser, keys and store, and say how to fix each
    Doctor(doctor::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print or write the manual pages
    Man(man::Args),
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let Cli { command, log } = Cli::parse();
    ExitCode::from(log.start().and_then(|()| dispatch(command)).unwrap_or_else(|error| {
        if error.is::<output::ClosedPipe>() {
            return 0;
        }
        output::note(&format!("error: {error:#}"));
        BAD_SETUP
    }))
}

fn dispatch(command: Command) -> anyhow::Result<u8> {
    let done = |result: anyhow::Result<()>| result.map(|()| 0);
    match command {
        Command::Demo(args) => block_on(demo::run(args)),
        Command::Score(args) => block_on(score::run(args)),
        Command::Run(args) => block_on(run::run(args)),
        Command::Init(args) => done(init::run(args)),
        Command::Worker(args) => block_on(worker::run(args)),
        Command::Agent(args) => block_on(agent::run(args)),
        Command::Replay(args) => replay::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Export(args) => done(export::run(&args)),
        Command::Compare(args) => done(compare::run(&args)),
        Command::Changes(args) => done(changes::run(&args)),
        Command::Report(args) => done(report::run(&args)),
        Command::Fix(args) => done(fix::run(&args)),
        Command::History(args) => done(history::run(args)),
        Command::Prune(args) => done(prune::run(args)),
        Command::Doctor(args) => block_on(doctor::run(args)),
        Command::Completions(args) => done(completions::run(&args, Cli::command())),
        Command::Man(args) => done(man::run(&args, Cli::command())),
    }
}

fn block_on(command: impl Future<Output = anyhow::Result<u8>>) -> anyhow::Result<u8> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(command);
    // Dropping the tasks ends browsers and agents. A name lookup that hangs is not waited for.
    runtime.shutdown_timeout(Duration::from_secs(1));
    result
}
