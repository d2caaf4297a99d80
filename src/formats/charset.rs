//! From a body's bytes to text.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use crate::record::Response;

static IN_HEADER: LazyLock<Regex> = LazyLock::new(|| declaration("charset"));
static IN_MARKUP: LazyLock<Regex> = LazyLock::new(|| declaration(r"(?:<meta\s[^>]*charset|<\?xml\s[^>]*encoding)"));

fn declaration(name: &str) -> Regex {
    Regex::new(&format!(r#"(?i-u){name}\s*=\s*["']?([\w:.-]+)"#)).expect("the pattern is valid")
}

/// The body as text, by its byte-order mark, else the header's charset, else its own, else UTF-8.
pub fn decode(response: &Response) -> Cow<'_, str> {
    let declared = |pattern: &Regex, text: &[u8]| Encoding::for_label_no_replacement(&pattern.captures(text)?[1]);
    let encoding = (response.headers.get("content-type").and_then(|value| declared(&IN_HEADER, value.as_bytes())))
        .or_else(|| {
            declared(&IN_MARKUP, &response.body[..response.body.len().min(4096)]).map(Encoding::output_encoding)
        });
    encoding.unwrap_or(UTF_8).decode(&response.body).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_declared_charset_is_used() {
        for (content_type, body, text) in [
            ("text/html; charset=\"ISO-8859-15\"", &b"9 \xa4"[..], "9 €"),
            ("text/html", b"<meta charset=Shift_JIS>\x89\x7e", "<meta charset=Shift_JIS>円"),
            ("text/plain; charset=latin1", b"\xef\xbb\xbf\xe2\x82\xac", "€"),
            ("text/plain", b"\xff\xfea\0", "a"),
        ] {
            let headers = [("content-type", content_type)].into_iter().collect();
            assert_eq!(decode(&Response { status: 200, headers, body: body.into(), cut: None }), text);
        }
    }
}
