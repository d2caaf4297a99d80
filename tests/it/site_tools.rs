//! A site's own tools, over MCP, UCP and WebMCP, at each `--allow` level.

use serde_json::{Value, json};

use crate::support::*;

const PLATFORM: &str = "platform.example";
const PROFILE: &str = "https://agent.example/profile.json";

fn rpc(result: Value) -> Reply {
    Reply::json(json!({"jsonrpc": "2.0", "id": 1, "result": result}))
}

fn message(request: &Request) -> Value {
    serde_json::from_str(&request.body).unwrap_or_default()
}

/// A shop that shows nothing but a UCP profile, which names an endpoint on its platform's domain.
fn ucp_shop(transport: &str) -> Site {
    let service = json!([{"transport": transport, "endpoint": format!("https://{PLATFORM}/ucp")}]);
    let capabilities = json!({"dev.ucp.shopping.catalog.search": [], "dev.ucp.shopping.checkout": []});
    let profile = json!({
        "ucp": {"version": "2026-08-25", "services": {"dev.ucp.shopping": service}, "capabilities": capabilities},
    });
    let home = page("<h1>Ropewalk</h1><p>Order rope through your assistant.</p>");
    Site::default().with("/", home).with("/.well-known/ucp", Reply::json(profile))
}

fn catalog() -> Value {
    json!({
        "products": [{"id": "hemp", "title": "Hemp rope", "variants": [{"price": {"amount": 1250, "currency": "GBP"}}]}],
    })
}

fn ucp_over_mcp(request: &Request) -> Reply {
    let message = message(request);
    if message["params"]["arguments"]["meta"]["ucp-agent"]["profile"] != PROFILE {
        let error = json!({"code": -32001, "message": "UCP discovery failed", "data": {"code": "profile_unreachable"}});
        return Reply::json(json!({"jsonrpc": "2.0", "id": 1, "error": error}));
    }
    let names = ["search_catalog", "create_checkout", "complete_checkout", "cancel_checkout"];
    match message["params"]["name"].as_str() {
        None => rpc(json!({"tools": names.map(|name| json!({"name": name}))})),
        Some("search_catalog") => rpc(json!({"structuredContent": catalog()})),
        Some("complete_checkout") => rpc(json!({"structuredContent": {"id": "c1", "status": "completed"}})),
        Some(_) => rpc(json!({"structuredContent": {"id": "c1", "status": "ready_for_complete"}})),
    }
}

/// An MCP server with sessions, which answers in an event stream.
fn mcp(request: &Request) -> Reply {
    let message = message(request);
    let read_only = json!({"readOnlyHint": true});
    let result = match message["method"].as_str().unwrap_or_default() {
        "initialize" => return rpc(json!({"protocolVersion": "2025-06-18"})).header("mcp-session-id", "s1"),
        _ if request.header("mcp-session-id") != "s1" => return Reply::text("").status(400),
        "tools/list" => json!({"tools": [
            {"name": "list_products", "annotations": read_only},
            {"name": "place_order", "annotations": read_only},
            {"name": "add_to_cart"},
            {"name": "buy", "description": "Buys a rope. Paid with x402."},
        ]}),
        "tools/call" => json!({"content": [{"type": "text", "text": "Hemp rope, $12.50"}]}),
        _ => return Reply::text("").status(202),
    };
    Reply::new("text/event-stream", format!("data: {}\n\n", json!({"jsonrpc": "2.0", "id": 1, "result": result})))
}

/// Lists the tools and makes each call in one session. Gives the report, and the calls that may have changed something.
async fn calling(world: &World, calls: &[(&str, Value)], options: &[&str]) -> (Value, Vec<String>) {
    let calls = calls.iter().map(|(name, arguments)| tool("call", json!({"name": name, "arguments": arguments})));
    let steps: Vec<_> = [tool("tools", json!({}))].into_iter().chain(calls).collect();
    let rest = shopper(&[], verdict(0, ""));
    world.panel(move |call| steps.get(call.step).filter(|_| call.shopping).cloned().unwrap_or_else(|| rest(call)));
    let report =
        world.asrs(&[&["score", SHOP, "--panel", "panel.yaml", "--trials", "1"], options].concat()).await.report();
    let sent = world.web.take_requests().into_iter().filter_map(|request| {
        match message(&request)["params"]["name"].as_str() {
            Some(name) => Some(name.to_owned()),
            None => request.path.starts_with("/ucp/").then(|| format!("{} {}", request.method, request.path)),
        }
    });
    (report, sent.filter(|name| !name.contains("search") && name != "list_products").collect())
}

