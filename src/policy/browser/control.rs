//! What a control is for, from its name, its markup and its place on the page.

use serde::Deserialize;
use url::Url;

use super::route::Route;
use super::vocabulary::{VOCABULARY, words};
use crate::facts::address::{self, Action};

/// A longer name is a sentence or a product's card, and not a label that says what a control does.
const LONGEST_LABEL: usize = 80;
const CHOICE_ROLES: [&str; 5] = ["select", "radio", "option", "combobox", "slider"];

/// What the page shows about a control that is about to be worked.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControlFacts {
    /// Such as `link`, `button`, `field` or `select`.
    pub role: String,
    /// Its visible text, label or placeholder.
    pub name: String,
    /// Its tag, id, classes, field name and the names of its data attributes.
    pub markup: String,
    /// An input's `type`.
    pub input_type: String,
    /// An input's `autocomplete`.
    pub autocomplete: String,
    /// The markup and legends of the few elements nearest around it, within its form.
    pub nearby: String,
    /// The markup and text of the dialog or banner that holds it.
    pub banner: String,
    /// The address of its frame.
    pub frame: Option<Url>,
    /// Where it leads, if it is a link to a page.
    pub link: Option<Url>,
    /// Where it sends its form, if it is a submit button.
    pub submits_to: Option<Url>,
    /// The visible fields of its form.
    pub form_fields: Vec<ControlFacts>,
    /// The markup of the frames and custom elements that its form shows.
    pub form_widgets: String,
    /// The button that Enter would press.
    pub default_button: Option<Box<ControlFacts>>,
}

/// What working a control is known to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Answers a consent banner.
    Consent,
    /// Chooses a region or a variant.
    Choice,
    /// Changes the cart.
    Cart,
    /// Goes on to checkout.
    Checkout,
    /// Fills in a checkout, or goes on to its next step.
    CheckoutStep,
    /// Places the order.
    PlaceOrder,
    /// Searches the site.
    Search,
    /// Calls one of the page's tools that the site marks as read-only.
    Lookup,
    /// None of these.
    Unknown,
}

/// What a field asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FieldKind {
    /// A search or a quantity.
    Impersonal,
    /// A postcode, a city or a region.
    Region,
    /// Identity, an address, credentials or payment.
    Personal,
    Unknown,
}

impl Purpose {
    /// Whether `--allow cart` lets such a control write.
    pub(super) fn is_before_checkout(self) -> bool {
        matches!(self, Self::Consent | Self::Choice | Self::Cart | Self::Checkout)
    }
}

impl ControlFacts {
    /// Whether it is part of a CAPTCHA, or sends a form that one guards. Many solve themselves when the form is sent.
    pub(super) fn works_a_captcha(&self) -> bool {
        let captcha = &VOCABULARY.captcha;
        let frame = self.frame.as_ref().map(|url| format!("{} {}", url.host_str().unwrap_or_default(), url.path()));
        let own = [&self.markup, &self.nearby, &frame.unwrap_or_default()].map(|text| words(text));
        let is_part = own.iter().any(|text| captcha.are_in(text)) || captcha.are_in(&self.label());
        let sends_form = self.submits_to.is_some() && !self.purpose().is_before_checkout();
        let form_has_one =
            captcha.are_in(&words(&self.form_widgets)) || self.form_fields.iter().any(Self::works_a_captcha);
        (is_part && self.link.is_none()) || (sends_form && form_has_one)
    }

