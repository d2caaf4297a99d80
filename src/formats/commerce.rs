//! The discovery files of UCP, ACP and RFC 9727.

use serde_json::Value;

/// The protocol of a valid commerce discovery file.
pub fn protocol(file: &Value) -> Option<&'static str> {
    let filled = |value: &Value| value.as_object().is_some_and(|map| !map.is_empty()) || value.get(0).is_some();
    let ucp = &file["ucp"];
    let acp = &file["protocol"];
    if ucp["version"].is_string() && (filled(&ucp["services"]) || filled(&ucp["capabilities"])) {
        Some("UCP")
    } else {
        let named = acp["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("acp"));
        (named && acp["version"].is_string() && file["api_base_url"].is_string()).then_some("ACP")
    }
}

/// Whether a file is an API catalog that lists something.
pub fn is_api_catalog(file: &Value) -> bool {
    let lists = |entry: &Value| {
        ["item", "service-desc", "service-doc"].iter().any(|relation| entry[relation][0]["href"].is_string())
    };
    file["linkset"].as_array().is_some_and(|entries| entries.iter().any(lists))
}
