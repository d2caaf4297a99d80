//! The words of shopping: what a task asks for, what a control does, and what a gate looks like.

use std::sync::LazyLock;

use serde::Deserialize;

use super::fold;
use super::lexicon::Words;

/// The lists of `words.yaml`.
pub static SHOPPING: LazyLock<ShoppingWords> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("words.yaml")).expect("the built-in word lists are valid"));

/// One field for each list in `words.yaml`, which says what they mean.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShoppingWords {
    errand: Words,
    qualifier: Words,
    pub to_checkout: Words,
    pub to_cart: Words,
    pub consent: Words,
    pub decline: Words,
    pub accept: Words,
    pub search: Words,
    pub no_choice: Words,
    pub gate: Words,
    pub possible_gate: Words,
    pub payment_step: Words,
    pub password: Words,
}

/// The words of a task that say which thing is wanted. A task such as "buy the main offer" has none.
#[derive(Debug, Default)]
pub struct Wanted(Vec<String>);

impl Wanted {
    /// Reads a task.
    pub fn of(task: &str) -> Self {
        let is_telling = |word: &String| word.chars().count() > 2 && word.contains(char::is_alphabetic);
        Self(words(task).filter(is_telling).filter(|word| !SHOPPING.errand.include(word)).take(12).collect())
    }

    /// Whether anything that the site sells will do.
    pub fn is_anything(&self) -> bool {
        self.0.is_empty()
    }

    /// How many of its words a text has, in the singular or the plural. A colour or size alone is no match.
    pub fn matches(&self, text: &str) -> usize {
        let singular = |word: &str| word.trim_end_matches('s').to_owned();
        let own: Vec<_> = words(text).map(|word| singular(&word)).collect();
        let is_there = |word: &&String| own.contains(&singular(word));
        let lacks_the_thing = self.names().next().is_some() && !self.names().any(|word| is_there(&word));
        if lacks_the_thing { 0 } else { self.0.iter().filter(is_there).count() }
    }

    /// What to type into a search: the last word that names it, which in a task is most often the noun.
    pub fn query(&self) -> &str {
        self.names().next_back().or(self.0.last()).map_or("", String::as_str)
    }

    fn names(&self) -> impl DoubleEndedIterator<Item = &String> {
        self.0.iter().filter(|word| !SHOPPING.qualifier.include(word))
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(fold)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_names_a_thing_or_leaves_it_open() {
        assert!(Wanted::of("buy or provision the site's main offer").is_anything());
        assert!(Wanted::of("Buy the cheapest plan").is_anything());
        let wanted = Wanted::of("buy 2 blue Mugs");
        assert_eq!(wanted.query(), "mugs");
        assert_eq!(wanted.matches("Mug, blue"), 2);
        assert_eq!(wanted.matches("Smuggler's map"), 0);
    }

    #[test]
    fn a_colour_or_size_alone_is_not_the_thing() {
        let wanted = Wanted::of("buy a blue bicycle in size large");
        assert_eq!(wanted.matches("Large Blue Mug"), 0);
        assert_eq!(wanted.matches("Blue bicycle"), 2);
        assert_eq!(wanted.query(), "bicycle");
        assert_eq!(Wanted::of("buy the Gold plan").matches("Gold"), 1);
    }
}
