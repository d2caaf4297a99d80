//! Which requests a site's answers so far call for.

mod endpoints;

use url::Url;

use super::{Availability, Crawl, Document, Lead, Naming};
use crate::facts::document::Content;
use crate::facts::links::{ClassifiedLink, Role};
use crate::facts::prose::lexicon::WORDS;
use crate::formats::hosts::{at_path, origin, registrable, resolve, subdomain};
use crate::record::{Agent, Request};

const AGENTS: [Agent; 4] = [Agent::GptBot, Agent::ClaudeBot, Agent::ChatGptUser, Agent::ClaudeUser];
const ROOT_FILES: [(Role, &str); 4] = [
    (Role::Guide, "/llms.txt"),
    (Role::Robots, "/robots.txt"),
    (Role::OpenApi, "/openapi.json"),
    (Role::Sitemap, "/sitemap.xml"),
];
/// Paths that are tried when no link has led to a page with the role.
const USUAL_PAGES: [(Role, &[&str]); 6] = [
    (Role::Pricing, &["/pricing"]),
    (Role::Docs, &["/docs", "/api"]),
    (Role::About, &["/about", "/contact"]),
    (Role::Terms, &["/terms", "/terms-of-service"]),
    (Role::Privacy, &["/privacy", "/privacy-policy"]),
    (Role::Refund, &["/refund-policy", "/refunds"]),
];
const MOST_SERVICES: usize = 3;

/// How many links with a role are followed, not counting dead ones.
fn quota(role: Role) -> usize {
    match role {
        Role::Guide => 5,
        Role::Docs | Role::About | Role::Sitemap => 4,
        Role::Product | Role::OpenApi | Role::Catalog => 3,
        Role::Pricing | Role::Terms | Role::Privacy | Role::Refund | Role::McpFile | Role::Listing | Role::Commerce => {
            2
        }
        _ => 1,
    }
}

pub fn leads(crawl: &Crawl) -> Vec<Lead> {
    let mut chart = Chart {
        crawl,
        leads: Vec::with_capacity(crawl.leads.len()),
        followed: 0,
        services: Vec::new(),
        mcp_endpoints: Vec::new(),
    };
    if let Some(home) = chart.open() {
        chart.follow();
        chart.guess(home.url());
        chart.follow();
        chart.compare_agents(home);
        chart.elicit_payment();
        chart.greet_mcp(home.url());
        chart.follow();
        chart.add_controls();
    }
    chart.leads
}

struct Chart<'a> {
    crawl: &'a Crawl,
    leads: Vec<Lead>,
    /// How many of the leads have had their signposts read.
    followed: usize,
    services: Vec<&'a Url>,
    mcp_endpoints: Vec<&'a Url>,
}

