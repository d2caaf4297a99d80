//! Which of a page's amounts are the prices of what it sells, by where each stands.

use std::ops::Range;

use itertools::Itertools;

use super::page_kind::PageKind;
use crate::facts::Passage;
use crate::facts::catalog::marked_amount;
use crate::facts::document::Reading;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::price::{find_price, is_rate, prices};
use crate::facts::prose::text::Text;
use crate::formats::html::{Page, Part};

/// How many amounts of one page are weighed.
const MOST_AMOUNTS: usize = 400;
/// A sentence with more words than this is running text, and not a label.
const LONGEST_LABEL: usize = 12;
/// How far above the main heading its price may stand.
const ABOVE_HEADING: usize = 60;
/// Short words after a number that are not currencies.
const UNITS: [&str; 16] =
    ["g", "kg", "lb", "oz", "ml", "m", "mm", "cm", "km", "s", "ms", "sec", "min", "pcs", "req", "x"];

/// The prices on a page, the likeliest to be that of its own product first.
pub fn ranked(document: &Reading, is_pricing_page: bool) -> impl Iterator<Item = Passage> {
    let plain = Page::default();
    let page = document.page().unwrap_or(&plain);
    let kind = if is_pricing_page { PageKind::Product } else { PageKind::of(document) };
    let layout = Layout { text: &document.text, page, kind, is_pricing_page, marked: marked_amount(page) };
    let mut amounts: Vec<_> = prices(layout.text).take(MOST_AMOUNTS).filter(|at| layout.is_offer(at)).collect();
    if amounts.is_empty() && kind == PageKind::Product {
        amounts.extend(layout.in_other_currencies());
    }
    amounts.sort_by_cached_key(|at| layout.rank(at));
    amounts.into_iter().map(|at| quote(document, &at))
}

struct Layout<'a> {
    text: &'a Text,
    page: &'a Page,
    kind: PageKind,
    is_pricing_page: bool,
    /// The first price in the page's markup.
    marked: Option<f64>,
}

