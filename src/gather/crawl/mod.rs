//! Chooses which requests a site is sent.
//!
//! The crawl goes in rounds, and what a round asks depends only on the answers of earlier rounds. So a site gets the
//! same requests in whatever order its answers arrive.

mod documents;
mod mcp;
mod payment;
mod scope;

use std::collections::HashSet;

pub use scope::Scope;

use crate::facts::AgentTrial;
use crate::facts::crawl::{Crawl, Document, GUIDES};
use crate::facts::links::LinkRole;
use crate::formats::hosts::at_path;
use crate::formats::mcp::is_message;
use crate::policy::Permit;
use crate::record::{Agent, Request, Site};

/// The most requests that one site is sent, redirects and retries included.
pub const BUDGET: usize = 100;
/// What documents may take of that. The rest is kept for calls, handshakes and the agents' second tries.
const DOCUMENT_BUDGET: usize = 72;

/// A request that the planner has decided on.
pub struct PlannedRequest {
    /// The permission to send it.
    pub permit: Permit,
    /// Whether its answer may call for much more. The others fill the time that these leave, and are read later.
    pub is_urgent: bool,
}

/// The requests of the crawl of one site.
pub struct CrawlPlanner {
    crawl: Crawl,
    scope: Scope,
    asked: HashSet<Request>,
    /// The requests whose answers have not been read, each with whether it is urgent.
    unread: Vec<(Request, bool)>,
    /// The requests decided on, and the redirects that their answers showed.
    spent: usize,
}

impl CrawlPlanner {
    /// `nonce` makes a path that cannot exist.
    pub fn new(site: &Site, nonce: &str, scope: Scope) -> Self {
        Self { crawl: Crawl::begin(site, nonce), scope, asked: HashSet::new(), unread: Vec::new(), spent: 0 }
    }

    /// Decides on the requests that the answers read so far call for.
    pub fn plan(&mut self) -> Vec<PlannedRequest> {
        let mut planned = Vec::new();
        let room = DOCUMENT_BUDGET.saturating_sub(self.spent);
        let mut wanted = documents::wanted(&self.crawl, &self.asked);
        wanted.retain(|(role, _)| self.scope.includes(*role, &self.crawl));
        for (role, request) in wanted.into_iter().take(room) {
            planned.extend(self.read_only(request, leads_far(role)));
        }
        if !self.crawl.is_worth_crawling() {
            return planned;
        }
        // What a call may be sent depends on all that the docs say, so they are read first.
        let has_read_docs = !self.unread.iter().any(|(request, is_urgent)| *is_urgent && !is_message(request));
        if has_read_docs && self.scope.includes(LinkRole::Endpoint, &self.crawl) {
            for permit in payment::next_calls(&self.crawl) {
                planned.extend(self.ask(permit, true));
            }
        }
        if self.scope.includes(LinkRole::Mcp, &self.crawl) {
            for request in mcp::wanted(&self.crawl) {
                planned.extend(self.read_only(request, true));
            }
        }
        for request in self.agent_trials() {
            planned.extend(self.read_only(request, false));
        }
        planned
    }

    /// The requests whose answers make up the next round. There are none when the crawl is over.
    pub fn next_round(&mut self) -> Vec<Request> {
        let has_urgent = self.unread.iter().any(|(_, is_urgent)| *is_urgent);
        self.unread.extract_if(.., |(_, is_urgent)| *is_urgent == has_urgent).map(|(request, _)| request).collect()
    }

    /// Takes in the answers of a round.
    pub fn read(&mut self, answers: Vec<Document>) {
        self.spent += answers.iter().map(|answer| answer.exchange.redirects.len()).sum::<usize>();
        self.crawl.extend(answers);
    }

    /// What has been read so far.
    pub fn crawl(&self) -> &Crawl {
        &self.crawl
    }

    /// All that was read.
    pub fn finish(self) -> Crawl {
        self.crawl
    }

    fn read_only(&mut self, request: Request, is_urgent: bool) -> Option<PlannedRequest> {
        let permit =
            Permit::protocol_read(request).inspect_err(|refusal| tracing::warn!(?refusal, "a probe was refused"));
        self.ask(permit.ok()?, is_urgent)
    }

    fn ask(&mut self, permit: Permit, is_urgent: bool) -> Option<PlannedRequest> {
        if self.spent >= BUDGET || !self.asked.insert(permit.request().clone()) {
            return None;
        }
        self.spent += 1;
        self.unread.push((permit.request().clone(), is_urgent));
        Some(PlannedRequest { permit, is_urgent })
    }

    /// Compares agents with a browser at the homepage and at one pricing page, and asks for the rules on the latter.
    fn agent_trials(&self) -> Vec<Request> {
        let crawl = &self.crawl;
        let was_tried = |page: &&Document| {
            self.asked.iter().any(|request| request.agent != Agent::Browser && request.url == *page.url())
        };
        let pricing = crawl.own(&[LinkRole::Pricing]).find(was_tried).or(crawl.pricing_page());
        let pages = crawl.homepage().into_iter().chain(pricing).filter(|page| page.is_present());
        let tries = pages.flat_map(|page| AgentTrial::all_at(crawl, page)).filter_map(|trial| trial.next_request());
        let robots = crawl.pricing_page().map(|page| at_path(page.url(), "/robots.txt"));
        let robots = robots.filter(|_| self.scope.includes(LinkRole::Robots, crawl));
        tries.filter(|_| self.scope.imitates_agents()).chain(robots.map(Request::get)).collect()
    }
}

fn leads_far(role: LinkRole) -> bool {
    GUIDES.contains(&role)
        || matches!(
            role,
            LinkRole::Robots | LinkRole::Control | LinkRole::Sitemap | LinkRole::McpFile | LinkRole::ApiCatalog
        )
}

#[cfg(test)]
mod tests;
