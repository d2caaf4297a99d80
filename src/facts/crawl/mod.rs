//! A site as its probes saw it: the answers, and what each is an answer to.
//!
//! Everything here is worked out from the set of answers, so their order never matters.

mod availability;
mod calls;
mod homepage;
mod paid_calls;
mod sources;

use std::collections::HashMap;

use itertools::Itertools;
use url::Url;

pub use self::availability::Availability;
pub use self::calls::GUIDES;
pub use self::paid_calls::{PaidCall, Restriction, may_have_acted};
pub use self::sources::{Naming, Origin, Source};
use super::document::{CONTROL_PREFIX, Reading};
use super::links::LinkRole;
use crate::formats::hosts::{at_path, same_site};
use crate::record::{Agent, Exchange, Job, Method, Request, Site};

/// The answers that a site gave to the probes.
pub struct Crawl {
    site: Site,
    /// The path that cannot exist on any of the site's hosts.
    control_path: String,
    documents: Vec<Document>,
    by_request: HashMap<Request, usize>,
    /// The places of the attempt at the homepage that counts, and of the pages that it refreshes to.
    home: Vec<usize>,
    sources: Vec<Source>,
}

/// An exchange, and what its answer says.
pub struct Document {
    /// Its place among the job's exchanges.
    pub index: usize,
    /// The request and its answer.
    pub exchange: Exchange,
    /// Whether the answer is the thing that was asked for.
    pub availability: Availability,
    /// Whether one of the site's own hosts gave the answer.
    pub is_own: bool,
    reading: Reading,
    /// Set once it is known to be absent, and its content has been let go.
    is_discarded: bool,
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
        Self {
            index,
            availability: Availability::Unknown,
            is_own: false,
            reading: Reading::of(&exchange),
            exchange,
            is_discarded: false,
        }
    }

    /// The address that answered.
    pub fn url(&self) -> &Url {
        self.exchange.final_url()
    }

    /// The status, if an answer came.
    pub fn status(&self) -> Option<u16> {
        self.exchange.response().map(|response| response.status)
    }

    /// Whether a POST was turned down for what its body lacks.
    pub fn asks_for_a_body(&self) -> bool {
        self.exchange.request.method == Method::Post && matches!(self.status(), Some(400 | 406 | 409 | 411..=428 | 500))
    }

    /// Whether the request was one of MCP's.
    pub fn is_mcp_message(&self) -> bool {
        crate::formats::mcp::is_message(&self.exchange.request)
    }

    /// Whether it loaded, and is what was asked for.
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
        let mut crawl = Self {
            site: site.clone(),
            control_path: format!("{CONTROL_PREFIX}{nonce}"),
            documents: Vec::new(),
            by_request: HashMap::new(),
            home: Vec::new(),
            sources: Vec::new(),
        };
        crawl.extend([]);
        crawl
    }

    /// Takes in more answers, in any order.
    pub fn extend(&mut self, documents: impl IntoIterator<Item = Document>) {
        for mut document in documents {
            self.discard_if_absent(&mut document);
            self.by_request.insert(document.exchange.request.clone(), self.documents.len());
            self.documents.push(document);
            self.home = self.find_homepage();
        }
        for place in 0..self.documents.len() {
            self.documents[place].availability = self.availability(&self.documents[place]);
            self.documents[place].is_own = self.is_own(self.documents[place].url());
        }
        self.sources = sources::list(self);
        let calls = sources::calls(self);
        self.sources.extend(calls);
    }

    /// The site as the user named it.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The answer to a request, if it has come.
    pub fn answer_to(&self, request: &Request) -> Option<&Document> {
        self.by_request.get(request).map(|place| &self.documents[*place])
    }

    /// The answer to a browser's GET.
    pub fn get(&self, url: &Url) -> Option<&Document> {
        self.answer_to(&Request::get(url.clone()))
    }

    /// The address that cannot exist on a host.
    pub fn control_on(&self, host: &Url) -> Url {
        at_path(host, &self.control_path)
    }

    /// Whether an address is on the site, or where its homepage redirects.
    pub fn is_own(&self, url: &Url) -> bool {
        same_site(url, self.site.url()) || self.home.iter().any(|home| same_site(url, self.documents[*home].url()))
    }

    /// Everything that the site or convention points to, in the order found, each with its answer if one came.
    pub fn all_sources(&self) -> impl Iterator<Item = (&Source, Option<&Document>)> {
        self.sources.iter().map(|source| (source, source.answer.map(|place| &self.documents[place])))
    }

    /// The sources with these roles.
    pub fn sources<'a>(&'a self, roles: &'a [LinkRole]) -> impl Iterator<Item = (&'a Source, Option<&'a Document>)> {
        self.all_sources().filter(|(source, _)| roles.contains(&source.role))
    }

    /// The answers to the sources with these roles.
    pub fn answers<'a>(&'a self, roles: &'a [LinkRole]) -> impl Iterator<Item = &'a Document> {
        self.sources(roles).filter_map(|(_, answer)| answer)
    }

    /// The documents with these roles that loaded, on any host.
    pub fn found<'a>(&'a self, roles: &'a [LinkRole]) -> impl Iterator<Item = &'a Document> {
        self.answers(roles).filter(|document| document.is_present())
    }

    /// The documents with these roles that loaded from the site's own hosts.
    pub fn own<'a>(&'a self, roles: &'a [LinkRole]) -> impl Iterator<Item = &'a Document> {
        self.found(roles).filter(|document| document.is_own)
    }

    /// Every answer that the site's own hosts gave to a browser or a program.
    pub fn own_answers(&self) -> impl Iterator<Item = &Document> {
        let answers = self.all_sources().filter_map(|(_, answer)| answer);
        answers.filter(|document| document.is_own).unique_by(|document| document.index)
    }

    /// Every exchange of the probes.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter()
    }

    /// The answers to the requests that imitated an AI agent.
    pub fn agent_answers(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|answer| !matches!(answer.exchange.request.agent, Agent::Browser | Agent::Asrs))
    }

    /// The pricing page, if one was found.
    pub fn pricing_page(&self) -> Option<&Document> {
        let plain = self.sources(&[LinkRole::Pricing]).filter(|(source, _)| source.naming != Naming::Hinted);
        plain.filter_map(|(_, answer)| answer).find(|page| page.is_present() && page.is_own)
    }
}
