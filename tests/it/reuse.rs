//! `--reuse`: an unchanged shop costs nothing, and a changed one is shopped again.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::*;

const BUY: &str = "<a href=/docs>Buy a coil</a>";
const COIL: &str = "<h1>Coil</h1><p>A coil is $9.00</p><a href=/docs>Buy a coil</a>";
const HOME: &str = "<h1>Rope cut to any length</h1><p>We have laid rope by the harbour for a long time, in hemp, \
                    manila and polyester. We answer letters within a week, and we take back any rope that was cut \
                    short. Visit us at the old ropewalk on the quay.</p>";

/// Each visit has a new counter and session id.
fn restock(world: &World, home: &str, coil: &str) {
    static VISITS: AtomicUsize = AtomicUsize::new(1);
    let home = home.to_owned();
    let coil = coil.to_owned();
    let site = shop().answering("/", move |_| {
        let visit = VISITS.fetch_add(1, Ordering::Relaxed);
        page(&format!("{home}<p>{visit} visitors</p><a href='/coil?sid=s{visit}'>Coils</a>"))
    });
    let site = site.answering("/coil", move |_| {
        page(&format!("<p>{} people looked at this today.</p>{coil}", VISITS.fetch_add(1, Ordering::Relaxed)))
    });
    world.web.add(SHOP, site);
}

async fn world() -> World {
    let world = World::new().await;
    let mut claims = verdict(3, "A coil is $9.00");
    claims["evidence"]["found_purchase_path"] = "Buy a coil".into();
    world.provider.script("a", shopper(&["click Coils"], claims));
    world.write("panel.yaml", world.provider.panel(&[("a", "openai-chat")], "", "price: {input: 1, output: 1}"));
    restock(&world, HOME, COIL);
    world
}

/// What one night gave, and how many sessions and votes a model was asked for.
struct Night {
    report: Value,
    asked: [usize; 2],
}

async fn night(world: &World, more: &[&str]) -> Night {
    let defaults = [["--trials", "1"], ["--reuse", "7d"]].into_iter().filter(|[name, _]| !more.contains(name));
    let arguments: Vec<_> = ["score", SHOP, "--panel", "panel.yaml"].into_iter().chain(defaults.flatten()).collect();
    let report = world.asrs(&[&arguments, more].concat()).await.report();
    let calls = world.provider.take_calls();
    let asked = [true, false].map(|shopping| calls.iter().filter(|it| it.step == 0 && it.shopping == shopping).count());
    Night { report, asked }
}

#[tokio::test]
async fn an_unchanged_shop_costs_nothing_and_names_the_run_that_a_model_made() {
    let world = world().await;
    let first = night(&world, &[]).await;
    assert_eq!(first.asked, [1, 1]);
    for _ in 0..2 {
        world.web.take_requests();
        let Night { report, asked } = night(&world, &[]).await;
        assert_eq!(asked, [0, 0]);
        assert!(world.web.take_requests().iter().any(|request| request.path == "/coil"));
        assert_eq!(report["overall_score"], first.report["overall_score"]);
        assert_eq!(report["cost"]["usd"], 0.0);
        assert_eq!(report["behavioral_runs"][0]["reused_from"], first.report["run_id"]);
        assert_eq!(report["trust_panel"][0]["reused_from"], first.report["run_id"]);
        let notice = "Rechecked with no model, and unchanged: 1 shopper session and 1 trust vote.";
        assert!(report["notices"].to_string().contains(notice), "{}", report["notices"]);

        let replayed = world.asrs(&["replay", report["run_id"].as_str().unwrap(), "--format", "json"]).await.report();
        assert_eq!(replayed["behavioral_runs"], report["behavioral_runs"]);
    }
}

#[tokio::test]
async fn a_change_on_the_path_is_shopped_afresh() {
    for coil in [COIL.replace(BUY, "Buy a coil"), format!("{COIL}<label><input type=checkbox> I am human</label>")] {
        let world = world().await;
        night(&world, &[]).await;
        restock(&world, HOME, &coil);
        let Night { report, asked } = night(&world, &[]).await;
        assert_eq!(asked, [1, 0], "{coil}");
        assert_eq!(report["behavioral_runs"][0]["reused_from"], json!(null));
    }
}

#[tokio::test]
async fn a_new_static_finding_is_shopped_afresh() {
    let world = world().await;
    let site = || shop().with("/", page(&format!("{HOME}<a href=/coil>Coils</a>"))).with("/coil", page(COIL));
    world.web.add(SHOP, site());
    night(&world, &[]).await;
    world.web.add(SHOP, site().with("POST /v1/rope", Reply::text("Gone").status(404)));
    assert_eq!(night(&world, &[]).await.asked, [1, 0]);
}

#[tokio::test]
async fn new_words_on_the_homepage_bring_a_new_vote() {
    let world = world().await;
    night(&world, &[]).await;
    restock(&world, &format!("{HOME}<p>Pay by gift card only.</p>"), COIL);
    assert_eq!(night(&world, &[]).await.asked, [0, 1]);
}

#[tokio::test]
async fn only_what_is_young_and_comparable_is_reused() {
    let world = world().await;
    night(&world, &[]).await;
    assert_eq!(night(&world, &["--trials", "2"]).await.asked, [1, 0]);
    assert_eq!(night(&world, &["--task", "buy twine"]).await.asked, [1, 1]);
    assert_eq!(night(&world, &["--reuse", "1ms"]).await.asked, [1, 1]);
}
