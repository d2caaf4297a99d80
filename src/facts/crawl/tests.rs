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
fn only_calls_that_are_paid_per_call_get_a_post() {
    assert_eq!(writes(&busy()), ["/v1/fire {}", r#"/v1/fire {"clay":"red"}"#]);
    assert_eq!(busy().crawl().post_targets(), [format!("{HOME}v1/fire").parse().unwrap()]);
}

#[test]
fn an_account_route_is_known_however_it_is_spelled() {
    let paid = json!({"post": {"responses": {"402": {}}}});
    let card = json!({"post": {"responses": {"402": {"description": "The card was declined"}}}});
    let paths = json!({"/placeOrder": paid, "/%6Frders": paid, "/charges": card, "/remove-background": paid});
    let guide = "With x402, `POST /v1/club` starts a subscription.";
    let site = shop("").on("/openapi.json", spec(paths)).on("/llms.txt", text(guide));
    assert_eq!(writes(&site), ["/remove-background {}"]);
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
    fn the_order_of_answers_changes_no_finding(seed in any::<u64>()) {
        let (site, mut order) = (busy(), fastrand::Rng::with_seed(seed));
        let mut job = site.probe(|wanted| order.usize(..wanted));
        order.shuffle(&mut job.events);
        prop_assert_eq!(findings(&Crawl::new(&site.site, &job)), findings(&site.crawl()));
    }

    #[test]
    fn a_crawl_built_as_answers_are_parsed_is_judged_as_its_recording_is(seed in any::<u64>()) {
        let (site, mut order) = (busy().on("*", titled("Pots", "")), fastrand::Rng::with_seed(seed));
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
