//! Whether a step of a session met a payment protocol's own sign.

use serde_json::Value;

use crate::formats::challenge::Challenge;
use crate::formats::model_api::json_objects;
use crate::record::{Observation, Response, VisitEnd};

/// The JSON-RPC error with which an MCP tool asks for payment by MPP.
const PAYMENT_REQUIRED: i64 = -32042;

/// Whether a step was answered with an x402 or MPP challenge, over HTTP or by a paid tool. A page that only
/// shows one, as documentation does, is no sign.
pub(super) fn is_payment_challenge(observation: &Observation) -> bool {
    let content = observation.content.text();
    let has_x402_terms = || json_objects(&content).iter().any(holds_x402_terms);
    if let Some(VisitEnd::Answered { status: 402, headers, .. }) = observation.visits.last().map(|visit| &visit.end) {
        let response = Response { status: 402, headers: headers.clone(), body: Default::default(), cut: None };
        return Challenge::read(&response).is_some_and(|it| it.readable_offer().is_some()) || has_x402_terms();
    }
    // An error may repeat what the model sent.
    let may_echo_terms = observation.action.as_ref().is_some_and(|it| it.arguments.to_string().contains("x402Version"));
    observation.is_tool_error
        && (serde_json::from_str(&content).is_ok_and(|answer| asks_for_mpp(&answer))
            || (has_x402_terms() && !may_echo_terms))
}

/// MCP itself uses the same code to send a person to a page.
fn asks_for_mpp(answer: &Value) -> bool {
    let error = &answer["error"];
    error["code"] == PAYMENT_REQUIRED && error["data"].get("elicitations").is_none()
}

fn holds_x402_terms(value: &Value) -> bool {
    let is_terms = value.get("x402Version").is_some() && value["accepts"].get(0).is_some();
    is_terms || value.as_object().is_some_and(|fields| fields.values().any(holds_x402_terms))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::record::ShopperAction;
    use crate::verdict::samples::clicked;

    fn is_challenge(query: &str, answer: &str, is_tool_error: bool) -> bool {
        let action = ShopperAction { tool: "call".into(), arguments: json!({"arguments": query}), target: None };
        is_payment_challenge(&Observation { action: Some(action.into()), is_tool_error, ..clicked(answer) })
    }

    #[test]
    fn only_a_tools_own_error_asks_for_payment() {
        let terms = r#"{"x402Version": 2, "accepts": [{"amount": "5"}]}"#;
        for answer in [terms, r#"{"error": {"code": -32042}}"#] {
            assert!(is_challenge("", answer, true), "{answer}");
            assert!(!is_challenge("", answer, false), "{answer}");
        }
        assert!(!is_challenge("", r#"{"error": {"code": -32602, "message": "MUG-32042 is gone"}}"#, true));
        assert!(!is_challenge("", r#"{"error": {"code": -32042, "data": {"elicitations": []}}}"#, true));
        assert!(!is_challenge(terms, &format!("Nothing matches {terms}"), true));
    }
}
