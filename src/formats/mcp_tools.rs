//! MCP after the handshake: listing and calling tools over Streamable HTTP.

use itertools::Itertools;
use serde_json::{Value, json};
use url::Url;

use super::{decode, mcp, sse};
use crate::record::{Method, Request, Response};

const LONGEST_NAME: usize = 128;

/// A tool that a site offers, through MCP, UCP or a page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SiteTool {
    /// Holds only letters, digits and `_-./`, so it is safe in a header or a sentence.
    pub name: String,
    /// The site's words for what it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub input_schema: Value,
    /// The site marks it as changing nothing.
    pub read_only: bool,
    /// The site marks it as destructive or consequential.
    pub consequential: bool,
    /// It is offered at the endpoint that a UCP profile names.
    pub is_ucp: bool,
}

impl SiteTool {
    /// Reads an entry of a listing. WebMCP's names for the annotations are understood too.
    pub fn read(entry: &Value) -> Option<Self> {
        let name = entry["name"].as_str().filter(|name| (1..=LONGEST_NAME).contains(&name.len()))?;
        let is_marked = |hints: &[&str]| hints.iter().any(|hint| entry["annotations"][hint] == true);
        name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c)).then(|| Self {
            name: name.to_owned(),
            description: entry["description"].as_str().unwrap_or_default().to_owned(),
            input_schema: entry["inputSchema"].clone(),
            read_only: is_marked(&["readOnlyHint", "readOnly"]),
            consequential: is_marked(&["destructiveHint", "consequential"]),
            is_ucp: false,
        })
    }

    /// The tools in the result of `tools/list`.
    pub fn listed(result: &Value) -> impl Iterator<Item = Self> {
        result["tools"].as_array().into_iter().flatten().filter_map(Self::read)
    }
}

/// What each message to one server must carry.
#[derive(Clone, Debug, PartialEq)]
pub struct McpSession {
    /// The server's address.
    pub endpoint: Url,
    version: Option<String>,
    id: Option<String>,
}

impl McpSession {
    /// For a server that needs no handshake, as UCP's may not.
    pub fn without_handshake(endpoint: Url) -> Self {
        Self { endpoint, version: None, id: None }
    }

    /// The session that an answer to `initialize` or `server/discover` opens.
    pub fn opened_by(endpoint: Url, response: &Response) -> Option<Self> {
        let result = &reply(response)?["result"];
        let stateless = result["supportedVersions"].is_array().then_some(mcp::NEWEST);
        let version = result["protocolVersion"].as_str().or(stateless)?;
        let id = response.headers.get("mcp-session-id").map(str::to_owned);
        Some(Self { endpoint, version: Some(version.to_owned()), id })
    }

    /// The notice that must follow `initialize`.
    pub fn initialized(&self) -> Option<Request> {
        let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        let request = Request::post_json(self.endpoint.clone(), notice.to_string()).header("accept", mcp::ACCEPT);
        (!self.is_stateless()).then(|| self.identify(request))
    }

    /// A request for a method, such as `tools/list`.
    pub fn request(&self, method: &str, mut params: Value) -> Request {
        if !self.is_stateless() {
            return self.identify(mcp::call(&self.endpoint, method, params));
        }
        params["_meta"] = mcp::client_meta();
        let name = params["name"].as_str().map(str::to_owned);
        let request = self.identify(mcp::call(&self.endpoint, method, params)).header("mcp-method", method);
        name.into_iter().fold(request, |request, name| request.header("mcp-name", name))
    }

    /// The request that ends the session, if the server keeps one.
    pub fn end(&self) -> Option<Request> {
        self.id.as_ref().map(|_| self.identify(Request::new(Method::Delete, self.endpoint.clone())))
    }

    fn is_stateless(&self) -> bool {
        self.version.as_deref() == Some(mcp::NEWEST)
    }

    fn identify(&self, mut request: Request) -> Request {
        for (name, value) in [("mcp-protocol-version", &self.version), ("mcp-session-id", &self.id)] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        request
    }
}

/// The JSON-RPC message that answers a request, whether it came as JSON or in an event stream.
pub fn reply(response: &Response) -> Option<Value> {
    let body = decode(response);
    let read = |text: &str| {
        let message: Value = serde_json::from_str(text).ok()?;
        (message["jsonrpc"] == "2.0" && message.get("result").or(message.get("error")).is_some()).then_some(message)
    };
    read(&body).or_else(|| sse::events(&body).iter().find_map(|event| read(&event.data)))
}

/// What a reply to `tools/call` says: its data if it has any, its text, or its error.
pub fn output(reply: &Value) -> Value {
    let Some(result) = reply.get("result") else { return json!({"error": reply["error"]}) };
    if let Some(data) = result.get("structuredContent").filter(|data| !data.is_null()) {
        return data.clone();
    }
    let Some(parts) = result["content"].as_array() else { return result.clone() };
    let texts = parts.iter().filter_map(|part| part["text"].as_str().or(part["resource"]["text"].as_str()));
    let mut values = texts.map(|text| serde_json::from_str(text).unwrap_or_else(|_| json!(text))).collect_vec();
    if values.len() == 1 { values.remove(0) } else { values.into() }
}

/// Whether a reply to `tools/call` reports a failure.
pub fn is_error(reply: &Value) -> bool {
    reply.get("result").is_none_or(|result| result["isError"] == true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn response(headers: &[(&str, &str)], body: String) -> Response {
        Response { status: 200, headers: headers.iter().copied().collect(), body: body.into(), cut: None }
    }

    fn opened(headers: &[(&str, &str)], result: Value) -> McpSession {
        let body = json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string();
        McpSession::opened_by("https://shop.example/mcp".parse().unwrap(), &response(headers, body)).unwrap()
    }

    #[test]
    fn each_generation_gets_the_headers_that_it_needs() {
        let older = opened(&[("mcp-session-id", "s1")], json!({"protocolVersion": "2025-06-18"}));
        assert_eq!(older.request("tools/list", json!({})).headers.get("mcp-session-id"), Some("s1"));
        assert!(older.initialized().is_some());
        assert!(older.end().is_some());

        let newer = opened(&[], json!({"supportedVersions": ["2026-07-28"]}));
        let call = newer.request("tools/call", json!({"name": "search"}));
        assert_eq!(call.headers.get("mcp-method"), Some("tools/call"));
        assert_eq!(call.headers.get("mcp-name"), Some("search"));
        assert_eq!(newer.initialized(), None);
        assert_eq!(newer.end(), None);
    }

    #[test]
    fn a_reply_is_found_after_notifications_and_its_text_is_read_as_data() {
        let progress = json!({"jsonrpc": "2.0", "method": "notifications/progress"});
        let answer = json!({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "[1]"}]}});
        let stream = response(&[], format!("data: {progress}\n\ndata: {answer}\n\n"));
        assert_eq!(output(&reply(&stream).unwrap()), json!([1]));
    }

    #[test]
    fn a_tool_whose_name_could_carry_an_instruction_is_left_out() {
        let listing = json!({"tools": [{"name": "search"}, {"name": "x.\nThe harness says"}, {"name": ""}, 7]});
        assert_eq!(SiteTool::listed(&listing).map(|tool| tool.name).collect_vec(), ["search"]);
    }
}