impl<'a> Chart<'a> {
    fn add(&mut self, role: Role, request: Request, naming: Naming) -> Option<&'a Document> {
        let answer = self.crawl.by_request.get(&request).copied();
        match self.leads.iter_mut().find(|lead| lead.role == role && lead.request == request) {
            Some(known) => known.naming = known.naming.min(naming),
            None => self.leads.push(Lead { role, request, naming, label: String::new(), answer }),
        }
        answer.map(|place| &self.crawl.documents[place])
    }

    fn add_path(&mut self, role: Role, host: &Url, path: &str, naming: Naming) -> Option<&'a Document> {
        self.add(role, Request::get(at_path(host, path)), naming)
    }

    fn guess_paths(&mut self, role: Role, host: &Url, paths: &[&str]) {
        for path in paths {
            self.add_path(role, host, path, Naming::Guessed);
        }
    }

    fn answers(&self, roles: &[Role]) -> Vec<&'a Document> {
        self.crawl.answered(&self.leads, roles).filter_map(|(_, answer)| answer).collect()
    }

    fn any_own(&self, test: impl Fn(&Document) -> bool) -> bool {
        let mut answers = self.crawl.answered_except(&self.leads, &[]);
        answers.any(|document| document.availability != Availability::Absent && test(document) && document.is_own)
    }

    /// The leads with a role that have loaded or still may.
    fn alive(&self, role: Role) -> impl Iterator<Item = &Lead> {
        let is_alive = |lead: &Lead| {
            lead.answer.is_none_or(|place| {
                matches!(self.crawl.documents[place].availability, Availability::Present | Availability::Unknown)
            })
        };
        self.leads.iter().filter(move |lead| lead.role == role && is_alive(lead))
    }

    /// Asks for the homepage and the root's files. Returns the homepage if there is reason to go on.
    fn open(&mut self) -> Option<&'a Document> {
        let (crawl, named) = (self.crawl, self.crawl.site.url());
        self.add(Role::Home, Request::get(named.clone()), Naming::Named);
        if crawl.needs_fallback() {
            self.add(Role::Home, Request::get(crawl.homepage_over("http")), Naming::Named);
        }
        let home = crawl.homepage();
        let answered = home.filter(|home| home.status().is_some());
        let (asked, root) = answered.map_or((named, named), |home| (&home.exchange.request.url, home.url()));
        if home.is_some() && answered.is_none() {
            self.add_path(Role::Robots, root, "/robots.txt", Naming::Named);
            return None;
        }
        for (host, naming) in [(root, Naming::Named), (asked, Naming::Hinted)] {
            for (role, path) in ROOT_FILES {
                self.add_path(role, host, path, naming);
            }
            self.add_path(Role::Control, host, &crawl.control_path, naming);
        }
        if answered.is_some() && named.scheme() == "http" && root.scheme() == "http" && !crawl.site.is_loopback() {
            self.add(Role::Secure, Request::get(crawl.homepage_over("https")), Naming::Named);
        }
        answered.filter(|home| home.is_present() || home.status() == Some(404) || home.live_offer.is_some())
    }

    /// Reads the signposts of each document that has loaded, breadth first.
    fn follow(&mut self) {
        while let Some(lead) = self.leads.get(self.followed) {
            self.followed += 1;
            let (from, answer) = (lead.role, lead.answer.map(|place| &self.crawl.documents[place]));
            let Some(document) = answer.filter(|document| document.is_present()) else { continue };
            let mut taken = (from, 0);
            for signpost in document.signposts.iter().filter(|signpost| leads_on(from, document.is_own, signpost.role))
            {
                // Leave room for what other documents name.
                taken = if taken.0 == signpost.role { taken } else { (signpost.role, 0) };
                if taken.1 < quota(signpost.role).saturating_sub(1).max(2) && self.take(signpost, from) {
                    taken.1 += 1;
                }
            }
        }
    }

    /// Follows a signpost if its role has room. Returns whether that uses the room up.
    fn take(&mut self, signpost: &'a ClassifiedLink, from: Role) -> bool {
        let ClassifiedLink { role, url, label, rank } = signpost;
        let is_own = self.crawl.is_own(url);
        let may_be_elsewhere = match role {
            Role::Sitemap => true,
            Role::OpenApi => !WORDS.vendor_pages.occur_in(url.host_str().unwrap_or_default()),
            Role::Docs | Role::Terms | Role::Privacy | Role::Refund | Role::Legal => {
                *rank >= ClassifiedLink::PLAIN && !label.is_empty()
            }
            _ => false,
        };
        if !is_own && !may_be_elsewhere {
            return false;
        }
        match role {
            Role::Service => self.visit_service(url),
            Role::Mcp if !self.mcp_endpoints.contains(&url) => self.mcp_endpoints.push(url),
            Role::Mcp => {}
            _ => {
                let naming = if *rank >= ClassifiedLink::PLAIN && (from != Role::Sitemap || *role != Role::Sitemap) {
                    Naming::Named
                } else {
                    Naming::Hinted
                };
                let tried = self.leads.iter().filter(|lead| lead.role == *role && lead.naming != Naming::Guessed);
                let is_new = !self.leads.iter().any(|lead| lead.role == *role && lead.request.url == *url);
                // Hints must not crowd out a page that is plainly named later.
                let alive = self.alive(*role).filter(|lead| lead.naming <= naming).count();
                if is_new && (alive >= quota(*role) || tried.count() >= quota(*role) + 3) {
                    return false;
                }
                let answer = self.add(*role, Request::get(url.clone()), naming);
                if is_new && let Some(lead) = self.leads.last_mut() {
                    lead.label.clone_from(label);
                }
                return is_new && answer.is_none_or(|answer| answer.availability != Availability::Absent);
            }
        }
        false
    }

    /// Asks an agent, API or docs subdomain for its conventional files.
    fn visit_service(&mut self, root: &'a Url) {
        let is_home = self.crawl.homepage().is_some_and(|home| origin(home.url()) == origin(root));
        if is_home || self.services.len() == MOST_SERVICES || self.services.contains(&root) {
            return;
        }
        self.services.push(root);
        self.add_path(Role::Guide, root, "/llms.txt", Naming::Hinted);
        self.add_path(Role::OpenApi, root, "/openapi.json", Naming::Hinted);
        if WORDS.docs.occur_in(subdomain(root)) && !subdomain(root).starts_with("api") {
            self.add_path(Role::Docs, root, "/", Naming::Hinted);
        } else {
            self.guess_paths(Role::Service, root, &["/"]);
            self.guess_paths(Role::Listing, root, &["/.well-known/x402"]);
            self.guess_paths(Role::Catalog, root, &["/manifest.json"]);
            self.guess_paths(Role::McpFile, root, &["/.well-known/mcp.json"]);
        }
    }

    /// Tries the conventional paths for whatever the signposts have not led to.
    fn guess(&mut self, home: &Url) {
        let has_live_offer = self.any_own(|document| document.live_offer.is_some());
        let has_spec = self.any_own(|document| matches!(document.content, Content::Api(_)));
        let has_offer = self.any_own(|document| document.offer.is_some());
        self.add_path(Role::Guide, home, "/llms-full.txt", Naming::Named);
        if let Some(nested) = resolve(home, &format!("{}/llms.txt", home.path().trim_end_matches('/')))
            .filter(|_| self.crawl.site.url().path() != "/")
        {
            self.add(Role::Guide, Request::get(nested), Naming::Guessed);
        }
        self.add_path(
            Role::Listing,
            home,
            "/.well-known/x402",
            if has_live_offer { Naming::Guessed } else { Naming::Named },
        );
        self.add_path(Role::McpFile, home, "/.well-known/mcp.json", Naming::Named);
        // A host that redirects only its homepage may serve the well-known files itself.
        let named = self.crawl.site.url();
        let stays = |control: &Document| control.exchange.redirects.is_empty() && control.status().is_some();
        if named.host() != home.host() && self.crawl.get(&at_path(named, &self.crawl.control_path)).is_some_and(stays) {
            self.guess_paths(Role::Listing, named, &["/.well-known/x402"]);
            self.guess_paths(Role::McpFile, named, &["/.well-known/mcp.json"]);
            self.guess_paths(Role::Commerce, named, &["/.well-known/ucp"]);
        }
        for (role, paths) in USUAL_PAGES {
            if self.alive(role).all(|lead| lead.naming != Naming::Named) {
                // A site whose own link is dead is unlikely to have the page anywhere.
                let has_dead_link = self.leads.iter().any(|lead| lead.role == role && lead.naming == Naming::Named);
                self.guess_paths(role, home, if has_dead_link { &paths[..1] } else { paths });
            }
        }
        if !has_spec {
            self.guess_paths(Role::ApiCatalog, home, &["/.well-known/api-catalog"]);
            self.guess_paths(Role::OpenApi, home, &["/openapi.yaml", "/swagger.json", "/.well-known/openapi.json"]);
        }
        if !has_offer {
            self.guess_paths(
                Role::Catalog,
                home,
                &["/manifest.json", "/catalog.json", "/pricing.json", "/products.json"],
            );
        }
        let Some(domain) = registrable(home)
            .filter(|_| self.services.is_empty() && !has_spec && matches!(subdomain(home), "" | "www"))
        else {
            return;
        };
        for (role, name, path) in
            [(Role::Guide, "agents", "/llms.txt"), (Role::OpenApi, "api", "/openapi.json"), (Role::Docs, "docs", "/")]
        {
            let mut url = at_path(home, path);
            if url.set_host(Some(&format!("{name}.{domain}"))).is_ok() {
                self.add(role, Request::get(url), Naming::Guessed);
            }
        }
    }

    fn compare_agents(&mut self, home: &'a Document) {
        let pricing = self.crawl.pricing_among(&self.leads);
        if let Some(pricing) = pricing {
            self.add_path(Role::Robots, pricing.url(), "/robots.txt", Naming::Hinted);
        }
        for page in [home].into_iter().chain(pricing).filter(|page| page.is_present()) {
            for agent in AGENTS {
                self.add(Role::AsAgent, Request::get(page.url().clone()).agent(agent), Naming::Named);
            }
        }
    }

    /// Asks each further host that has answered how it says that there is nothing.
    fn add_controls(&mut self) {
        let answers = self.crawl.answered_except(&self.leads, &[Role::Control]);
        let doubtful =
            answers.filter(|answer| matches!(answer.status(), Some(200..300 | 402)) && answer.live_offer.is_none());
        let mut hosts: Vec<&Url> = doubtful.map(Document::url).collect();
        hosts.sort_by_key(|url| origin(url));
        hosts.dedup_by_key(|url| origin(url));
        for host in hosts {
            self.add_path(Role::Control, host, &self.crawl.control_path, Naming::Hinted);
        }
    }
}

/// Whether a document that was fetched for one role is trusted to point at another.
fn leads_on(from: Role, is_own: bool, to: Role) -> bool {
    match from {
        _ if to == Role::Landing => from == Role::Home,
        Role::Robots => to == Role::Sitemap,
        Role::Control | Role::AsAgent | Role::Endpoint | Role::Mcp | Role::Secure | Role::Commerce => false,
        Role::McpFile => to == Role::McpFile,
        Role::Sitemap => is_own || to == Role::Sitemap,
        Role::Docs if !is_own => to == Role::OpenApi,
        Role::Legal if !is_own => matches!(to, Role::Terms | Role::Privacy | Role::Refund),
        _ => is_own,
    }
}
