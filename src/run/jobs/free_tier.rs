//! The free-tier call, made once in a run for each endpoint.

use url::Position;

use super::SiteRun;
use crate::checks::site::FreeTier;
use crate::gather::free_tier;
use crate::record::{JobKey, JobKind};
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};

pub(in crate::run) struct FreeTierJob<'a> {
    pub site: &'a SiteRun<'a>,
}

impl ScheduledJob for FreeTierJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[JobKind::Probes];

    fn key(&self) -> JobKey {
        JobKey::FreeTier
    }

    fn repeat(&self) -> Repeat {
        Repeat::UntilIntent
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let SiteRun { entry, site, .. } = self.site;
        let static_results = &self.site.probe_results().await?.static_results;
        let Some(call) = static_results.free_tier.as_ref().and_then(FreeTier::call) else { return Ok(()) };
        let endpoint = call.request.url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/');
        // A site that answers with and without www has one allowance.
        let endpoint = endpoint.strip_prefix("www.").unwrap_or(endpoint);
        let log = attempt.begin_once_per_run(format!("allowance of {endpoint}"), call.request.clone()).await?;
        Box::pin(free_tier::transact(call.clone(), &entry.runner.web.client(site, log))).await;
        Ok(())
    }
}
