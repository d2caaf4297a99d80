//! A shopper session: one member, task and trial.

use futures::FutureExt;
use futures::future::OptionFuture;

use super::SiteRun;
use crate::gather::Fault;
use crate::gather::shopper::{PendingLeads, Shopper};
use crate::models::ModelClient;
use crate::record::{Allow, JobKey, JobKind, Member};
use crate::run::RunError;
use crate::run::panel_runtime::{PanelRuntime, browses};
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};
use crate::store::{Detail, JobLog};
use crate::verdict::{Attribution, RecordedSession};

pub(in crate::run) struct SessionJob<'a> {
    pub site: &'a SiteRun<'a>,
    pub member: &'a Member,
    pub task: usize,
    pub trial: u32,
}

impl ScheduledJob for SessionJob<'_> {
    /// Only a POST needs the probes, and it waits for them itself. Walks decide whether the session is needed.
    const DEPENDS_ON: &'static [JobKind] = &[JobKind::Walk];

    fn key(&self) -> JobKey {
        JobKey::Session { task: self.task, member: self.member.id.clone(), trial: self.trial }
    }

    fn repeat(&self) -> Repeat {
        // Any write may have been the order.
        if self.site.entry.entry.allow == Some(Allow::Order) { Repeat::UntilIntent } else { Repeat::Freely }
    }

    async fn earlier_result_stands(&self) -> Result<bool, RunError> {
        let site = self.site.site.clone();
        let member = self.member.clone();
        let trial = self.trial;
        let attribution = self.site.entry.read(Detail::Job(self.key()), move |recording| {
            RecordedSession::read(&site, &member, trial, recording.jobs.last()).attribution()
        });
        match attribution.await? {
            Attribution::Reached => Ok(true),
            Attribution::SiteBlocked | Attribution::EnvironmentBlocked => self.site.was_scored().await,
            Attribution::HarnessFailed => Ok(false),
        }
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        if let Some(reusable) = &self.site.reusable
            && let Some(session) = reusable.standing_session(&self.key()).await?
        {
            return Err(JobError::DoneElsewhere(session));
        }
        let (panel, client) = self.site.client(self.member)?;
        let _turn = panel.turn(client).await;
        let _tab = OptionFuture::from(browses(client).then(|| panel.room_for_tab(client))).await;
        let _room = client.make_room().await;
        if let Some(cause) = client.halted() {
            return Err(Fault::Other(cause.to_owned()).into());
        }
        let log = attempt.begin().await?;
        let shopper = self.shopper(panel, client, &log);
        let web = &self.site.entry.runner.web;
        // Boxed, so that a session that is waiting for its turn holds little memory.
        match &panel.browser {
            Some(browser) if browses(client) => {
                Box::pin(shopper.browse(browser, web, self.leads(), panel.options.screenshots)).await?;
            }
            _ => Box::pin(shopper.delegate()).await?,
        }
        Ok(())
    }
}

impl SessionJob<'_> {
    pub(super) fn shopper<'s>(
        &'s self,
        panel: &'s PanelRuntime,
        client: &'s ModelClient,
        log: &'s JobLog,
    ) -> Shopper<'s> {
        let SiteRun { entry, site, .. } = self.site;
        let options = &panel.options;
        Shopper {
            site,
            task: &entry.entry.tasks[self.task],
            model: client,
            prompts: &options.prompts,
            bounds: options.panel.session,
            allow: entry.entry.allow.unwrap_or_default(),
            buyer: &options.buyer,
            log,
            can_confirm_payment: self.site.can_confirm_payment().boxed().shared(),
        }
    }

    pub(super) fn leads(&self) -> PendingLeads<'_> {
        // If the store cannot be read, the site's own gathering fails with that error.
        let leads = self.site.probe_results().map(|found| found.map(|it| it.leads.clone()).unwrap_or_default());
        leads.boxed().shared()
    }
}
