//! What opens a protected site. It is added to requests as they leave, and is never recorded.

use std::collections::BTreeMap;

use base64::prelude::*;
use itertools::Itertools;
use url::Url;

use super::redactor::Redactor;

/// Headers that belong to the connection.
const RESERVED_HEADERS: [&str; 5] = ["host", "connection", "content-length", "transfer-encoding", "upgrade"];
/// Parts of a name that say that its value is a credential.
const TOKEN_NAMES: [&str; 10] = ["token", "secret", "key", "pass", "pwd", "auth", "sig", "preview", "access", "digest"];
/// A shorter value is too likely to occur in a page by chance.
const SHORTEST_SECRET: usize = 6;

/// A site's credentials as the user gives them.
#[derive(Clone, Default)]
pub struct CredentialSettings {
    /// `user:password`.
    pub basic_auth: Option<String>,
    /// Request headers, by name.
    pub headers: BTreeMap<String, String>,
    /// Cookies, by name.
    pub cookies: BTreeMap<String, String>,
    /// Hosts beside the site's own that are sent them, each with a port if it is not 80 or 443.
    pub hosts: Vec<String>,
}

/// A credential that cannot be sent. No message repeats a value.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CredentialError {
    /// `basic_auth` has no colon.
    #[error("basic_auth must be written as user:password")]
    BasicAuth,
    /// A header's or cookie's name is not an HTTP token.
    #[error("the name of a header or cookie may hold only letters, digits and marks such as - and _")]
    Name,
    /// A value cannot be put in a header.
    #[error("the value of {0} is empty or has a character that cannot be sent, such as a line break")]
    Value(String),
    /// The header is not the user's to set.
    #[error("the header {0} belongs to the connection and cannot be set")]
    Reserved(String),
    /// An entry of `credential_hosts` is not a host.
    #[error("each of credential_hosts must be a host alone, such as api.shop.example or api.shop.example:8443")]
    Host,
}

/// A site's credentials, its address's query string among them, and the hosts that may be sent them.
#[derive(Clone, Default)]
pub struct Credentials {
    /// The site's address without its query. A site with no credentials has none here.
    home: Option<Url>,
    other_hosts: Vec<Url>,
    /// The query's parameters, as written.
    query: Vec<String>,
    headers: Vec<(String, String)>,
    cookies: Vec<(String, String)>,
    redactor: Redactor,
}

