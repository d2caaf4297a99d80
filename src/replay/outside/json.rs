//! The JSON in a file of reports, however it was saved.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Unreadable;

/// An object, or an array of them, at the start of a line.
static OPENING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^[^\S\n]*(?:\[\s*)?\{").expect("a valid pattern"));

/// Whether `text` holds part of a report.
pub(super) fn has_checks(text: &str) -> bool {
    text.contains("\"check_id\"")
}

/// Whether `text` is meant as JSON from its first character.
pub(super) fn is_bare(text: &str) -> bool {
    OPENING.find(text.trim_start()).is_some_and(|opening| opening.start() == 0)
}

/// The objects in `text`: one, several or an array of them. Other lines, such as a code fence or the
/// progress of a logged run, are passed over. It ends after the first error.
pub fn objects(text: &str) -> impl Iterator<Item = Result<Value, Unreadable>> {
    let mut next = Some(0);
    let values = std::iter::from_fn(move || {
        let from = next.take()?;
        let start = OPENING.find(&text[from..]).map_or(text.len(), |opening| from + opening.start());
        let line = |offset| 1 + text[..offset].matches('\n').count();
        if has_checks(&text[from..start]) {
            let cause = "a report has lost its beginning".to_owned();
            return Some(Err(Unreadable::Json { cause, line: line(start - text[from..start].trim_start().len()) }));
        }
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let value = stream.next()?.map_err(|error| {
            // The error counts lines from where this value began.
            let cause = error.to_string().split(" at line ").take(1).collect();
            Unreadable::Json { cause, line: line(start) + error.line() - 1 }
        });
        next = value.is_ok().then(|| start + stream.byte_offset());
        Some(value)
    });
    values.flat_map(|value| match value {
        Ok(Value::Array(items)) => items.into_iter().map(Ok).collect(),
        other => vec![other],
    })
}
