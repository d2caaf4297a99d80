//! What a site's auditors are asked, and what their answers do to its facts.

use itertools::Itertools;

use super::sessions::SiteSessions;
use crate::checks::{Credit, site};
use crate::facts::{ProseClaim, SiteFacts};
use crate::record::{JobKey, Member, Recording, Role, Site};
use crate::verdict::{Audit, AuditClaim, audit_answers};

/// The claims that fall to one of the panel's auditors. `facts` are those of the recording's probes.
///
/// A session's claims go to the first auditor that did not make them, if there is one. The rest go to the first.
pub fn claims_for(auditor: &str, site: &Site, facts: &SiteFacts, recording: &Recording) -> Vec<AuditClaim> {
    let auditors = auditors(recording).collect_vec();
    let assigned = |author: Option<&str>| {
        let other = auditors.iter().find(|auditor| Some(auditor.id.as_str()) != author);
        other.or(auditors.first()).is_some_and(|member| member.id == auditor)
    };
    let sessions = SiteSessions::read(site, recording);
    let by_sessions = sessions.claims().map(|(author, claim)| (Some(author), claim));
    let by_rules = claims_that_matter(facts).into_iter().map(|claim| (None, audit_claim(claim)));
    let claims = by_sessions.chain(by_rules).unique_by(|(_, claim)| claim.id.clone());
    claims.filter(|(author, _)| assigned(*author)).map(|(_, claim)| claim).collect()
}

/// What the recording's auditors said.
pub(super) fn recorded(recording: &Recording) -> Audit {
    let jobs = auditors(recording).filter_map(|member| recording.latest(&JobKey::Audit { member: member.id.clone() }));
    let answers = jobs.flat_map(|job| audit_answers(&job.events)).collect();
    Audit { has_auditor: auditors(recording).next().is_some(), answers }
}

/// The facts without the readings of prose that were struck.
pub(super) fn audited(facts: &SiteFacts, audit: &Audit) -> SiteFacts {
    facts.audited(|claim| audit.answer(&audit_claim(claim)))
}

fn auditors(recording: &Recording) -> impl Iterator<Item = &Member> {
    recording.run.panel.iter().flat_map(|plan| plan.with_role(Role::Auditor))
}

fn audit_claim(claim: &ProseClaim) -> AuditClaim {
    AuditClaim::new(claim.statement, &claim.quotation, &claim.context, "")
}

/// Leaves out readings of prose that no answer could make count, such as a signup link beside a live 402.
fn claims_that_matter(facts: &SiteFacts) -> Vec<&ProseClaim> {
    let credits = |kept: Option<&str>| -> Vec<Credit> {
        let facts = facts.audited(|claim| Some(Some(claim.kind) == kept));
        site::CHECKS.iter().map(|check| (check.judge)(&facts).credit).collect()
    };
    let without_prose = credits(None);
    let mut claims = facts.prose_claims();
    let kinds = claims.iter().map(|claim| claim.kind).unique();
    let telling = kinds.filter(|kind| credits(Some(kind)) != without_prose).collect_vec();
    claims.retain(|claim| telling.contains(&claim.kind));
    claims
}
