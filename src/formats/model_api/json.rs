//! Small helpers for JSON whose shape cannot be relied on.

use std::io::Read;

use serde_json::{Map, Value};

/// Bounds the search, since each false start may scan the rest of the text.
const MOST_FALSE_STARTS: usize = 200;

/// The outermost JSON objects that stand anywhere in a text, in order.
pub fn json_objects(text: &str) -> Vec<Value> {
    let mut found = Vec::new();
    let mut rest = text;
    let mut false_starts = 0;
    while let Some(start) = rest.find('{').filter(|_| false_starts < MOST_FALSE_STARTS) {
        let length = match object_at_start(&rest[start..]) {
            Some((object, length)) => {
                found.push(object);
                length
            }
            None => {
                false_starts += usize::from(rest[start + 1..].trim_start().starts_with('"'));
                1
            }
        };
        rest = &rest[start + length..];
    }
    found
}

/// The object that a text begins with, and its length in bytes.
fn object_at_start(text: &str) -> Option<(Value, usize)> {
    let mut values = serde_json::Deserializer::from_reader(SpacesForControls(text.as_bytes())).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}

/// Models write raw line breaks and tabs inside strings, which JSON forbids. A space is allowed anywhere.
struct SpacesForControls<'a>(&'a [u8]);

impl Read for SpacesForControls<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.0.read(buffer)?;
        for byte in buffer[..length].iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r' | b'\t')) {
            *byte = b' ';
        }
        Ok(length)
    }
}

/// Reads JSON that a model wrote as a string, such as a call's arguments. Null if it is not JSON.
pub(super) fn parse_written(text: &str) -> Value {
    serde_json::from_reader(SpacesForControls(text.as_bytes())).unwrap_or_default()
}

/// The items of a list, and none of anything else.
pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The `text` fields of content parts, a line each.
pub(super) fn text_of<'a>(parts: impl Iterator<Item = &'a Value>) -> String {
    itertools::join(parts.filter_map(|part| part["text"].as_str()), "\n")
}

/// A token count, which is zero when it is absent.
pub(super) fn count(value: &Value) -> u64 {
    crate::record::token_count(value).unwrap_or(0)
}

/// Removes an object's own fields that are null or empty lists, which strict servers refuse.
pub(super) fn remove_empty_fields(object: &mut Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()));
    }
}

/// Adds fields to an object. Objects are merged, and any other value is replaced.
pub(super) fn merge(object: &mut Value, fields: &Map<String, Value>) {
    for (name, value) in fields {
        match value.as_object() {
            Some(inner) if object[name].is_object() => merge(&mut object[name], inner),
            _ => object[name] = value.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_are_found_among_prose_even_with_raw_line_breaks() {
        let found = json_objects("Well {so} {\"a\": \"one\ntwo\"}{\"b\": \"é\\n\"} {\"cut\": ");
        assert_eq!(found, [json!({"a": "one two"}), json!({"b": "é\n"})]);
    }
}
