//! Which of the documents that a site points to are worth asking for.

use std::collections::HashSet;

use itertools::Itertools;

use crate::facts::crawl::{Availability, Crawl, Document, Naming, Origin, Source};
use crate::facts::document::Content;
use crate::facts::links::LinkRole;
use crate::formats::hosts::origin;
use crate::record::Request;

/// How many dead links of a role are tried beyond its quota.
const SPARE_TRIES: usize = 3;

/// How many links with a role are followed, not counting dead ones.
fn quota(role: LinkRole) -> usize {
    match role {
        LinkRole::Product => 6,
        LinkRole::Guide => 5,
        LinkRole::Docs | LinkRole::About | LinkRole::Sitemap => 4,
        LinkRole::OpenApi | LinkRole::Catalog | LinkRole::Landing => 3,
        LinkRole::Pricing
        | LinkRole::Terms
        | LinkRole::Privacy
        | LinkRole::Refund
        | LinkRole::McpFile
        | LinkRole::Listing
        | LinkRole::Commerce => 2,
        _ => 1,
    }
}

/// How many of those one document may name, which leaves room for what others name.
fn quota_per_document(role: LinkRole) -> usize {
    if role == LinkRole::Product { 2 } else { quota(role).saturating_sub(1).max(2) }
}

/// The documents to ask for next, the most needed first.
pub fn wanted(crawl: &Crawl, asked: &HashSet<Request>) -> Vec<(LinkRole, Request)> {
    // Calls and handshakes have rules of their own.
    let sources = crawl.all_sources().filter(|(source, _)| !matches!(source.role, LinkRole::Endpoint | LinkRole::Mcp));
    let (taken, open): (Vec<_>, Vec<_>) = sources.partition(|(source, _)| asked.contains(&source.request));
    let mut selection = Selection { crawl, taken };
    let mut wanted = Vec::new();
    // A link that the site gives can make a guess needless, so guesses are weighed last.
    for (source, _) in open.into_iter().sorted_by_key(|(source, _)| source.naming == Naming::Guessed) {
        if selection.is_needed(source) {
            selection.taken.push((source, None));
            wanted.push(source);
        }
    }
    wanted.sort_by_key(|source| (source.naming == Naming::Guessed, source.role));
    let documents = wanted.into_iter().map(|source| (source.role, source.request.clone()));
    let controls =
        controls(crawl).filter(|request| !asked.contains(request)).map(|request| (LinkRole::Control, request));
    controls.chain(documents).collect()
}

/// Asks each host that has answered how it says that there is nothing.
fn controls(crawl: &Crawl) -> impl Iterator<Item = Request> {
    let answers =
        crawl.all_sources().filter(|(source, _)| source.role != LinkRole::Control).filter_map(|(_, answer)| answer);
    let doubtful =
        answers.filter(|answer| matches!(answer.status(), Some(200..300 | 402 | 500)) && answer.live_offer.is_none());
    doubtful.map(Document::url).unique_by(|url| origin(url)).map(|host| Request::get(crawl.control_on(host)))
}

/// The sources that have been asked for or chosen, each with its answer if that has been read.
struct Selection<'a> {
    crawl: &'a Crawl,
    taken: Vec<(&'a Source, Option<&'a Document>)>,
}

impl Selection<'_> {
    fn is_needed(&self, source: &Source) -> bool {
        match (source.origin, source.naming) {
            (Origin::Link(_), _) => self.has_room_for(source),
            (Origin::Subdomain, _) => {
                !self.has_spec() && !self.taken.iter().any(|(known, _)| known.origin == Origin::Service)
            }
            (Origin::Convention, Naming::Guessed) => self.is_worth_guessing(source.role),
            (Origin::Convention | Origin::Service, _) => true,
        }
    }

    /// The sources of a role that have loaded or still may.
    fn alive(&self, role: LinkRole) -> impl Iterator<Item = &Source> {
        let is_alive = |answer: &Document| matches!(answer.availability, Availability::Present | Availability::Unknown);
        let alive =
            self.taken.iter().filter(move |(source, answer)| source.role == role && answer.is_none_or(is_alive));
        alive.map(|(source, _)| *source)
    }

    fn has_room_for(&self, link: &Source) -> bool {
        let role = link.role;
        let has_product_page = role == LinkRole::Product && self.crawl.own(&[role]).any(|page| page.offer.is_some());
        let tried = self.taken.iter().filter(|(source, _)| source.role == role && source.naming != Naming::Guessed);
        // Hints must not crowd out a page that is plainly named later.
        let rivals = || self.alive(role).filter(|source| source.naming <= link.naming);
        !has_product_page
            && tried.count() < quota(role) + SPARE_TRIES
            && rivals().count() < quota(role)
            && rivals().filter(|source| source.origin == link.origin).count() < quota_per_document(role)
    }

    fn is_worth_guessing(&self, role: LinkRole) -> bool {
        let is_named = self.alive(role).any(|source| source.naming == Naming::Named);
        match role {
            LinkRole::OpenApi | LinkRole::ApiCatalog => !self.has_spec(),
            LinkRole::Catalog => !self.any_own(|document| document.offer.is_some()),
            LinkRole::Commerce => !self.any_own(|document| document.live_offer.is_some()) && !is_named,
            _ => !is_named,
        }
    }

    fn has_spec(&self) -> bool {
        self.any_own(|document| matches!(document.content, Content::Api(_)))
    }

    fn any_own(&self, test: impl Fn(&Document) -> bool) -> bool {
        self.crawl.own_answers().any(|document| document.availability != Availability::Absent && test(document))
    }
}
