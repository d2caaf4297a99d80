//! Sends the requests that a site's signposts call for, each as soon as it is known.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};

use crate::facts::Crawl;
use crate::facts::crawl::Document;
use crate::limits::IN_FLIGHT_PER_HOST;
use crate::record::{Request, Site};
use crate::web::SiteClient;

/// The most requests that one site is sent, redirects and retries included.
const BUDGET: usize = 100;
/// A larger body is parsed away from the async runtime.
const HEAVY: usize = 32 << 10;

/// Probes a site. Every exchange goes to the client's job, which must have none yet, and the crawl
/// is the one that [`Crawl::new`] would make of that job.
pub async fn probe(site: &Site, client: &SiteClient) -> Crawl {
    client.limit_requests(BUDGET);
    let mut crawl = Crawl::begin(site, &format!("{:016x}", fastrand::u64(..)));
    let (mut asked, mut busy) = (HashSet::new(), HashMap::<String, usize>::new());
    let recorded = AtomicUsize::new(0);
    let (mut running, mut arrived) = (FuturesUnordered::new(), Vec::new());
    let host = |request: &Request| request.url.host_str().unwrap_or_default().to_owned();
    loop {
        let mut has_backlog = false;
        for request in crawl.wanted() {
            if asked.contains(request) {
                continue;
            }
            let busy = busy.entry(host(request)).or_default();
            if *busy < IN_FLIGHT_PER_HOST && client.requests_sent() + running.len() < BUDGET {
                *busy += 1;
                asked.insert(request.clone());
                running.push(fetch(client, request.clone(), &recorded));
            } else {
                has_backlog = true;
            }
        }
        let Some(first) = running.next().await else { break };
        for document in std::iter::successors(Some(first), |_| running.next().now_or_never().flatten()) {
            busy.entry(host(&document.exchange.request)).and_modify(|busy| *busy -= 1);
            arrived.push(document);
        }
        // A 404 has no signposts, so the leads are not worked out again for it while others wait to be sent.
        if !has_backlog || arrived.iter().any(|document| document.status() != Some(404)) {
            crawl.extend(arrived.drain(..));
        }
    }
    if !arrived.is_empty() {
        crawl.extend(arrived);
    }
    crawl
}

async fn fetch(client: &SiteClient, request: Request, recorded: &AtomicUsize) -> Document {
    let exchange = client.fetch(request).await;
    // Counted as it is recorded, since a heavy page is overtaken while it is parsed.
    let index = recorded.fetch_add(1, Ordering::Relaxed);
    let is_heavy = exchange
        .response()
        .is_some_and(|response| response.body.len() > HEAVY || response.body.starts_with(&[0x1f, 0x8b]));
    if !is_heavy {
        return Document::read(index, exchange);
    }
    let parsed = tokio::task::spawn_blocking(move || Document::read(index, exchange)).await;
    parsed.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
