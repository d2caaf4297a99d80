//! Where a site's links and convention say that each kind of document is.

use std::collections::HashMap;

use url::Url;

use super::{Crawl, Document};
use crate::facts::links::{ClassifiedLink, LinkRole};
use crate::facts::operation::get_json;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::hosts::{at_path, origin, registrable, resolve, subdomain};
use crate::record::{Method, Request};

/// What is asked for together with the homepage.
const ROOT_FILES: [(LinkRole, &str); 4] = [
    (LinkRole::Guide, "/llms.txt"),
    (LinkRole::Robots, "/robots.txt"),
    (LinkRole::OpenApi, "/openapi.json"),
    (LinkRole::Sitemap, "/sitemap.xml"),
];
const WELL_KNOWN: [(LinkRole, &str); 3] = [
    (LinkRole::Listing, "/.well-known/x402"),
    (LinkRole::McpFile, "/.well-known/mcp.json"),
    (LinkRole::Commerce, "/.well-known/ucp"),
];
/// Where things often are when no link leads to them.
const USUAL_PATHS: [(LinkRole, &[&str]); 12] = [
    (LinkRole::Pricing, &["/pricing"]),
    (LinkRole::Docs, &["/docs", "/api"]),
    (LinkRole::About, &["/about", "/contact"]),
    (LinkRole::Terms, &["/terms", "/terms-of-service"]),
    (LinkRole::Privacy, &["/privacy", "/privacy-policy"]),
    (LinkRole::Refund, &["/refund-policy", "/refunds"]),
    (LinkRole::ApiCatalog, &["/.well-known/api-catalog"]),
    (LinkRole::OpenApi, &["/openapi.yaml", "/swagger.json", "/.well-known/openapi.json"]),
    (LinkRole::Catalog, &["/manifest.json", "/catalog.json", "/pricing.json", "/products.json"]),
    (LinkRole::Listing, &["/.well-known/x402.json"]),
    (LinkRole::Commerce, &["/.well-known/acp.json"]),
    (LinkRole::McpFile, &["/.well-known/mcp/server-card.json", "/.well-known/ai-catalog.json", "/mcp/server-card"]),
];
const USUAL_SUBDOMAINS: [(LinkRole, &str, &str); 3] = [
    (LinkRole::Guide, "agents", "/llms.txt"),
    (LinkRole::OpenApi, "api", "/openapi.json"),
    (LinkRole::Docs, "docs", "/"),
];
/// How many agent, API and docs subdomains are looked at.
const MOST_SERVICES: usize = 3;

/// A place where a document of some role may be. It need not have been asked for.
#[derive(Clone, Debug)]
pub struct Source {
    /// What it would be.
    pub role: LinkRole,
    /// The request for it.
    pub request: Request,
    /// How surely it is that.
    pub naming: Naming,
    /// What points to it.
    pub origin: Origin,
    pub(super) answer: Option<usize>,
}

/// How surely a source is what its role says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// It is the conventional file for its role, or the site plainly names it as that.
    Named,
    /// A link suggests it.
    Hinted,
    /// Other sites often have it there.
    Guessed,
}

/// What points to a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A convention, or a `<meta>` refresh.
    Convention,
    /// A link in the document with this index.
    Link(usize),
    /// A convention, on an agent, API or docs subdomain that the site links to.
    Service,
    /// A convention, on a subdomain that may not exist.
    Subdomain,
}

/// The documents that the answers so far point to, breadth first.
pub fn list(crawl: &Crawl) -> Vec<Source> {
    let mut list = SourceList { crawl, sources: Vec::new(), places: HashMap::new(), followed: 0, services: Vec::new() };
    list.add_root_files();
    if let Some(home) = crawl.homepage().filter(|_| crawl.is_worth_crawling()) {
        list.follow();
        list.add_conventions(home.url());
        list.follow();
    }
    list.sources
}

