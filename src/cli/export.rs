//! `asrs export`: a run for another machine or program.

use std::io::{BufWriter, ErrorKind, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;
use itertools::Itertools;

use super::output::{ClosedPipe, StoreArgs, print};
use super::recorded::{self, Input};
use crate::judge::Report;
use crate::record::Recording;
use crate::replay::export::{self, Format};
use crate::run::judge;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run id or `latest`, or a run file
    #[arg(value_name = "RUN_ID|FILE", required_unless_present = "schema")]
    input: Option<PathBuf>,
    /// What to write [default: by the ending of --output, or else run]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only this site
    #[arg(long)]
    site: Option<String>,
    /// Print the JSON Schema of a report, and nothing else
    #[arg(long, conflicts_with_all = ["input", "format", "output", "site"])]
    schema: bool,
    #[command(flatten)]
    store: StoreArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let Some(input) = &args.input else {
        let schema = schemars::generate::SchemaSettings::default()
            .for_serialize()
            .into_generator()
            .into_root_schema_for::<Report>();
        return print(format!("{:#}\n", schema.as_value()).as_bytes());
    };
    let Some(Input::Run(recorded)) = Input::named(input, &args.store.out).exactly_one().ok().transpose()? else {
        bail!("{} is neither a run id nor a run file", input.display());
    };
    let format = args.format.map_or_else(|| format_of(args.output.as_deref()), Ok)?;
    let rubric = recorded.rubric(None)?;
    let recordings = recorded.items(recorded::site(args.site.as_deref())?.as_ref())?.map(|item| item?.load());
    let report = |recording: &Recording| judge(recording, &rubric, false).report;
    let write =
        |sink: &mut dyn std::io::Write| export::write(format, &recorded.run, recordings, report, BufWriter::new(sink));
    match args.output.as_deref().filter(|path| *path != Path::new("-")) {
        Some(path) => save(path, write).with_context(|| format!("cannot export to {}", path.display())),
        None => {
            ensure!(
                format != Format::Run || !std::io::stdout().is_terminal(),
                "a run file is not text. Name a file with --output"
            );
            let closed = |error: &anyhow::Error| {
                error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
            };
            write(&mut std::io::stdout().lock()).map_err(|error| if closed(&error) { ClosedPipe.into() } else { error })
        }
    }
}

/// The format that a file's ending stands for. A name with none gets a run file.
fn format_of(output: Option<&Path>) -> anyhow::Result<Format> {
    let Some(ending) = output.and_then(Path::extension) else { return Ok(Format::Run) };
    let ending = ending.to_string_lossy().to_lowercase();
    let name = if ending == "asrs" { "run" } else { &ending };
    Format::from_str(name, false).ok().with_context(|| {
        format!(
            "no export is written as .{ending}. End the name in .asrs, .jsonl, .csv or .har, or name one of those \
             with --format. For the reports, use `asrs replay --format json`"
        )
    })
}

/// The file appears whole or not at all, so a failed export never replaces a good one.
fn save(path: &Path, write: impl FnOnce(&mut dyn std::io::Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    // A device or a pipe is written to, and never replaced.
    if path.exists() && !path.is_file() {
        return write(&mut std::fs::File::create(path)?);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    // A file that was private stays so.
    let permissions = path.metadata().map_or(std::fs::Permissions::from_mode(0o666), |old| old.permissions());
    let mut draft = tempfile::Builder::new().permissions(permissions).tempfile_in(path.parent().unwrap_or(&path))?;
    write(&mut draft)?;
    draft.persist(&path)?;
    Ok(())
}
