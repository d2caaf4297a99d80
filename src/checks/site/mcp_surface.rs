//! `mcp_surface`: is there an MCP server? It is a bonus.

use super::{CLOSED, SiteCheck, UNKNOWN, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::{Availability, Document};
use crate::facts::links::Role;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::commerce::protocol;
use crate::formats::excerpt;
use crate::formats::mcp::{is_resource_metadata, named_endpoint};

pub const CHECK: SiteCheck = Check {
    id: "mcp_surface",
    why: "An MCP server is optional, since HTTP and a 402 already let an agent buy. Full points for a \
        discovery file that names an endpoint, a handshake in either protocol generation, a JSON-RPC error \
        from the endpoint, or a 401 with resource metadata. Half if one is only documented.",
    findings: &[&FOUND, &DOCUMENTED, &NO_MCP, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static FOUND: Finding = Finding { slug: "mcp-found", meaning: "An MCP server was found.", fix: "" };

static DOCUMENTED: Finding = Finding {
    slug: "mcp-documented-only",
    meaning: "An MCP server is mentioned, but none answered.",
    fix: "Name the endpoint in /.well-known/mcp.json.",
};

pub static NO_MCP: Finding = Finding {
    slug: "mcp-optional",
    meaning: "No MCP server was found. It is optional, and this is no defect.",
    fix: "",
};

fn judge(crawl: &Crawl) -> Outcome {
    // A host that guards every path alike still names its resource metadata.
    let answers = crawl
        .answers(&[Role::Mcp])
        .filter(|answer| answer.availability != Availability::Absent || answer.status() == Some(401));
    let answered = first(answers.filter(|answer| answer.is_own), |answer| answer.mcp_proof.clone());
    let is_gated = crawl.answers(&[Role::Mcp]).any(|answer| answer.status() == Some(401));
    let named = || {
        first(crawl.found(&[Role::McpFile]), |file| {
            let file = file.json()?;
            named_endpoint(file)
                .or(file["resource"].as_str().filter(|_| is_gated && is_resource_metadata(file)))
                .map(excerpt)
        })
    };
    let in_profile = || {
        first(crawl.own(&[Role::Commerce]), |file| {
            named_endpoint(&file.json().filter(|file| protocol(file).is_some())?["ucp"]).map(excerpt)
        })
    };
    if let Some(source) = answered.or_else(named).or_else(in_profile) {
        return FOUND.full("The site has an MCP server.").citing([source]);
    }
    let claim = |document: &Document, words| document.text.claims(words).next().map(|at| document.text.quote(&at));
    // The bare initials mean this protocol only where a site is talking to developers.
    let in_docs = || first(crawl.own(&[Role::Guide, Role::Docs]), |document| claim(document, &WORDS.mcp_initials));
    match first(crawl.guides(), |document| claim(document, &WORDS.mcp)).or_else(in_docs) {
        Some(source) => DOCUMENTED.share(0.5, "An MCP server is documented, but none answered.").citing([source]),
        None => nothing(crawl, &[Role::McpFile, Role::Mcp], &NO_MCP, "No MCP server was found. One is optional."),
    }
}
