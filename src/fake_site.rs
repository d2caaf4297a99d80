//! Sites in memory, for the tests of the crawl, the facts and the checks.

use std::rc::Rc;

use serde_json::{Value, json};

use crate::checks::Credit;
use crate::checks::site::CHECKS;
use crate::facts::Crawl;
use crate::facts::SiteFacts;
use crate::facts::crawl::Document;
use crate::gather::crawl::{CrawlPlanner, Scope};
use crate::record::*;

pub const HOME: &str = "https://kiln.example/";
pub const NONCE: &str = "7f3a";
pub const PROSE: &str = "<p>We fire stoneware for restaurants and ship it in straw. Every glaze is mixed by hand.</p>";

pub type Answer = Result<Response, Failure>;
pub type Handler = Rc<dyn Fn(&Request) -> Answer>;

pub fn reply(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Answer {
    let headers = [("content-type", content_type)].into_iter().collect();
    Ok(Response { status, headers, body: body.into().into(), cut: None })
}

pub fn titled(title: &str, body: &str) -> Answer {
    reply(200, "text/html", format!("<!doctype html><title>{title}</title><h1>{title}</h1>{PROSE}{body}"))
}

pub fn page(body: &str) -> Answer {
    titled("Kilnworks", body)
}

pub fn text(body: &str) -> Answer {
    reply(200, "text/plain", body)
}

pub fn data(status: u16, value: Value) -> Answer {
    reply(status, "application/json", value.to_string())
}

pub fn status(status: u16) -> Answer {
    reply(status, "text/plain", format!("Error {status}"))
}

pub fn failure(kind: FailureKind) -> Answer {
    Err(Failure::new(kind, "no answer"))
}

pub fn with(mut answer: Answer, name: &str, value: &str) -> Answer {
    answer.as_mut().unwrap().headers.0.push((name.to_owned(), value.to_owned()));
    answer
}

pub fn moved(to: &str) -> Answer {
    with(status(301), "location", to)
}

pub fn json_ld(value: Value) -> String {
    format!("<script type=application/ld+json>{value}</script>")
}

pub fn offer(amount: &str) -> Value {
    json!({
        "scheme": "exact", "network": "eip155:8453", "amount": amount, "maxTimeoutSeconds": 60,
        "asset": "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "payTo": "0x00000000000000000000000000000000000000b2",
    })
}

pub fn paywall(amount: &str) -> Answer {
    data(402, json!({"x402Version": 2, "accepts": [offer(amount)]}))
}

pub fn spec(paths: Value) -> Answer {
    data(200, json!({"openapi": "3.1.0", "info": {"title": "Kiln"}, "paths": paths}))
}

/// A site in memory. A route is `/path`, a full address or `*`, with `POST ` before it or not.
#[derive(Clone)]
pub struct Shop {
    pub site: Site,
    routes: Vec<(String, Handler)>,
}

pub fn shop(homepage: &str) -> Shop {
    Shop { site: HOME.parse().unwrap(), routes: Vec::new() }.on("/", page(homepage))
}

impl Shop {
    pub fn named(self, site: &str) -> Self {
        Self { site: site.parse().unwrap(), ..self }
    }

    pub fn on(self, route: &str, answer: Answer) -> Self {
        self.handle(route, move |_| answer.clone())
    }

    pub fn handle(mut self, route: &str, handler: impl Fn(&Request) -> Answer + 'static) -> Self {
        let (method, place) = route.split_once(' ').unwrap_or(("GET", route));
        let place = place.strip_prefix('/').map_or(place.to_owned(), |path| format!("{HOME}{path}"));
        self.routes.push((format!("{method} {place}"), Rc::new(handler)));
        self
    }

    pub fn exchange(&self, request: &Request) -> Exchange {
        let mut hop = request.clone();
        let mut redirects = Vec::new();
        loop {
            let routes =
                [format!("{} {}", hop.method, &hop.url[..url::Position::AfterPath]), format!("{} *", hop.method)];
            let handler = routes.iter().find_map(|route| self.routes.iter().rfind(|(own, _)| own == route));
            let result = match handler {
                _ if redirects.len() > 10 => failure(FailureKind::RedirectLoop),
                Some((_, handler)) => handler(&hop),
                None => status(404),
            };
            let Some((response, to)) =
                result.as_ref().ok().and_then(|sent| Some((sent, sent.headers.get("location")?)))
            else {
                return Exchange {
                    request: request.clone(),
                    started_at: Default::default(),
                    millis: 0,
                    redirects,
                    result,
                };
            };
            hop.url = hop.url.join(to).unwrap();
            redirects.push(Redirect {
                status: response.status,
                headers: response.headers.clone(),
                to: hop.url.clone(),
            });
        }
    }

    /// Answers each round's requests one at a time, in the order that `pick` chooses among those that are left.
    pub fn probe(&self, pick: impl FnMut(usize) -> usize) -> Job {
        self.probe_for(Scope::default(), pick)
    }

    pub fn probe_for(&self, scope: Scope, mut pick: impl FnMut(usize) -> usize) -> Job {
        let mut planner = CrawlPlanner::new(&self.site, NONCE, scope);
        let mut events = Vec::new();
        loop {
            planner.plan();
            let mut round = planner.next_round();
            if round.is_empty() {
                break;
            }
            let mut answers = Vec::new();
            while !round.is_empty() {
                let exchange = self.exchange(&round.remove(pick(round.len())));
                answers.push(Document::read(events.len(), exchange.clone()));
                events.push(Event::Http(exchange));
            }
            planner.read(answers);
        }
        Job { key: JobKey::Probes, started_at: Default::default(), state: JobState::Done, events }
    }

    pub fn crawl(&self) -> Crawl {
        Crawl::new(&self.site, &self.probe(|_| 0))
    }

    pub fn facts(&self) -> SiteFacts {
        SiteFacts::of(&self.crawl())
    }

    #[track_caller]
    pub fn finds(&self, id: &str, slug: &str) -> Credit {
        let check = CHECKS.iter().find(|check| check.id == id).unwrap();
        let outcome = (check.judge)(&self.facts());
        assert!(check.findings.contains(&outcome.finding));
        assert_eq!(outcome.finding.slug, slug, "{:#?}", outcome.evidence);
        outcome.credit
    }
}

pub fn findings(crawl: &Crawl) -> Vec<&'static str> {
    let facts = SiteFacts::of(crawl);
    CHECKS.iter().map(|check| (check.judge)(&facts).finding.slug).collect()
}

/// Checks the finding that each of some homepages gets.
#[track_caller]
pub fn homepages(id: &str, cases: &[(&str, &str)]) {
    let check = CHECKS.iter().find(|check| check.id == id).unwrap();
    let found = cases.iter().map(|(body, slug)| (body, (check.judge)(&shop(body).facts()).finding.slug, *slug));
    let wrong: Vec<_> = found.filter(|(_, found, wanted)| found != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
