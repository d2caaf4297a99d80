//! Setting up a run: what all of its entries share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::claims::Claims;
use super::connectivity::ConnectivityCheck;
use super::history::Baseline;
use super::panel_runtime::PanelRuntime;
use super::remote::Remote;
use super::{Options, PanelOptions, RunError, Watcher, admission};
use crate::config::Rubric;
use crate::limits::LoadGate;
use crate::limits::Usd;
use crate::record::{Entry, Run};
use crate::store::{EntryId, RunLock, Store};
use crate::web::Web;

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
    pub(super) store: Store,
    pub(super) web: Arc<Web>,
    pub(super) run: Arc<Run>,
    pub(super) entries: Vec<(EntryId, Arc<Entry>)>,
    pub(super) rubric: Arc<Rubric>,
    /// Absent in a static run, and on a fleet's submitter.
    pub(super) panel: Option<PanelRuntime>,
    /// Set on a fleet's submitter, which gathers nothing itself.
    pub(super) remote: Option<Arc<dyn Remote>>,
    pub(super) claims: Claims,
    /// The reports that the user named for this run's to be held to.
    pub(super) baseline: Option<Arc<dyn Baseline>>,
    /// How old a session in this store may be and still stand.
    pub(super) reuse: Option<Duration>,
    pub(super) watcher: Arc<dyn Watcher>,
    pub(super) connectivity: ConnectivityCheck,
    /// Admits the work that holds a site's pages in memory.
    pub(super) site_gate: LoadGate,
    /// Whether the store may already hold some of the work.
    pub(super) resumed: bool,
    pub(super) _lock: Option<RunLock>,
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
        let earlier = match key.clone() {
            Some(key) if start == Start::Resume => find_earlier(&store, key, &*watcher).await?,
            _ => None,
        };
        let listed = options.panel.iter().flat_map(|options| &options.panel.members);
        let mut run = options.new_run(listed.map(|listed| listed.member.clone()).collect());
        let spent = match earlier.clone() {
            Some(run) => store.query(move |store| store.spent(&run.id)).await?,
            None => 0.0,
        };
        if let Some(panel) = &mut options.panel {
            keep_to_monthly_budget(panel, spent, &store, &*watcher).await?;
        }
        let reuse = options.panel.as_ref().and_then(|panel| panel.reuse);
        let mut panel = None;
        if let Some((options, plan)) = options.panel.take_if(|_| options.remote.is_none()).zip(run.panel.as_mut()) {
            let runtime = PanelRuntime::new(options, spent, &watcher)?.with_browser(&web).await?;
            plan.members = runtime.clients.members();
            panel = Some(runtime);
        }
        let resumed = earlier.is_some();
        if !resumed {
            store.add_run(&run, key.as_deref(), entries.clone());
            store.commit().await?;
        }
        let run = earlier.unwrap_or_else(|| Arc::new(run));
        let mut stored = Self::of_stored(store, web, run, options.rubric, watcher).await?;
        stored.restore_credentials(&entries);
        let runner =
            Self { panel, remote: options.remote, baseline: options.baseline, reuse, resumed, _lock: lock, ..stored };
        if let Some(remote) = &runner.remote {
            remote.submit(&runner, options.panel.as_ref()).await?;
        }
        Ok(Arc::new(runner))
    }

    /// A runner with no panel, for a run that is already in the store.
    pub(super) async fn of_stored(
        store: Store,
        web: Arc<Web>,
        run: Arc<Run>,
        rubric: Arc<Rubric>,
        watcher: Arc<dyn Watcher>,
    ) -> Result<Self, RunError> {
        let run_id = run.id.clone();
        let entries = store.query(move |store| store.entries(&run_id)).await?;
        tracing::info!(run = run.id, entries = entries.len(), "the run is set up");
        Ok(Self {
            store,
            web,
            run,
            entries: entries.into_iter().map(|(id, entry)| (id, Arc::new(entry))).collect(),
            rubric,
            panel: None,
            remote: None,
            claims: Claims::default(),
            baseline: None,
            reuse: None,
            watcher,
            connectivity: ConnectivityCheck::default(),
            site_gate: admission::site_gate(),
            resumed: false,
            _lock: None,
        })
    }

    /// The store keeps no credentials, so each site is taken from the list as it was given.
    fn restore_credentials(&mut self, given: &[Entry]) {
        let by_name: HashMap<_, _> = given.iter().map(|entry| (entry.subject.name(), &entry.subject)).collect();
        for (_, entry) in &mut self.entries {
            if let Some(&subject) = by_name.get(entry.subject.name()).filter(|subject| ***subject == entry.subject) {
                Arc::make_mut(entry).subject = subject.clone();
            }
        }
    }

    /// The run as it is stored.
    pub(crate) fn run(&self) -> &Arc<Run> {
        &self.run
    }
}

/// Lowers the run's budget to what the month has left. `spent` is what the run has already used.
async fn keep_to_monthly_budget(
    panel: &mut PanelOptions,
    spent: f64,
    store: &Store,
    watcher: &dyn Watcher,
) -> Result<(), RunError> {
    let Some(monthly) = panel.monthly_budget else { return Ok(()) };
    let left = (monthly - store.query(Store::spent_this_month).await?).max(0.0);
    watcher.notice(&format!("{} of the monthly budget of {} is left", Usd(left), Usd(monthly)));
    panel.budget = Some(panel.budget.unwrap_or(f64::INFINITY).min(spent + left));
    Ok(())
}

/// The run that `--resume` continues.
async fn find_earlier(store: &Store, key: String, watcher: &dyn Watcher) -> Result<Option<Arc<Run>>, RunError> {
    let earlier = store.query(move |store| store.resumable(&key)).await?;
    match &earlier {
        Some(run) => watcher.notice(&format!("resuming run {}", run.id)),
        None => watcher.notice("no run of this list and these options is stored, so a new one begins"),
    }
    Ok(earlier)
}
