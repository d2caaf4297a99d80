//! An MCP server.

use super::{in_data, in_prose, not_found, own_account};
use crate::facts::crawl::{Availability, Crawl};
use crate::facts::links::LinkRole;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::{Basis, Fact, Statement};
use crate::formats::commerce::protocol;
use crate::formats::excerpt;
use crate::formats::mcp::{is_resource_metadata, named_endpoint};

const OFFERS_MCP: Statement =
    Statement { kind: "mcp_server", text: "This says that the site itself offers an MCP server today." };

/// How an MCP server is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mcp {
    /// It answered, or a discovery file names it.
    Shown,
    /// Only prose speaks of it.
    Documented,
}

pub fn server(crawl: &Crawl) -> Fact<Mcp> {
    // A host that guards every path alike still names its resource metadata.
    let answers = crawl.answers(&[LinkRole::Mcp]).filter(|answer| {
        answer.is_own && (answer.availability != Availability::Absent || answer.status() == Some(401))
    });
    let handshakes = in_data(Mcp::Shown, answers, |answer| answer.mcp_proof.clone());
    let is_gated = crawl.answers(&[LinkRole::Mcp]).any(|answer| answer.status() == Some(401));
    let files = in_data(Mcp::Shown, crawl.found(&[LinkRole::McpFile]), |file| {
        let file = file.json()?;
        let resource = file["resource"].as_str().filter(|_| is_gated && is_resource_metadata(file));
        named_endpoint(file).or(resource).map(excerpt)
    });
    let profiles = in_data(Mcp::Shown, crawl.own(&[LinkRole::Commerce]), |file| {
        named_endpoint(&file.json().filter(|file| protocol(file).is_some())?["ucp"]).map(excerpt)
    });
    Fact::best_of(handshakes.chain(files).chain(profiles), || {
        match not_found(crawl, &[LinkRole::McpFile, LinkRole::Mcp], Basis::Protocol) {
            absent @ Fact::Absent(_) => documented(crawl, absent),
            unknown => unknown,
        }
    })
}

fn documented(crawl: &Crawl, absent: Fact<Mcp>) -> Fact<Mcp> {
    let in_full = in_prose(Mcp::Documented, OFFERS_MCP, own_account(crawl), |page| {
        // A long link is the headline of an article.
        let is_headline = |at: usize| {
            page.page().and_then(|page| page.link_at(at)).is_some_and(|link| link.label.split(' ').count() > 5)
        };
        page.text.claims(&WORDS.mcp).filter(move |at| !is_headline(at.start)).map(|at| page.text.passage(&at))
    });
    // The bare initials mean this protocol only where a site is talking to developers.
    let for_developers = crawl.own(&[LinkRole::Guide, LinkRole::Docs]);
    let initials = in_prose(Mcp::Documented, OFFERS_MCP, for_developers, |page| page.text.claimed(&WORDS.mcp_initials));
    Fact::best_of(in_full.chain(initials), || absent)
}
