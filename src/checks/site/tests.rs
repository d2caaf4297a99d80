//! The rules that hold for all static checks.

use serde_json::json;

use crate::facts::Crawl;
use crate::fake_site::*;
use crate::record::*;

#[test]
fn a_homepage_that_a_browser_cannot_get_closes_every_content_check() {
    for answer in [
        status(402),
        status(403),
        status(404),
        status(503),
        failure(FailureKind::Timeout),
        reply(202, "text/html", ""),
        titled("Page not found", ""),
        titled("Down for maintenance", ""),
        page("<form><input type=password></form>"),
    ] {
        let crawl = shop("").on("/", answer).crawl();
        assert_eq!(findings(&crawl).iter().filter(|slug| **slug == "homepage-unavailable").count(), 12);
        assert_eq!(crawl.homepage_text(), None);
    }
}

#[test]
fn a_page_that_is_also_served_for_files_is_an_error_page_in_any_language() {
    let error = || titled("Sivua ei löytynyt", "");
    let site = shop("<a href=/terms>Terms</a>").on("/terms", error());
    site.finds("policies_present", "policies-incomplete");
    site.on("/llms.txt", error()).finds("policies_present", "policies-missing");
}

#[test]
fn an_api_with_no_page_at_its_root_is_still_judged() {
    let api =
        shop("").on("/", status(404)).on("/openapi.json", spec(json!({"/glaze": {"get": {"responses": {"402": {}}}}})));
    let api = api.on("/glaze", paywall("5"));
    api.finds("x402_probe", "x402-live");
    api.named("kiln.example/mistyped").finds("x402_probe", "homepage-unavailable");
}

#[test]
fn what_was_never_recorded_is_not_absent() {
    let mut job = shop("").probe(|_| 0);
    job.events.truncate(1);
    let crawl = Crawl::new(&shop("").site, &job);
    assert_eq!(findings(&crawl)[..4], ["no-clear-answer"; 4]);
}

#[test]
fn catch_alls_earn_nothing() {
    let links =
        "<a href=/terms>Terms</a> <a href=/privacy>Privacy</a> <a href=/refunds>Refunds</a> <a href=/docs>API docs</a>";
    let bare = findings(&shop(links).crawl());
    let catch_alls: [fn(&Request) -> Answer; 8] = [
        |request| {
            titled(
                request.url.path(),
                &format!("Nothing at {} yet. Request {}.", request.url, request.url.as_str().len()),
            )
        },
        |request| text(&format!("Unknown route {}. {}", request.url.path(), "Try another. ".repeat(30))),
        |request| data(200, json!({"path": request.url.path(), "price": 0})),
        |request| titled("API", if request.url.as_str().len() % 2 == 0 { "Try teapots" } else { "Try bowls" }),
        |request| if request.url.path() == "/login" { titled("Sign in", "") } else { moved("/login") },
        |_| moved("/"),
        |_| status(402),
        |_| status(500),
    ];
    for (number, catch_all) in catch_alls.into_iter().enumerate() {
        assert_eq!(findings(&shop(links).handle("*", catch_all).crawl())[1..], bare[1..], "catch-all {number}");
    }
}

#[test]
fn only_the_named_page_being_unknown_is_untestable() {
    shop("<a href=/p>Pricing</a>").on("/p", status(503)).finds("pricing_machine_readable", "no-clear-answer");
    shop("").on("/pricing", status(503)).finds("pricing_machine_readable", "price-not-readable");
    let linked = shop("<a href=https://docs.kiln.example/>Docs</a>");
    linked
        .on("https://docs.kiln.example/", failure(FailureKind::NoSuchHost))
        .finds("api_docs_surface", "api-docs-missing");
}
