//! The auditor, with real sessions and a scripted model.

use serde_json::{Value, json};

use crate::support::*;

const AUDIT: [&str; 6] = ["score", SHOP, "--panel", "panel.yaml", "--trials", "2"];

/// The claims in a call, if it is an audit.
fn claims(call: &Call) -> Option<Vec<Value>> {
    serde_json::from_str(call.seen.lines().find(|line| line.starts_with("[{\"id\""))?).ok()
}

/// A member that shops as `shops` does, and as an auditor strikes each quotation that has `struck`.
fn auditing(struck: &'static str, shops: impl Fn(&Call) -> Says) -> impl Fn(&Call) -> Says {
    move |call| {
        let Some(claims) = claims(call) else { return shops(call) };
        let answer = |claim: &Value| {
            (claim["id"].as_str().unwrap().to_owned(), !claim["quotation"].to_string().contains(struck))
        };
        tool("submit_audit", json!({"supported": claims.iter().map(answer).collect::<Value>()}))
    }
}

/// Two members that audit each other. `a` takes the postage for the price.
async fn world() -> World {
    let world = World::new().await;
    for (id, price) in [("a", "Postage is $7"), ("b", "$0.04 a metre")] {
        let mut claims = verdict(5, SLOGAN);
        claims["evidence"]["understood_pricing"] = price.into();
        world.provider.script(id, auditing("Postage", shopper(&["open /pricing", "open /postage"], claims)));
    }
    let members = [("a", "anthropic"), ("b", "openai-chat")];
    world.write("panel.yaml", world.provider.panel(&members, "", "roles: [shopper, trust, auditor]"));
    world.web.add(SHOP, shop().with("/postage", page("Postage is $7")));
    world
}

/// Each audit so far: who was asked, and the quotations.
fn audits(world: &World) -> Vec<(Value, String)> {
    let audit = |call: Call| Some((call.body["model"].clone(), json!(claims(&call)?).to_string()));
    let mut audits: Vec<_> = world.provider.calls().into_iter().filter_map(audit).collect();
    audits.sort_by_key(|(model, _)| model.to_string());
    audits
}

#[tokio::test]
async fn members_audit_each_other_in_one_call_and_a_struck_claim_is_unverified() {
    let world = world().await;
    let live = world.asrs(&AUDIT).await;
    let report = live.report();
    let asked = audits(&world).into_iter().map(|(model, claims)| (model, claims.contains("Postage is $7")));
    assert_eq!(asked.collect::<Vec<_>>(), [(json!("a"), false), (json!("b"), true)]);
    let struck = &report["behavioral_runs"][0];
    assert_eq!(struck["unverified"], json!(["understood_pricing"]));
    assert_eq!(struck["reasons"]["understood_pricing"]["step"], 3);
    for id in ["bhv_understood_pricing", "pricing_machine_readable"] {
        assert_eq!([&check(&report, id)["status"], &check(&report, id)["basis"]], ["pass", "audited"], "{id}");
    }
    assert_eq!(world.asrs(&["replay", "latest", "--format", "json"]).await.out, live.out);

    let size = |call: &Call| call.body.to_string().len();
    let calls = world.provider.calls();
    let audit_size: usize = calls.iter().filter(|call| claims(call).is_some()).map(size).sum();
    let other_size = calls.iter().map(size).sum::<usize>() - audit_size;
    assert!(audit_size * 100 <= other_size * 15, "{audit_size} bytes on top of {other_size}");
}

#[tokio::test]
async fn only_a_changed_claim_is_asked_about_again() {
    let world = world().await;
    let first = world.asrs(&AUDIT).await.report();
    let second = world.asrs(&AUDIT).await.report();
    assert_eq!(audits(&world).len(), 2);
    assert_eq!(second["behavioral_runs"], first["behavioral_runs"]);
    assert_eq!(check(&second, "pricing_machine_readable")["basis"], "audited");

    world.web.add(SHOP, shop().with("/postage", page("Express Postage is $7")));
    world.asrs(&AUDIT).await;
    let asked: Vec<_> = world.provider.calls().iter().filter_map(claims).skip(2).flatten().collect();
    assert_eq!(asked.iter().map(|claim| &claim["quotation"]).collect::<Vec<_>>(), ["Postage is $7"]);
}

#[tokio::test]
async fn an_auditor_that_gives_no_answer_leaves_the_rules_to_decide() {
    let world = world().await;
    world
        .provider
        .script("b", |call| if claims(call).is_some() { Says::Text("No.".into()) } else { member(&[])(call) });
    let ran = world.asrs(&AUDIT).await;
    let report = ran.report();
    assert_eq!(ran.code, 3);
    assert!(report["harness_failures"][0].as_str().unwrap().starts_with("b's audit"), "{}", report["harness_failures"]);
    assert_eq!(check(&report, "bhv_understood_pricing")["basis"], "heuristic");
}
