//! Whether a step of a session met a payment protocol's own sign.

use serde_json::Value;

use crate::formats::challenge::Challenge;
use crate::formats::model_api::json_objects;
use crate::record::{Observation, Response, VisitEnd};

/// The JSON-RPC error with which an MCP tool asks for payment by MPP.
const PAYMENT_REQUIRED: &str = "-32042";

/// Whether a step was answered with an x402 or MPP challenge, over HTTP or by a paid tool. A page that only
/// shows one, as documentation does, is no sign.
pub(super) fn is_payment_challenge(observation: &Observation) -> bool {
    let content = observation.content.text();
    let has_x402_terms = || json_objects(&content).iter().any(holds_x402_terms);
    if let Some(VisitEnd::Answered { status: 402, headers, .. }) = observation.visits.last().map(|visit| &visit.end) {
        let response = Response { status: 402, headers: headers.clone(), body: Default::default(), cut: None };
        return Challenge::read(&response).is_some_and(|it| it.readable_offer().is_some()) || has_x402_terms();
    }
    let is_tool_call = observation.action.as_ref().is_some_and(|action| action.tool == "call");
    is_tool_call && (content.contains(PAYMENT_REQUIRED) || has_x402_terms())
}

fn holds_x402_terms(value: &Value) -> bool {
    let is_terms = value.get("x402Version").is_some() && value["accepts"].get(0).is_some();
    is_terms || value.as_object().is_some_and(|fields| fields.values().any(holds_x402_terms))
}
