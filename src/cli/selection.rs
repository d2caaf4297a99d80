//! The reports that a user names: those of a file, a run or a site.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;

use super::files::has_ending;
use super::recorded::Recorded;
use crate::agent_script;
use crate::config::{Rubric, Source};
use crate::judge::{Report, site};
use crate::record::Site;
use crate::replay::outside;
use crate::run::history;
use crate::store::{EntryId, Store, StoreError, Summary};

/// Above the JSON of 10,000 sites with a panel.
const LARGEST_FILE_GB: u64 = 2;

/// Reports by the name of their subject. Those in a store are read only when asked for.
pub struct Selection(IndexMap<String, Vec<Location>>);

enum Location {
    Read(Box<Report>),
    Stored(Store, EntryId),
}

impl Location {
    fn report(&self) -> anyhow::Result<Report> {
        match self {
            Self::Read(report) => Ok(*report.clone()),
            Self::Stored(store, place) => history::up_to_date(store, place)?.context("a report has left the store"),
        }
    }
}

impl Selection {
    /// `name` is a file of JSON reports, a run file, a run id, a site (its latest report) or `SITE@RUN_ID`.
    pub fn named(name: &str, store: impl FnOnce() -> anyhow::Result<Store>) -> anyhow::Result<Self> {
        let path = Path::new(name);
        if path.exists() && !path.is_dir() && !has_ending(path, &["agent"]) {
            let reports = match Recorded::in_file(path)? {
                Some(recorded) => recorded.reports()?,
                None => read(path)
                    .with_context(|| format!("cannot read {name} as a run file or the output of --format json"))?,
            };
            return Ok(reports
                .into_iter()
                .map(|report| (report.header.name().to_owned(), Location::Read(report.into())))
                .collect());
        }
        let store = store().with_context(|| format!("no file, run or site is called {name:?}"))?;
        let mut found = store.run_summaries(&run_id(&store, name)?)?;
        if let Some((site, run)) = name.rsplit_once('@') {
            let names = known_as(site);
            found.extend(
                store.run_summaries(&run_id(&store, run)?)?.into_iter().filter(|summary| names.contains(&summary.site)),
            );
        }
        if found.is_empty() {
            found = latest_whole(&store, name, 1)?;
        }
        ensure!(
            !found.is_empty(),
            "no file, finished run or scored site is called {name:?}. `asrs history` lists the runs"
        );
        Ok(Self::stored(&store, found))
    }

    /// A site's report before its latest, and its latest.
    pub fn last_two(site: &str, store: &Store) -> anyhow::Result<[Self; 2]> {
        let Ok([newer, older]) = <[_; 2]>::try_from(latest_whole(store, site, 2)?) else {
            bail!("the store has fewer than two reports of a site called {site:?}. Name a second site, run or file");
        };
        Ok([older, newer].map(|summary| Self::stored(store, vec![summary])))
    }

    fn stored(store: &Store, summaries: Vec<Summary>) -> Self {
        summaries
            .iter()
            .map(|summary| (summary.site.clone(), Location::Stored(store.clone(), summary.place())))
            .collect()
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    pub fn names_not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        self.0.keys().filter(|name| !other.0.contains_key(*name))
    }

    pub fn reports(&self) -> impl Iterator<Item = anyhow::Result<Report>> {
        self.0.values().flatten().map(Location::report)
    }

    /// The report of the same subject as `other`, and of the same task if there is one.
    pub fn counterpart(&self, other: &Report) -> anyhow::Result<Option<Report>> {
        let same_subject = self.0.get(other.header.name()).into_iter().flatten();
        let reports = same_subject.map(Location::report).collect::<anyhow::Result<Vec<_>>>()?;
        Ok(reports.into_iter().max_by_key(|report| report.header.task == other.header.task))
    }
}

impl FromIterator<(String, Location)> for Selection {
    fn from_iter<T: IntoIterator<Item = (String, Location)>>(reports: T) -> Self {
        let mut by_name = IndexMap::<_, Vec<_>>::new();
        reports.into_iter().for_each(|(name, location)| by_name.entry(name).or_default().push(location));
        Self(by_name)
    }
}

/// An agent is known by its path as given, and a site by its normal form.
fn known_as(name: &str) -> Vec<String> {
    [name.to_owned()].into_iter().chain(name.parse().ok().map(|site: Site| site.name().to_owned())).collect()
}

/// `name`, unless it is `latest`, which stands for the newest run.
pub fn run_id(store: &Store, name: &str) -> anyhow::Result<String> {
    let latest = if name == "latest" { store.latest_runs(1)?.pop() } else { None };
    Ok(latest.map_or_else(|| name.to_owned(), |(id, _)| id))
}

/// A subject's newest reports, the newest first.
pub fn latest(store: &Store, name: &str, limit: u32) -> anyhow::Result<Vec<Summary>> {
    under_any_name(name, |name| store.history(Some(name), limit))
}

/// Like [`latest`], but without the reports of `--only`.
fn latest_whole(store: &Store, name: &str, limit: u32) -> anyhow::Result<Vec<Summary>> {
    under_any_name(name, |name| store.whole_history(name, limit))
}

fn under_any_name(name: &str, find: impl Fn(&str) -> Result<Vec<Summary>, StoreError>) -> anyhow::Result<Vec<Summary>> {
    let histories = known_as(name).iter().map(|name| find(name)).collect::<Result<Vec<_>, _>>()?;
    Ok(histories.into_iter().find(|history| !history.is_empty()).unwrap_or_default())
}

/// The rubric that a report was graded by: its run's, or a built-in one of its version.
pub fn rubric_of(report: &Report, store: Option<&Store>) -> Option<Rubric> {
    // A report from a file has no run in this store.
    let run = store.and_then(|store| store.run(&report.header.run_id).ok());
    let stored = run.as_ref().map(|run| Source { name: "the run's rubric", text: &run.rubric });
    [site::known(), agent_script::known()].iter().find_map(|known| {
        let sources = stored.into_iter().chain(known.built_in.iter().copied());
        sources
            .filter_map(|source| Rubric::parse(source, known).ok())
            .find(|rubric| rubric.version == report.rubric_version)
    })
}

fn read(path: &Path) -> anyhow::Result<Vec<Report>> {
    ensure!(path.metadata()?.len() <= LARGEST_FILE_GB << 30, "it is over {LARGEST_FILE_GB} GB");
    let bytes = std::fs::read(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let report = |value: Result<_, _>| anyhow::Ok(serde_json::from_value(value?)?);
    let reports: Vec<_> = outside::objects(&text).map(report).collect::<Result<_, _>>()?;
    ensure!(!reports.is_empty(), "it has no reports");
    Ok(reports)
}
