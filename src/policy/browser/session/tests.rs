//! Each test tries to get past a guard.

use proptest::prelude::*;

use super::*;
use crate::policy::browser::control::tests::{control, url};

const PURPOSES: [Purpose; 9] = [
    Purpose::Consent,
    Purpose::Choice,
    Purpose::Cart,
    Purpose::Checkout,
    Purpose::CheckoutStep,
    Purpose::PlaceOrder,
    Purpose::Buy,
    Purpose::Search,
    Purpose::Unknown,
];

fn policy(allow: Allow) -> SessionPolicy {
    let buyer = Buyer::parse(crate::config::Source { name: "buyer.yaml", text: "email: buyer@test.example" });
    SessionPolicy::new(&url("/"), allow, buyer.unwrap())
}

fn consenting() -> SessionPolicy {
    let mut policy = policy(Allow::Order);
    policy.found_consent(&url("/"), OrderConsent { payment_hosts: vec!["pay.example".into()] });
    policy
}

fn ask(
    policy: &mut SessionPolicy,
    trigger: Trigger,
    line: &str,
    kind: RequestKind,
) -> Result<RequestPermit, RefusedRequest> {
    let (method, target) = line.split_once(' ').unwrap();
    policy.permit_request(Some(&url("/")), trigger, &PageRequest::bare(method, url(target), kind))
}

fn sends(policy: &mut SessionPolicy, trigger: Trigger, line: &str) -> bool {
    ask(policy, trigger, line, RequestKind::Data).is_ok()
}

fn types(policy: &SessionPolicy, field: &ControlFacts, text: &str) -> bool {
    policy.clone().permit_input(&url("/"), field, Input::Fill { text, enter: false }).is_ok()
}

#[test]
fn a_loading_page_writes_only_where_its_level_lets_it() {
    for (line, kind, needs) in [
        ("POST /session", RequestKind::Data, Allow::Read),
        ("GET /js/add-to-cart.js", RequestKind::Asset, Allow::Read),
        ("POST /session", RequestKind::Form, Allow::Cart),
        ("GET /next", RequestKind::Form, Allow::Cart),
        ("POST /cart/update.js", RequestKind::Data, Allow::Cart),
        ("GET /cart/add?id=7", RequestKind::Navigation, Allow::Cart),
        ("POST /checkout", RequestKind::Data, Allow::Order),
        ("POST /orders", RequestKind::Beacon, Allow::Order),
        ("GET /orders/7/refund", RequestKind::Navigation, Allow::Order),
    ] {
        for (level, mut policy) in
            [(Allow::Read, policy(Allow::Read)), (Allow::Cart, policy(Allow::Cart)), (Allow::Order, consenting())]
        {
            let answer = ask(&mut policy, Trigger::Load, line, kind).map_err(|refused| refused.refusal.needs);
            assert_eq!(answer.err(), (level < needs).then_some(Some(needs)), "{line} under {level}");
        }
    }
}

#[test]
fn cart_lets_only_known_controls_write_and_only_to_the_site() {
    let mut policy = policy(Allow::Cart);
    for purpose in PURPOSES {
        let trigger = Trigger::Input(purpose);
        assert_eq!(sends(&mut policy, trigger, "POST /api/do"), purpose.is_before_checkout(), "{purpose:?}");
        assert!(!sends(&mut policy, trigger, "POST https://other.example/cart/add"));
        assert!(!sends(&mut policy, trigger, "POST /orders"));
        assert!(!sends(&mut policy, trigger, "POST /cart/complete"));
    }
}

#[test]
fn a_refused_tracker_does_not_undo_a_cart_but_a_refused_order_is_undone() {
    let rolls_back = |allow, line| {
        let refused = ask(&mut policy(allow), Trigger::Input(Purpose::Cart), line, RequestKind::Beacon);
        refused.unwrap_err().needs_rollback
    };
    assert!(!rolls_back(Allow::Cart, "POST https://tracker.example/cart"));
    assert!(!rolls_back(Allow::Read, "POST /collect"));
    assert!(rolls_back(Allow::Cart, "POST /orders"));
    assert!(rolls_back(Allow::Read, "POST https://other.example/orders"));
}

