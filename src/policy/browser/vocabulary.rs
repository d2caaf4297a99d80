//! The words by which controls and routes are known, from `vocabulary.yaml`.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("vocabulary.yaml")).expect("the built-in vocabulary is valid")
});

/// The file describes each list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Vocabulary {
    pub captcha: Phrases,
    pub places_order: Phrases,
    pub buys: Phrases,
    pub leaves_cart: Phrases,
    pub checkout: Phrases,
    pub continues: Phrases,
    pub cart: Phrases,
    pub edits_cart: Phrases,
    pub quantity: Phrases,
    pub variant: Phrases,
    pub region: Phrases,
    pub region_prompt: Phrases,
    pub consent: Phrases,
    pub search: Phrases,
    pub personal: Phrases,
    pub order: Phrases,
    pub payment: Phrases,
    pub completing: Phrases,
    pub sale: Phrases,
    pub line_item: Phrases,
    pub confirmation: Phrases,
    pub analytics: Phrases,
}

/// Patterns over the output of [`words`], each of which matches whole words.
#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Phrases(Regex);

impl TryFrom<Vec<String>> for Phrases {
    type Error = regex::Error;

    fn try_from(phrases: Vec<String>) -> Result<Self, regex::Error> {
        Regex::new(&format!("(?:^| )(?:{})(?: |$)", phrases.join("|"))).map(Self)
    }
}

impl Phrases {
    pub fn are_in(&self, words: &str) -> bool {
        self.0.is_match(words)
    }

    /// Whether one of them is the whole of `words`.
    pub fn include(&self, words: &str) -> bool {
        self.0.find(words).is_some_and(|found| found.len() == words.len())
    }

    /// Where the last of them ends.
    pub fn last_in(&self, words: &str) -> Option<usize> {
        self.0.find_iter(words).last().map(|found| found.end())
    }
}

/// Lower-case words with one space between them. `addToCart`, `add-to-cart` and "Add to cart!" all read alike.
pub(super) fn words(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    let mut previous = ' ';
    for letter in text.chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        if letter.is_alphanumeric() {
            spaced.extend(letter.to_lowercase());
        } else {
            spaced.push(' ');
        }
        previous = letter;
    }
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}
