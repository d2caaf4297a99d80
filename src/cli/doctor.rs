//! `asrs doctor`: checks the set-up, and says how to mend it. It contacts no site, and no model without `--live`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures::future::join_all;
use serde::Serialize;

use super::files::read_panel;
use super::output::{Format, ListingArgs, plain};
use super::scoring::{BrowserArgs, NetworkArgs};
use crate::browser::{self, Browser};
use crate::config::Panel;
use crate::config::panel::PanelMember;
use crate::gather::live_check;
use crate::limits::{Budget, Usd, timed, timeout};
use crate::models::{ModelClient, ModelClients, Notify};
use crate::record::{JobKey, Site};
use crate::run::Options;
use crate::store::{EntryId, JobLog, Store};

/// How long a member may take under `--live`, retries included.
const LIVE_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Require this panel's keys and programs. Without it, the default panel's are only reported
    #[arg(long, value_name = "FILE|NAME")]
    panel: Option<String>,
    /// Also have a tiny real exchange with each member, which its provider bills
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    output: ListingArgs,
    #[command(flatten)]
    browser: BrowserArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

#[derive(Serialize)]
struct Line {
    check: String,
    status: Status,
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Status {
    Ok,
    Missing,
    Broken,
}

fn line(check: &str, result: anyhow::Result<String>) -> Line {
    let status = if result.is_ok() { Status::Ok } else { Status::Broken };
    Line { check: check.to_owned(), status, detail: result.unwrap_or_else(|error| format!("{error:#}")) }
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let network =
        args.network.web().map(|_| "certificates and proxy settings are well-formed; nothing was contacted".to_owned());
    let mut lines =
        vec![line("browser", try_browser(&args).await), line("store", try_store(&args)), line("network", network)];
    lines.extend(try_panel(&args).await.unwrap_or_else(|error| vec![line("panel", Err(error))]));
    let shown = |line: &Line| format!("{:<8} {}: {}\n", line.status, plain(&line.check), plain(&line.detail));
    match args.output.format {
        Format::Json => Format::Json.print(&format!("{}\n", serde_json::to_string(&lines)?))?,
        _ => Format::Text.print(&lines.iter().map(shown).collect::<String>())?,
    }
    Ok(if lines.iter().any(|line| line.status == Status::Broken) { super::BAD_SETUP } else { 0 })
}

async fn try_browser(args: &Args) -> anyhow::Result<String> {
    let programs = browser::find(args.browser.chromium.as_deref())?;
    let browser = Browser::new(programs, args.network.web()?, false);
    let browser::Started { program, version } = browser.start().await?;
    browser.context(&"localhost".parse()?).await?;
    let advice =
        if program.to_string_lossy().contains("headless") { "" } else { ". chromium-headless-shell would be faster" };
    Ok(format!("{version} at {}{advice}", program.display()))
}

fn try_store(args: &Args) -> anyhow::Result<String> {
    let store = Store::open(&args.output.store.out)?;
    tempfile::tempfile_in(store.folder()).map_err(|error| {
        anyhow::anyhow!("cannot write in {}: {error}. Choose another folder with --out", store.folder().display())
    })?;
    Ok(format!("{} can be written", store.folder().display()))
}

/// A line for each member.
async fn try_panel(args: &Args) -> anyhow::Result<Vec<Line>> {
    let panel = read_panel(args.panel.as_deref().unwrap_or("default"))?;
    // Each member's own line says what a notice would.
    let notify: Notify = Arc::new(|notice| tracing::debug!(notice));
    let clients = args.live.then(|| ModelClients::new(&panel, Budget::new(None, 0.0), &notify)).transpose()?;
    let lines = panel.members.iter().map(|listed| {
        let client = clients.as_ref().and_then(|clients| clients.get(&listed.member.id));
        try_member(args, &panel, listed, client)
    });
    Ok(join_all(lines).await)
}

async fn try_member(args: &Args, panel: &Panel, listed: &PanelMember, client: Option<&ModelClient>) -> Line {
    let check = format!("member {}", listed.member.id);
    if let Some(client) = client.filter(|_| !listed.member.is_baseline()) {
        return line(&check, try_live(client).await);
    }
    let (status, detail) = match panel.providers[&listed.provider].missing_requirement() {
        None => (Status::Ok, "has what it needs".to_owned()),
        Some(need) if args.panel.is_some() => (Status::Broken, need),
        Some(need) => (Status::Missing, format!("{need} to use it. The demo and static checks need no key")),
    };
    Line { check, status, detail }
}

async fn try_live(client: &ModelClient) -> anyhow::Result<String> {
    let log = scratch_log(client)?;
    let (cost, took) = timed(timeout(LIVE_PATIENCE, live_check::check(client, &log))).await;
    let cost = cost.with_context(|| format!("no answer in {} seconds", LIVE_PATIENCE.as_secs()))??;
    let dollars = cost.usd.map_or(String::new(), |usd| format!(" ({})", Usd(usd)));
    Ok(format!("answered in {:.1} seconds, with {} tokens{dollars}", took.as_secs_f64(), cost.tokens.total()))
}

/// Every model call is recorded, but a test does not belong in the user's history.
fn scratch_log(client: &ModelClient) -> anyhow::Result<JobLog> {
    let store = Store::temporary()?;
    let run = Options::default().new_run(Vec::new());
    store.add_run(&run, None, vec!["localhost".parse::<Site>()?.into()]);
    Ok(store.begin(&EntryId { run: run.id, position: 0 }, JobKey::Trust { member: client.member().id.clone() }))
}
