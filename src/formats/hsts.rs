//! HTTP Strict Transport Security (RFC 6797).

use crate::record::{Exchange, Headers};

/// The HSTS header that covers the host which answered last.
pub fn in_force(exchange: &Exchange) -> Option<&str> {
    let host = exchange.final_url().host_str()?;
    let urls = [&exchange.request.url].into_iter().chain(exchange.redirects.iter().map(|redirect| &redirect.to));
    let headers: Vec<&Headers> = exchange
        .redirects
        .iter()
        .map(|redirect| &redirect.headers)
        .chain(exchange.response().map(|response| &response.headers))
        .collect();
    let covering = urls.zip(headers).filter(|(url, _)| url.scheme() == "https").filter_map(|(url, headers)| {
        let header = headers.get("strict-transport-security")?;
        let from = url.host_str()?;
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
