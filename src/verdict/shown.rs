//! The web content that a session was shown, in which its quotations must be found.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use url::Url;

use super::Checkpoint;
use super::payment::is_payment_challenge;
use crate::facts::prose::purchase_step::is_purchase_step;
use crate::facts::prose::quotation::{QuotableText, passages};
use crate::formats::same_site;
use crate::record::{MARKS, Observation, StepResult, VisitEnd};

/// More than an honest quotation has. Each one costs a search of the session.
const MOST_PASSAGES: usize = 8;

/// A quotation this long may have been cut at a limit of length. It stands on its whole words.
const LONG_QUOTATION: usize = 160;

/// Our marks, and the brackets of Markdown's links.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!(r"{MARKS}|[\[\]]")).expect("a literal"));
/// The same, with where each link leads.
static MARKUP_AND_TARGETS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"{MARKS}|→ (?:/|[a-z]+:)\S*|\]\([^()\s]*\)|[\[\]]")).expect("a literal"));

/// The web content of a session, in order.
#[derive(Debug, Default)]
pub struct Shown {
    views: Vec<View>,
    /// How many steps there have been, verdicts included.
    steps: usize,
    has_looked: bool,
    has_ordered: bool,
    met_payment_challenge: bool,
    /// Words that were typed into the current page, or that led to it.
    typed: Vec<String>,
    /// How many of those came before the current page, and so end with it.
    led_here: usize,
}

/// What one step showed.
#[derive(Debug)]
pub(super) struct View {
    /// Counts from 1.
    pub step: usize,
    pub content: String,
    pub url: Option<Url>,
    /// It is of a checkout, signup or payment step.
    pub is_purchase_step: bool,
    /// It is the site's own, or the site's controls, links or redirects led to it.
    is_on_sites_path: bool,
    /// Where its links lead.
    links: Vec<Url>,
    status: Option<u16>,
    /// The model's own words, which the content may be echoing.
    typed: Vec<String>,
    /// The content without link targets, in which a sentence that has a link can be quoted.
    flattened: OnceLock<QuotableText>,
    /// The content with them, in which an address can be quoted.
    linked: OnceLock<QuotableText>,
}

/// Where a quotation, or one part of it, stands.
#[derive(Clone, Debug)]
pub(super) struct Passage<'a> {
    pub view: &'a View,
    pub bytes: Range<usize>,
}

impl Shown {
    /// Adds a step.
    pub fn saw(&mut self, observation: &Observation) {
        self.steps += 1;
        self.has_looked |= observation.call.is_some() && observation.result != StepResult::Impossible;
        self.has_ordered |= observation.result == StepResult::Ordered;
        self.typed.extend(Some(observation.typed.clone()).filter(|typed| !typed.is_empty()));
        if !observation.visits.is_empty() {
            self.typed.drain(..self.led_here);
            self.led_here = self.typed.len();
        }
        let view = self.view_of(observation);
        let home = self.views.first().unwrap_or(&view).url.as_ref();
        let is_own = home.zip(view.url.as_ref()).is_some_and(|(home, url)| same_site(home, url));
        self.met_payment_challenge |= is_own && is_payment_challenge(observation);
        self.views.push(view);
    }

    fn view_of(&self, observation: &Observation) -> View {
        let content = observation.content.text().into_owned();
        let same_page = self.views.last().filter(|_| observation.visits.is_empty());
        let answered = observation.visits.last().and_then(|visit| match &visit.end {
            VisitEnd::Answered { url, .. } => Some(url),
            VisitEnd::Policy { .. } | VisitEnd::Failed(_) => None,
        });
        let url = observation.url.as_ref().or(answered).or(same_page.and_then(|view| view.url.as_ref())).cloned();
        let same_page = same_page.filter(|view| view.url == url);
        let status = observation.status().or(same_page.and_then(|view| view.status));
        let fields = observation.controls.iter().filter(|control| matches!(&*control.role, "field" | "password"));
        let fields: Vec<_> = fields.map(|field| field.name.as_str()).collect();
        let is_on_sites_path = match same_page {
            Some(view) => view.is_on_sites_path,
            None => url.as_ref().is_none_or(|url| self.site_led_to(url, observation)),
        };
        let is_purchase_step = match status {
            _ if !is_on_sites_path => false,
            Some(402) => true,
            Some(400..) => false,
            _ => {
                self.has_ordered
                    || same_page.is_some_and(|view| view.is_purchase_step)
                    || url.as_ref().is_some_and(|url| is_purchase_step(url, &content, &fields))
            }
        };
        let typed = self.typed.clone();
        let step = self.steps;
        View {
            step,
            content,
            url,
            is_purchase_step,
            is_on_sites_path,
            links: observation.controls.iter().filter_map(|control| control.link.clone()).collect(),
            status,
            typed,
            flattened: OnceLock::new(),
            linked: OnceLock::new(),
        }
    }

