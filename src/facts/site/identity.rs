//! Who the seller is, and how to reach them.

use super::{STOREFRONT, in_data, in_prose, not_found};
use crate::facts::crawl::{Crawl, Document};
use crate::facts::links::LinkRole;
use crate::facts::prose::identity::{Brands, IdentityReader, Voice};
use crate::facts::{Basis, Fact, Statement};

const COMPANY: Statement = Statement {
    kind: "company_name",
    text: "This names the company that runs the site, and not a customer, a supplier or a maker.",
};

const CONTACT: Statement = Statement {
    kind: "contact",
    text: "This gives an email address, phone number or postal address of the site's owner.",
};

/// Where the seller is looked for, the likeliest places first.
const SOURCES: [(&[LinkRole], Voice); 4] = [
    (&[LinkRole::About, LinkRole::Legal], Voice::Own),
    (STOREFRONT, Voice::Mixed),
    (&[LinkRole::Terms], Voice::Own),
    (&[LinkRole::Privacy, LinkRole::Refund, LinkRole::Guide, LinkRole::Docs, LinkRole::OpenApi], Voice::Mixed),
];

pub fn company(crawl: &Crawl) -> Fact {
    let brands = &Brands::of(crawl);
    let marked = in_data((), pages(crawl), |document| reader(document, brands, Voice::Mixed).marked_company());
    let written = SOURCES.into_iter().flat_map(|(roles, voice)| {
        in_prose((), COMPANY, crawl.own(roles), move |document| reader(document, brands, voice).companies())
    });
    Fact::best_of(marked.chain(written), || missing(crawl))
}

pub fn contact(crawl: &Crawl) -> Fact {
    let brands = &Brands::of(crawl);
    let marked = in_data((), pages(crawl), |document| reader(document, brands, Voice::Mixed).marked_contact());
    let written = in_prose((), CONTACT, pages(crawl), |document| reader(document, brands, Voice::Mixed).contacts());
    Fact::best_of(marked.chain(written), || missing(crawl))
}

fn pages(crawl: &Crawl) -> impl Iterator<Item = &Document> {
    SOURCES.into_iter().flat_map(|(roles, _)| crawl.own(roles))
}

fn reader<'a>(document: &'a Document, brands: &'a Brands, voice: Voice) -> IdentityReader<'a> {
    IdentityReader { document, brands, voice }
}

fn missing(crawl: &Crawl) -> Fact {
    not_found(crawl, &[LinkRole::About], Basis::Heuristic)
}
