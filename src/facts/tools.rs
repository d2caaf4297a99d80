//! The servers that hold a site's tools, and what their recorded answers show.

use itertools::Itertools;
use serde_json::Value;
use url::Url;

use super::catalog::listed_price;
use super::crawl::{Crawl, Document};
use super::links::LinkRole;
use super::prose::find_price;
use super::prose::lexicon::WORDS;
use super::prose::text::Text;
use crate::formats::hosts::{brand, resolve};
use crate::formats::markup::flatten;
use crate::formats::mcp_tools::SiteTool;
use crate::formats::ucp::{self, Profile};
use crate::formats::{decode, excerpt, mcp, mcp_tools};
use crate::record::{Method, Response};

const MOST_SERVERS: usize = 3;

/// Where a site says that its tools are.
#[derive(Clone, Debug, PartialEq)]
pub enum ToolServer {
    /// A UCP shopping service.
    Ucp(Box<Profile>),
    /// An MCP endpoint.
    Mcp(Url),
}

/// The site's UCP service, and the MCP endpoints that answered or that its own files name.
pub fn servers(crawl: &Crawl) -> Vec<ToolServer> {
    let profile = crawl.own(&[LinkRole::Commerce]).find_map(|file| Profile::read(file.json()?, file.url()));
    let answered = crawl.answers(&[LinkRole::Mcp]).filter(|answer| {
        answer.is_own && answer.mcp_proof.is_some() && answer.exchange.request.method != Method::Delete
    });
    let named =
        crawl.own(&[LinkRole::McpFile]).filter_map(|file| resolve(file.url(), mcp::named_endpoint(file.json()?)?));
    let endpoints = answered.map(|answer| answer.url().clone()).chain(named).unique();
    let others = endpoints.filter(|url| profile.as_ref().is_none_or(|profile| profile.mcp.as_ref() != Some(url)));
    let others = others.map(ToolServer::Mcp).collect_vec();
    profile.map(|profile| ToolServer::Ucp(profile.into())).into_iter().chain(others).take(MOST_SERVERS).collect()
}

/// What a tool answered, over MCP or REST.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolOutput {
    /// Its data, its text or its error.
    pub value: Value,
    /// Whether it reports a failure.
    pub is_error: bool,
}

impl ToolOutput {
    /// Reads the answer to a call.
    pub fn read(response: &Response) -> Self {
        if let Some(reply) = mcp_tools::reply(response) {
            return Self { value: mcp_tools::output(&reply), is_error: mcp_tools::is_error(&reply) };
        }
        let text = decode(response);
        let value = serde_json::from_str(&text).unwrap_or_else(|_| excerpt(&text).into());
        Self { value, is_error: !(200..300).contains(&response.status) }
    }

    /// The code, if the shop could not use our agent profile.
    pub fn profile_error(&self) -> Option<&'static str> {
        ucp::profile_error(&self.value)
    }

    /// The first price in it.
    pub fn price(&self) -> Option<String> {
        if self.is_error {
            return None;
        }
        let mut items = Vec::new();
        flatten(&self.value, "", &mut items);
        let parts = self.value.as_array().map_or(std::slice::from_ref(&self.value), Vec::as_slice);
        let mut lines = parts.iter().filter_map(Value::as_str).flat_map(str::lines);
        listed_price(&items).or_else(|| lines.find(|line| find_price(line).is_some()).map(excerpt))
    }
}

/// Whether a tool's description says that it is paid by x402 or MPP.
pub fn is_paid(tool: &SiteTool) -> bool {
    let description = Text::new(excerpt(&tool.description));
    let names_protocol = |words| description.claims(words).next().is_some();
    // A tool that reads may only be about the protocol.
    let says_paid = !tool.read_only || find_price(description.as_str()).is_some();
    says_paid && (names_protocol(&WORDS.x402) || names_protocol(&WORDS.mpp))
}

/// The probes' listings and calls of tools, each with what it answered.
pub(super) fn answers(crawl: &Crawl) -> impl Iterator<Item = (&Document, Option<ToolOutput>)> {
    let calls = crawl.documents().filter(|call| {
        call.exchange.request.headers.get("ucp-agent").is_some() || is_listing(call) || has_method(call, "tools/call")
    });
    calls.map(|call| (call, call.exchange.response().map(ToolOutput::read)))
}

/// Whether an exchange lists tools, as against calling one.
pub(super) fn is_listing(call: &Document) -> bool {
    has_method(call, "tools/list")
}

fn has_method(call: &Document, method: &str) -> bool {
    let message = call.exchange.request.body.as_ref().and_then(|body| serde_json::from_str::<Value>(body).ok());
    message.is_some_and(|message| message["method"] == method)
}

/// What to search a catalogue for: everything, and then the site's own name for a tool that needs a word.
/// There is no need once a page or a file has shown a priced offer.
pub fn catalog_queries(crawl: &Crawl) -> Vec<String> {
    if super::site::has_priced_offer(crawl) {
        return Vec::new();
    }
    [""].into_iter().chain(brand(crawl.site().url())).map(str::to_owned).collect()
}