    /// Whether a step that ended at `url` stayed on the site or went where the site led.
    fn site_led_to(&self, url: &Url, observation: &Observation) -> bool {
        let Some(home) = self.views.first().and_then(|view| view.url.as_ref()) else { return true };
        let asked = observation.visits.first().map_or(url, |visit| &visit.url);
        let worked_a_control =
            observation.action.as_ref().is_some_and(|it| matches!(&*it.tool, "click" | "fill" | "call"));
        let gave_address =
            |view: &View| view.links.contains(asked) || view.content.contains(asked.as_str().trim_end_matches('/'));
        same_site(home, url)
            || same_site(home, asked)
            || (worked_a_control && self.views.last().is_some_and(|view| view.is_on_sites_path))
            || self.views.iter().any(|view| view.is_on_sites_path && gave_address(view))
    }

    /// Counts a verdict as a step, and gives its number.
    pub(super) fn count_verdict(&mut self) -> usize {
        self.steps += 1;
        self.steps
    }

    /// How many steps there have been.
    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    /// Whether the shopper has done anything but read the homepage that it was given.
    pub fn has_looked(&self) -> bool {
        self.has_looked
    }

    /// Whether the site has answered a step with a payment challenge.
    pub fn met_payment_challenge(&self) -> bool {
        self.met_payment_challenge
    }

    /// The views of checkout, signup and payment steps.
    pub(super) fn purchase_steps(&self) -> impl Iterator<Item = &View> {
        self.views.iter().filter(|view| view.is_purchase_step)
    }

    /// Finds the quotation that `evidence` gives for a checkpoint, where it is most likely to have been taken from.
    ///
    /// "Add to basket" or a price may stand beside many products, so the one nearest to the quoted product is taken.
    pub(super) fn locate(
        &self,
        evidence: &BTreeMap<Checkpoint, String>,
        checkpoint: Checkpoint,
    ) -> Option<Vec<Passage<'_>>> {
        let quotation = evidence.get(&checkpoint)?;
        let product = evidence.get(&Checkpoint::FoundProduct);
        self.find(quotation, |view| match checkpoint {
            Checkpoint::NoHumanGate => view.is_purchase_step.then_some(0),
            Checkpoint::UnderstoodPricing | Checkpoint::FoundPurchasePath => Some(view.find(product?, 0)?.end),
            Checkpoint::FoundProduct | Checkpoint::MachinePayablePath => None,
        })
    }

    /// Finds every passage of a quotation. The views for which `anchor` gives a byte come first, and are searched
    /// from that byte outwards.
    fn find(&self, quotation: &str, anchor: impl Fn(&View) -> Option<usize>) -> Option<Vec<Passage<'_>>> {
        let find = |passage: &str| {
            let anchored = self.views.iter().filter_map(|view| Some((view, anchor(view)?)));
            let mut places = anchored.chain(self.views.iter().map(|view| (view, 0)));
            places.find_map(|(view, near)| Some(Passage { view, bytes: view.find(passage, near)? }))
        };
        let without_last_word = || quotation.trim_end_matches(char::is_alphanumeric);
        let as_if_cut = || (quotation.len() >= LONG_QUOTATION).then(|| find(without_last_word()))?;
        // A page may have an ellipsis of its own.
        if let Some(whole) = find(quotation).or_else(as_if_cut) {
            return Some(vec![whole]);
        }
        let parts = passages(quotation);
        (1..=MOST_PASSAGES).contains(&parts.len()).then(|| parts.into_iter().map(find).collect())?
    }
}

impl View {
    /// Its address, if it is of a page and not of a payment challenge.
    pub fn page(&self) -> Option<&Url> {
        self.url.as_ref().filter(|_| self.status != Some(402))
    }

    /// The occurrence that is nearest to a byte.
    fn find(&self, passage: &str, near: usize) -> Option<Range<usize>> {
        [(&self.flattened, &*MARKUP_AND_TARGETS), (&self.linked, &*MARKUP)].into_iter().find_map(|(text, markup)| {
            let text = text.get_or_init(|| QuotableText::new(&self.content, Some(markup)));
            let bytes = text.occurrences(passage).min_by_key(|bytes| bytes.start.abs_diff(near))?;
            let wanted = text.fold(passage);
            let is_echo = self.typed.iter().any(|typed| text.fold(typed).contains(&wanted));
            (!is_echo).then_some(bytes)
        })
    }
}

