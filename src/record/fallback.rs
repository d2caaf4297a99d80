//! When a homepage is tried over plain HTTP. The probes and the browser follow this one rule.

use url::Url;

use super::{Failure, FailureKind};

/// The plain HTTP address to try after `url` failed, if plain HTTP might fare better.
pub fn http_fallback(url: &Url, failure: &Failure) -> Option<Url> {
    use FailureKind::{Certificate, NoSuchHost, Refused, Reset, Timeout, Tls};
    let is_connection_failure = matches!(failure.kind, Certificate | NoSuchHost | Refused | Reset | Timeout | Tls);
    if url.scheme() != "https" || !is_connection_failure {
        return None;
    }
    let mut plain = url.clone();
    plain.set_scheme("http").ok()?;
    Some(plain)
}

/// Whether an answer with this status over plain HTTP counts in place of the failure over HTTPS.
pub fn http_fallback_counts(status: u16) -> bool {
    status < 500
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sites_own_failure_over_https_is_tried_again() {
        let fallback =
            |url: &str, kind| http_fallback(&url.parse().unwrap(), &Failure::new(kind, "")).map(String::from);
        assert_eq!(fallback("https://a.example/shop", FailureKind::Tls).as_deref(), Some("http://a.example/shop"));
        assert_eq!(fallback("https://a.example/", FailureKind::Offline), None);
        assert_eq!(fallback("http://a.example/", FailureKind::Refused), None);
    }
}