/// The calls and handshakes that were answered. Their addresses come from the documents, so those are listed first.
pub fn calls(crawl: &Crawl) -> Vec<Source> {
    let mut answers: Vec<_> = crawl.documents.iter().enumerate().collect();
    answers.retain(|(_, answer)| answer.exchange.request.headers.get("accept").is_some());
    answers.sort_by_key(|(_, answer)| &answer.exchange.request);
    let is_call = |answer: &Document| !answer.is_mcp_message();
    let paid_calls = if answers.iter().any(|(_, answer)| is_call(answer)) { crawl.paid_calls() } else { Vec::new() };
    let source = |(place, answer): (usize, &Document)| {
        let request = answer.exchange.request.clone();
        let role = if is_call(answer) { LinkRole::Endpoint } else { LinkRole::Mcp };
        let is_linked = |source: &Source| {
            source.role == role && source.naming == Naming::Named && source.request.url == request.url
        };
        let is_declared = paid_calls.iter().any(|call| call.is_declared() && *call.url() == request.url);
        let is_named = crawl.sources.iter().any(is_linked) || role == LinkRole::Endpoint && is_declared;
        let naming = if is_named { Naming::Named } else { Naming::Guessed };
        Source { role, request, naming, origin: Origin::Convention, answer: Some(place) }
    };
    answers.into_iter().filter(|(_, answer)| answer.exchange.request.method != Method::Delete).map(source).collect()
}

struct SourceList<'a> {
    crawl: &'a Crawl,
    sources: Vec<Source>,
    places: HashMap<(LinkRole, Url), usize>,
    /// How many of the sources have had their links read.
    followed: usize,
    services: Vec<&'a Url>,
}

impl<'a> SourceList<'a> {
    fn add(&mut self, role: LinkRole, url: Url, naming: Naming, origin: Origin) {
        let key = (role, url);
        if let Some(place) = self.places.get(&key) {
            let known = &mut self.sources[*place];
            if naming < known.naming {
                known.naming = naming;
                known.origin = origin;
            }
            return;
        }
        let request = match role {
            LinkRole::Endpoint => get_json(&key.1),
            LinkRole::Mcp => crate::formats::mcp::initialize(&key.1),
            _ => Request::get(key.1.clone()),
        };
        let answer = self.crawl.by_request.get(&request).copied();
        self.places.insert(key, self.sources.len());
        self.sources.push(Source { role, request, naming, origin, answer });
    }

    fn add_paths(&mut self, host: &Url, paths: &[(LinkRole, &str)], naming: Naming, origin: Origin) {
        for (role, path) in paths {
            self.add(*role, at_path(host, path), naming, origin);
        }
    }

    fn add_root_files(&mut self) {
        let crawl = self.crawl;
        let named = crawl.site.url();
        for attempt in crawl.homepage_attempts() {
            let counts = crawl.home.first().is_none_or(|first| crawl.documents[*first].exchange.request.url == attempt);
            self.add(LinkRole::Home, attempt, if counts { Naming::Named } else { Naming::Hinted }, Origin::Convention);
        }
        let home = crawl.homepage();
        if home.is_some_and(|home| home.status().is_none()) {
            return self.add(LinkRole::Robots, at_path(named, "/robots.txt"), Naming::Named, Origin::Convention);
        }
        let root = home.map_or(named, Document::url);
        let asked = crawl.home.first().map_or(named, |first| &crawl.documents[*first].exchange.request.url);
        for (host, naming) in [(root, Naming::Named), (asked, Naming::Hinted)] {
            self.add_paths(host, &ROOT_FILES, naming, Origin::Convention);
            self.add(LinkRole::Control, crawl.control_on(host), naming, Origin::Convention);
        }
        if home.is_some() && named.scheme() == "http" && root.scheme() == "http" && !crawl.site.is_loopback() {
            self.add(LinkRole::Secure, crawl.homepage_over("https"), Naming::Named, Origin::Convention);
        }
    }

    fn follow(&mut self) {
        while let Some(&Source { role, naming, answer, .. }) = self.sources.get(self.followed) {
            self.followed += 1;
            let Some(document) = answer.map(|place| &self.crawl.documents[place]) else { continue };
            if !document.is_present() {
                continue;
            }
            if let Some(target) = document.refresh.clone().filter(|_| role != LinkRole::Control) {
                let role = if role == LinkRole::Home { LinkRole::Landing } else { role };
                self.add(role, target, naming, Origin::Link(document.index));
            }
            for link in document.links.iter().filter(|link| leads_on(role, document.is_own, link.role)) {
                self.add_link(link, role, document);
            }
        }
    }

