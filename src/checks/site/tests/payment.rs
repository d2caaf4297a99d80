use base64::prelude::*;

use super::*;

const X402: &str = "x402_probe";
const MCP: &str = "mcp_surface";

fn selling(answer: Answer) -> Shop {
    shop("").on("/llms.txt", text("Pay with x402 at `POST /glaze`.")).on("POST /glaze", answer)
}

#[test]
fn an_offer_must_be_readable() {
    let request = BASE64_URL_SAFE_NO_PAD.encode(r#"{"amount":"7","currency":"???>>>"}"#);
    let mpp = |id: &str| {
        let header = format!(
            r#"Bearer realm="a", Payment id="{id}", realm="k", description="a, b", method="evm", intent="charge", request="{request}""#
        );
        with(status(402), "www-authenticate", &header)
    };
    selling(mpp("1")).finds(X402, "x402-live");
    selling(with(paywall("5"), "payment-required", "not base64")).finds(X402, "x402-live");
    let l402 = with(status(402), "www-authenticate", r#"L402 token="a", invoice="b""#);
    for answer in [mpp(""), l402, paywall("lots"), data(402, json!({"x402Version": 2, "accepts": []}))] {
        selling(answer.clone()).finds(X402, "402-without-offer");
        selling(answer).finds("self_serve_payg", "no-way-in-found");
    }
    selling(status(503)).finds(X402, "x402-documented-only");
}

#[test]
fn a_paid_call_is_found_however_it_is_documented() {
    let swagger = json!({"swagger": "2.0", "host": "api.kiln.example", "basePath": "/v2", "paths": {"/pots/{id}": {"get": {
        "parameters": [{"in": "path", "name": "id", "example": "jug"}], "responses": {"402": {}}}}}});
    let servers = json!({"openapi": "3.1.0", "paths": {"/glaze": {"post": {"responses": {"402": {}}}}},
        "servers": [{"url": "/v1"}, {"url": "https://other.example"}, {"url": "https://pay.kiln.example/v2/"}]});
    let table = "<h2>Paid endpoints</h2><p>Settle with x402.<table><tr><td>POST<td><code>/glaze</code></table>";
    let gateway = "Calls are paid with x402. Send the paths of https://api.kiln.example/openapi.json through https://pay.kiln.example instead.";
    for site in [
        shop("").on("/swagger.json", data(200, swagger)).on("https://api.kiln.example/v2/pots/jug", paywall("5")),
        shop("")
            .on("/.well-known/x402", data(200, json!({"resources": [format!("{HOME}glaze")]})))
            .on("POST /glaze", paywall("5")),
        shop("").on("/docs", page(table)).on("POST /glaze", paywall("5")),
        shop("<a href=/api/v1/heat>Try it</a>").on("/api/v1/heat", paywall("5")),
        shop("").on("/", paywall("5")),
        shop("").on("/openapi.json", data(200, servers)).on("POST https://pay.kiln.example/v2/glaze", paywall("5")),
        (shop("").on("/docs", titled("Swagger UI", "<script>SwaggerUIBundle({ url: '/s/7' })</script>")))
            .on("/s/7", spec(json!({"/glaze": {"post": {"responses": {"402": {}}}}})))
            .on("POST /glaze", paywall("5")),
        (shop("").on("/", moved("https://www.kiln.example/")).on("https://www.kiln.example/", page("")))
            .on("/.well-known/x402", data(200, json!({"resources": ["/glaze"]})))
            .on("/glaze", paywall("5")),
        (shop("")
            .on("/llms.txt", text(gateway))
            .on("https://api.kiln.example/openapi.json", spec(json!({"/fire": {"post": {}}}))))
        .on("POST https://pay.kiln.example/fire", paywall("5")),
    ] {
        site.finds(X402, "x402-live");
    }
}

#[test]
fn denials_other_meanings_and_other_sites_earn_nothing() {
    let away = shop("<a href=/v1/heat>Heat</a>").on("/v1/heat", moved("https://other.example/h"));
    for site in [
        shop("We do not support x402 or MPP payments."),
        shop("Our MPP database is fast."),
        away.on("https://other.example/h", paywall("5")),
        shop("").on("/.well-known/ucp", data(200, json!({"version": "1", "services": {}}))),
    ] {
        site.finds(X402, "no-machine-payment");
    }
    let acp = json!({"protocol": {"name": "acp", "version": "2026-04-17"}, "api_base_url": HOME});
    shop("").on("/.well-known/acp.json", data(200, acp)).finds(X402, "commerce-protocol-only");
}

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
        site.finds(MCP, "mcp-found");
    }
}

#[test]
fn lookalikes_are_no_mcp_server() {
    let rest =
        json!({"name": "kiln", "url": HOME, "endpoints": [{"method": "GET", "url": "https://kiln.example/v1/heat"}]});
    for site in [
        shop("").on("POST /mcp", status(401)),
        shop("").on("/.well-known/mcp.json", data(200, rest)),
        shop("We have no MCP server."),
    ] {
        site.finds(MCP, "mcp-optional");
    }
    shop("Use our MCP server: npx kiln-mcp").finds(MCP, "mcp-documented-only");
}

#[test]
fn the_way_in_is_read_from_controls_and_prose() {
    homepages(
        "self_serve_payg",
        &[
            ("<button>In den Warenkorb</button>", "self-serve-signup"),
            ("<a href=https://buy.stripe.com/x>Get it</a>", "self-serve-signup"),
            ("<a href=https://id.other.example/signup>Get started</a> or contact sales", "self-serve-signup"),
            ("<button>新規登録</button>", "self-serve-signup"),
            ("Create an account to get a key.", "self-serve-signup"),
            ("<h3>Our newsletter</h3><form><input><button>Sign up</button></form>", "no-way-in-found"),
            ("<a href=/n>Sign up for our newsletter</a>", "no-way-in-found"),
            ("<a href=/signup>Sign up</a> for our newsletter", "no-way-in-found"),
            ("<a href=//id.other.example/signup>Sign up</a> <a href=/n>Newsletter</a>", "self-serve-signup"),
            ("<form action=/subscribe><input type=email><button>Sign up</button></form>", "no-way-in-found"),
            ("<form><input><button>Sign up</button></form><p>Our newsletter comes monthly.", "no-way-in-found"),
            ("<form action=/users><input type=email><button>Sign up</button></form>", "self-serve-signup"),
            ("<form action=/cart/add><button>Add</button></form>", "self-serve-signup"),
            ("<button>Start 14-day free trial</button>", "self-serve-signup"),
            ("<button>Register your teapot</button>", "no-way-in-found"),
            ("<a href=/blog/checkout-design>Notes</a>", "no-way-in-found"),
            ("<a href=/request-demo>See it work</a>", "sales-gated"),
            ("<a href=/waitlist>Sign up</a>", "no-way-in-found"),
            ("You cannot create an account yourself. Talk to sales.", "sales-gated"),
            ("<a href=/contact-sales>Get started</a> <a href=/d>Angebot anfordern</a>", "sales-gated"),
        ],
    );
}

#[test]
fn a_signup_link_counts_whatever_a_plain_client_gets_there() {
    // An app on a static host answers 404 and then draws its form, so only a shopper can tell that a link is dead.
    let linked = shop("<a href=https://app.kiln.example/signup>Sign up</a> <a href=/s>Contact sales</a>");
    for answer in [status(404), status(403), status(503), titled("Welcome", "")] {
        linked.clone().on("https://app.kiln.example/signup", answer).finds("self_serve_payg", "self-serve-signup");
    }
}
