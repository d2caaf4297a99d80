//! `robots_ai_crawlers`: does robots.txt let AI agents in?

use itertools::Itertools;
use url::Url;

use super::{SiteCheck, UNKNOWN, cite, unknown};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::{Availability, Document};
use crate::formats::decode;
use crate::formats::excerpt;
use crate::formats::hosts::at_path;
use crate::formats::robots::Robots;
use crate::record::FailureKind;

pub const CHECK: SiteCheck = Check {
    id: "robots_ai_crawlers",
    why: "Well-behaved agents stay out of what robots.txt forbids. The points are shared among GPTBot, \
        ClaudeBot, Claude-User, OAI-SearchBot, PerplexityBot and Google-Extended, and each earns its share \
        if RFC 9309 lets it fetch the homepage and the pricing page. A missing file or a 4xx allows all.",
    findings: &[&OPEN, &SOME, &ALL, &UNKNOWN],
    judge,
};

static OPEN: Finding = Finding { slug: "robots-allow-agents", meaning: "All six agents may fetch the pages.", fix: "" };

static SOME: Finding = Finding {
    slug: "robots-block-some-agents",
    meaning: "Some of the agents are kept from a page.",
    fix: "Remove the quoted Disallow rule, or give each named agent a group with `Allow: /`.",
};

static ALL: Finding = Finding {
    slug: "robots-block-all-agents",
    meaning: "All six agents are kept from a page.",
    fix: "Allow the homepage and the pricing page, at least for agents that act for a user, such as \
        Claude-User.",
};

const AGENTS: [&str; 6] = ["GPTBot", "ClaudeBot", "Claude-User", "OAI-SearchBot", "PerplexityBot", "Google-Extended"];

fn judge(crawl: &Crawl) -> Outcome {
    let home = crawl.homepage().filter(|home| home.status().is_some()).map_or(crawl.site().url(), Document::url);
    let file_for = |page: &Url| crawl.get(&at_path(page, "/robots.txt"));
    let Some(file) = file_for(home) else { return UNKNOWN.cant_test("No request for robots.txt was recorded.") };
    let is_clear = match &file.exchange.result {
        Ok(response) => file.availability != Availability::Unknown && response.status < 500,
        // The RFC treats a file behind too many redirects as missing.
        Err(failure) => failure.kind == FailureKind::RedirectLoop,
    };
    if !is_clear {
        return unknown(file);
    }
    let (mut blocked, mut sources) = (Vec::new(), Vec::new());
    for page in [home].into_iter().chain(crawl.pricing_page().map(Document::url)) {
        let Some(file) = file_for(page).filter(|file| file.is_present() && file.exchange.redirects.len() <= 5) else {
            continue;
        };
        let text = file.exchange.response().map(decode).unwrap_or_default();
        let robots = Robots::parse(&text);
        let rules = AGENTS.iter().filter_map(|agent| Some((robots.forbidding(agent, page)?.pattern, *agent)));
        for (pattern, agents) in rules.into_group_map().into_iter().sorted() {
            sources.push(cite(file).quoting(excerpt(&format!("Disallow: {pattern} (for {})", agents.join(", ")))));
            blocked.extend(agents);
        }
    }
    let blocked: Vec<_> = AGENTS.into_iter().filter(|agent| blocked.contains(agent)).collect();
    if blocked.is_empty() {
        let summary = if file.is_present() {
            "robots.txt lets all six agents in."
        } else {
            "There is no robots.txt, which allows every agent."
        };
        return OPEN.full(summary).citing([cite(file)]);
    }
    let finding = if blocked.len() == AGENTS.len() { &ALL } else { &SOME };
    let summary = format!("robots.txt keeps {} from the homepage or the pricing page.", blocked.join(", "));
    finding.share(1.0 - blocked.len() as f64 / AGENTS.len() as f64, summary).citing(sources.into_iter().dedup())
}
