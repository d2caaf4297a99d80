//! The options that `score` and `run` share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use itertools::Itertools;

use super::files::{SETTINGS_LIMIT, TextFile, read_panel, read_prompts};
use super::gate::GateArgs;
use super::output::OutputArgs;
use crate::config::Buyer;
use crate::config::values::{age, dollars, task, trial_count, trials};
use crate::record::Allow;
use crate::record::Trials;
use crate::run::{DEFAULT_TASK, Options, PanelOptions};
use crate::web::{Proxies, Web};

const DEFAULT_MAX_TRIALS: u32 = 10;

#[derive(Debug, clap::Args)]
pub struct ScoringArgs {
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Grade by this rubric in place of the built-in one
    #[arg(long, value_name = "FILE")]
    pub rubric: Option<PathBuf>,
    /// Score only these checks, and send only the requests that they need
    #[arg(long, value_name = "CHECK,CHECK", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Show the planned sessions and an estimate of their cost, and send nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten, next_help_heading = "Shoppers and trust panel")]
    pub panel: PanelArgs,
    #[command(flatten, next_help_heading = "Site traffic")]
    pub network: NetworkArgs,
}

#[derive(Debug, clap::Args)]
pub struct PanelArgs {
    /// Run shoppers and the trust panel too. --panel, --trials and --task imply it
    #[arg(long)]
    pub behavioral: bool,
    /// A panel file, or a built-in panel: default, local, hosted or baseline
    #[arg(long, value_name = "FILE|NAME")]
    pub panel: Option<String>,
    /// Sessions for each shopper, or auto to add them until the grade is settled [default: 2]
    #[arg(long, value_name = "N|auto", value_parser = trials)]
    pub trials: Option<Trials>,
    /// The most that --trials auto runs [default: 10]
    #[arg(long, value_name = "N", value_parser = trial_count)]
    pub max_trials: Option<u32>,
    /// What the shoppers are told to do. If repeated, the first is scored and the others are shown
    #[arg(long, value_name = "TEXT", value_parser = task)]
    pub task: Vec<String>,
    /// How far shoppers may go [default: read]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    pub allow: Option<Allow>,
    /// A flat YAML file of the test name, address and payment details that --allow order may type
    #[arg(long, value_name = "FILE")]
    pub buyer: Option<PathBuf>,
    /// The most that the whole run may spend on models, in US dollars
    #[arg(long, value_name = "USD", value_parser = dollars)]
    pub budget: Option<f64>,
    /// The most that all runs in this store may spend on models in a calendar month
    #[arg(long, value_name = "USD", value_parser = dollars)]
    pub monthly_budget: Option<f64>,
    /// Recheck sessions and votes up to this old with no model, such as 7d, and pay only if the site has changed
    #[arg(long, value_name = "AGE", value_parser = age)]
    pub reuse: Option<Duration>,
    /// Skip the free-tier transaction
    #[arg(long)]
    pub no_transact: bool,
    /// Record a picture at each step, for the HTML report
    #[arg(long)]
    pub screenshots: bool,
    /// A folder of .hbs files that replace the built-in prompts of their names
    #[arg(long, value_name = "DIR")]
    pub prompts: Option<PathBuf>,
    /// Browser sessions at once [default: as memory and processors allow]
    #[arg(long, value_name = "N")]
    pub sessions: Option<NonZeroUsize>,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Debug, clap::Args)]
pub struct BrowserArgs {
    /// The Chrome or Chromium to use [default: the best on PATH]
    #[arg(long, value_name = "PATH", env = "ASRS_CHROMIUM")]
    pub chromium: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct NetworkArgs {
    /// Send probes and the browser through this HTTP proxy [default: HTTPS_PROXY and the like]
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
    /// The public address of the agent profile that UCP shops fetch [default: Shopify's sample for tests]
    #[arg(long, value_name = "URL", env = "ASRS_AGENT_PROFILE", value_parser = agent_profile)]
    pub agent_profile: Option<url::Url>,
}

fn agent_profile(text: &str) -> Result<url::Url, &'static str> {
    let url = url::Url::parse(text.trim()).ok().filter(|url| url.scheme() == "https" && url.password().is_none());
    url.ok_or("give a public https:// address with no password, since shops fetch it")
}

impl ScoringArgs {
    pub fn options(&self) -> anyhow::Result<Options> {
        let mut options = match &self.rubric {
            Some(path) => Options::new(TextFile::read(path, SETTINGS_LIMIT)?.source())?,
            None => Options::default(),
        };
        options.panel = self.panel.options()?;
        if self.only.is_empty() { Ok(options) } else { super::only::narrowed(options, &self.only) }
    }
}

impl PanelArgs {
    fn buyer(&self) -> anyhow::Result<Buyer> {
        match &self.buyer {
            Some(path) => Ok(Buyer::parse(TextFile::read(path, SETTINGS_LIMIT)?.source())?),
            None if self.allow == Some(Allow::Order) => {
                bail!("--allow order needs --buyer FILE, a YAML file with lines such as email: buyer@test.example")
            }
            None => Ok(Buyer::default()),
        }
    }

    fn options(&self) -> anyhow::Result<Option<PanelOptions>> {
        if !self.behavioral && self.panel.is_none() && self.trials.is_none() && self.task.is_empty() {
            if self.screenshots || self.prompts.is_some() {
                bail!("--screenshots and --prompts need shoppers. Add --behavioral or --panel");
            }
            if self.allow > Some(Allow::Read) {
                super::stderr::note("--allow is for shoppers, and this run has none. Add --behavioral or --panel");
            }
            return Ok(None);
        }
        Ok(Some(PanelOptions {
            panel: read_panel(self.panel.as_deref().unwrap_or("default"))?,
            prompts: read_prompts(self.prompts.as_deref())?,
            trials: match self.trials {
                Some(Trials::Auto { .. }) => Trials::Auto { max: self.max_trials.unwrap_or(DEFAULT_MAX_TRIALS) },
                fixed => fixed.unwrap_or(Trials::Fixed(2)),
            },
            tasks: if self.task.is_empty() {
                vec![DEFAULT_TASK.into()]
            } else {
                self.task.iter().unique().cloned().collect()
            },
            allow: self.allow.unwrap_or_default(),
            buyer: self.buyer()?,
            transact: !self.no_transact,
            screenshots: self.screenshots,
            budget: self.budget,
            monthly_budget: self.monthly_budget,
            reuse: self.reuse,
            chromium: self.browser.chromium.clone(),
            sessions: self.sessions,
        }))
    }
}

impl NetworkArgs {
    pub fn web(&self) -> anyhow::Result<Arc<Web>> {
        let proxies = self.proxy.as_deref().map_or_else(Proxies::from_environment, Proxies::all)?;
        let authority =
            self.ca_cert.as_deref().map(|path| TextFile::read(path, 16 << 20).context("--ca-cert")).transpose()?;
        let web = Web::new(proxies, authority.as_ref().map(|file| file.text.as_bytes()))?;
        if let Some(url) = &self.agent_profile {
            web.use_agent_profile(url.clone());
        }
        Ok(web)
    }
}
