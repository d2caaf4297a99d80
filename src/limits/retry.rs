//! How often to try again, and how long to wait first.

use std::time::Duration;

use crate::record::Headers;

/// The retries that are left for one piece of work.
#[derive(Clone, Copy, Debug)]
pub struct Retry {
    left: u32,
    pause: Duration,
    longest: Duration,
}

impl Retry {
    /// A request to a site, whose guest we are.
    pub const SITE: Self = Self::new(1, 100, 3);
    /// A request that a site answered with 429. The wait is its host's gate's to set.
    pub const SITE_PACE: Self = Self::new(3, 0, 0);
    /// A request that could not leave, because this computer had no socket to spare.
    pub const SHORTAGE: Self = Self::new(7, 250, 10);
    /// A model call that met an outage.
    pub const OUTAGE: Self = Self::new(4, 400, 300);
    /// A model call that the provider was too busy for.
    pub const OVERLOAD: Self = Self::new(7, 400, 300);
    /// A model call that met a rate limit, which is sure to lift.
    pub const RATE_LIMIT: Self = Self::new(40, 1000, 900);
    /// A session whose tab or browser died.
    pub const SESSION: Self = Self::new(2, 100, 1);

    const fn new(left: u32, first_pause_millis: u64, longest_seconds: u64) -> Self {
        Self { left, pause: Duration::from_millis(first_pause_millis), longest: Duration::from_secs(longest_seconds) }
    }

    /// The pause before the next try. There is none when the tries are used up, or when the server
    /// asks for a longer wait than the work is worth: coming back early would ignore its request.
    pub fn next(&mut self, told: Option<Duration>) -> Option<Duration> {
        self.left = self.left.checked_sub(1)?;
        let backoff = self.pause.mul_f64(0.75 + fastrand::f64() / 2.0).min(self.longest);
        self.pause = (self.pause * 2).min(Duration::from_secs(30));
        // A server that keeps asking for no wait, or a tiny one, would use up the tries at once.
        let pause = told.filter(|told| !told.is_zero()).map_or(backoff, |told| told.max(backoff / 8));
        Some(pause).filter(|pause| *pause <= self.longest)
    }

    /// Sleeps for the next pause, and says whether to try again.
    pub async fn wait(&mut self, told: Option<Duration>) -> bool {
        let Some(pause) = self.next(told) else { return false };
        tokio::time::sleep(pause).await;
        true
    }
}

/// The wait that an answer asks for.
pub fn retry_after(headers: &Headers) -> Option<Duration> {
    let number = |name| headers.get(name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(headers.get("retry-after")?).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
    };
    let seconds =
        number("retry-after-ms").map(|millis| millis / 1000.0).or(number("retry-after")).or_else(until_date)?;
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_as_told_in_each_notation() {
        let told = |fields: &[(&str, &str)]| retry_after(&fields.iter().copied().collect());
        assert_eq!(told(&[("Retry-After", "2"), ("retry-after-ms", "250")]), Some(Duration::from_millis(250)));
        assert_eq!(told(&[("retry-after", "1.5")]), Some(Duration::from_millis(1500)));
        assert_eq!(told(&[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")]), Some(Duration::ZERO));
        assert_eq!(told(&[("retry-after", "-1")]), None);
    }

    #[test]
    fn a_rate_limit_that_asks_for_no_wait_is_still_given_minutes_to_lift() {
        for told in [Duration::ZERO, Duration::from_millis(5)] {
            let mut retry = Retry::RATE_LIMIT;
            let waited: Duration = std::iter::from_fn(|| retry.next(Some(told))).sum();
            assert!(waited > Duration::from_secs(90), "{told:?}");
        }
    }

    #[test]
    fn a_site_is_retried_once_and_never_sooner_than_it_asks() {
        let mut retry = Retry::SITE;
        assert!(retry.next(None).is_some());
        assert!(retry.next(None).is_none());
        assert_eq!({ Retry::SITE }.next(Some(Duration::from_secs(60))), None);
    }
}
