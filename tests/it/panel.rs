//! Members of each kind, verdicts, attribution and the trust panel, in a real Chromium.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn each_api_shops_votes_and_is_priced() {
    let world = World::new().await;
    let members = [("a", "anthropic"), ("b", "openai-responses"), ("c", "openai-chat")];
    members
        .iter()
        .for_each(|(id, _)| world.provider.script(id, shopper(&["click pricing"], verdict(5, "$0.04 a metre"))));
    world.write("panel.yaml", world.provider.panel(&members, "", "price: {input: 2, output: 10}"));
    world.web.add(SHOP, shop().with("/privacy", page("Privacy").header("set-cookie", "id=cookie-secret")));
    let ran = world
        .asrs(&["score", "SHOP.example", "--panel", "panel.yaml", "--task", "buy rope", "--task", "hire rope"])
        .await;
    let report = ran.report();
    assert_eq!((ran.code, attributions(&report)), (0, vec!["reached"; 6]));
    assert_eq!(
        (&report["pillar_scores"]["outcome"], report["trust_panel"].as_array().unwrap().len()),
        (&json!(100.0), 3)
    );
    assert_eq!((&report["task"], attributions(&report["other_tasks"][0]).len()), (&json!("buy rope"), 6));
    // Twelve sessions of two calls and three votes, each of 1,000 tokens in and 100 out.
    assert_eq!((&report["behavioral_runs"][0]["cost"]["usd"], &report["cost"]["usd"]), (&json!(0.006), &json!(0.081)));

    let calls = world.provider.calls();
    let cached = calls.iter().find(|call| call.body["model"] == "a" && call.step == 1).unwrap();
    assert!(cached.body["system"][0]["cache_control"].is_object());
    assert!(cached.body["messages"][2]["content"][0]["cache_control"].is_object());
    let store = rusqlite::Connection::open(world.path(".asrs/asrs.sqlite")).unwrap();
    let events: String = store.query_row("SELECT group_concat(event) FROM events", [], |row| row.get(0)).unwrap();
    assert!(events.contains("id=[removed]"));
    assert!(!events.contains("cookie-secret"));
    assert!(!events.contains(API_KEY));
}

#[tokio::test]
async fn a_claim_gets_one_turn_to_be_mended_and_then_counts_for_nothing() {
    let world = World::new().await;
    world.panel(|call| {
        let mut claims = verdict(3, "Free gold with every order");
        if call.last.contains("found_product: its quotation") {
            claims["evidence"]["found_product"] = json!(SLOGAN.to_uppercase());
        }
        shopper(&["open /docs"], claims)(call)
    });
    let report = world.shop(shop()).await;
    assert_eq!(report["behavioral_runs"][0]["unsupported"], json!(["understood_pricing", "found_purchase_path"]));
    let statuses = ["bhv_found_product", "bhv_purchase_path", "bhv_machine_payable"]
        .map(|id| check(&report, id)["status"].clone());
    assert_eq!(statuses, ["cant_test"; 3]);
    assert_eq!(world.provider.calls().iter().filter(|call| call.shopping).count(), 3);
}

#[tokio::test]
async fn a_false_without_a_look_is_sent_back_once() {
    for (steps_once_told, status) in [(&["more", "open /docs"][..], "fail"), (&[], "cant_test")] {
        let world = World::new().await;
        world.panel(move |call| {
            let steps = if call.seen.contains("without taking a step") { steps_once_told } else { &[] };
            shopper(steps, verdict(0, ""))(call)
        });
        assert_eq!(check(&world.shop(shop()).await, "bhv_found_product")["status"], status);
        assert_eq!(world.provider.seen().matches("without taking a step").count(), 1);
    }
}

#[tokio::test]
async fn no_vote_is_asked_about_a_homepage_with_no_text() {
    let world = World::new().await;
    world.panel(shopper(&["open /docs"], verdict(0, "")));
    let report = world.shop(shop().with("/", page("<div id=root></div>"))).await;
    assert_eq!(check(&report, "trust_panel_willingness")["status"], "cant_test");
    assert!(world.provider.calls().iter().all(|call| call.shopping));
}

#[tokio::test]
async fn nonsense_gets_one_repair_turn_and_is_then_the_harnesss_failure() {
    let world = World::new().await;
    world.panel(|_| Says::Text("I refuse to proceed, or not.".into()));
    let report = world.shop(shop()).await;
    assert_eq!((attributions(&report), &report["trust_panel"]), (vec!["harness_failed"], &json!([])));
    assert_eq!(report["overall_score"], world.asrs(&["score", SHOP]).await.report()["overall_score"]);
    assert_eq!(world.provider.calls().len(), 3);
}

#[tokio::test]
async fn a_session_at_its_bound_is_asked_for_its_verdict() {
    let world = World::new().await;
    world
        .provider
        .script("a", |call| member(if call.last.contains("at its limit") { &[] } else { &["open /docs"; 9] })(call));
    world.write(
        "panel.yaml",
        world.provider.panel(&[("a", "anthropic")], "", "roles: [shopper]") + "session: {steps: 3}\n",
    );
    assert_eq!(attributions(&world.shop(shop()).await), ["reached"]);
    assert_eq!(world.provider.calls().len(), 4);
}

