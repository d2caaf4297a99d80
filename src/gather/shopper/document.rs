//! A page's text, and the small views of it that a model is shown.

use std::collections::HashMap;

/// Leaves room, within an observation's 12,000 characters, for the harness's note and dialogs.
pub(super) const PART: usize = 10_200;
const MOST_PASSAGES: usize = 20;
/// Bytes on each side of a match.
const CONTEXT: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Document(String);

impl Document {
    /// JSON loses its indentation, which is a third of its tokens.
    pub fn new(text: String) -> Self {
        let json = text
            .trim_start()
            .starts_with(['{', '['])
            .then(|| serde_json::from_str::<serde_json::Value>(&text).ok())
            .flatten();
        Self(json.map_or(text, |json| json.to_string()))
    }

    /// At least one part, each cut at a line's end where there is one near.
    pub fn parts(&self) -> Vec<&str> {
        let (mut parts, mut rest) = (Vec::new(), self.0.trim());
        while let Some((limit, _)) = rest.char_indices().nth(PART) {
            let cut = rest[..limit].rfind('\n').filter(|line_end| *line_end > limit / 2).unwrap_or(limit);
            parts.push(&rest[..cut]);
            rest = rest[cut..].trim_start();
        }
        parts.push(rest);
        parts
    }

    /// How many times `wanted` occurs, and the first passages with it.
    pub fn find(&self, wanted: &str) -> (usize, String) {
        let words: Vec<_> = wanted.split_whitespace().take(40).map(regex::escape).collect();
        let pattern = regex::RegexBuilder::new(&words.join(r"\s+")).case_insensitive(true).build();
        let (Ok(pattern), false) = (pattern, words.is_empty()) else { return (0, String::new()) };
        let (text, mut passages, mut shown_to, mut count) = (&self.0, Vec::new(), 0, 0);
        for found in pattern.find_iter(text) {
            count += 1;
            if found.end() <= shown_to || passages.len() == MOST_PASSAGES {
                continue;
            }
            let start = text.ceil_char_boundary(found.start().saturating_sub(CONTEXT).max(shown_to).min(found.start()));
            let end = text.floor_char_boundary(found.end() + CONTEXT);
            // Whole lines keep a ref with its label.
            let start =
                if start == 0 { 0 } else { text[start..found.start()].find('\n').map_or(start, |at| start + at + 1) };
            shown_to = if end == text.len() {
                end
            } else {
                text[found.end()..end].rfind('\n').map_or(end, |at| found.end() + at)
            };
            passages.push(&text[start..shown_to]);
        }
        (count, passages.join("\n…\n").chars().take(PART).collect())
    }

    /// The lines that `earlier` lacked, and how many of its lines are gone.
    pub fn changes_since(&self, earlier: &Self) -> (Self, usize) {
        let mut before = HashMap::<_, usize>::new();
        earlier.0.lines().for_each(|line| *before.entry(line).or_default() += 1);
        let added = self
            .0
            .lines()
            .filter(|line| before.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
        let added = added.collect::<Vec<_>>().join("\n");
        (Self(added), before.values().sum())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn find_reaches_the_end_of_a_long_page_and_keeps_refs() {
        let page = Document::new(format!("{}[e9 link] Last  Crate → /crate\n$88", "a filler line\n".repeat(5000)));
        let (count, passages) = page.find("last crate");
        assert!(
            count == 1 && passages.starts_with("a filler") && passages.ends_with("[e9 link] Last  Crate → /crate\n$88")
        );
        assert_eq!(page.find(" ").0, 0);
    }

    #[test]
    fn changes_are_the_new_lines() {
        let (added, gone) = Document::new("a\nb\nb\nd".into()).changes_since(&Document::new("a\nb\nc".into()));
        assert_eq!((added.parts(), gone), (vec!["b\nd"], 1));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn parts_are_bounded_and_lose_nothing(line in "[aé語 ]{1,90}\n?", times in 0..600usize) {
            let (text, squeezed) = (line.repeat(times), |text: &str| text.replace(char::is_whitespace, ""));
            let page = Document::new(text.clone());
            prop_assert!(page.parts().iter().all(|part| part.chars().count() <= PART) && page.find("é").1.chars().count() <= PART);
            prop_assert_eq!(squeezed(&page.parts().concat()), squeezed(&text));
        }
    }
}
