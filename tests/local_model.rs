//! A run against a real model server, which `scripts/try-local-model` starts on port 8080.

#[allow(dead_code, unused_imports, reason = "shared with the main suite, which uses the rest")]
#[path = "it/support/mod.rs"]
mod support;

use support::*;

#[tokio::test]
async fn a_weak_models_nonsense_counts_neither_for_nor_against_the_site() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    let without = world.asrs(&["score", SHOP]).await.report();
    let shopping = world.command(&["score", SHOP, "--panel", "local", "--trials", "4"]).output().await.unwrap();
    let with: serde_json::Value = serde_json::from_slice(&shopping.stdout).unwrap();
    let run = with["run_id"].as_str().unwrap();
    println!("{}\n{}", world.asrs(&["show", run]).await.out, world.asrs(&["replay", run]).await.out);
    assert!(matches!(shopping.status.code(), Some(0 | 3)));
    assert!(with["cost"]["tokens"]["output"].as_u64().unwrap() > 0, "the model never answered");
    assert_eq!(with["overall_score"], without["overall_score"]);
}
