//! Tells a checkout, signup or payment step from a page that only leads to one, or talks about one.

use url::Url;

use super::fold;
use super::lexicon::{WORDS, Words};

/// Whether a page is such a step. `text` marks its headings with `# `, and `fields` are its fields' names.
pub fn is_purchase_step(url: &Url, text: &str, fields: &[&str]) -> bool {
    let has_field = |words: &Words| fields.iter().any(|field| words.occur_in(&fold(field)));
    if has_field(&WORDS.card_field) {
        return true;
    }
    let segments = segments(url);
    let is_about_a_step = segments.iter().any(|segment| WORDS.explaining_path.include(segment));
    if is_about_a_step || WORDS.empty_cart.occur_in(&fold(text)) {
        return false;
    }
    let mut headings = text.lines().filter_map(|line| line.strip_prefix("# "));
    segments.iter().any(|segment| WORDS.purchase_step.include(segment))
        || has_field(&WORDS.buyer_field) && headings.any(|heading| WORDS.purchase_step.begin(&fold(heading)))
}

/// Whether a page is a cart with something in it.
pub fn is_filled_cart(url: &Url, text: &str) -> bool {
    segments(url).iter().any(|segment| WORDS.cart.include(segment)) && !WORDS.empty_cart.occur_in(&fold(text))
}

/// Whether the name of a control, a form or a tool speaks of a cart, as "Add to basket" and `create_cart` do.
pub fn names_cart(name: &str) -> bool {
    // A longer name is a product's, such as "Large canvas tote bag with leather handles".
    name.len() <= 40 && WORDS.cart.occur_in(&crate::facts::address::words(name))
}

/// The first label of a subdomain, and the parts of the path and of a route in the fragment, without file endings.
fn segments(url: &Url) -> Vec<String> {
    let subdomain = url.domain().filter(|host| psl::domain_str(host) != Some(host));
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let parts = url.path().split('/').chain(route.into_iter().flat_map(|route| route.split('/'))).chain(subdomain);
    let stem = |part: &str| {
        let decoded = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
        fold(decoded.split('.').next().unwrap_or_default())
    };
    parts.map(stem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_step(address: &str, text: &str, fields: &[&str]) -> bool {
        is_purchase_step(&Url::parse("https://shop.example").unwrap().join(address).unwrap(), text, fields)
    }

    #[test]
    fn a_step_is_known_by_its_address_its_heading_or_its_card_field() {
        for address in
            ["/checkout/", "/de/kasse", "/checkouts/cn/abc", "/sign-up.php", "/#/payment", "//checkout.shop.example/1"]
        {
            assert!(is_step(address, "", &[]), "{address}");
        }
        assert!(is_step("/step/2", "# Create an account", &["Email", "Password"]));
        assert!(is_step("/step/3", "", &["Card number"]));
    }

    #[test]
    fn a_page_that_leads_to_a_step_or_explains_one_is_none() {
        assert!(!is_step("/cart", "# Basket\nProceed to checkout", &["Quantity"]));
        assert!(!is_step("/", "# Sign up for our newsletter", &["Email"]));
        assert!(!is_step("/docs/checkout", "# Checkout", &["Search"]));
        assert!(!is_step("/products/checkout-counter", "", &[]));
        assert!(!is_step("/checkout", "Your cart is empty.", &[]));
    }
}
