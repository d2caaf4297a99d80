use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::facts::crawl::Document;
use crate::facts::{Crawl, SiteFacts};
use crate::fake_site::*;
use crate::record::*;

fn writes(site: &Shop) -> Vec<String> {
    let job = site.probe(|_| 0);
    let requests = job.exchanges().map(|exchange| &exchange.request);
    let writes = requests.filter(|request| request.method != Method::Get && !request.url.path().ends_with("/mcp"));
    writes.map(|request| format!("{} {}", request.url.path(), request.body.as_deref().unwrap_or_default())).collect()
}

fn busy() -> Shop {
    let paid = json!({"post": {"responses": {"402": {}}, "requestBody": {"$ref": "#/paths/~1body"}}});
    let body = json!({"content": {"application/json": {"example": {"clay": "red", "tier": "free"}}}});
    let paths = json!({
        "/v1/orders": paid, "/v1/subscriptions": paid, "/v1/free/fire": paid, "/v1/fire": paid, "/body": body,
        "/v1/notes": {"post": {}}, "/v1/join": {"post": {"summary": "Create an account", "responses": {"402": {}}}},
    });
    let guide = "Pay with x402 at `POST /v1/fire`. Rate us with `POST /v1/stars`.\nTop up by x402: `POST /extend`.";
    (shop("<a href=/p>Pricing</a> <a href=/terms>Terms</a> <a href=https://api.kiln.example/>API</a>")
        .on("/p", page("$4")))
    .on("/llms.txt", text(guide))
    .on("/openapi.json", spec(paths))
    .on("POST /v1/fire", status(400))
}

#[test]
fn an_account_route_gets_only_an_empty_body_and_comes_last() {
    let site = busy().on("POST *", status(400));
    let posted = [
        "/v1/fire {}",
        r#"/v1/fire {"clay":"red"}"#,
        "/v1/orders {}",
        "/extend {}",
        "/v1/subscriptions {}",
        "/v1/join {}",
    ];
    assert_eq!(writes(&site), posted);
    assert_eq!(site.crawl().post_targets().len(), 5);
}

#[test]
fn an_account_route_is_known_however_it_is_spelled() {
    let card = json!({"post": {"responses": {"402": {"description": "The card was declined"}}}});
    let paths =
        json!({"/placeOrder": declared(), "/%6Frders": declared(), "/charges": card, "/plan/cancel": declared()});
    let guide = r#"With x402, `POST /v1/club` starts a subscription: {"clay": "red"}"#;
    let site = shop("").on("/openapi.json", spec(paths)).on("/llms.txt", text(guide)).on("POST *", status(400));
    assert_eq!(writes(&site), ["/placeOrder {}", "/v1/club {}", "/%6Frders {}"]);
}

fn declared() -> Value {
    let body = json!({"content": {"application/json": {"example": {"clay": "red"}}}});
    json!({"post": {"responses": {"402": {}}, "requestBody": body}})
}

#[test]
fn sessions_get_only_challenged_targets_after_a_post_that_may_have_worked() {
    let targets = |first, second| {
        let site = shop("").on("/openapi.json", spec(json!({"/a": declared(), "/b": declared()})));
        let targets = site.on("POST /a", first).on("POST /b", second).crawl().post_targets();
        targets.iter().map(|url| url.path().to_owned()).collect::<Vec<_>>()
    };
    for answer in [data(201, json!({"id": 1})), status(500), failure(FailureKind::Reset)] {
        assert_eq!(targets(answer, status(400)), [""; 0]);
    }
    assert_eq!(targets(status(503), status(402)), ["/b"]);
    assert_eq!(targets(status(402), status(400)), ["/a", "/b"]);
}

