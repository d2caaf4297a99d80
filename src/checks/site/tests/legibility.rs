use std::io::Write;

use super::*;

const PRICE: &str = "pricing_machine_readable";
const DOCS: &str = "api_docs_surface";
const CATALOG: &str = "offer_catalog";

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
fn a_real_page_is_told_from_a_catch_all_in_the_same_frame() {
    shop("").on("*", page("")).on("/pricing", page("$4")).finds(PRICE, "price-readable");
}

#[test]
fn llms_txt_is_measured_in_characters_and_must_be_text() {
    let file = |answer| shop("").on("/llms-full.txt", answer);
    file(text(&"窯".repeat(199))).finds("llms_txt", "llms-txt-thin");
    file(reply(200, "application/octet-stream", "窯".repeat(200))).finds("llms_txt", "llms-txt-found");
    file(reply(200, "text/plain", format!("<html>{}", PROSE.repeat(3)))).finds("llms_txt", "llms-txt-missing");
    file(text(&format!("{}\0", "Pots. ".repeat(40)))).finds("llms_txt", "llms-txt-found");
    file(reply(200, "text/plain", b"\x89PNG\0\x01".repeat(50))).finds("llms_txt", "llms-txt-missing");
    file(text(" \n")).finds("llms_txt", "llms-txt-missing");
}

#[test]
fn a_sitemap_may_be_gzipped_elsewhere_and_must_be_one() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(b"<?xml version='1.0'?><s:sitemapindex xmlns:s='x'></s:sitemapindex>").unwrap();
    let named = shop("").on("/robots.txt", text("sitemap: https://cdn.other.example/a.xml.gz"));
    named
        .on("https://cdn.other.example/a.xml.gz", reply(200, "application/gzip", packer.finish().unwrap()))
        .finds("sitemap", "sitemap-found");
    shop("")
        .on("/sitemap.xml", reply(200, "text/xml", "<?xml version='1.0'?><Error>urlset</Error>"))
        .finds("sitemap", "sitemap-missing");
}

#[test]
fn the_pricing_page_is_found_by_any_signpost() {
    let priced = |site: Shop| {
        site.on("/x/7", reply(200, "text/html; charset=shift_jis", &b"<p>980\x89\x7e"[..]))
            .finds(PRICE, "price-readable")
    };
    priced(shop("<base href=/x/><a href=7>料金プラン</a>"));
    priced(shop("").on("/llms.txt", text("- [Preise](x/7)")));
    priced(shop("<meta http-equiv=refresh content='0; url=/x/7'>"));
    let map = reply(200, "text/xml", "<urlset><url><loc>https://kiln.example/es/precios</loc></url></urlset>");
    priced(shop("").on("/sitemap.xml", map).on("/es/precios", moved("/x/7")));
}

#[test]
fn only_the_named_page_being_unknown_is_untestable() {
    shop("<a href=/p>Pricing</a>").on("/p", status(503)).finds(PRICE, "no-clear-answer");
    shop("").on("/pricing", status(503)).finds(PRICE, "price-not-readable");
    let linked = shop("<a href=https://docs.kiln.example/>Docs</a>");
    linked.on("https://docs.kiln.example/", failure(FailureKind::NoSuchHost)).finds(DOCS, "api-docs-missing");
}

#[test]
fn prices_count_only_from_own_hosts() {
    let site = shop("").on("/pricing", moved("https://other.example/p")).on("https://other.example/p", page("$4"));
    site.finds(PRICE, "price-not-readable");
    let essay = shop("<a href=/resources/how-to-price-your-pots-for-markets>How to price your pots for markets</a>");
    essay.on("/resources/how-to-price-your-pots-for-markets", page("$4")).finds(PRICE, "price-not-readable");
    shop("<pre>awk '{print $1}'</pre>").finds(PRICE, "price-not-readable");
}

