//! `mcp_surface`: is there an MCP server? It is a bonus.

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{Mcp, SiteFacts};

pub const CHECK: SiteCheck = Check {
    id: "mcp_surface",
    why: "An MCP server is optional, since HTTP and a 402 already let an agent buy. Full points for a \
        discovery file that names an endpoint, a handshake in either protocol generation, a JSON-RPC error \
        from the endpoint, or a 401 with resource metadata. Half if one is only documented.",
    findings: &[&FOUND, &DOCUMENTED, &NO_MCP, &UNKNOWN, &CLOSED],
    judge,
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

fn judge(facts: &SiteFacts) -> Outcome {
    let found = |server: &Mcp| match server {
        Mcp::Shown => FOUND.full("The site has an MCP server."),
        Mcp::Documented => DOCUMENTED.share(0.5, "An MCP server is documented, but none answered."),
    };
    award(&facts.mcp, found, || NO_MCP.zero("No MCP server was found. One is optional."))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fake_site::*;
    use crate::record::Request;

    #[test]
    fn an_mcp_server_shows_itself_in_many_ways() {
        let stream = "event: message\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\r\ndata: \"result\":{\"protocolVersion\":\"x\"}}\r\n\r\n";
        let newest = |request: &Request| match request.headers.get("mcp-method") {
            Some("server/discover") => data(200, json!({"jsonrpc": "2.0", "result": {"supportedVersions": []}})),
            _ => status(400),
        };
        let card = json!({"entries": [{"type": "application/mcp-server-card+json", "url": "/k/server-card"}]});
        let metadata = json!({"resource": HOME, "authorization_servers": [HOME]});
        for site in [
            shop("").on("POST /mcp", reply(200, "text/event-stream", stream)),
            shop("").handle("POST /mcp", newest),
            shop("").on("/llms.txt", text("MCP: https://kiln.example/rpc")).handle("POST /rpc", newest),
            shop("").on("/mcp", data(406, json!({"jsonrpc": "2.0", "error": {"code": -32000}}))),
            shop("").on(
                "POST /api/mcp",
                with(status(401), "www-authenticate", "Bearer resource_metadata=\"https://kiln.example/m\""),
            ),
            shop("").on("POST /mcp", status(401)).on("/.well-known/oauth-protected-resource/mcp", data(200, metadata)),
            shop("Connect to https://mcp.kiln.example/sse.")
                .on("https://mcp.kiln.example/sse", text("event: endpoint\ndata: /m\n\n")),
            shop("").on(
                "/.well-known/mcp.json",
                data(200, json!({"mcpServers": {"kiln": {"url": "https://kiln.example/rpc"}}})),
            ),
            (shop("").on("/.well-known/ai-catalog.json", data(200, card))).on(
                "/k/server-card",
                data(200, json!({"remotes": [{"type": "streamable-http", "url": "https://kiln.example/k"}]})),
            ),
        ] {
            site.finds(CHECK.id, "mcp-found");
        }
    }

    #[test]
    fn lookalikes_are_no_mcp_server() {
        let rest = json!({"name": "kiln", "url": HOME, "endpoints": [{"method": "GET", "url": "https://kiln.example/v1/heat"}]});
        for site in [
            shop("").on("POST /mcp", status(401)),
            shop("").on("/.well-known/mcp.json", data(200, rest)),
            shop("We have no MCP server."),
        ] {
            site.finds(CHECK.id, "mcp-optional");
        }
        shop("Use our MCP server: npx kiln-mcp").finds(CHECK.id, "mcp-documented-only");
    }
}
