//! What `replay`, `show` and `export` are pointed at: runs in the store, run files, and files from elsewhere.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use itertools::Itertools;

use super::files::TextFile;
use crate::config::{Rubric, Source};
use crate::record::{Entry, Recording, Run, Site};
use crate::replay::outside::{self, Origin, Outside};
use crate::run::rubric_for;
use crate::store::{Store, portable};

/// A long `stream-json` session has a few megabytes, and a night's reports a few dozen.
const TEXT_LIMIT: u64 = 256 << 20;
const ENDINGS: [&str; 8] = ["asrs", "json", "jsonl", "ndjson", "txt", "log", "out", "md"];

pub enum Input {
    Run(Recorded),
    /// A transcript or report. `in_folder` says that the user did not name it.
    Text {
        path: PathBuf,
        in_folder: bool,
    },
}

impl Input {
    /// What a run id, a file or a folder holds. `out` is the store's folder.
    pub fn named(name: &Path, out: &Path) -> Vec<anyhow::Result<Self>> {
        if name.is_dir() {
            let visible = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            };
            let likely = |path: &PathBuf| {
                let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
                path.is_file() && (ENDINGS.iter().any(|known| ending == *known) || Origin::named(path).is_some())
            };
            let paths = walkdir::WalkDir::new(name).sort_by_file_name().into_iter().filter_entry(visible);
            return paths
                .map_ok(|entry| entry.into_path())
                .filter_ok(likely)
                .map(|path| Self::file(path?, true))
                .collect();
        }
        let text = name.to_string_lossy();
        let is_file = name.exists() || text == "-" || text.contains(['/', '.']);
        vec![if is_file { Self::file(name.into(), false) } else { Recorded::stored(&text, out).map(Self::Run) }]
    }

    fn file(path: PathBuf, in_folder: bool) -> anyhow::Result<Self> {
        let mut start = Vec::new();
        // A pipe can be read only once, so it is taken for text.
        if path.is_file() {
            File::open(&path)
                .and_then(|file| file.take(4).read_to_end(&mut start))
                .with_context(|| cannot_read(&path))?;
        }
        if !portable::is_portable(&start) {
            return Ok(Self::Text { path, in_folder });
        }
        let run = reader(&path)?.run().clone();
        Ok(Self::Run(Recorded { run, home: Home::File(path) }))
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn reader(path: &Path) -> anyhow::Result<portable::Reader<File>> {
    portable::Reader::new(File::open(path).with_context(|| cannot_read(path))?).with_context(|| cannot_read(path))
}

/// Reads a transcript or a report file.
pub fn read_text(path: &Path, given: &Origin, rubric: &Rubric) -> anyhow::Result<Outside> {
    outside::read(path, &TextFile::read(path, TEXT_LIMIT)?.text, given, rubric).with_context(|| cannot_read(path))
}

/// A run with its raw recordings.
pub struct Recorded {
    pub run: Arc<Run>,
    home: Home,
}

enum Home {
    Store(Store),
    File(PathBuf),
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
    fn stored(id: &str, out: &Path) -> anyhow::Result<Self> {
        let store = Store::open_existing(out).with_context(|| format!("{id:?} is not a file"))?;
        let latest = if id == "latest" { store.latest_runs(1)?.pop() } else { None };
        let run = store.run(latest.as_ref().map_or(id, |(id, _)| id))?;
        ensure!(
            !store.is_pruned(&run.id)?,
            "the recordings of run {0} were pruned. `asrs history` still has its scores",
            run.id
        );
        Ok(Self { run, home: Home::Store(store) })
    }

    /// The run's entries in the order listed, or only those of `site`.
    pub fn items(&self, site: Option<&Site>) -> anyhow::Result<impl Iterator<Item = anyhow::Result<Item>> + use<>> {
        let all: Box<dyn Iterator<Item = anyhow::Result<Item>>> = match &self.home {
            Home::Store(store) => {
                let (store, run) = (store.clone(), self.run.clone());
                Box::new(store.entries(&run.id)?.into_iter().map(move |(place, entry)| {
                    let (store, run) = (store.clone(), run.clone());
                    Ok(Item {
                        entry: entry.clone(),
                        load: Box::new(move || Ok(store.recording(&run, &place, &entry)?)),
                    })
                }))
            }
            Home::File(path) => {
                let failure = cannot_read(path);
                Box::new(reader(path)?.map(move |recording| {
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
        let by_run = match &self.home {
            Home::Store(store) => store.is_list(&self.run.id)?,
            Home::File(_) => false,
        };
        Ok(by_run || self.items(None)?.nth(1).is_some())
    }

    /// `other`, or the rubric that the run was graded by, read for the kind of subject that the run has.
    pub fn rubric(&self, other: Option<Source<'_>>) -> anyhow::Result<Arc<Rubric>> {
        let first = self.items(None)?.next().ok_or_else(|| anyhow!("the run is empty"))??;
        Ok(rubric_for(
            &first.entry.subject,
            other.unwrap_or(Source { name: "the run's rubric", text: &self.run.rubric }),
        )?)
    }
}

/// `--site`, parsed here because clap's error would repeat a password in a URL.
pub fn site(text: Option<&str>) -> anyhow::Result<Option<Site>> {
    Ok(text.map(str::parse).transpose()?)
}
