//! What `replay`, `show` and `export` are pointed at: runs in the store, run files, and files from elsewhere.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use itertools::{Either, Itertools};
use tempfile::TempPath;

use super::files::{self, TextFile, cannot_read};
use super::output::note;
use super::selection::run_id;
use crate::config::{Rubric, Source};
use crate::judge::Report;
use crate::record::{Entry, Recording, Run, Site};
use crate::replay::outside::{self, Origin, Outside, Unreadable};
use crate::run::rubric_for;
use crate::store::{Store, portable};

/// A long `stream-json` session has a few megabytes, and a night's reports a few dozen.
const TEXT_LIMIT: u64 = 256 << 20;
const ENDINGS: [&str; 8] = ["asrs", "json", "jsonl", "ndjson", "txt", "log", "out", "md"];

/// One thing that the user named.
pub enum Input {
    Run(Recorded),
    Text(Text),
}

/// What may be a transcript or a report file.
pub struct Text {
    file: TextFile,
    /// The user named its folder, and not the file.
    in_folder: bool,
}

impl Input {
    /// What a run id, a file or a folder holds, each read only when its turn comes. `out` is the store's folder.
    pub fn named(name: &Path, out: &Path) -> impl Iterator<Item = anyhow::Result<Self>> + use<> {
        if name.is_dir() {
            return Either::Left(files_in(name).map(|path| Self::file(&path?, true)));
        }
        let text = name.to_string_lossy();
        let is_file = name.exists() || text == "-" || text.contains(['/', '.']);
        let input = if is_file { Self::file(name, false) } else { Recorded::stored(&text, out).map(Self::Run) };
        Either::Right(std::iter::once(input))
    }

    fn file(path: &Path, in_folder: bool) -> anyhow::Result<Self> {
        let (name, mut source) = files::open(path)?;
        let mut start = Vec::new();
        source.by_ref().take(4).read_to_end(&mut start).with_context(|| cannot_read(&name))?;
        let whole = start.as_slice().chain(source);
        if !portable::is_portable(&start) {
            return Ok(Self::Text(Text { file: TextFile::decode(name, whole, TEXT_LIMIT)?, in_folder }));
        }
        let copy = (!path.is_file()).then(|| copy_of(whole)).transpose().with_context(|| cannot_read(&name))?;
        let file = RunFile { name, path: path.into(), copy };
        Ok(Self::Run(Recorded { run: file.reader()?.run().clone(), storage: Storage::File(file) }))
    }
}

/// The files at any depth that could be recordings, in order of name.
fn files_in(folder: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> + use<> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let likely =
        |path: &PathBuf| path.is_file() && (files::has_ending(path, &ENDINGS) || Origin::named(path).is_some());
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible);
    entries.map_ok(walkdir::DirEntry::into_path).filter_ok(likely)
}

impl Text {
    /// Nothing, after a note, for a folder's file that is plainly something else.
    pub fn judge(&self, given: &Origin, rubric: &Rubric) -> anyhow::Result<Option<Outside>> {
        let TextFile { name, text } = &self.file;
        match outside::read(Path::new(name), text, given, rubric) {
            Err(cause @ (Unreadable::Foreign | Unreadable::OtherSites(_))) if self.in_folder => {
                note(&format!("{name} is passed over: {cause}"));
                Ok(None)
            }
            read => read.map(Some).with_context(|| cannot_read(name)),
        }
    }
}

/// A portable run file, which is read more than once.
struct RunFile {
    name: String,
    path: PathBuf,
    /// Stands in for a pipe.
    copy: Option<TempPath>,
}

impl RunFile {
    fn reader(&self) -> anyhow::Result<portable::Reader<File>> {
        let file = File::open(self.copy.as_deref().unwrap_or(&self.path));
        file.map_err(Into::into).and_then(portable::Reader::new).with_context(|| cannot_read(&self.name))
    }
}

fn copy_of(mut source: impl Read) -> std::io::Result<TempPath> {
    let mut copy = tempfile::NamedTempFile::with_prefix("asrs-")?;
    std::io::copy(&mut source, &mut copy)?;
    Ok(copy.into_temp_path())
}

/// A run with its raw recordings, unless they were pruned.
pub struct Recorded {
    pub run: Arc<Run>,
    storage: Storage,
}

enum Storage {
    Store(Store),
    /// Only the reports are left.
    Pruned(Store),
    File(RunFile),
}

/// One entry, whose recording can be loaded on any thread.
pub struct Item {
    pub entry: Entry,
    load: Box<dyn FnOnce() -> anyhow::Result<Recording> + Send>,
}

impl Item {
    pub fn load(self) -> anyhow::Result<Recording> {
        (self.load)()
    }
}

