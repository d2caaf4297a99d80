//! A page's text, and the small excerpts of it that a model is shown.

use std::collections::HashMap;
use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::browser::Line;
use crate::record::Control;

/// Leaves room, within an observation's 12,000 characters, for the harness's note and dialogs.
const PART: usize = 10_200;
const MOST_PASSAGES: usize = 20;
const MOST_SEARCH_WORDS: usize = 40;
/// Bytes on each side of a match.
const CONTEXT: usize = 200;

/// Text, and the controls whose lines are in it.
#[derive(Debug, Default)]
pub(super) struct Document {
    pub text: String,
    /// In order, each with the offset of its line.
    controls: Vec<(usize, Control)>,
}

/// Text to search for, whatever its case and spacing.
pub(super) struct Search(Option<Regex>);

impl Search {
    pub fn new(wanted: &str) -> Self {
        let words: Vec<_> = wanted.split_whitespace().take(MOST_SEARCH_WORDS).map(regex::escape).collect();
        // Only a pattern that is too large can fail, and no page has such words.
        let pattern = RegexBuilder::new(&words.join(r"\s+")).case_insensitive(true).build().ok();
        Self(pattern.filter(|_| !words.is_empty()))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.matches(text).next().is_some()
    }

    fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.0.iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range())
    }
}

impl FromIterator<Line> for Document {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        let mut document = Self::default();
        for Line { text, control } in lines {
            if !document.text.is_empty() {
                document.text.push('\n');
            }
            document.controls.extend(control.map(|control| (document.text.len(), control)));
            document.text.push_str(&text);
        }
        document
    }
}

impl Document {
    /// A document with no controls.
    pub fn plain(text: String) -> Self {
        Self { text, controls: Vec::new() }
    }

    pub fn control(&self, reference: u64) -> Option<&Control> {
        self.controls.iter().map(|(_, control)| control).find(|control| control.reference == reference)
    }

    /// Every line, with its control if it has one.
    pub fn lines(&self) -> Vec<Line> {
        let mut controls = self.controls.iter().peekable();
        let mut end = 0;
        let lines = self.text.split('\n').map(|text| {
            end += text.len() + 1;
            let control = controls.next_if(|(offset, _)| *offset < end).map(|(_, control)| control.clone());
            Line { text: text.to_owned(), control }
        });
        lines.collect()
    }

    pub fn into_controls(self) -> Vec<Control> {
        self.controls.into_iter().map(|(_, control)| control).collect()
    }

    /// At least one part, each cut at a line's end where there is one near.
    pub fn parts(&self) -> Vec<Range<usize>> {
        let text = self.text.trim_end();
        let after_space = |from: usize| text.len() - text[from..].trim_start().len();
        let mut parts = Vec::new();
        let mut start = after_space(0);
        while let Some((limit, _)) = text[start..].char_indices().nth(PART) {
            let line_end = text[start..start + limit].rfind('\n').filter(|line_end| *line_end > limit / 2);
            let end = start + line_end.unwrap_or(limit);
            parts.push(start..end);
            start = after_space(end);
        }
        parts.push(start..text.len());
        parts
    }

    /// These stretches of the text, with an ellipsis between them.
    pub fn excerpt(&self, ranges: &[Range<usize>]) -> Self {
        let mut excerpt = Self::default();
        for range in ranges {
            if !excerpt.text.is_empty() {
                excerpt.text.push_str("\n…\n");
            }
            let base = excerpt.text.len();
            let inside = self.controls.iter().filter(|(offset, _)| range.contains(offset));
            excerpt.controls.extend(inside.map(|(offset, control)| (base + offset - range.start, control.clone())));
            excerpt.text.push_str(&self.text[range.clone()]);
        }
        excerpt
    }

