//! The permit that the HTTP client asks for.

use crate::record::{Agent, Allow, Method, Refusal, RefusedAction, Request};

/// Permission to send exactly one request. The request cannot be changed afterwards.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Permit {
    request: Request,
    sending: Sending,
}

/// How a permitted request is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sending {
    /// It changes nothing, so it is tried again after a passing failure.
    Repeatable,
    /// It may change something. Its intent is stored first, and it is never retried or redirected.
    Once,
}

impl Permit {
    /// For the rules in this module, once they have passed the request.
    pub(super) fn grant(request: Request, sending: Sending) -> Self {
        Self { request, sending }
    }

    /// A plain GET.
    pub fn get(url: url::Url) -> Self {
        Self::grant(Request::get(url), Sending::Repeatable)
    }

    /// Permits a GET or a HEAD.
    pub fn read(request: Request) -> Result<Self, Refusal> {
        if matches!(request.method, Method::Get | Method::Head) && request.body.is_none() {
            Ok(Self::grant(request, Sending::Repeatable))
        } else {
            Err(refuse_call(&request, None))
        }
    }

    /// Whether a plain read may follow a redirect to this address.
    pub fn may_follow_redirect(to: &url::Url) -> bool {
        crate::facts::address::action(to).is_none()
    }

    /// The same request under another user agent.
    pub fn agent(self, agent: Agent) -> Self {
        Self { request: self.request.agent(agent), ..self }
    }

    /// The same request, asking for these media types.
    pub fn accept(self, types: &str) -> Self {
        Self { request: self.request.header("accept", types), ..self }
    }

    /// The request that may be sent.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// How it is to be sent.
    pub fn sending(&self) -> Sending {
        self.sending
    }
}

/// The refusal of a request to an endpoint.
pub(super) fn refuse_call(request: &Request, needs: Option<Allow>) -> Refusal {
    let action = RefusedAction::EndpointCall { method: request.method.to_string(), url: request.url.clone() };
    Refusal { action, needs }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_get_or_a_head_is_a_plain_read() {
        let url: url::Url = "https://shop.example/orders".parse().unwrap();
        assert!(Permit::read(Request::get(url.clone())).is_ok());
        assert!(Permit::read(Request::new(Method::Head, url.clone())).is_ok());
        assert!(Permit::read(Request::new(Method::Delete, url.clone())).is_err());
        let refusal = Permit::read(Request::post_json(url, "{}")).unwrap_err();
        assert_eq!(refusal.action.to_string(), "POST /orders");
    }
}
