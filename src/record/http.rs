//! One HTTP request and what came of it.

use base64::prelude::*;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use url::Url;

/// A request with its answer, or the reason that there was none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub request: Request,
    pub started_at: jiff::Timestamp,
    pub millis: u32,
    /// The redirects that were followed, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redirects: Vec<Redirect>,
    #[serde(with = "Answer")]
    pub result: Result<Response, Failure>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Result::<Response, Failure>")]
enum Answer {
    #[serde(rename = "response")]
    Ok(Response),
    #[serde(rename = "failure")]
    Err(Failure),
}

impl Exchange {
    /// The URL that gave the last answer.
    pub fn final_url(&self) -> &Url {
        self.redirects.last().map_or(&self.request.url, |redirect| &redirect.to)
    }

    pub fn response(&self) -> Option<&Response> {
        self.result.as_ref().ok()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub agent: Agent,
    #[serde(default, skip_serializing_if = "Headers::is_empty")]
    pub headers: Headers,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
}

impl Request {
    /// A request that presents itself as a browser, with no headers of its own.
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, agent: Agent::Browser, headers: Headers::default(), body: None }
    }

    pub fn get(url: Url) -> Self {
        Self::new(Method::Get, url)
    }

    pub fn post_json(url: Url, body: impl Into<String>) -> Self {
        Self { body: Some(body.into()), ..Self::new(Method::Post, url) }.header("content-type", "application/json")
    }

    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.0.push((name.to_ascii_lowercase(), value.into()));
        self
    }

    pub fn agent(self, agent: Agent) -> Self {
        Self { agent, ..self }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Method {
    Get,
    Head,
    Post,
    /// Changes a UCP cart or checkout, or is sent by a page.
    Put,
    /// Only ever sent by a page.
    Patch,
    /// Ends an MCP session, or is sent by a page.
    Delete,
}

/// Who a request says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    #[strum(to_string = "a browser")]
    Browser,
    /// This tool under its own name.
    #[strum(to_string = "asrs")]
    Asrs,
    #[strum(to_string = "GPTBot")]
    GptBot,
    ClaudeBot,
    #[strum(to_string = "ChatGPT-User")]
    ChatGptUser,
    #[strum(to_string = "Claude-User")]
    ClaudeUser,
}

impl Agent {
    /// The `User-Agent` header.
    pub fn header(self) -> &'static str {
        match self {
            Self::Browser => {
                "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
            }
            Self::Asrs => concat!("asrs/", env!("CARGO_PKG_VERSION")),
            Self::GptBot => {
                "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.4; +https://openai.com/gptbot"
            }
            Self::ClaudeBot => {
                "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; ClaudeBot/1.0; +claudebot@anthropic.com)"
            }
            Self::ChatGptUser => {
                "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; ChatGPT-User/1.0; +https://openai.com/bot"
            }
            Self::ClaudeUser => {
                "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Claude-User/1.0; +Claude-User@anthropic.com)"
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redirect {
    pub status: u16,
    pub headers: Headers,
    pub to: Url,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    /// The body without its `Content-Encoding`.
    #[serde(default, skip_serializing_if = "Body::is_empty")]
    pub body: Body,
    /// Set when `body` is only the start of what the server had to send.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut>,
}

impl Response {
    /// False for the errors that a proxy gives when it cannot reach a site.
    pub fn is_from_site(&self) -> bool {
        !matches!(self.status, 502..=504)
    }
}

/// Why a body was not read to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cut {
    TooLarge,
    Timeout,
    Broken,
    /// An event stream, read as far as its first complete message.
    Stream,
}

/// Why no answer came.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub kind: FailureKind,
    pub detail: String,
}

impl Failure {
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The name does not resolve, or the proxy cannot reach the host.
    NoSuchHost,
    /// Nothing listens on the port.
    Refused,
    /// The certificate is not valid for the host.
    Certificate,
    /// The port does not speak a TLS that we can.
    Tls,
    Timeout,
    /// The page arrived, but held the browser up so that it could not be read.
    Unresponsive,
    /// The connection broke, or the answer was not HTTP.
    Reset,
    RedirectLoop,
    /// Our address guard refused to send the request.
    Guarded,
    /// The user's proxy refused to carry the request.
    Filtered,
    /// Our own network, resolver or proxy is down.
    Offline,
}

/// Header fields in the order sent, with lower-case names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    /// The first value of a field. `name` is in lower case.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    /// Every value of a field. `name` is in lower case.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<N: AsRef<str>, V: AsRef<str>> FromIterator<(N, V)> for Headers {
    /// Keeps each cookie's name and drops its value, so that none is ever recorded.
    fn from_iter<I: IntoIterator<Item = (N, V)>>(fields: I) -> Self {
        let kept = fields.into_iter().map(|(name, value)| {
            let name = name.as_ref().to_ascii_lowercase();
            let value = value.as_ref();
            let value = match name.as_str() {
                "set-cookie" | "set-cookie2" | "cookie" => {
                    format!("{}=[removed]", value.split_once('=').map_or("", |(cookie, _)| cookie))
                }
                _ => value.to_owned(),
            };
            (name, value)
        });
        Self(kept.collect())
    }
}

/// Raw bytes. In JSON they are a string when they are UTF-8, and `{"base64": …}` otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body(pub Bytes);

impl Body {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The bytes as UTF-8, for bodies that are known to be so.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }
}

impl std::ops::Deref for Body {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl<T: Into<Bytes>> From<T> for Body {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum WrittenBody<T> {
    Text(T),
    Binary { base64: String },
}

impl Serialize for Body {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match std::str::from_utf8(self) {
            Ok(text) => WrittenBody::Text(text),
            Err(_) => WrittenBody::Binary { base64: BASE64_STANDARD.encode(&self.0) },
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Body {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match WrittenBody::<String>::deserialize(deserializer)? {
            WrittenBody::Text(text) => Ok(text.into()),
            WrittenBody::Binary { base64 } => {
                BASE64_STANDARD.decode(base64).map(Self::from).map_err(serde::de::Error::custom)
            }
        }
    }
}
