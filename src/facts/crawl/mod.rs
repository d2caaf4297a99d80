//! A site as its probes saw it: which requests its signposts call for, and what came of each.
//!
//! The probes and the checks share this one account. The probes send whatever it still lacks, and
//! the checks judge what it holds, so no judgment depends on the order in which answers came.

mod availability;
mod calls;
mod chart;

use std::collections::HashMap;

use url::Url;

pub use self::availability::Availability;
use crate::facts::document::{CONTROL_PREFIX, Reading};
use crate::facts::links::Role;
use crate::formats::hosts::same_site;
use crate::record::{Exchange, FailureKind, Job, Request, Site};

pub struct Crawl {
    site: Site,
    /// The path that cannot exist on any of the site's hosts.
    control_path: String,
    documents: Vec<Document>,
    by_request: HashMap<Request, usize>,
    /// The place of the attempt at the homepage that counts.
    home: Option<usize>,
    leads: Vec<Lead>,
}

/// An exchange, what it says and how it stands.
pub struct Document {
    /// Its place among the job's exchanges.
    pub index: usize,
    pub exchange: Exchange,
    pub availability: Availability,
    /// Whether one of the site's own hosts gave the answer.
    pub is_own: bool,
    reading: Reading,
}

/// A request that the site's signposts, or convention, call for.
#[derive(Clone, Debug)]
pub struct Lead {
    pub role: Role,
    pub request: Request,
    pub naming: Naming,
    /// The folded text of the link that led here.
    pub label: String,
    answer: Option<usize>,
}

/// Why a request is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// It is the conventional file for its role, or the site plainly names it as that.
    Named,
    /// A link suggests it.
    Hinted,
    Guessed,
}

impl std::ops::Deref for Document {
    type Target = Reading;

    fn deref(&self) -> &Reading {
        &self.reading
    }
}

impl Document {
    /// Parses the exchange at `index` of its job. This is the costly step for a heavy page.
    pub fn read(index: usize, exchange: Exchange) -> Self {
        Self { index, availability: Availability::Unknown, is_own: false, reading: Reading::of(&exchange), exchange }
    }

    /// The address that answered.
    pub fn url(&self) -> &Url {
        self.exchange.final_url()
    }

    pub fn status(&self) -> Option<u16> {
        self.exchange.response().map(|response| response.status)
    }

    pub fn is_present(&self) -> bool {
        self.availability == Availability::Present
    }
}

impl Crawl {
    /// Reads a recording.
    pub fn new(site: &Site, probes: &Job) -> Self {
        // A site may link to such a path too, but only after ours has been asked for.
        let controls = (probes.exchanges()).filter_map(|exchange| {
            Some((exchange.started_at, exchange.request.url.path().strip_prefix(CONTROL_PREFIX)?))
        });
        let (_, nonce) = controls.min().unwrap_or_default();
        let mut crawl = Self::begin(site, nonce);
        crawl.extend(probes.exchanges().enumerate().map(|(index, exchange)| Document::read(index, exchange.clone())));
        crawl
    }

    /// A crawl with no answers yet. `nonce` makes the control path one that cannot exist.
    pub fn begin(site: &Site, nonce: &str) -> Self {
        let control_path = format!("{CONTROL_PREFIX}{nonce}");
        let mut crawl = Self {
            site: site.clone(),
            control_path,
            documents: Vec::new(),
            by_request: HashMap::new(),
            home: None,
            leads: Vec::new(),
        };
        crawl.extend([]);
        crawl
    }

    /// Takes in more answers, in any order, and works out afresh what they call for.
    pub fn extend(&mut self, documents: impl IntoIterator<Item = Document>) {
        let known = self.documents.len();
        for document in documents {
            self.by_request.insert(document.exchange.request.clone(), self.documents.len());
            self.documents.push(document);
        }
        self.home = self.find_homepage();
        self.settle(known);
        self.leads = chart::leads(self);
    }

