//! What the probes found that a session can use.

use std::sync::Arc;

use futures::future::{BoxFuture, Shared};
use itertools::Itertools;
use url::Url;

use crate::facts::links::LinkRole;
use crate::facts::prose::allowance::Allowance;
use crate::facts::tools::{self, ToolServer};
use crate::facts::{Citation, Crawl, SiteFacts};
use crate::record::{Method, Request};

/// It is known once the probes are done, and only a step that needs it waits for them.
pub type PendingLeads<'a> = Shared<BoxFuture<'a, Arc<ProbeLeads>>>;

/// The addresses that the probes found. It holds no pages.
#[derive(Debug, Default)]
pub struct ProbeLeads {
    /// The operations that the site declares as paid, to which an empty POST may go.
    pub(super) post_targets: Vec<Url>,
    /// The first such operation in the site's documents, even if no POST may go to it now.
    pub(super) paid_post: Option<Url>,
    /// The address whose plain GET would draw on the free allowance.
    pub(super) allowance: Option<Url>,
    pub(super) tool_servers: Vec<ToolServer>,
    /// The request that was answered with a payment challenge.
    pub(super) live_offer: Option<(Method, Url)>,
    /// The site's pages that show a price or a product.
    pub(super) offer_pages: Vec<Url>,
    /// Its files for programs: llms.txt and API descriptions.
    pub(super) agent_files: Vec<Url>,
    pub(super) shows_payment_protocol: bool,
}

impl ProbeLeads {
    /// Reads a crawl and its facts.
    pub fn of(crawl: &Crawl, facts: &SiteFacts) -> Self {
        let cited = |citation: &Citation| crawl.own_answers().find(|answer| Some(answer.index) == citation.exchange);
        let live_offer = facts.live_offer.found().and_then(|found| cited(&found.citation));
        let priced = facts.price.found().and_then(|found| cited(&found.citation));
        let offer_pages = priced.into_iter().chain(crawl.pricing_page()).chain(crawl.own(&[LinkRole::Product]));
        let agent_files = crawl.own(&[LinkRole::Guide, LinkRole::OpenApi]);
        let free_call = Allowance::find(crawl).and_then(|allowance| allowance.call.ok()).map(|call| call.request);
        let is_plain_get = |request: &Request| {
            request.method == Method::Get && request.headers.0.iter().all(|(name, _)| name == "accept")
        };
        Self {
            post_targets: crawl.post_targets(),
            paid_post: crawl.paid_posts().into_iter().next(),
            allowance: free_call.filter(is_plain_get).map(|request| request.url),
            tool_servers: tools::servers(crawl),
            live_offer: live_offer.map(|answer| (answer.exchange.request.method, answer.url().clone())),
            offer_pages: offer_pages.map(|page| page.url().clone()).unique().take(3).collect(),
            agent_files: agent_files.map(|file| file.url().clone()).unique().take(3).collect(),
            shows_payment_protocol: facts.shows_payment_protocol(),
        }
    }
}
