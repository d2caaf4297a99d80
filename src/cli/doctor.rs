//! `asrs doctor`: checks the set-up, and says how to mend it. It contacts no site and no model.

use serde::Serialize;

use super::files::read_panel;
use super::output::{Format, ListingArgs, plain};
use super::scoring::{BrowserArgs, NetworkArgs};
use crate::browser::{self, Browser};
use crate::store::Store;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Require this panel's keys and programs. Without it, the default panel's are only reported
    #[arg(long, value_name = "FILE|NAME")]
    panel: Option<String>,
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
    match read_panel(args.panel.as_deref().unwrap_or("default")) {
        Err(error) => lines.push(line("panel", Err(error))),
        Ok(panel) => lines.extend(panel.members.iter().map(|listed| {
            let (status, detail) = match panel.providers[&listed.provider].missing_requirement() {
                None => (Status::Ok, "has what it needs".to_owned()),
                Some(need) if args.panel.is_some() => (Status::Broken, need),
                Some(need) => (Status::Missing, format!("{need} to use it. The demo and static checks need no key")),
            };
            Line { check: format!("member {}", listed.member.id), status, detail }
        })),
    }
    let shown = |line: &Line| format!("{:<8} {}: {}\n", line.status, plain(&line.check), plain(&line.detail));
    match args.output.format {
        Format::Json => Format::Json.print(&format!("{}\n", serde_json::to_string(&lines)?))?,
        _ => Format::Text.print(&lines.iter().map(shown).collect::<String>())?,
    }
    Ok(if lines.iter().any(|line| line.status == Status::Broken) { super::BAD_SETUP } else { 0 })
}

async fn try_browser(args: &Args) -> anyhow::Result<String> {
    let program = browser::find(args.browser.chromium.as_deref())?;
    let browser = Browser::new(program.clone(), args.network.web()?, false);
    let version = browser.start().await?;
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
