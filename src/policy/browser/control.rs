//! What a control is for, from its name, its markup and its place on the page.

use serde::Deserialize;
use url::Url;

use super::route::Route;
use super::vocabulary::{Phrases, VOCABULARY, words};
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
    /// The markup and text of the dialog, banner or short form that holds it.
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
    /// Says that it buys, which may fill a cart or may place an order.
    Buy,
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
        let is_pressed = self.role == "button" || self.role == "link";
        let page = self.frame.as_ref().map_or(Route::Other, Route::of_address);
        if is_pressed && (VOCABULARY.places_order.are_in(&self.label()) || self.is_marked_as_order()) {
            Purpose::PlaceOrder
        } else if self.answers_consent() {
            Purpose::Consent
        } else if self.personal_fields() > 1 || page >= Route::Checkout {
            self.purpose_in_checkout()
        } else {
            self.purpose_in_shop(page == Route::Cart)
        }
    }

    /// Here a button that cannot be told from the last one is taken for it.
    fn purpose_in_checkout(&self) -> Purpose {
        let known = &*VOCABULARY;
        let label = self.label();
        let says_buy = known.buys.are_in(&label) || known.checkout.are_in(&label);
        if known.continues.are_in(&label) || !["button", "link"].contains(&self.role.as_str()) {
            Purpose::CheckoutStep
        } else if self.role == "button" && says_buy {
            Purpose::PlaceOrder
        } else if self.changes_cart() {
            Purpose::Cart
        } else if self.says(&known.search) {
            Purpose::Search
        } else if self.submits_to.is_some() {
            Purpose::PlaceOrder
        } else {
            Purpose::Unknown
        }
    }

    fn purpose_in_shop(&self, on_cart_page: bool) -> Purpose {
        let known = &*VOCABULARY;
        let label = self.label();
        let in_cart = on_cart_page || known.cart.are_in(&words(&format!("{} {}", self.nearby, self.banner)));
        let goes_on = known.leaves_cart.are_in(&label) || (on_cart_page && known.continues.are_in(&label));
        let submits_to_cart = self.submits_to.as_ref().map(Route::of_address) == Some(Route::Cart);
        let edits_cart = self.says(&known.quantity) || (in_cart && self.says(&known.edits_cart));
        if on_cart_page && self.says_only_that_it_buys() {
            // A checkout may be kept under the cart's address, so its form and its markup prove nothing.
            Purpose::PlaceOrder
        } else if self.says(&known.checkout) || (in_cart && goes_on) {
            Purpose::Checkout
        } else if self.changes_cart() || submits_to_cart || edits_cart {
            Purpose::Cart
        } else if self.role == "button" && known.buys.are_in(&label) && !self.chooses() {
            Purpose::Buy
        } else if self.input_type == "search" || self.says(&known.search) {
            Purpose::Search
        } else if self.chooses() {
            Purpose::Choice
        } else {
            Purpose::Unknown
        }
    }

    /// Whether it is a button whose name speaks of buying, and not of the cart or of going on to checkout.
    fn says_only_that_it_buys(&self) -> bool {
        let known = &*VOCABULARY;
        let label = self.label();
        let is_button = self.role == "button" || (self.role == "link" && self.link.is_none());
        let says_less = [&known.cart, &known.checkout, &known.leaves_cart].iter().any(|it| it.are_in(&label));
        is_button && known.buys.are_in(&label) && !says_less
    }

    fn changes_cart(&self) -> bool {
        let link = self.link.as_ref().and_then(address::action);
        self.says(&VOCABULARY.cart) || self.label() == "add" || link == Some(Action::Cart)
    }

    /// Whether its name or its markup has one of the phrases.
    fn says(&self, phrases: &Phrases) -> bool {
        phrases.are_in(&self.label()) || phrases.are_in(&words(&self.markup))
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
        let label = self.label();
        // A bakery's "Buy cookies" is no consent banner, and nor is a link to them.
        let sells = VOCABULARY.buys.are_in(&label) || VOCABULARY.cart.are_in(&label);
        let name = if self.link.is_some() { "" } else { &self.name };
        let signs = words(&[name, &self.markup, &self.nearby, &self.banner, self.form_path()].join(" "));
        !sells && self.personal_fields() == 0 && VOCABULARY.consent.are_in(&signs)
    }

    fn chooses(&self) -> bool {
        let known = &*VOCABULARY;
        let is_choice = CHOICE_ROLES.contains(&self.role.as_str());
        let in_cart_form = self.default_button.as_ref().is_some_and(|button| button.purpose() == Purpose::Cart);
        let is_region = |field: &Self| field.field_kind() == FieldKind::Region;
        let in_region_form = !self.form_fields.is_empty() && self.form_fields.iter().all(is_region);
        // A button's own words are not enough: "Delete region" chooses nothing.
        let name = if is_choice || self.role == "field" { &self.name } else { "" };
        let signs = words(&[name, &self.markup, &self.autocomplete, &self.nearby, self.form_path()].join(" "));
        (is_choice && in_cart_form)
            || (in_region_form && self.submits_to.is_some())
            || known.variant.are_in(&signs)
            || known.region.are_in(&signs)
            || known.region_prompt.are_in(&words(&self.banner))
    }

    fn form_path(&self) -> &str {
        self.submits_to.as_ref().map_or("", Url::path)
    }

    fn personal_fields(&self) -> usize {
        self.form_fields.iter().filter(|field| field.field_kind() == FieldKind::Personal).count()
    }

    /// Its type and `autocomplete` are believed first, then its label, and then its markup.
    fn field_kind(&self) -> FieldKind {
        let known = &*VOCABULARY;
        let label = self.label();
        let autocomplete = words(&self.autocomplete);
        let markup = words(&self.markup);
        // Shops also ask for a postcode or a quantity in a telephone field, to get a numeric keypad.
        let is_telephone = self.input_type == "tel" && !known.region.are_in(&label) && !self.says(&known.quantity);
        if is_telephone || ["password", "email"].contains(&self.input_type.as_str()) {
            FieldKind::Personal
        } else if known.region.are_in(&autocomplete) || autocomplete.contains("address level") {
            FieldKind::Region
        } else if known.personal.are_in(&autocomplete) || known.personal.are_in(&label) {
            FieldKind::Personal
        } else if known.region.are_in(&label) {
            FieldKind::Region
        } else if self.input_type == "search" || self.says(&known.search) || self.says(&known.quantity) {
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
pub(super) mod tests;
