//! `asrs worker`, and the options that join `asrs run` to a fleet.

use std::num::NonZeroUsize;

pub use self::engine::{run, submit_to};
use super::scoring::{BrowserArgs, NetworkArgs, ScoringArgs};

#[derive(Debug, clap::Args)]
pub struct FleetArgs {
    /// The Temporal server, as HOST:PORT. Namespace, TLS and API key follow the TEMPORAL_ variables
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: Option<String>,
    /// Where recordings travel: a folder that every machine shares, or s3://BUCKET/PREFIX
    #[arg(long, value_name = "DIR|URL", env = "ASRS_EXCHANGE")]
    exchange: Option<String>,
    /// The task queue that the workers serve
    #[arg(long, value_name = "NAME", default_value = "asrs", requires = "temporal")]
    task_queue: String,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    fleet: FleetArgs,
    /// Let submitters use this panel's providers: their programs, addresses and keys. May be repeated
    #[arg(long, value_name = "FILE|NAME", default_value = "default")]
    panel: Vec<String>,
    /// Sites at once [default: 8 for each processor]
    #[arg(long, value_name = "N")]
    sites: Option<NonZeroUsize>,
    /// Browser sessions at once in each run [default: as memory and processors allow]
    #[arg(long, value_name = "N")]
    sessions: Option<NonZeroUsize>,
    #[command(flatten)]
    browser: BrowserArgs,
    #[command(flatten, next_help_heading = "Site traffic")]
    network: NetworkArgs,
}

#[cfg(feature = "temporal")]
mod engine {
    use std::num::NonZeroUsize;
    use std::sync::Arc;

    use anyhow::Context;
    use tokio_util::sync::CancellationToken;

    use super::{Args, FleetArgs, ScoringArgs};
    use crate::cli::drive::interrupted;
    use crate::cli::files::read_panel;
    use crate::cli::output::note;
    use crate::cli::progress::Notices;
    use crate::run::Options;
    use crate::run::fleet::{Fleet, WorkerOptions};

    const SITES_PER_CORE: NonZeroUsize = NonZeroUsize::new(8).unwrap();

    async fn connect(args: &FleetArgs) -> anyhow::Result<Fleet> {
        let address = args.temporal.as_deref().context("name the Temporal server with --temporal HOST:PORT")?;
        let exchange = args.exchange.as_deref().filter(|exchange| !exchange.is_empty()).context(
            "a fleet needs a place for recordings. Give --exchange a folder that every machine shares, or s3://BUCKET/PREFIX",
        )?;
        Ok(Fleet::connect(address, &args.task_queue, exchange).await?)
    }

    /// Makes `options` those of a run on the fleet.
    pub async fn submit_to(fleet: &FleetArgs, scoring: &ScoringArgs, options: &mut Options) -> anyhow::Result<()> {
        if scoring.network.proxy.is_some() || scoring.network.ca_cert.is_some() || scoring.panel.sessions.is_some() {
            anyhow::bail!("in a fleet only workers visit sites. Give --proxy, --ca-cert and --sessions to asrs worker");
        }
        options.run_on(connect(fleet).await?);
        Ok(())
    }

    pub async fn run(args: Args) -> anyhow::Result<u8> {
        let panels: Vec<_> = args.panel.iter().map(|name| read_panel(name)).collect::<Result<_, _>>()?;
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let options = WorkerOptions {
            web: args.network.web()?,
            trusted: panels.into_iter().flat_map(|panel| panel.providers.into_values()).collect(),
            sites: args.sites.unwrap_or(cores.saturating_mul(SITES_PER_CORE)),
            sessions: args.sessions,
            chromium: args.browser.chromium,
            watcher: Arc::new(Notices),
        };
        let fleet = connect(&args.fleet).await?;
        let stop = CancellationToken::new();
        let interrupt = interrupted()?;
        let on_interrupt = stop.clone();
        tokio::spawn(async move {
            interrupt.await;
            on_interrupt.cancel();
        });
        note(&format!("serving task queue {:?}, {} sites at once", args.fleet.task_queue, options.sites));
        fleet.serve(options, &stop).await?;
        Ok(0)
    }
}

#[cfg(not(feature = "temporal"))]
mod engine {
    use super::{Args, FleetArgs, ScoringArgs};
    use crate::run::Options;

    const LEFT_OUT: &str = "this asrs was built without Temporal, which a fleet needs. To get one that has it, run this in the source folder: cargo install --locked --path . --features temporal";

    pub async fn submit_to(_: &FleetArgs, _: &ScoringArgs, _: &mut Options) -> anyhow::Result<()> {
        anyhow::bail!(LEFT_OUT)
    }

    pub async fn run(_: Args) -> anyhow::Result<u8> {
        anyhow::bail!(LEFT_OUT)
    }
}