    /// How many matches there are, and the first passages with one.
    pub fn find(&self, search: &Search) -> (usize, Self) {
        let mut passages = Vec::<Range<usize>>::new();
        let mut count = 0;
        for found in search.matches(&self.text) {
            count += 1;
            let shown_to = passages.last().map_or(0, |passage| passage.end);
            if found.end > shown_to && passages.len() < MOST_PASSAGES {
                passages.push(self.passage_around(found, shown_to));
            }
        }
        let all = self.excerpt(&passages);
        (count, all.excerpt(&all.parts()[..1]))
    }

    /// Whole lines where they fit, which keeps a ref with its label.
    fn passage_around(&self, found: Range<usize>, shown_to: usize) -> Range<usize> {
        let text = &self.text;
        let mut start = text.ceil_char_boundary(found.start.saturating_sub(CONTEXT).max(shown_to).min(found.start));
        let mut end = text.floor_char_boundary(found.end + CONTEXT);
        if start > 0 {
            start += text[start..found.start].find('\n').map_or(0, |at| at + 1);
        }
        if end < text.len() {
            end = text[found.end..end].rfind('\n').map_or(end, |at| found.end + at);
        }
        start..end
    }

    /// The lines that `earlier` lacked, and how many of its lines are gone.
    pub fn changes_since(&self, earlier: &Self) -> (Self, usize) {
        let mut unmatched = HashMap::<_, usize>::new();
        for line in earlier.text.lines() {
            *unmatched.entry(line).or_default() += 1;
        }
        let mut added = Vec::new();
        let mut offset = 0;
        for line in self.text.split('\n') {
            match unmatched.get_mut(line) {
                Some(left @ 1..) => *left -= 1,
                _ => added.push(Line { text: line.to_owned(), control: self.control_at(offset).cloned() }),
            }
            offset += line.len() + 1;
        }
        (added.into_iter().collect(), unmatched.values().sum())
    }

    fn control_at(&self, offset: usize) -> Option<&Control> {
        let index = self.controls.binary_search_by_key(&offset, |(offset, _)| *offset).ok()?;
        Some(&self.controls[index].1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text(line: &str) -> Line {
        Line { text: line.to_owned(), control: None }
    }

    fn link(reference: u64, name: &str) -> Line {
        Line { text: format!("[e{reference} link] {name}"), control: Some(Control { reference, ..Control::default() }) }
    }

    fn references(document: Document) -> Vec<u64> {
        document.into_controls().iter().map(|control| control.reference).collect()
    }

    #[test]
    fn find_reaches_the_end_of_a_long_page_and_keeps_refs() {
        let filler = std::iter::repeat_n(text("a filler line"), 5000);
        let page: Document =
            [link(1, "Home")].into_iter().chain(filler).chain([link(9, "Last  Crate"), text("$88")]).collect();
        let (count, passages) = page.find(&Search::new("last crate"));
        assert_eq!(count, 1);
        assert!(passages.text.starts_with("a filler"));
        assert!(passages.text.ends_with("[e9 link] Last  Crate\n$88"));
        assert_eq!(references(passages), [9]);
        assert_eq!(page.find(&Search::new(" ")).0, 0);
    }

    #[test]
    fn changes_are_the_new_lines_with_their_controls() {
        let before: Document = [link(1, "a"), text("b"), text("c")].into_iter().collect();
        let after: Document = [link(1, "a"), text("b"), text("b"), link(2, "d")].into_iter().collect();
        let (added, gone) = after.changes_since(&before);
        assert_eq!(added.text, "b\n[e2 link] d");
        assert_eq!(gone, 1);
        assert_eq!(references(added), [2]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn parts_are_bounded_and_lose_nothing(line in "[aé語 ]{1,90}\n?", times in 0..600usize) {
            let squeezed = |text: &str| text.replace(char::is_whitespace, "");
            let page = Document::plain(line.repeat(times));
            let parts: Vec<_> = page.parts().into_iter().map(|part| &page.text[part]).collect();
            prop_assert!(parts.iter().all(|part| part.chars().count() <= PART));
            prop_assert!(page.find(&Search::new("é")).1.text.chars().count() <= PART);
            prop_assert_eq!(squeezed(&parts.concat()), squeezed(&page.text));
        }
    }
}
