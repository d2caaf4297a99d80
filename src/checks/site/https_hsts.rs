//! `https_hsts`: is the connection safe, and must it be?

use super::{SiteCheck, UNKNOWN, cite, unknown};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::Document;
use crate::formats::excerpt;
use crate::record::{Exchange, FailureKind, Headers};

pub const CHECK: SiteCheck = Check {
    id: "https_hsts",
    why: "An agent will not send payment details over a connection that can be read. Full points for valid \
        HTTPS with HSTS in force, and three fifths without HSTS. None for HTTP only or an invalid \
        certificate.",
    findings: &[&STRICT, &LAX, &NONE, &LOCAL, &UNKNOWN],
    judge,
};

static STRICT: Finding = Finding { slug: "https-with-hsts", meaning: "HTTPS is valid and HSTS is in force.", fix: "" };

static LAX: Finding = Finding {
    slug: "https-without-hsts",
    meaning: "HTTPS is valid, but HSTS is missing or switched off.",
    fix: "Send `Strict-Transport-Security: max-age=31536000` with every HTTPS answer.",
};

static NONE: Finding = Finding {
    slug: "no-https",
    meaning: "The site is served only over HTTP, or its certificate is not valid.",
    fix: "Serve the site over HTTPS with a certificate from a public authority.",
};

static LOCAL: Finding =
    Finding { slug: "loopback-http", meaning: "The site is on this computer and was named with http://.", fix: "" };

fn judge(crawl: &Crawl) -> Outcome {
    let site = crawl.site();
    if site.is_loopback() && site.url().scheme() == "http" {
        return LOCAL.not_applicable("The site is on this computer, and was named with http://.");
    }
    let home = crawl.homepage();
    let secure =
        home.filter(|home| home.url().scheme() == "https").or_else(|| crawl.get(&crawl.homepage_over("https")));
    let Some(secure) = secure else { return UNKNOWN.cant_test("No request over HTTPS was recorded.") };
    let serves_http = home.is_some_and(|home| home.status().is_some());
    let outcome = match &secure.exchange.result {
        Ok(_) if secure.url().scheme() == "http" => NONE.zero("HTTPS redirects to plain HTTP."),
        Ok(_) => return strictness(secure),
        Err(failure) => match failure.kind {
            FailureKind::Certificate => NONE.zero("The certificate is not valid for the host."),
            FailureKind::Tls | FailureKind::Refused | FailureKind::NoSuchHost if serves_http => {
                NONE.zero("The site answers over HTTP, but not over HTTPS.")
            }
            _ => return unknown(secure),
        },
    };
    outcome.citing([cite(secure)])
}

fn strictness(home: &Document) -> Outcome {
    match policy(&home.exchange) {
        Some(header) => {
            STRICT.full("HTTPS is valid and HSTS is in force.").citing([cite(home).quoting(excerpt(header))])
        }
        // A firewall's page does not carry the site's own headers.
        None if home.wall.is_some() => {
            LAX.share(0.6, "HTTPS is valid. The challenge page that answered sets no HSTS.").citing([cite(home)])
        }
        None => LAX.share(0.6, "HTTPS is valid, but HSTS is missing or switched off.").citing([cite(home)]),
    }
}

/// The HSTS header that covers the host which answered last.
fn policy(exchange: &Exchange) -> Option<&str> {
    let host = exchange.final_url().host_str()?;
    let urls = [&exchange.request.url].into_iter().chain(exchange.redirects.iter().map(|redirect| &redirect.to));
    let headers: Vec<&Headers> = exchange
        .redirects
        .iter()
        .map(|redirect| &redirect.headers)
        .chain(exchange.response().map(|response| &response.headers))
        .collect();
    let covering = urls.zip(headers).filter(|(url, _)| url.scheme() == "https").filter_map(|(url, headers)| {
        let (header, from) = (headers.get("strict-transport-security")?, url.host_str()?);
        (from == host || host.ends_with(&format!(".{from}")) && directive(header, "includesubdomains").is_some())
            .then_some(header)
    });
    let is_positive =
        |age: &str| age.bytes().all(|digit| digit.is_ascii_digit()) && !age.trim_start_matches('0').is_empty();
    covering.last().filter(|header| directive(header, "max-age").is_some_and(is_positive))
}

fn directive<'a>(header: &'a str, wanted: &str) -> Option<&'a str> {
    header.split(',').next()?.split(';').find_map(|directive| {
        let (name, value) = directive.split_once('=').unwrap_or((directive, ""));
        name.trim().eq_ignore_ascii_case(wanted).then(|| value.trim().trim_matches('"'))
    })
}
