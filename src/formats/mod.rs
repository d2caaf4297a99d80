//! Readers of published specifications. All are pure, and linear in the size of their input.

pub mod challenge;
mod charset;
pub mod commerce;
pub mod eip3009;
pub mod hosts;
pub mod hsts;
pub mod html;
pub mod json;
pub mod markup;
pub mod mcp;
pub mod mcp_tools;
pub mod model_api;
pub mod openapi;
pub mod order_consent;
pub mod pdf;
pub mod robots;
pub mod sse;
pub mod ucp;
pub mod xml;

pub use charset::decode;
pub use hosts::same_site;
pub use html::readable_text;
use itertools::Itertools;
pub use markup::json_text;

/// Compiles a pattern that is written in the source.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a built-in pattern is valid")
}

/// The start of some text, on one line.
pub fn excerpt(text: &str) -> String {
    let text = text.trim();
    let kept = &text[..text.floor_char_boundary(240)];
    let words = kept.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ");
    if kept.len() < text.len() { words + "…" } else { words }
}

/// JSON without its indentation, which is a third of its tokens. Any other text is left as it is.
pub fn compact_json(text: String) -> String {
    serde_json::from_str::<serde_json::Value>(&text).map_or(text, |json| json.to_string())
}
