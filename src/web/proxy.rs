//! The user's proxy, from `--proxy` or the usual variables.

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use url::Url;

use super::NetworkError;
use crate::record::Site;

/// Has no `Debug`, because a proxy's URL may hold a password.
pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    matcher: Matcher,
    /// Chosen for this command, and so meant even for a site on this computer.
    explicit: bool,
}

impl Proxies {
    /// Direct connections only.
    pub fn none() -> Self {
        Self::new(None, None, "", true)
    }

    /// One proxy for all site traffic.
    pub fn all(url: &str) -> Result<Self, NetworkError> {
        let proxy = parse(url, "--proxy")?;
        Ok(Self::new(Some(proxy.clone()), Some(proxy), "", true))
    }

    /// The proxies that `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` name.
    pub fn from_environment() -> Result<Self, NetworkError> {
        let variable = |name: &str| {
            let set = |name: String| Some((std::env::var(&name).ok().filter(|value| !value.trim().is_empty())?, name));
            set(name.to_lowercase()).or_else(|| set(name.to_owned()))
        };
        let proxy =
            |name| variable(name).or_else(|| variable("ALL_PROXY")).map(|(url, name)| parse(&url, &name)).transpose();
        let (exceptions, _) = variable("NO_PROXY").unwrap_or_default();
        Ok(Self::new(proxy("HTTP_PROXY")?, proxy("HTTPS_PROXY")?, &exceptions, false))
    }

    fn new(http: Option<Url>, https: Option<Url>, exceptions: &str, explicit: bool) -> Self {
        let text = |proxy: &Option<Url>| proxy.as_ref().map(Url::to_string).unwrap_or_default();
        let matcher = Matcher::builder().http(text(&http)).https(text(&https)).no(exceptions).build_lossy();
        Self { http, https, matcher, explicit }
    }

    /// The proxy that carries a request made for `site`, if any does.
    pub(crate) fn carrying(&self, site: &Site, url: &Url) -> Option<Intercept> {
        let local = !self.explicit && site.is_loopback() && url.host() == site.url().host();
        self.matcher.intercept(&url.origin().ascii_serialization().parse().ok()?).filter(|_| !local)
    }

    /// Sends all of a client's requests through the proxies.
    pub(crate) fn apply(&self, builder: reqwest::ClientBuilder) -> reqwest::Result<reqwest::ClientBuilder> {
        let http = self.http.clone().map(reqwest::Proxy::http);
        let https = self.https.clone().map(reqwest::Proxy::https);
        http.into_iter().chain(https).try_fold(builder, |builder, proxy| Ok(builder.proxy(proxy?)))
    }
}

fn parse(text: &str, from: &str) -> Result<Url, NetworkError> {
    let text = text.trim();
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| NetworkError::Proxy(from.to_owned()))
}
