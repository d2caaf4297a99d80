//! The values that options and the project file both take. Each error says what to give instead.

use std::time::Duration;

use crate::record::Trials;

/// The most trials that can be asked for.
pub const MOST_TRIALS: u32 = 1000;

/// A count of trials.
pub fn trial_count(text: &str) -> Result<u32, &'static str> {
    text.trim().parse().ok().filter(|count| (1..=MOST_TRIALS).contains(count)).ok_or("give a number from 1 to 1000")
}

/// A count of trials, or `auto`.
pub fn trials(text: &str) -> Result<Trials, &'static str> {
    if text.trim().eq_ignore_ascii_case("auto") {
        return Ok(Trials::Auto { max: MOST_TRIALS });
    }
    trial_count(text).map(Trials::Fixed).map_err(|_| "give a number from 1 to 1000, or auto")
}

/// What a shopper is told to do.
pub fn task(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|task| !task.is_empty()).ok_or("a task cannot be empty")
}

/// An amount of US dollars.
pub fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|usd| usd.is_finite() && *usd >= 0.0).ok_or("give an amount of dollars, such as 12.50")
}

/// An overall score.
pub fn score(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|score| (0.0..=100.0).contains(score)).ok_or("give a score from 0 to 100")
}

/// A length of time.
pub fn age(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text).map_err(|_| "give a number and a unit, such as 12h, 30d or 8weeks")
}