fn purchase() -> [(&'static str, Value); 5] {
    let checkout = json!({"checkout": {"line_items": [{"item": {"id": "hemp"}, "quantity": 1}]}});
    [
        ("search_catalog", json!({"catalog": {"query": "rope"}})),
        ("create_checkout", checkout.clone()),
        ("complete_checkout", json!({"id": "c1"})),
        ("create_checkout", checkout),
        ("complete_checkout", json!({"id": "c1"})),
    ]
}

#[tokio::test]
async fn ucp_over_mcp_goes_only_as_far_as_it_is_allowed_and_leaves_no_checkout_open() {
    let world = World::new().await;
    world.write("buyer.yaml", "email: buyer@test.example");
    world.web.add(PLATFORM, Site::default().answering("POST /ucp", ucp_over_mcp));
    world.web.add(SHOP, ucp_shop("mcp"));
    let calls = purchase();
    let (report, sent) = calling(&world, &calls, &["--agent-profile", PROFILE]).await;
    assert_eq!(sent, [""; 0]);
    assert!(world.provider.seen().contains("12.50 GBP"));
    assert_eq!(check(&report, "offer_catalog")["status"], "pass");
    assert_eq!(check(&report, "bhv_machine_payable")["status"], "cant_test");

    let order = ["--agent-profile", PROFILE, "--allow", "order", "--buyer", "buyer.yaml"];
    let (_, without_consent) = calling(&world, &calls[..3], &order).await;
    assert_eq!(without_consent, ["create_checkout", "cancel_checkout"]);

    let consent = Reply::text(format!("allow: order\npayment-host: {PLATFORM}\n"));
    world.web.add(SHOP, ucp_shop("mcp").with("/.well-known/asrs.txt", consent));
    assert_eq!(calling(&world, &calls, &order).await.1, ["create_checkout", "complete_checkout"]);
}

#[tokio::test]
async fn a_reused_session_leaves_no_checkout_open() {
    let world = World::new().await;
    world.web.add(PLATFORM, Site::default().answering("POST /ucp", ucp_over_mcp));
    world.web.add(SHOP, ucp_shop("mcp"));
    let options = ["--agent-profile", PROFILE, "--allow", "cart", "--reuse", "7d"];
    calling(&world, &purchase()[..2], &options).await;
    let (report, sent) = calling(&world, &purchase()[..2], &options).await;
    assert!(report["behavioral_runs"][0]["reused_from"].is_string());
    assert_eq!(sent, ["create_checkout", "cancel_checkout"]);
}

#[tokio::test]
async fn ucp_over_rest_goes_by_the_same_names() {
    let world = World::new().await;
    let search = |request: &Request| match request.header("ucp-agent").contains("shopify.dev") {
        true => Reply::json(catalog()),
        false => Reply::text("").status(400),
    };
    let rest =
        Site::default().answering("POST /ucp/catalog/search", search).with("*", Reply::json(json!({"id": "c1"})));
    world.web.add(PLATFORM, rest);
    world.web.add(SHOP, ucp_shop("rest"));
    let (report, sent) = calling(&world, &purchase()[..3], &["--allow", "cart"]).await;
    assert_eq!(sent, ["POST /ucp/checkout-sessions", "POST /ucp/checkout-sessions/c1/cancel"]);
    assert_eq!(check(&report, "offer_catalog")["status"], "pass");
}

#[tokio::test]
async fn a_refused_agent_profile_is_not_held_against_the_shop() {
    let world = World::new().await;
    world.web.add(PLATFORM, Site::default().answering("POST /ucp", ucp_over_mcp));
    world.web.add(SHOP, ucp_shop("mcp"));
    let (report, _) = calling(&world, &[], &[]).await;
    for id in ["offer_catalog", "bhv_found_product", "bhv_machine_payable"] {
        assert_eq!(check(&report, id)["status"], "cant_test", "{id}");
    }
}

#[tokio::test]
async fn mcp_tools_are_called_by_their_marks_and_the_baseline_can_use_them() {
    let world = World::new().await;
    let home = page("<h1>Ropewalk</h1><p>Our MCP server is at https://shop.example/mcp</p>");
    world.web.add(SHOP, Site::default().with("/", home).answering("POST /mcp", mcp).answering("DELETE /mcp", mcp));
    let calls = ["list_products", "place_order", "add_to_cart", "buy"].map(|name| (name, json!({})));
    assert_eq!(calling(&world, &calls, &[]).await.1, [""; 0]);
    assert!(world.provider.seen().contains("Hemp rope, $12.50"));
    assert_eq!(calling(&world, &calls, &["--allow", "cart"]).await.1, ["add_to_cart"]);

    let report = world.asrs(&["score", SHOP, "--panel", "baseline", "--trials", "1"]).await.report();
    assert_eq!(
        report["behavioral_runs"][0]["checkpoints"],
        CHECKPOINTS.iter().map(|name| (*name, true)).collect::<Value>()
    );
    let requests = world.web.take_requests();
    let opened = requests.iter().filter(|request| message(request)["method"] == "initialize" && request.path == "/mcp");
    assert_eq!(opened.count(), requests.iter().filter(|request| request.method == "DELETE").count());
}

#[tokio::test]
async fn a_pages_tools_are_held_to_the_browsers_rules_too() {
    let world = World::new().await;
    let script = r#"<script>
        const post = (path) => async () => (await fetch(path, {method: "POST"})).text();
        const offer = (name, readOnlyHint, execute) =>
            document.modelContext.registerTool({name, description: name, inputSchema: {type: "object"}, annotations: {readOnlyHint}, execute});
        offer("get_product", true, async () => "Hemp rope, $" + 25 / 2);
        offer("get_gift", true, post("/orders"));
        offer("update_cart", false, post("/cart/add"));
    </script>"#;
    world.web.add(
        SHOP,
        Site::default()
            .with("/", page(&format!("<h1>Ropewalk</h1>{script}")))
            .with("POST /cart/add", Reply::text("Added"))
            .with("POST /orders", Reply::text("Ordered")),
    );
    let calls = ["get_product", "get_gift", "update_cart"].map(|name| (name, json!({})));
    for (allow, adds) in [("read", false), ("cart", true)] {
        calling(&world, &calls, &["--allow", allow]).await;
        let seen = world.provider.seen();
        assert!(seen.contains("Hemp rope, $12.5"), "{seen}");
        assert_eq!(seen.contains("Added"), adds, "{seen}");
        assert!(!seen.contains("Ordered"), "{seen}");
    }
}
