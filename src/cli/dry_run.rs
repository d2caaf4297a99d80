//! `--dry-run`: the plan and an estimate.

use super::output::{Format, OutputArgs, note, plain};
use crate::limits::Usd;
use crate::record::{Entry, Tokens};
use crate::run::{Estimate, MemberEstimate, Options, PlannedSite};
use crate::store::{Store, StoreError};

pub async fn show(options: Options, mut entries: Vec<Entry>, output: &OutputArgs) -> anyhow::Result<u8> {
    options.assign_tasks(&mut entries);
    let folder = output.store.out.clone();
    let estimate = crate::limits::blocking(move || match Store::open_existing(&folder) {
        Ok(store) => Estimate::of(&options, &entries, Some(&store)),
        Err(StoreError::Missing(_)) => Estimate::of(&options, &entries, None),
        Err(error) => Err(error),
    });
    let estimate = estimate.await?;
    match output.format {
        Format::Json => Format::Json.print(&format!("{}\n", serde_json::to_string(&estimate)?))?,
        _ => Format::Text.print(&text(&estimate))?,
    }
    for warning in &estimate.warnings {
        note(&format!("warning: {warning}"));
    }
    Ok(0)
}

fn text(estimate: &Estimate) -> String {
    let mut lines: Vec<_> = estimate.sites.iter().map(site_line).collect();
    lines.push(format!("Sites: {}, each with at most 100 probe requests.", estimate.sites.len()));
    lines.extend(estimate.members.iter().map(member_line));
    if !estimate.members.is_empty() {
        lines.extend(estimate.usd.map(|usd| format!("In all, about {}.", Usd(usd))));
    }
    if estimate.members.iter().any(|member| member.jobs_sampled == 0 && member.tokens > 0) {
        let tokens = Tokens::LIKELY_SESSION.total();
        lines.push(format!(
            "A member with no history is assumed to use {tokens} tokens a session, none of them cached."
        ));
    }
    lines.iter().map(|line| format!("{}\n", plain(line))).collect()
}

fn site_line(planned: &PlannedSite) -> String {
    let label = planned.label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
    let tasks: String = planned.tasks.iter().map(|task| format!(" · {task}")).collect();
    format!("{}{label}{tasks}", planned.site)
}

fn member_line(estimate: &MemberEstimate) -> String {
    let MemberEstimate { member, sessions, trust_votes, tokens, jobs_sampled, .. } = estimate;
    let parts = [
        Some(format!("{member}: {sessions} sessions, {trust_votes} trust votes")),
        (estimate.audits > 0).then(|| format!(", {} audits", estimate.audits)),
        Some(format!(", about {tokens} tokens")),
        Some(estimate.usd.map_or(", no price".into(), |usd| format!(", about {}", Usd(usd)))),
        estimate.price_as_of.map(|day| format!(" at the prices of {day}")),
        estimate.minutes.map(|minutes| format!(", at least {:.0} minutes", minutes.ceil())),
        (*jobs_sampled > 0).then(|| format!(", going by {jobs_sampled} job(s) in this store's history")),
        estimate.needs.as_ref().map(|need| format!(" (left out unless you {need})")),
    ];
    parts.into_iter().flatten().collect()
}
