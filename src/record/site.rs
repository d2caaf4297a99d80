//! A site as the user named it.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::{CredentialError, CredentialSettings, Credentials};

/// The page at which a visit starts, with any credentials that open it.
///
/// The query string of an address is one of those credentials, and so is in neither its URL nor its name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    url: Url,
    /// Set when the address alone does not tell it from another site of its list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// Whether it was given credentials. A copy that is read back from a recording has lost them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    protected: bool,
    #[serde(skip)]
    credentials: Arc<Credentials>,
}

/// A site is the same site with new credentials, or with none.
impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        self.url == other.url && self.name == other.name
    }
}

impl Eq for Site {}

/// Text that does not name a site.
#[derive(Debug, thiserror::Error)]
#[error("{text:?} is not a site: {cause}. Write a domain or URL, such as shop.example")]
pub struct NotASite {
    text: String,
    cause: String,
}

impl Site {
    /// The homepage. Its scheme is `http` only if the user wrote that, or it is on this computer.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The host in lower-case ASCII.
    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// The host, with its port when that is not the scheme's own.
    pub fn domain(&self) -> &str {
        &self.url[url::Position::BeforeHost..url::Position::AfterPort]
    }

    /// What tells this site from others, whatever the scheme or a final slash.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_else(|| self.url[url::Position::BeforeHost..].trim_end_matches('/'))
    }

    /// What opens the site, for the transports to add.
    pub(crate) fn credentials(&self) -> &Credentials {
        &self.credentials
    }

    /// The site with these credentials, beside any query string that its address had.
    pub fn with_credentials(self, settings: CredentialSettings) -> Result<Self, CredentialError> {
        let query = self.credentials.query().to_vec();
        self.protected_by(query, settings)
    }

    /// Whether the site needs credentials that this copy, read from a recording, does not have.
    pub(crate) fn lacks_credentials(&self) -> bool {
        self.protected && self.credentials.is_empty()
    }

    /// Whether two sites of one name were given with the same query string.
    pub(crate) fn has_query_of(&self, other: &Self) -> bool {
        self.credentials.query() == other.credentials.query()
    }

    /// The site as the `number`th of its list whose addresses differ only in their query strings.
    pub(crate) fn numbered(self, number: usize) -> Self {
        Self { name: (number > 1).then(|| format!("{}#{number}", self.name())), ..self }
    }

    fn protected_by(self, query: Vec<String>, settings: CredentialSettings) -> Result<Self, CredentialError> {
        let credentials = Credentials::new(&self.url, query, settings)?;
        Ok(Self { protected: !credentials.is_empty(), credentials: Arc::new(credentials), ..self })
    }

    /// Whether the site is on this computer.
    pub(crate) fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => is_localhost(name),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Text that was meant as an address, without the parts that may hold a password or a token, for a message.
pub fn printable_address(text: &str) -> String {
    let query_at = text.find(['?', '#']).unwrap_or(text.len());
    let shown = match text.rfind('@') {
        Some(at) if at > query_at => "…".to_owned(),
        Some(at) => format!("…{}", &text[at..query_at]),
        None => text[..query_at].to_owned(),
    };
    shown.chars().take(100).collect()
}

/// Whether an address has a login. One whose password holds `/`, `?` or `#` can parse as a host and a port.
fn has_login(url: &Url) -> bool {
    let may_be_cut = url.port().is_some() || url.domain().is_some_and(|name| !name.contains('.'));
    let rest = &url[url::Position::BeforePath..];
    let has_host_later = rest.match_indices('@').any(|(at, _)| at == 1 || !rest[..at].ends_with('/'));
    !url.username().is_empty() || url.password().is_some() || may_be_cut && has_host_later && !is_loopback(url)
}

/// Whether a name means this computer by definition (RFC 6761).
pub fn is_localhost(name: &str) -> bool {
    let name = name.trim_end_matches('.');
    name == "localhost" || name.ends_with(".localhost")
}

impl FromStr for Site {
    type Err = NotASite;

