//! Offers published as data.

use crate::facts::prose::find_price;
use crate::formats::excerpt;
use crate::formats::html::Page;
use crate::formats::markup::Item;

const OFFERS: [&str; 5] =
    ["Offer", "AggregateOffer", "PriceSpecification", "UnitPriceSpecification", "CompoundPriceSpecification"];
const GOODS: [&str; 12] = [
    "Product",
    "ProductGroup",
    "ProductModel",
    "IndividualProduct",
    "Service",
    "FinancialProduct",
    "SoftwareApplication",
    "WebApplication",
    "MobileApplication",
    "WebAPI",
    "OfferCatalog",
    "Vehicle",
];

fn is_amount(value: &str) -> bool {
    let value = value.trim();
    value.len() <= 80
        && (value.starts_with(|c: char| c.is_ascii_digit())
            && value.bytes().all(|b| b.is_ascii_digit() || b"., ".contains(&b))
            || find_price(value).is_some())
}

/// The first priced offer in schema.org markup.
pub fn marked_price(items: &[Item]) -> Option<String> {
    let (item, price) = first_offer(items)?;
    Some(item.describe(&format!("price {price} {}", item.get(&["priceCurrency"]).unwrap_or_default())))
}

/// The amount of the first price in a page's markup or its Open Graph tags.
pub fn marked_amount(page: &Page) -> Option<f64> {
    let tagged = || page.meta("product:price:amount").or(page.meta("og:price:amount"));
    let amount = first_offer(&page.items).map(|(_, price)| price).or_else(tagged)?;
    // The vocabulary asks for a decimal point, and some shops write a comma.
    amount.replace(',', if amount.contains('.') { "" } else { "." }).parse().ok()
}

fn first_offer(items: &[Item]) -> Option<(&Item, &str)> {
    let is_offer = |item: &&Item| is_for_sale(item) || matches!(item.held_as.as_str(), "offers" | "priceSpecification");
    items.iter().filter(is_offer).find_map(|item| {
        Some((item, item.get(&["price", "lowPrice", "highPrice", "minPrice"]).filter(|price| is_amount(price))?))
    })
}

/// What is wrong with a page's JSON-LD, if a script that speaks of goods or offers does not parse.
pub fn broken_markup(page: &Page) -> Option<String> {
    let speaks_of = |source: &str| OFFERS.iter().chain(&GOODS).any(|name| source.contains(&format!("{name}\"")));
    let script = page.broken_json_ld.iter().find(|script| speaks_of(&script.source))?;
    Some(excerpt(&format!("{}: {}", script.error, script.source.trim())))
}

/// Whether an item describes a product, a service or an offer of one.
pub fn is_for_sale(item: &Item) -> bool {
    item.is_any(&OFFERS) || item.is_any(&GOODS)
}

/// The first price in JSON of no fixed shape, such as a manifest, a feed or a payment extension.
pub fn listed_price(items: &[Item]) -> Option<String> {
    let prices = items.iter().flat_map(|item| {
        let holder = item.held_as.to_ascii_lowercase();
        let prices =
            ["pric", "offer", "plan", "payment", "accepts", "cost", "x402"].iter().any(|word| holder.contains(word));
        item.properties.iter().filter(move |(name, value)| {
            let key = name.to_ascii_lowercase();
            let counts = ["id", "count", "version", "at", "date", "updated"].iter().any(|end| key.ends_with(end));
            let is_price = (key.contains("price") || key.starts_with("cost")) && !counts
                || prices && (key.contains("amount") || matches!(key.as_str(), "usd" | "eur" | "value" | "monthly"));
            // A list of routes or plans may give each one's price as its value.
            let stated = || (prices || holder == "endpoints") && value.len() <= 400 && find_price(value).is_some();
            is_price && is_amount(value) || stated()
        })
    });
    let (name, value) = prices.take(8).min_by_key(|(_, value)| value.parse() == Ok(0.0))?;
    Some(excerpt(&format!("{name}: {value}")))
}

/// The first price in a feed of comma- or tab-separated values.
pub fn tabulated_price(text: &str) -> Option<String> {
    let delimiter = [b'\t', b';', b',']
        .into_iter()
        .find(|mark| text.lines().next().is_some_and(|line| line.as_bytes().contains(mark)))?;
    let mut table = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(text.as_bytes());
    let column = table.headers().ok()?.iter().position(|name| name.trim().eq_ignore_ascii_case("price"))?;
    table
        .records()
        .flatten()
        .find_map(|row| row.get(column).filter(|price| is_amount(price)).map(|price| format!("price: {price}")))
}
