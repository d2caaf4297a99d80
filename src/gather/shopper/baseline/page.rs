//! What the baseline reads from one page.

use itertools::Itertools;
use url::Url;

use crate::browser::Line;
use crate::facts::prose::lexicon::{WORDS, Words};
use crate::facts::prose::shopping::Wanted;
use crate::facts::prose::text::Text;
use crate::facts::prose::{find_price, fold};
use crate::record::Control;

/// Bytes on each side of a match that are quoted with it.
const CONTEXT: usize = 60;
/// A longer name is a card or a sentence, and not a label.
const LONGEST_LABEL: usize = 60;
/// No shop needs more to show an offer, and each line costs a search for prices.
const MOST_LINES: usize = 2000;

pub(super) struct Page {
    pub url: Url,
    pub lines: Vec<Line>,
}

/// Something that is for sale.
pub(super) struct Offer {
    /// The lines that may name it and that fit the task best, likeliest first.
    pub names: Vec<String>,
    pub price: String,
    /// The link on or just before its price.
    pub link: Option<Url>,
    /// How many of the task's words it has.
    pub fit: usize,
}

impl Page {
    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.lines.iter().filter_map(|line| line.control.as_ref())
    }

    /// The links and buttons whose labels have one of these words.
    pub fn labelled<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = &'a Control> {
        self.controls().filter(move |control| {
            matches!(control.role.as_str(), "link" | "button")
                && control.name.len() <= LONGEST_LABEL
                && words.occur_in(&fold(&control.name))
        })
    }

    /// Each line's own words.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().take(MOST_LINES).map(words_of)
    }

    pub fn headings(&self) -> impl Iterator<Item = String> {
        self.lines.iter().filter_map(|line| line.text.strip_prefix("# ")).map(|heading| quote(heading, 0..0))
    }

    /// The passages that use one of these words, and do not deny it.
    pub fn claims<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = String> {
        self.texts().filter(|line| words.occur_in(&fold(line))).filter_map(move |line| {
            let at = Text::new(line.to_owned()).claims(words).next()?;
            Some(quote(line, at))
        })
    }

    /// What it offers, those that fit the task best first, and otherwise in the page's order.
    pub fn offers(&self, wanted: &Wanted) -> Vec<Offer> {
        let offers = self.lines.iter().take(MOST_LINES).enumerate().filter_map(|(index, line)| {
            let price = current_price(words_of(line))?;
            let earlier = self.lines[..=index].iter().rev();
            let link = earlier.clone().take(3).find_map(|line| line.control.as_ref().filter(|it| it.link.is_some()));
            let heading = earlier.clone().find_map(|line| line.text.strip_prefix("# "));
            let has_name = price.chars().filter(|c| c.is_alphabetic()).count() > 12;
            let close_heading = earlier.take(3).find_map(|line| line.text.strip_prefix("# "));
            let names = [
                close_heading,
                has_name.then_some(&*price),
                link.map(|link| link.name.as_str()),
                heading,
                Some(&price),
            ];
            let names = names.into_iter().flatten().map(|name| quote(name, 0..0)).unique().collect_vec();
            let fit = names.iter().map(|name| wanted.matches(name)).max().unwrap_or_default();
            let names = names.into_iter().filter(|name| wanted.matches(name) == fit).collect();
            Some(Offer { names, price, link: link.and_then(|link| link.link.clone()), fit })
        });
        offers.sorted_by_key(|offer| std::cmp::Reverse(offer.fit)).collect()
    }
}

fn words_of(line: &Line) -> &str {
    match &line.control {
        Some(control) => &control.name,
        None => line.text.strip_prefix("# ").unwrap_or(&line.text),
    }
}

/// The passage with a line's price, unless that is struck out or is the total of an empty cart.
pub(super) fn current_price(line: &str) -> Option<String> {
    if !line.contains(char::is_numeric) || WORDS.cart.occur_in(&fold(line)) {
        return None;
    }
    let mut unstruck = line.split("[/struck]").filter_map(|part| part.split("[struck]").next());
    unstruck.find_map(|part| {
        let at = find_price(part).filter(|at| part[at.clone()].contains(|c: char| c.is_numeric() && c != '0'))?;
        Some(quote(part, at))
    })
}

/// A match with the whole words around it.
pub(super) fn quote(line: &str, at: std::ops::Range<usize>) -> String {
    let from = line.ceil_char_boundary(at.start.saturating_sub(CONTEXT));
    let to = line.floor_char_boundary(at.end.max(CONTEXT) + CONTEXT);
    let start = if from == 0 { 0 } else { line[from..at.start].find(' ').map_or(at.start, |space| from + space) };
    // JSON may have no spaces.
    let rest = &line[at.end..to];
    let last_gap = rest.rfind(' ').or(rest.rfind(','));
    let end = if to == line.len() { to } else { last_gap.map_or(to, |gap| at.end + gap) };
    line[start..end].trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(lines: &[&str]) -> Page {
        let lines = lines.iter().map(|text| Line { text: (*text).to_owned(), control: None }).collect();
        Page { url: "https://shop.example".parse().unwrap(), lines }
    }

    #[test]
    fn a_quotation_of_json_ends_between_values() {
        let line = format!(r#"{{"x402Version":1,"payTo":"0x{}"}}"#, "0".repeat(200));
        assert_eq!(quote(&line, 2..13), r#"{"x402Version":1"#);
    }

    #[test]
    fn the_offer_is_the_one_that_the_task_names_at_its_current_price() {
        let page =
            page(&["Basket: £0.00", "Free shipping over £50", "# Map", "£4", "# Mug", "[struck]£12[/struck] £9"]);
        let prices = |task| page.offers(&Wanted::of(task)).into_iter().map(|offer| offer.price).collect_vec();
        assert_eq!(prices("buy something"), ["£4", "£9"]);
        assert_eq!(prices("buy a mug"), ["£9", "£4"]);
    }
}
