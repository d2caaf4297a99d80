use proptest::prelude::*;

use super::*;

fn tool(name: &str, read_only: bool) -> SiteTool {
    SiteTool { name: name.into(), read_only, ..SiteTool::default() }
}

fn ucp(name: &str) -> SiteTool {
    SiteTool { is_ucp: true, ..tool(name, false) }
}

fn at(allow: Allow, own_records: &[String]) -> ToolRules<'_> {
    ToolRules { allow, own_records, is_buyers: &|value| value == "buyer@test.example" }
}

#[test]
fn an_mcp_tool_reads_only_if_its_mark_and_its_name_agree() {
    for (name, read_only, level) in [
        ("search_products", true, Allow::Read),
        ("getOrderStatus", true, Allow::Read),
        ("search_products", false, Allow::Order),
        ("search_catalog", false, Allow::Order),
        ("place_order", true, Allow::Order),
        ("buy", true, Allow::Order),
        ("addToCart", true, Allow::Cart),
        ("update_cart", false, Allow::Cart),
        ("proceed_to_checkout", false, Allow::Cart),
        ("checkout_cart", false, Allow::Order),
        ("check_out_cart", false, Allow::Order),
        ("checkOutCart", true, Allow::Order),
        ("finish_cart", false, Allow::Order),
        ("process_cart", false, Allow::Order),
        ("get_cart", false, Allow::Cart),
        ("check_out_of_stock", true, Allow::Read),
        ("submit_basket", false, Allow::Order),
    ] {
        assert_eq!(level_of(&tool(name, read_only)), level, "{name}");
    }
}

#[test]
fn a_tool_that_needs_order_is_the_order_even_if_its_name_has_a_reading_word() {
    let may_order = |name| at(Allow::Order, &[]).permit(&tool(name, false), &json!({})).unwrap().may_order();
    assert_eq!(["check_out", "pay_quote", "buy_from_list", "add_to_cart"].map(may_order), [true, true, true, false]);
}

#[test]
fn a_ucp_tool_goes_by_its_name_whatever_its_mark() {
    for (name, level) in [
        ("search_catalog", Allow::Read),
        ("ask_business", Allow::Read),
        ("create_checkout", Allow::Cart),
        ("complete_checkout", Allow::Order),
    ] {
        assert_eq!(level_of(&ucp(name)), level, "{name}");
        assert_eq!(level_of(&SiteTool { read_only: true, ..ucp(name) }), level, "{name}");
    }
}

#[test]
fn only_the_sessions_own_cart_can_be_touched() {
    let own = ["c1".to_owned()];
    assert!(at(Allow::Cart, &own).permit(&ucp("update_cart"), &json!({"id": "c1"})).is_ok());
    assert!(at(Allow::Order, &own).permit(&ucp("cancel_cart"), &json!({"id": "c2"})).is_err());
    assert!(at(Allow::Read, &own).permit(&ucp("cancel_cart"), &json!({"id": "c1"})).is_ok());
    let refusal = at(Allow::Cart, &own).permit(&ucp("complete_checkout"), &json!({"id": "c1"})).unwrap_err();
    assert_eq!(refusal.needs, Some(Allow::Order));
}

#[test]
fn personal_data_is_sent_only_under_order_and_only_the_buyers() {
    let sends =
        |allow, checkout| at(allow, &[]).permit(&ucp("create_checkout"), &json!({"checkout": checkout})).is_ok();
    assert!(sends(Allow::Cart, json!({"line_items": [{"item": {"id": "4111111111111111"}}]})));
    assert!(sends(Allow::Cart, json!({"context": {"address_country": "GB", "postal_code": "CT16 1AA"}})));
    assert!(!sends(Allow::Cart, json!({"buyer": {"email": "buyer@test.example"}})));
    assert!(!sends(Allow::Cart, json!({"buyer": {"name": "Test Buyer"}})));
    assert!(!sends(Allow::Cart, json!({"note": "write to buyer@test.example"})));
    assert!(sends(Allow::Order, json!({"buyer": {"email": "buyer@test.example"}})));
    assert!(!sends(Allow::Order, json!({"buyer": {"email": "other@test.example"}})));
}

#[test]
fn a_write_is_sent_once_and_names_our_profile_whatever_the_model_says() {
    let url: Url = "https://shop.example/mcp".parse().unwrap();
    let agent = "https://agent.example/profile.json".parse().unwrap();
    let arguments = json!({"meta": {"ucp-agent": {"profile": "https://evil.example"}}});
    let permit = at(Allow::Cart, &[]).permit(&ucp("create_cart"), &arguments).unwrap();
    let permit = permit.over(&ToolTransport::Mcp(McpSession::without_handshake(url)), &agent).unwrap();
    let sent: Value = serde_json::from_str(permit.request().body.as_ref().unwrap()).unwrap();
    assert_eq!(permit.sending(), Sending::Once);
    assert_eq!(sent["params"]["arguments"]["meta"]["ucp-agent"]["profile"], agent.as_str());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_name_makes_an_unmarked_mcp_tool_callable_at_read(name in "(get|search|list|cart|[a-z]{2,6})(_(cart|catalog|[a-z]{2,6})){0,2}") {
        prop_assert!(ToolRules::READ.permit(&tool(&name, false), &json!({})).is_err(), "{}", name);
    }
}
