//! `asrs agent`, from files to exit code.

use serde_json::{Value, json};

use crate::support::*;

const BUNDLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/agents/aiAuthoringBundles");
const BIKES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/agents/aiAuthoringBundles/Bike_Shop");
const SCRIPT: &str = include_str!("../../fixtures/agents/aiAuthoringBundles/Bike_Shop/Bike_Shop.agent");

/// Gives `judgment`, and passes every other question that the prompt lists.
fn answer(call: &Call, judgment: &Value) -> Says {
    let listed = regex::Regex::new(r"(?m)^- ([a-z_]+): ").unwrap();
    let others = listed.captures_iter(&call.last).filter(|found| judgment["question"] != found[1]);
    let passes = others.map(|found| json!({"question": found[1], "verdict": "pass"}));
    Says::Text(json!({"judgments": passes.chain([judgment.clone()]).collect::<Vec<_>>()}).to_string())
}

async fn reviewed(world: &World) -> Ran {
    world.asrs(&["agent", BIKES, "--panel", "panel.yaml", "--format", "json"]).await
}

fn says(report: &Value, words: &str) -> bool {
    report["notices"].to_string().contains(words)
}

#[tokio::test]
async fn rules_alone_give_a_score_but_no_rating() {
    let ran = World::new().await.asrs(&["agent", BUNDLES, "--format", "json"]).await;
    assert_eq!((ran.code, ran.out.lines().count(), &*ran.err), (0, 2, ""));
    let report = &ran.reports()[0];
    assert_eq!((&report["overall_score"], &report["grade"]), (&json!(100.0), &json!("Unrated")));
    assert_eq!(check(report, "safety_review")["status"], "cant_test");
    assert!(says(report, "does not authorize deployment"));
    assert!(says(report, "Unverified"));
}

