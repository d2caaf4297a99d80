//! The static checks and the free-tier transaction.

mod agent_ua_reachability;
mod api_docs_surface;
mod free_tier;
mod https_hsts;
mod llms_txt;
mod mcp_surface;
mod offer_catalog;
mod org_identity;
mod policies_present;
mod pricing_machine_readable;
mod reputation_signals;
mod robots_ai_crawlers;
mod self_serve_payg;
mod sitemap;
mod x402_probe;

pub use free_tier::FREE_TIER;
pub(super) use free_tier::NOT_ADVERTISED;
use itertools::Itertools;
pub use mcp_surface::NO_MCP;
pub(super) use self_serve_payg::NO_SIGN;

use super::{Check, Citation, Finding, Outcome};
pub use crate::facts::FreeTier;
use crate::facts::{Cause, Fact, SiteFacts, Unknown};

/// A static check. It sees facts, and never the pages behind them.
pub type SiteCheck = Check<fn(&SiteFacts) -> Outcome>;

/// The static checks.
pub const CHECKS: &[SiteCheck] = &[
    robots_ai_crawlers::CHECK,
    agent_ua_reachability::CHECK,
    llms_txt::CHECK,
    sitemap::CHECK,
    offer_catalog::CHECK,
    pricing_machine_readable::CHECK,
    api_docs_surface::CHECK,
    x402_probe::CHECK,
    mcp_surface::CHECK,
    self_serve_payg::CHECK,
    https_hsts::CHECK,
    org_identity::CHECK,
    policies_present::CHECK,
    reputation_signals::CHECK,
];

/// The most citations in one check's evidence.
const MOST_SOURCES: usize = 8;

static CLOSED: Finding = Finding {
    slug: "homepage-unavailable",
    meaning: "A browser could not get the homepage, so the site's content was not judged.",
    fix: "Serve the homepage to a plain HTTP client, or score the site from a network that it admits.",
};

static UNKNOWN: Finding = Finding {
    slug: "no-clear-answer",
    meaning: "The request that would decide this check timed out, broke, was challenged or was never made.",
    fix: "Make sure that the cited address answers reliably, then score the site again.",
};

/// The outcome for one fact. A check says what being found or absent earns, and has no say when it is unknown.
fn award<T>(fact: &Fact<T>, found: impl FnOnce(&T) -> Outcome, absent: impl FnOnce() -> Outcome) -> Outcome {
    match fact {
        Fact::Found(fact) => cite(found(&fact.value), std::slice::from_ref(&fact.citation)).resting_on(fact.basis),
        Fact::Absent(absence) => cite(absent(), &absence.tried).resting_on(absence.basis),
        Fact::Unknown(unknown) => cant_test(unknown),
    }
}

/// The outcome for facts that each earn a part. `earned` is told which were found, unless one is unknown.
fn award_parts<const PARTS: usize>(parts: [&Fact; PARTS], earned: impl FnOnce([bool; PARTS]) -> Outcome) -> Outcome {
    let mut outcome = earned(parts.map(|part| part.found().is_some()));
    for part in parts.into_iter().sorted_by_key(|part| part.found().is_none()) {
        outcome = match part {
            Fact::Found(found) => cite(outcome, std::slice::from_ref(&found.citation)).resting_on(found.basis),
            Fact::Absent(absence) => cite(outcome, &absence.tried).resting_on(absence.basis),
            Fact::Unknown(unknown) => return cant_test(unknown),
        };
    }
    outcome
}

fn cant_test(Unknown { cause, citation }: &Unknown) -> Outcome {
    let outcome = match cause {
        Cause::NotProbed => CLOSED.cant_test("The site was not probed."),
        Cause::HomepageUnavailable => CLOSED.cant_test("A browser could not get the homepage."),
        Cause::AgentProfileRefused => UNKNOWN.cant_test("The shop could not use our agent profile, so its catalogue was not read. Name another with --agent-profile."),
        Cause::NoClearAnswer(url) => UNKNOWN.cant_test(format!("{url} gave no clear answer.")),
        Cause::NotRequested(url) => UNKNOWN.cant_test(format!("No request for {url} was recorded.")),
    };
    outcome.citing(citation.clone())
}

/// Adds the citations that say something new.
fn cite(mut outcome: Outcome, citations: &[Citation]) -> Outcome {
    let sources = &mut outcome.evidence.sources;
    for citation in citations {
        let is_repeat = sources.iter().any(|known| {
            known.source == citation.source && (citation.quote.is_none() || known.quote == citation.quote)
        });
        if !is_repeat && sources.len() < MOST_SOURCES {
            sources.push(citation.clone());
        }
    }
    outcome
}

#[cfg(test)]
mod manual_test;
#[cfg(test)]
mod tests;
