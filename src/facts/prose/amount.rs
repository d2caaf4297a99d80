//! Whether a passage that is quoted as a price could be one.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::fold;
use super::lexicon::WORDS;

/// Bytes on each side of a passage in which its currency or its label may stand.
const REACH: usize = 12;

/// A number with decimals, or beside a code such as `ETH`.
static SUM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d[.,]\d\d|\d ?[A-Z]{3,5}\b|\b[A-Z]{3} \d").expect("a literal"));

/// Whether a passage of a text holds an amount of money, or says that something other than delivery is free.
pub fn states_a_price(text: &str, passage: &Range<usize>) -> bool {
    let quoted = fold(&text[passage.clone()]);
    let is_about_delivery = |free: &Range<usize>| WORDS.shipping.begin(quoted[free.end..].trim_start());
    if WORDS.free.find_all(&quoted).any(|free| !is_about_delivery(&free)) {
        return true;
    }
    let start = text.ceil_char_boundary(passage.start.saturating_sub(REACH));
    let near = &text[start..text.floor_char_boundary(passage.end + REACH)];
    let currencies = [&WORDS.currency, &WORDS.currency_after, &WORDS.currency_doubtful, &WORDS.currency_terse];
    let is_money = currencies.iter().any(|currency| currency.occur_in(near))
        || SUM.is_match(near)
        || WORDS.amount_label.occur_in(&fold(near));
    quoted.contains(char::is_numeric) && is_money
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_price(text: &str) -> bool {
        states_a_price(text, &(0..text.len()))
    }

    #[test]
    fn an_amount_in_any_notation_or_the_word_free_is_a_price() {
        for text in ["Now $42", "1 298 €", "29元", "2 ETH a call", r#""amount":"10000""#, "5 credits", "Free forever"]
        {
            assert!(is_price(text), "{text}");
        }
        assert!(states_a_price("Only €42 today", &(8..10)));
    }

    #[test]
    fn other_words_and_numbers_are_none() {
        for text in ["Toggle navigation", "Open 24 hours", "Prices in USD", "With free delivery"] {
            assert!(!is_price(text), "{text}");
        }
    }
}
