//! A member's review of an agent.

use std::sync::OnceLock;

use crate::agent_script::gather::ReviewRequest;
use crate::models::ModelClient;
use crate::record::{JobKey, JobKind};
use crate::run::panel_runtime::PanelRuntime;
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};

pub(in crate::run) struct ReviewJob<'a> {
    pub panel: &'a PanelRuntime,
    pub client: &'a ModelClient,
    pub request: &'a OnceLock<ReviewRequest>,
}

impl ScheduledJob for ReviewJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[JobKind::Source];

    fn key(&self) -> JobKey {
        JobKey::Review { member: self.client.member().id.clone() }
    }

    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let Some(request) = self.request.get() else { return Ok(()) };
        let _turn = self.panel.turn(self.client).await;
        let log = attempt.begin().await?;
        Ok(Box::pin(request.put_to(self.client, &self.panel.options.prompts, &log)).await?)
    }
}
