//! One worker's part in one run: a [`Runner`] on a scratch store, shared by all the sites that it is given.

use std::sync::Arc;

use object_store::PutMode;
use tokio::sync::Mutex;

use super::brief::Brief;
use super::exchange::{File, Folder};
use super::order::{Order, Outcome};
use super::teller::Teller;
use super::{Fleet, FleetError, WorkerOptions};
use crate::config::Source;
use crate::record::{Entry, Recording};
use crate::run::panel_runtime::PanelRuntime;
use crate::run::site::Probed;
use crate::run::{Options, PanelOptions, RunError, Runner};
use crate::store::{EntryId, Store, StoreError};

pub(super) struct Shift {
    runner: Runner,
    folder: Folder,
    /// Locked because Temporal can hand out a site again before this worker has learned to let go of it.
    entries: Vec<Mutex<Entry>>,
    _scratch: tempfile::TempDir,
}

impl Shift {
    pub async fn begin(fleet: &Fleet, own: &WorkerOptions, brief: Brief) -> Result<Self, RunError> {
        let Brief { asrs_version, run, entries, panel, spent, .. } = brief;
        let version = env!("CARGO_PKG_VERSION");
        if asrs_version != version {
            let why =
                format!("it has asrs {version}, and the submitter has {asrs_version}. Use one version throughout");
            return Err(FleetError::Refused(why).into());
        }
        let options = Options::new(Source { name: "the run's rubric", text: &run.rubric })
            .map_err(|error| FleetError::Refused(error.to_string()))?;
        let mut crew = None;
        if let Some(panel) = panel {
            let panel = panel.accept(&own.trusted).map_err(FleetError::Refused)?;
            let teller = Teller {
                fleet: fleet.clone(),
                run: run.id.clone(),
                panel: panel.panel.clone(),
                budget: panel.budget,
                spent,
                watcher: own.watcher.clone(),
                ended: Default::default(),
            };
            let panel = PanelOptions { chromium: own.chromium.clone(), sessions: own.sessions, ..panel };
            let assembled = PanelRuntime::assemble(panel, spent, &own.web, &own.watcher).await;
            let crew = crew.insert(assembled.map_err(|error| FleetError::Refused(error.to_string()))?);
            crew.seats.share_limits(Arc::new(teller));
        }
        let scratch = tempfile::Builder::new().prefix("asrs-worker-").tempdir().map_err(StoreError::from)?;
        let (store, folder) = (Store::open(scratch.path())?, fleet.exchange.folder(&run.id));
        store.add_run(&run, None, entries.clone());
        store.commit().await?;
        let runner = Runner {
            crew,
            resumed: true,
            claims: Some(Box::new(folder.clone())),
            ..Runner::new(store, own.web.clone(), Arc::new(run), options.rubric, own.watcher.clone())
        };
        Ok(Self { runner, folder, entries: entries.into_iter().map(Mutex::new).collect(), _scratch: scratch })
    }

    /// Does what the site's recording in the exchange still lacks, and puts the whole of it there.
    pub async fn gather(&self, Order { run, position, witnesses }: Order) -> Result<Outcome, RunError> {
        let (runner, place, file) = (&self.runner, EntryId { run, position }, File::Recording(position));
        let unlisted = || FleetError::Refused(format!("the list has no site {position}"));
        let entry = self.entries.get(position as usize).ok_or_else(unlisted)?.lock().await;
        if let Some(earlier) = self.folder.fetch(file).await? {
            runner.store.put_jobs(&place, earlier.jobs);
            runner.store.commit().await?;
        }
        runner.witnesses.adopt(witnesses);
        let probed = runner.gather(&place, &entry).await?.probed;
        let recording = runner.with_recording(&place, &entry, Recording::clone).await?;
        self.folder.send(file, recording, PutMode::Overwrite).await?;
        Ok(match probed {
            Probed::Heard => Outcome::Heard { witnesses: runner.witnesses.list() },
            Probed::Unproven { offline } => Outcome::Unproven { offline },
        })
    }
}
