//! Offers that are published as data.

use super::{in_data, not_found};
use crate::facts::catalog::is_for_sale;
use crate::facts::crawl::Crawl;
use crate::facts::links::Role;
use crate::facts::{Basis, Fact};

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

pub fn priced(crawl: &Crawl) -> Fact {
    let offers = in_data((), crawl.own(SOURCES), |document| document.offer.clone());
    Fact::best_of(offers, || not_found(crawl, &[Role::Catalog, Role::Product], Basis::Protocol))
}

pub fn markup(crawl: &Crawl) -> Fact {
    let items = in_data((), crawl.own(SOURCES), |document| {
        let item = document.items().iter().find(|item| is_for_sale(item))?;
        Some(item.describe(item.get(&["name"]).unwrap_or("no name")))
    });
    Fact::best_of(items, || not_found(crawl, &[Role::Product], Basis::Protocol))
}