impl Credentials {
    pub(super) fn new(home: &Url, query: Vec<String>, settings: CredentialSettings) -> Result<Self, CredentialError> {
        let mut secrets = Vec::new();
        let mut headers = BTreeMap::new();
        let mut cookies = Vec::from_iter(settings.cookies);
        if let Some(login) = settings.basic_auth {
            let (_, password) = login.split_once(':').ok_or(CredentialError::BasicAuth)?;
            secrets.extend([password.to_owned(), login.clone()]);
            headers.insert("authorization".to_owned(), format!("Basic {}", BASE64_STANDARD.encode(&login)));
        }
        for (name, value) in settings.headers {
            match name.to_ascii_lowercase() {
                name if RESERVED_HEADERS.contains(&name.as_str()) => return Err(CredentialError::Reserved(name)),
                name if name == "cookie" => cookies.extend(value.split(';').map(owned_pair)),
                name => drop(headers.insert(name, value.trim().to_owned())),
            }
        }
        let headers = Vec::from_iter(headers);
        headers.iter().try_for_each(|(name, value)| check(name, value, ""))?;
        cookies.iter().try_for_each(|(name, value)| check(name, value, ";"))?;

        let parameters = query.iter().map(|parameter| owned_pair(parameter));
        let fields = headers.iter().chain(&cookies).cloned().chain(parameters);
        for (_, value) in fields.filter(|(name, value)| is_token(name, value)) {
            // A site may repeat a token without its scheme, such as "Bearer".
            secrets.extend(value.split_once(' ').map(|(_, token)| token.to_owned()));
            secrets.push(value);
        }
        // The address is no secret, and every link to the site holds it.
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET && !home.as_str().contains(secret));
        let is_empty = query.is_empty() && headers.is_empty() && cookies.is_empty();
        Ok(Self {
            home: (!is_empty).then(|| home.clone()),
            other_hosts: settings.hosts.iter().map(|host| parse_host(host)).try_collect()?,
            redactor: Redactor::new(&secrets, &query),
            query,
            headers,
            cookies,
        })
    }

    /// Whether there is nothing to send or to hide.
    pub fn is_empty(&self) -> bool {
        self.home.is_none()
    }

    /// Takes the secrets out of what a site sends back.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub(super) fn query(&self) -> &[String] {
        &self.query
    }

    /// Whether a request may carry them: it goes to a named host, and over HTTPS unless the user wrote `http://`.
    pub fn are_for(&self, url: &Url) -> bool {
        let Some(home) = &self.home else { return false };
        let is_private = url.scheme() == "https" || home.scheme() == "http";
        let is_named = |named: &Url| without_www(named) == without_www(url) && named.port() == url.port();
        is_private && [home].into_iter().chain(&self.other_hosts).any(is_named)
    }

    /// The address to send a request to. The site's own address gets its query back, and any other gets the
    /// parameters that are tokens. A redirect gets only what the server kept, since it may be dropping the token.
    pub fn address(&self, url: &Url, is_redirect: bool) -> Url {
        if !self.are_for(url) {
            return self.redactor.url(url);
        }
        let mut address = self.redactor.restore(url);
        let is_home = url.query().is_none() && self.home.as_ref().is_some_and(|home| home.path() == url.path());
        let present = address.query().unwrap_or_default().split('&').filter(|parameter| !parameter.is_empty());
        let added = self.query.iter().map(String::as_str).filter(|parameter| {
            let (name, value) = pair(parameter);
            let is_present = present.clone().any(|other| pair(other).0 == name);
            !is_redirect && !is_present && (is_home || is_token(name, value))
        });
        let added = added.collect_vec();
        if !added.is_empty() {
            let query = present.chain(added).join("&");
            address.set_query(Some(&query));
        }
        address
    }

    /// A request's headers with the credentials in them, if they are for its address.
    pub fn headers(&self, url: &Url, mut headers: Vec<(String, String)>) -> Vec<(String, String)> {
        if !self.are_for(url) {
            return headers;
        }
        let mut added = self.headers.clone();
        if !self.cookies.is_empty() {
            let sent = headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("cookie"));
            let sent = sent.flat_map(|(_, cookies)| cookies.split(';').map(owned_pair));
            let cookies = self.cookies.iter().cloned().chain(sent).unique_by(|(name, _)| name.clone());
            added.push(("cookie".to_owned(), cookies.map(|(name, value)| format!("{name}={value}")).join("; ")));
        }
        headers.retain(|(name, _)| added.iter().all(|(replaced, _)| !name.eq_ignore_ascii_case(replaced)));
        headers.extend(added);
        headers
    }

    /// The cookies, for a browser, which sends them itself.
    pub fn cookies(&self) -> &[(String, String)] {
        &self.cookies
    }
}

impl std::fmt::Debug for Credentials {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Credentials").finish_non_exhaustive()
    }
}

/// A parameter with no `=` is all value.
fn pair(text: &str) -> (&str, &str) {
    text.trim().split_once('=').unwrap_or(("", text.trim()))
}

fn owned_pair(text: &str) -> (String, String) {
    let (name, value) = pair(text);
    (name.to_owned(), value.to_owned())
}

/// Whether a value opens the site, as opposed to choosing a page or a language. Neither kind is recorded.
fn is_token(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let has = |class: fn(&u8) -> bool| value.bytes().any(|byte| class(&byte));
    let looks_random = value.len() >= 20 || value.len() >= 8 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    let is_address = value.contains("://");
    !is_address && (looks_random || TOKEN_NAMES.iter().any(|part| name.contains(part)))
}

