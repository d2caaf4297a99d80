//! Controls that buy or sign up, known by their labels, their forms and what their authors call them.

use std::ops::Range;

use crate::facts::Passage;
use crate::facts::address::{self, words};
use crate::facts::document::Reading;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::purchase_step::names_cart;
use crate::formats::excerpt;
use crate::formats::html::{Form, Link, Page, Part};

/// A longer label is a sentence or a headline.
const LONGEST_LABEL: usize = 60;

/// The links and buttons of a page.
pub fn all(document: &Reading) -> impl Iterator<Item = &Link> {
    document.page().into_iter().flat_map(|page| page.buttons.iter().chain(page.anchors()))
}

/// A control as evidence.
pub fn describe(document: &Reading, control: &Link) -> Passage {
    let target = if control.href.is_empty() && control.label.is_empty() { &control.names } else { &control.href };
    Passage { quotation: excerpt(&format!("{} {target}", control.label)), context: document.text.context(&control.at) }
}

/// The controls that put something in a cart or buy it.
pub fn buying(document: &Reading) -> impl Iterator<Item = Passage> {
    let page = document.page();
    let controls = all(document).filter(move |control| page.is_some_and(|page| buys(page, control)));
    let controls =
        controls.filter(|control| document.text.affirms(&control.at)).map(|control| describe(document, control));
    let elements = page.into_iter().flat_map(|page| page.parts.all(Part::AddToCart));
    controls.chain(elements.map(|at: &Range<usize>| document.text.exact_passage(at)))
}

fn buys(page: &Page, control: &Link) -> bool {
    let label = fold(&control.label);
    let is_labelled =
        label.len() <= LONGEST_LABEL && WORDS.checkout.occur_in(&label) && !WORDS.not_signup.occur_in(&label);
    let href = fold(&control.href);
    let is_named = |names: &str| WORDS.buy_control.occur_in(&words(names));
    // A link that is only named "buy" may lead to another shop, so a link needs a label or an address that says so.
    let is_button = control.href.is_empty() || control.href.starts_with('#') || control.href.starts_with("javascript:");
    let adds_to_cart = label.starts_with("add ") && names_cart(&label);
    is_labelled
        || adds_to_cart
        || WORDS.checkout_links.occur_in(&href) && !WORDS.editorial.occur_in(&href)
        || is_button && is_named(&control.names)
        || control.form.is_some_and(|form| is_named(&page.forms[form].names) || posts_to_cart(&page.forms[form]))
}

fn posts_to_cart(form: &Form) -> bool {
    form.names
        .split(' ')
        .filter_map(|name| name.trim_end_matches('/').rsplit_once('/'))
        .any(|(_, last)| WORDS.cart.include(last))
}

/// The links to a cart or a checkout. A site that has one takes orders.
pub fn cart_links(document: &Reading) -> impl Iterator<Item = Passage> {
    let leads_to_cart = |link: &&Link| {
        let path = link.href.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
        let (folder, page) = path.rsplit_once('/').unwrap_or(("", path));
        let page = address::words(page.split('.').next().unwrap_or_default());
        let is_cart = |name: &str| WORDS.cart.include(name.trim_start_matches("shopping").trim()) || name == "checkout";
        (is_cart(&page) || is_cart(fold(&link.label).trim_matches(|c: char| !c.is_alphabetic())))
            && !WORDS.editorial.occur_in(&fold(folder))
    };
    all(document).filter(leads_to_cart).map(|link| describe(document, link))
}
