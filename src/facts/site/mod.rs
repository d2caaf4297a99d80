//! Everything that the static checks ask of a site, read from its crawl. Each file reads one topic.

mod agents;
mod docs;
mod https;
mod identity;
mod llms_txt;
mod mcp;
mod offers;
mod payment;
mod policies;
mod price;
mod proven;
mod reputation;
mod robots;
mod sitemap;
mod way_in;

use itertools::Itertools;

pub use self::agents::{AgentAccess, AgentTrial};
pub use self::https::Https;
pub use self::llms_txt::{LlmsTxt, SUBSTANTIAL_LLMS_TXT};
pub use self::mcp::Mcp;
pub use self::payment::{LiveOffer, PaymentSign, UntriedCall};
pub use self::robots::{ROBOTS_AGENTS, RobotsRules};
use super::crawl::{Availability, Crawl, Document, Naming, Origin};
use super::fact::{Auditable, Candidate, MOST_CANDIDATES};
use super::links::{LinkRole, is_editorial};
use super::structure::page_kind::PageKind;
use super::{Basis, Cause, Fact, Passage, ProseClaim, Statement, Unknown};

/// The pages on which a site presents itself and what it sells.
const STOREFRONT: &[LinkRole] = &[LinkRole::Home, LinkRole::Landing, LinkRole::Pricing, LinkRole::Product];

/// How many answers are cited for something that is absent.
const MOST_CITED: usize = 6;

/// What a site shows. It holds no pages, so it is small enough to keep while sessions run.
#[derive(Clone, Debug, PartialEq)]
pub struct SiteFacts {
    /// What robots.txt forbids. It is absent when there is no file.
    pub robots: Fact<RobotsRules>,
    /// How requests that name an AI agent were treated.
    pub agents: Fact<AgentAccess>,
    /// llms.txt or llms-full.txt.
    pub llms_txt: Fact<LlmsTxt>,
    /// A sitemap or a sitemap index.
    pub sitemap: Fact,
    /// An offer with a price, published as data.
    pub priced_offer: Fact,
    /// Markup for a product or a service, with or without a price.
    pub product_markup: Fact,
    /// Such markup that does not parse.
    pub broken_markup: Fact,
    /// The price of something that the site sells, in its visible text.
    pub price: Fact,
    /// Documentation for developers.
    pub api_docs: Fact,
    /// A 402 answer with a readable offer.
    pub live_offer: Fact<LiveOffer>,
    /// The paid operations that were not called, or not with their examples. It is empty once there is a live offer.
    pub untried_calls: Vec<UntriedCall>,
    /// A lesser sign that a program can pay.
    pub payment_sign: Fact<PaymentSign>,
    /// An MCP server.
    pub mcp: Fact<Mcp>,
    /// A signup or a checkout that needs nobody's help.
    pub self_serve: Fact,
    /// An invitation to talk to sales.
    pub sales_contact: Fact,
    /// How the connection is protected.
    pub https: Fact<Https>,
    /// The seller's name.
    pub company: Fact,
    /// The seller's email address, phone number or postal address.
    pub contact: Fact,
    /// The terms of sale or use.
    pub terms: Fact,
    /// The privacy policy.
    pub privacy: Fact,
    /// The refund or cancellation policy.
    pub refunds: Fact,
    /// Rating markup, or a link to the site's profile on a review service.
    pub rating: Fact,
    /// A customer's praise.
    pub testimonial: Fact,
}

/// The facts that may rest on prose, each borrowed as `$borrow` says.
macro_rules! prose_facts {
    ($facts:ident, $($borrow:tt)+) => {
        [
            $($borrow)+ $facts.price as $($borrow)+ dyn Auditable,
            $($borrow)+ $facts.api_docs,
            $($borrow)+ $facts.payment_sign,
            $($borrow)+ $facts.mcp,
            $($borrow)+ $facts.self_serve,
            $($borrow)+ $facts.sales_contact,
            $($borrow)+ $facts.company,
            $($borrow)+ $facts.contact,
            $($borrow)+ $facts.terms,
            $($borrow)+ $facts.privacy,
            $($borrow)+ $facts.refunds,
            $($borrow)+ $facts.testimonial,
        ]
    };
}

impl SiteFacts {
    /// Reads a crawl.
    pub fn of(crawl: &Crawl) -> Self {
        Self {
            robots: robots::rules(crawl),
            agents: content(crawl, agents::access),
            llms_txt: content(crawl, llms_txt::file),
            sitemap: content(crawl, sitemap::file),
            priced_offer: content(crawl, offers::priced),
            product_markup: content(crawl, offers::markup),
            broken_markup: content(crawl, offers::broken),
            price: content(crawl, price::visible),
            api_docs: content(crawl, docs::for_developers),
            live_offer: content(crawl, payment::live_offer),
            untried_calls: payment::untried_calls(crawl),
            payment_sign: content(crawl, payment::sign),
            mcp: content(crawl, mcp::server),
            self_serve: content(crawl, way_in::self_serve),
            sales_contact: content(crawl, way_in::sales_contact),
            https: https::protection(crawl),
            company: content(crawl, identity::company),
            contact: content(crawl, identity::contact),
            terms: content(crawl, policies::terms),
            privacy: content(crawl, policies::privacy),
            refunds: content(crawl, policies::refunds),
            rating: content(crawl, reputation::rating),
            testimonial: content(crawl, reputation::testimonial),
        }
    }

