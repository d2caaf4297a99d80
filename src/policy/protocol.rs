//! The MCP messages that change nothing on any server.

use serde_json::Value;

use super::permit::{Permit, Sending, refuse_call};
use crate::record::{Method, Refusal, Request};

const READING_METHODS: [&str; 4] = ["initialize", "notifications/initialized", "server/discover", "tools/list"];

impl Permit {
    /// Permits a plain read, an MCP handshake, a listing of tools, or the end of an MCP session.
    pub fn protocol_read(request: Request) -> Result<Self, Refusal> {
        let only_reads = match request.method {
            Method::Get | Method::Head => return Self::read(request),
            Method::Post => request.body.as_deref().is_some_and(is_reading_message),
            Method::Put | Method::Patch => false,
            Method::Delete => request.headers.get("mcp-session-id").is_some(),
        };
        if only_reads { Ok(Self::grant(request, Sending::Repeatable)) } else { Err(refuse_call(&request, None)) }
    }
}

fn is_reading_message(body: &str) -> bool {
    let Ok(message) = serde_json::from_str::<Value>(body) else { return false };
    message["jsonrpc"] == "2.0" && READING_METHODS.iter().any(|method| message["method"] == *method)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::mcp;

    #[test]
    fn a_handshake_is_permitted_and_a_tool_call_is_not() {
        let url: url::Url = "https://shop.example/mcp".parse().unwrap();
        assert!(Permit::protocol_read(mcp::initialize(&url)).is_ok());
        assert!(Permit::protocol_read(mcp::discover(&url)).is_ok());
        for body in ["{}", r#"{"jsonrpc": "2.0", "method": "tools/call"}"#, r#"[{"method": "initialize"}]"#] {
            assert!(Permit::protocol_read(Request::post_json(url.clone(), body)).is_err(), "{body}");
        }
        assert!(Permit::protocol_read(Request::new(Method::Delete, url)).is_err());
    }
}
