//! Jobs that publish a file or page from which an agent finds its way.

use serde_json::json;

use super::json_example;
use crate::facts::profile::{Platform, SiteKind};
use crate::fixes::remedy::{Link, Remedy};
use crate::fixes::{Situation, drafts};

const LLMS_TXT: Link = ("The llms.txt proposal", "https://llmstxt.org/");
const SITEMAPS: Link = ("The sitemap protocol", "https://www.sitemaps.org/protocol.html");
const OPENAPI: Link = ("OpenAPI", "https://spec.openapis.org/oas/latest.html");

/// The pages that an example lists. A draft lists them all.
const PAGES_IN_EXAMPLE: usize = 3;

pub fn llms_txt(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("llms_txt")?;
    let profile = situation.profile;
    let is_missing = check.points == 0.0;
    let draft = drafts::llms_txt(profile, usize::MAX).filter(|_| is_missing);
    let title = if is_missing { "Publish an llms.txt that tells agents what you sell" } else { "Say more in llms.txt" };
    let content = match &draft {
        Some(draft) if drafts::has_substance(draft) => {
            "Start from the draft that `asrs fix` writes from your own pages, and add how to buy."
        }
        Some(_) => {
            "`asrs fix` drafts one from your own pages, but they say little. Add what you sell, what it costs and how \
             to buy, until it has at least 200 characters."
        }
        None => "Say what you sell, what it costs and how to buy, with a link to each. Write at least 200 characters.",
    };
    let place = match profile.platform {
        Some(Platform::Shopify) => "In the theme's code editor, put it in `templates/llms.txt.liquid`.",
        Some(Platform::WooCommerce | Platform::WordPress) => "Upload it as `llms.txt`, beside `wp-config.php`.",
        Some(Platform::Magento) => "Save it as `pub/llms.txt`.",
        Some(Platform::NextJs | Platform::Nuxt) => "Save it as `public/llms.txt`, and deploy.",
        Some(platform) if platform.is_hosted() => {
            "Look for llms.txt in the platform's SEO settings. If it has none, upload the file and redirect \
             `/llms.txt` to it."
        }
        _ => "Serve it at `/llms.txt` as plain text.",
    };
    let outline = "# YOUR_NAME\n\n> WHAT_YOU_SELL\n\n## Pages\n\n- [Prices](https://YOUR_SITE/pricing)";
    let remedy = Remedy::for_check(title, check)
        .steps([content, place])
        .example("markdown", drafts::llms_txt(profile, PAGES_IN_EXAMPLE).as_deref().map_or(outline, str::trim_end))
        .drafting(draft.map(|_| drafts::LLMS_TXT))
        .see(LLMS_TXT);
    Some(remedy)
}

pub fn sitemap(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("sitemap")?;
    let profile = situation.profile;
    let example = drafts::sitemap(profile, PAGES_IN_EXAMPLE);
    let source = match profile.platform {
        Some(Platform::WooCommerce | Platform::WordPress) => {
            "WordPress makes one at `/wp-sitemap.xml`, unless Settings > Reading discourages search engines or a \
             plugin turns it off."
        }
        Some(Platform::Magento) => "Generate it under Marketing > SEO & Search > Site Map.",
        Some(Platform::PrestaShop) => "Generate it with the Google Sitemap module.",
        Some(Platform::NextJs) => "Add `app/sitemap.ts`, which Next.js serves as `/sitemap.xml`.",
        Some(Platform::Nuxt) => "Add the `@nuxtjs/sitemap` module.",
        Some(platform) if platform.is_hosted() => {
            "The platform makes one. See that the site is open to search engines, and that no proxy hides \
             `/sitemap.xml`."
        }
        _ if example.is_some() => {
            "Serve `/sitemap.xml`. `asrs fix` drafts one from the pages that were seen, so add any others."
        }
        _ => "Serve `/sitemap.xml`, with the address of each public page.",
    };
    let broken = profile.broken_sitemap.as_ref().map(|url| format!("robots.txt names {url}, which is no sitemap."));
    let mention = match &profile.broken_sitemap {
        Some(_) => "See that the `Sitemap` line of robots.txt gives its real address.".to_owned(),
        None => format!("Give its address in robots.txt, as in `Sitemap: {}`.", situation.address("/sitemap.xml")),
    };
    let remedy = Remedy::for_check("Publish a sitemap", check)
        .noting(broken)
        .step(source)
        .step(mention)
        .drafting(example.as_ref().map(|_| drafts::SITEMAP))
        .example("xml", example.as_deref().map_or("<urlset><url><loc>YOUR_PAGE</loc></url></urlset>", str::trim_end))
        .see(SITEMAPS);
    Some(remedy)
}

pub fn api_docs(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("api_docs_surface")?;
    let profile = situation.profile;
    let feed = match profile.platform {
        Some(Platform::Shopify) => Some("/products.json"),
        Some(Platform::WooCommerce) => Some("/wp-json/wc/store/v1/products"),
        _ => None,
    };
    let is_retail = profile.kind == SiteKind::Retail;
    let title = if is_retail { "Document how a program can read your catalogue" } else { "Publish an API description" };
    let call = profile.call.as_ref().filter(|_| feed.is_none());
    let what = match (call, feed) {
        (Some(call), _) => format!("Describe `{call}` and your other public calls in an OpenAPI document."),
        (None, Some(feed)) => {
            format!("Your platform serves products as JSON at `{feed}`. Describe that call in OpenAPI.")
        }
        (None, None) if is_retail => "Describe your product feed or your UCP calls in an OpenAPI document.".to_owned(),
        (None, None) => "Describe the calls by which a program gets what you sell in an OpenAPI document.".to_owned(),
    };
    let place = if profile.platform.is_some_and(Platform::is_hosted) {
        "Publish it on a page titled “API reference”, and link to that page from the footer."
    } else {
        "Serve it at `/openapi.json`, and link to it from the homepage and from llms.txt."
    };
    let path = call.map(|call| call.path.as_str()).or(feed).unwrap_or("/YOUR_PATH");
    let method = call.map_or("get".to_owned(), |call| call.method.to_lowercase());
    let document = json!({
        "openapi": "3.1.0",
        "info": {"title": profile.name.as_deref().unwrap_or("YOUR_NAME"), "version": "1"},
        "servers": [{"url": situation.address("")}],
        "paths": {path: {method: {"summary": "WHAT_IT_DOES"}}},
    });
    Some(Remedy::for_check(title, check).step(what).step(place).example("json", json_example(&document)).see(OPENAPI))
}
