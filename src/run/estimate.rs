//! What a run would do and cost, worked out without doing it.

use std::collections::HashMap;

use serde::Serialize;

use super::{Options, PanelOptions};
use crate::config::panel::PanelMember;
use crate::formats::model_api::Reply;
use crate::limits::Usd;
use crate::record::{Cost, Entry, Job, JobKey, JobKind, JobState, Member, Role, Tokens};
use crate::store::{Store, StoreError};

/// Model calls in the session that [`Tokens::LIKELY_SESSION`] stands for.
const LIKELY_CALLS: f64 = 8.0;
/// How many of the latest runs are searched for a member's jobs.
const RUNS_SEARCHED: u32 = 200;
/// How many of the runs that had the member are sampled: two weeks of nights.
const RUNS_SAMPLED: usize = 14;
const JOBS_SAMPLED_PER_RUN: u32 = 60;

/// The work and the cost of a run.
#[derive(Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// In the order listed.
    pub sites: Vec<PlannedSite>,
    /// In the panel file's order.
    pub members: Vec<MemberEstimate>,
    /// The total for the members that would take part. Null when one of them has no price.
    pub usd: Option<f64>,
    /// Why the run might not finish.
    pub warnings: Vec<String>,
}

/// A site, as it was read from the list.
#[derive(Debug, PartialEq, Serialize)]
pub struct PlannedSite {
    /// Its name in reports.
    pub site: String,
    /// Its label in the list.
    pub label: Option<String>,
    /// The first is scored.
    pub tasks: Vec<String>,
}

/// One member's share. With `--trials auto`, these are the figures if no grade settles early.
#[derive(Debug, PartialEq, Serialize)]
pub struct MemberEstimate {
    /// The member's id.
    pub member: String,
    /// Shopper sessions.
    pub sessions: u64,
    /// Answers to the trust question.
    pub trust_votes: u64,
    /// Audits, one for each site.
    pub audits: u64,
    /// Input and output, over all its calls.
    pub tokens: u64,
    /// Null when the member has no price.
    pub usd: Option<f64>,
    /// The day on which its price was looked up, if the panel file says.
    pub price_as_of: Option<jiff::civil::Date>,
    /// How many of its stored jobs the figures rest on. With none, they are planning figures.
    pub jobs_sampled: usize,
    /// The least time that its declared limits allow.
    pub minutes: Option<f64>,
    /// What must be done before the member can take part.
    pub needs: Option<String>,
}

/// What a job takes on average, or what many take together.
#[derive(Clone, Copy)]
struct Usage {
    calls: f64,
    tokens: f64,
    usd: Option<f64>,
}

impl Usage {
    const NONE: Self = Self { calls: 0.0, tokens: 0.0, usd: Some(0.0) };

    fn new(calls: f64, Cost { tokens, usd }: Cost) -> Self {
        Self { calls, tokens: tokens.total() as f64, usd }
    }

    /// The planning figure for a member with no history.
    fn likely(member: &Member, kind: JobKind) -> Self {
        if member.is_baseline() {
            return Self::NONE;
        }
        let is_session = kind == JobKind::Session;
        let tokens = if is_session { Tokens::LIKELY_SESSION } else { Tokens::LIKELY_VOTE };
        let calls = if is_session && member.is_model() { LIKELY_CALLS } else { 1.0 };
        Self::new(calls, Cost { tokens, usd: member.price.map(|price| tokens.priced(price)) })
    }

    /// The mean of recorded jobs, at the member's price of today.
    fn mean(member: &Member, jobs: &[Job]) -> Self {
        let paid = || jobs.iter().filter(|job| job.reused().is_none());
        let calls = paid().map(|job| Reply::all(job).count()).sum::<usize>();
        let total = Self::new(calls as f64, paid().map(|job| Cost::of_job(member, job)).sum());
        Self::NONE.plus(total, 1.0 / jobs.len() as f64)
    }

    fn plus(self, each: Self, times: f64) -> Self {
        Self {
            calls: self.calls + each.calls * times,
            tokens: self.tokens + each.tokens * times,
            usd: self.usd.zip(each.usd).map(|(sum, usd)| sum + usd * times),
        }
    }
}

impl Estimate {
    /// `entries` have had their tasks assigned. Where `store` has a member's jobs, its figures come from those.
    pub fn of(options: &Options, entries: &[Entry], store: Option<&Store>) -> Result<Self, StoreError> {
        let planned = |entry: &Entry| PlannedSite {
            site: entry.subject.name().to_owned(),
            label: entry.label.clone(),
            tasks: entry.tasks.clone(),
        };
        let sites = entries.iter().map(planned).collect();
        let Some(options) = &options.panel else {
            return Ok(Self { sites, members: Vec::new(), usd: Some(0.0), warnings: Vec::new() });
        };
        let mut members = Vec::new();
        for listed in &options.panel.members {
            let history = store.map(|store| history(store, &listed.member, options)).transpose()?;
            members.push(MemberEstimate::of(listed, options, entries, &history.unwrap_or_default()));
        }
        // With no key at all, the user is asking what the whole panel would cost.
        let anyone_can_run = members.iter().any(|member| member.needs.is_none());
        let usd = members.iter().filter(|it| it.needs.is_none() || !anyone_can_run).map(|member| member.usd).sum();
        let spent_this_month = store.map(Store::spent_this_month).transpose()?.unwrap_or_default();
        Ok(Self { sites, members, usd, warnings: warnings(options, usd, spent_this_month) })
    }
}

