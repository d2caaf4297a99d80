//! An HTTP response as text for a model.

use crate::formats;
use crate::record::Response;

/// The headers that tell a shopper something.
const TELLING_HEADERS: [&str; 8] = [
    "content-type",
    "location",
    "link",
    "allow",
    "retry-after",
    "www-authenticate",
    "payment-required",
    "x-payment-required",
];

/// The status, the headers that matter and the body.
pub(super) fn render(response: &Response) -> String {
    let mut text = format!("HTTP {}\n", response.status);
    for (name, value) in response.headers.0.iter().filter(|(name, _)| TELLING_HEADERS.contains(&name.as_str())) {
        // x402 puts its offer in a header as base64, which models misread.
        let decoded = name.ends_with("payment-required").then(|| formats::challenge::from_base64(value)).flatten();
        text += &format!("{name}: {}\n", decoded.as_ref().unwrap_or(value));
    }
    text + &body(response)
}

fn body(response: &Response) -> String {
    let body = formats::decode(response);
    let is_html = response.headers.get("content-type").is_some_and(|kind| kind.contains("html"));
    if body.contains('\0') || body.starts_with("%PDF") {
        String::new()
    } else if is_html && body.trim_start().starts_with('<') {
        formats::readable_text(&body)
    } else {
        // JSON loses its indentation, which is a third of its tokens.
        serde_json::from_str::<serde_json::Value>(&body).map_or_else(|_| body.into_owned(), |json| json.to_string())
    }
}
