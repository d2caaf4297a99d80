//! Which addresses belong together.

use url::Url;

/// Whether two addresses share a registrable domain. Hosts that have none, such as IP addresses,
/// must agree in host and port.
pub fn same_site(a: &Url, b: &Url) -> bool {
    a.has_host() && a.host() == b.host() && a.port() == b.port()
        || registrable(a).is_some_and(|domain| registrable(b) == Some(domain))
}

/// The registrable domain by the public suffix list, private section included.
pub fn registrable(url: &Url) -> Option<&str> {
    psl::domain_str(url.domain()?.trim_end_matches('.'))
}

/// The name in a registrable domain: `shop` in `www.shop.co.uk`.
pub fn brand(url: &Url) -> Option<&str> {
    registrable(url)?.split('.').next()
}

/// What stands before the registrable domain: `www` in `www.shop.co.uk`.
pub fn subdomain(url: &Url) -> &str {
    url.domain()
        .zip(registrable(url))
        .and_then(|(host, domain)| host.strip_suffix(domain))
        .unwrap_or("")
        .trim_end_matches('.')
}

/// Resolves a reference to a web address that can be requested: no fragment and no credentials.
pub fn resolve(base: &Url, reference: &str) -> Option<Url> {
    let mut url = base.join(reference.trim()).ok()?;
    url.set_fragment(None);
    let plain = url.username().is_empty() && url.password().is_none() && url.as_str().len() <= 2048;
    (plain && matches!(url.scheme(), "http" | "https")).then_some(url)
}

/// The address of a path on the same origin.
pub fn at_path(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_query(None);
    url.set_path(path);
    url
}

/// Scheme, host and port, as text.
pub fn origin(url: &Url) -> &str {
    &url[..url::Position::BeforePath]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_are_told_apart_by_the_public_suffix_list() {
        for (a, b, same) in [
            ("https://shop.co.uk", "http://api.shop.co.uk:8080", true),
            ("https://shop.co.uk", "https://other.co.uk", false),
            ("https://a.vercel.app", "https://b.vercel.app", false),
            ("https://shop.example", "https://notshop.example", false),
            ("http://127.0.0.1:81", "http://127.0.0.1:81/a", true),
            ("http://127.0.0.1:81", "http://127.0.0.1:82", false),
            ("http://10.0.0.1", "http://11.0.0.1", false),
        ] {
            assert_eq!(same_site(&a.parse().unwrap(), &b.parse().unwrap()), same, "{a} {b}");
        }
    }
}
