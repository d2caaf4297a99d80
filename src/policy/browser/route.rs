//! What a write is for, as far as its address and the operations that it names can tell.

use url::Url;

use super::vocabulary::{VOCABULARY, words};

/// The path segment after one of these is a product's name, which may have any words in it.
const PRODUCT_FOLDERS: [&str; 6] = ["product", "products", "p", "catalogue", "collections", "category"];
/// Query and form fields whose values choose what the server does.
const ROUTING_FIELDS: [&str; 10] =
    ["action", "route", "controller", "wc-ajax", "rest_route", "method", "op", "do", "task", "operationName"];

/// The kinds of route, from the least to the most guarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Route {
    Analytics,
    Other,
    Cart,
    /// A write here may begin a checkout, or may finish one.
    Checkout,
    /// It belongs to an order or a payment.
    Order,
    /// A write here places an order.
    PlaceOrder,
}

impl Route {
    pub fn of_address(url: &Url) -> Self {
        Self::of_words(&address_words(url))
    }

    /// The most guarded of the routes that a write's address and operations name.
    pub fn of_request(url: &Url, operations: &[String]) -> Self {
        let named = operations.iter().map(|operation| Self::of_words(&words(operation)));
        // An API may keep its orders where a shop's pages keep products, as in `/api/collections/orders/records`.
        let with_folders = Self::of_words(&route_words(url, is_purchase_word));
        named.fold(Self::of_address(url).max(with_folders), Self::max)
    }

    /// Whether the address may be a step of a checkout: it is under one, or has nothing that could say what to buy.
    pub fn is_checkout_page(url: &Url) -> bool {
        let has_id = url.path().contains(|letter: char| letter.is_ascii_digit());
        let names_something = has_id || url.query_pairs().any(|(name, _)| !is_routing_field(&name));
        VOCABULARY.checkout.are_in(&address_words(url)) || !names_something
    }

    fn of_words(route: &str) -> Self {
        let known = &*VOCABULARY;
        let cart = known.cart.last_in(route);
        let checkout = known.checkout.last_in(route);
        let is_order = known.order.are_in(route);
        let is_payment = known.payment.are_in(route);
        let is_purchase = is_order || is_payment || cart.is_some() || checkout.is_some();
        if known.sale.are_in(route) || (is_purchase && known.completing.are_in(route)) {
            Self::PlaceOrder
        } else if is_payment {
            Self::Order
        } else if is_purchase && known.line_item.are_in(route) {
            // Several platforms call a cart an order, or keep it under their checkout.
            Self::Cart
        } else if is_order {
            Self::Order
        } else if cart > checkout {
            Self::Cart
        } else if checkout.is_some() {
            Self::Checkout
        } else if known.analytics.are_in(route) {
            Self::Analytics
        } else {
            Self::Other
        }
    }
}

/// Whether a page's address says that an order has been placed.
pub(super) fn is_confirmation(url: &Url) -> bool {
    VOCABULARY.confirmation.are_in(&address_words(url))
}

pub(super) fn is_routing_field(name: &str) -> bool {
    ROUTING_FIELDS.contains(&name)
}

fn is_purchase_word(segment: &str) -> bool {
    let known = &*VOCABULARY;
    let segment = words(segment);
    [&known.order, &known.sale, &known.payment, &known.cart].iter().any(|phrases| phrases.include(&segment))
}

/// The words of an address that say what it does, without its ids, its product's name and its file's ending.
fn address_words(url: &Url) -> String {
    route_words(url, |_| false)
}

/// The same, but a segment in the place of a product's name stays if `keeps` says so.
fn route_words(url: &Url, keeps: fn(&str) -> bool) -> String {
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    let mut parts = Vec::new();
    let mut names_product = false;
    for segment in path.split('/') {
        let stem = segment.trim_end_matches(".php").trim_end_matches(".json").trim_end_matches(".js");
        if !names_product || keeps(stem) {
            parts.push(stem.to_owned());
        }
        names_product = PRODUCT_FOLDERS.contains(&segment);
    }
    for (name, value) in url.query_pairs() {
        if is_routing_field(&name) {
            parts.push(value.into_owned());
        } else if value.is_empty() || VOCABULARY.cart.are_in(&words(&name)) {
            parts.push(name.into_owned());
        }
    }
    let all = words(&parts.join(" "));
    all.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(target: &str, operation: &str) -> Route {
        let operations: Vec<_> = operation.split_terminator(' ').map(str::to_owned).collect();
        Route::of_request(&format!("https://shop.example{target}").parse().unwrap(), &operations)
    }

    #[test]
    fn the_routes_of_common_shop_software_are_told_apart() {
        for (target, operation, expected) in [
            ("/cart/add.js", "", Route::Cart),
            ("/?wc-ajax=add_to_cart", "", Route::Cart),
            ("/wp-json/wc/store/v1/cart/add-item", "", Route::Cart),
            ("/wp-admin/admin-ajax.php", "woocommerce_add_to_cart", Route::Cart),
            ("/checkout/cart/add/uenc/aHR0cDov/product/7/", "", Route::Cart),
            ("/index.php?route=checkout/cart.add", "", Route::Cart),
            ("/checkout/line-item/add", "", Route::Cart),
            ("/orders/populate", "", Route::Cart),
            ("/fr/panier", "", Route::Cart),
            ("/graphql", "checkoutLinesAdd", Route::Cart),
            ("/shop-api", "addItemToOrder", Route::Cart),
            ("/graphql", "checkoutCreate", Route::Checkout),
            ("/?wc-ajax=checkout", "", Route::Checkout),
            ("/cart/checkout", "", Route::Checkout),
            ("/fr/commande", "", Route::Order),
            ("/rest/V1/guest-carts/a1/payment-information", "", Route::Order),
            ("/api/v2/orders.json", "", Route::PlaceOrder),
            ("/store/carts/cart_01H/complete", "", Route::PlaceOrder),
            ("/products/7/buy", "", Route::PlaceOrder),
            ("/graphql", "checkoutLinesAdd checkoutComplete", Route::PlaceOrder),
            ("/graphql", "placeOrder", Route::PlaceOrder),
            ("/products/order-book", "", Route::Other),
            ("/?wc-ajax=get_refreshed_fragments", "", Route::Other),
            ("/search?q=orders&order=price", "", Route::Other),
            ("/g/collect?v=2", "", Route::Analytics),
        ] {
            assert_eq!(route(target, operation), expected, "{target} {operation}");
        }
    }

    #[test]
    fn a_write_is_known_by_a_purchase_word_in_the_place_of_a_products_name() {
        assert_eq!(route("/api/collections/orders/records", ""), Route::Order);
        assert_eq!(route("/api/collections/carts/records", ""), Route::Cart);
        assert_eq!(route("/api/products/purchase.json", ""), Route::PlaceOrder);
        assert_eq!(route("/products/picnic-basket", ""), Route::Other);
        assert_eq!(Route::of_address(&"https://shop.example/products/basket".parse().unwrap()), Route::Other);
    }

    #[test]
    fn a_word_that_may_name_goods_means_analytics_only_at_the_end() {
        for target in ["/api/events/7/reserve", "/tracks/7/license", "/logs/oak/hold"] {
            assert_eq!(route(target, ""), Route::Other, "{target}");
        }
        for target in ["/api/events", "/v1/track", "/api/7/envelope/", "/analytics/page"] {
            assert_eq!(route(target, ""), Route::Analytics, "{target}");
        }
    }
}
