//! Another member's answer to a recorded trust question, or its verdict on a recorded session.

use futures::FutureExt;

use crate::gather::Fault;
use crate::gather::shopper::Shopper;
use crate::models::ModelClient;
use crate::record::{Job, JobKey, JobKind, SessionId, Site};
use crate::run::panel_runtime::PanelRuntime;
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};

pub(in crate::run) struct RereadJob<'a> {
    pub panel: &'a PanelRuntime,
    pub client: &'a ModelClient,
    pub site: &'a Site,
    pub can_confirm_payment: bool,
    pub recorded: Recorded<'a>,
}

/// What the member is asked about.
#[derive(Clone, Copy)]
pub(in crate::run) enum Recorded<'a> {
    TrustQuestion(&'a str),
    Session { task: usize, task_text: &'a str, trial: u32, id: &'a SessionId, job: &'a Job },
}

impl ScheduledJob for RereadJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[];

    fn key(&self) -> JobKey {
        let member = self.client.member().id.clone();
        match self.recorded {
            Recorded::TrustQuestion(_) => JobKey::Trust { member },
            Recorded::Session { task, trial, .. } => JobKey::Session { task, member, trial },
        }
    }

    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        // The plan does not say how many jobs there are, so each is on record before it waits.
        let log = attempt.begin().await?;
        let _turn = self.panel.turn(self.client).await;
        match self.recorded {
            Recorded::TrustQuestion(question) => {
                Box::pin(self.client.ask(question.to_owned(), &log)).await.map_err(Fault::from)?;
            }
            Recorded::Session { task_text, id, job, .. } => {
                let options = &self.panel.options;
                let shopper = Shopper {
                    site: self.site,
                    task: task_text,
                    model: self.client,
                    prompts: &options.prompts,
                    bounds: options.panel.session,
                    allow: crate::record::Allow::Read,
                    buyer: &options.buyer,
                    log: &log,
                    can_confirm_payment: std::future::ready(self.can_confirm_payment).boxed().shared(),
                };
                Box::pin(shopper.reread(id, job)).await?;
            }
        }
        Ok(())
    }
}