    fn from_str(text: &str) -> Result<Self, NotASite> {
        let text = text.trim();
        let refuse = |cause: &str| NotASite { text: printable_address(text), cause: cause.to_owned() };
        if text.contains(char::is_whitespace) {
            return Err(refuse("it has a space in it"));
        }
        let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '.', '?']));
        let full = if has_scheme { text.to_owned() } else { format!("https://{text}") };
        let mut url = Url::parse(&full).map_err(|error| refuse(&error.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refuse("only http and https can be scored"));
        }
        if has_login(&url) {
            return Err(refuse("it has a user name or password before the host, which belong in basic_auth"));
        }
        // A development server seldom has a certificate.
        if !has_scheme && is_loopback(&url) && !text.split('/').next().is_some_and(|host| host.ends_with(":443")) {
            url = Url::parse(&format!("http://{text}")).map_err(|error| refuse(&error.to_string()))?;
        }
        match url.host().map(|host| host.to_owned()) {
            Some(Host::Domain(name)) => {
                let name = name.trim_end_matches('.');
                let sound = |label: &str| {
                    !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
                };
                if !name.split('.').all(sound) {
                    return Err(refuse("its host is not a valid name"));
                }
                // A bare word is far more often a heading or a slip than an intranet host.
                if !name.contains('.') && !is_localhost(name) && !has_scheme && url.port().is_none() {
                    return Err(refuse("its host has no dot"));
                }
                url.set_host(Some(name)).map_err(|error| refuse(&error.to_string()))?;
            }
            // URL parsers read "42" and "1.5" as addresses, which nobody means.
            Some(Host::Ipv4(address)) if !text.contains(&address.to_string()) => return Err(refuse("it is a number")),
            _ => {}
        }
        url.set_fragment(None);
        let parameters = url.query().unwrap_or_default().split('&').filter(|parameter| !parameter.is_empty());
        let query = parameters.map(str::to_owned).collect();
        url.set_query(None);
        let site = Self { url, name: None, protected: false, credentials: Arc::default() };
        site.protected_by(query, CredentialSettings::default()).map_err(|error| refuse(&error.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_site_share_a_name() {
        for (text, name) in [
            (" HTTPS://Shop.Example/ ", "shop.example"),
            ("shop.example.", "shop.example"),
            ("shop.example:443#top", "shop.example"),
            ("http://shop.example:8080/Store/", "shop.example:8080/Store"),
            ("bücher.example", "xn--bcher-kva.example"),
            ("shop.example/go?to=https://x.example", "shop.example/go"),
            ("localhost:3000", "localhost:3000"),
            ("[::1]:3000", "[::1]:3000"),
        ] {
            assert_eq!(text.parse::<Site>().unwrap().name(), name);
        }
    }

    #[test]
    fn other_text_is_refused_without_echoing_a_password() {
        for text in ["", "domain", "42", "1.5", "a b.example", "file:///etc/hosts", "a..example", "a,b.example"] {
            assert!(text.parse::<Site>().is_err(), "{text}");
        }
        for text in [
            "https://me:hunter2@shop.example",
            "https://me:hunter2#1@shop.example/",
            "https://me:hunter2/@shop.example/",
            "https://m.e:12/hunter2@shop.example/",
            "https://me:12?hunter2@shop.example/",
            "me:hunter2 1@shop.example",
            "ftp://shop.example/?token=hunter2",
            "a b.example/?token=hunter2&to=a@hunter2.example",
        ] {
            let error = text.parse::<Site>().unwrap_err().to_string();
            assert!(!error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn a_query_string_is_neither_shown_nor_recorded() {
        let site: Site = "shop.example/?bypass=hunter2".parse().unwrap();
        let recorded = serde_json::to_string(&site).unwrap();
        assert!(!format!("{site:?} {} {recorded}", site.name()).contains("hunter2"));
        assert!(!site.lacks_credentials());
        assert!(serde_json::from_str::<Site>(&recorded).unwrap().lacks_credentials());
    }

    #[test]
    fn a_site_on_this_computer_is_plain_http_unless_the_user_says_otherwise() {
        for (text, url) in [
            ("localhost:3000", "http://localhost:3000/"),
            ("127.0.0.1:8000/shop", "http://127.0.0.1:8000/shop"),
            ("shop.localhost", "http://shop.localhost/"),
            ("localhost:443", "https://localhost/"),
            ("https://localhost:3000", "https://localhost:3000/"),
            ("shop.example:3000", "https://shop.example:3000/"),
        ] {
            assert_eq!(text.parse::<Site>().unwrap().url().as_str(), url);
        }
    }
}
