//! `pricing_machine_readable`: can a price be read without running scripts?

use super::{CLOSED, SHOP_WINDOW, SiteCheck, UNKNOWN, cite, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::Document;
use crate::facts::links::Role;
use crate::facts::prose::price::prices;
use crate::formats::excerpt;

pub const CHECK: SiteCheck = Check {
    id: "pricing_machine_readable",
    why: "Most agents read a page as it is served. Full points if the visible text of the homepage, a pricing \
        page or a product page has an amount with a currency. Funding figures, discounts and shipping \
        thresholds are not prices.",
    findings: &[&FOUND, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static FOUND: Finding = Finding { slug: "price-readable", meaning: "A price is in the served text.", fix: "" };

static MISSING: Finding = Finding {
    slug: "price-not-readable",
    meaning: "No price is in the served text.",
    fix: "Render prices on the server, as text with a currency, on a page that the homepage links to.",
};

fn judge(crawl: &Crawl) -> Outcome {
    match first(crawl.own(&[Role::Pricing]).chain(crawl.own(SHOP_WINDOW)), price) {
        Some(source) => FOUND.full("A price can be read without running scripts.").citing([source]),
        None => {
            nothing(crawl, &[Role::Pricing, Role::Product], &MISSING, "The served text has no amount with a currency.")
                .citing(crawl.homepage().map(cite))
        }
    }
}

fn price(document: &Document) -> Option<String> {
    let text = &document.text;
    // "$1" in a code sample is a variable.
    let is_variable = |at: &std::ops::Range<usize>| at.len() == 2 && document.is_code(at.start);
    let is_zero = |at: &std::ops::Range<usize>| !text.as_str()[at.clone()].contains(|c| ('1'..='9').contains(&c));
    let price = prices(text).filter(|at| !is_variable(at)).take(8).min_by_key(is_zero)?;
    // A price often has a line to itself, between its plan and its unit.
    let lines = text.line(&text.widen(&text.line(&price), 1, 2));
    Some(if lines.len() <= 100 { excerpt(&text.as_str()[lines]) } else { text.quote(&price) })
}
