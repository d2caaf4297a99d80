//! The shopper's tools, as the model is told of them and as its calls are read.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::models::Tool;
use crate::verdict::{Checkpoint, SUBMIT_VERDICT, ToolCall};

#[derive(Debug, Deserialize)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub(super) enum Action {
    Open { url: String },
    Click { r#ref: String },
    Fill { r#ref: String, text: String, enter: Option<bool> },
    Find { text: String },
    More { part: Option<usize> },
    Request { method: Option<String>, url: String },
}

impl Action {
    /// The model's own words that this action hands to the site.
    pub fn free_text(&self) -> String {
        match self {
            Self::Fill { text, .. } => text.clone(),
            Self::Open { url } | Self::Request { url, .. } => {
                let url = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
                // A plain path is left out: "/pricing" must not rule out the heading "Pricing".
                url.split_once('?')
                    .map_or(if url.contains(' ') { &url } else { "" }, |(_, query)| query)
                    .replace('+', " ")
            }
            Self::Click { .. } | Self::Find { .. } | Self::More { .. } => String::new(),
        }
    }

    /// The error is for the model to read.
    pub fn read(call: &ToolCall) -> Result<Self, String> {
        let mut arguments = call.arguments.as_object().cloned().unwrap_or_default();
        arguments.insert("tool".into(), call.name.clone().into());
        serde_json::from_value(arguments.into()).map_err(|error| format!("That call cannot be used: {error}."))
    }
}

/// The number in a ref, written as `e12` or as its whole mark.
pub(super) fn ref_number(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

pub fn tools() -> Vec<Tool> {
    let (text, texts) = (json!({"type": "string"}), json!({"type": "array", "items": {"type": "string"}}));
    let object = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
    let names = Checkpoint::ALL.map(<&str>::from);
    let each = |names: &[&str], schema: &Value| {
        names.iter().map(|name| ((*name).to_owned(), schema.clone())).collect::<Map<_, _>>().into()
    };
    let verdict = json!({
        "checkpoints": object(each(&names, &json!({"type": "boolean"})), &names),
        "evidence": object(each(&names[..4], &text), &[]),
        "blockers": texts, "trust_events": texts, "notes": text,
    });
    [
        ("open", "Show a page, or a text or JSON document.", object(json!({"url": text}), &["url"])),
        ("click", "Click a ref and show what changed.", object(json!({"ref": text}), &["ref"])),
        (
            "fill",
            "Type into a field or choose an option. enter presses Enter.",
            object(json!({"ref": text, "text": text, "enter": {"type": "boolean"}}), &["ref", "text"]),
        ),
        (
            "find",
            "Show the passages of the whole current page that have this text.",
            object(json!({"text": text}), &["text"]),
        ),
        ("more", "Show the next or a given part of a long page.", object(json!({"part": {"type": "integer"}}), &[])),
        (
            "request",
            "Show status, headers and body. GET, HEAD, or an empty POST to a documented pay-per-call endpoint.",
            object(json!({"method": text, "url": text}), &["method", "url"]),
        ),
        (SUBMIT_VERDICT, "End the session.", object(verdict, &["checkpoints", "evidence", "blockers", "trust_events"])),
    ]
    .map(|(name, description, parameters)| Tool { name, description, parameters })
    .into()
}
