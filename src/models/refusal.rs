//! What a provider's error means for the scheduler.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    RateLimit,
    Overload,
    /// Broken for now.
    Outage,
    /// A bad key or spent quota: no call on this provider will work.
    Account,
    /// This model cannot be used.
    Model,
    Overflow,
    /// Only this request is at fault.
    Request,
}

/// The kind of an error, and the provider's own words.
pub(super) fn read(status: u16, body: &[u8]) -> (Refusal, String) {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let error = Some(&json["error"]).filter(|error| !error.is_null()).unwrap_or(&json);
    let message =
        error["message"].as_str().or(error.as_str()).map_or_else(|| String::from_utf8_lossy(body), Into::into);
    let codes = format!("{} {} {}", error["type"], error["code"], error["details"]["error_code"]);
    let (words, coded) = (message.to_lowercase(), |parts: &[&str]| parts.iter().any(|part| codes.contains(part)));
    let says = |parts: &[&str]| parts.iter().any(|part| words.contains(part));
    let kind = match status {
        _ if coded(&["insufficient_quota", "credit_balance", "spend_limit", "usage_limit", "billing"]) => {
            Refusal::Account
        }
        401 | 402 => Refusal::Account,
        400 if says(&["credit balance", "usage limit", "spend limit"]) => Refusal::Account,
        // Some routers moderate each input, and one site's text must not stop the member.
        403 if says(&["moderation", "flagged"]) => Refusal::Request,
        403 | 404 => Refusal::Model,
        413 => Refusal::Overflow,
        429 if says(&["request too large"]) => Refusal::Overflow,
        429 => Refusal::RateLimit,
        _ if coded(&["context_length", "context_size", "context_window"]) => Refusal::Overflow,
        400 if says(&["prompt is too long", "context length", "context size", "context window"]) => Refusal::Overflow,
        503 | 529 => Refusal::Overload,
        200..=299 | 408 | 409 | 500.. => Refusal::Outage,
        _ => Refusal::Request,
    };
    (kind, message.into_owned())
}

/// What a hosted agent's failure means. It has no status, only words.
pub(super) fn of_agent(failure: &str) -> Refusal {
    let (words, signs) = (
        failure.to_lowercase(),
        ["api key", "/login", "not logged in", "unauthorized", "credit balance", "usage limit", "quota"],
    );
    if signs.iter().any(|sign| words.contains(sign)) { Refusal::Account } else { Refusal::Request }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_told_apart_by_kind() {
        for (status, body, kind) in [
            (
                429,
                r#"{"error": {"code": "rate_limit_exceeded", "message": "Slow down. Add billing details."}}"#,
                Refusal::RateLimit,
            ),
            (429, r#"{"error": {"type": "insufficient_quota"}}"#, Refusal::Account),
            (
                429,
                r#"{"error": {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}}"#,
                Refusal::Account,
            ),
            (400, r#"{"error": {"message": "Your credit balance is too low"}}"#, Refusal::Account),
            (403, r#"{"error": {"message": "Your input was flagged"}}"#, Refusal::Request),
            (401, "Unauthorized", Refusal::Account),
            (404, r#"{"error": "model not found"}"#, Refusal::Model),
            (400, r#"{"error": {"code": 400, "type": "exceed_context_size_error"}}"#, Refusal::Overflow),
            (400, r#"{"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}"#, Refusal::Overflow),
            (529, r#"{"error": {"type": "overloaded_error"}}"#, Refusal::Overload),
            (200, r#"{"choices": [{"mess"#, Refusal::Outage),
            (400, "{}", Refusal::Request),
        ] {
            assert_eq!(read(status, body.as_bytes()).0, kind, "{body}");
        }
    }
}