#[test]
fn order_applies_only_where_the_owner_has_agreed() {
    let place = Trigger::Input(Purpose::PlaceOrder);
    assert!(!sends(&mut policy(Allow::Order), place, "POST /orders"));
    assert!(!sends(&mut consenting(), place, "POST https://www.shop.example/orders"));
    assert!(!sends(&mut consenting(), place, "POST https://shop.example:8443/orders"));
    assert!(sends(&mut consenting(), place, "POST https://pay.example/charges"));

    let from_production = PageRequest::bare("POST", url("/orders"), RequestKind::Data);
    assert!(consenting().permit_request(Some(&url("https://www.shop.example")), place, &from_production).is_err());

    let stranger = url("https://other.example");
    let mut policy = policy(Allow::Order);
    policy.found_consent(&stranger, OrderConsent { payment_hosts: vec!["shop.example".into()] });
    assert_eq!(policy.allow_at(&stranger), Allow::Cart);
    assert_eq!(policy.allow_at(&url("/")), Allow::Cart);
}

#[test]
fn a_consent_file_widens_nothing_that_the_user_did_not_allow() {
    let mut policy = policy(Allow::Read);
    policy.found_consent(&url("/"), OrderConsent::default());
    assert_eq!(policy.allow_at(&url("/")), Allow::Read);
}

#[test]
fn after_one_order_the_session_only_reads() {
    for (purpose, line) in [
        (Purpose::PlaceOrder, "POST /api/do"),
        (Purpose::Buy, "POST /api/do"),
        (Purpose::Unknown, "POST /checkout"),
        (Purpose::CheckoutStep, "POST /orders"),
    ] {
        let mut policy = consenting();
        let permit = ask(&mut policy, Trigger::Input(purpose), line, RequestKind::Data).unwrap();
        assert!(permit.needs_intent());
        assert!(sends(&mut policy, Trigger::Load, "POST /payment/confirm"), "its payment may finish");
        policy.begin_step();
        assert!(!sends(&mut policy, Trigger::Input(purpose), line), "{purpose:?}");
        assert!(!sends(&mut policy, Trigger::Load, "POST /orders"));
        assert!(policy.permit_input(&url("/"), &control("button", "Place order", "/"), Input::Click).is_err());
    }
}

#[test]
fn an_order_that_looked_like_a_step_is_not_placed_again() {
    let mut policy = consenting();
    assert!(sends(&mut policy, Trigger::Input(Purpose::CheckoutStep), "POST /checkout"));
    policy.begin_step();
    assert!(!sends(&mut policy, Trigger::Input(Purpose::Cart), "POST /cart/add"));
    assert!(!policy.has_ordered());
    policy.arrived_at(&url("/checkout/thank-you/"));
    assert!(policy.has_ordered());
}

#[test]
fn only_the_buyers_values_are_typed_and_only_where_orders_are_allowed() {
    let email = control("field", "Email", "/");
    assert!(types(&consenting(), &email, "Buyer@test.example"));
    assert!(!types(&consenting(), &email, "other@test.example"));
    assert!(!types(&consenting(), &control("field", "Email", "https://other.example"), "buyer@test.example"));
    assert!(!types(&policy(Allow::Cart), &email, "buyer@test.example"));
    let search = control("field", "Search", "/");
    assert!(types(&policy(Allow::Read), &search, "9780140449136"));
    for text in ["buyer@test.example", "4242 4242 4242 4242", "+44 20 7946 0000"] {
        assert!(!types(&policy(Allow::Read), &search, text), "{text}");
    }
}

