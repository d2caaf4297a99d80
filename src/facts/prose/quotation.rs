//! Finds where a model's quotation stands in the text that it claims to quote.

use std::ops::Range;

use itertools::Itertools;
use regex::Regex;
use unicode_normalization::char::is_combining_mark;

use super::lexicon::in_word;
use super::significant_chars;

/// Part the digits of one number.
const NUMBER_SEPARATORS: [char; 4] = ['.', ',', '\'', '’'];

/// A text that is ready to be searched for quotations.
#[derive(Debug)]
pub struct QuotableText {
    source: String,
    /// Only the characters that a quotation must keep.
    folded: String,
    /// For each byte of `folded`, where its character begins in `source`.
    origins: Vec<usize>,
    markup: Option<&'static Regex>,
}

impl QuotableText {
    /// What `markup` matches is ignored, in the text and in quotations alike.
    pub fn new(source: &str, markup: Option<&'static Regex>) -> Self {
        let mut folded = String::with_capacity(source.len());
        let mut origins = Vec::with_capacity(source.len());
        for (c, origin) in kept_chars(source, markup) {
            folded.push(c);
            origins.resize(folded.len(), origin);
        }
        Self { source: source.to_owned(), folded, origins, markup }
    }

    /// The text as it was given.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// The bytes of each occurrence that begins and ends on whole numbers and whole words.
    pub fn occurrences(&self, quotation: &str) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let wanted = self.fold(quotation);
        let mut from = 0;
        let starts = std::iter::from_fn(move || {
            let first = wanted.chars().next()?;
            let start = from + self.folded[from..].find(&wanted)?;
            from = start + first.len_utf8();
            Some(start..start + wanted.len())
        });
        starts.filter_map(|folded| self.whole_passage(folded))
    }

    /// The part of a quotation that is compared. It is empty if the quotation says nothing.
    pub fn fold(&self, quotation: &str) -> String {
        let folded: String = kept_chars(quotation, self.markup).map(|(c, _)| c).collect();
        let folded = folded.trim_matches(['.', ',', ';']);
        let says_something = folded.chars().count() >= 2 && folded.contains(char::is_alphanumeric);
        if says_something { folded.to_owned() } else { String::new() }
    }

    fn whole_passage(&self, folded: Range<usize>) -> Option<Range<usize>> {
        let start = self.origins[folded.start];
        let last = self.origins[folded.end - 1];
        // One written character can fold to several, as "é" does.
        let ends_inside_a_character = self.origins.get(folded.end) == Some(&last);
        let end = self.source.ceil_char_boundary(last + 1);
        let is_whole = !ends_inside_a_character && self.can_cut_at(start) && self.can_cut_at(end);
        is_whole.then_some(start..end)
    }

    fn can_cut_at(&self, at: usize) -> bool {
        let (before, after) = self.source.split_at(at);
        let splits_word = before.ends_with(in_spaced_word) && after.starts_with(in_spaced_word);
        !splits_word && !splits_number(before, after)
    }
}

/// The significant characters outside markup, each with where it begins. Two numbers stay apart.
fn kept_chars<'a>(text: &'a str, markup: Option<&'a Regex>) -> impl Iterator<Item = (char, usize)> + 'a {
    let mut marks = markup.into_iter().flat_map(move |markup| markup.find_iter(text)).peekable();
    let unmarked = significant_chars(text).filter(move |(_, bytes)| {
        while marks.next_if(|mark| mark.end() <= bytes.start).is_some() {}
        marks.peek().is_none_or(|mark| bytes.start < mark.start())
    });
    let mut digits_end = None;
    unmarked.flat_map(move |(c, bytes)| {
        let follows_other_digits = digits_end.is_some_and(|end| end < bytes.start);
        let is_new_number = c.is_ascii_digit() && follows_other_digits && !begins_with_thousands(&text[bytes.start..]);
        digits_end = c.is_ascii_digit().then_some(bytes.end);
        is_new_number.then_some(' ').into_iter().chain([c]).map(move |c| (c, bytes.start))
    })
}

