//! Opens a connection to one server, and lists its tools.

use serde_json::json;
use url::Url;

use super::{Server, ToolProblem, check_profile, send_reading};
use crate::facts::tools::{ToolOutput, ToolServer};
use crate::formats::mcp;
use crate::formats::mcp_tools::{self, McpSession, SiteTool};
use crate::formats::ucp::{self, Profile};
use crate::policy::ToolTransport;
use crate::record::Response;
use crate::web::SiteClient;

const MOST_PAGES: usize = 5;
const MOST_TOOLS: usize = 200;

pub(super) async fn connect(server: &ToolServer, client: &SiteClient) -> Result<Server, ToolProblem> {
    match server {
        ToolServer::Mcp(endpoint) => over_mcp(endpoint, None, client).await,
        ToolServer::Ucp(profile) => over_ucp(profile, client).await,
    }
}

/// MCP comes first, because there the shop describes its tools itself.
async fn over_ucp(profile: &Profile, client: &SiteClient) -> Result<Server, ToolProblem> {
    let standard = |transport| Server {
        profile: Some(profile.clone()),
        instructions: String::new(),
        tools: profile.tools(),
        transport,
    };
    let rest = profile.rest.clone().map(ToolTransport::Rest);
    let Some(endpoint) = &profile.mcp else { return rest.map(standard).ok_or(ToolProblem::Malformed) };
    let session = McpSession::without_handshake(endpoint.clone());
    let listed = match list(&session, true, client).await {
        Ok(tools) => Ok(Server { tools, ..standard(ToolTransport::Mcp(session.clone())) }),
        Err(ToolProblem::NoListing(_)) => over_mcp(endpoint, Some(profile), client).await,
        Err(problem) => Err(problem),
    };
    match (listed, rest) {
        (Err(ToolProblem::Unreached(_) | ToolProblem::NoListing(_)), Some(rest)) => Ok(standard(rest)),
        // A server may serve the standard's tools without listing them.
        (Err(ToolProblem::NoListing(200)), None) => Ok(standard(ToolTransport::Mcp(session))),
        (listed, _) => listed,
    }
}

async fn over_mcp(endpoint: &Url, profile: Option<&Profile>, client: &SiteClient) -> Result<Server, ToolProblem> {
    let (session, greeting) = shake_hands(endpoint, client).await?;
    let reply = mcp_tools::reply(&greeting).unwrap_or_default();
    let instructions = reply["result"]["instructions"].as_str().unwrap_or_default().to_owned();
    match list(&session, profile.is_some(), client).await {
        Ok(tools) => {
            Ok(Server { profile: profile.cloned(), instructions, tools, transport: ToolTransport::Mcp(session) })
        }
        Err(problem) => {
            end(&session, client).await;
            Err(problem)
        }
    }
}

/// Tries the handshake of each generation, and gives the session with the answer that opened it.
async fn shake_hands(endpoint: &Url, client: &SiteClient) -> Result<(McpSession, Response), ToolProblem> {
    let mut endpoint = endpoint.clone();
    let mut greeting = send_reading(mcp::initialize(&endpoint), client).await?;
    // Some frameworks redirect to the same path with a final slash.
    let moved = greeting.headers.get("location").and_then(|location| endpoint.join(location).ok());
    if let Some(moved) = moved.filter(|url| matches!(greeting.status, 307 | 308) && url.origin() == endpoint.origin()) {
        endpoint = moved;
        greeting = send_reading(mcp::initialize(&endpoint), client).await?;
    }
    if McpSession::opened_by(endpoint.clone(), &greeting).is_none() {
        greeting = send_reading(mcp::discover(&endpoint), client).await?;
    }
    let session = McpSession::opened_by(endpoint, &greeting).ok_or(ToolProblem::NoListing(greeting.status))?;
    if let Some(notice) = session.initialized() {
        send_reading(notice, client).await?;
    }
    Ok((session, greeting))
}

async fn list(session: &McpSession, is_ucp: bool, client: &SiteClient) -> Result<Vec<SiteTool>, ToolProblem> {
    let mut tools = Vec::new();
    let mut params = json!({});
    if is_ucp {
        params["arguments"] = ucp::with_meta(&json!({}), client.agent_profile(), None);
    }
    for _ in 0..MOST_PAGES {
        let response = send_reading(session.request("tools/list", params.clone()), client).await?;
        let listing = ToolOutput::read(&response);
        if is_ucp {
            check_profile(&listing, client)?;
        }
        if tools.is_empty() && !listing.value["tools"].is_array() {
            return Err(ToolProblem::NoListing(response.status));
        }
        tools.extend(SiteTool::listed(&listing.value).map(|tool| SiteTool { is_ucp, ..tool }));
        match listing.value["nextCursor"].as_str() {
            Some(cursor) if tools.len() < MOST_TOOLS => params["cursor"] = cursor.into(),
            _ => break,
        }
    }
    tools.truncate(MOST_TOOLS);
    Ok(tools)
}

pub(super) async fn end(session: &McpSession, client: &SiteClient) {
    if let Some(request) = session.end()
        && let Err(problem) = send_reading(request, client).await
    {
        tracing::debug!(%problem, "an MCP session was left open");
    }
}