impl Layout<'_> {
    fn is_in(&self, part: Part, at: &Range<usize>) -> bool {
        self.page.parts.covers(part, at.start)
    }

    fn is_offer(&self, at: &Range<usize>) -> bool {
        let text = self.text;
        let sentence = text.sentence(at);
        let is_label = text.as_str()[sentence.clone()].split_whitespace().count() <= LONGEST_LABEL;
        let is_headline = self.page.is_linked(at.start) || text.line(at) != sentence && text.line(at).len() > 100;
        let speaks_of_price = text.has(sentence.clone(), &WORDS.pricing) || text.has(sentence, &WORDS.selling);
        // Few things that cost five figures have a price tag, and many salaries, fines and budgets do.
        let is_small = self.digits(at).len() < 5 || !text.as_str()[at.clone()].starts_with(['$', '€', '£']);
        // "$1" in a code sample is a variable.
        let is_variable = at.len() == 2 && self.page.is_code(at.start);
        let is_alone = text.line(at).len() <= at.len() + 2;
        match self.kind {
            _ if is_variable => false,
            _ if self.is_marked(at) => true,
            _ if !self.is_pricing_page && self.is_charge_or_bound(at) => false,
            _ if self.is_in(Part::Price, at) => !self.is_in(Part::Charges, at) || self.kind == PageKind::Product,
            _ if !self.is_pricing_page && self.is_in(Part::Navigation, at) => false,
            PageKind::Product => is_label || is_small || speaks_of_price,
            PageKind::Other => (is_label || is_rate(text, at)) && is_small || is_alone || speaks_of_price,
            PageKind::Article => is_small && (is_label && !is_headline || speaks_of_price && is_rate(text, at)),
        }
    }

    /// Whether an amount is the one in the page's markup, with its cents or without.
    fn is_marked(&self, at: &Range<usize>) -> bool {
        let digits: String = self.text.as_str()[at.clone()].matches(|c: char| c.is_ascii_digit()).collect();
        let Some((marked, digits)) = self.marked.zip(digits.parse::<f64>().ok()) else { return false };
        digits > 0.0 && [marked, marked * 100.0].iter().any(|amount| (amount - digits).abs() < 0.01)
    }

    /// Whether the words beside an amount make it a delivery charge, a cart's total or the limit of a range.
    fn is_charge_or_bound(&self, at: &Range<usize>) -> bool {
        let text = self.text;
        let mut before = text.folded()[text.widen(at, 48, 0).start..at.start].trim_end().rsplit(['\n', '|', '·']);
        let label = before.next().unwrap_or_default().rsplit(". ").next().unwrap_or_default();
        // Words before an earlier amount are about that one.
        let label = label.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let label = label.trim_matches(|c: char| !c.is_alphanumeric());
        let last_words = label.rsplit(' ').take(3).collect_vec().into_iter().rev().join(" ");
        let after = text.folded()[at.end..text.line(at).end].trim_start();
        WORDS.cart.include(label)
            || WORDS.bound.end(label)
            || WORDS.shipping.occur_in(&last_words) && !WORDS.free.occur_in(label)
            || WORDS.shipping.begin(after) && text.as_str()[..at.start].trim_end().ends_with('+')
    }

    /// The digits of an amount, without its cents.
    fn digits(&self, at: &Range<usize>) -> String {
        let amount = self.text.as_str()[at.clone()].trim_matches(|c: char| !c.is_ascii_digit());
        let whole =
            amount.rsplit_once(['.', ',']).filter(|(_, cents)| cents.len() != 3).map_or(amount, |(whole, _)| whole);
        whole.matches(|c: char| c.is_ascii_digit()).collect()
    }

    /// Sorts the likeliest first.
    fn rank(&self, at: &Range<usize>) -> ([bool; 7], usize) {
        let heading = self.page.main_heading.as_ref().map_or(0, |heading| heading.start);
        let doubts = [
            !self.text.as_str()[at.clone()].contains(|c| ('1'..='9').contains(&c)),
            self.is_in(Part::Navigation, at),
            !self.is_marked(at),
            at.start + ABOVE_HEADING < heading,
            self.is_in(Part::Suggestions, at) || self.is_in(Part::Charges, at) || self.page.is_linked(at.start),
            self.is_in(Part::Struck, at),
            !self.is_in(Part::Price, at) && self.text.line(at).len() > 2 * at.len() + 16,
        ];
        (doubts, at.start.abs_diff(heading))
    }

    /// Amounts beside a short mark that no list has. Only their place tells that they are money.
    fn in_other_currencies(&self) -> impl Iterator<Item = Range<usize>> {
        let written = |at: &Range<usize>| self.text.as_str()[at.clone()].trim();
        let named = self.page.parts.all(Part::Price).iter().flat_map(|part| self.text.lines_in(part.clone()));
        // On a line by itself, "10 GB" is a quota, but an amount with cents or thousands and a mark in small letters is not.
        let alone = self.text.lines().filter(move |line| {
            let line = written(line);
            self.is_pricing_page
                && line.trim_matches(|c: char| !c.is_ascii_digit()).contains([',', '.', ' ', '\u{a0}'])
                && line.matches(char::is_uppercase).count() <= 1
        });
        named.chain(alone).filter(move |at| has_short_mark(written(at))).take(MOST_AMOUNTS)
    }
}

/// Whether some text is only an amount, or a range of them, with a mark of up to three letters on one side.
fn has_short_mark(text: &str) -> bool {
    let is_numeric =
        |c: char| c.is_ascii_digit() || c.is_whitespace() || matches!(c, '.' | ',' | '\'' | '–' | '—' | '-');
    let mark = text.trim_matches(is_numeric);
    let is_beside_amount = mark.len() < text.len() && text.contains(|c| ('1'..='9').contains(&c));
    let letters = mark.matches(char::is_alphabetic).count();
    is_beside_amount
        && (1..=3).contains(&letters)
        && mark.chars().all(|c| c.is_alphabetic() || c == '.')
        && !UNITS.contains(&mark)
}

/// A price with the words that name it, but with no other amount if that can be helped.
fn quote(document: &Reading, price: &Range<usize>) -> Passage {
    let text = &document.text;
    let line = text.line(price);
    if line.len() > 100 {
        return text.passage(price);
    }
    let has_amount = |at: Range<usize>| find_price(&text.as_str()[at]).is_some();
    // A price often has a line to itself, between its plan and its unit.
    let mut headings = document.page().into_iter().flat_map(|page| &page.headings);
    let above = headings.find(|heading| heading.len() <= 60 && (heading.end..=heading.end + 1).contains(&line.start));
    let below = text.line(&text.widen(&(line.end..line.end), 0, 1));
    let start = above.map_or(line.start, |heading| heading.start);
    let end = if below.len() <= line.len() + 40 && is_rate(text, &line) { below.end } else { line.end };
    let start = if has_amount(start..price.start) { price.start } else { start };
    let end = if has_amount(price.end..end) { price.end } else { end };
    text.exact_passage(&(start..end))
}
