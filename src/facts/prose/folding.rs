//! The differences between two spellings of a text that carry no meaning.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// Text to search for words in: lower case, with hyphens and underscores as spaces. Every character keeps its
/// byte offset, so a range means the same in the original.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    folded.extend(text.chars().map(|c| match c {
        '-' | '_' => ' ',
        _ => Some(lower_case(c)).filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c),
    }));
    folded
}

/// The characters that a quotation must keep, each with the bytes that it came from. Letter case, spacing,
/// quotation marks, Markdown's marks and the Unicode form do not matter.
pub fn significant_chars(text: &str) -> impl Iterator<Item = (char, Range<usize>)> {
    text.char_indices().flat_map(|(at, written)| {
        let plain = std::iter::once(written).nfkd().map(lower_case).filter_map(significant);
        plain.map(move |plain| (plain, at..at + written.len_utf8()))
    })
}

fn lower_case(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        'ς' => 'σ',
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

fn significant(c: char) -> Option<char> {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '#' | '|' | '→' | '*' | '`' | '\\' | '"' | '\'' | '\u{2018}'..='\u{201f}' => None,
        '\u{ad}' | '\u{200b}'..='\u{200f}' => None,
        _ => Some(c).filter(|c| !c.is_whitespace()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_quotation_need_not_keep_case_spacing_or_marks() {
        let kept = |text| significant_chars(text).map(|(c, _)| c).collect::<String>();
        assert_eq!(kept("**Mug** “Ｌarge”\n$10–20"), "muglarge$10-20");
        assert_eq!(kept("ΤΙΜΈΣ"), kept("τιμές"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn folding_keeps_offsets(text in "\\PC*") {
            let offsets = |text: &str| text.char_indices().map(|(at, _)| at).collect::<Vec<_>>();
            prop_assert_eq!(offsets(&fold(&text)), offsets(&text));
        }
    }
}
