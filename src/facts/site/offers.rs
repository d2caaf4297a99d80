//! Offers that are published as data.

use super::{in_data, not_found};
use crate::facts::catalog::{broken_markup, is_for_sale};
use crate::facts::crawl::{Availability, Crawl};
use crate::facts::fact::Candidate;
use crate::facts::links::LinkRole;
use crate::facts::{Basis, Cause, Fact, Unknown, tools};

const SOURCES: &[LinkRole] = &[
    LinkRole::Home,
    LinkRole::Landing,
    LinkRole::Pricing,
    LinkRole::Product,
    LinkRole::Catalog,
    LinkRole::OpenApi,
    LinkRole::Listing,
    LinkRole::Docs,
    LinkRole::Service,
    LinkRole::About,
    LinkRole::Reviews,
];

pub fn priced(crawl: &Crawl) -> Fact {
    let offers = in_data((), crawl.own(SOURCES), |document| document.offer.clone());
    let behind_tools = tools::answers(crawl).filter(|(call, _)| !tools::is_listing(call));
    let behind_tools = behind_tools.filter_map(|(call, output)| Some(call.cite().quoting(output?.price()?)));
    Fact::best_of(offers.chain(behind_tools.map(|citation| Candidate::protocol((), citation))), || {
        unread_catalog(crawl)
            .unwrap_or_else(|| not_found(crawl, &[LinkRole::Catalog, LinkRole::Product], Basis::Protocol))
    })
}

/// A catalogue that the site's tools may hold is unknown if they did not answer, or would not take our profile.
fn unread_catalog(crawl: &Crawl) -> Option<Fact> {
    tools::answers(crawl).find_map(|(call, output)| {
        let cause = match output.and_then(|output| output.profile_error()) {
            Some(_) => Cause::AgentProfileRefused,
            None if call.availability == Availability::Unknown => Cause::NoClearAnswer(call.url().clone()),
            None => return None,
        };
        Some(Fact::Unknown(Unknown { cause, citation: Some(call.cite()) }))
    })
}

pub fn broken(crawl: &Crawl) -> Fact {
    let scripts = in_data((), crawl.own(SOURCES), |document| broken_markup(document.page()?));
    Fact::best_of(scripts, || Fact::absent(Basis::Protocol, []))
}

pub fn markup(crawl: &Crawl) -> Fact {
    let items = in_data((), crawl.own(SOURCES), |document| {
        let item = document.items().iter().find(|item| is_for_sale(item))?;
        Some(item.describe(item.get(&["name"]).unwrap_or("no name")))
    });
    Fact::best_of(items, || not_found(crawl, &[LinkRole::Product], Basis::Protocol))
}