    /// The requests that are called for and have no answer, the most promising first.
    pub fn wanted(&self) -> Vec<&Request> {
        let mut open: Vec<_> = self.leads.iter().filter(|lead| lead.answer.is_none()).collect();
        open.sort_by_key(|lead| (lead.naming == Naming::Guessed, lead.role));
        open.into_iter().map(|lead| &lead.request).collect()
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The answer to a browser's GET.
    pub fn get(&self, url: &Url) -> Option<&Document> {
        self.place_of(url).map(|place| &self.documents[place])
    }

    fn place_of(&self, url: &Url) -> Option<usize> {
        self.by_request.get(&Request::get(url.clone())).copied()
    }

    /// The homepage's address in another scheme.
    pub fn homepage_over(&self, scheme: &str) -> Url {
        let mut url = self.site.url().clone();
        let _ = url.set_scheme(scheme);
        url
    }

    /// Whether HTTPS failed in a way that plain HTTP might not.
    fn needs_fallback(&self) -> bool {
        let failed = |named: &Document| {
            let ours = |kind| matches!(kind, FailureKind::Offline | FailureKind::Guarded | FailureKind::Filtered);
            named.exchange.redirects.is_empty()
                && named.exchange.result.as_ref().is_err_and(|failure| !ours(failure.kind))
        };
        self.site.url().scheme() == "https" && self.get(self.site.url()).is_some_and(failed)
    }

    /// The attempt at the homepage that counts, whatever came of it.
    pub fn homepage(&self) -> Option<&Document> {
        self.home.map(|place| &self.documents[place])
    }

    fn find_homepage(&self) -> Option<usize> {
        let fallback = self.needs_fallback().then(|| self.place_of(&self.homepage_over("http"))).flatten();
        let serves = |plain: &usize| self.documents[*plain].status().is_some_and(|status| status < 500);
        fallback.filter(serves).or_else(|| self.place_of(self.site.url()))
    }

    /// Whether the site's content can be judged. An API may have no page at its root, or charge for it.
    pub fn is_open(&self) -> bool {
        let serves_agents = || self.own(&[Role::Guide, Role::OpenApi, Role::Listing]).next().is_some();
        // A path that the user named and that is missing is more likely a slip.
        let is_api_root = || self.site.url().path() == "/" && serves_agents();
        self.homepage().is_some_and(|home| {
            home.is_present() || home.live_offer.is_some() || home.status() == Some(404) && is_api_root()
        })
    }

    /// The homepage's readable text, or `None` if a browser could not get it.
    pub fn homepage_text(&self) -> Option<String> {
        let home = self.homepage().filter(|home| home.is_present())?;
        let page = self.own(&[Role::Landing]).next().unwrap_or(home);
        let title = page.page().map_or("", |page| &page.title);
        Some(format!("{title}\n{}", page.text.as_str()).trim().to_owned())
    }

    /// Whether an address is on the site, or where its homepage redirects.
    pub fn is_own(&self, url: &Url) -> bool {
        same_site(url, self.site.url()) || self.homepage().is_some_and(|home| same_site(url, home.url()))
    }

    /// The leads with these roles, in the order found, each with its answer if one was recorded.
    pub fn leads<'a>(&'a self, roles: &'a [Role]) -> impl Iterator<Item = (&'a Lead, Option<&'a Document>)> {
        self.answered(&self.leads, roles)
    }

    fn answered<'a, 'b>(
        &'a self,
        leads: &'b [Lead],
        roles: &'b [Role],
    ) -> impl Iterator<Item = (&'b Lead, Option<&'a Document>)> {
        let chosen = leads.iter().filter(|lead| roles.contains(&lead.role));
        chosen.map(|lead| (lead, lead.answer.map(|place| &self.documents[place])))
    }

    fn answered_except<'a>(&'a self, leads: &[Lead], roles: &[Role]) -> impl Iterator<Item = &'a Document> {
        let chosen = leads.iter().filter(|lead| !roles.contains(&lead.role));
        chosen.filter_map(|lead| Some(&self.documents[lead.answer?]))
    }

    /// The answers to the leads with these roles.
    pub fn answers<'a>(&'a self, roles: &'a [Role]) -> impl Iterator<Item = &'a Document> {
        self.leads(roles).filter_map(|(_, answer)| answer)
    }

    /// The documents with these roles that loaded, on any host.
    pub fn found<'a>(&'a self, roles: &'a [Role]) -> impl Iterator<Item = &'a Document> {
        self.answers(roles).filter(|document| document.is_present())
    }

    /// The documents with these roles that loaded from the site's own hosts.
    pub fn own<'a>(&'a self, roles: &'a [Role]) -> impl Iterator<Item = &'a Document> {
        self.found(roles).filter(|document| document.is_own)
    }

    /// Every answer from the site's own hosts that was called for.
    pub fn own_answers(&self) -> impl Iterator<Item = &Document> {
        self.answered_except(&self.leads, &[Role::AsAgent]).filter(|document| document.is_own)
    }

    /// The pricing page, if one was found.
    pub fn pricing_page(&self) -> Option<&Document> {
        self.pricing_among(&self.leads)
    }

    fn pricing_among(&self, leads: &[Lead]) -> Option<&Document> {
        let plain = self.answered(leads, &[Role::Pricing]).filter(|(lead, _)| lead.naming != Naming::Hinted);
        plain.map_while(|(_, answer)| answer).find(|page| page.is_present() && page.is_own)
    }
}

#[cfg(test)]
mod tests;
