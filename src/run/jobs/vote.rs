//! A member's answer to the trust question.

use super::SiteRun;
use crate::gather::{Fault, trust};
use crate::record::{JobKey, JobKind, Member};
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};

pub(in crate::run) struct VoteJob<'a> {
    pub site: &'a SiteRun<'a>,
    pub member: &'a Member,
}

impl ScheduledJob for VoteJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[JobKind::Probes];

    fn key(&self) -> JobKey {
        JobKey::Trust { member: self.member.id.clone() }
    }

    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let SiteRun { entry, site, rendered_homepage, .. } = self.site;
        let (panel, client) = self.site.client(self.member)?;
        let Some(served) = &self.site.probe_results().await?.homepage else { return Ok(()) };
        let _turn = panel.turn(client).await;
        let rendered = match &panel.browser {
            Some(browser) if trust::is_bare(served) => {
                rendered_homepage.get_or_try_init(|| Box::pin(trust::rendered(browser, site))).await?
            }
            _ => &None,
        };
        let homepage = rendered.as_ref().unwrap_or(served);
        if !trust::has_text_to_judge(homepage) {
            return Ok(());
        }
        let question = trust::question(&panel.options.prompts, site, &entry.entry.tasks[0], homepage)?;
        if let Some(reusable) = &self.site.reusable
            && let Some(vote) = reusable.standing_vote(&self.key(), &question).await?
        {
            return Err(JobError::DoneElsewhere(vote));
        }
        let log = attempt.begin().await?;
        Box::pin(client.ask(question, &log)).await.map_err(Fault::from)?;
        Ok(())
    }
}
