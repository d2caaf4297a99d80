//! The cookies that sites set during one job. They are never stored.

use std::collections::HashMap;

use cookie_store::{CookieStore, RawCookie};
use itertools::Itertools;
use parking_lot::Mutex;
use url::Url;

use crate::formats::hosts::registrable;

/// Keeps each registrable domain's cookies apart, so that no site can set one for another.
#[derive(Default)]
pub(super) struct CookieJar(Mutex<HashMap<String, CookieStore>>);

impl CookieJar {
    pub fn store(&self, url: &Url, headers: &http::HeaderMap) {
        let fields = headers.get_all(http::header::SET_COOKIE).iter().filter_map(|value| value.to_str().ok());
        let cookies = fields.filter_map(|field| RawCookie::parse(field.to_owned()).ok());
        self.0.lock().entry(owner(url).to_owned()).or_default().store_response_cookies(cookies, url);
    }

    /// The value of a request's `Cookie` header, if any cookie applies.
    pub fn header(&self, url: &Url) -> Option<String> {
        let stores = self.0.lock();
        let cookies = stores.get(owner(url))?.get_request_values(url);
        let header = cookies.map(|(name, value)| format!("{name}={value}")).join("; ");
        (!header.is_empty()).then_some(header)
    }
}

fn owner(url: &Url) -> &str {
    registrable(url).or(url.host_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cookies_stay_within_their_site() {
        let jar = CookieJar::default();
        let set = ["own=1", "shared=2; Domain=shop.co.uk", "wide=3; Domain=co.uk"];
        let headers = set.into_iter().map(|field| (http::header::SET_COOKIE, field.parse().unwrap())).collect();
        jar.store(&"https://www.shop.co.uk/".parse().unwrap(), &headers);
        let sent = |url: &str| jar.header(&url.parse().unwrap()).unwrap_or_default();
        assert!(sent("https://www.shop.co.uk/a").contains("own=1"));
        assert!(sent("https://api.shop.co.uk/").contains("shared=2"));
        assert!(!sent("https://api.shop.co.uk/").contains("own=1"));
        assert_eq!(sent("https://other.co.uk/"), "");
    }
}
