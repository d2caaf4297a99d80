//! The address guard: nothing private is reached, unless it is the site that the user named.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use dns_lookup::{LookupError, LookupErrorKind};
use url::{Host, Url};

use crate::record::{Failure, FailureKind, Site, is_localhost};

/// Where a request may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The user's own site, wherever it is.
    Named,
    /// Only to a public address.
    Public,
}

/// Judges what a URL says. What its host resolves to is judged by [`resolve`].
pub fn reach(site: &Site, url: &Url) -> Result<Reach, Failure> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Failure::new(FailureKind::Guarded, format!("{}: URLs are not on the web", url.scheme())));
    }
    let port = url.port_or_known_default();
    let named_port = site.url().port_or_known_default();
    let usual = |port| matches!(port, Some(80 | 443));
    if url.host() == site.url().host() && (port == named_port || usual(port) && usual(named_port)) {
        return Ok(Reach::Named);
    }
    let public = match url.host() {
        Some(Host::Domain(name)) => !is_localhost(name),
        Some(Host::Ipv4(address)) => is_public(address.into()),
        Some(Host::Ipv6(address)) => is_public(address.into()),
        None => false,
    };
    if public { Ok(Reach::Public) } else { Err(private(url.host_str().unwrap_or_default())) }
}

/// The addresses of a host that may be connected to. Callers connect to these very addresses, so
/// a name cannot change its answer between the check and the connection.
pub async fn resolve(host: &str, port: u16, reach: Reach) -> Result<Vec<SocketAddr>, Failure> {
    // Not every system's resolver knows that names under "localhost" are this computer.
    let name = if is_localhost(host) { "localhost" } else { host.trim_matches(['[', ']']) };
    let name = name.to_owned();
    let lookup = tokio::task::spawn_blocking(move || dns_lookup::lookup_host(&name).map(Vec::from_iter));
    let found = lookup.await.map_err(|error| Failure::new(FailureKind::Offline, error.to_string()))?;
    let found = found.map_err(|error| unresolved(host, &error))?;
    let allowed = found.into_iter().filter(|address| reach == Reach::Named || is_public(*address));
    let allowed: Vec<_> = allowed.map(|address| SocketAddr::new(address, port)).collect();
    if allowed.is_empty() { Err(private(host)) } else { Ok(allowed) }
}

fn unresolved(host: &str, error: &LookupError) -> Failure {
    // The resolver's "try again" is the only sign that it, and not the name, is at fault.
    let is_ours = matches!(error.kind(), LookupErrorKind::Again | LookupErrorKind::System | LookupErrorKind::Memory);
    let kind = if is_ours { FailureKind::Offline } else { FailureKind::NoSuchHost };
    Failure::new(kind, format!("{host} does not resolve: {error}"))
}

fn private(host: &str) -> Failure {
    Failure::new(FailureKind::Guarded, format!("{host} is a local or private address"))
}

fn is_public(address: IpAddr) -> bool {
    let v4 = |high: u16, low: u16| is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into());
    match address {
        IpAddr::V4(address) => !matches!(
            address.octets(),
            [0 | 10 | 127 | 224..=255, ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18..=19, ..]
        ),
        IpAddr::V6(address) => match address.segments() {
            // Mapped, NAT64 and 6to4 addresses carry an IPv4 one.
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                v4(high, low)
            }
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(site: &str, url: &str) -> Option<Reach> {
        reach(&site.parse().unwrap(), &url.parse().unwrap()).ok()
    }

    #[test]
    fn local_addresses_are_refused_in_every_spelling() {
        let hosts = [
            "127.0.0.1",
            "2130706433",
            "0x7f.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.0.7",
            "100.64.0.1",
            "LOCALHOST.",
            "a.localhost",
            "[::1]",
            "[::]",
            "[::ffff:127.0.0.1]",
            "[64:ff9b::a00:1]",
            "[2002:a00:1::]",
            "[fd00::1]",
            "[fe80::1]",
        ];
        for host in hosts {
            assert_eq!(judge("shop.example", &format!("http://{host}/")), None, "{host}");
        }
        assert_eq!(judge("shop.example", "file:///etc/hosts"), None);
        for host in ["other.example", "172.32.0.1", "[2606:4700::1]"] {
            assert_eq!(judge("shop.example", &format!("https://{host}/")), Some(Reach::Public));
        }
    }

    #[test]
    fn naming_a_local_site_opens_only_its_own_port() {
        assert_eq!(judge("http://127.0.0.1:3000", "http://127.0.0.1:3000/a"), Some(Reach::Named));
        assert_eq!(judge("http://127.0.0.1:3000", "http://127.0.0.1:3001/"), None);
        assert_eq!(judge("shop.corp", "http://shop.corp/"), Some(Reach::Named));
        assert_eq!(judge("shop.corp", "http://shop.corp:6379/"), Some(Reach::Public));
    }

    #[tokio::test]
    async fn a_name_is_judged_by_what_it_resolves_to() {
        assert_eq!(resolve("localhost", 80, Reach::Public).await.unwrap_err().kind, FailureKind::Guarded);
        assert!(resolve("localhost", 80, Reach::Named).await.is_ok());
    }
}
