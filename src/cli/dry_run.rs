//! `--dry-run`: the plan and an estimate.

use super::output::{Format, plain};
use crate::record::Entry;
use crate::run::{Estimate, Options};
use crate::verdict::Tokens;

pub fn show(options: &Options, mut entries: Vec<Entry>, format: Format) -> anyhow::Result<u8> {
    options.assign_tasks(&mut entries);
    let estimate = Estimate::of(options, &entries);
    if format == Format::Json {
        return format.print(&format!("{}\n", serde_json::to_string(&estimate)?)).map(|()| 0);
    }
    let mut text = String::new();
    for planned in &estimate.sites {
        let label = planned.label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
        let tasks: String = planned.tasks.iter().map(|task| format!(" · {task}")).collect();
        text += &format!("{}\n", plain(&format!("{}{label}{tasks}", planned.site)));
    }
    text += &format!("{} site(s), each with at most 100 probe requests.\n", estimate.sites.len());
    for member in &estimate.members {
        text += &format!(
            "{}: {} sessions, {} trust votes, about {} tokens",
            plain(&member.member),
            member.sessions,
            member.trust_votes,
            member.tokens
        );
        text += &member.usd.map_or(", no price".into(), |usd| format!(", about ${usd:.2}"));
        text += &member.minutes.map_or(String::new(), |minutes| format!(", at least {:.0} minutes", minutes.ceil()));
        text += &member.needs.as_ref().map_or("\n".into(), |need| format!(" (left out unless you {})\n", plain(need)));
    }
    if !estimate.members.is_empty() {
        let total: Option<f64> = estimate.members.iter().map(|member| member.usd).sum();
        text += &total.map_or(String::new(), |usd| format!("In all, about ${usd:.2}. "));
        text += &format!("This assumes {} tokens a session, none of them cached.\n", Tokens::LIKELY_SESSION.total());
    }
    Format::Text.print(&text).map(|()| 0)
}
