//! Whether a program can pay.

use super::{in_data, in_prose, not_found};
use crate::facts::crawl::{Availability, Crawl};
use crate::facts::fact::Candidate;
use crate::facts::links::Role;
use crate::facts::{Basis, Fact, Statement};
use crate::formats::commerce::protocol;

const ACCEPTS: Statement =
    Statement { kind: "machine_payment", text: "This says that the site itself takes payment by x402 or MPP today." };

/// A sign that a program can pay, short of a live offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaymentSign {
    /// A 402 answer with no offer that can be read.
    BareChallenge,
    /// A valid UCP or ACP discovery file.
    CommerceProfile,
    /// A listing or an API description declares a paid operation.
    Declared,
    /// Prose says that x402 or MPP is accepted.
    Mentioned,
}

pub fn live_offer(crawl: &Crawl) -> Fact {
    let offers = in_data((), crawl.own_answers(), |answer| answer.live_offer.clone());
    Fact::best_of(offers, || not_found(crawl, &[Role::Endpoint], Basis::Protocol))
}

pub fn sign(crawl: &Crawl) -> Fact<PaymentSign> {
    let challenges = crawl
        .own_answers()
        .filter(|answer| answer.challenge.is_some() && answer.availability == Availability::Refused)
        .map(|answer| Candidate::protocol(PaymentSign::BareChallenge, answer.cite()));
    let profiles = in_data(PaymentSign::CommerceProfile, crawl.own(&[Role::Commerce]), |file| {
        Some(format!("a valid {} profile", protocol(file.json()?)?))
    });
    let listings = in_data(PaymentSign::Declared, crawl.own(&[Role::Listing]), |listing| {
        listing.json().and(listing.operations.first()).map(|call| call.url.to_string())
    });
    let mentions = in_prose(PaymentSign::Mentioned, ACCEPTS, crawl.guides(), |document| {
        document.payment_claim.as_ref().map(|at| document.text.passage(at))
    });
    let signs = challenges.chain(profiles).chain(listings).chain(mentions);
    Fact::best_of(signs, || not_found(crawl, &[Role::Listing, Role::Commerce], Basis::Protocol))
}
