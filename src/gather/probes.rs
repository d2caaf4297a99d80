//! Sends the requests that a site's signposts call for, each as soon as it is known.

use std::collections::{HashMap, HashSet};

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};

use crate::formats::Crawl;
use crate::formats::crawl::Document;
use crate::limits::IN_FLIGHT_PER_HOST;
use crate::record::{Request, Site};
use crate::web::Visitor;

/// The most requests that one site is sent, redirects and retries included.
const BUDGET: usize = 100;
/// A larger body is parsed away from the async runtime.
const HEAVY: usize = 32 << 10;

/// Probes a site. Every exchange goes to the visitor's job.
pub async fn probe(site: &Site, visitor: &Visitor) {
    visitor.limit_requests(BUDGET);
    let mut crawl = Crawl::begin(site, &format!("{:016x}", fastrand::u64(..)));
    let (mut asked, mut busy) = (HashSet::new(), HashMap::<String, usize>::new());
    let mut running = FuturesUnordered::new();
    let host = |request: &Request| request.url.host_str().unwrap_or_default().to_owned();
    loop {
        for request in crawl.wanted() {
            let busy = busy.entry(host(request)).or_default();
            let affordable = visitor.requests_sent() + running.len() < BUDGET;
            if *busy < IN_FLIGHT_PER_HOST && affordable && asked.insert(request.clone()) {
                *busy += 1;
                running.push(fetch(visitor, request.clone()));
            }
        }
        let Some(first) = running.next().await else { return };
        let mut arrived = vec![first];
        arrived.extend(std::iter::from_fn(|| running.next().now_or_never().flatten()));
        for document in &arrived {
            busy.entry(host(&document.exchange.request)).and_modify(|busy| *busy -= 1);
        }
        crawl.extend(arrived);
    }
}

async fn fetch(visitor: &Visitor, request: Request) -> Document {
    let exchange = visitor.fetch(request).await;
    let is_heavy = exchange
        .response()
        .is_some_and(|response| response.body.len() > HEAVY || response.body.starts_with(&[0x1f, 0x8b]));
    if !is_heavy {
        return Document::read(exchange);
    }
    let parsed = tokio::task::spawn_blocking(|| Document::read(exchange)).await;
    parsed.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
