//! What an address says that opening it would do. The probes and the browser both ask here.

use percent_encoding::percent_decode_str;
use url::Url;

use super::prose::fold;
use super::prose::lexicon::{WORDS, Words};

/// What an address that names an action would change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// What is in a cart.
    Cart,
    /// An order, a payment or a subscription.
    Order,
    /// An account or a login.
    Account,
    /// Anything else, such as accepting terms.
    Other,
}

/// The words of an address or an identifier, decoded and folded: `placeOrder` gives `place order`.
pub fn words(written: &str) -> String {
    let mut spaced = String::new();
    for c in percent_decode_str(written).decode_utf8_lossy().chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    fold(&spaced)
}

/// The action that an address names, such as adding, cancelling, accepting or logging out.
pub fn action(url: &Url) -> Option<Action> {
    let address = Address::of(url);
    let names = |list: &Words| address.parts().any(|part| list.occur_in(part));
    address.acts().then(|| match () {
        () if names(&WORDS.cart) && !names(&WORDS.ordering_verb) => Action::Cart,
        () if names(&WORDS.order_noun) || names(&WORDS.ordering_verb) => Action::Order,
        () if names(&WORDS.account_noun) => Action::Account,
        () => Action::Other,
    })
}

/// Whether an address is that of one particular order, cart or account, as `/orders/7` is.
pub fn names_a_record(url: &Url) -> bool {
    let Address { path, query, .. } = Address::of(url);
    let in_path = path.windows(2).any(|pair| is_record_noun(&pair[0]) && is_identifier(&pair[1]));
    let ends_in_noun = path.last().is_some_and(|last| is_record_noun(last));
    let in_query = query.iter().any(|(key, value)| {
        let noun = key.trim_end_matches("id").trim_end();
        is_identifier(value) && (is_record_noun(noun) || ends_in_noun && is_key(key))
    });
    in_path || in_query
}

/// Whether an address names an action other than buying, such as cancelling or deleting.
pub fn is_destructive(url: &Url) -> bool {
    let address = Address::of(url);
    address.acts() && !address.parts().any(|part| WORDS.ordering_verb.occur_in(part))
}

/// Whether the probes may open an address on a page's word alone.
pub fn is_safe_to_follow(url: &Url) -> bool {
    action(url).is_none() && !names_a_record(url)
}

/// An address in folded words.
struct Address {
    /// The segments, without file endings.
    path: Vec<String>,
    query: Vec<(String, String)>,
    /// The segments of a route that a parameter gives, as in `?route=cart/add` or `?action=buy`.
    routed: Vec<String>,
}

impl Address {
    fn of(url: &Url) -> Self {
        let segments = |route: &str| {
            let filled = route.split('/').filter(|segment| !segment.is_empty());
            filled.map(|segment| segment.split(['.', ';']).next().unwrap_or(segment).to_owned()).collect::<Vec<_>>()
        };
        let query: Vec<_> = url.query_pairs().map(|(key, value)| (words(&key), words(&value))).collect();
        let routes = query.iter().filter(|(key, _)| WORDS.route_parameter.include(key));
        let routed = routes.flat_map(|(_, route)| segments(&route.replace('.', "/"))).collect();
        Self { path: segments(&words(url.path())), query, routed }
    }

    fn parts(&self) -> impl Iterator<Item = &String> {
        self.path.iter().chain(&self.routed).chain(self.query.iter().map(|(key, _)| key))
    }

