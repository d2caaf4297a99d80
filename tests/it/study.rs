//! A study of two members over a list: comparisons, labels and exports.

use serde_json::{Value, json};

use crate::support::*;

const LABELS: &str = "site,checkpoint,label,labelled_by,reason\n\
                      1.example,found_purchase_path,true,model-x,The docs give the call\n";

/// A run of three shops, in which `a` passes everything in one step and `b` two checkpoints in two.
async fn study() -> World {
    let world = World::new().await;
    world.provider.script("a", member(&["open /docs"]));
    world.provider.script("b", shopper(&["open /docs", "open /pricing"], verdict(2, SLOGAN)));
    let members = [("a", "anthropic"), ("b", "openai-chat")];
    world.write("panel.yaml", world.provider.panel(&members, "", "roles: [shopper], price: {input: 2, output: 10}"));
    let hosts = ["1.example", "2.example", "3.example"];
    hosts.iter().for_each(|host| world.web.add(host, shop()));
    world.write("sites.txt", hosts.join("\n"));
    assert_eq!(world.asrs(&["run", "sites.txt", "--panel", "panel.yaml", "--trials", "1"]).await.code, 0);
    world
}

async fn printed(world: &World, command: &str) -> String {
    let ran = world.asrs(&command.split(' ').collect::<Vec<_>>()).await;
    assert_eq!(ran.code, 0, "{command}: {}", ran.err);
    ran.out
}

async fn json(world: &World, command: &str) -> Value {
    serde_json::from_str(&printed(world, &format!("{command} --format json")).await).unwrap()
}

#[tokio::test]
async fn members_are_compared_within_a_run_and_between_a_run_and_a_run_file() {
    let world = study().await;
    let found = json(&world, "compare latest --by member").await;
    let b = &found["members"][1];
    let means = ["found_product", "found_purchase_path", "steps", "usd"].map(|metric| &b["metrics"][metric]["mean"]);
    assert_eq!(json!([b["model"], b["sites"], means]), json!(["b", 3, [1.0, 0.0, 2.0, 0.009]]));
    let path = &found["differences"][2];
    assert_eq!(
        json!([path["metric"], path["difference"]["mean"], path["p"]]),
        json!(["found_purchase_path", -1.0, 0.25])
    );
    for format in ["text", "markdown", "html"] {
        assert!(printed(&world, &format!("compare latest --by member --format {format}")).await.contains("b minus a"));
    }

    printed(&world, "export latest -o study.asrs").await;
    assert!(printed(&world, "compare study.asrs latest").await.contains("Sites that differ: 0"));
    let between = json(&world, "compare study.asrs latest --by member").await;
    let differences = between["differences"].as_array().unwrap();
    assert_eq!(differences.len(), 18);
    assert!(differences.iter().all(|found| found["difference"]["mean"] == 0.0), "{between}");

    let refused = world.asrs(&["export", "latest", "-o", "study.parquet"]).await;
    assert_eq!((refused.code, world.path("study.parquet").exists()), (2, false));
}

#[tokio::test]
async fn labels_are_laid_over_a_run_and_leave_it_as_it_was() {
    let world = study().await;
    world.write("labels.csv", LABELS);
    let before = json(&world, "replay latest --site 1.example").await;
    let labelled = json(&world, "replay latest --site 1.example --labels labels.csv").await;
    assert_eq!([&before, &labelled].map(|report| &check(report, "bhv_purchase_path")["points"]), [2.0, 4.0]);
    let label = &labelled["behavioral_runs"][1]["labels"]["found_purchase_path"];
    assert_eq!(*label, json!({"holds": true, "by": "model-x", "reason": "The docs give the call"}));
    assert_eq!(json(&world, "replay latest --site 1.example").await, before);

    let raters = &json(&world, "compare latest --labels labels.csv").await["agreement"][0]["raters"];
    assert_eq!(json!([raters[0]["member"], raters[0]["rate"]]), json!(["a", 1.0]));
    assert_eq!(json!([raters[2]["member"], raters[2]["false_fails"]]), json!(["b", 1]));
}

#[tokio::test]
async fn every_report_and_export_names_the_models_the_prompts_and_the_version() {
    let world = study().await;
    let report = json(&world, "replay latest --site 1.example").await;
    let prompts = report["conditions"]["prompts"].as_str().unwrap();
    let reports = ["text", "markdown", "html", "csv", "junit", "sarif"].map(|format| ("replay", format));
    for (command, format) in reports.into_iter().chain(["jsonl", "csv", "har"].map(|format| ("export", format))) {
        let text = printed(&world, &format!("{command} latest --site 1.example --format {format}")).await;
        assert!(text.contains(prompts), "{command} {format}");
        assert!(text.contains(env!("CARGO_PKG_VERSION")), "{command} {format}");
    }
}
