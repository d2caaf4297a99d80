//! `asrs fix`: a site's fixes as a file to work from, with drafts of the files that it lacks.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::output::{StoreArgs, note, plain, print, printable};
use super::recorded::Input;
use super::selection::run_id;
use crate::facts::profile::SiteProfile;
use crate::fixes::drafts;
use crate::judge::{Report, site};
use crate::record::{Site, Subject};
use crate::report::markdown::{WORKSHEET_OPENING, worksheet};
use crate::run::judge;
use crate::store::Store;

const WORKSHEET: &str = "FIXES.md";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A site that has been scored, or SITE@RUN_ID for an earlier result than its latest
    site: String,
    /// The folder to write FIXES.md and the drafts to
    #[arg(long, value_name = "DIR", default_value = "fixes")]
    dir: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (report, profile) = recorded(args)?;
    ensure!(
        report.rollup.scored,
        "too little of {} could be tested in run {} to say what to fix. `asrs replay {1}` says why",
        report.header.name(),
        report.header.run_id
    );
    let path = args.dir.join(WORKSHEET);
    if existing(&path)?.is_some_and(|bytes| !bytes.starts_with(WORKSHEET_OPENING.as_bytes())) {
        bail!("{} was not written by asrs, so it is left alone. Name another folder with --dir", path.display());
    }
    let mut drafted = Vec::new();
    for fix in &report.fixes {
        if let Some((name, content)) = fix.draft.as_deref().zip(drafts::content(fix, &profile)) {
            save_draft(&args.dir.join("site").join(name), &printable(&content))?;
            drafted.push(name);
        }
    }
    save(&path, &worksheet(&report, &drafted))
}

/// The site's report, judged afresh. After pruning it is the stored one, and nothing is known to draft from.
fn recorded(args: &Args) -> anyhow::Result<(Report, SiteProfile)> {
    let (name, run) = match args.site.rsplit_once('@') {
        Some((name, run)) if !run.contains(['.', '/']) => (name, Some(run)),
        _ => (args.site.as_str(), None),
    };
    let wanted: Site = name.parse()?;
    let unscored = || format!("{0} has not been scored. Run `asrs score {0}` first", wanted.name());
    let store = Store::open_existing(&args.store.out).with_context(unscored)?;
    let summaries = match run {
        Some(run) => store.run_summaries(&run_id(&store, run)?)?,
        None => store.whole_history(wanted.name(), 1)?,
    };
    let summary = summaries.into_iter().find(|summary| summary.site == wanted.name()).with_context(unscored)?;
    if store.is_pruned(&summary.run_id)? {
        note("The run's recording was pruned, so nothing is drafted. Score the site again for drafts.");
        return Ok((store.report(&summary.place())?.with_context(unscored)?, SiteProfile::default()));
    }
    let Some(Input::Run(run)) = Input::named(Path::new(&summary.run_id), &args.store.out).next().transpose()? else {
        bail!("run {} cannot be read", summary.run_id);
    };
    let recording = run.items(Some(&wanted))?.next().with_context(unscored)??.load()?;
    let report = judge(&recording, &run.rubric(None)?, false).report;
    let Subject::Site(wanted) = &recording.entry.subject else { bail!("{name} is not a site") };
    Ok((report, SiteProfile::of(&site::crawl(wanted, &recording))))
}

/// A draft that is already there may hold its owner's edits, so it is kept.
fn save_draft(path: &Path, content: &str) -> anyhow::Result<()> {
    if existing(path)?.is_some_and(|bytes| bytes != content.as_bytes()) {
        note(&format!("{} is kept as it is. Delete it to get a fresh draft.", path.display()));
        return Ok(());
    }
    save(path, content)
}

fn existing(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Writes a file, and prints its path.
fn save(path: &Path, content: &str) -> anyhow::Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, content)).with_context(|| format!("cannot write {}", path.display()))?;
    print(format!("{}\n", plain(&path.to_string_lossy())).as_bytes())
}
