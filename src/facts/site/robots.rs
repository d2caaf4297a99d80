//! What robots.txt forbids to AI agents.

use itertools::Itertools;

use super::{not_requested, unanswered};
use crate::facts::crawl::{Availability, Crawl, Document};
use crate::facts::{Basis, Citation, Fact};
use crate::formats::hosts::at_path;
use crate::formats::robots::Robots;
use crate::formats::{decode, excerpt};
use crate::record::FailureKind;

/// The agents whose rules are looked up.
pub const ROBOTS_AGENTS: [&str; 6] =
    ["GPTBot", "ClaudeBot", "Claude-User", "OAI-SearchBot", "PerplexityBot", "Google-Extended"];

/// RFC 9309 treats a file behind more redirects than this as missing.
const MOST_REDIRECTS: usize = 5;

/// Who is kept from the homepage or the pricing page.
#[derive(Clone, Debug, PartialEq)]
pub struct RobotsRules {
    /// Those of [`ROBOTS_AGENTS`] that are kept from a page.
    pub blocked: Vec<&'static str>,
    /// The rules that keep them out.
    pub rules: Vec<Citation>,
}

pub fn rules(crawl: &Crawl) -> Fact<RobotsRules> {
    let home = crawl.homepage().filter(|home| home.status().is_some()).map_or(crawl.site().url(), Document::url);
    let address = at_path(home, "/robots.txt");
    let Some(main_file) = crawl.get(&address) else { return not_requested(&address) };
    if !is_clear(main_file) {
        return unanswered(main_file);
    }
    let mut blocked = Vec::new();
    let mut rules = Vec::new();
    for page in [home].into_iter().chain(crawl.pricing_page().map(Document::url)) {
        let is_usable = |file: &&Document| file.is_present() && file.exchange.redirects.len() <= MOST_REDIRECTS;
        let Some(file) = crawl.get(&at_path(page, "/robots.txt")).filter(is_usable) else { continue };
        let text = file.exchange.response().map(decode).unwrap_or_default();
        let robots = Robots::parse(&text);
        let forbidden =
            ROBOTS_AGENTS.iter().filter_map(|agent| Some((robots.forbidding(agent, page)?.pattern, *agent)));
        for (pattern, agents) in forbidden.into_group_map().into_iter().sorted() {
            rules.push(file.cite().quoting(excerpt(&format!("Disallow: {pattern} (for {})", agents.join(", ")))));
            blocked.extend(agents);
        }
    }
    if blocked.is_empty() && !main_file.is_present() {
        return Fact::absent(Basis::Protocol, [main_file.cite()]);
    }
    rules.dedup();
    let blocked = ROBOTS_AGENTS.into_iter().filter(|agent| blocked.contains(agent)).collect();
    Fact::by_protocol(RobotsRules { blocked, rules }, main_file.cite())
}

fn is_clear(file: &Document) -> bool {
    match &file.exchange.result {
        Ok(response) => file.availability != Availability::Unknown && response.status < 500,
        Err(failure) => failure.kind == FailureKind::RedirectLoop,
    }
}
