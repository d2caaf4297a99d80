//! Keeps text from sites, models and users from acting on the terminal or viewer that shows it.

use std::borrow::Cow;

use itertools::Itertools;

/// `text` on one line, with characters that a terminal would obey written as visible escapes.
pub fn plain(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if text.contains(['\n', '\t']) { text.replace(['\n', '\t'], " ").into() } else { text }
}

/// Like [`plain`], but keeps line ends and tabs. The escapes are JSON's, so JSON keeps its meaning.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars().filter(|character| *character != '\r') {
        if is_active(character) {
            safe += &format!("\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe.into()
}

/// `text` as a CSV field that no spreadsheet takes for a formula, even one that splits at semicolons.
pub fn spreadsheet_cell(text: &str) -> String {
    let is_formula = |part: &str| {
        let part = part.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        part.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    plain(text).split(';').map(|part| format!("{}{part}", if is_formula(part) { "'" } else { "" })).join(";")
}

/// `text` as an address that is safe to link to. An imported report may hold anything in an address's place.
pub fn web_address(text: &str) -> Option<url::Url> {
    url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Controls, line separators, overrides of the writing direction, and what XML forbids.
fn is_active(character: char) -> bool {
    matches!(character,
        '\0'..='\x08' | '\x0b'..='\x1f' | '\x7f'..='\u{9f}'
        | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn controls_become_visible_and_words_are_left_alone() {
        assert_eq!(plain("a\x1b[2J\u{9b}b\r\nc\u{202e}"), "a\\u001b[2J\\u009bb c\\u202e");
        assert_eq!(printable("größe\t価格\r\nسعر 👩‍💻"), "größe\t価格\nسعر 👩‍💻");
    }

    #[test]
    fn formulas_are_disarmed_wherever_a_cell_may_begin() {
        let cells = ["=1+1", "\t@SUM(A1)", "a; -2", "a-b=c"].map(spreadsheet_cell);
        assert_eq!(cells, ["'=1+1", "' @SUM(A1)", "a;' -2", "a-b=c"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_control_survives_and_json_keeps_its_meaning(text in "[\\x00-\\xff\u{2028}-\u{2069}]*") {
            prop_assert!(!plain(&text).contains(char::is_control));
            let json = serde_json::to_string(&text).unwrap();
            prop_assert_eq!(serde_json::from_str::<String>(&printable(&json)).unwrap(), text);
        }
    }
}