    fn add_link(&mut self, link: &'a ClassifiedLink, from: LinkRole, document: &Document) {
        let is_plain = link.rank >= ClassifiedLink::PLAIN;
        let may_be_elsewhere = match link.role {
            LinkRole::Sitemap => true,
            LinkRole::OpenApi => !WORDS.vendor_pages.occur_in(link.url.host_str().unwrap_or_default()),
            LinkRole::Docs | LinkRole::Terms | LinkRole::Privacy | LinkRole::Refund | LinkRole::Legal => {
                is_plain && link.has_label
            }
            _ => false,
        };
        if !may_be_elsewhere && !self.crawl.is_own(&link.url) {
            return;
        }
        if link.role == LinkRole::Service {
            return self.add_service(&link.url);
        }
        // An index that loads is a sitemap, whatever becomes of its parts.
        let is_part_of_index = from == LinkRole::Sitemap && link.role == LinkRole::Sitemap;
        let naming = if is_plain && !is_part_of_index { Naming::Named } else { Naming::Hinted };
        self.add(link.role, link.url.clone(), naming, Origin::Link(document.index));
    }

    fn add_service(&mut self, root: &'a Url) {
        let is_home = self.crawl.homepage().is_some_and(|home| origin(home.url()) == origin(root));
        if is_home || self.services.len() == MOST_SERVICES || self.services.contains(&root) {
            return;
        }
        self.services.push(root);
        self.add_paths(root, &[ROOT_FILES[0], ROOT_FILES[2]], Naming::Hinted, Origin::Service);
        if WORDS.docs.occur_in(subdomain(root)) && !subdomain(root).starts_with("api") {
            return self.add(LinkRole::Docs, root.clone(), Naming::Hinted, Origin::Service);
        }
        let files = [(LinkRole::Service, "/"), (LinkRole::Catalog, "/manifest.json"), WELL_KNOWN[0], WELL_KNOWN[1]];
        self.add_paths(root, &files, Naming::Guessed, Origin::Service);
    }

    fn add_conventions(&mut self, home: &Url) {
        let named = self.crawl.site.url();
        self.add(LinkRole::Guide, at_path(home, "/llms-full.txt"), Naming::Named, Origin::Convention);
        let nested = resolve(home, &format!("{}/llms.txt", home.path().trim_end_matches('/')));
        if let Some(nested) = nested.filter(|_| named.path() != "/") {
            self.add(LinkRole::Guide, nested, Naming::Hinted, Origin::Convention);
        }
        self.add_paths(home, &WELL_KNOWN, Naming::Named, Origin::Convention);
        // A host that redirects only its homepage may serve the well-known files itself.
        let stays = |control: &Document| control.exchange.redirects.is_empty() && control.status().is_some();
        if named.host() != home.host() && self.crawl.get(&self.crawl.control_on(named)).is_some_and(stays) {
            self.add_paths(named, &WELL_KNOWN, Naming::Hinted, Origin::Convention);
        }
        for (role, paths) in USUAL_PATHS {
            for path in paths {
                self.add(role, at_path(home, path), Naming::Guessed, Origin::Convention);
            }
        }
        let gated =
            self.crawl.documents.iter().filter(|answer| answer.is_mcp_message() && answer.status() == Some(401));
        let mut gated: Vec<_> = gated.map(Document::url).collect();
        gated.sort();
        for endpoint in gated {
            for suffix in ["", endpoint.path()] {
                let metadata = at_path(endpoint, &format!("/.well-known/oauth-protected-resource{suffix}"));
                self.add(LinkRole::McpFile, metadata, Naming::Hinted, Origin::Convention);
            }
        }
        let Some(domain) = registrable(home).filter(|_| matches!(subdomain(home), "" | "www")) else { return };
        for (role, name, path) in USUAL_SUBDOMAINS {
            let mut url = at_path(home, path);
            if url.set_host(Some(&format!("{name}.{domain}"))).is_ok() {
                self.add(role, url, Naming::Guessed, Origin::Subdomain);
            }
        }
    }
}

/// Whether a document that was fetched for one role is trusted to point at another.
fn leads_on(from: LinkRole, is_own: bool, to: LinkRole) -> bool {
    match from {
        LinkRole::Robots => to == LinkRole::Sitemap,
        LinkRole::Control | LinkRole::Endpoint | LinkRole::Mcp | LinkRole::Secure | LinkRole::Commerce => false,
        LinkRole::McpFile => to == LinkRole::McpFile,
        LinkRole::Sitemap => is_own || to == LinkRole::Sitemap,
        LinkRole::Docs if !is_own => to == LinkRole::OpenApi,
        LinkRole::Legal if !is_own => matches!(to, LinkRole::Terms | LinkRole::Privacy | LinkRole::Refund),
        _ => is_own,
    }
}
