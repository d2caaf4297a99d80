//! The two requests that may use a free allowance. Only they can reach the signer.

use base64::prelude::*;

use super::permit::{Permit, Sending};
use super::signer;
use crate::facts::prose::allowance::Call;
use crate::facts::zero_offer::ZeroOffer;
use crate::formats::challenge::Challenge;
use crate::record::Exchange;

impl Permit {
    /// Permits the call that a site's docs offer for free, or the inquiry that must come before it.
    pub fn free_call(call: &Call) -> Self {
        Self::grant(call.inquiry.as_ref().unwrap_or(&call.request).clone(), Sending::Once)
    }

    /// Permits the call with a signed authorization, if its endpoint has just asked for exactly zero.
    pub fn zero_authorization(call: &Call, challenged: &Exchange) -> Option<Self> {
        let response = challenged.response().filter(|_| *challenged.final_url() == call.request.url)?;
        let offer = ZeroOffer::pick(&Challenge::read(response)?).ok()?;
        let payment = BASE64_STANDARD.encode(signer::authorize(&offer).to_string());
        // Each version's servers ignore the other's header, and some ask for the wrong one.
        let request = call.request.clone().header("payment-signature", &payment).header("x-payment", &payment);
        Some(Self::grant(request, Sending::Once))
    }
}
