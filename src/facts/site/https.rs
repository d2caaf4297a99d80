//! How the connection to the homepage is protected.

use super::{not_requested, unanswered};
use crate::facts::crawl::Crawl;
use crate::facts::{Citation, Fact, StandIn};
use crate::formats::{excerpt, hsts};
use crate::record::FailureKind;

/// What came of asking for the homepage over HTTPS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Https {
    /// The certificate is valid and HSTS is in force.
    Strict,
    /// The certificate is valid, and HSTS is missing or switched off.
    WithoutHsts,
    /// The certificate is valid, and a challenge page answered without the site's own headers.
    Challenged,
    /// HTTPS redirects to plain HTTP.
    Downgraded,
    /// The certificate is not valid for the host.
    InvalidCertificate,
    /// Only plain HTTP answers.
    HttpOnly,
    /// The site is on this computer, and the user named it with `http://`.
    Loopback,
}

pub fn protection(crawl: &Crawl) -> Fact<Https> {
    let site = crawl.site();
    if site.is_loopback() && site.url().scheme() == "http" {
        return Fact::by_protocol(Https::Loopback, Citation::new(site.url().as_str()));
    }
    let home = crawl.homepage();
    let address = crawl.homepage_over("https");
    let secure = home.filter(|home| home.url().scheme() == "https").or_else(|| crawl.get(&address));
    let Some(secure) = secure else { return not_requested(&address) };
    let serves_http = home.is_some_and(|home| home.status().is_some());
    let protection = match &secure.exchange.result {
        Ok(_) if secure.url().scheme() == "http" => Https::Downgraded,
        Ok(_) => match hsts::in_force(&secure.exchange) {
            Some(header) => return Fact::by_protocol(Https::Strict, secure.cite().quoting(excerpt(header))),
            None if matches!(secure.stand_in, Some(StandIn::Challenge(_))) => Https::Challenged,
            None => Https::WithoutHsts,
        },
        Err(failure) => match failure.kind {
            FailureKind::Certificate => Https::InvalidCertificate,
            FailureKind::Tls | FailureKind::Refused | FailureKind::NoSuchHost if serves_http => Https::HttpOnly,
            _ => return unanswered(secure),
        },
    };
    Fact::by_protocol(protection, secure.cite())
}
