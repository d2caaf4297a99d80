//! Whether two answers are essentially the same page, as a catch-all's are.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::{EitherOrBoth, Itertools};

/// The start of a page is enough to tell it from another.
const COMPARED: usize = 64 << 10;

/// The words of a text, in no order.
#[derive(Debug, Default, PartialEq)]
pub struct Bag(Vec<Word>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Word {
    hash: u64,
    /// Times and request ids differ between two answers of one page.
    is_number: bool,
}

/// How two texts differ, apart from what they echo.
pub struct Difference {
    /// How many words only the first has, and only the second.
    words: (usize, usize),
    numbers: (usize, usize),
    length: usize,
}

impl Bag {
    /// `texts` are folded.
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let words = texts
            .into_iter()
            .flat_map(|text| text[..text.floor_char_boundary(COMPARED)].split(|c: char| !c.is_alphanumeric()));
        let words = words.filter(|word| !word.is_empty()).map(|word| {
            let mut hasher = DefaultHasher::new();
            word.hash(&mut hasher);
            let is_hex = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            Word { hash: hasher.finish(), is_number: is_hex || word.contains(|c: char| c.is_ascii_digit()) }
        });
        Self(words.sorted_unstable().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether most words of each text are missing from the other.
    pub fn is_unrelated_to(&self, other: &Self) -> bool {
        let shared = self.0.iter().dedup().filter(|word| other.0.binary_search(word).is_ok()).count();
        [self, other].iter().all(|bag| 2 * shared < bag.0.iter().dedup().count().max(1))
    }

    pub fn difference(&self, other: &Self, echoed: &Self) -> Difference {
        let mut difference = Difference { words: (0, 0), numbers: (0, 0), length: self.0.len() };
        for pair in self.0.iter().merge_join_by(&other.0, Ord::cmp) {
            let (word, is_first) = match pair {
                EitherOrBoth::Left(word) => (word, true),
                EitherOrBoth::Right(word) => (word, false),
                EitherOrBoth::Both(..) => continue,
            };
            if echoed.0.binary_search(word).is_err() {
                let counts = if word.is_number { &mut difference.numbers } else { &mut difference.words };
                *(if is_first { &mut counts.0 } else { &mut counts.1 }) += 1;
            }
        }
        difference
    }
}

impl Difference {
    /// Nothing differs but the values of numbers.
    pub fn is_none(&self) -> bool {
        self.words == (0, 0) && self.numbers.0 == self.numbers.1
    }

    /// A few words were swapped for others, as when a page rotates a tip. Added words are content.
    pub fn is_slight(&self) -> bool {
        [self.words.0, self.words.1].iter().all(|count| (1..=(self.length / 10).max(1)).contains(count))
    }
}
