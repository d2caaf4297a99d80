//! Prose: its lines, sentences and lists.

mod negation;

use std::ops::Range;

use crate::facts::Passage;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::Words;
use crate::formats::excerpt;
use crate::formats::html::Entry;

/// How far a sentence is followed either way, which keeps work linear in text with no full stops.
const REACH: usize = 300;

/// Text with a folded copy to search. A range means the same in both.
#[derive(Debug, Default)]
pub struct Text {
    original: String,
    folded: String,
    entries: Vec<Entry>,
}

impl Text {
    pub fn new(original: String) -> Self {
        Self::with_entries(original, Vec::new())
    }

    /// `entries` are in order.
    pub fn with_entries(original: String, entries: Vec<Entry>) -> Self {
        Self { folded: fold(&original), original, entries }
    }

    /// Markdown or plain text, with its hard-wrapped lines joined.
    pub fn unwrapped(source: &str) -> Self {
        let mut text = String::with_capacity(source.len());
        let mut wraps = false;
        let mut fenced = false;
        let mut entries = Vec::new();
        let mut list = None;
        let mut under_heading = false;
        for line in source.lines().flat_map(|line| line.split('\r')).map(str::trim) {
            fenced ^= line.starts_with("```");
            let line = line.strip_prefix("> ").unwrap_or(line);
            let is_item = ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark))
                || line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(". ");
            let opens = is_item || ["#", "|", "```", "GET ", "POST "].iter().any(|mark| line.starts_with(mark));
            let continues = wraps && !opens && !line.is_empty();
            if !text.is_empty() {
                text.push(if continues { ' ' } else { '\n' });
            }
            if !line.is_empty() && !continues {
                let start = text.len();
                list = is_item.then(|| list.unwrap_or(start));
                entries.extend(list.or(under_heading.then_some(start)).map(|list| Entry { start, list }));
                under_heading = line.starts_with('#');
            }
            text.push_str(line);
            wraps = line.ends_with('\\') || !fenced && line.len() >= 50 && !line.starts_with(['#', '|']);
        }
        Self::with_entries(text, entries)
    }

    pub fn as_str(&self) -> &str {
        &self.original
    }

    pub fn folded(&self) -> &str {
        &self.folded
    }

    pub fn has(&self, range: Range<usize>, words: &Words) -> bool {
        words.occur_in(&self.folded[range])
    }

    /// The range with so many more bytes on each side.
    pub fn widen(&self, range: &Range<usize>, before: usize, after: usize) -> Range<usize> {
        let text = &self.original;
        text.ceil_char_boundary(range.start.saturating_sub(before))..text.floor_char_boundary(range.end + after)
    }

    /// The line around a range: a block of HTML, or a paragraph or list item of Markdown.
    pub fn line(&self, range: &Range<usize>) -> Range<usize> {
        let wide = self.widen(range, 2 * REACH, 2 * REACH);
        let start = self.original[wide.start..range.start].rfind('\n').map_or(wide.start, |at| wide.start + at + 1);
        start..self.original[range.end..wide.end].find('\n').map_or(wide.end, |at| range.end + at)
    }

    /// The sentence around a range, with its closing mark.
    pub fn sentence(&self, range: &Range<usize>) -> Range<usize> {
        let wide = self.widen(range, REACH, REACH);
        let end_after = |from: usize, (at, c): (usize, char)| {
            let next = from + at + c.len_utf8();
            let ends = match c {
                '\n' | '。' | '！' | '？' => true,
                '.' | '!' | '?' => self.original[next..].chars().next().is_none_or(char::is_whitespace),
                _ => false,
            };
            ends.then_some(next)
        };
        let start = self.original[wide.start..range.start].char_indices().rev().find_map(|c| end_after(wide.start, c));
        let end = self.original[range.end..wide.end].char_indices().find_map(|c| end_after(range.end, c));
        start.unwrap_or(wide.start)..end.unwrap_or(wide.end)
    }

    /// Each line.
    pub fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        self.lines_in(0..self.original.len())
    }

    /// Each line of a range.
    pub fn lines_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.original[range.clone()].split('\n').scan(range.start, |start, line| {
            let range = *start..*start + line.len();
            *start = range.end + 1;
            Some(range)
        })
    }

    /// The sentence around a range, as evidence.
    pub fn passage(&self, range: &Range<usize>) -> Passage {
        Passage { quotation: self.quote(range), context: self.context(range) }
    }

    /// A range by itself, as evidence.
    pub fn exact_passage(&self, range: &Range<usize>) -> Passage {
        Passage { quotation: excerpt(&self.original[range.clone()]), context: self.context(range) }
    }

    /// The start of a range with what stands around it.
    pub fn context(&self, range: &Range<usize>) -> String {
        let start = self.widen(&(range.start..range.start), 0, range.len().min(REACH));
        self.original[self.widen(&start, 120, 120)].trim().to_owned()
    }

    /// Each passage that claims one of the words.
    pub fn claimed<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = Passage> {
        self.claims(words).map(|at| self.passage(&at))
    }

    /// The passage around a range, short enough for a report.
    pub fn quote(&self, range: &Range<usize>) -> String {
        let sentence = self.sentence(range);
        let near = self.widen(range, 100, 100);
        excerpt(&self.original[sentence.start.max(near.start)..sentence.end.min(near.end)])
    }
}
