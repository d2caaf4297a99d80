//! An HTTP response as text for a model.

use crate::formats::{self, pdf};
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
    if pdf::is_pdf(&response.body) {
        return pdf::text(&response.body)
            .inspect_err(|error| tracing::debug!(%error, "a PDF cannot be read"))
            .unwrap_or_default();
    }
    let body = formats::decode(response);
    let is_html = response.headers.get("content-type").is_some_and(|kind| kind.contains("html"));
    if body.contains('\0') {
        String::new()
    } else if is_html && body.trim_start().starts_with('<') {
        formats::readable_text(&body)
    } else {
        formats::compact_json(body.into_owned())
    }
}
