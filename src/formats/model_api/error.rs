//! What a provider's error means. Vendors wrap errors alike and borrow each other's codes, so one
//! reader serves every API.

use std::time::Duration;

use serde_json::Value;

use super::json::items;
use crate::record::Headers;

/// An answer that is not a reply.
#[derive(Clone, Debug, PartialEq)]
pub struct ApiError {
    pub kind: ApiErrorKind,
    /// The provider's own words.
    pub message: String,
    /// The wait that the body asks for.
    pub retry_delay: Option<Duration>,
    /// The message and the codes in lower case, for matching.
    text: String,
}

/// How far an error reaches, and whether it will pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiErrorKind {
    /// Too many calls to this model for now.
    RateLimit,
    /// The provider is too busy.
    Overload,
    /// Broken for now, or a generation that failed. Another try may work.
    Outage,
    /// The key is wrong or has expired.
    BadKey,
    /// The account cannot pay, so no call on this provider will work.
    Account,
    /// This model cannot be used.
    Model,
    /// The conversation is too long.
    Overflow,
    /// A filter stopped this one conversation.
    Blocked,
    /// Refused for a cause that we do not know, which may or may not hold for other requests.
    Unexplained,
}

use ApiErrorKind::*;

/// Parts of error codes that mean the same under any status. The first kind that matches wins.
const CODES: [(ApiErrorKind, &[&str]); 6] = [
    (Account, &["insufficient_quota", "credit_balance", "spend_limit", "usage_limit", "billing", "on_hold"]),
    (BadKey, &["api_key_invalid", "invalid_api_key", "unauthenticated"]),
    (Blocked, &["policy", "content_filter", "moderation", "guardrail", "invalid_prompt", "safety"]),
    (Overflow, &["context_length", "context_size", "context_window"]),
    (Model, &["model_not_found", "permission_", "accessdenied", "unsupported_country", "model_decommissioned"]),
    (Outage, &["tool_use_failed", "output_parse_failed", "malformed_function_call"]),
];

/// For vendors whose codes say no more than the status does. These are read only in a 400 or a 403.
const PHRASES: [(ApiErrorKind, &[&str]); 4] = [
    (Account, &["credit balance", "usage limit", "spend limit", "organization has been disabled"]),
    (BadKey, &["api key not valid", "api key expired", "invalid api key", "incorrect api key", "valid api key"]),
    (Blocked, &["moderation", "flagged", "request blocked", "guardrail", "content filter"]),
    (
        Overflow,
        &[
            "prompt is too long",
            "input is too long",
            "context length",
            "context size",
            "context window",
            "maximum prompt length",
            "maximum number of tokens",
        ],
    ),
];

/// How a hosted agent says that its sign-in or subscription is of no more use.
const AGENT_ACCOUNT_PHRASES: [&str; 13] = [
    "api status 401",
    "api status 402",
    "api key",
    "/login",
    "not logged in",
    "unauthorized",
    "credit balance",
    "usage limit",
    "quota",
    "you've hit your",
    "you've reached your",
    "you're out of",
    "out of usage",
];

impl ApiError {
    /// Reads an answer of any status whose body is not a reply.
    pub fn read(status: u16, headers: &Headers, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let error = error_object(&json);
        let message = match error["message"].as_str().or(error.as_str()).or(error["finishReason"].as_str()) {
            Some(message) => message.to_owned(),
            None => String::from_utf8_lossy(body).into_owned(),
        };
        let codes = format!("{} {}", codes(error), headers.get("x-amzn-errortype").unwrap_or_default()).to_lowercase();
        let words = message.to_lowercase();
        let retry_delay =
            items(&error["details"]).find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok());
        // A router that has already sent its 200 puts the real status in the body.
        let inner_status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = inner_status.filter(|inner| status < 300 && (400..600).contains(inner)).unwrap_or(status);
        let asks_to_wait = headers.get("retry-after").is_some() || codes.contains("in_flight");

        let by_phrase = || first_match(&PHRASES, &words).filter(|_| matches!(status, 400 | 403));
        let kind = first_match(&CODES, &codes).or_else(by_phrase).unwrap_or(match status {
            402 if asks_to_wait => RateLimit,
            429 if codes.contains("perday") => Model,
            429 if words.contains("request too large") => Overflow,
            200..=299 if codes.contains("rate_limit") => RateLimit,
            status => by_status(status),
        });
        let kind = match (headers.get("x-should-retry"), kind) {
            (Some("true"), Unexplained) => Outage,
            (Some("false"), Outage | Overload | RateLimit) => Unexplained,
            _ => kind,
        };
        Self {
            kind,
            text: format!("{words} {codes} {}", error["param"]),
            message,
            retry_delay: retry_delay.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        }
    }

    /// A hosted agent's failure, which has no status, only words.
    pub fn of_agent(failure: &str) -> Self {
        let text = failure.to_lowercase().replace('’', "'");
        let is_account = AGENT_ACCOUNT_PHRASES.iter().any(|phrase| text.contains(phrase));
        let kind = if is_account { Account } else { Unexplained };
        Self { kind, message: failure.to_owned(), retry_delay: None, text }
    }

    /// Whether the server says that it does not take this field at all, as opposed to its value.
    pub fn refuses_field(&self, field: &str) -> bool {
        let is_refusal = ["unsupported", "not supported", "unknown", "unrecognized", "not permitted", "unexpected"];
        let mut words = self.text.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.kind == Unexplained
            && words.any(|word| word == field)
            && is_refusal.iter().any(|phrase| self.text.contains(phrase))
    }
}

