//! What we refused to do, and where we ran into a limit of our own. Neither counts against a site.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Allow, Failure, FailureKind};

/// Something that our policy did not let happen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// What was refused.
    pub action: RefusedAction,
    /// The lowest `--allow` level that would have let it happen, if any would.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<Allow>,
}

/// The kinds of thing that our policy refuses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RefusedAction {
    /// A request by a page that could have changed something.
    PageWrite {
        /// Its HTTP method, or `WebSocket` for a message on one.
        method: String,
        /// Where it was going.
        url: Url,
        /// It was a beacon, analytics or bound for another site, so the purchase did not depend on it.
        incidental: bool,
    },
    /// Opening an address that names an action, such as `/cart/add?id=7`.
    ActionLink {
        /// The address.
        url: Url,
        /// It was asked for as a program would, so it might have answered with a payment challenge.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_call: bool,
    },
    /// Working a control, such as the one that places the order.
    Control {
        /// Its accessible name.
        name: String,
    },
    /// Typing identity, an address, credentials or payment details.
    Typing {
        /// The field's accessible name.
        field: String,
    },
    /// Working a CAPTCHA or a bot wall. The gate is the site's own, so this excuses nothing.
    Captcha,
    /// A call of one of the site's MCP, UCP or WebMCP tools.
    ToolCall {
        /// The tool's name.
        name: String,
    },
    /// A request to an endpoint, by a probe or the shopper's `request` tool.
    EndpointCall {
        /// Its HTTP method.
        method: String,
        /// The endpoint.
        url: Url,
    },
}

impl Refusal {
    /// Whether it may have kept a shopper from a page or a step of the purchase.
    pub fn hides_pages(&self) -> bool {
        match self.action {
            RefusedAction::PageWrite { incidental, .. } => !incidental,
            RefusedAction::ActionLink { .. } | RefusedAction::Control { .. } | RefusedAction::Typing { .. } => true,
            RefusedAction::Captcha | RefusedAction::ToolCall { .. } | RefusedAction::EndpointCall { .. } => false,
        }
    }

    /// Whether it may have kept a shopper from a way for a program to pay.
    pub fn hides_machine_payment(&self) -> bool {
        matches!(
            self.action,
            RefusedAction::ToolCall { .. }
                | RefusedAction::EndpointCall { .. }
                | RefusedAction::ActionLink { is_call: true, .. }
        )
    }
}

impl std::fmt::Display for RefusedAction {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::PageWrite { method, url, .. } | Self::EndpointCall { method, url } => {
                write!(out, "{method} {}", url.path())
            }
            Self::ActionLink { url, .. } => write!(out, "opening {}", url.path()),
            Self::Control { name } => write!(out, "pressing {name:?}"),
            Self::Typing { field } => write!(out, "typing into {field:?}"),
            Self::Captcha => write!(out, "working a CAPTCHA"),
            Self::ToolCall { name } => write!(out, "calling the tool {name:?}"),
        }
    }
}

/// A shortcoming of ours that kept a job from seeing something, although the job went on or ended in good order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Limit {
    /// A page did not load for a reason that is ours, and not the site's.
    FailedLoad {
        /// The page.
        url: Url,
        /// What went wrong.
        cause: String,
    },
    /// A bound that we set was reached.
    Bound {
        /// Which one.
        bound: Bound,
    },
    /// Under `--allow order`, a host served no consent file, and so was treated as under `cart`.
    NoConsent {
        /// The host, with its port if that is unusual.
        host: String,
    },
    /// A UCP shop could not fetch or would not accept our agent profile, so its tools could not be used.
    AgentProfile {
        /// The shop's words.
        cause: String,
    },
}

/// The bounds on a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Bound {
    /// The number of steps in a session.
    Steps,
    /// The length of a session.
    Time,
    /// The tokens of a session.
    Tokens,
    /// The number of requests to a site.
    Requests,
}

impl Limit {
    /// The limit that a failed request ran into, if it was our own guard that stopped it.
    pub fn of_guard(url: &Url, failure: &Failure) -> Option<Self> {
        let is_guarded = failure.kind == FailureKind::Guarded;
        is_guarded.then(|| Self::FailedLoad { url: url.clone(), cause: failure.to_string() })
    }

    /// Whether it may have kept a shopper from a page or a step of the purchase. A shop may show its
    /// products only through its tools.
    pub fn hides_pages(&self) -> bool {
        matches!(self, Self::FailedLoad { .. } | Self::Bound { .. } | Self::AgentProfile { .. })
    }

    /// Whether it kept a shopper from the site's tools.
    pub fn hides_machine_payment(&self) -> bool {
        matches!(self, Self::AgentProfile { .. })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_our_guard_stops_hides_pages_and_what_the_site_drops_does_not() {
        let url = "http://127.0.0.1:4000/products".parse().unwrap();
        let limit = |kind| Limit::of_guard(&url, &Failure::new(kind, "no answer"));
        assert!(limit(FailureKind::Guarded).unwrap().hides_pages());
        assert_eq!(limit(FailureKind::Reset), None);
    }
}
