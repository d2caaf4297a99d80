use serde_json::json;

use super::*;
use crate::fake_site::*;

fn profile(site: &Shop) -> SiteProfile {
    SiteProfile::of(&site.crawl())
}

#[test]
fn a_platform_is_known_by_its_assets_its_generator_or_its_headers_and_not_by_talk_of_it() {
    for (markup, platform) in [
        (
            "<link rel=stylesheet href=/wp-content/plugins/woocommerce/a.css><script src=/wp-includes/j.js></script>",
            Some(Platform::WooCommerce),
        ),
        ("<meta name=generator content='WordPress 6.8'>", Some(Platform::WordPress)),
        ("<script src=/_next/static/chunks/main.js></script>", Some(Platform::NextJs)),
        ("<script src=//kiln.example/cdn/shop/t/4/assets/theme.js></script>", Some(Platform::Shopify)),
        ("<p>We left Shopify.</p><a href=https://other.example/wp-content/themes/x>A theme</a>", None),
    ] {
        assert_eq!(profile(&shop(markup)).platform, platform, "{markup}");
    }
    let hosted = profile(&shop("").on("/", with(with(page(""), "powered-by", "Shopify"), "server", "cloudflare")));
    assert_eq!(hosted.platform, Some(Platform::Shopify));
    assert_eq!(hosted.own_firewall(), None);
}

#[test]
fn a_cart_makes_a_shop_and_a_paid_call_makes_an_api() {
    let cart = "<form method=post action=/cart><button>Add to basket</button></form>";
    assert_eq!(profile(&shop(cart)).kind, SiteKind::Retail);
    assert_eq!(profile(&shop("<a href=/signup>Sign up</a>")).kind, SiteKind::Unknown);

    let paid = json!({"/v1/images": {"post": {"responses": {"402": {"description": "Pay by x402"}}}}});
    let api = profile(&shop(cart).on("/openapi.json", spec(paid)));
    assert_eq!(api.kind, SiteKind::Api);
    let call = DocumentedCall { method: "POST".into(), path: "/v1/images".into(), is_paid: true, status: Some(404) };
    assert_eq!(api.call, Some(call));
}

#[test]
fn only_public_pages_of_the_sites_own_are_listed() {
    let links = "<a href=/pricing>Plans</a> <a href=/terms>Terms</a> <a href=/story>Our story</a> <a href=/logout>Log out</a> \
        <a href='/sale?token=abc'>Sale</a> <a href=https://other.example/>Friends</a> <a href=/#top>Top</a> <a href=/cart>Cart</a>";
    let found = profile(&shop(links).on("/pricing", page("")).on("/story", titled("Story", "")));
    let pages: Vec<_> = found.pages.iter().map(|page| (page.url.path(), page.title.as_str())).collect();
    assert_eq!(pages, [("/pricing", "Plans"), ("/story", "Our story")]);
    assert_eq!(found.name.as_deref(), Some("Kilnworks"));
    assert!(found.description.unwrap().starts_with("We fire stoneware"));
}

#[test]
fn an_error_page_does_not_speak_for_the_site() {
    let found = profile(&shop("").on("/", reply(503, "text/html", "<title>Back soon</title>")));
    assert_eq!((found.name, found.description), (None, None));
}
