//! An HTTP response as text for a model.

use crate::formats::challenge::{authentication, from_base64, parameter};
use crate::formats::{self, pdf};
use crate::record::{Headers, Response};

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
    format!("HTTP {}\n{}{}", response.status, telling_headers(&response.headers), body(response))
}

/// A line for each. x402 and MPP put their offers in headers as base64, which models misread, so those are decoded.
pub(super) fn telling_headers(headers: &Headers) -> String {
    let mut text = String::new();
    for (name, value) in headers.0.iter().filter(|(name, _)| TELLING_HEADERS.contains(&name.as_str())) {
        let decoded = name.ends_with("payment-required").then(|| from_base64(value)).flatten();
        text += &format!("{name}: {}\n", decoded.as_ref().unwrap_or(value));
    }
    for request in authentication(headers).filter_map(|challenge| parameter(&challenge, "request")) {
        if let Some(decoded) = from_base64(&request) {
            text = text.replace(&request, &decoded);
        }
    }
    text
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

#[cfg(test)]
mod tests {
    use base64::prelude::*;

    use super::*;

    #[test]
    fn offers_in_headers_are_decoded() {
        let offer = r#"{"amount":"40"}"#;
        let mpp = format!(r#"Payment id="a", method="tempo", request="{}""#, BASE64_URL_SAFE_NO_PAD.encode(offer));
        for header in [("www-authenticate", mpp), ("payment-required", BASE64_STANDARD.encode(offer))] {
            let shown = telling_headers(&[header].into_iter().collect());
            assert!(shown.contains(offer), "{shown}");
        }
    }
}