    pub(super) fn purpose(&self) -> Purpose {
        let known = &*VOCABULARY;
        let label = self.label();
        let markup = words(&self.markup);
        let says = |phrases: &super::vocabulary::Phrases| phrases.are_in(&label) || phrases.are_in(&markup);
        let page = self.frame.as_ref().map_or(Route::Other, Route::of_address);
        let target = self.submits_to.as_ref().map(Route::of_address);
        let is_button = self.role == "button";
        let personal_fields = self.personal_fields();
        let in_checkout = personal_fields > 1 || page >= Route::Checkout;
        let in_cart = page == Route::Cart || known.cart.are_in(&words(&format!("{} {}", self.nearby, self.banner)));
        let says_buy = known.buys.are_in(&label) || known.checkout.are_in(&label);
        let continues = known.continues.are_in(&label);

        if (is_button || self.role == "link") && (known.places_order.are_in(&label) || self.is_marked_as_order()) {
            Purpose::PlaceOrder
        } else if personal_fields == 0 && self.answers_consent() {
            Purpose::Consent
        } else if in_checkout && is_button && says_buy && !continues {
            Purpose::PlaceOrder
        } else if in_checkout && (continues || !(is_button || self.role == "link")) {
            Purpose::CheckoutStep
        } else if says(&known.checkout) && !in_checkout {
            Purpose::Checkout
        } else if says(&known.cart) || self.link.as_ref().and_then(address::action) == Some(Action::Cart) {
            Purpose::Cart
        } else if in_checkout {
            Purpose::Unknown
        } else if page == Route::Cart && (says_buy || continues) {
            Purpose::Checkout
        } else if target == Some(Route::Cart) || says(&known.quantity) || (in_cart && says(&known.edits_cart)) {
            Purpose::Cart
        } else if self.input_type == "search" || says(&known.search) {
            Purpose::Search
        } else if self.chooses() {
            Purpose::Choice
        } else {
            Purpose::Unknown
        }
    }

    /// Whether what goes into this field would be identity, an address, credentials or payment.
    pub(super) fn takes_personal_data(&self) -> bool {
        match self.field_kind() {
            FieldKind::Personal => true,
            FieldKind::Impersonal => false,
            // A choice among the page's own options says nothing of who is buying.
            _ if CHOICE_ROLES.contains(&self.role.as_str()) && self.input_type != "text" => false,
            FieldKind::Region | FieldKind::Unknown => self.personal_fields() > 0,
        }
    }

    fn label(&self) -> String {
        if self.name.chars().count() <= LONGEST_LABEL { words(&self.name) } else { String::new() }
    }

    fn is_marked_as_order(&self) -> bool {
        let markup = format!(" {} ", words(&self.markup));
        [" place order ", " submit order ", " confirm order "].iter().any(|mark| markup.contains(mark))
    }

    fn answers_consent(&self) -> bool {
        let action = self.submits_to.as_ref().map_or("", Url::path);
        let signs = [self.name.as_str(), &self.markup, &self.nearby, &self.banner, action];
        let label = self.label();
        // A bakery's "Buy cookies" is no consent banner.
        let sells = VOCABULARY.buys.are_in(&label) || VOCABULARY.cart.are_in(&label);
        !sells && signs.iter().any(|text| VOCABULARY.consent.are_in(&words(text)))
    }

    fn chooses(&self) -> bool {
        let known = &*VOCABULARY;
        let is_choice = CHOICE_ROLES.contains(&self.role.as_str());
        let in_cart_form = self.default_button.as_ref().is_some_and(|button| button.purpose() == Purpose::Cart);
        // A button's own words are not enough: "Delete region" chooses nothing.
        let label = if is_choice || self.role == "field" { &self.name } else { "" };
        let action = self.submits_to.as_ref().map_or("", Url::path);
        let signs = words(&format!("{label} {} {} {} {action}", self.markup, self.autocomplete, self.nearby));
        (is_choice && in_cart_form) || known.variant.are_in(&signs) || known.region.are_in(&signs)
    }

    fn personal_fields(&self) -> usize {
        self.form_fields.iter().filter(|field| field.field_kind() == FieldKind::Personal).count()
    }

