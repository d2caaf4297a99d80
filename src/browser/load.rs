//! One request for a tab's own document, and how it is recorded.

use url::Url;

use crate::record::{Failure, FailureKind, Headers, Visit, VisitEnd};

pub(super) const TIMED_OUT: &str = "net::ERR_TIMED_OUT";

#[derive(Clone, Debug)]
pub(super) struct Load {
    /// Chromium's id for the request. Empty once later events about it are to be ignored.
    pub id: String,
    asked: Url,
    /// After redirects.
    pub url: Url,
    pub answer: Option<(u16, Headers)>,
    /// The name of one of Chromium's network errors.
    pub error: Option<String>,
}

impl Load {
    pub fn new(id: &str, url: Url) -> Self {
        Self { id: id.to_owned(), asked: url.clone(), url, answer: None, error: None }
    }

    /// Gives the load its last word.
    pub fn ended(self, error: String) -> Self {
        Self { id: String::new(), error: Some(error), ..self }
    }

    /// It was a download, was refused, or gave way to another navigation.
    pub fn is_aborted(&self) -> bool {
        self.error.as_deref() == Some("net::ERR_ABORTED")
    }

    /// `connection` is the tunnel's failure to reach the host, which says more than Chromium can.
    pub fn into_visit(self, connection: Option<Failure>) -> Visit {
        let Self { asked, url, answer, error, .. } = self;
        let error = error.unwrap_or_else(|| TIMED_OUT.into());
        let code = error.trim_start_matches("net::ERR_");
        let end = match (answer, connection) {
            _ if matches!(code, "BLOCKED_BY_ADMINISTRATOR" | "BLOCKED_BY_CLIENT") => VisitEnd::Policy { detail: error },
            (Some((status, headers)), _) => VisitEnd::Answered { url, status, headers },
            (None, Some(failure)) => VisitEnd::Failed(failure),
            _ if code.ends_with("AUTH_CREDENTIALS") => {
                VisitEnd::Answered { url, status: 401, headers: Headers::default() }
            }
            _ => VisitEnd::Failed(Failure::new(failure_kind(code), &error)),
        };
        Visit { url: asked, end }
    }
}

fn failure_kind(code: &str) -> FailureKind {
    match code {
        _ if code.starts_with("CERT") => FailureKind::Certificate,
        _ if code.starts_with("SSL") => FailureKind::Tls,
        _ if code.ends_with("TIMED_OUT") => FailureKind::Timeout,
        _ if code.starts_with("UNSAFE") => FailureKind::Guarded,
        "TOO_MANY_REDIRECTS" => FailureKind::RedirectLoop,
        _ => FailureKind::Reset,
    }
}

/// Whether a network error of Chromium's says that this computer ran short, or lost its way to our tunnel.
pub(super) fn is_shortage(error: &str) -> bool {
    let code = error.trim_start_matches("net::ERR_");
    matches!(code, "INSUFFICIENT_RESOURCES" | "OUT_OF_MEMORY" | "NO_BUFFER_SPACE" | "PROXY_CONNECTION_FAILED")
}
