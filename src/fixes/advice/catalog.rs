//! Jobs that make offers and prices readable.

use serde_json::json;

use super::{json_example, json_ld};
use crate::facts::profile::{Platform, SiteKind};
use crate::fixes::Situation;
use crate::fixes::remedy::{Link, Remedy};

const OFFER: Link = ("schema.org Offer", "https://schema.org/Offer");
const PAYMENT_INFO: Link =
    ("Prices in OpenAPI", "https://github.com/Merit-Systems/x402scan/blob/main/docs/DISCOVERY.md");
const RENDERING: Link = ("Rendering on the web", "https://web.dev/articles/rendering-on-the-web");

pub fn offer_markup(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("offer_catalog")?;
    let profile = situation.profile;
    if let Some(openapi) = profile.openapi.as_ref().filter(|_| check.finding == "catalog-missing") {
        let price = json!({"x-payment-info": {"price": {"mode": "fixed", "currency": "USD", "amount": "YOUR_PRICE"}}});
        let remedy = Remedy::for_check("State each call's price in your OpenAPI document", check)
            .noting([format!("{openapi} describes the calls, but not what they cost.")])
            .step("Add `x-payment-info` to each paid operation.")
            .example("json", json_example(&price))
            .see(PAYMENT_INFO);
        return Some(remedy);
    }
    let page = match (&profile.offer_page, profile.kind) {
        (Some(page), SiteKind::Retail) => format!("each product page, such as {}", page.url),
        (Some(page), _) => page.url.to_string(),
        (None, SiteKind::Retail) => "each product page".to_owned(),
        (None, _) => "the page that shows your prices".to_owned(),
    };
    let (title, what) = match check.finding.as_str() {
        "catalog-invalid" => (
            "Mend the product markup that does not parse",
            format!("Correct the JSON-LD on {page}. The usual cause is a stray comma or an unescaped quotation mark."),
        ),
        "catalog-unpriced" => (
            "Add prices to your product markup",
            format!("Add `offers`, with `price` and `priceCurrency`, to the markup on {page}."),
        ),
        _ => ("Mark up what you sell and its price", format!("Add schema.org Product and Offer markup to {page}.")),
    };
    let how = match profile.platform {
        Some(Platform::Shopify) => {
            "In the theme's product section, write `{{ product | structured_data }}` inside a JSON-LD script."
        }
        Some(Platform::WooCommerce) => {
            "WooCommerce writes this markup itself for a product that has a price. Look for a theme or plugin that \
             has removed the `woocommerce_single_product_summary` hook."
        }
        Some(Platform::NextJs) => "Render the script in the page's server component, so that it is in the first HTML.",
        _ => "Write it on the server, from the same data as the price that people see.",
    };
    let name = profile.offer_page.as_ref().filter(|_| profile.kind == SiteKind::Retail).map(|page| page.title.as_str());
    let markup = json!({
        "@context": "https://schema.org",
        "@type": "Product",
        "name": name.unwrap_or("YOUR_PRODUCT"),
        "offers": {"@type": "Offer", "price": "YOUR_PRICE", "priceCurrency": "YOUR_CURRENCY"},
    });
    Some(Remedy::for_check(title, check).step(what).step(how).example("html", json_ld(&markup)).see(OFFER))
}

pub fn readable_prices(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("pricing_machine_readable")?;
    let profile = situation.profile;
    let how = match profile.platform {
        Some(Platform::NextJs) => "Fetch the prices in a server component or `getStaticProps`, and not in `useEffect`.",
        Some(Platform::Nuxt) => "Fetch the prices with `useFetch`, and keep server rendering on for these pages.",
        Some(Platform::Shopify) => "Print `{{ product.price | money }}` in the theme, and let apps only update it.",
        Some(Platform::WooCommerce) => "Turn off any catalogue mode or plugin that hides prices until login.",
        _ => "Write each price into the HTML on the server. Many agents run no scripts and cannot read pictures.",
    };
    let page = profile.offer_page.as_ref();
    let remedy = Remedy::for_check("Put your prices in the page's own text", check)
        .completing(situation.defect("bhv_understood_pricing"))
        .noting(page.map(|page| format!("{} shows none before its scripts run.", page.url)))
        .steps(page.is_none().then_some("Link from the homepage to a page that shows prices with no login."))
        .step(how)
        .step("Give an amount, a currency and a unit for each offer.")
        .example("html", "<p>YOUR_PRODUCT: $YOUR_PRICE each</p>")
        .see(RENDERING);
    Some(remedy)
}
