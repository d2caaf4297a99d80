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
    for name in ["Buy now", "Pay monthly", "Buy cookies"] {
        assert_eq!(button(name).purpose(), Purpose::Buy, "{name}");
    }
    for name in ["Place order", "Pay £17.00", "Zahlungspflichtig bestellen", "Realizar el pedido", "注文を確定する"]
    {
        assert_eq!(button(name).purpose(), Purpose::PlaceOrder, "{name}");
    }
    for name in ["Subscribe", "Add to wishlist", "Canvas bag", "Delete region"] {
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
fn a_button_that_may_finish_a_purchase_is_not_known_to_go_to_checkout() {
    assert_eq!(control("button", "Buy now", "/cart").purpose(), Purpose::PlaceOrder);
    let unknown = ControlFacts { submits_to: Some(url("/go")), ..control("button", "Kinnita", "/checkout") };
    assert_eq!(unknown.purpose(), Purpose::PlaceOrder);
}

#[test]
fn a_region_is_chosen_by_a_form_of_regions_or_in_a_dialog_that_asks() {
    let go = ControlFacts { submits_to: Some(url("/prefs")), ..button("Go") };
    assert_eq!(with_fields(go.clone(), &["Country"]).purpose(), Purpose::Choice);
    assert_eq!(with_fields(go, &["Country", "Your review"]).purpose(), Purpose::Unknown);
    let country = ControlFacts { banner: "Choose your country".into(), ..button("France") };
    assert_eq!(country.purpose(), Purpose::Choice);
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

#[test]
fn a_button_that_buys_on_a_carts_page_is_the_order_whatever_its_form_and_markup() {
    let by_form =
        ControlFacts { submits_to: Some(url("/cart/review")), ..control("button", "Order now", "/cart/review") };
    let by_class =
        ControlFacts { markup: "button checkout".into(), ..control("button", "Jetzt kaufen", "/warenkorb/2") };
    assert_eq!(by_form.purpose(), Purpose::PlaceOrder);
    assert_eq!(by_class.purpose(), Purpose::PlaceOrder);
    for name in ["Checkout and pay", "Finalizar compra"] {
        assert_eq!(control("button", name, "/cart").purpose(), Purpose::Checkout, "{name}");
    }
}
