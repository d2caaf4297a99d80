//! The handshakes that look for an MCP server.

use itertools::Itertools;
use url::Url;

use crate::facts::crawl::{Availability, Crawl, Document, Naming};
use crate::facts::links::LinkRole;
use crate::formats::hosts::at_path;
use crate::formats::mcp;
use crate::record::{Method, Request};

/// How many of the endpoints that the site names are greeted.
const MOST_NAMED: usize = 2;

/// The messages to send next. Some may have been sent already.
pub fn wanted(crawl: &Crawl) -> Vec<Request> {
    let mut wanted: Vec<_> = crawl.answers(&[LinkRole::Mcp]).filter_map(end_of_session).collect();
    let files: Vec<_> = crawl.answers(&[LinkRole::McpFile]).collect();
    let names_one = |file: &&Document| file.is_present() && file.json().and_then(mcp::named_endpoint).is_some();
    let is_proof = |answer: &Document| answer.mcp_proof.is_some() && answer.availability != Availability::Absent;
    if files.is_empty() || files.iter().any(names_one) || crawl.answers(&[LinkRole::Mcp]).any(is_proof) {
        return wanted;
    }
    for (endpoint, is_likely) in endpoints(crawl) {
        let hello = mcp::initialize(&endpoint);
        match crawl.answer_to(&hello) {
            None => wanted.push(hello),
            Some(answer) if answer.status().is_some() && (is_likely || answer.availability != Availability::Absent) => {
                wanted.extend([mcp::discover(&endpoint), mcp::listen(&endpoint)]);
            }
            Some(_) => {}
        }
    }
    wanted
}

/// Each address that may be an endpoint, and whether it is worth every kind of greeting.
fn endpoints(crawl: &Crawl) -> impl Iterator<Item = (Url, bool)> {
    let named = crawl.sources(&[LinkRole::Mcp]).filter(|(source, _)| source.naming == Naming::Named);
    let named = named.map(|(source, _)| source.request.url.clone()).unique().take(MOST_NAMED);
    let home = crawl.homepage().map(Document::url);
    let likely = named.chain(home.map(|home| at_path(home, "/mcp")));
    let services = crawl.sources(&[LinkRole::Service]).map(|(service, _)| at_path(&service.request.url, "/mcp"));
    let others = services.chain(home.map(|home| at_path(home, "/api/mcp")));
    likely.map(|url| (url, true)).chain(others.map(|url| (url, false)))
}

fn end_of_session(answer: &Document) -> Option<Request> {
    let session = answer.exchange.response()?.headers.get("mcp-session-id")?;
    Some(Request::new(Method::Delete, answer.exchange.request.url.clone()).header("mcp-session-id", session))
}
