//! The scheduler: a site's jobs, lists, resume and the budget.

mod agent;
mod estimate;
#[cfg(feature = "temporal")]
pub mod fleet;
mod judge;
mod list;
mod options;
mod outage;
mod panel_runtime;
mod remote;
mod site;

use std::sync::Arc;

pub use estimate::{Estimate, MemberEstimate, PlannedSite};
use judge::judge_with;
pub use judge::{judge, rubric_for};
pub use list::Reports;
pub use options::{DEFAULT_TASK, Options, PanelOptions};
use panel_runtime::PanelRuntime;
use remote::{Claims, Remote};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use site::{Gathered, Probed, SiteRun};
use tokio::sync::Semaphore;

use crate::browser::BrowserError;
use crate::config::Rubric;
use crate::gather::Fault;
use crate::judge::site::StaticResults;
use crate::models::PanelError;
use crate::record::{Entry, JobKey, Recording, Run, Site, Subject};
use crate::report::Scorecard;
use crate::store::{EntryId, RunLock, Store, StoreError};
use crate::web::Web;

/// Sites probed at once. Each holds its pages in memory until its static checks are judged.
const SITES_PROBED_AT_ONCE: u64 = 128;
/// Six connections to each of a few hosts.
const FILES_PER_SITE: u64 = 32;

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Panel(#[from] PanelError),
    #[error(transparent)]
    Browser(#[from] BrowserError),

    #[error("this computer's network or proxy seems to be down ({0}), so the sites that did not answer are not graded")]
    NetworkDown(String),
    /// A fault of the fleet that the run was sent to.
    #[error("{0}")]
    Remote(Box<dyn std::error::Error + Send + Sync>),
}

/// Hears how a run is going.
pub trait Watcher: Send + Sync {
    /// Something that the user should know at once.
    fn notice(&self, _text: &str) {}

    fn job_ended(&self, _site: &Site, _job: &JobKey, _fault: Option<&Fault>) {}
}

/// A watcher that ignores everything.
impl Watcher for () {}

/// How a run relates to earlier ones of the same list and options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// A run that cannot be resumed, and so may overlap with others like it.
    Alone,
    /// A new run that can be resumed.
    Fresh,
    /// Continues the latest such run, or begins one if there is none.
    Resume,
}

/// Gathers and judges the sites of one run.
pub struct Runner {
    store: Store,
    web: Arc<Web>,
    run: Arc<Run>,
    rubric: Arc<Rubric>,
    crew: Option<PanelRuntime>,
    /// Set on a submitter, which gathers nothing itself.
    remote: Option<Arc<dyn Remote>>,
    /// Set on a worker, which may not be the first to come to a site.
    claims: Option<Box<dyn Claims>>,
    watcher: Arc<dyn Watcher>,
    witnesses: outage::ConnectivityCheck,
    probe_turns: Semaphore,
    /// Whether the store may already hold some of the work.
    resumed: bool,
    _lock: Option<RunLock>,
}

impl Runner {
    /// Checks the set-up and stores the run. Nothing is sent to a site or a model yet.
    pub async fn begin(
        store: Store,
        web: Arc<Web>,
        mut options: Options,
        mut entries: Vec<Entry>,
        start: Start,
        watcher: Arc<dyn Watcher>,
    ) -> Result<Arc<Self>, RunError> {
        options.assign_tasks(&mut entries);
        let key = (start != Start::Alone).then(|| options.resume_key(&entries));
        let lock = key.as_deref().map(|key| store.lock(key)).transpose()?;
        let earlier =
            key.as_deref().filter(|_| start == Start::Resume).map(|key| store.resumable(key)).transpose()?.flatten();
        match &earlier {
            Some(run) => watcher.notice(&format!("resuming run {}", run.id)),
            None if start == Start::Resume => {
                watcher.notice("no run of this list and these options is stored, so a new one begins")
            }
            None => {}
        }
        let listed = options.panel.iter().flat_map(|options| &options.panel.members);
        let (mut run, mut crew) = (options.new_run(listed.map(|listed| listed.member.clone()).collect()), None);
        if let Some((panel, plan)) = options.panel.take_if(|_| options.remote.is_none()).zip(run.panel.as_mut()) {
            let spent = earlier.as_ref().map_or(Ok(0.0), |run| store.spent(&run.id))?;
            plan.members = crew.insert(PanelRuntime::assemble(panel, spent, &web, &watcher).await?).seats.members();
        }
        if earlier.is_none() {
            store.add_run(&run, key.as_deref(), entries);
            store.commit().await?;
        }
        let (resumed, run) = (earlier.is_some(), earlier.unwrap_or_else(|| Arc::new(run)));
        let Options { remote, rubric, panel, .. } = options;
        let runner = Self { crew, remote, resumed, _lock: lock, ..Self::new(store, web, run, rubric, watcher) };
        if let Some(remote) = &runner.remote {
            remote.submit(&runner, panel.as_ref()).await?;
        }
        Ok(Arc::new(runner))
    }

