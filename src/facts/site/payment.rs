//! Whether a program can pay.

use super::{in_data, in_prose, not_found, own_account};
use crate::facts::crawl::{Availability, Crawl, Document, PaidCall, Restriction};
use crate::facts::document::Content;
use crate::facts::fact::Candidate;
use crate::facts::links::LinkRole;
use crate::facts::{Basis, Fact, Statement, tools};
use crate::formats::commerce::protocol;
use crate::formats::excerpt;
use crate::formats::mcp_tools::SiteTool;

const ACCEPTS: Statement =
    Statement { kind: "machine_payment", text: "This says that the site itself takes payment by x402 or MPP today." };

/// A sign that a program can pay, short of a live offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaymentSign {
    /// A 402 answer with no offer that can be read.
    BareChallenge,
    /// A valid UCP or ACP discovery file.
    CommerceProfile,
    /// A listing, an API description or a tool declares a paid operation.
    Declared,
    /// Prose says that x402 or MPP is accepted.
    Mentioned,
}

/// A 402 answer with terms that a program can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveOffer {
    /// Whether every offer in it is on a test network, where no real money moves.
    pub is_test_only: bool,
}

/// A paid operation that the probes held back from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UntriedCall {
    /// Its method and path.
    pub call: String,
    /// Whether it was sent `{}`, though not its example.
    pub got_empty_body: bool,
    /// What held it back, or `None` if the probes had stopped before its turn.
    pub restriction: Option<Restriction>,
}

pub fn live_offer(crawl: &Crawl) -> Fact<LiveOffer> {
    let offers = crawl.own_answers().filter_map(|answer| {
        let citation = answer.cite().quoting(answer.live_offer.clone()?);
        Some((LiveOffer { is_test_only: answer.challenge.as_ref()?.is_test_only() }, citation))
    });
    match offers.min_by_key(|(offer, _)| offer.is_test_only) {
        Some((offer, citation)) => Fact::by_protocol(offer, citation),
        None => not_found(crawl, &[LinkRole::Endpoint], Basis::Protocol),
    }
}

pub fn untried_calls(crawl: &Crawl) -> Vec<UntriedCall> {
    if crawl.own_answers().any(|answer| answer.live_offer.is_some()) {
        return Vec::new();
    }
    let untried = |call: PaidCall| {
        let answer = crawl.answers(&[LinkRole::Endpoint]).find(|answer| answer.exchange.request.url == *call.url());
        let lacks_example = call.restriction().is_some() && answer.is_some_and(Document::asks_for_a_body);
        let method = call.method().map_or(String::new(), |method| format!("{method} "));
        let name = excerpt(&format!("{method}{}", call.url().path()));
        let untried = UntriedCall { call: name, got_empty_body: lacks_example, restriction: call.restriction() };
        (answer.is_none() || lacks_example).then_some(untried)
    };
    crawl.paid_calls().into_iter().filter_map(untried).collect()
}

pub fn sign(crawl: &Crawl) -> Fact<PaymentSign> {
    let challenges = crawl
        .own_answers()
        .filter(|answer| answer.challenge.is_some() && answer.availability == Availability::Refused)
        .map(|answer| Candidate::protocol(PaymentSign::BareChallenge, answer.cite()));
    let profiles = in_data(PaymentSign::CommerceProfile, crawl.own(&[LinkRole::Commerce]), |file| {
        Some(format!("a valid {} profile", protocol(file.json()?)?))
    });
    let listings = in_data(PaymentSign::Declared, crawl.own(&[LinkRole::Listing]), |listing| {
        listing.json().and(listing.operations.first()).map(|call| call.url.to_string())
    });
    let extensions = in_data(PaymentSign::Declared, crawl.own(&[LinkRole::OpenApi]), |file| match &file.content {
        Content::Api(api) => api.marked_as_paid.clone(),
        _ => None,
    });
    let paid_tools = tools::answers(crawl).filter(|(call, _)| tools::is_listing(call)).filter_map(|(call, output)| {
        let tool = SiteTool::listed(&output?.value).find(tools::is_paid)?;
        Some(Candidate::protocol(
            PaymentSign::Declared,
            call.cite().quoting(excerpt(&format!("{}: {}", tool.name, tool.description))),
        ))
    });
    let mentions = in_prose(PaymentSign::Mentioned, ACCEPTS, own_account(crawl), |document| {
        document.payment_claim.as_ref().map(|at| document.text.passage(at))
    });
    let signs = challenges.chain(profiles).chain(listings).chain(extensions).chain(paid_tools).chain(mentions);
    Fact::best_of(signs, || not_found(crawl, &[LinkRole::Listing, LinkRole::Commerce], Basis::Protocol))
}
