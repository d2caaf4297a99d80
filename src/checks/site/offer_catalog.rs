//! `offer_catalog`: is the offer published as data?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "offer_catalog",
    why: "An agent compares offers best when they are data. Full points for a priced offer in JSON-LD, \
        microdata, a catalog manifest, a product feed, an OpenAPI document or an x402 listing, on the site's \
        own hosts. Half for product or service markup with no price.",
    findings: &[&PRICED, &UNPRICED, &INVALID, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static PRICED: Finding = Finding { slug: "catalog-priced", meaning: "A priced offer is published as data.", fix: "" };

static UNPRICED: Finding = Finding {
    slug: "catalog-unpriced",
    meaning: "Products or services are marked up without a price.",
    fix: "Add an `offers` object with `price` and `priceCurrency` to the markup.",
};

static INVALID: Finding = Finding {
    slug: "catalog-invalid",
    meaning: "Product markup is there, but it is not valid JSON, so agents cannot read it.",
    fix: "Correct the quoted JSON-LD script. Write it with a JSON encoder, and not by joining strings.",
};

static MISSING: Finding = Finding {
    slug: "catalog-missing",
    meaning: "No offer is published as data.",
    fix: "Add schema.org Product and Offer markup, or state prices in your OpenAPI document with \
        `x-payment-info`.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    award(&facts.priced_offer, |()| PRICED.full("A priced offer is published as data."), || without_price(facts))
}

fn without_price(facts: &SiteFacts) -> Outcome {
    let missing = || MISSING.zero("No page, manifest, feed or API description that was read gives an offer as data.");
    let unpriced = |_: &()| UNPRICED.share(0.5, "A product or service is marked up, but with no price.");
    // Sound markup beside the broken script keeps its points.
    let share = if facts.product_markup.found().is_some() { 0.5 } else { 0.0 };
    let invalid = |_: &()| INVALID.share(share, "A JSON-LD script about a product or an offer does not parse.");
    award(&facts.broken_markup, invalid, || award(&facts.product_markup, unpriced, missing))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fake_site::*;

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
            shop("")
                .on("/openapi.json", spec(json!({"/a": {"get": {"x-payment-info": {"offers": [{"amount": "100"}]}}}}))),
        ] {
            site.finds(CHECK.id, "catalog-priced");
        }
    }

    #[test]
    fn markup_that_does_not_parse_is_named() {
        let script =
            |kind: &str| format!(r#"<script type=application/ld+json>{{"@type": "{kind}", "name": "Jug",}}</script>"#);
        shop(&script("Product")).finds(CHECK.id, "catalog-invalid");
        shop(&script("WebSite")).finds(CHECK.id, "catalog-missing");
    }

    #[test]
    fn product_pages_are_found_by_structure_whatever_their_addresses() {
        let jug = titled("Jug", &json_ld(json!({"@type": "Product", "offers": {"price": 4}})));
        let list = |card: fn(&str) -> String| ["jug", "mug", "cup"].map(card).concat();
        let pictured = list(|name| format!("<li><a href=/ware/{name}><img src=a.png></a>"));
        let priced = list(|name| format!("<div><a href=/ware/{name}>One {name}</a><b>$4</b></div>"));
        let listed = list(|name| format!("<url><loc>{HOME}ware/{name}</loc></url>"));
        let mapped = shop("").on("/sitemap.xml", reply(200, "text/xml", format!("<urlset>{listed}</urlset>")));
        for site in [shop(&pictured), shop(&priced), mapped] {
            site.on("/ware/jug", jug.clone()).finds(CHECK.id, "catalog-priced");
        }
        shop(&format!("<nav>{pictured}</nav>")).on("/ware/jug", jug).finds(CHECK.id, "catalog-missing");
    }

    #[test]
    fn an_offer_with_no_amount_is_not_priced() {
        shop(&json_ld(json!({"@type": "Service", "offers": {"price": "on request"}})))
            .finds(CHECK.id, "catalog-unpriced");
        for site in [
            shop(&json_ld(json!({"@type": "LocalBusiness", "priceRange": "$$"}))),
            shop("").on("/.well-known/x402", data(200, json!({"version": 1, "resources": ["/glaze"]}))),
            shop("")
                .on("/openapi.json", spec(json!({"/a": {"get": {"x-payment-info": {"offers": [{"amount": null}]}}}}))),
        ] {
            site.finds(CHECK.id, "catalog-missing");
        }
    }
}
