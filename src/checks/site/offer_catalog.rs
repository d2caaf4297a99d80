//! `offer_catalog`: is the offer published as data?

use super::{CLOSED, SiteCheck, UNKNOWN, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::catalog::is_for_sale;
use crate::facts::links::Role;

pub const CHECK: SiteCheck = Check {
    id: "offer_catalog",
    why: "An agent compares offers best when they are data. Full points for a priced offer in JSON-LD, \
        microdata, a catalog manifest, a product feed, an OpenAPI document or an x402 listing, on the site's \
        own hosts. Half for product or service markup with no price.",
    findings: &[&PRICED, &UNPRICED, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static PRICED: Finding = Finding { slug: "catalog-priced", meaning: "A priced offer is published as data.", fix: "" };

static UNPRICED: Finding = Finding {
    slug: "catalog-unpriced",
    meaning: "Products or services are marked up without a price.",
    fix: "Add an `offers` object with `price` and `priceCurrency` to the markup.",
};

static MISSING: Finding = Finding {
    slug: "catalog-missing",
    meaning: "No offer is published as data.",
    fix: "Add schema.org Product and Offer markup, or state prices in your OpenAPI document with \
        `x-payment-info`.",
};

const SOURCES: &[Role] = &[
    Role::Home,
    Role::Landing,
    Role::Pricing,
    Role::Product,
    Role::Catalog,
    Role::OpenApi,
    Role::Listing,
    Role::Docs,
    Role::Service,
    Role::About,
    Role::Reviews,
];

fn judge(crawl: &Crawl) -> Outcome {
    if let Some(source) = first(crawl.own(SOURCES), |document| document.offer.clone()) {
        return PRICED.full("A priced offer is published as data.").citing([source]);
    }
    let unpriced = first(crawl.own(SOURCES), |document| {
        let item = document.items().iter().find(|item| is_for_sale(item))?;
        Some(item.describe(item.get(&["name"]).unwrap_or("no name")))
    });
    match unpriced {
        Some(source) => UNPRICED.share(0.5, "A product or service is marked up, but with no price.").citing([source]),
        None => nothing(
            crawl,
            &[Role::Catalog, Role::Product],
            &MISSING,
            "No page, manifest, feed or API description that was read gives an offer as data.",
        ),
    }
}
