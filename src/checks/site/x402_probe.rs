//! `x402_probe`: can an agent pay over HTTP?

use super::{CLOSED, SiteCheck, UNKNOWN, cite, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::Availability;
use crate::facts::links::Role;
use crate::formats::commerce::protocol;

pub const CHECK: SiteCheck = Check {
    id: "x402_probe",
    why: "A 402 with an offer lets an agent pay with no account and no checkout page. Full points for a live \
        402 with a readable x402 or MPP offer on the site's own hosts. Half for a 402 without one, for x402 \
        or MPP that is documented but could not be elicited, or for a valid UCP or ACP discovery file.",
    findings: &[&LIVE, &UNREADABLE, &COMMERCE, &DOCUMENTED, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static LIVE: Finding = Finding { slug: "x402-live", meaning: "An endpoint answered 402 with an offer.", fix: "" };

static UNREADABLE: Finding = Finding {
    slug: "402-without-offer",
    meaning: "An endpoint answered 402, but with no x402 or MPP offer.",
    fix: "Send the terms in a `PAYMENT-REQUIRED` header, with scheme, network, amount and payTo in each offer.",
};

static COMMERCE: Finding = Finding {
    slug: "commerce-protocol-only",
    meaning: "The site publishes a UCP or ACP profile, but no endpoint answered 402.",
    fix: "Put an x402 or MPP paywall on something that can be bought in one call.",
};

static DOCUMENTED: Finding = Finding {
    slug: "x402-documented-only",
    meaning: "The site says that it takes x402 or MPP, but no endpoint answered 402.",
    fix: "Name a paid operation in llms.txt or OpenAPI, and answer 402 before checking credentials or the \
        body.",
};

static MISSING: Finding = Finding {
    slug: "no-machine-payment",
    meaning: "No way for a program to pay was found.",
    fix: "Put an x402 or MPP paywall on an endpoint, and list it in llms.txt and /.well-known/x402.",
};

fn judge(crawl: &Crawl) -> Outcome {
    if let Some(source) = first(crawl.own_answers(), |answer| answer.live_offer.clone()) {
        return LIVE.full("An endpoint asks for payment in terms that an agent can meet.").citing([source]);
    }
    if let Some(answer) =
        crawl.own_answers().find(|answer| answer.challenge.is_some() && answer.availability == Availability::Refused)
    {
        return UNREADABLE.share(0.5, "An endpoint answered 402 with no readable offer.").citing([cite(answer)]);
    }
    if let Some(source) =
        first(crawl.own(&[Role::Commerce]), |file| Some(format!("a valid {} profile", protocol(file.json()?)?)))
    {
        return COMMERCE.share(0.5, "The site has a commerce profile for agents, but no live 402.").citing([source]);
    }
    let claim = first(crawl.guides(), |document| document.payment_claim.as_ref().map(|at| document.text.quote(at)));
    let listing = || {
        first(crawl.own(&[Role::Listing]), |listing| {
            listing.json().and(listing.operations.first()).map(|call| call.url.to_string())
        })
    };
    match claim.or_else(listing) {
        Some(source) => DOCUMENTED
            .share(0.5, "Machine payment is documented, but no call elicited it.")
            .citing([source])
            .citing(crawl.answers(&[Role::Endpoint]).take(4).map(cite)),
        None => nothing(
            crawl,
            &[Role::Endpoint, Role::Listing, Role::Commerce],
            &MISSING,
            "No endpoint answered 402, and no payment protocol is documented.",
        ),
    }
}
