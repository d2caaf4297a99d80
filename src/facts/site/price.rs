//! A price in the text that the server sends.

use itertools::Itertools;

use super::{in_prose, not_found};
use crate::facts::crawl::Crawl;
use crate::facts::links::LinkRole;
use crate::facts::structure::prices::ranked;
use crate::facts::{Basis, Fact, Statement};

const PRICE: Statement = Statement {
    kind: "price",
    text: "This is the price of something that the site sells, and not a fee, a threshold, a sample or a sum in an article.",
};

pub fn visible(crawl: &Crawl) -> Fact {
    let on_pricing_pages = in_prose((), PRICE, crawl.own(&[LinkRole::Pricing]), |page| ranked(page, true));
    // The page of one product says best what an amount is the price of.
    let pages =
        crawl.own(&[LinkRole::Home, LinkRole::Landing, LinkRole::Product]).sorted_by_key(|page| page.offer.is_none());
    let elsewhere = in_prose((), PRICE, pages, |page| ranked(page, false));
    let otherwise = || not_found(crawl, &[LinkRole::Pricing, LinkRole::Product, LinkRole::Home], Basis::Heuristic);
    Fact::best_of(on_pricing_pages.chain(elsewhere), otherwise)
}
