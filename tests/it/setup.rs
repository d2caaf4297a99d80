//! The demo, the doctor, and set-ups that are wrong.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn the_demo_tells_its_shops_apart() {
    let world = World::new().await;
    let ran = world.asrs(&["demo", "--format", "json"]).await;
    let mut reports = ran.reports();
    reports.sort_by_key(|report| report["domain"].to_string());
    let [ready, people, cart] = &reports[..] else { panic!("{}", ran.out) };
    assert_eq!(ran.code, 0);
    for report in &reports {
        assert_eq!(attributions(report), ["reached"; 2]);
    }
    // Only a cart that the server has kept leads to this shop's checkout.
    assert_eq!(check(cart, "bhv_no_human_gate")["status"], "pass", "{}", cart["behavioral_runs"][0]);
    assert_eq!(check(cart, "bhv_machine_payable")["status"], "fail");
    assert!(ready["overall_score"].as_f64().unwrap() - people["overall_score"].as_f64().unwrap() >= 25.0);
    assert_eq!(ready["pillar_scores"]["outcome"], json!(100.0));
    assert_eq!(check(ready, "bhv_free_tier_transaction")["finding"], "free-tier-delivered");
    // Only a browser can see this shop's prices, and its signup needs a person.
    let findings = ["pricing_machine_readable", "bhv_understood_pricing"].map(|id| check(people, id)["status"].clone());
    assert_eq!(
        (findings, &check(people, "bhv_no_human_gate")["finding"]),
        ([json!("fail"), json!("pass")], &json!("human-gate-required"))
    );
    world.write("ready.json", ready.to_string());
    for report in [ready, &world.asrs(&["replay", "ready.json", "--format", "json"]).await.report()] {
        assert!(report["notices"][0].as_str().unwrap().contains("baseline"));
    }
}

#[tokio::test]
async fn a_wrong_set_up_stops_before_any_request_and_says_what_to_do() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    world.write("rubric.yaml", asrs::config::SITE_RUBRIC.text.replace("id: sitemap", "id: site_map"));
    world.write("a-file", "");
    script(&world.path("broken"), "echo 'cannot load libnss3.so' >&2; exit 127");
    std::fs::create_dir(world.path("newer")).unwrap();
    rusqlite::Connection::open(world.path("newer/asrs.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    for (options, advice) in [
        (&["--behavioral"][..], "set ANTHROPIC_API_KEY, or set OPENAI_API_KEY"),
        (&["--panel", "nameless"], "vertex, local, hosted, baseline"),
        (&["--panel", "baseline", "--chromium", "./absent"], "ASRS_CHROMIUM"),
        (&["--panel", "baseline", "--chromium", "./broken"], "libnss3.so"),
        (&["--rubric", "rubric.yaml"], "rubric.yaml:46: there is no check \"site_map\""),
        (&["--trials", "0"], "from 1 to 1000"),
        (&["--proxy", "socks5://proxy.example"], "SOCKS"),
        (&["--ca-cert", "a-file"], "PEM"),
        (&["--out", "a-file/store"], "--out"),
        (&["--out", "newer"], "newer asrs"),
        (&["--format", "html", "--out", "card.html"], "send it to a file with >"),
    ] {
        let ran = world.asrs(&[&["score", SHOP], options].concat()).await;
        assert!(ran.code == 2 && ran.out.is_empty() && ran.err.contains(advice), "{options:?}: {}", ran.err);
    }
    assert!(world.web.take_requests().is_empty());
}

#[tokio::test]
async fn a_command_that_was_meant_as_another_says_which() {
    let world = World::new().await;
    world.write("sites.csv", SHOP);
    std::fs::write(world.path("run.asrs"), include_bytes!("../../fixtures/stored/1/run.asrs")).unwrap();
    for (arguments, advice) in [
        (&["score", "sites.csv"][..], "asrs run"),
        (&["run", SHOP], "asrs score"),
        (&["run", "absent.csv"], "cannot read absent.csv"),
        (&["export", "run.asrs", "-o", "run.json"], "asrs replay --format json"),
        (&["prune", "--older-than", "30"], "30d"),
        (&["doctor", "--format", "html"], "text, json"),
    ] {
        let ran = world.asrs(arguments).await;
        assert!(ran.code == 2 && ran.err.contains(advice), "{arguments:?}: {}", ran.err);
    }
}

#[tokio::test]
async fn a_card_says_why_a_site_or_a_checkpoint_has_no_score() {
    let world = World::new().await;
    world.web.add("walled.example", Site::default().with("*", Reply::text("No").status(403)));
    let walled = world.asrs(&["score", "walled.example", "--format", "text"]).await.out;
    assert!(walled.contains("→ 403") && walled.contains("Serve the homepage"), "{walled}");
    world.web.add(SHOP, shop());
    world.panel(shopper(&[], verdict(5, "Words that the shop never wrote")));
    let invented = world.asrs(&["score", SHOP, "--panel", "panel.yaml", "--format", "text"]).await.out;
    assert!(invented.contains("The untested points could make the score"), "{invented}");
    assert!(invented.contains("claim of found_product has no support"), "{invented}");
}

#[tokio::test]
async fn an_authority_that_only_chromium_lacks_is_not_held_against_the_site() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    // When nothing trusts it, the shopper goes on over plain HTTP, as the probes do.
    for (variable, attribution) in [("SSL_CERT_FILE", "harness_failed"), ("UNREAD", "reached")] {
        let mut command = world.command(&[]);
        command.args(["score", SHOP, "--panel", "baseline", "--format", "json", "--proxy", &world.web.url]);
        let ran = Ran::wait(command.env(variable, "ca.pem").spawn().unwrap()).await;
        assert_eq!(attributions(&ran.report()), [attribution; 2]);
        assert_eq!(ran.out.contains("--ca-cert"), attribution == "harness_failed", "{}", ran.out);
    }
}

#[tokio::test]
async fn a_member_without_its_key_is_left_out() {
    let world = World::new().await;
    world.provider.script("a", member(&[]));
    let panel = world.provider.panel(&[("b", "anthropic"), ("a", "openai-chat")], "", "");
    world.write("panel.yaml", panel.replacen("TEST_KEY", "UNSET_KEY", 1));
    world.web.add(SHOP, shop());
    let ran = world.asrs(&["score", SHOP, "--panel", "panel.yaml"]).await;
    assert_eq!((ran.code, attributions(&ran.report()).len()), (0, 2));
    assert!(ran.err.contains("member b is left out; to include it, set UNSET_KEY"));
}

#[tokio::test]
async fn the_doctor_finds_what_is_missing() {
    let world = World::new().await;
    let sound = world.asrs(&["doctor"]).await;
    assert!(
        sound.code == 0 && sound.out.contains("Chrome/") && sound.out.contains("set OPENAI_API_KEY"),
        "{}",
        sound.out
    );
    let bare = Ran::wait(world.command(&["doctor"]).env("PATH", "").env_remove("ASRS_CHROMIUM").spawn().unwrap()).await;
    assert!(bare.code == 2 && bare.out.contains("chromium-headless-shell"), "{}", bare.out);
}

#[cfg(not(feature = "temporal"))]
#[tokio::test]
async fn a_build_without_temporal_says_how_to_get_one_with_it() {
    let world = World::new().await;
    world.write("list.txt", SHOP);
    for arguments in [&["worker"][..], &["run", "list.txt", "--temporal", "127.0.0.1:1"]] {
        let ran = world.asrs(arguments).await;
        assert!(ran.code == 2 && ran.err.contains("--features temporal"), "{}", ran.err);
    }
}