    fn field_kind(&self) -> FieldKind {
        let known = &*VOCABULARY;
        let label = self.label();
        let autocomplete = words(&self.autocomplete);
        let markup = words(&self.markup);
        let is_named = |phrases: &super::vocabulary::Phrases| phrases.are_in(&label) || phrases.are_in(&markup);
        if ["password", "email", "tel"].contains(&self.input_type.as_str()) && !is_named(&known.quantity) {
            // Shops ask for a postcode in a telephone field, to get a numeric keypad.
            return if known.region.are_in(&label) { FieldKind::Region } else { FieldKind::Personal };
        }
        if known.region.are_in(&label) || known.region.are_in(&autocomplete) || autocomplete.contains("address level") {
            FieldKind::Region
        } else if known.personal.are_in(&autocomplete) || known.personal.are_in(&label) {
            FieldKind::Personal
        } else if self.input_type == "search" || is_named(&known.search) || is_named(&known.quantity) {
            FieldKind::Impersonal
        } else if known.region.are_in(&markup) {
            FieldKind::Region
        } else if known.personal.are_in(&markup) {
            FieldKind::Personal
        } else {
            FieldKind::Unknown
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn url(path: &str) -> Url {
        Url::parse("https://shop.example").unwrap().join(path).unwrap()
    }

    pub fn control(role: &str, name: &str, page: &str) -> ControlFacts {
        ControlFacts { role: role.into(), name: name.into(), frame: Some(url(page)), ..ControlFacts::default() }
    }

    fn button(name: &str) -> ControlFacts {
        control("button", name, "/product/rope")
    }

    fn with_fields(control: ControlFacts, names: &[&str]) -> ControlFacts {
        ControlFacts { form_fields: names.iter().map(|name| self::control("field", name, "/")).collect(), ..control }
    }

    #[test]
    fn a_control_is_known_by_its_name_in_many_languages() {
        for name in ["Add to basket", "In den Warenkorb", "Ajouter au panier", "Dodaj do koszyka", "カートに入れる"]
        {
            assert_eq!(button(name).purpose(), Purpose::Cart, "{name}");
        }
        for name in ["Place order", "Pay £17.00", "Zahlungspflichtig bestellen", "Realizar el pedido", "注文を確定する"]
        {
            assert_eq!(button(name).purpose(), Purpose::PlaceOrder, "{name}");
        }
        for name in
            ["Buy now", "Subscribe", "Add to wishlist", "Canvas bag", "Pay monthly", "Delete region", "Buy cookies"]
        {
            assert_eq!(button(name).purpose(), Purpose::Unknown, "{name}");
        }
    }

    #[test]
    fn a_control_in_any_other_language_is_known_by_its_markup_or_its_form() {
        let by_class = ControlFacts { markup: "button single_add_to_cart_button".into(), ..button("Lisa korvi") };
        let by_form = ControlFacts { submits_to: Some(url("/cart/add")), ..button("Lisa korvi") };
        let last = ControlFacts { markup: "button place_order".into(), ..button("Esita tellimus") };
        let banner = ControlFacts { banner: "div cookie-notice".into(), ..button("Nõustun") };
        let size = ControlFacts { default_button: Some(by_form.clone().into()), ..control("radio", "XL", "/") };
        assert_eq!(by_class.purpose(), Purpose::Cart);
        assert_eq!(by_form.purpose(), Purpose::Cart);
        assert_eq!(last.purpose(), Purpose::PlaceOrder);
        assert_eq!(banner.purpose(), Purpose::Consent);
        assert_eq!(size.purpose(), Purpose::Choice);
    }

    #[test]
    fn one_word_leaves_a_cart_and_finishes_a_checkout() {
        assert_eq!(control("button", "Commander", "/panier").purpose(), Purpose::Checkout);
        assert_eq!(control("button", "Commander", "/commande").purpose(), Purpose::PlaceOrder);
        let one_page = with_fields(control("button", "Checkout", "/cart"), &["Email", "Street address"]);
        assert_eq!(one_page.purpose(), Purpose::PlaceOrder);
        assert_eq!(control("button", "Continue to payment", "/checkout").purpose(), Purpose::CheckoutStep);
    }

    #[test]
    fn a_postcode_is_personal_only_beside_other_details() {
        let postcode = control("field", "Post/Zip-code", "/");
        assert!(!with_fields(postcode.clone(), &["Country", "City"]).takes_personal_data());
        assert!(with_fields(postcode, &["First name"]).takes_personal_data());
        assert!(with_fields(control("field", "Eesnimi", "/"), &["E-mail"]).takes_personal_data());
        assert!(!with_fields(control("field", "Search", "/"), &["E-mail"]).takes_personal_data());
        for name in ["Name", "Card number", "Vorname", "Mot de passe", "My email address is"] {
            assert!(control("field", name, "/").takes_personal_data(), "{name}");
        }
    }

    #[test]
    fn a_captcha_is_known_by_its_widget_its_frame_or_its_words() {
        let submit = ControlFacts { submits_to: Some(url("/signup")), ..button("Sign up") };
        for facts in [
            control("checkbox", "I'm not a robot", "/"),
            control("checkbox", "", "https://www.google.com/recaptcha/api2/anchor"),
            ControlFacts { nearby: "altcha-widget".into(), ..control("checkbox", "Ma pole robot", "/") },
            ControlFacts { form_widgets: "div cf-turnstile".into(), ..submit.clone() },
        ] {
            assert!(facts.works_a_captcha(), "{facts:?}");
        }
        assert!(!submit.works_a_captcha());
    }
}
