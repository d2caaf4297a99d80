//! MCP: the handshakes of both generations, their answers, and discovery files.

use serde_json::{Value, json};
use url::Url;

use super::challenge::{authentication, parameter};
use super::{decode, sse};
use crate::formats::excerpt;
use crate::record::{Request, Response};

pub(super) const NEWEST: &str = "2026-07-28";
pub(super) const ACCEPT: &str = "application/json, text/event-stream";

pub(super) fn call(url: &Url, method: &str, params: Value) -> Request {
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    Request::post_json(url.clone(), body.to_string()).header("accept", ACCEPT)
}

fn client() -> Value {
    json!({"name": "asrs", "version": "1"})
}

/// What each message says of its client, in the versions without sessions.
pub(super) fn client_meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": NEWEST,
        "io.modelcontextprotocol/clientInfo": client(),
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

/// The handshake of the 2025 versions.
pub fn initialize(url: &Url) -> Request {
    call(url, "initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client()}))
}

/// The handshake of the versions without sessions.
pub fn discover(url: &Url) -> Request {
    let request = call(url, "server/discover", json!({"_meta": client_meta()}));
    request.header("mcp-protocol-version", NEWEST).header("mcp-method", "server/discover")
}

/// The oldest version opens with a GET, and newer servers refuse one in JSON-RPC.
pub fn listen(url: &Url) -> Request {
    Request::get(url.clone()).header("accept", ACCEPT)
}

/// Whether a request is one of MCP's.
pub fn is_message(request: &Request) -> bool {
    request.headers.get("accept") == Some(ACCEPT) || request.headers.get("mcp-session-id").is_some()
}

/// The part of an answer that only an MCP endpoint would give.
pub fn proof(response: &Response) -> Option<String> {
    let metadata = authentication(&response.headers).find_map(|challenge| parameter(&challenge, "resource_metadata"));
    if let Some(metadata) = metadata.filter(|_| response.status == 401) {
        return Some(excerpt(&format!("resource_metadata={metadata}")));
    }
    let body = decode(response);
    let events = sse::events(&body);
    if events.iter().any(|event| event.name == "endpoint") {
        return Some(excerpt(&body));
    }
    std::iter::once(body.into_owned()).chain(events.into_iter().map(|event| event.data)).find_map(|message| {
        let reply: Value = serde_json::from_str(&message).ok()?;
        let greets =
            ["protocolVersion", "supportedVersions", "serverInfo"].iter().any(|key| reply["result"].get(key).is_some());
        (reply["jsonrpc"] == "2.0" && (greets || reply["error"]["code"].is_i64())).then(|| excerpt(&message))
    })
}

/// The MCP endpoint that a discovery file names. A list of REST routes names none.
pub fn named_endpoint(file: &Value) -> Option<&str> {
    endpoint_in(file, "")
}

fn endpoint_in<'a>(value: &'a Value, held_as: &str) -> Option<&'a str> {
    let Some(object) = value.as_object() else {
        return value.as_array()?.iter().find_map(|member| endpoint_in(member, held_as));
    };
    let transport = |key: &str| object.get(key).and_then(|kind| kind.get("type").unwrap_or(kind).as_str());
    let says_mcp = ["transport", "type", "protocol"]
        .into_iter()
        .filter_map(transport)
        .any(|kind| ["streamable", "sse", "mcp"].iter().any(|name| kind.to_ascii_lowercase().starts_with(name)));
    let is_server =
        says_mcp || matches!(held_as, "transport" | "transports" | "remotes" | "mcpServers" | "servers" | "mcp");
    let own = object.iter().find_map(|(key, value)| {
        let address =
            value.as_str().filter(|text| text.starts_with("http") && text.contains("://") || text.starts_with('/'))?;
        let key = key.to_ascii_lowercase().replace(['_', '-'], "");
        let locates = matches!(
            key.as_str(),
            "url" | "uri" | "endpoint" | "serverurl" | "endpointurl" | "streamablehttp" | "sse" | "http"
        );
        let looks_it = address.contains("://mcp.")
            || ["/mcp", "/sse"].iter().any(|end| address.trim_end_matches('/').ends_with(end));
        let is_main = held_as.is_empty() && matches!(key.as_str(), "endpoint" | "serverurl");
        let named = matches!(key.as_str(), "mcp" | "mcpurl" | "mcpendpoint" | "mcpserver");
        (named || is_main || locates && (is_server || looks_it)).then_some(address)
    });
    // The keys of a map of servers are their names.
    let holder = |key: &'a str| if matches!(held_as, "mcpServers" | "servers") { "mcpServers" } else { key };
    own.or_else(|| object.iter().find_map(|(key, value)| endpoint_in(value, holder(key))))
}

/// Whether a file is OAuth protected-resource metadata (RFC 9728).
pub fn is_resource_metadata(file: &Value) -> bool {
    file["resource"].is_string() && file["authorization_servers"].is_array()
}
