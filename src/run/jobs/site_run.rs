//! What the jobs of one site share, and how the probes' results reach the others.

use std::sync::{Arc, OnceLock};

use tokio::sync::OnceCell;

use crate::facts::Crawl;
use crate::gather::shopper::ProbeLeads;
use crate::gather::{Fault, trust};
use crate::judge::Report;
use crate::judge::site::{StaticResults, crawl};
use crate::models::ModelClient;
use crate::record::{JobKey, JobKind, Member, Recording, Run, Site};
use crate::run::RunError;
use crate::run::entry::{EntryRun, Gathered, Silence};
use crate::run::judge::judge_with;
use crate::run::panel_runtime::PanelRuntime;
use crate::run::reuse::Reusable;
use crate::run::scheduler::Scheduler;
use crate::store::Detail;

pub(in crate::run) struct SiteRun<'a> {
    pub entry: &'a EntryRun,
    pub site: &'a Site,
    pub scheduler: Scheduler,
    /// What `--reuse` found in an earlier run.
    pub reusable: Option<Reusable>,
    pub(super) probe_results: OnceCell<ProbeResults>,
    pub(super) silence: OnceLock<Silence>,
    /// The homepage as its scripts draw it.
    pub(super) rendered_homepage: OnceCell<Option<String>>,
    was_scored: OnceCell<bool>,
}

/// All that outlives the probes. It is small, so that the pages can be let go while sessions run.
pub(in crate::run) struct ProbeResults {
    pub static_results: Arc<StaticResults>,
    pub homepage: Option<String>,
    pub leads: Arc<ProbeLeads>,
}

impl ProbeResults {
    pub fn of(crawl: &Crawl, run: &Run) -> Self {
        let static_results = Arc::new(StaticResults::of(crawl, run));
        let for_panel = run.panel.is_some().then_some(crawl);
        Self {
            homepage: for_panel.and_then(Crawl::homepage_text).map(|text| trust::excerpt(&text)),
            leads: for_panel.map(|crawl| ProbeLeads::of(crawl, &static_results.facts)).unwrap_or_default().into(),
            static_results,
        }
    }
}

impl<'a> SiteRun<'a> {
    pub async fn new(entry: &'a EntryRun, site: &'a Site) -> Result<Self, RunError> {
        let scheduler = Scheduler::new(entry).await?;
        Ok(Self {
            entry,
            site,
            reusable: Reusable::find(entry, |key| !scheduler.was_done(key)).await?,
            scheduler,
            probe_results: OnceCell::new(),
            silence: OnceLock::new(),
            rendered_homepage: OnceCell::new(),
            was_scored: OnceCell::new(),
        })
    }

    /// Waits for the probes. If they did not run just now, their pages are read back from the store.
    pub async fn probe_results(&self) -> Result<&ProbeResults, RunError> {
        self.scheduler.wait_for(&[JobKind::Probes]).await;
        let site = self.site.clone();
        let read = move |recording: Recording| ProbeResults::of(&crawl(&site, &recording), &recording.run);
        self.probe_results.get_or_try_init(|| self.entry.read(Detail::Job(JobKey::Probes), read)).await
    }

    /// Whether the probes from before a resume were enough for a score. If not, the site is tried again.
    pub async fn was_scored(&self) -> Result<bool, RunError> {
        self.was_scored.get_or_try_init(|| self.restore_probes()).await.copied()
    }

    async fn restore_probes(&self) -> Result<bool, RunError> {
        if !self.scheduler.was_done(&JobKey::Probes) {
            return Ok(false);
        }
        let site = self.site.clone();
        let rubric = self.entry.runner.rubric.clone();
        let scored = self.entry.read(Detail::Job(JobKey::Probes), move |recording| {
            let results = ProbeResults::of(&crawl(&site, &recording), &recording.run);
            let report = judge_with(Some(&results.static_results), &recording, &rubric, false).report;
            report.rollup.scored.then_some(results)
        });
        let Some(results) = scored.await? else { return Ok(false) };
        self.probe_results.get_or_init(|| async { results }).await;
        Ok(true)
    }

    /// The report that the jobs so far would give.
    pub async fn report_so_far(&self) -> Result<Report, RunError> {
        let static_results = self.probe_results().await?.static_results.clone();
        Ok(self.entry.judge(Some(static_results), false).await?.report)
    }

    /// The panel, and the way to call one of its members.
    pub fn client(&self, member: &Member) -> Result<(&'a PanelRuntime, &'a ModelClient), Fault> {
        self.entry.client(member)
    }

    /// Whether anything but a session's own steps can bear out that a program can pay. It waits for the probes.
    pub async fn can_confirm_payment(&self) -> bool {
        // If the store cannot be read, the site's own gathering fails with that error.
        self.probe_results().await.is_ok_and(|found| found.static_results.can_confirm_payment(&self.entry.runner.run))
    }

    pub async fn gathered(&self) -> Result<Gathered, RunError> {
        let static_results = Some(self.probe_results().await?.static_results.clone());
        Ok(Gathered { silence: self.silence.get().cloned(), static_results })
    }
}
