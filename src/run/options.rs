//! What a run is asked to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::history::Baseline;
use super::remote::Remote;
use crate::config::rubric::{Known, SITE_RUBRIC};
use crate::config::{Buyer, ConfigError, Panel, Prompts, Rubric, Source};
use crate::record::{Allow, Conditions, Entry, Member, PanelPlan, Run, Trials};

/// What shoppers are told to do when the user names no task.
pub const DEFAULT_TASK: &str = "buy or provision the site's main offer";

/// The default is a static run under the built-in rubric.
pub struct Options {
    rubric_text: String,
    pub(super) rubric: Arc<Rubric>,
    /// Set it to run shoppers and the trust panel too.
    pub panel: Option<PanelOptions>,
    /// What falls are confirmed against, besides the store's history.
    pub(crate) baseline: Option<Arc<dyn Baseline>>,
    pub(super) remote: Option<Arc<dyn Remote>>,
}

/// How shoppers, the trust panel and the audit are run.
pub struct PanelOptions {
    /// The members and their providers.
    pub panel: Panel,
    /// What the members are told.
    pub prompts: Prompts,
    /// How many sessions each shopper runs on a task.
    pub trials: Trials,
    /// For the entries that have none of their own.
    pub tasks: Vec<String>,
    /// How far shoppers may go, for the entries that do not say.
    pub allow: Allow,
    /// What shoppers may type where orders are allowed.
    pub buyer: Buyer,
    /// Whether a site's advertised free allowance may be used.
    pub transact: bool,
    /// Whether a picture of each step is recorded.
    pub screenshots: bool,
    /// US dollars for the whole run.
    pub budget: Option<f64>,
    /// US dollars for all of the store's runs in a calendar month.
    pub monthly_budget: Option<f64>,
    /// How old a session or a vote may be and still stand, if the site has not changed.
    pub reuse: Option<Duration>,
    /// The browser to use. By default, the best on `PATH` that starts.
    pub chromium: Option<PathBuf>,
    /// Browser sessions at once. By default, as many as memory and processors allow.
    pub sessions: Option<NonZeroUsize>,
}

impl Default for Options {
    fn default() -> Self {
        Self::new(SITE_RUBRIC).expect("the built-in rubric is tested")
    }
}

impl PanelOptions {
    /// Two trials of the default task, with the built-in prompts.
    pub fn new(panel: Panel) -> Self {
        Self {
            panel,
            prompts: Prompts::new(&[]).expect("the built-in prompts are tested"),
            trials: Trials::Fixed(2),
            tasks: vec![DEFAULT_TASK.into()],
            allow: Allow::Read,
            buyer: Buyer::default(),
            transact: true,
            screenshots: false,
            budget: None,
            monthly_budget: None,
            reuse: None,
            chromium: None,
            sessions: None,
        }
    }
}

impl Options {
    pub(crate) fn rubric(&self) -> &Rubric {
        &self.rubric
    }

    /// A static run under this rubric.
    pub fn new(rubric: Source<'_>) -> Result<Self, ConfigError> {
        Self::with_registry(rubric, &crate::judge::site::known())
    }

    /// A run with no panel, under a rubric of the `known` checks.
    pub(crate) fn with_registry(rubric: Source<'_>, known: &Known) -> Result<Self, ConfigError> {
        Ok(Self {
            rubric_text: rubric.text.to_owned(),
            rubric: Arc::new(Rubric::parse(rubric, known)?),
            panel: None,
            baseline: None,
            remote: None,
        })
    }

    /// Gives each entry the tasks that will be run for it, and how far they may go.
    pub(crate) fn assign_tasks(&self, entries: &mut [Entry]) {
        for entry in entries {
            entry.allow = self.panel.as_ref().map(|panel| entry.allow.unwrap_or(panel.allow));
            match &self.panel {
                None => entry.tasks.clear(),
                Some(panel) if entry.tasks.is_empty() => entry.tasks.clone_from(&panel.tasks),
                Some(_) => {}
            }
        }
    }

    /// A new run in which `members` take part.
    pub(crate) fn new_run(&self, members: Vec<Member>) -> Run {
        let plan = |options: &PanelOptions| PanelPlan {
            name: options.panel.name.clone(),
            members,
            trials: options.trials,
            transact: options.transact,
            prompts: options.prompts.hash().to_owned(),
            session: options.panel.session,
        };
        let started_at = jiff::Timestamp::now();
        Run {
            id: crate::store::new_run_id(started_at),
            parent: None,
            started_at,
            asrs_version: env!("CARGO_PKG_VERSION").into(),
            rubric: self.rubric_text.clone(),
            panel: self.panel.as_ref().map(plan),
        }
    }

    /// Names the work by what affects its reports. Keys, addresses, limits and the budget are left
    /// out, so that they can be mended before a resume, and so is the order of the list.
    pub(crate) fn resume_key(&self, entries: &[Entry]) -> String {
        let listed = self.panel.iter().flat_map(|options| &options.panel.members);
        let run = self.new_run(listed.map(|listed| listed.member.clone()).collect());
        let panel = run.panel.as_ref().map(|plan| json!([plan.name, plan.members, plan.trials, plan.transact]));
        let describe = |entry: &Entry| {
            let conditions = Conditions::of(&run, entry, &self.rubric.version);
            json!([entry.subject, entry.tasks, conditions.id()]).to_string()
        };
        let mut entries: Vec<_> = entries.iter().map(describe).collect();
        entries.sort_unstable();
        let hash = blake3::hash(json!([self.rubric_text, panel, entries]).to_string().as_bytes()).to_hex();
        // A local run and a fleet cannot see which allowances the other has used, so neither resumes the other.
        format!("{}{}", &hash[..32], if self.remote.is_some() { "-fleet" } else { "" })
    }
}