/// The error may be wrapped in a list, in a choice or in a candidate, or stand bare.
fn error_object(json: &Value) -> &Value {
    let body = json.get(0).unwrap_or(json);
    let places = [&body["error"], &body["choices"][0]["error"], &body["candidates"][0]];
    places.into_iter().find(|place| !place.is_null()).unwrap_or(body)
}

/// Every field that a vendor keeps a code in. Free text is left out, since it may quote a page.
fn codes(error: &Value) -> String {
    let paths = [
        "/type",
        "/code",
        "/status",
        "/finishReason",
        "/details/error_code",
        "/innererror/code",
        "/metadata/limit_source",
    ];
    let reasons = items(&error["details"]).map(|detail| &detail["reason"]);
    let quotas = items(&error["details"]).flat_map(|detail| items(&detail["violations"])).map(|it| &it["quotaId"]);
    let values = paths.iter().filter_map(|path| error.pointer(path)).chain(reasons).chain(quotas);
    itertools::join(values.filter_map(Value::as_str), " ")
}

fn first_match(table: &[(ApiErrorKind, &[&str])], text: &str) -> Option<ApiErrorKind> {
    table.iter().find(|(_, parts)| parts.iter().any(|part| text.contains(part))).map(|(kind, _)| *kind)
}

fn by_status(status: u16) -> ApiErrorKind {
    match status {
        401 => BadKey,
        402 => Account,
        300..=399 | 404 | 405 => Model,
        413 => Overflow,
        429 => RateLimit,
        503 | 529 => Overload,
        200..=299 | 408 | 409 | 500.. => Outage,
        _ => Unexplained,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(status: u16, body: &Value) -> ApiError {
        ApiError::read(status, &Headers::default(), body.to_string().as_bytes())
    }

    #[test]
    fn errors_are_told_apart_by_kind() {
        let daily = json!([{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]);
        for (status, error, kind) in [
            (429, json!({"code": "rate_limit_exceeded", "message": "Slow down. Add billing details."}), RateLimit),
            (429, json!({"type": "insufficient_quota"}), Account),
            (429, json!({"details": {"error_code": "enforced_spend_limit_reached"}}), Account),
            (429, json!({"status": "RESOURCE_EXHAUSTED", "details": daily}), Model),
            (400, json!({"details": {"error_code": "organization_on_hold"}}), Account),
            (400, json!({"message": "Your credit balance is too low"}), Account),
            (400, json!({"message": "API key not valid."}), BadKey),
            (400, json!({"code": "tool_use_failed"}), Outage),
            (400, json!({"code": "content_filter"}), Blocked),
            (400, json!({"code": 400, "type": "exceed_context_size_error"}), Overflow),
            (400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"}), Overflow),
            (400, json!({"message": "The input token count exceeds the maximum number of tokens allowed"}), Overflow),
            (400, json!({}), Unexplained),
            (401, json!("Unauthorized"), BadKey),
            (402, json!({"message": "Insufficient credits"}), Account),
            (402, json!({"metadata": {"limit_source": "openrouter_in_flight_budget"}}), RateLimit),
            (403, json!({"message": "Your input was flagged"}), Blocked),
            (403, json!({"code": "misalignment_policy_violation"}), Blocked),
            (403, json!({"type": "permission_error"}), Model),
            (403, json!("Forbidden"), Unexplained),
            (404, json!("model not found"), Model),
            (529, json!({"type": "overloaded_error"}), Overload),
            (200, json!({"code": "server_error"}), Outage),
            (200, json!({"code": "rate_limit_exceeded"}), RateLimit),
            (200, json!({"code": "bio_policy"}), Blocked),
            (200, json!({"code": 402}), Account),
        ] {
            let wrapped = json!({"error": error});
            for body in [json!([wrapped]), json!({"choices": [wrapped]}), wrapped] {
                assert_eq!(read(status, &body).kind, kind, "{body}");
            }
        }
    }

    #[test]
    fn a_provider_can_say_whether_and_when_to_try_again() {
        let kind = |status, header| ApiError::read(status, &[header].into_iter().collect(), b"{}").kind;
        assert_eq!(kind(400, ("x-should-retry", "true")), Outage);
        assert_eq!(kind(500, ("x-should-retry", "false")), Unexplained);
        assert_eq!(kind(402, ("retry-after", "1")), RateLimit);
        let delay = read(429, &json!({"error": {"details": [{"retryDelay": "36.5s"}]}})).retry_delay;
        assert_eq!(delay, Some(Duration::from_millis(36_500)));
    }

    #[test]
    fn a_refused_field_is_told_from_a_refused_value() {
        let refuses = |message: &str| read(400, &json!({"error": {"message": message}})).refuses_field("max_tokens");
        assert!(refuses("Unsupported parameter: 'max_tokens' is not supported with this model."));
        assert!(!refuses("max_tokens is too large: 9000"));
    }

    #[test]
    fn a_spent_subscription_is_the_accounts_fault() {
        assert_eq!(ApiError::of_agent("You’ve hit your session limit").kind, Account);
        assert_eq!(ApiError::of_agent("error_max_turns").kind, Unexplained);
    }
}
