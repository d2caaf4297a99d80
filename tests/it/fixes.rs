//! `asrs fix` and `--only`, through the binary.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// The demo's people-only shop, served from its own files.
fn people_only() -> Site {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/demo/people-only");
    let pages = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    pages.filter(|path| path.extension().is_some_and(|ending| ending == "html")).fold(Site::default(), |site, path| {
        let route = format!("/{}", path.file_stem().unwrap().to_str().unwrap().trim_start_matches("index"));
        site.with(&route, Reply::new("text/html; charset=utf-8", std::fs::read_to_string(&path).unwrap()))
    })
}

async fn scored_world() -> (World, Value) {
    let world = World::new().await;
    world.web.add(SHOP, people_only());
    let report = world.asrs(&["score", SHOP]).await.report();
    (world, report)
}

#[tokio::test]
async fn each_draft_for_the_people_only_shop_gains_what_was_promised() {
    let (world, before) = scored_world().await;
    world.web.take_requests();
    let fixed = world.asrs(&["fix", SHOP, "--dir", "out"]).await;
    assert_eq!(fixed.out, "out/site/llms.txt\nout/site/sitemap.xml\nout/FIXES.md\n", "{}", fixed.err);
    assert!(world.web.take_requests().is_empty());

    let worksheet = std::fs::read_to_string(world.path("out/FIXES.md")).unwrap();
    let fixes = before["fixes"].as_array().unwrap();
    for fix in fixes {
        assert!(worksheet.contains(fix["verify"].as_str().unwrap()), "{fix}");
    }
    let drafted: Vec<_> = fixes.iter().filter_map(|fix| Some((fix, fix["draft"].as_str()?))).collect();
    assert_eq!(drafted.len(), 2);
    for (fix, path) in drafted {
        let draft = std::fs::read_to_string(world.path("out/site").join(path)).unwrap();
        assert!(draft.contains("https://shop.example/pricing"), "{draft}");
        assert!(!draft.contains("YOUR_"), "{draft}");
        world.web.add(SHOP, people_only().with(&format!("/{path}"), Reply::text(draft)));

        let after = world.asrs(&["score", SHOP]).await.report();
        let gained = after["overall_score"].as_f64().unwrap() - before["overall_score"].as_f64().unwrap();
        assert_eq!(format!("{gained:.1}"), format!("{:.1}", fix["gain"].as_f64().unwrap()), "{path}");

        let command: Vec<_> = fix["verify"].as_str().unwrap().split(' ').skip(1).collect();
        assert_eq!(world.asrs(&command).await.report()["overall_score"], 100.0, "{path}");
    }
}

#[tokio::test]
async fn a_second_fix_loses_no_edit_and_passes_over_a_partial_score() {
    let (world, _) = scored_world().await;
    world.asrs(&["fix", SHOP]).await;
    let first = std::fs::read_to_string(world.path("fixes/FIXES.md")).unwrap();
    world.write("fixes/site/llms.txt", "My own words");
    world.asrs(&["score", SHOP, "--only", "sitemap"]).await;

    let again = world.asrs(&["fix", SHOP]).await;
    assert!(again.err.contains("llms.txt is kept"), "{}", again.err);
    assert_eq!(std::fs::read_to_string(world.path("fixes/site/llms.txt")).unwrap(), "My own words");
    assert_eq!(std::fs::read_to_string(world.path("fixes/FIXES.md")).unwrap(), first);

    world.write("fixes/FIXES.md", "# My list");
    assert_eq!(world.asrs(&["fix", SHOP]).await.code, 2);
    assert_eq!(std::fs::read_to_string(world.path("fixes/FIXES.md")).unwrap(), "# My list");
}

#[tokio::test]
async fn fix_says_what_to_do_when_it_has_nothing_to_work_from() {
    let (world, _) = scored_world().await;
    let unknown = world.asrs(&["fix", "other.example"]).await;
    assert_eq!(unknown.code, 2);
    assert!(unknown.err.contains("asrs score other.example"), "{}", unknown.err);

    world.asrs(&["prune", "--older-than", "0s"]).await;
    let pruned = world.asrs(&["fix", SHOP]).await;
    assert_eq!(pruned.out, "fixes/FIXES.md\n");
    assert!(pruned.err.contains("pruned"), "{}", pruned.err);
}

#[tokio::test]
async fn only_scores_the_named_checks_with_their_requests_and_stays_out_of_the_history() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    world.panel(|_| panic!("no listed check needs a model"));
    world.asrs(&["score", SHOP]).await;
    world.web.take_requests();

    let report = world.asrs(&["score", SHOP, "--only", "Sitemap, llms_txt", "--panel", "panel.yaml"]).await.report();
    let ids: Vec<_> = report["checks"].as_array().unwrap().iter().map(|check| &check["check_id"]).collect();
    assert_eq!(ids, ["llms_txt", "sitemap"]);
    assert_eq!(report["rubric_version"], "0.4+only-llms_txt,sitemap");
    assert!(report["notices"][0].as_str().unwrap().contains("not the site's grade"));
    let requests = world.web.take_requests();
    assert!(requests.len() <= 10, "{} requests", requests.len());
    assert!(requests.iter().all(|request| request.method != "POST"));
    assert_eq!(world.asrs(&["replay", "latest", "--format", "json"]).await.report(), report);

    let next = world.asrs(&["score", SHOP, "--fail-on-regression"]).await;
    assert!(next.err.contains("within noise"), "{}", next.err);
    assert_eq!(world.asrs(&["compare", SHOP]).await.code, 0);
}

#[tokio::test]
async fn only_refuses_a_check_that_it_cannot_score_before_any_request() {
    let world = World::new().await;
    for (checks, advice) in [("llms", "llms_txt"), ("bhv_found_product", "--behavioral"), (",", "name a check")] {
        let refused = world.asrs(&["score", SHOP, "--only", checks]).await;
        assert_eq!(refused.code, 2, "{checks}");
        assert!(refused.err.contains(advice), "{}", refused.err);
    }
    assert!(world.web.take_requests().is_empty());
}