#[test]
fn a_priced_offer_counts_by_any_convention() {
    let microdata = "<p itemscope itemtype=//schema.org/Offer><b itemprop=price content=4.50>four fifty</b>";
    let feed = "<?xml version='1.0'?><rss><item><g:price>4.50 EUR</g:price></item></rss>";
    for site in [
        shop("<a href=/shop>Shop</a>")
            .on("/shop", page("<a href=/products/bowl>Bowl</a>"))
            .on("/products/bowl", page(microdata)),
        shop("<link rel=alternate href=/g.xml title='Product feed'>").on("/g.xml", reply(200, "text/xml", feed)),
        shop("<a href=/catalog.csv>Download</a>").on("/catalog.csv", text("id;Price\r\n1;4,50\r\n")),
        shop("").on("/products.json", data(200, json!({"products": [{"variants": [{"price": "4.50"}]}]}))),
        shop("").on("/.well-known/x402", data(200, json!({"routes": [{"path": "/glaze", "price": "$0.01"}]}))),
        shop("").on("/openapi.json", spec(json!({"/a": {"get": {"x-payment-info": {"offers": [{"amount": "100"}]}}}}))),
    ] {
        site.finds(CATALOG, "catalog-priced");
    }
}

#[test]
fn an_offer_with_no_amount_is_not_priced() {
    shop(&json_ld(json!({"@type": "Service", "offers": {"price": "on request"}}))).finds(CATALOG, "catalog-unpriced");
    for site in [
        shop(&json_ld(json!({"@type": "LocalBusiness", "priceRange": "$$"}))),
        shop("").on("/.well-known/x402", data(200, json!({"version": 1, "resources": ["/glaze"]}))),
        shop("").on("/openapi.json", spec(json!({"/a": {"get": {"x-payment-info": {"offers": [{"amount": null}]}}}}))),
    ] {
        site.finds(CATALOG, "catalog-missing");
    }
}

#[test]
fn docs_count_in_any_form_and_on_any_linked_host() {
    let yaml = "# Kiln\nopenapi: 3.0.3\npaths:\n  /a:\n    get:\n      responses:\n        200: {description: ok}\n";
    let catalog = json!({"linkset": [{"anchor": HOME, "item": [{"href": "https://kiln.example/a"}]}]});
    for site in [
        shop("")
            .on("/", with(page(""), "link", "</d/x.yml>; type=\"a/b\"; rel=\"service-desc\""))
            .on("/d/x.yml", text(yaml)),
        shop("").on("/.well-known/api-catalog", data(200, catalog)),
        shop("<a href=https://pages.example/k>Entwickler</a>")
            .on("https://pages.example/k", page("<code>GET /v1/glazes</code>")),
    ] {
        site.finds(DOCS, "api-docs-found");
    }
}

#[test]
fn other_pages_are_not_docs() {
    for site in [
        shop("").on("/docs", titled("Documents", "Download our brochure.")),
        shop("").on("/docs", titled("API", "Coming soon")),
        shop("<a href=/careers/developer>Developer</a>").on("/careers/developer", titled("Web developer", "")),
        shop("").on("/openapi.json", data(200, json!({"error": "no openapi here"}))),
        shop("<a href=https://docs.stripe.com/api>API docs</a>")
            .on("https://docs.stripe.com/api", titled("API reference", "")),
    ] {
        site.finds(DOCS, "api-docs-missing");
    }
}

#[test]
fn a_page_that_mentions_404_is_not_missing_for_that() {
    let docs = |title: &str, body: &str| shop("<a href=/d>API docs</a>").on("/d", titled(title, body));
    docs("API reference: errors 400, 404", "").finds(DOCS, "api-docs-found");
    docs("API | Studio 404", "").finds(DOCS, "api-docs-found");
    docs("Not found errors", "<code>GET /v1/pots/9</code> gives <code>no_such_pot</code>")
        .finds(DOCS, "api-docs-found");
    docs("API | Not Found Records", "")
        .on("/", titled("Not Found Records", "<a href=/d>API docs</a>"))
        .finds(DOCS, "api-docs-found");
    for title in ["404 - Kiln API", "Kiln API | Error 404", "API page not found"] {
        docs(title, "").finds(DOCS, "api-docs-missing");
    }
}
