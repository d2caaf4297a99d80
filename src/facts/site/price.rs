//! A price in the text that the server sends.

use std::ops::Range;

use itertools::Itertools;

use super::{STOREFRONT, in_prose, not_found};
use crate::facts::crawl::{Crawl, Document};
use crate::facts::links::Role;
use crate::facts::prose::price::prices;
use crate::facts::{Basis, Fact, Passage, Statement};

const PRICE: Statement = Statement {
    kind: "price",
    text: "This is the price of something that the site sells, and not a fee, a threshold, a sample or a sum in an article.",
};

pub fn visible(crawl: &Crawl) -> Fact {
    let pages = crawl.own(&[Role::Pricing]).chain(crawl.own(STOREFRONT));
    let otherwise = || not_found(crawl, &[Role::Pricing, Role::Product, Role::Home], Basis::Heuristic);
    Fact::best_of(in_prose((), PRICE, pages, ranked), otherwise)
}

fn ranked(document: &Document) -> impl Iterator<Item = Passage> {
    let text = &document.text;
    // "$1" in a code sample is a variable.
    let is_variable = |at: &Range<usize>| at.len() == 2 && document.is_code(at.start);
    let is_zero = |at: &Range<usize>| !text.as_str()[at.clone()].contains(|c| ('1'..='9').contains(&c));
    prices(text).filter(|at| !is_variable(at)).take(8).sorted_by_key(is_zero).map(|price| {
        // A price often has a line to itself, between its plan and its unit.
        let lines = text.line(&text.widen(&text.line(&price), 1, 2));
        if lines.len() <= 100 { text.exact_passage(&lines) } else { text.passage(&price) }
    })
}
