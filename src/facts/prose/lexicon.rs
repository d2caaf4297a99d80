//! The word lists of `lexicon.yaml`, and whole-word search for them.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use itertools::Itertools;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::fold;

pub static WORDS: LazyLock<Lexicon> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("lexicon.yaml")).expect("the built-in word lists are valid"));

macro_rules! lexicon {
    (folded: $($folded:ident)*; exact: $($exact:ident)*; plain: $($plain:ident)*;) => {
        /// One field for each list in `lexicon.yaml`, which says what they mean.
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Lexicon {
            $(pub $folded: Words,)*
            $(pub $exact: Words<false>,)*
            $(pub $plain: List,)*
        }
    };
}

lexicon! {
    folded: pricing product docs about legal terms privacy refund returns reviews catalog_file editorial
        acting_verb acting_verb_or_page ordering_verb action_object order_noun account_noun route_parameter manual
        service_hosts shop_hosts vendor_pages not_found refusal placeholder negation takes_negation denied_after
        answer_no answer_yes not_price_before not_price_after per_unit x402 mpp payment paid_call unpaid_call all_paid
        routing account_route account_action mcp mcp_initials developer_title developer_terms signup signup_prose checkout
        checkout_links start not_signup sales not_a_name owner third_party vendors phone street sample_email
        testimonials free allowance count not_allowance no_human human_gate agents opt_in allowance_keys
        denying_label not_price_verb cart not_account_route not_paywall about_reviews maintenance selling bound buy_control allowance_hint any_call ends_unit names_nothing in_header in_query
        in_body own_reviews copula turn accepting joining contrast back_reference label_filler error_title sum_before
        sum_after leading_to ends_phrase mail_form registers_a_thing street_particle bare_denial
        availability granting shipping threshold
        purchase_step explaining_path card_field buyer_field empty_cart amount_label purchase_obstacle;
    exact: currency currency_after currency_doubtful currency_terse magnitude legal_form legal_form_anywhere;
    plain: review_profiles review_profiles_by_id;
}

/// Entries separated by commas.
#[derive(Deserialize)]
pub struct List(String);

impl List {
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.0.split(',').map(str::trim)
    }
}

/// A list to search for: in text that has been through [`fold`], unless `FOLDED` is false.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Words<const FOLDED: bool = true> {
    list: List,
    #[serde(skip)]
    searcher: OnceLock<Searcher>,
}

struct Searcher {
    automaton: AhoCorasick,
    /// For each pattern, whether a word must begin at its start, and end at its end.
    edges: Vec<(bool, bool)>,
}

impl<const FOLDED: bool> Words<FOLDED> {
    /// Every occurrence, in order of where it ends.
    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let Searcher { automaton, edges } = self.searcher.get_or_init(|| self.compile());
        automaton.find_overlapping_iter(text).filter_map(move |found| {
            let (begins, ends) = edges[found.pattern()];
            // A code may touch its amount, as in "29EUR".
            let joins = |c: char| in_word(c) && (FOLDED || !c.is_numeric());
            let inside =
                begins && text[..found.start()].ends_with(joins) || ends && text[found.end()..].starts_with(joins);
            (!inside).then(|| found.range())
        })
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.find_all(text).next().is_some()
    }

    /// Whether the text begins with one of the words.
    pub fn begin(&self, text: &str) -> bool {
        self.find_all(&text[..text.floor_char_boundary(48)]).any(|found| found.start == 0)
    }

    /// Whether the text ends with one of the words.
    pub fn end(&self, text: &str) -> bool {
        self.find_all(text).any(|found| found.end == text.len())
    }

    /// Whether the whole text is one of the words.
    pub fn include(&self, text: &str) -> bool {
        self.find_all(text).any(|found| found.len() == text.len())
    }

    fn compile(&self) -> Searcher {
        let mut patterns = Vec::new();
        let mut edges = Vec::new();
        for entry in self.list.entries() {
            let word = entry.trim_matches('*');
            let spellings = if FOLDED { spellings(fold(word)) } else { vec![word.to_owned()] };
            edges.extend(spellings.iter().map(|_| (entry.starts_with(in_word), entry.ends_with(in_word))));
            patterns.extend(spellings);
        }
        Searcher { automaton: AhoCorasick::new(patterns).expect("a word list is small"), edges }
    }
}

fn spellings(word: String) -> Vec<String> {
    let unaccented: String = word.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().collect();
    let all = [word.replace('\'', "’"), word.replace(' ', ""), unaccented.replace(' ', ""), unaccented, word];
    all.into_iter().unique().collect()
}

/// Whether a character continues a word. East Asian scripts do not mark where words end.
pub fn in_word(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{2e80}'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_whole_in_any_spelling() {
        for text in
            ["Conditions-Generales", "/TermsOfService", "ご利用規約", "Allgemeine Geschäftsbedingungen", "УСЛОВИЯ"]
        {
            assert!(WORDS.terms.occur_in(&fold(text)), "{text}");
        }
        for text in ["photos", "midterms", "tostada"] {
            assert!(!WORDS.terms.occur_in(&fold(text)), "{text}");
        }
    }
}
