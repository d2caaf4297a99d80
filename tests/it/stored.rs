//! What a released version stored must open whole in every later one. The fixtures are never rewritten.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// What no later reader of the same recording may change. A score may move, as the checks get better.
fn essentials(ran: &Ran) -> Vec<Value> {
    assert_eq!(ran.code, 0, "{}", ran.err);
    let essentials = |report: &Value| {
        let sessions = report["behavioral_runs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|session| &session["checkpoints"])
            .collect::<Vec<_>>();
        serde_json::json!([
            report["domain"],
            report["run_id"],
            report["generated_at"],
            report["scored"],
            sessions,
            report["trust_panel"],
            report["cost"]
        ])
    };
    // A run prints its reports as they end, and a replay in the order listed.
    let mut reports = ran.reports();
    reports.sort_by_key(|report| report["domain"].to_string());
    reports.iter().map(essentials).collect()
}

#[tokio::test]
async fn format_1_opens_whole() {
    opens_whole("1").await;
}

#[tokio::test]
async fn format_2_opens_whole() {
    opens_whole("2").await;
}

/// Each format's store has a run of the demo and then an agent's review. The other two files are the demo's.
async fn opens_whole(format: &str) {
    let world = World::new().await;
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/stored").join(format);
    std::fs::create_dir(world.path(".asrs")).unwrap();
    std::fs::copy(fixtures.join("asrs.sqlite"), world.path(".asrs/asrs.sqlite")).unwrap();
    let then =
        Ran { code: 0, out: std::fs::read_to_string(fixtures.join("reports.jsonl")).unwrap(), err: String::new() };
    let reports = then.reports();
    let run_file = fixtures.join("run.asrs");
    let run = reports[0]["run_id"].as_str().unwrap();
    for source in [run, run_file.to_str().unwrap()] {
        assert_eq!(essentials(&world.asrs(&["replay", source, "--format", "json"]).await), essentials(&then));
        assert!(world.asrs(&["show", source]).await.out.contains("Gave its verdict"));
    }
    // These read the stored reports, and not the recordings.
    assert_eq!(world.asrs(&["history", "--format", "json"]).await.reports().len(), reports.len() + 1);
    assert_eq!(world.asrs(&["compare", run, run]).await.code, 0);
    let agent = world.asrs(&["replay", "latest", "--format", "json"]).await.report();
    assert!(agent["domain"].as_str().unwrap().ends_with(".agent"));
    assert!(agent["scored"] == true);
}
