//! The POSTs by which the probes ask a paid operation for its payment challenge.

use super::permit::{Permit, Sending};
use crate::facts::crawl::PaidCall;
use crate::record::Request;

impl Permit {
    /// Permits `{}` to an operation that the site declares to be behind a payment challenge.
    pub fn empty_call(call: &PaidCall) -> Option<Self> {
        call.takes_empty_post().then(|| post(call, "{}"))
    }

    /// Permits the documented example too, unless something holds the operation back.
    pub fn example_call(call: &PaidCall) -> Option<Self> {
        let example = call.example()?.to_string();
        let is_allowed = call.takes_empty_post() && call.is_declared() && call.restriction().is_none();
        (is_allowed && example != "{}").then(|| post(call, &example))
    }
}

/// It asks for JSON, since some paywalls show browsers a page.
fn post(call: &PaidCall, body: &str) -> Permit {
    Permit::grant(Request::post_json(call.url().clone(), body), Sending::Once).accept("application/json")
}
