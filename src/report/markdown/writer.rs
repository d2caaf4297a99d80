//! Builds Markdown in which outside text stays text.

use itertools::Itertools;

use crate::report::inline::spans;
use crate::report::safe::{plain, printable};

/// `text` with nothing left that makes markup, a link or a mention. It must not begin a line.
pub fn escape(text: &str) -> String {
    let text = plain(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let before = &text.as_bytes()[..at];
        let after = &text[at + character.len_utf8()..];
        let in_a_word =
            before.last().is_some_and(u8::is_ascii_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let is_markup = match character {
            '_' => !in_a_word,
            ':' => after.starts_with("//"),
            '.' => before[at.saturating_sub(3)..].eq_ignore_ascii_case(b"www"),
            _ => "\\`*[]<>|~&#$".contains(character),
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(character);
        // GitHub finds mentions and issue numbers after it has removed backslashes. A word joiner hides them.
        escaped.extend(matches!(character, '@' | '#').then_some('\u{2060}'));
    }
    escaped
}

/// Like [`escape`], but code between backticks stays code. It must not stand in a table.
pub fn sentence(text: &str) -> String {
    let spans = spans(text).into_iter();
    spans.map(|span| if span.is_code { format!("`{}`", plain(span.text)) } else { escape(span.text) }).collect()
}

pub fn row<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> String {
    format!("| {} |\n", cells.into_iter().map(|cell| escape(cell.as_ref())).join(" | "))
}

pub fn table_head(headings: &[&str]) -> String {
    format!("{}|{}\n", row(headings), "---|".repeat(headings.len()))
}

/// Builds a page block by block. All text goes through here, and so is escaped once.
#[derive(Default)]
pub struct MarkdownWriter(pub String);

impl MarkdownWriter {
    /// A block that opens with `markup`.
    pub fn line(&mut self, markup: &str, text: &str) {
        self.0 += &format!("{markup} {}\n\n", escape(text));
    }

    /// Like [`Self::line`], for a sentence that may hold code.
    pub fn sentence(&mut self, markup: &str, text: &str) {
        self.0 += &format!("{markup} {}\n\n", sentence(text));
    }

    /// A paragraph of our own, which is not escaped.
    pub fn own(&mut self, markdown: &str) {
        self.0 += &format!("{markdown}\n\n");
    }

    pub fn numbered(&mut self, items: &[String]) {
        for (number, item) in (1..).zip(items) {
            // An item that began with a dash or a number would open a list of its own.
            let guard = if item.starts_with(char::is_alphabetic) { "" } else { "\u{2060}" };
            self.0 += &format!("{number}. {guard}{}\n", sentence(item));
        }
        self.0 += if items.is_empty() { "" } else { "\n" };
    }

    /// A code block, with a fence that is longer than any run of backticks inside it.
    pub fn code(&mut self, language: &str, code: &str) {
        let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let language: String = language.chars().filter(char::is_ascii_alphanumeric).collect();
        self.0 += &format!("{fence}{language}\n{}\n{fence}\n\n", printable(code));
    }

    /// A table under a heading, or nothing if it has no rows.
    pub fn table(&mut self, heading: &str, headings: &[&str], rows: impl IntoIterator<Item = String>) {
        let rows: String = rows.into_iter().collect();
        if !rows.is_empty() {
            self.line("###", heading);
            self.0 += &format!("{}{rows}\n", table_head(headings));
        }
    }
}