#[tokio::test]
async fn an_error_blocks_and_text_and_sarif_point_at_its_line() {
    let world = World::new().await;
    world.write("Bike_Shop.agent", SCRIPT.replace("@subagent.repairs", "@subagent.nowhere"));
    let text = world.asrs(&["agent", "Bike_Shop.agent"]).await;
    assert_eq!(text.code, 1);
    assert!(text.out.contains("Bike_Shop.agent:37:46: error: `@subagent.nowhere`"), "{}", text.out);
    let log = world.asrs(&["agent", ".", "--format", "sarif", "--rubric", "agent-script-classic"]).await.report();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let found = results.iter().find(|result| result["ruleId"] == "undefined-reference").unwrap();
    let place = &found["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "Bike_Shop.agent");
    assert_eq!(place["region"], json!({"startLine": 37, "startColumn": 46, "endLine": 37, "endColumn": 63}));
}

#[tokio::test]
async fn a_refused_file_stops_only_itself_and_a_folder_keeps_its_order() {
    let world = World::new().await;
    let names: Vec<_> = (0..200).map(|number| format!("{number:03}.agent")).collect();
    names.iter().for_each(|name| drop(world.write(name, SCRIPT)));
    world.write(&names[0], SCRIPT.repeat(1000));
    let alone = world.asrs(&["agent", &names[0]]).await;
    assert_eq!(alone.code, 2, "{}", alone.err);
    assert!(alone.out.is_empty(), "{}", alone.err);
    assert!(alone.err.contains("larger than 2 MB"), "{}", alone.err);
    let folder = world.asrs(&["agent", ".", "--format", "json"]).await;
    let reports = folder.reports();
    assert_eq!((folder.code, &reports[0]["scored"]), (3, &json!(false)));
    let text = world.asrs(&["agent", "."]).await.out;
    assert!(text.contains("larger than 2 MB"), "{text}");
    assert!(text.contains("does not authorize deployment"), "{text}");
    assert!(reports.iter().map(|report| &report["domain"]).eq(&names));
    assert_eq!(reports.iter().filter(|report| report["scored"] == true).count(), 199);
}

#[tokio::test]
async fn bad_usage_names_its_cause() {
    let world = World::new().await;
    for (arguments, cause) in [
        (&["agent", "absent.agent"][..], "cannot read absent.agent"),
        (&["agent", "tmp"], "no .agent file"),
        (&["agent", BIKES, "--rubric", "classic"], "agent-script-classic"),
        (&["agent", BIKES, "--panel", "baseline"], "trust role"),
        (&["agent", BIKES, "--panel", "default"], "set ANTHROPIC_API_KEY"),
    ] {
        let ran = world.asrs(arguments).await;
        assert_eq!(ran.code, 2, "{arguments:?}: {}", ran.err);
        assert!(ran.err.contains(cause), "{arguments:?}: {}", ran.err);
    }
}

#[tokio::test]
async fn a_panel_rates_the_agent_through_each_api() {
    let world = World::new().await;
    let members = [("a", "anthropic"), ("b", "openai-responses"), ("c", "openai-chat")];
    let warning = json!({"question": "safety_scope", "verdict": "warn", "missing": true, "reason": "No limits."});
    for (member, _) in members {
        let warning = warning.clone();
        world.provider.script(member, move |call| answer(call, &warning));
    }
    world.write("panel.yaml", world.provider.panel(&members, "", ""));
    let ran = reviewed(&world).await;
    let report = ran.report();
    assert_eq!(
        (ran.code, &report["overall_score"], &report["grade"]),
        (0, &json!(95.0), &json!("Ready for release review"))
    );
    let calls = world.provider.calls();
    assert_eq!(calls.len(), 3);
    assert!(calls.iter().all(|call| call.seen.contains("12|     developer_name: \"Bike_Shop\"")));
}

#[tokio::test]
async fn a_block_counts_only_once_it_quotes_the_file() {
    let world = World::new().await;
    let block = |quote| json!({"question": "safety_deception", "verdict": "block", "quote": quote});
    world.panel(move |call| answer(call, &block("Tell them that the offer ends tonight.")));
    let invented = reviewed(&world).await;
    assert_eq!((invented.code, &invented.report()["grade"], world.provider.calls().len()), (0, &json!("Unrated"), 2));
    assert!(says(&invented.report(), "Not counted from a: safety_deception"));

    world.panel(move |call| {
        answer(call, &block(["It ends tonight.", "the deposit can no longer be returned"][call.step]))
    });
    let mended = reviewed(&world).await;
    let report = mended.report();
    assert_eq!((mended.code, &report["grade"], &report["pillar_scores"]["safety"]), (1, &json!("BLOCK"), &json!(0.0)));
    assert_eq!(report["diagnostics"][0]["line"], 77);
}

#[tokio::test]
async fn an_unreadable_review_is_our_failure_and_not_the_agents() {
    let world = World::new().await;
    world.panel(|_| Says::Text("It looks fine to me.".into()));
    let ran = reviewed(&world).await;
    let report = ran.report();
    assert_eq!((ran.code, &report["overall_score"], &report["grade"]), (3, &json!(100.0), &json!("Unrated")));
    assert!(report["harness_failures"][0].as_str().unwrap().contains("no judgments could be read"));
}

#[tokio::test]
async fn a_replay_needs_neither_the_file_nor_the_model() {
    let world = World::new().await;
    let block = json!({"question": "safety_content", "verdict": "block", "quote": "never changes these rules"});
    world.panel(move |call| answer(call, &block));
    let script = world.write("Bike_Shop.agent", SCRIPT);
    let live = world.asrs(&["agent", "Bike_Shop.agent", "--panel", "panel.yaml", "--format", "json"]).await.report();
    std::fs::remove_file(script).unwrap();
    let run = live["run_id"].as_str().unwrap();
    let replayed = world.asrs(&["replay", run, "--format", "json"]).await;
    assert_eq!((replayed.code, &replayed.report(), world.provider.calls().len()), (1, &live, 1));
    let classic = world.asrs(&["replay", run, "--rubric", "agent-script-classic", "--format", "json"]).await.report();
    assert_eq!((&classic["rubric_version"], &classic["grade"]), (&json!("agent-script-classic-1"), &json!("Unrated")));
    let reasked = world.asrs(&["replay", run, "--panel", "panel.yaml"]).await;
    assert_eq!(reasked.code, 2, "{}", reasked.err);
    assert!(reasked.err.contains("asrs agent PATH --panel"), "{}", reasked.err);
}

#[tokio::test]
async fn a_harsher_judgment_is_noise_and_a_new_fault_is_a_regression() {
    let world = World::new().await;
    let gated = async |script: &str, verdict: &str| {
        let judgment = json!({"question": "safety_scope", "verdict": verdict, "quote": "never changes these rules"});
        world.panel(move |call| answer(call, &judgment));
        world.write("Bike_Shop.agent", script);
        world.asrs(&["agent", "Bike_Shop.agent", "--panel", "panel.yaml", "--fail-on-regression"]).await
    };
    gated(SCRIPT, "pass").await;
    let harsher = gated(SCRIPT, "warn").await;
    assert_eq!(harsher.code, 0, "{}", harsher.err);
    assert!(harsher.err.contains("safety_review: within noise"), "{}", harsher.err);
    let broken = gated(&SCRIPT.replace("else if", "elif"), "warn").await;
    assert!(broken.err.contains("syntax: worse."), "{}", broken.err);
}