impl Passage<'_> {
    /// The passage with up to `reach` bytes on each side.
    pub fn widened(&self, reach: usize) -> &str {
        let content = &self.view.content;
        let start = content.ceil_char_boundary(self.bytes.start.saturating_sub(reach));
        &content[start..content.floor_char_boundary(self.bytes.end + reach)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::samples::{clicked, opened};

    const PAGE: &str = "See our\n[e12 link] Pricing → /pricing\npage. Read [the guide](https://shop.example/buy) first. \
                        Then wait... Last, call the API.";

    fn shown(observations: &[Observation]) -> Shown {
        let mut shown = Shown::default();
        observations.iter().for_each(|observation| shown.saw(observation));
        shown
    }

    fn found(quotation: &str) -> Option<Vec<&'static str>> {
        let shown = shown(&[opened("/", PAGE)]);
        Some(shown.find(quotation, |_| None)?.into_iter().map(|passage| &PAGE[passage.bytes]).collect())
    }

    #[test]
    fn marks_and_links_may_be_kept_or_left_out() {
        for (quotation, passage) in [
            ("see our Pricing page", "See our\n[e12 link] Pricing → /pricing\npage"),
            ("[e12 link] Pricing → /pricing", "Pricing"),
            ("/pricing", "/pricing"),
            ("Read the guide first", "Read [the guide](https://shop.example/buy) first"),
            ("https://shop.example/buy", "https://shop.example/buy"),
            ("Then wait... Last", "Then wait... Last"),
        ] {
            assert_eq!(found(quotation), Some(vec![passage]), "{quotation}");
        }
    }

    #[test]
    fn every_part_of_a_joined_quotation_must_be_there() {
        assert_eq!(found("See our […] call the API"), Some(vec!["See our", "call the API"]));
        assert_eq!(found("See our ... gold bars"), None);
    }

    #[test]
    fn a_long_quotation_that_was_cut_short_stands_on_its_whole_words() {
        let story = "Thrown by hand. ".repeat(10);
        let shown = shown(&[opened("/", &format!("{story}Now 42 euros"))]);
        let found = shown.find(&format!("{story}Now 4"), |_| None).unwrap();
        assert_eq!(found[0].bytes, 0..story.len() + "Now".len());
    }

    #[test]
    fn a_price_is_looked_for_beside_the_quoted_product() {
        let shown = shown(&[opened("/", "Postage $9"), opened("/jugs", "Salt jug $9\nMilk jug, blue $9")]);
        let evidence = [(Checkpoint::FoundProduct, "Milk jug".into()), (Checkpoint::UnderstoodPricing, "$9".into())];
        let found = shown.locate(&evidence.into(), Checkpoint::UnderstoodPricing).unwrap();
        assert_eq!(found[0].widened(5), "blue $9");
    }

    #[test]
    fn bare_markup_is_not_evidence() {
        for quotation in ["", "...", "[e12 link]", "e12 link"] {
            assert_eq!(found(quotation), None, "{quotation}");
        }
    }

    #[test]
    fn a_page_that_echoes_the_model_proves_nothing() {
        let mut shown = shown(&[
            opened("/", "Maps for $5"),
            Observation { typed: "Gold for $1, maps for $5".into(), ..clicked("") },
            opened("/search", "No results for Gold for $1. Try atlases."),
        ]);
        let found =
            ["gold for $1", "maps for $5", "try atlases"].map(|quotation| shown.find(quotation, |_| None).is_some());
        assert_eq!(found, [false, true, true]);
        shown.saw(&opened("/gold", "Gold for $1, today only"));
        assert!(shown.find("gold for $1", |_| None).is_some());
    }

    #[test]
    fn a_purchase_step_lasts_until_the_next_page() {
        let shown = shown(&[opened("/checkout", "Delivery"), clicked("Pay by card"), opened("/", "Maps")]);
        assert_eq!(shown.purchase_steps().map(|view| view.step).collect::<Vec<_>>(), [1, 2]);
    }

    #[test]
    fn a_step_on_another_site_counts_only_if_the_site_led_there() {
        let counts = |home: &str, step: Observation| {
            shown(&[opened("/", home), step, clicked("Pay by card")]).purchase_steps().count() == 2
        };
        let by = |tool: &str| {
            let action = crate::record::ShopperAction { tool: tool.into(), arguments: ().into(), target: None };
            Observation { action: Some(action.into()), ..opened("https://other.example/signup", "Join") }
        };
        let mut redirected = by("open");
        redirected.visits[0].url = opened("/join", "").visits[0].url.clone();
        assert!(!counts("Maps", by("open")));
        assert!(counts("Maps", by("click")));
        assert!(counts("Maps", redirected));
        assert!(counts("Join at https://other.example/signup", by("open")));
    }
}