impl Recorded {
    /// The run in a file, if it is a run file. A pipe is left unread, as it cannot be read twice.
    pub fn in_file(path: &Path) -> anyhow::Result<Option<Self>> {
        let mut start = Vec::new();
        if path.is_file() {
            let (name, source) = files::open(path)?;
            source.take(4).read_to_end(&mut start).with_context(|| cannot_read(&name))?;
        }
        if !portable::is_portable(&start) {
            return Ok(None);
        }
        let file = RunFile { name: path.display().to_string(), path: path.into(), copy: None };
        Ok(Some(Self { run: file.reader()?.run().clone(), storage: Storage::File(file) }))
    }

    /// Every entry's report, under the run's own rubric.
    pub fn reports(&self) -> anyhow::Result<Vec<Report>> {
        let rubric = self.rubric(None)?;
        self.items(None)?.map(|item| Ok(crate::run::judge(&item?.load()?, &rubric, false).report)).collect()
    }

    fn stored(id: &str, out: &Path) -> anyhow::Result<Self> {
        let store = Store::open_existing(out).with_context(|| format!("no file or run is called {id:?}"))?;
        let run = store.run(&run_id(&store, id)?)?;
        let storage = if store.is_pruned(&run.id)? { Storage::Pruned(store) } else { Storage::Store(store) };
        Ok(Self { run, storage })
    }

    /// The reports of a run whose recordings were pruned, or only those of `site`. Nothing if it has recordings.
    pub fn kept_reports(
        &self,
        site: Option<&Site>,
    ) -> anyhow::Result<Option<impl Iterator<Item = anyhow::Result<Report>> + use<'_>>> {
        let Storage::Pruned(store) = &self.storage else { return Ok(None) };
        let mut summaries = store.run_summaries(&self.run.id)?;
        summaries.retain(|summary| site.is_none_or(|site| summary.site == site.name()));
        ensure!(
            !summaries.is_empty(),
            "run {} has no report {}",
            self.run.id,
            site.map_or("at all".into(), |site| format!("of {}", site.name()))
        );
        Ok(Some(
            summaries.into_iter().map(|summary| store.report(&summary.place())?.context("a report has left the store")),
        ))
    }

    /// The first entries of the run, up to `count`.
    fn first_entries(&self, count: usize) -> anyhow::Result<Vec<Entry>> {
        match &self.storage {
            Storage::Store(store) | Storage::Pruned(store) => {
                Ok(store.entries(&self.run.id)?.into_iter().take(count).map(|(_, entry)| entry).collect())
            }
            Storage::File(_) => self.items(None)?.take(count).map_ok(|item| item.entry).collect(),
        }
    }

    /// The run's entries in the order listed, or only those of `site`.
    pub fn items(&self, site: Option<&Site>) -> anyhow::Result<impl Iterator<Item = anyhow::Result<Item>> + use<>> {
        let all: Box<dyn Iterator<Item = anyhow::Result<Item>> + Send> = match &self.storage {
            Storage::Store(store) => {
                let store = store.clone();
                let run = self.run.clone();
                Box::new(store.entries(&run.id)?.into_iter().map(move |(place, entry)| {
                    let store = store.clone();
                    let run = run.clone();
                    Ok(Item {
                        entry: entry.clone(),
                        load: Box::new(move || Ok(store.recording(&run, &place, &entry)?)),
                    })
                }))
            }
            Storage::Pruned(_) => {
                bail!("the recordings of run {0} were pruned. `asrs replay {0}` still prints its reports", self.run.id)
            }
            Storage::File(file) => {
                let failure = cannot_read(&file.name);
                Box::new(file.reader()?.map(move |recording| {
                    let recording = recording.with_context(|| failure.clone())?;
                    Ok(Item { entry: recording.entry.clone(), load: Box::new(|| Ok(recording)) })
                }))
            }
        };
        let name = site.map(|site| site.name().to_owned());
        let mut wanted =
            all.filter_ok(move |item| name.as_ref().is_none_or(|name| item.entry.subject.name() == name)).peekable();
        if wanted.peek().is_none() {
            bail!("run {} has no site {}", self.run.id, site.map_or("at all", Site::name));
        }
        Ok(wanted)
    }

    /// Whether the run's reports were first printed as a list.
    pub fn is_list(&self) -> anyhow::Result<bool> {
        let by_run = match &self.storage {
            Storage::Store(store) | Storage::Pruned(store) => store.is_list(&self.run.id)?,
            Storage::File(_) => false,
        };
        Ok(by_run || self.first_entries(2)?.len() > 1)
    }

    /// `other`, or the rubric that the run was graded by, read for the kind of subject that the run has.
    pub fn rubric(&self, other: Option<Source<'_>>) -> anyhow::Result<Arc<Rubric>> {
        let first = self.first_entries(1)?.pop().context("the run is empty")?;
        Ok(rubric_for(&first.subject, other.unwrap_or(Source { name: "the run's rubric", text: &self.run.rubric }))?)
    }
}

/// `--site`, parsed here because clap's error would repeat a password in a URL.
pub fn site(text: Option<&str>) -> anyhow::Result<Option<Site>> {
    Ok(text.map(str::parse).transpose()?)
}