impl MemberEstimate {
    fn of(
        listed: &PanelMember,
        options: &PanelOptions,
        entries: &[Entry],
        history: &HashMap<JobKind, Vec<Job>>,
    ) -> Self {
        let member = &listed.member;
        let provider = &options.panel.providers[&listed.provider];
        let sites = entries.len() as u64;
        let other_tasks: u64 = entries.iter().map(|entry| entry.tasks.len().saturating_sub(1) as u64).sum();
        let all_sessions =
            sites * u64::from(options.trials.most()) + other_tasks * u64::from(options.trials.first_round());
        let if_role = |role, count| if member.roles.contains(&role) { count } else { 0 };
        let sessions = if_role(Role::Shopper, all_sessions);
        let trust_votes = if_role(Role::Trust, sites);
        let audits = if_role(Role::Auditor, sites);

        let mut total = Usage::NONE;
        let mut jobs_sampled = 0;
        for (kind, count) in [(JobKind::Session, sessions), (JobKind::Trust, trust_votes), (JobKind::Audit, audits)] {
            let sample = history.get(&kind).filter(|_| count > 0);
            let each = sample.map_or_else(|| Usage::likely(member, kind), |jobs| Usage::mean(member, jobs));
            total = total.plus(each, count as f64);
            jobs_sampled += sample.map_or(0, Vec::len);
        }
        let limits = provider.limits.strictest(listed.limits);
        let quotas = [(total.calls, limits.requests_per_minute), (total.tokens, limits.tokens_per_minute)];
        Self {
            member: member.id.clone(),
            sessions,
            trust_votes,
            audits,
            tokens: total.tokens.round() as u64,
            usd: total.usd,
            price_as_of: listed.price_as_of,
            jobs_sampled,
            minutes: quotas.iter().filter_map(|(used, limit)| Some(used / f64::from((*limit)?.get()))).reduce(f64::max),
            needs: provider.missing_requirement(),
        }
    }
}

/// A sample of the jobs that the same model did in the latest runs, by kind. Jobs that were reused
/// are in it only if this run may reuse too.
fn history(store: &Store, member: &Member, options: &PanelOptions) -> Result<HashMap<JobKind, Vec<Job>>, StoreError> {
    let is_same = |other: &&Member| {
        let is_same_model = other.api == member.api && other.model == member.model && other.settings == member.settings;
        is_same_model && (member.is_model() || other.id == member.id)
    };
    let mut by_kind = HashMap::<_, Vec<_>>::new();
    let mut runs_sampled = 0;
    for (id, _) in store.latest_runs(RUNS_SEARCHED)? {
        let run = store.run(&id)?;
        // A run that rereads another does not browse, so its sessions are far cheaper.
        let plan = run.panel.as_ref().filter(|_| run.parent.is_none());
        let Some(same) = plan.and_then(|plan| plan.members.iter().find(is_same)) else { continue };
        for (key, events) in store.sample_of_jobs(&id, &same.id, JOBS_SAMPLED_PER_RUN)? {
            let job = Job { key, started_at: run.started_at, state: JobState::Done, events };
            let is_typical = match job.reused() {
                Some(_) => options.reuse.is_some(),
                // An audit whose answers were all known makes no call, and most audits are like that.
                None if job.events.is_empty() => matches!(job.key, JobKey::Audit { .. }),
                None => Reply::all(&job).any(|reply| reply.tokens.total() > 0 || reply.own_usd.is_some()),
            };
            if is_typical {
                by_kind.entry(JobKind::from(&job.key)).or_default().push(job);
            }
        }
        runs_sampled += 1;
        if runs_sampled == RUNS_SAMPLED {
            break;
        }
    }
    Ok(by_kind)
}

fn warnings(options: &PanelOptions, usd: Option<f64>, spent_this_month: f64) -> Vec<String> {
    let left_this_month = options.monthly_budget.map(|budget| (budget - spent_this_month).max(0.0));
    let caps = [("the budget", options.budget), ("what is left of the monthly budget", left_this_month)];
    let warning = |(name, cap): (&str, Option<f64>)| match (Usd(cap?), usd.map(Usd)) {
        (_, None) => Some(format!("{name} cannot be kept, because a member has no price")),
        (cap, Some(usd)) => (usd > cap)
            .then(|| format!("the estimate of {usd} passes {name}, {cap}, so the run may stop before it has finished")),
    };
    caps.into_iter().filter_map(warning).collect()
}
