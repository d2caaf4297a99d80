//! What a run would do and cost, worked out without doing it.

use serde::Serialize;

use super::Options;
use crate::record::{Api, Entry, Role};
use crate::verdict::Tokens;

/// Model calls in the session that [`Tokens::LIKELY_SESSION`] stands for.
const LIKELY_CALLS: u64 = 8;

#[derive(Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub sites: Vec<PlannedSite>,
    pub members: Vec<MemberEstimate>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct PlannedSite {
    pub site: String,
    pub label: Option<String>,
    pub tasks: Vec<String>,
}

/// With `--trials auto`, these are the figures if no grade settles early.
#[derive(Debug, PartialEq, Serialize)]
pub struct MemberEstimate {
    pub member: String,
    pub sessions: u64,
    pub trust_votes: u64,
    pub tokens: u64,
    /// Null when the member has no price.
    pub usd: Option<f64>,
    /// The least time that its provider's declared limits allow.
    pub minutes: Option<f64>,
    /// What must be done before the member can take part.
    pub needs: Option<String>,
}

impl Estimate {
    /// `entries` have had their tasks assigned.
    pub fn of(options: &Options, entries: &[Entry]) -> Self {
        let planned = |entry: &Entry| PlannedSite {
            site: entry.subject.name().to_owned(),
            label: entry.label.clone(),
            tasks: entry.tasks.clone(),
        };
        let planned = entries.iter().map(planned).collect();
        let Some(options) = &options.panel else { return Self { sites: planned, members: Vec::new() } };
        let (sites, trials) = (entries.len() as u64, options.trials);
        let other_tasks: u64 = entries.iter().map(|entry| entry.tasks.len().saturating_sub(1) as u64).sum();
        let members = options.panel.members.iter().map(|listed| {
            let (member, provider) = (&listed.member, &options.panel.providers[&listed.provider]);
            let if_role = |role, count| if member.roles.contains(&role) { count } else { 0 };
            let sessions = if_role(
                Role::Shopper,
                sites * u64::from(trials.most()) + other_tasks * u64::from(trials.first_round()),
            );
            let trust_votes = if_role(Role::Trust, sites);
            // An audit is about as long as the trust question.
            let questions = trust_votes + if_role(Role::Auditor, sites);
            let session = Tokens::LIKELY_SESSION;
            let vote = Tokens::LIKELY_VOTE;
            let tokens =
                if member.api == Api::Baseline { 0 } else { sessions * session.total() + questions * vote.total() };
            let calls = sessions * if member.api == Api::Command { 1 } else { LIKELY_CALLS } + questions;
            let quotas = [(calls, provider.limits.requests_per_minute), (tokens, provider.limits.tokens_per_minute)];
            MemberEstimate {
                member: member.id.clone(),
                sessions,
                trust_votes,
                tokens,
                usd: member
                    .price
                    .map(|price| sessions as f64 * session.priced(price) + questions as f64 * vote.priced(price)),
                minutes: quotas
                    .iter()
                    .filter_map(|(used, limit)| Some(*used as f64 / f64::from(limit.as_ref()?.get())))
                    .reduce(f64::max),
                needs: provider.missing_requirement(),
            }
        });
        Self { sites: planned, members: members.collect() }
    }
}