/// Whether a character continues a word in a script that puts spaces between words.
fn in_spaced_word(c: char) -> bool {
    let is_thai_lao_tibetan_burmese_or_khmer = matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    (in_word(c) || is_combining_mark(c)) && !is_thai_lao_tibetan_burmese_or_khmer
}

fn splits_number(before: &str, after: &str) -> bool {
    let is_group_space = |c: char| c.is_whitespace() && c != '\n';
    let joined = |left: Option<&str>, right: Option<&str>| {
        left.is_some_and(|left| left.ends_with(char::is_numeric))
            && right.is_some_and(|right| right.starts_with(char::is_numeric))
    };
    let grouped = |left, right: Option<&str>| joined(left, right.filter(|right| begins_with_thousands(right)));
    joined(Some(before), Some(after))
        || joined(before.strip_suffix(NUMBER_SEPARATORS), Some(after))
        || joined(Some(before), after.strip_prefix(NUMBER_SEPARATORS))
        || grouped(before.strip_suffix(is_group_space), Some(after))
        || grouped(Some(before), after.strip_prefix(is_group_space))
}

/// Whether a text begins with exactly three digits, as the second half of "1 298" does.
fn begins_with_thousands(text: &str) -> bool {
    text.chars().take(4).take_while(|c| c.is_numeric()).count() == 3
}

/// The passages of a quotation that leaves parts out with `...` or `…`.
pub fn passages(quotation: &str) -> Vec<&str> {
    let parts = quotation.split('…').flat_map(|part| part.split("..."));
    parts.filter(|part| part.contains(char::is_alphanumeric)).collect_vec()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn found<'a>(text: &'a str, quotation: &str) -> Option<&'a str> {
        QuotableText::new(text, None).occurrences(quotation).next().map(|bytes| &text[bytes])
    }

    #[test]
    fn case_spacing_and_styles_of_marks_are_ignored() {
        for (text, quotation, passage) in [
            ("# Café plans", "CAFE\u{301}  plans.", "Café plans"),
            ("It’s 1\u{a0}298 € – yearly", "\"It's 1298 € - yearly\"", "It’s 1\u{a0}298 € – yearly"),
            ("Small | $9", "Small $9", "Small | $9"),
            ("Now $42.00.", "$42.00", "$42.00"),
            ("A harbour, an arb", "arb", "arb"),
            ("这款地图售价29元起", "地图售价29元", "地图售价29元"),
            ("แผนที่ราคา29บาท", "ราคา29บาท", "ราคา29บาท"),
        ] {
            assert_eq!(found(text, quotation), Some(passage), "{quotation}");
        }
    }

    #[test]
    fn part_of_a_word_or_a_number_is_no_quotation() {
        for (text, quotation) in [
            ("Harbour", "arb"),
            ("Café", "cafe"),
            ("Cafe\u{301}", "cafe"),
            ("Now $42.00", "$4"),
            ("Now $42.50", "$42"),
            ("Now $42.50", "50"),
            ("$1,299", "$1"),
            ("1 298 €", "298 €"),
            ("售价１２９元", "29元"),
            ("$19 95", "$1995"),
            ("Small $9", " . "),
            ("e is a letter", "e"),
        ] {
            assert_eq!(found(text, quotation), None, "{quotation} in {text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_passage_is_found_whatever_surrounds_it(
            before in "\\PC{0,30}",
            passage in "[a-zé]{2,9} [0-9]{2}",
            after in "\\PC{0,30}",
        ) {
            let text = format!("{before}\n{passage}\n{after}");
            prop_assert!(found(&text, &passage.to_uppercase()).is_some());
        }

        #[test]
        fn any_occurrence_is_a_slice_of_the_text(text in "[aé1 ,.語ﬁ]{0,20}", quotation in "[aefi1 ,.語]{0,4}") {
            for bytes in QuotableText::new(&text, None).occurrences(&quotation) {
                prop_assert!(text.get(bytes).is_some());
            }
        }
    }
}
