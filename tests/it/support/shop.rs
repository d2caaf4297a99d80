//! Pages, and a shop that does well.

use serde_json::json;

use super::web::Site;
use super::wire::Reply;

pub const SHOP: &str = "shop.example";
/// On the homepage of [`shop`]. It holds an amount, so it can be quoted for a price too.
pub const SLOGAN: &str = "Rope cut to any length from $3";

pub fn page(body: &str) -> Reply {
    Reply::new("text/html; charset=utf-8", format!("<!doctype html><title>Ropewalk</title><body>{body}"))
}

pub fn shop() -> Site {
    let story = "We have laid rope by the harbour for a long time, in hemp, manila and polyester. ".repeat(3);
    let links: String =
        ["pricing", "docs", "terms", "privacy"].map(|name| format!("<a href=/{name}>{name}</a> ")).concat();
    let offer = json!({
        "scheme": "exact",
        "network": "base-sepolia",
        "maxAmountRequired": "40000",
        "payTo": "0x0000000000000000000000000000000000000402",
        "asset": "0x036CbD53842c5426634e7929541eC2318f3dCF7e",
        "maxTimeoutSeconds": 60,
    });
    let paid = json!({"post": {
        "summary": "Cut a rope",
        "responses": {"402": {"description": "Pay with x402"}},
        "x-payment-info": {"price": {"mode": "fixed", "currency": "USD", "amount": "0.04"}},
    }});
    let footer = "<footer>© Ropewalk Ltd <a href=mailto:desk@shop.example>Write</a></footer>";
    let guide = format!("# Ropewalk\n\n{story}\n\nPay per call with x402: `POST /v1/rope`. [API](/openapi.json)\n");
    let openapi = json!({"openapi": "3.1.0", "info": {"title": "Rope"}, "paths": {"/v1/rope": paid}});
    let terms = "<h1>Terms of service</h1><p>These terms govern each sale.</p>\
        <h2>Refunds</h2><p>Short rope is refunded.</p>";
    Site::default()
        .with("/", page(&format!("<h1>{SLOGAN}</h1><p>{story}</p>{links}{footer}")))
        .with("/robots.txt", Reply::text("User-agent: *\nAllow: /\n"))
        .with(
            "/sitemap.xml",
            Reply::new("application/xml", "<urlset><url><loc>https://shop.example/</loc></url></urlset>"),
        )
        .with("/llms.txt", Reply::text(guide))
        .with("/openapi.json", Reply::json(openapi))
        .with("POST /v1/rope", Reply::json(json!({"x402Version": 1, "accepts": [offer]})).status(402))
        .with("/pricing", page("<h1>Pricing</h1><p>Rope costs $0.04 a metre.</p>"))
        .with("/docs", page("<h1>API reference</h1><p>Send <code>POST /v1/rope</code> and pay the x402 challenge.</p>"))
        .with("/terms", page(terms))
        .with("/privacy", page("<h1>Privacy policy</h1><p>We keep personal data for a month.</p>"))
}