    /// A runner with no panel, for a new run that is already in the store.
    fn new(store: Store, web: Arc<Web>, run: Arc<Run>, rubric: Arc<Rubric>, watcher: Arc<dyn Watcher>) -> Self {
        Self {
            store,
            web,
            resumed: false,
            run,
            rubric,
            crew: None,
            remote: None,
            claims: None,
            watcher,
            witnesses: Default::default(),
            probe_turns: Semaphore::new((open_file_limit() / FILES_PER_SITE).clamp(1, SITES_PROBED_AT_ONCE) as usize),
            _lock: None,
        }
    }

    pub fn run(&self) -> &Arc<Run> {
        &self.run
    }

    /// Does all the run's work. `with_steps` adds each session's steps to the scorecards.
    pub fn reports(self: Arc<Self>, with_steps: bool) -> Result<Reports, RunError> {
        let entries = self.store.entries(&self.run.id)?;
        Ok(Reports::new(self, entries, with_steps))
    }

    async fn gather(&self, place: &EntryId, entry: &Entry) -> Result<Gathered, RunError> {
        let probed = match (&self.remote, &entry.subject) {
            (Some(remote), _) => remote.gather(self, place, entry).await?,
            (None, Subject::Site(site)) => return SiteRun { runner: self, site, place, entry }.run().await,
            (None, Subject::Agent { path }) => self.gather_agent(place, path.into()).await.map(|()| Probed::Heard)?,
        };
        Ok(Gathered { probed, statics: None })
    }

    /// Judges an entry, and keeps the report.
    async fn report(
        &self,
        place: &EntryId,
        entry: &Entry,
        statics: Option<Arc<StaticResults>>,
        with_steps: bool,
    ) -> Result<Scorecard, RunError> {
        let card = self.judge(place, entry, statics, with_steps).await?;
        self.store.put_report(place, &card.report)?;
        self.store.commit().await?;
        Ok(card)
    }

    /// Judges what the store holds, as a replay would. With `statics`, the site's pages are not read back.
    async fn judge(
        &self,
        place: &EntryId,
        entry: &Entry,
        statics: Option<Arc<StaticResults>>,
        with_steps: bool,
    ) -> Result<Scorecard, RunError> {
        let read = if statics.is_some() { Store::recording_without_pages } else { Store::recording };
        let rubric = self.rubric.clone();
        self.read_back(read, place, entry, move |recording| {
            judge_with(statics.as_deref(), recording, &rubric, with_steps)
        })
        .await
    }

    async fn with_recording<T: Send + 'static>(
        &self,
        place: &EntryId,
        entry: &Entry,
        work: impl FnOnce(&Recording) -> T + Send + 'static,
    ) -> Result<T, RunError> {
        self.read_back(Store::recording, place, entry, work).await
    }

    async fn read_back<T: Send + 'static>(
        &self,
        read: fn(&Store, &Arc<Run>, &EntryId, &Entry) -> Result<Recording, StoreError>,
        place: &EntryId,
        entry: &Entry,
        work: impl FnOnce(&Recording) -> T + Send + 'static,
    ) -> Result<T, RunError> {
        let (store, run, place, entry) = (self.store.clone(), self.run.clone(), place.clone(), entry.clone());
        Ok(blocking(move || read(&store, &run, &place, &entry).map(|recording| work(&recording))).await?)
    }
}

/// Runs on a pool with a thread per core, which bounds how many recordings are in memory at once.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (send, done) = futures::channel::oneshot::channel();
    rayon::spawn(move || drop(send.send(work())));
    done.await.expect("a panic in the pool ends the process")
}

/// Raises the limit as far as it goes: the usual 1,024 would serve only a few dozen sites.
fn open_file_limit() -> u64 {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    for wanted in [65_536, 10_240] {
        if getrlimit(Resource::Nofile).current.is_some_and(|current| current < wanted) {
            let _ =
                setrlimit(Resource::Nofile, Rlimit { current: Some(maximum.unwrap_or(wanted).min(wanted)), maximum });
        }
    }
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}