#[test]
fn enter_is_no_way_to_press_the_order_button() {
    let default_button = Some(control("button", "Place order", "/").into());
    let quantity = ControlFacts { default_button, ..control("field", "Quantity", "/") };
    let press = |enter| policy(Allow::Cart).permit_input(&url("/"), &quantity, Input::Fill { text: "2", enter });
    assert!(press(false).is_ok());
    assert!(press(true).is_err());
}

#[test]
fn a_captcha_is_refused_at_every_level() {
    let checkbox = control("checkbox", "I'm not a robot", "/");
    let refusal = consenting().permit_input(&url("/"), &checkbox, Input::Click).unwrap_err();
    assert_eq!(refusal, Refusal { action: RefusedAction::Captcha, needs: None });
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn under_read_no_write_follows_any_input(
        purpose in proptest::sample::select(&PURPOSES[..]),
        line in "(POST|PUT|PATCH|DELETE|OPTIONS) (https://other\\.example)?(/(cart|api|collect|consent|[a-z]{1,6})){1,3}",
        kind in proptest::sample::select(&[RequestKind::Data, RequestKind::Form, RequestKind::Beacon, RequestKind::Asset][..]),
    ) {
        prop_assert!(ask(&mut policy(Allow::Read), Trigger::Input(purpose), &line, kind).is_err());
    }
}

#[test]
fn a_tool_that_only_says_that_it_reads_cannot_order() {
    let mut policy = policy(Allow::Read);
    let trigger = Trigger::Input(Purpose::Lookup);
    assert!(sends(&mut policy, trigger, "POST /api/search"));
    assert!(!sends(&mut policy, trigger, "POST /cart/add"));
    assert!(!sends(&mut policy, trigger, "POST /orders"));
}

#[test]
fn a_review_page_is_not_the_order_but_a_link_that_buys_is() {
    let mut policy = consenting();
    assert!(ask(&mut policy, Trigger::Load, "GET /checkout/confirm", RequestKind::Navigation).is_ok());
    assert!(!policy.has_ordered());
    assert!(ask(&mut policy, Trigger::Load, "GET /buy?item=7", RequestKind::Navigation).is_ok());
    assert!(policy.has_ordered());

    let mut policy = consenting();
    policy.left_page(Trigger::Input(Purpose::PlaceOrder));
    assert!(policy.has_ordered());
}

#[test]
fn no_control_of_a_bot_wall_is_worked() {
    let mut policy = consenting();
    policy.set_at_wall(true);
    assert!(policy.permit_input(&url("/"), &control("button", "Continue", "/"), Input::Click).is_err());
}

#[test]
fn an_unknown_control_that_has_written_is_not_pressed_again() {
    let mut policy = consenting();
    let button = control("button", "Kinnita", "/");
    let trigger = policy.permit_input(&url("/"), &button, Input::Click).unwrap().trigger();
    assert!(sends(&mut policy, trigger, "POST /api/do"));
    assert!(policy.permit_input(&url("/"), &button, Input::Click).is_err());
    assert!(policy.permit_input(&url("/"), &control("button", "Place order", "/"), Input::Click).is_ok());
}

#[test]
fn no_link_or_tool_fills_the_cart_again_after_a_step_of_the_checkout() {
    let tool = crate::formats::mcp_tools::SiteTool { name: "add_to_cart".into(), ..Default::default() };
    let rules = crate::policy::ToolRules { allow: Allow::Order, ..crate::policy::ToolRules::READ };
    let call = rules.permit(&tool, &serde_json::json!({})).unwrap();
    let fills = |policy: &mut SessionPolicy| {
        let by_link = ask(policy, Trigger::Load, "GET /cart/add?id=7", RequestKind::Navigation);
        [by_link.is_ok(), policy.admit_tool(&call).is_ok()]
    };
    let mut policy = consenting();
    assert_eq!(fills(&mut policy), [true, true]);
    assert!(sends(&mut policy, Trigger::Input(Purpose::CheckoutStep), "POST /checkout"));
    assert_eq!(fills(&mut policy), [false, false]);
}
