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

pub use free_tier::{FREE_TIER, FreeTier};
use itertools::Itertools;
pub use mcp_surface::NO_MCP;

use super::{Check, Citation, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::{Availability, Basis, Document, Lead};
use crate::facts::document::Content;
use crate::facts::links::Role;
use crate::record::Agent;

pub type SiteCheck = Check<fn(&Crawl) -> Outcome>;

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

/// The pages on which a site presents itself and its offer.
const SHOP_WINDOW: &[Role] = &[Role::Home, Role::Landing, Role::Pricing, Role::Product];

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

/// Runs a check of the site's content, unless a browser could not get the homepage.
fn content(crawl: &Crawl, judge: fn(&Crawl) -> Outcome) -> Outcome {
    if crawl.is_open() { judge(crawl) } else { closed(crawl) }
}

fn closed(crawl: &Crawl) -> Outcome {
    let why =
        if crawl.homepage().is_some() { "A browser could not get the homepage." } else { "The site was not probed." };
    CLOSED.cant_test(why).citing(crawl.homepage().map(cite))
}

/// The outcome of a check that earned nothing: zero, unless what was named for one of `roles` is unknown.
fn nothing(crawl: &Crawl, roles: &[Role], finding: &'static Finding, summary: &str) -> Outcome {
    let is_unknown = |(lead, answer): &(&Lead, Option<&Document>)| {
        // One product page that loads speaks for the others.
        let has_stand_in = lead.role == Role::Product && crawl.own(&[Role::Product]).next().is_some();
        lead.basis == Basis::Named
            && !has_stand_in
            && answer.is_none_or(|answer| answer.availability == Availability::Unknown)
    };
    match crawl.leads(roles).find(is_unknown) {
        Some((_, Some(answer))) => unknown(answer),
        Some((lead, None)) => UNKNOWN.cant_test(format!("No request for {} was recorded.", lead.request.url)),
        None => finding.zero(summary).citing(crawl.answers(roles).unique_by(|answer| answer.index).take(6).map(cite)),
    }
}

fn unknown(answer: &Document) -> Outcome {
    UNKNOWN.cant_test(format!("{} gave no clear answer.", answer.exchange.request.url)).citing([cite(answer)])
}

/// Points at an exchange, and says what its status alone would hide.
fn cite(document: &Document) -> Citation {
    let mut citation = Citation::exchange(document.index, &document.exchange);
    let (request, response) = (&document.exchange.request, document.exchange.response());
    if request.agent != Agent::Browser {
        citation.source += &format!(" as {}", request.agent);
    }
    let is_soft = document.availability == Availability::Absent
        && document.status().is_some_and(|status| !matches!(status, 404 | 410));
    let is_data = [".json", ".yaml", ".yml"].iter().any(|extension| request.url.path().ends_with(extension));
    let is_malformed = is_data && document.is_present() && matches!(document.content, Content::Plain);
    let notes = [
        is_malformed.then(|| "but it is not well-formed".to_owned()),
        (*document.url() != request.url).then(|| format!("from {}", document.url())),
        document.wall.map(|vendor| format!("a challenge or block page of {vendor}")),
        is_soft.then(|| "the same as for a page that does not exist".to_owned()),
        response
            .and_then(|response| response.cut)
            .filter(|_| document.availability == Availability::Unknown)
            .map(|_| "cut short".to_owned()),
    ];
    citation.result = Some(citation.result.into_iter().chain(notes.into_iter().flatten()).join(", "));
    citation
}

/// Cites the first of some documents in which `read` finds a passage.
fn first<'a>(
    documents: impl IntoIterator<Item = &'a Document>,
    read: impl Fn(&Document) -> Option<String>,
) -> Option<Citation> {
    documents.into_iter().find_map(|document| read(document).map(|passage| cite(document).quoting(passage)))
}

#[cfg(test)]
mod tests;