#[tokio::test]
async fn the_sites_own_wall_or_bad_certificate_is_site_blocked() {
    let wall = page("Just a moment...").status(403).header("cf-mitigated", "challenge");
    let mut bad_certificate = Site::default().with("/", Reply::text("").status(0));
    bad_certificate.tls = Tls::WrongName;
    for site in
        [Site::default().with("*", wall), Site::default().with("*", Reply::text("").status(403)), bad_certificate]
    {
        let world = World::new().await;
        world.web.add("elsewhere.example", shop());
        world.panel(shopper(&["open https://elsewhere.example/"], verdict(0, "")));
        assert_eq!(attributions(&world.shop(site).await), ["site_blocked"]);
    }
}

#[tokio::test]
async fn a_filtering_proxy_is_environment_blocked_only_if_the_control_gets_through() {
    for (agent, attribution, reachability) in
        [("Headless", "environment_blocked", "fail"), ("/", "harness_failed", "cant_test")]
    {
        let world = World::new().await;
        let mut site = shop();
        site.filtered_agent = Some(agent);
        world.panel(member(&[]));
        let report = world.shop(site).await;
        assert_eq!(
            (attributions(&report), &check(&report, "hosted_agent_reachability")["status"]),
            (vec![attribution], &json!(reachability))
        );
        assert_eq!(check(&report, "bhv_found_product")["status"], "cant_test");
        assert!(world.provider.calls().iter().all(|call| !call.shopping));
    }
}

/// Only the full browser obeys policies, and only from `/etc`, so it gets a private view of that.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_browser_policy_is_environment_blocked() {
    let world = World::new().await;
    std::fs::create_dir_all(world.path("etc/policies/managed")).unwrap();
    world.write("etc/policies/managed/block.json", json!({"URLBlocklist": [SHOP]}).to_string());
    let inside =
        format!("mount --bind {} /etc/chromium && exec chromium --no-sandbox \"$@\"", world.path("etc").display());
    script(&world.path("managed"), &format!("exec unshare --map-root-user --mount sh -c '{inside}' sh \"$@\""));
    world.web.add(SHOP, shop());
    let report =
        world.asrs(&["score", SHOP, "--panel", "baseline", "--trials", "1", "--chromium", "./managed"]).await.report();
    assert_eq!(attributions(&report), ["environment_blocked"], "{}", report["behavioral_runs"]);
    assert!(report["behavioral_runs"][0]["attribution_reason"].as_str().unwrap().contains("policy"));
}

#[tokio::test]
async fn a_site_without_https_is_shopped_over_http() {
    let world = World::new().await;
    let mut site = shop();
    site.tls = Tls::None;
    world.panel(member(&["click pricing"]));
    let report = world.shop(site).await;
    assert_eq!((attributions(&report), &report["caps_applied"]), (vec!["reached"], &json!(["no-https"])));
    assert!(world.provider.seen().contains("$0.04"));
}

#[tokio::test]
async fn the_trust_panel_sees_a_homepage_that_scripts_draw() {
    let world = World::new().await;
    world.panel(member(&[]));
    world.shop(shop().with("/", page(&format!("<script>document.write('{SLOGAN}')</script>")))).await;
    assert!(world.provider.calls().iter().any(|call| !call.shopping && call.seen.contains(SLOGAN)));
}

#[tokio::test]
async fn a_hosted_agent_gets_its_prompt_in_an_empty_folder_and_is_self_reported() {
    let world = World::new().await;
    let said = world.write("said.json", verdict(5, "unverifiable").to_string());
    script(
        &world.path("agent"),
        &format!("[ -z \"$(ls -A)\" ] && grep -q 'on shop.example' && cat {}", said.display()),
    );
    world.write(
        "panel.yaml",
        "name: h\nproviders: {p: {api: command, command: [./agent]}}\nmembers: [{id: h, provider: p}]",
    );
    let report = world.shop(shop()).await;
    assert_eq!(
        (&report["behavioral_runs"][0]["self_reported"], &report["pillar_scores"]["outcome"]),
        (&json!(true), &json!(100.0))
    );
}

#[tokio::test]
async fn one_passing_error_is_not_the_sites_refusal() {
    let world = World::new().await;
    let failed = std::sync::Once::new();
    world.panel(member(&[]));
    let site = shop().answering("/", move |request| {
        let mut reply = shop().answer(request);
        if request.header("user-agent").contains("Headless") {
            failed.call_once(|| reply = page("Busy").status(503));
        }
        reply
    });
    assert_eq!(attributions(&world.shop(site).await), ["reached"]);
}

#[tokio::test]
async fn a_page_that_fails_counts_only_if_it_fails_for_the_control_too() {
    for (failing_agent, attribution) in [("Headless", "harness_failed"), ("/", "reached")] {
        let world = World::new().await;
        world.panel(shopper(&["open /pricing"], verdict(1, SLOGAN)));
        let pricing = move |request: &Request| {
            page("$1").status(if request.header("user-agent").contains(failing_agent) { 0 } else { 200 })
        };
        assert_eq!(attributions(&world.shop(shop().answering("/pricing", pricing)).await), [attribution]);
    }
}