    fn acts(&self) -> bool {
        let has_key = self.query.iter().any(|(key, _)| is_key(key));
        let has_operand = has_key || self.path.iter().any(|segment| is_identifier(segment));
        // A manual has pages named for what they explain.
        let is_manual = !has_operand && self.path.iter().any(|segment| WORDS.manual.include(segment));
        let in_path = self.path.iter().enumerate().any(|(place, segment)| {
            let follows_noun = self.path[..place].iter().any(|earlier| is_record_noun(earlier));
            let follows_identifier = place > 0 && is_identifier(&self.path[place - 1]);
            let has_object = follows_noun || follows_identifier || has_key;
            let begins_with_verb = segment.split(' ').count() == 2 && WORDS.acting_verb.begin(segment);
            is_command(segment, has_object) || has_key && begins_with_verb
        });
        let is_cart_permalink = self.path.windows(2).any(|pair| WORDS.cart.include(&pair[0]) && pair[1].contains(':'));
        // Only a request that changes something needs a guard against forgery.
        let is_guarded = self.query.iter().any(|(key, _)| key.ends_with("nonce") || key.contains("csrf"));
        // A login page of OpenID Connect has a nonce too.
        let is_guarded = is_guarded && self.query.iter().all(|(key, _)| key != "client id");
        let in_query = self.routed.iter().any(|segment| is_command(segment, true))
            || self.query.iter().any(|(key, _)| is_command(key, false));
        in_path && !is_manual || is_cart_permalink || is_guarded || in_query
    }
}

/// Whether a segment is a verb and at most what it acts on. `/buy` and `/refund` are pages until they have an object.
fn is_command(segment: &str, has_object: bool) -> bool {
    let verbs = WORDS.acting_verb.find_all(segment);
    let page_names = WORDS.acting_verb_or_page.find_all(segment).filter(|_| has_object);
    verbs.chain(page_names).any(|verb| {
        let mut others = segment[..verb.start].split_whitespace().chain(segment[verb.end..].split_whitespace());
        others.all(|word| is_record_noun(word) || WORDS.action_object.include(word))
    })
}

fn is_record_noun(segment: &str) -> bool {
    [&WORDS.cart, &WORDS.order_noun, &WORDS.account_noun].iter().any(|nouns| nouns.include(segment))
}

/// Whether a segment is a number or a token, and not a version or a name with a digit in it.
fn is_identifier(segment: &str) -> bool {
    let digits = segment.matches(|c: char| c.is_ascii_digit()).count();
    digits > 0 && (digits == segment.len() || digits >= 3 || segment.len() >= 16 && !segment.contains(' '))
}

/// Whether a parameter says which thing is meant.
fn is_key(name: &str) -> bool {
    name.rsplit(' ').next().is_some_and(|last| matches!(last, "id" | "token" | "item" | "sku" | "plan" | "key"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        format!("https://kiln.example{path}").parse().unwrap()
    }

    #[test]
    fn an_action_is_known_however_it_is_spelled() {
        for (kind, paths) in [
            (
                Action::Cart,
                "/?add-to-cart=12 /index.php?route=checkout/cart/add /cart/123:1 /basket/add/5/ /addToCart.do",
            ),
            (Action::Order, "/order/confirm?id=7 /orders/7/refund /products/tile?action=buy /plans/pro/subscribe"),
            (Action::Order, "/subscription/cancel?id=7 /placeOrder /cart/%63onfirm /buy?item=7"),
            (Action::Account, "/logout /users/sign_out /account/delete /wp-login.php?action=logout"),
            (Action::Other, "/terms/accept?u=7 /unsubscribe /delete-photo?id=7 /vote?_wpnonce=a1 /wishlist/add/9"),
        ] {
            for path in paths.split(' ') {
                assert_eq!(action(&url(path)), Some(kind), "{path}");
            }
        }
    }

    #[test]
    fn pages_name_no_action() {
        let paths = "/cart /checkout /checkouts/cn/a1b2c3 /buy /refund /refund-policy /cancellation /products/add-on-pack \
            /remove-background /docs/subscriptions/cancel /shop?order=price /accept-payments /products/close-up?variant=12345 \
            /index.php?route=product/product&product_id=5 /2024/returns-policy";
        for path in paths.split(' ') {
            assert_eq!(action(&url(path)), None, "{path}");
        }
    }

    #[test]
    fn one_order_is_told_from_the_page_of_all() {
        for path in ["/orders/7", "/account/8841/terms", "/invoice?id=7", "/view?order_id=12"] {
            assert!(names_a_record(&url(path)), "{path}");
        }
        for path in ["/orders", "/account/register", "/products/7", "/shop?order=price", "/plans/pro"] {
            assert!(!names_a_record(&url(path)), "{path}");
        }
    }
}