    /// Every reading of prose that a fact rests on, or would rest on if a better one were struck.
    pub fn prose_claims(&self) -> Vec<&ProseClaim> {
        prose_facts!(self, &).into_iter().flat_map(Auditable::claims).collect()
    }

    /// The facts after an audit. `answer` says whether a claim is supported, or `None` if nobody was asked.
    pub fn audited(&self, answer: impl Fn(&ProseClaim) -> Option<bool>) -> Self {
        let mut facts = self.clone();
        for fact in prose_facts!(facts, &mut) {
            fact.audit(&answer);
        }
        facts
    }

    /// Whether a payment protocol showed itself, as against being mentioned.
    pub fn shows_payment_protocol(&self) -> bool {
        let is_protocols_own = |sign| matches!(sign, PaymentSign::CommerceProfile | PaymentSign::Declared);
        self.live_offer.found().is_some() || self.payment_sign.found().is_some_and(|sign| is_protocols_own(sign.value))
    }
}

/// Whether any answer so far has a priced offer.
pub(super) fn has_priced_offer(crawl: &Crawl) -> bool {
    offers::priced(crawl).found().is_some()
}

/// Reads something of the site's content, unless a browser could not get the homepage.
fn content<T>(crawl: &Crawl, read: fn(&Crawl) -> Fact<T>) -> Fact<T> {
    if crawl.is_open() { read(crawl) } else { Fact::Unknown(closed(crawl)) }
}

/// Why nothing is known of a site whose homepage could not be had.
pub(super) fn closed(crawl: &Crawl) -> Unknown {
    let cause = if crawl.homepage().is_some() { Cause::HomepageUnavailable } else { Cause::NotProbed };
    Unknown { cause, citation: crawl.homepage().map(Document::cite) }
}

fn unanswered<T>(document: &Document) -> Fact<T> {
    let cause = Cause::NoClearAnswer(document.exchange.request.url.clone());
    Fact::Unknown(Unknown { cause, citation: Some(document.cite()) })
}

fn not_requested<T>(url: &url::Url) -> Fact<T> {
    Fact::Unknown(Unknown { cause: Cause::NotRequested(url.clone()), citation: None })
}

/// Something that was not found. It is absent, unless what the site names for one of `roles` could not be read.
fn not_found<T>(crawl: &Crawl, roles: &[LinkRole], basis: Basis) -> Fact<T> {
    for (source, answer) in crawl.sources(roles).filter(|(source, _)| source.naming == Naming::Named) {
        let role = [source.role];
        match answer {
            // One product page that loads speaks for the others.
            _ if source.role == LinkRole::Product && crawl.own(&role).next().is_some() => {}
            Some(answer) if answer.availability == Availability::Unknown => return unanswered(answer),
            Some(_) => {}
            // Only the first few links of a kind are followed, and endpoints only until one has answered.
            None if source.origin != Origin::Convention && crawl.answers(&role).next().is_some() => {}
            None => return not_requested(&source.request.url),
        }
    }
    let tried = crawl.answers(roles).unique_by(|answer| answer.index).take(MOST_CITED);
    Fact::absent(basis, tried.map(Document::cite))
}

/// The pages and files in which a site speaks of itself, and not in an article of what others do.
fn own_account(crawl: &Crawl) -> impl Iterator<Item = &Document> {
    let is_docs = |page: &Document| {
        crawl.own(&[LinkRole::Docs]).any(|docs| docs.index == page.index) && !is_editorial(page.url())
    };
    crawl.guides().filter(move |page| is_docs(page) || PageKind::of(page) != PageKind::Article)
}

/// A candidate for each document in which `read` finds data.
fn in_data<'a, T: Clone>(
    value: T,
    documents: impl Iterator<Item = &'a Document>,
    read: impl Fn(&'a Document) -> Option<String>,
) -> impl Iterator<Item = Candidate<T>> {
    let distinct = documents.unique_by(|document| document.index);
    distinct.filter_map(move |document| {
        let quotation = read(document)?;
        Some(Candidate::protocol(value.clone(), document.cite().quoting(quotation)))
    })
}

/// A candidate for each of the first passages that `read` finds in each document.
fn in_prose<'a, T: Clone, Passages: IntoIterator<Item = Passage>>(
    value: T,
    statement: Statement,
    documents: impl Iterator<Item = &'a Document>,
    read: impl Fn(&'a Document) -> Passages,
) -> impl Iterator<Item = Candidate<T>> {
    documents.unique_by(|document| document.index).flat_map(move |document| {
        let value = value.clone();
        let passages = read(document).into_iter().take(MOST_CANDIDATES);
        passages.map(move |passage| Candidate::prose(value.clone(), document.cite(), statement, passage))
    })
}
