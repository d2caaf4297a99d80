//! The calls that look for a payment challenge.

use std::ops::ControlFlow;

use itertools::Itertools;
use url::Url;

use crate::facts::crawl::{Availability, Crawl, Document, Naming, PaidCall};
use crate::facts::links::LinkRole;
use crate::facts::operation::get_json;
use crate::policy::Permit;

const MOST_PAID_CALLS: usize = 8;
/// How many addresses of each less likely kind are read.
const MOST_OTHER_READS: usize = 3;
/// One live offer is enough, so only this many reads wait for an answer at a time.
const READS_AT_ONCE: usize = 3;

/// The next calls to make: a few reads, and at most one POST. Every earlier call has been answered.
pub fn next_calls(crawl: &Crawl) -> Vec<Permit> {
    if crawl.own_answers().any(|answer| answer.live_offer.is_some()) {
        return Vec::new();
    }
    let paid_calls = crawl.paid_calls();
    let usable = || paid_calls.iter().filter(|call| call.takes_get() || call.takes_empty_post()).take(MOST_PAID_CALLS);
    // Some paywalls show a browser a page, and a program their terms.
    let paywalled = crawl.own_answers().filter(|page| is_challenge(page) && page.exchange.request.headers.is_empty());
    let paywalled = paywalled.take(MOST_OTHER_READS).map(|page| page.url().clone());
    let likely =
        unread(crawl, paywalled.chain(usable().filter(|call| call.takes_get()).map(|call| call.url().clone())));
    if !likely.is_empty() {
        return likely;
    }
    // The calls are ranked anew as documents arrive, so any of them may be the one that ended the POSTs.
    let has_ended = crawl.answers(&[LinkRole::Endpoint]).any(ends_posts);
    let posted =
        crawl.answers(&[LinkRole::Endpoint]).filter(|answer| answer.exchange.request.body.as_deref() == Some("{}"));
    let may_begin_another = posted.count() < MOST_PAID_CALLS;
    let post = usable().try_for_each(|call| next_post(crawl, call, may_begin_another)).break_value();
    post.filter(|_| !has_ended).map_or_else(|| unread(crawl, other_reads(crawl)), |post| vec![post])
}

fn unread(crawl: &Crawl, addresses: impl Iterator<Item = Url>) -> Vec<Permit> {
    let reads = addresses.unique().map(|url| Permit::get(url).accept("application/json"));
    reads.filter(|permit| crawl.answer_to(permit.request()).is_none()).take(READS_AT_ONCE).collect()
}

/// Breaks with the POST that an operation is due: first `{}`, and then its example.
fn next_post(crawl: &Crawl, call: &PaidCall, may_begin: bool) -> ControlFlow<Permit> {
    // Paywalls are per method, and a listing may not say which.
    let turned_down_get = |answer: &Document| {
        answer.status() == Some(405)
            || call.is_listed() && answer.status().is_some() && answer.availability == Availability::Absent
    };
    let is_post =
        call.method().is_some() || crawl.answer_to(&get_json(call.url())).map_or(call.is_listed(), turned_down_get);
    let due = Permit::empty_call(call).filter(|_| is_post).and_then(|empty| match crawl.answer_to(empty.request()) {
        None => may_begin.then_some(empty),
        Some(answer) => Permit::example_call(call).filter(|_| answer.asks_for_a_body()),
    });
    due.filter(|permit| crawl.answer_to(permit.request()).is_none())
        .map_or(ControlFlow::Continue(()), ControlFlow::Break)
}

/// Whether a POST met a challenge, worked, or may have worked.
fn ends_posts(answer: &Document) -> bool {
    let Some(body) = &answer.exchange.request.body else { return false };
    match answer.status() {
        _ if body == "{}" && answer.availability == Availability::Absent => false,
        Some(200..=303 | 402 | 504) => true,
        Some(500..) => body != "{}",
        Some(_) => false,
        None => answer.availability != Availability::Absent,
    }
}

fn is_challenge(answer: &Document) -> bool {
    answer.status() == Some(402) && answer.availability == Availability::Refused
}

/// Documented reads of no stated cost, and on a site that says that it takes x402, pages that nothing else explains.
fn other_reads(crawl: &Crawl) -> impl Iterator<Item = Url> {
    let is_new = |url: &Url| crawl.get(url).is_none();
    let claims_payment = crawl.guides().any(|document| document.payment_claim.is_some());
    let linked = crawl.sources(&[LinkRole::Endpoint]).filter(move |(source, _)| match source.naming {
        Naming::Named => source.request.body.is_none(),
        Naming::Hinted => claims_payment && is_new(&source.request.url),
        Naming::Guessed => false,
    });
    let linked = linked.map(|(source, _)| source).sorted_by_key(|source| source.naming).take(MOST_OTHER_READS);
    crawl.unpriced_reads().filter(is_new).take(MOST_OTHER_READS).chain(linked.map(|source| source.request.url.clone()))
}