#[test]
fn posts_stop_at_a_challenge_a_success_or_a_doubt() {
    for answer in [status(402), data(201, json!({"id": 1})), status(504), status(500), failure(FailureKind::Reset)] {
        let till =
            move |request: &Request| if request.body.as_deref() == Some("{}") { status(400) } else { answer.clone() };
        let site =
            shop("").on("/openapi.json", spec(json!({"/a": declared(), "/b": declared()}))).handle("POST *", till);
        assert_eq!(writes(&site), ["/a {}", r#"/a {"clay":"red"}"#]);
    }
}

#[test]
fn an_allowance_that_needs_no_opt_in_is_not_spent() {
    let guide = text("Your first call to `POST /v1/fire` is free, with no signup. After that, pay with x402.");
    let site = shop("").on("/llms.txt", guide).on("/openapi.json", spec(json!({"/v1/fire": declared()})));
    assert_eq!(writes(&site.on("POST *", status(400))), ["/v1/fire {}"]);
}

#[test]
fn a_gateway_needs_a_manifest_of_its_own_and_gets_three_empty_posts() {
    let body = json!({"post": {"requestBody": {"content": {"application/json": {"example": {"clay": "red"}}}}}});
    let site = (shop("").on("/openapi.json", spec(json!({"/a": body, "/b": body, "/c": body, "/d": body}))))
        .on("/llms.txt", text("Calls are paid with x402. Send them through https://pay.kiln.example instead."))
        .on("POST *", status(400));
    assert_eq!(writes(&site), [""; 0]);
    let site = site.on("https://pay.kiln.example/manifest.json", data(200, json!({"protocols": ["x402"]})));
    assert_eq!(writes(&site), ["/a {}", "/b {}", "/c {}"]);
}

#[test]
fn links_that_act_are_not_followed() {
    let targets = ["/orders/7/refund", "/subscription/cancel?id=7", "/terms/accept?u=7", "/products/jug?action=buy"];
    let links: String = targets.iter().map(|target| format!("<a href={target}>Refund terms</a>")).collect();
    let site = shop(&format!("{links}<meta http-equiv=refresh content='0; url=/logout'>"));
    for exchange in site.probe(|_| 0).exchanges() {
        let target = &exchange.request.url[url::Position::BeforePath..];
        assert!(!targets.contains(&target), "{target}");
        assert_ne!(target, "/logout");
    }
}

#[test]
fn a_dead_bare_name_is_tried_at_www() {
    let dead = || failure(FailureKind::NoSuchHost);
    let site = shop("").on("*", dead()).on("/", dead()).on("https://www.kiln.example/", page("Jugs cost $4."));
    site.finds("pricing_machine_readable", "price-readable");
}

#[test]
fn a_refresh_is_followed_unless_its_target_is_dead() {
    let refresh = |to: &str| format!("<meta http-equiv=refresh content='0; url={to}'>");
    let site = shop(&refresh("https://pots.example/en/")).on("/llms.txt", text("# Kiln"));
    site.finds("llms_txt", "llms-txt-thin");
    let moved = site.on("https://pots.example/en/", titled("Pots", "Jugs cost $4."));
    moved.finds("pricing_machine_readable", "price-readable");
    (shop("<a href=/p>Pricing</a>").on("/p", titled("Moved", &refresh("/q"))).on("/q", page("Jugs cost $4.")))
        .finds("pricing_machine_readable", "price-readable");
}

#[test]
fn an_mcp_session_is_ended() {
    let hello = data(200, json!({"jsonrpc": "2.0", "result": {"protocolVersion": "2025-06-18"}}));
    let job = shop("").on("POST /mcp", with(hello, "mcp-session-id", "s1")).probe(|_| 0);
    let ended = job.exchanges().find(|exchange| exchange.request.method == Method::Delete).unwrap();
    assert_eq!(ended.request.headers.get("mcp-session-id"), Some("s1"));
}

#[test]
fn a_maze_of_links_stays_within_the_budget() {
    let maze = |request: &Request| {
        let roles =
            ["pricing", "docs", "about", "terms", "privacy", "refund", "products/a", "signup", "reviews", "legal"];
        let link = |(role, number)| format!("<a href={}{number}/{role}>{role}</a>", request.url.path());
        page(&itertools::iproduct!(roles, 0..9).map(link).collect::<String>().repeat(request.url.path().len() % 7 + 1))
    };
    let job = shop("").handle("/", maze).handle("*", maze).probe(|_| 0);
    assert!(job.events.len() <= 100, "{}", job.events.len());
}

/// What docs say of calls that have no paywall. None of it declares one.
const UNDECLARED: &str = r"(Up to 50 per request\.|One index per call\.|Marks a bill as paid\.|Paid plans get more\.|Costs \$0\.01 a call\.|Pay as you go\.|Billed in USDC\.|We do not support x402\.|x402 is coming soon\.|Returns 402 if the card is declined\.|Takes 402 rows\.|Costs \$402\.|[a-l ]{0,20})";
const DECLARATIONS: [&str; 3] = ["is paid with x402", "takes MPP payments", "answers 402 until it is paid"];

/// A site's generated docs, and the paths that they declare to be paid.
fn documented_api() -> impl Strategy<Value = (Value, String, Vec<String>)> {
    let extension = "x-(max-payload-size|cost|price|pricing-tier|payment-provider|paywall-exempt|rate-limit)";
    let call = (0..10_usize, UNDECLARED, UNDECLARED, extension, any::<bool>());
    let introduction = "(Some calls are paid with x402\\.|Every call is paid\\. We accept MPP\\.|Send calls through https://kiln\\.example/v1\\.| ){0,2}";
    (introduction, prop::collection::vec(call, 1..6)).prop_map(|(mut guide, calls)| {
        let mut paths = json!({});
        let mut paid = Vec::new();
        for (number, (kind, before, after, extension, in_prose)) in calls.into_iter().enumerate() {
            let path = format!("/v1/job{number}");
            let mut post = json!({"summary": before, "description": after, extension: 5});
            post["requestBody"] = declared()["post"]["requestBody"].clone();
            let declaration = DECLARATIONS.get(kind).copied().unwrap_or_default();
            if in_prose || !declaration.is_empty() {
                guide += &format!("\n\n{before}. `POST {path}` {declaration} {{\"clay\": 1}}. {after}");
            }
            match kind {
                3 => post["responses"] = json!({"402": {"description": "Payment required"}}),
                4 => post["x-payment-info"] = json!({"price": "0.01"}),
                _ => {}
            }
            paths[&path] = json!({"post": post});
            paid.extend((kind <= 4).then_some(path));
        }
        (paths, guide, paid)
    })
}

const FRAGMENTS: &str = r##"(<a href=/(docs|terms|pricing)>|</a>|<h2>|</h2>|<blockquote>|<button>|\n|\n# | |é|語|\$5|€|"|“|\{|\}|\[|\]\(|\)|`|POST /v1/a|https://kiln\.example|x402|free tier|3 free|x-a: b header|Sign up|Inc|GmbH|株式会社|Street|10115|a@b\.cd|refund|not |Testimonials|<urlset>|<loc>|openapi: 3|\PC){0,40}"##;

fn any_json() -> impl Strategy<Value = Value> {
    let keys = "openapi|paths|/a|get|post|servers|url|\\$ref|parameters|requestBody|schema|required|accepts|resources|ucp|price";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i8>().prop_map(Value::from),
        "#|#/paths|/a|\\PC{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(6, 60, 5, move |inner| {
        let object = prop::collection::vec((keys, inner.clone()), 0..5).prop_map(Value::from_iter);
        prop_oneof![3 => object, 1 => prop::collection::vec(inner, 0..3).prop_map(Value::from)]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    #[test]
    fn only_what_the_site_declares_as_paid_gets_a_post((paths, guide, paid) in documented_api()) {
        let site = shop("").on("/openapi.json", spec(paths)).on("/llms.txt", text(&guide)).on("POST *", status(400));
        let posts = writes(&site);
        let posted: BTreeSet<_> = posts.iter().filter_map(|post| post.split(' ').next()).collect();
        prop_assert_eq!(posted, paid.iter().map(String::as_str).collect::<BTreeSet<_>>(), "{}", guide);
        prop_assert_eq!(posts.iter().collect::<BTreeSet<_>>().len(), posts.len());
    }

    #[test]
    fn the_order_of_answers_changes_no_finding(seed in any::<u64>()) {
        let site = busy();
        let mut order = fastrand::Rng::with_seed(seed);
        let mut job = site.probe(|wanted| order.usize(..wanted));
        let requests = |job: &Job| job.exchanges().map(|exchange| exchange.request.clone()).collect::<BTreeSet<_>>();
        prop_assert_eq!(requests(&job), requests(&site.probe(|_| 0)));
        order.shuffle(&mut job.events);
        prop_assert_eq!(findings(&Crawl::new(&site.site, &job)), findings(&site.crawl()));
    }

    #[test]
    fn a_crawl_built_as_answers_are_parsed_is_judged_as_its_recording_is(seed in any::<u64>()) {
        let site = busy().on("*", titled("Pots", ""));
        let mut order = fastrand::Rng::with_seed(seed);
        let job = site.probe(|wanted| order.usize(..wanted));
        let mut exchanges: Vec<_> = job.exchanges().cloned().enumerate().collect();
        order.shuffle(&mut exchanges);
        let mut live = Crawl::begin(&site.site, NONCE);
        exchanges.into_iter().for_each(|(index, exchange)| live.extend([Document::read(index, exchange)]));
        let recorded = Crawl::new(&site.site, &job);
        prop_assert_eq!(SiteFacts::of(&live), SiteFacts::of(&recorded));
    }

    #[test]
    fn no_content_panics_a_reader(prose in FRAGMENTS, value in any_json(), bytes in any::<Vec<u8>>()) {
        let site = (shop(&format!("{prose}{}", json_ld(value.clone()))).on("/terms", page(&prose)).on("/llms.txt", text(&prose)))
            .on("/robots.txt", text(&prose))
            .on("/sitemap.xml", reply(200, "text/xml", format!("<?xml?>{prose}")))
            .on("/docs", reply(200, "text/html", bytes))
            .on("/openapi.json", spec(json!({"/a": {"post": value}, "/b": value})))
            .on("/.well-known/x402", data(200, value.clone()))
            .on("/.well-known/mcp.json", data(200, value.clone()))
            .on("POST /v1/a", data(402, value));
        let crawl = site.crawl();
        prop_assert_eq!(findings(&crawl).len(), 14);
        crate::facts::FreeTier::of(&crawl);
    }
}
