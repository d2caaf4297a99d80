//! Names, numbers and dates as people read them.

use itertools::Itertools;

use crate::score::round;

/// A slug as words: `site_blocked` is "Site blocked".
pub fn title(slug: impl ToString) -> String {
    let words = slug.to_string().replace(['_', '-'], " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Such as `1 step` or `3 steps`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// Such as `a, b and c`.
pub fn listed<T: AsRef<str>>(items: &[T], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.as_ref().to_owned(),
        [others @ .., last] => {
            format!("{} {conjunction} {}", others.iter().map(T::as_ref).join(", "), last.as_ref())
        }
    }
}

/// A score to one decimal, or a dash.
pub fn figure(score: Option<f64>) -> String {
    score.map_or_else(|| "–".to_owned(), |score| format!("{:.1}", round(score, 1)))
}

/// A difference with its sign, or a dash.
pub fn signed(difference: Option<f64>) -> String {
    match difference {
        None => figure(None),
        Some(0.0) => figure(Some(0.0)),
        Some(by) => format!("{by:+.1}"),
    }
}

/// A share of 1 as a whole percentage.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A timestamp for people, such as `2 Jan 2027, 03:15 UTC`. An imported report's may have no time zone.
pub fn moment(timestamp: &str) -> String {
    const FORM: &str = "%-d %b %Y, %H:%M";
    if let Ok(instant) = timestamp.parse::<jiff::Timestamp>() {
        return format!("{} UTC", instant.strftime(FORM));
    }
    let local = timestamp.parse::<jiff::civil::DateTime>();
    local.map_or_else(|_| timestamp.to_owned(), |local| local.strftime(FORM).to_string())
}

/// The day of a date or a timestamp, such as `2 Jan 2027`.
pub fn day(timestamp: &str) -> String {
    let date = timestamp.get(..10).and_then(|date| date.parse::<jiff::civil::Date>().ok());
    date.map_or_else(|| timestamp.to_owned(), |date| date.strftime("%-d %b %Y").to_string())
}

/// An amount in US dollars. Amounts under ten cents keep four decimals.
pub fn dollars(usd: f64) -> String {
    if usd > 0.0 && usd < 0.1 { format!("${usd:.4}") } else { format!("${usd:.2}") }
}
