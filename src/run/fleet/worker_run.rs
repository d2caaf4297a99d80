//! One worker's part in one run: a [`Runner`] on a scratch store, shared by all the sites that it is given.

use std::sync::Arc;

use object_store::PutMode;
use tokio::sync::Mutex;
use tracing::Instrument;

use super::exchange::{ExchangeFile, RunFolder};
use super::ledger_client::LedgerClient;
use super::manifest::RunManifest;
use super::task::{SiteTask, TaskResult};
use super::worker_options::WorkerOptions;
use super::{Fleet, FleetError};
use crate::config::Source;
use crate::limits::Usd;
use crate::limits::blocking;
use crate::run::claims::Claims;
use crate::run::entry::Silence;
use crate::run::panel_runtime::PanelRuntime;
use crate::run::reports::gather;
use crate::run::{Options, PanelOptions, RunError, Runner};
use crate::store::{Detail, Store};

pub(super) struct WorkerRun {
    runner: Arc<Runner>,
    folder: RunFolder,
    /// One for each entry. Temporal can hand out a site again before this worker has learned to let go of it.
    turns: Vec<Mutex<()>>,
}

impl WorkerRun {
    pub async fn begin(fleet: &Fleet, own: &WorkerOptions, manifest: RunManifest) -> Result<Self, RunError> {
        let RunManifest { asrs_version, run, entries, panel, spent, .. } = manifest;
        let version = env!("CARGO_PKG_VERSION");
        if asrs_version != version {
            let why =
                format!("it has asrs {version}, and the submitter has {asrs_version}. Use one version throughout");
            return Err(FleetError::Refused(why).into());
        }
        let options = Options::new(Source { name: "the run's rubric", text: &run.rubric })
            .map_err(|error| FleetError::Refused(error.to_string()))?;
        let mut runtime = None;
        if let Some(panel) = panel {
            let panel = panel.accept(&own.trusted).map_err(FleetError::Refused)?;
            let ledger = LedgerClient {
                fleet: fleet.clone(),
                run: run.id.clone(),
                budget: panel.budget.map(Usd),
                spent: Usd(spent),
                watcher: own.watcher.clone(),
                ended: Default::default(),
            };
            let panel = PanelOptions { chromium: own.chromium.clone(), sessions: own.sessions, ..panel };
            let started = async { PanelRuntime::new(panel, spent, &own.watcher)?.with_browser(&own.web).await };
            let runtime = runtime.insert(started.await.map_err(|error| FleetError::Refused(error.to_string()))?);
            runtime.clients.share_limits(Arc::new(ledger));
        }
        let store = blocking(Store::temporary).await?;
        let folder = fleet.exchange.folder(&run.id);
        let turns = entries.iter().map(|_| Mutex::default()).collect();
        store.add_run(&run, None, entries);
        store.commit().await?;
        let stored = Runner::of_stored(store, own.web.clone(), run.into(), options.rubric, own.watcher.clone()).await?;
        let runner = Runner { panel: runtime, resumed: true, claims: Claims::shared(folder.clone()), ..stored };
        Ok(Self { runner: Arc::new(runner), folder, turns })
    }

    /// Does what the site's recording in the exchange still lacks, and puts the whole of it there.
    pub async fn gather(&self, task: SiteTask) -> Result<TaskResult, RunError> {
        let SiteTask { position, live_sites, falls, .. } = task;
        let Runner { store, connectivity, .. } = &*self.runner;
        let unlisted = || FleetError::Refused(format!("the list has no site {position}"));
        let mut entry = self.runner.entry(position as usize).ok_or_else(unlisted)?;
        entry.reported_falls = falls;
        let _turn = self.turns[position as usize].lock().await;
        let file = ExchangeFile::Recording(position);
        if let Some(earlier) = self.folder.fetch(file).await? {
            store.put_jobs(&entry.id, earlier.jobs);
            store.commit().await?;
        }
        entry.sent_for_reuse = self.folder.fetch(ExchangeFile::Reusable(position)).await?.map(Arc::new);
        connectivity.adopt(live_sites);
        let silence = gather(&entry).instrument(entry.span()).await?.silence;
        let recording = entry.read(Detail::Whole, |recording| recording).await?;
        self.folder.send(file, recording, PutMode::Overwrite).await?;
        Ok(match silence {
            None => TaskResult::Gathered { live_sites: connectivity.live_sites() },
            Some(Silence { offline }) => TaskResult::Silent { offline },
        })
    }
}
