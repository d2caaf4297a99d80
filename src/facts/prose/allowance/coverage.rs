//! Whether the words that advertise an allowance are about a given operation.

use super::Advert;
use crate::facts::prose::lexicon::WORDS;

/// The most words in the name of what is free, as in "address look-ups".
const LONGEST_UNIT: usize = 4;

impl Advert<'_> {
    /// The folded sentence that makes the claim.
    pub(super) fn sentence(&self) -> &str {
        &self.document.text.folded()[self.document.text.sentence(&self.claim)]
    }

    /// The words after the sentence's count that say what is free: "tiles" in "your first 3 tiles are free".
    fn unit(&self) -> Vec<&str> {
        let is_end = |word: &&str| WORDS.ends_phrase.include(word) || WORDS.ends_unit.include(word);
        let clauses = self.sentence().split([':', ';', '(', '`']).flat_map(|clause| clause.split(", "));
        let mut units = clauses.map(|clause| {
            let after_count = words(clause).skip_while(|word| !is_count(word));
            let named = after_count.filter(|word| !is_count(word) && !WORDS.opt_in.include(word));
            named.take_while(|word| !is_end(word)).take(LONGEST_UNIT).collect::<Vec<_>>()
        });
        units.find(|unit| !unit.is_empty()).unwrap_or_default()
    }

    /// Whether it is for calls of any kind, as "3 free calls" and "Free tier: …" are.
    pub(super) fn covers_any_call(&self) -> bool {
        let unit = self.unit();
        if !unit.is_empty() {
            return unit.iter().all(|word| WORDS.any_call.begin(word));
        }
        let clause = self.sentence().split([':', '`']).next().unwrap_or_default();
        words(clause).all(|word| {
            [&WORDS.any_call, &WORDS.names_nothing, &WORDS.opt_in, &WORDS.ends_phrase, &WORDS.ends_unit]
                .iter()
                .any(|list| list.begin(word))
        })
    }

    /// Whether what it gives away is what an operation makes. `path` and `summary` are the operation's, folded.
    pub(super) fn is_about(&self, path: &str, summary: &str) -> bool {
        let Some(thing) = self.unit().into_iter().rfind(|word| !WORDS.any_call.begin(word)) else {
            let route = path.rsplit('/').find(|part| !part.is_empty() && !part.contains('{')).unwrap_or_default();
            return words(self.sentence()).any(|word| words(route).any(|own| share_a_stem(word, own)));
        };
        words(path).chain(words(summary)).any(|own| share_a_stem(thing, own))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub(super) fn is_count(word: &str) -> bool {
    let is_number = word != "402" && word.replace(',', "").parse::<u32>().is_ok_and(|count| count > 0 || word == "000");
    is_number || WORDS.count.include(word)
}

/// Whether two words differ only in their endings, as "firings" and "fire" do.
fn share_a_stem(a: &str, b: &str) -> bool {
    stem(a).len() >= 3 && stem(a) == stem(b)
}

fn stem(word: &str) -> &str {
    let endings = ["ings", "ions", "ing", "ion", "ies", "es", "s", "e", "y"];
    endings.iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word)
}
