//! From a transport error to whose fault it is.

use std::error::Error;
use std::io::{self, ErrorKind};

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use rustix::io::Errno;

use crate::record::{Failure, FailureKind};

type Cause<'a> = &'a (dyn Error + 'static);
/// hyper does not export this type under a name of its own.
type TunnelError = <Tunnel<HttpConnector> as tower::Service<http::Uri>>::Error;

const SHORTAGES: [Errno; 5] = [Errno::MFILE, Errno::NFILE, Errno::NOBUFS, Errno::NOMEM, Errno::ADDRINUSE];

/// Says what kind of failure a transport error is. `proxied` says that the connection was to the user's proxy, and
/// not to the site.
pub fn classify(error: Cause<'_>, proxied: bool) -> Failure {
    let causes = causes(error);
    if let Some(failure) = causes.iter().find_map(|cause| cause.downcast_ref::<Failure>()) {
        return failure.clone();
    }
    let root = causes.last().map(ToString::to_string).unwrap_or_default();
    match causes.iter().find_map(|cause| kind(*cause, proxied)).unwrap_or(FailureKind::Reset) {
        FailureKind::Offline if proxied => {
            Failure::new(FailureKind::Offline, format!("the proxy cannot be used: {root}"))
        }
        FailureKind::NoSuchHost => Failure::new(FailureKind::NoSuchHost, "the proxy cannot reach the host"),
        kind => Failure::new(kind, root),
    }
}

/// Whether a connection could not be made because this computer is short of files, ports or memory.
pub(crate) fn is_shortage(error: Cause<'_>) -> bool {
    let names_one = |error: &io::Error| Errno::from_io_error(error).is_some_and(|errno| SHORTAGES.contains(&errno));
    // A resolver that cannot open its socket says only that the name was not found.
    causes(error).iter().filter_map(|cause| cause.downcast_ref()).any(names_one)
        || std::os::unix::net::UnixDatagram::unbound().is_err_and(|error| names_one(&error))
}

fn causes(error: Cause<'_>) -> Vec<Cause<'_>> {
    // An io::Error leaves what it wraps out of its `source` chain.
    std::iter::successors(Some(error), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as Cause<'_>),
        None => cause.source(),
    })
    .collect()
}

/// The failure, if a proxy has signed an answer as a refusal of its own (as Squid does, or by RFC 9209).
pub fn proxys_own_answer(status: http::StatusCode, headers: &http::HeaderMap) -> Option<Failure> {
    let says =
        |name, word| headers.get(name).and_then(|value| value.to_str().ok()).is_some_and(|value| value.contains(word));
    if status == http::StatusCode::PROXY_AUTHENTICATION_REQUIRED {
        return Some(Failure::new(FailureKind::Offline, "the proxy wants a user name and password"));
    }
    let denied =
        says("x-squid-error", "DENIED") || says("proxy-status", "_denied") || says("proxy-status", "_prohibited");
    denied.then(|| {
        Failure::new(FailureKind::Filtered, format!("the proxy refused the request with HTTP {}", status.as_u16()))
    })
}

fn kind(cause: Cause<'_>, proxied: bool) -> Option<FailureKind> {
    if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
        return Some(if matches!(tls, rustls::Error::InvalidCertificate(_)) {
            FailureKind::Certificate
        } else {
            FailureKind::Tls
        });
    }
    if let Some(error) = cause.downcast_ref::<io::Error>() {
        return match error.kind() {
            ErrorKind::NetworkUnreachable | ErrorKind::NetworkDown | ErrorKind::AddrNotAvailable => {
                Some(FailureKind::Offline)
            }
            ErrorKind::ConnectionRefused if proxied => Some(FailureKind::Offline),
            ErrorKind::ConnectionRefused => Some(FailureKind::Refused),
            ErrorKind::TimedOut | ErrorKind::HostUnreachable => Some(FailureKind::Timeout),
            _ if Errno::from_io_error(error).is_some_and(|errno| SHORTAGES.contains(&errno)) => {
                Some(FailureKind::Offline)
            }
            _ => None,
        };
    }
    match cause.downcast_ref::<TunnelError>()? {
        TunnelError::TunnelUnsuccessful => Some(FailureKind::NoSuchHost),
        TunnelError::ConnectFailed(_) | TunnelError::ProxyAuthRequired => Some(FailureKind::Offline),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_that_cannot_reach_a_host_differs_from_one_that_will_not_serve_us() {
        assert_eq!(classify(&TunnelError::TunnelUnsuccessful, true).kind, FailureKind::NoSuchHost);
        assert_eq!(classify(&TunnelError::ProxyAuthRequired, true).kind, FailureKind::Offline);
        assert_eq!(classify(&TunnelError::TunnelUnexpectedEof, true).kind, FailureKind::Reset);
    }
}
