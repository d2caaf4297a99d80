//! Running a list on many machines, through Temporal.
//!
//! Each site is one small workflow, whose one activity is a [`Runner`](super::Runner) on some worker.
//! Temporal carries only names and numbers; the list and the recordings go through the exchange, a shared folder or bucket.
//! One more workflow for each run, the ledger, books every model call against the run's limits.

mod accounts;
mod activity;
mod claims;
mod exchange;
mod ledger;
mod ledger_client;
mod manifest;
mod submit;
mod task;
mod worker;
mod worker_options;
mod worker_run;
mod workflow;

use std::time::Duration;

use exchange::ArtifactStore;
use temporalio_client::envconfig::{ConfigError, LoadClientConfigProfileOptions};
use temporalio_client::errors::WorkflowStartError;
use temporalio_client::{
    Client, ClientOptions, Connection, ConnectionOptions, WorkflowIdConflictPolicy, WorkflowIdReusePolicy,
    WorkflowStartOptions,
};
use temporalio_common::envconfig::load_client_config_profile;
pub use worker_options::WorkerOptions;

use super::RunError;
use crate::store::portable::PortableError;

const CONNECT_PATIENCE: Duration = Duration::from_secs(20);

/// Why a fleet cannot do a run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum FleetError {
    #[error("cannot connect to Temporal at {address}: {cause}. Check the address and the TEMPORAL_ settings")]
    Connect { address: String, cause: String },
    #[error("cannot use the exchange {location}: {cause}")]
    ArtifactStore { location: String, cause: String },
    #[error("a recording in the exchange cannot be read: {0}")]
    Recording(#[from] PortableError),
    #[error("Temporal: {0}")]
    Temporal(String),
    /// A worker will not work on the run, and says why.
    #[error("{0}")]
    Refused(String),
}

impl FleetError {
    fn temporal(error: impl std::fmt::Display) -> Self {
        Self::Temporal(error.to_string())
    }
}

impl From<FleetError> for RunError {
    fn from(error: FleetError) -> Self {
        Self::Remote(error.into())
    }
}

/// A connection to a fleet, for a submitter or a worker.
#[derive(Clone)]
pub struct Fleet {
    client: Client,
    task_queue: String,
    exchange: ArtifactStore,
}

impl Fleet {
    /// Namespace, TLS and API key come from Temporal's own variables and profile file. `exchange` is
    /// a folder that all the machines share, or an `s3://` URL.
    pub async fn connect(address: &str, task_queue: &str, exchange: &str) -> Result<Self, FleetError> {
        let exchange = ArtifactStore::open(exchange)?;
        let client = connect(address)
            .await
            .map_err(|cause| FleetError::Connect { address: address.to_owned(), cause: format!("{cause:#}") })?;
        Ok(Self { client, task_queue: task_queue.to_owned(), exchange })
    }

    /// Ledgers have a queue of their own, so that no call waits behind a backlog of sites.
    fn ledger_queue(&self) -> String {
        format!("{}-ledger", self.task_queue)
    }
}

async fn connect(address: &str) -> anyhow::Result<Client> {
    let unsound = |error: ConfigError| anyhow::anyhow!("{error}");
    let mut profile = load_client_config_profile(LoadClientConfigProfileOptions::default(), None).map_err(unsound)?;
    profile.address = Some(address.to_owned());
    let namespace = profile.namespace.clone().unwrap_or_else(|| "default".into());
    let connection = Connection::connect(ConnectionOptions::try_from(profile).map_err(unsound)?);
    Ok(Client::new(tokio::time::timeout(CONNECT_PATIENCE, connection).await??, ClientOptions::new(namespace).build())?)
}

/// Starts a workflow, or joins the one of this id that is running. `reuse` says what to do if one has ended.
fn start_or_join(queue: &str, id: String, reuse: WorkflowIdReusePolicy) -> WorkflowStartOptions {
    WorkflowStartOptions::new(queue, id)
        .id_conflict_policy(WorkflowIdConflictPolicy::UseExisting)
        .id_reuse_policy(reuse)
        .build()
}

/// Whether a workflow is running after [`start_or_join`].
fn is_running<T>(started: Result<T, WorkflowStartError>) -> Result<bool, FleetError> {
    match started {
        Ok(_) => Ok(true),
        Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(false),
        Err(error) => Err(FleetError::temporal(error)),
    }
}
