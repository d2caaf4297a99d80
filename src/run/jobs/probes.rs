//! The static probes.

use super::site_run::{ProbeResults, SiteRun};
use crate::gather::crawl::Scope;
use crate::gather::{Fault, probes};
use crate::limits::blocking;
use crate::record::{JobKey, JobKind};
use crate::run::RunError;
use crate::run::connectivity::Connectivity;
use crate::run::entry::Silence;
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};

pub(in crate::run) struct ProbesJob<'a> {
    pub site: &'a SiteRun<'a>,
}

impl ScheduledJob for ProbesJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[];

    fn key(&self) -> JobKey {
        JobKey::Probes
    }

    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    async fn earlier_result_stands(&self) -> Result<bool, RunError> {
        self.site.was_scored().await
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let SiteRun { entry, site, .. } = self.site;
        let runner = &entry.runner;
        let _turn = runner.site_gate.enter().await;
        let log = attempt.begin().await?;
        let client = runner.web.client(site, log.clone()).within_memory_budget();
        let crawl = Box::pin(probes::probe(site, &client, Scope::of(&runner.rubric))).await;
        let contact = client.contact();
        let run = runner.run.clone();
        let results = blocking(move || ProbeResults::of(&crawl, &run)).await;
        drop(client);
        if let Some(shortage) = contact.shortage {
            return Err(Fault::Other(shortage.detail).into());
        }

        let connectivity = Box::pin(runner.connectivity.assess(site, &contact, &runner.web, &log)).await;
        let offline = contact.offline.map(|failure| failure.detail);
        match connectivity {
            Connectivity::Up => {}
            Connectivity::Unproven => drop(self.site.silence.set(Silence { offline })),
            Connectivity::Down => {
                let sign = offline.unwrap_or_else(|| "sites that were answering have stopped".into());
                return Err(RunError::NetworkDown(sign).into());
            }
        }
        self.site.probe_results.get_or_init(|| async { results }).await;
        Ok(())
    }
}
