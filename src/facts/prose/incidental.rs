//! The parts of a page's text that change from one visit to the next and mean nothing.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// An amount of money, which is kept, or a run of counters, dates, times and ids.
static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    let amount = r"\p{Sc} ?\d[\d.,]*|\b\d[\d.,]* ?\p{Sc}";
    let month = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|\
                 oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
    let day = "(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun";
    let relative = r"[ap]m|(?:second|minute|hour|day|week)s? ago";
    let word = format!(r"\b(?:[a-z0-9_-]*[0-9][a-z0-9_-]*|[a-z_-]{{24,}}|{month}|{day}|{relative})\b");
    let pattern = format!(r"(?i)(?<kept>{amount})|(?<run>{word}(?:[ .,:/]+{word})*)");
    // Words are told apart by ASCII alone, so that a counter in unspaced text stands by itself.
    Regex::new(&pattern.replace(r"\b", r"(?-u:\b)")).expect("a literal")
});

/// The text with `#` in place of each counter, date, time and id.
pub fn without_incidentals(text: &str) -> String {
    let replacement = |found: &Captures<'_>| match found.name("run").map(|run| run.as_str()) {
        // "0 left" does not say what "5 left" said.
        Some("0") | None => found[0].to_owned(),
        Some(_) => "#".to_owned(),
    };
    PARTS.replace_all(text, replacement).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_dates_and_ids_are_incidental() {
        for (before, after) in [
            ("7 people looked at this", "1,204 people looked at this"),
            ("Order by Friday, 30 April 2027, 9:00 am", "Order by Mon, 3 May 2027, 11:30 pm"),
            ("Sold 3 minutes ago", "Sold 2 hours ago"),
            ("/buy?sid=9f2c1e77&item=mug", "/buy?sid=a01b44d2&item=mug"),
            ("今日は12人が見ました", "今日は340人が見ました"),
        ] {
            assert_eq!(without_incidentals(before), without_incidentals(after));
        }
    }

    #[test]
    fn prices_periods_and_running_out_are_not() {
        for (before, after) in [
            ("A mug is $9.00", "A mug is $11.00"),
            ("9,00 €", "9,50 €"),
            ("$5 per day", "$5 per week"),
            ("5 left", "0 left"),
            ("今日は売り切れ1点", "今日は在庫あり1点"),
        ] {
            assert_ne!(without_incidentals(before), without_incidentals(after));
        }
    }
}
