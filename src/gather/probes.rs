//! Sends the requests that the crawl planner decides on.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::crawl::{BUDGET, CrawlPlanner, PlannedRequest, Scope};
use super::site_tools::read_catalog;
use crate::facts::crawl::{Crawl, Document};
use crate::facts::links::LinkRole;
use crate::facts::tools;
use crate::limits::{IN_FLIGHT_PER_HOST, blocking};
use crate::policy::Permit;
use crate::record::{Request, Site};
use crate::web::SiteClient;

/// A larger body is parsed away from the async runtime.
const HEAVY: usize = 32 << 10;

/// Probes a site. Every exchange goes to the client's job, which must have none yet, and the crawl
/// is the one that [`Crawl::new`] would make of that job.
pub async fn probe(site: &Site, client: &SiteClient, scope: Scope) -> Crawl {
    client.limit_requests(BUDGET);
    let mut planner = CrawlPlanner::new(site, &format!("{:016x}", fastrand::u64(..)), scope.clone());
    let recorded = AtomicUsize::new(0);
    let mut queue = Queue::default();
    let mut running = FuturesUnordered::new();
    let mut arrived = HashMap::new();
    let mut planned = planner.plan();
    loop {
        queue.extend(planned);
        let round = planner.next_round();
        if round.is_empty() {
            let crawl = planner.finish();
            return if scope.includes(LinkRole::Mcp, &crawl) { with_tools(crawl, client).await } else { crawl };
        }
        while !round.iter().all(|request| arrived.contains_key(request)) {
            running.extend(queue.start().into_iter().map(|permit| fetch(client, permit, &recorded)));
            let mut document: Document = running.next().await.expect("a request of the round is on its way");
            planner.crawl().discard_if_absent(&mut document);
            queue.end(&document.exchange.request);
            arrived.insert(document.exchange.request.clone(), document);
        }
        let answers = round.iter().filter_map(|request| arrived.remove(request)).collect();
        (planner, planned) = blocking(move || {
            planner.read(answers);
            let planned = planner.plan();
            (planner, planned)
        })
        .await;
    }
}

/// Adds what the site's own tools show. They are used last, since a call depends on the answer before it.
async fn with_tools(mut crawl: Crawl, client: &SiteClient) -> Crawl {
    let servers = tools::servers(&crawl);
    if servers.is_empty() {
        return crawl;
    }
    let exchanges = read_catalog(&servers, &tools::catalog_queries(&crawl), client).await;
    blocking(move || {
        let first = crawl.documents().count();
        crawl.extend((first..).zip(exchanges).map(|(index, exchange)| Document::read(index, exchange)));
        crawl
    })
    .await
}

/// The requests that wait for their host to have room, the urgent ones first.
#[derive(Default)]
struct Queue {
    waiting: Vec<PlannedRequest>,
    in_flight: HashMap<String, usize>,
}

impl Queue {
    fn extend(&mut self, planned: Vec<PlannedRequest>) {
        self.waiting.extend(planned);
        self.waiting.sort_by_key(|request| !request.is_urgent);
    }

    fn start(&mut self) -> Vec<Permit> {
        let starting = self.waiting.extract_if(.., |planned| {
            let in_flight = self.in_flight.entry(host(planned.permit.request())).or_default();
            let has_room = *in_flight < IN_FLIGHT_PER_HOST;
            *in_flight += usize::from(has_room);
            has_room
        });
        starting.map(|planned| planned.permit).collect()
    }

    fn end(&mut self, request: &Request) {
        self.in_flight.entry(host(request)).and_modify(|in_flight| *in_flight -= 1);
    }
}

fn host(request: &Request) -> String {
    request.url.host_str().unwrap_or_default().to_owned()
}

async fn fetch(client: &SiteClient, permit: Permit, recorded: &AtomicUsize) -> Document {
    let exchange = client.send(permit).await;
    // Counted as it is recorded, since a heavy page is overtaken while it is parsed.
    let index = recorded.fetch_add(1, Ordering::Relaxed);
    let is_heavy = exchange
        .response()
        .is_some_and(|response| response.body.len() > HEAVY || response.body.starts_with(&[0x1f, 0x8b]));
    if is_heavy { blocking(move || Document::read(index, exchange)).await } else { Document::read(index, exchange) }
}