fn check(name: &str, value: &str, forbidden: &str) -> Result<(), CredentialError> {
    http::HeaderName::try_from(name).map_err(|_| CredentialError::Name)?;
    let is_sendable = |c: char| (' '..='~').contains(&c) && !forbidden.contains(c);
    if value.is_empty() || !value.chars().all(is_sendable) {
        return Err(CredentialError::Value(name.to_owned()));
    }
    Ok(())
}

fn parse_host(text: &str) -> Result<Url, CredentialError> {
    let text = text.trim().trim_end_matches('/');
    let host = text.split_once("://").map_or(text, |(_, host)| host).trim_end_matches(":80");
    let url = Url::parse(&format!("https://{host}")).map_err(|_| CredentialError::Host)?;
    if host.contains(['/', '?', '#', '@', '*']) { Err(CredentialError::Host) } else { Ok(url) }
}

fn without_www(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("www.").unwrap_or(host)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Site;

    fn protected(address: &str, settings: CredentialSettings) -> Site {
        address.parse::<Site>().unwrap().with_credentials(settings).unwrap()
    }

    fn one(name: &str, value: &str) -> BTreeMap<String, String> {
        [(name.to_owned(), value.to_owned())].into()
    }

    #[test]
    fn they_go_only_to_the_named_hosts_and_never_in_the_clear() {
        let hosts = vec!["api.other.example:8443".to_owned()];
        let site =
            protected("shop.example", CredentialSettings { headers: one("X-Key", "k"), hosts, ..<_>::default() });
        for (url, expected) in [
            ("https://shop.example/a", true),
            ("https://www.shop.example/", true),
            ("https://api.other.example:8443/", true),
            ("https://api.other.example/", false),
            ("https://cdn.shop.example/", false),
            ("https://shop.example:8443/", false),
            ("https://shop.example.evil.example/", false),
            ("http://shop.example/", false),
        ] {
            assert_eq!(!site.credentials().headers(&url.parse().unwrap(), Vec::new()).is_empty(), expected, "{url}");
        }
    }

    #[test]
    fn the_users_cookies_join_the_sites_and_win() {
        let site = protected("shop.example", CredentialSettings { cookies: one("gate", "open"), ..<_>::default() });
        let sent = site.credentials().headers(site.url(), vec![("Cookie".into(), "cart=7; gate=shut".into())]);
        assert_eq!(sent, [("cookie".to_owned(), "gate=open; cart=7".to_owned())]);
    }

    #[test]
    fn the_query_goes_back_on_as_a_request_leaves() {
        let site: Site = "shop.example/store?lang=de&bypass=hunter2hunter2".parse().unwrap();
        let sent = |url: &str, is_redirect| site.credentials().address(&url.parse().unwrap(), is_redirect).to_string();
        assert_eq!(sent(site.url().as_str(), false), "https://shop.example/store?lang=de&bypass=hunter2hunter2");
        assert_eq!(sent("https://shop.example/a?b=1", false), "https://shop.example/a?b=1&bypass=hunter2hunter2");
        assert_eq!(sent(site.url().as_str(), true), "https://shop.example/store");
        assert!(!sent("https://other.example/?bypass=hunter2hunter2", true).contains("hunter2"));
    }

    #[test]
    fn what_cannot_be_sent_is_refused_without_being_repeated() {
        let refusal = |settings| "shop.example".parse::<Site>().unwrap().with_credentials(settings).unwrap_err();
        let with_header = |name, value| refusal(CredentialSettings { headers: one(name, value), ..<_>::default() });
        assert_eq!(with_header("x-key", "a\r\nhost: b"), CredentialError::Value("x-key".into()));
        assert_eq!(with_header("Bearer hunter2", "a"), CredentialError::Name);
        assert_eq!(with_header("Host", "a"), CredentialError::Reserved("host".into()));
        let no_colon = CredentialSettings { basic_auth: Some("hunter2".into()), ..<_>::default() };
        assert_eq!(refusal(no_colon), CredentialError::BasicAuth);
    }
}
