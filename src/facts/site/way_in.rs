//! How someone becomes a customer.

use super::{STOREFRONT, in_data, in_prose};
use crate::facts::crawl::{Crawl, Document};
use crate::facts::links::LinkRole;
use crate::facts::prose::signup;
use crate::facts::structure::controls;
use crate::facts::{Basis, Fact, Statement};
use crate::formats::commerce::protocol;

const SELF_SERVE: Statement = Statement {
    kind: "self_serve",
    text: "This lets a customer open an account or buy without talking to anyone. A newsletter does not count.",
};

const SALES: Statement = Statement {
    kind: "sales_contact",
    text: "This invites a buyer to talk to sales, or to ask for a demo or a quote.",
};

fn pages(crawl: &Crawl) -> impl Iterator<Item = &Document> {
    crawl.own(STOREFRONT).chain(crawl.guides()).chain(crawl.own(&[LinkRole::Signup]))
}

pub fn self_serve(crawl: &Crawl) -> Fact {
    let profiles =
        in_data((), crawl.own(&[LinkRole::Commerce]), |file| Some(format!("checkout by {}", protocol(file.json()?)?)));
    let purchases = in_prose((), SELF_SERVE, pages(crawl), |page| controls::buying(page));
    let carts = in_prose((), SELF_SERVE, pages(crawl), |page| controls::cart_links(page));
    let signups = in_prose((), SELF_SERVE, pages(crawl), |page| signup::controls(crawl, page));
    let forms = in_prose((), SELF_SERVE, pages(crawl), signup::form);
    let invitations = in_prose((), SELF_SERVE, pages(crawl), signup::invitations);
    Fact::best_of(profiles.chain(purchases).chain(signups).chain(carts).chain(forms).chain(invitations), || {
        no_sign(crawl)
    })
}

pub fn sales_contact(crawl: &Crawl) -> Fact {
    Fact::best_of(in_prose((), SALES, pages(crawl), signup::sales_contacts), || no_sign(crawl))
}

fn no_sign(crawl: &Crawl) -> Fact {
    super::not_found(crawl, &[LinkRole::Home, LinkRole::Pricing, LinkRole::Product], Basis::Heuristic)
}
