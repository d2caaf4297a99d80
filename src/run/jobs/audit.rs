//! An auditor's one call about a site, once its probes and sessions have ended.

use std::sync::Arc;

use crate::gather::audit;
use crate::judge::claims_for;
use crate::judge::site::StaticResults;
use crate::record::{JobKey, JobKind, JobState, Member, Recording, Role, Site};
use crate::run::RunError;
use crate::run::entry::EntryRun;
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob, Scheduler};
use crate::store::Detail;
use crate::verdict::{AuditAnswers, AuditClaim, audit_answers};

struct AuditJob<'a> {
    entry: &'a EntryRun,
    site: &'a Site,
    static_results: &'a Arc<StaticResults>,
    member: &'a Member,
}

/// Runs the round in which each of the panel's auditors is asked.
pub(in crate::run) async fn audit_site(
    scheduler: &Scheduler,
    entry: &EntryRun,
    site: &Site,
    static_results: &Arc<StaticResults>,
) -> Result<(), RunError> {
    let mut round = scheduler.round();
    for member in entry.runner.run.panel.iter().flat_map(|plan| plan.with_role(Role::Auditor)) {
        round.add(AuditJob { entry, site, static_results, member });
    }
    round.run().await
}

impl ScheduledJob for AuditJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[JobKind::Probes, JobKind::Session];

    fn key(&self) -> JobKey {
        JobKey::Audit { member: self.member.id.clone() }
    }

    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    /// A resumed run may have redone a session, so [`Self::open_claims`] decides.
    async fn earlier_result_stands(&self) -> Result<bool, RunError> {
        Ok(false)
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let Some(claims) = self.open_claims().await? else { return Ok(()) };
        let earlier = self.earlier_answers().await?;
        let (panel, client) = self.entry.client(self.member)?;
        let _turn = panel.turn(client).await;
        let log = attempt.begin().await?;
        let audit = audit::audit(client, &panel.options.prompts, self.site, claims, &earlier, &log);
        Ok(Box::pin(audit).await?)
    }
}

impl AuditJob<'_> {
    /// This auditor's claims, unless it has none or its last attempt answered them all.
    async fn open_claims(&self) -> Result<Option<Vec<AuditClaim>>, RunError> {
        let key = self.key();
        let auditor = self.member.id.clone();
        let site = self.site.clone();
        let static_results = self.static_results.clone();
        let read = move |recording: Recording| {
            let claims = claims_for(&auditor, &site, &static_results.facts, &recording);
            let is_answered = match recording.latest(&key) {
                None => claims.is_empty(),
                Some(job) => {
                    let answers = audit_answers(&job.events);
                    job.state == JobState::Done && claims.iter().all(|claim| answers.contains_key(&claim.id))
                }
            };
            (!is_answered).then_some(claims)
        };
        self.entry.read(Detail::WithoutPages, read).await
    }

    async fn earlier_answers(&self) -> Result<AuditAnswers, RunError> {
        let run = self.entry.runner.run.clone();
        let site = self.site.name().to_owned();
        let answers = self.entry.runner.store.query(move |store| {
            let audits = run.panel.as_ref().map(|plan| store.earlier_audits(&site, plan)).transpose()?;
            Ok(audits.iter().flatten().flat_map(|events| audit_answers(events)).collect())
        });
        Ok(answers.await?)
    }
}
