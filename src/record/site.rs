//! A site as the user named it.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// The page at which a visit starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    url: Url,
}

/// Text that does not name a site.
#[derive(Debug, thiserror::Error)]
#[error("{text:?} is not a site: {cause}. Write a domain or URL, such as shop.example")]
pub struct NotASite {
    text: String,
    cause: String,
}

impl Site {
    /// The homepage. Its scheme is `http` only if the user wrote that.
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
        self.url[url::Position::BeforeHost..].trim_end_matches('/')
    }

    /// Whether the site is on this computer.
    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => is_localhost(name),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }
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
        let refuse = |cause: &str| NotASite { text: text.chars().take(100).collect(), cause: cause.to_owned() };
        if text.contains(char::is_whitespace) {
            return Err(refuse("it has a space in it"));
        }
        let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '.', '?']));
        let full = if has_scheme { text.to_owned() } else { format!("https://{text}") };
        let mut url = Url::parse(&full).map_err(|error| refuse(&error.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refuse("only http and https can be scored"));
        }
        if !url.username().is_empty() || url.password().is_some() {
            let cause = "it has a user name or password before the host".to_owned();
            return Err(NotASite { text: format!("…@{}", url.host_str().unwrap_or_default()), cause });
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
        Ok(Self { url })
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
            ("shop.example/go?to=https://x.example", "shop.example/go?to=https://x.example"),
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
        let error = "https://me:hunter2@shop.example".parse::<Site>().unwrap_err();
        assert!(!error.to_string().contains("hunter2"));
    }
}
