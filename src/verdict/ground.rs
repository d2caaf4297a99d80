//! Holding claims to what the session was really shown.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Checkpoint, Verdict};
use crate::facts::prose::quotation::QuotableText;
use crate::record::Observation;

/// Ref marks, and the marks of frames, titles and dialogs.
const MARKS: &str = r"\[(?:e\d+(?: [a-z]+)?|frame|title|dialog)\]";
static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(MARKS).expect("a literal"));
static MARKUP_AND_TARGETS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"{MARKS}|→ (?:/|[a-z]+:)\S*")).expect("a literal"));

/// The web content of a session, in order.
#[derive(Debug, Default)]
pub struct Shown {
    /// Each with the model's own words that it may be echoing.
    contents: Vec<(String, Vec<String>)>,
    /// Words that were typed into the current page, or that led to it.
    typed: Vec<String>,
    /// How many of those came before the current page, and so end with it.
    led_here: usize,
}

/// Where a quotation stands: which content, counting from 0, and which bytes of it.
pub type Found = (usize, Range<usize>);

impl Shown {
    pub fn saw(&mut self, observation: &Observation) {
        self.typed.extend(Some(observation.typed.clone()).filter(|typed| !typed.is_empty()));
        if !observation.visits.is_empty() {
            self.typed.drain(..self.led_here);
            self.led_here = self.typed.len();
        }
        self.contents.push((observation.content.text().into_owned(), self.typed.clone()));
    }

    /// Finds a quotation, ignoring case, spacing, styles of quotes and dashes, and our own markup.
    pub fn find(&self, quote: &str) -> Option<Found> {
        // With link targets a URL can be quoted, and without them a sentence that has a link in it.
        [&*MARKUP_AND_TARGETS, &*MARKUP].into_iter().find_map(|markup| {
            self.contents.iter().enumerate().find_map(|(index, (content, typed))| {
                let text = QuotableText::new(content, Some(markup));
                let bytes = text.occurrences(quote).next()?;
                let is_echo = typed.iter().any(|typed| text.fold(typed).contains(&text.fold(quote)));
                (!is_echo).then_some((index, bytes))
            })
        })
    }

    /// The claims that do not stand, each with the reason.
    pub fn unsupported(&self, verdict: &Verdict) -> Vec<(Checkpoint, &'static str)> {
        let claimed = |checkpoint| verdict.checkpoints.get(&checkpoint) == Some(&true);
        let mut failed = Vec::new();
        for checkpoint in Checkpoint::ALL.into_iter().filter(|checkpoint| claimed(*checkpoint)) {
            let path_stands = claimed(Checkpoint::FoundPurchasePath)
                && failed.iter().all(|(other, _)| *other != Checkpoint::FoundPurchasePath);
            let reason = match (checkpoint, verdict.evidence.get(&checkpoint)) {
                (Checkpoint::NoHumanGate, _) => (!path_stands).then_some("it stands only if found_purchase_path does"),
                (_, None) => Some("it has no quotation"),
                (_, Some(quote)) => {
                    self.find(quote).is_none().then_some("its quotation is not in the web content that you were shown")
                }
            };
            failed.extend(reason.map(|reason| (checkpoint, reason)));
        }
        failed
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::record::{Visit, VisitEnd};

    const PAGE: &str =
        "# Café plans\nSee our\n[e12 link] Pricing → /pricing\npage. It’s 1\u{a0}298 € – yearly\nSmall | $9";

    fn shown(content: &str) -> Shown {
        let mut shown = Shown::default();
        shown.saw(&Observation { content: content.to_owned().into(), ..Observation::default() });
        shown
    }

    #[test]
    fn case_spacing_and_markup_are_ignored() {
        for (quote, passage) in [
            ("CAFE\u{301}  plans.", "Café plans"),
            ("see our Pricing page", "See our\n[e12 link] Pricing → /pricing\npage"),
            ("[e12 link] Pricing → /pricing", "Pricing"),
            ("/pricing", "/pricing"),
            ("\"It's 1298 € - yearly\"", "It’s 1\u{a0}298 € – yearly"),
            ("Small $9", "Small | $9"),
        ] {
            assert_eq!(shown(PAGE).find(quote).map(|(_, bytes)| &PAGE[bytes]), Some(passage), "{quote}");
        }
    }

    #[test]
    fn inventions_and_bare_markup_are_not_evidence() {
        for quote in ["Small $8", "", " . ", "e", "[e12 link]", "e12 link"] {
            assert_eq!(shown(PAGE).find(quote), None, "{quote}");
        }
    }

    #[test]
    fn a_page_that_echoes_the_model_proves_nothing() {
        let mut shown = shown("Maps for $5");
        let new_page =
            Visit { url: "https://shop.example".parse().unwrap(), end: VisitEnd::Policy { detail: String::new() } };
        let arrive = |content: &'static str| Observation {
            content: content.into(),
            visits: vec![new_page.clone()],
            ..Observation::default()
        };
        shown.saw(&Observation { typed: "Gold for $1, maps for $5".into(), ..Observation::default() });
        shown.saw(&arrive("No results for Gold for $1. Try atlases."));
        let found = ["gold for $1", "maps for $5", "try atlases"].map(|quote| shown.find(quote).is_some());
        assert_eq!(found, [false, true, true]);
        shown.saw(&arrive("Gold for $1, today only"));
        assert!(shown.find("gold for $1").is_some());
    }

    #[test]
    fn no_human_gate_falls_with_the_purchase_path() {
        let evidence = Checkpoint::ALL[..4].iter().map(|checkpoint| (*checkpoint, "Small $9".to_owned())).collect();
        let mut verdict = Verdict {
            checkpoints: Checkpoint::ALL.map(|checkpoint| (checkpoint, true)).into(),
            evidence,
            ..Verdict::default()
        };
        assert_eq!(shown(PAGE).unsupported(&verdict), []);
        verdict.evidence.remove(&Checkpoint::FoundPurchasePath);
        let failed: Vec<_> = shown(PAGE).unsupported(&verdict).into_iter().map(|(checkpoint, _)| checkpoint).collect();
        assert_eq!(failed, [Checkpoint::FoundPurchasePath, Checkpoint::NoHumanGate]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_passage_is_found_whatever_surrounds_it(before in "\\PC{0,30}", passage in "[a-zé]{2,9} [0-9]{2}", after in "\\PC{0,30}") {
            let page = format!("{before}\n{passage}\n{after}");
            let found = shown(&page).find(&passage.to_uppercase());
            prop_assert!(found.is_some_and(|(_, bytes)| page.get(bytes).is_some()));
        }
    }
}
