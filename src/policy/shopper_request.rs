//! What the shopper's `request` tool may send.

use url::Url;

use super::permit::{Permit, Sending, refuse_call};
use crate::facts::address;
use crate::facts::crawl::may_have_acted;
use crate::facts::operation::is_opt_in;
use crate::record::{Method, Refusal, RefusedAction, Request};

impl Permit {
    /// Permits a GET or a HEAD of an address that names no action, or an empty POST to one of the operations that the site declares as paid.
    pub fn shopper_request(method: &str, url: Url, paid_endpoints: &[Url]) -> Result<Self, Refusal> {
        let paid_endpoint = paid_endpoints.iter().find(|endpoint| same_endpoint(endpoint, &url));
        match (method.parse(), paid_endpoint) {
            (Ok(Method::Get | Method::Head), _) if address::action(&url).is_some() => {
                Err(Refusal { action: RefusedAction::ActionLink { url, is_call: true }, needs: None })
            }
            (Ok(method @ (Method::Get | Method::Head)), _) => Self::read(Request::new(method, url)),
            // The model chooses no body and no query, so it cannot turn a probe into a purchase.
            (Ok(Method::Post), Some(endpoint)) => {
                Ok(Self::grant(Request::post_json(endpoint.clone(), "{}"), Sending::Once))
            }
            _ => Err(Refusal { action: RefusedAction::EndpointCall { method: method.to_owned(), url }, needs: None }),
        }
    }
}

/// A session's POSTs, which end with the first that worked or may have.
#[derive(Debug, Default)]
pub struct SessionPosts {
    have_ended: bool,
}

impl SessionPosts {
    /// Those of the paid operations that the session may still post to.
    pub fn targets<'a>(&self, paid_endpoints: &'a [Url]) -> &'a [Url] {
        if self.have_ended { &[] } else { paid_endpoints }
    }

    /// Notes the status of a POST's answer, or that none came.
    pub fn note_answer(&mut self, status: Option<u16>) {
        self.have_ended |= may_have_acted(status);
    }
}

/// Refuses a GET that would draw on the free allowance, which only its own check may use. `allowance` is the address
/// whose plain GET does.
pub fn spare_allowance(url: &Url, allowance: Option<&Url>) -> Result<(), Refusal> {
    let draws_on = |allowance: &Url| {
        let mut opt_ins = allowance.query_pairs().filter(|(name, value)| is_opt_in(name, value));
        same_endpoint(allowance, url) && opt_ins.all(|opt_in| url.query_pairs().any(|pair| pair == opt_in))
    };
    if allowance.is_some_and(draws_on) { Err(refuse_call(&Request::get(url.clone()), None)) } else { Ok(()) }
}

fn same_endpoint(a: &Url, b: &Url) -> bool {
    a.origin() == b.origin() && a.path().trim_end_matches('/') == b.path().trim_end_matches('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        format!("https://shop.example{path}").parse().unwrap()
    }

    #[test]
    fn the_allowance_is_left_to_its_check() {
        let allowance = url("/v1/tides?port=oban&tier=free");
        assert!(spare_allowance(&url("/v1/tides/?tier=free"), Some(&allowance)).is_err());
        assert!(spare_allowance(&url("/v1/tides?port=oban"), Some(&allowance)).is_ok());
        assert!(spare_allowance(&url("/v1/tides?port=hull"), Some(&url("/v1/tides"))).is_err());
    }

    #[test]
    fn a_post_goes_only_to_a_paid_operation_and_carries_nothing_of_the_models() {
        let paid = [url("/v1/rope")];
        let permit = Permit::shopper_request("POST", url("/v1/rope/?length=9"), &paid).unwrap();
        assert_eq!(permit.request(), &Request::post_json(url("/v1/rope"), "{}"));
        for (method, path) in
            [("POST", "/v1/mail"), ("DELETE", "/v1/rope"), ("PUT", "/v1/rope"), ("GET", "/cart/add?id=7")]
        {
            assert!(Permit::shopper_request(method, url(path), &paid).is_err(), "{method} {path}");
        }
    }

    #[test]
    fn a_sessions_posts_end_with_one_that_may_have_worked() {
        let paid = [url("/v1/rope"), url("/v1/twine")];
        for (status, left) in [(Some(402), 2), (Some(400), 2), (Some(201), 0), (Some(500), 0), (None, 0)] {
            let mut posts = SessionPosts::default();
            posts.note_answer(status);
            assert_eq!(posts.targets(&paid).len(), left, "{status:?}");
        }
    }

    #[test]
    fn a_refused_get_may_have_hidden_a_page_or_a_payment_challenge() {
        let refusal = Permit::shopper_request("GET", url("/buy?item=7"), &[]).unwrap_err();
        assert!(refusal.hides_pages());
        assert!(refusal.hides_machine_payment());
    }
}
