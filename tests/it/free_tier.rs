//! The allowance is used once, whatever becomes of the request or the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::support::*;

const CHECK: &str = "bhv_free_tier_transaction";
const PANEL: [&str; 4] = ["--panel", "panel.yaml", "--trials", "2"];

/// A world whose shop answers an authorization with `delivery`, and a count of the authorizations.
async fn world_with_allowance(delivery: Reply) -> (World, Arc<AtomicUsize>) {
    let world = World::new().await;
    let signed = Arc::new(AtomicUsize::new(0));
    let count = signed.clone();
    let priced = shop();
    let till = move |request: &Request| {
        let challenge = priced.answer(request);
        if !request.header("x-payment").is_empty() {
            count.fetch_add(1, Ordering::Relaxed);
            return delivery.clone();
        }
        let amount = if request.header("x-trial") == "on" { "0" } else { "40000" };
        Reply::text(String::from_utf8_lossy(&challenge.body).replace("\"40000\"", &format!("\"{amount}\""))).status(402)
    };
    let guide = Reply::text("Your first 3 ropes are free. Send the `x-trial: on` header with `POST /v1/rope`.");
    let site = shop().with("/llms.txt", guide).answering("POST /v1/rope", till.clone()).answering("POST /again", till);
    world.web.add(&format!("www.{SHOP}"), site.clone());
    world.web.add(SHOP, site);
    world.panel(member(&[]));
    (world, signed)
}

#[tokio::test]
async fn an_authorization_is_neither_retried_nor_redirected() {
    for (delivery, finding) in [
        (Reply::json(json!({"rope": "hemp"})), "free-tier-delivered"),
        (Reply::text("").status(503), "free-tier-no-reply"),
        (Reply::text("").status(307).header("location", "/again"), "free-tier-authorization-rejected"),
    ] {
        let (world, signed) = world_with_allowance(delivery).await;
        let report = world.asrs(&[&["score", SHOP][..], &PANEL].concat()).await.report();
        assert_eq!((&check(&report, CHECK)["finding"], signed.load(Ordering::Relaxed)), (&json!(finding), 1));
    }
}

#[tokio::test]
async fn no_transact_leaves_the_allowance_alone() {
    let (world, _) = world_with_allowance(Reply::text("rope")).await;
    let report = world.asrs(&[&["score", SHOP, "--no-transact"][..], &PANEL].concat()).await.report();
    assert_eq!(check(&report, CHECK)["finding"], "free-tier-not-tried");
    assert!(world.web.take_requests().iter().all(|request| request.header("x-trial").is_empty()));
}

#[tokio::test]
async fn a_run_that_is_killed_in_mid_transaction_does_not_sign_again() {
    let (world, signed) = world_with_allowance(Reply::text("rope").after(Duration::from_secs(60))).await;
    world.write("sites.txt", SHOP);
    let run = [&["run", "sites.txt"][..], &PANEL].concat();
    let mut child = world.command(&run).spawn().unwrap();
    eventually("the authorization is sent", || signed.load(Ordering::Relaxed) == 1).await;
    child.kill().await.unwrap();
    let report = world.asrs(&[&run[..], &["--resume"]].concat()).await.report();
    assert_eq!((&check(&report, CHECK)["finding"], signed.load(Ordering::Relaxed)), (&json!("free-tier-no-reply"), 1));
}

#[tokio::test]
async fn entries_that_lead_to_one_endpoint_share_one_call() {
    let (world, signed) = world_with_allowance(Reply::json(json!({"rope": "hemp"}))).await;
    world.write("sites.txt", format!("{SHOP}\nwww.{SHOP}\n{SHOP}/pricing\n{SHOP}/?utm_source=sheet\n"));
    let reports = world.asrs(&[&["run", "sites.txt"][..], &PANEL].concat()).await.reports();
    assert!(reports.len() >= 3);
    for report in &reports {
        assert_eq!(check(report, CHECK)["finding"], "free-tier-delivered", "{}", report["domain"]);
    }
    assert_eq!(signed.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_shopper_does_not_spend_an_allowance_by_clicking_a_link_to_it() {
    let world = World::new().await;
    let guide = "# Ropewalk\n\nThe free tier gives 5 free calls a day, with no signup: GET /api/v1/rope?trial=true\n";
    let site = shop()
        .with("/llms.txt", Reply::text(guide))
        .with("/try", page("<a href='/api/v1/rope?trial=true'>Sample</a>"))
        .with("/api/v1/rope", Reply::json(json!({"rope": "hemp"})));
    world.web.add(SHOP, site);
    world.panel(member(&["open /try", "click Sample"]));
    world.asrs(&["score", SHOP, "--panel", "panel.yaml", "--trials", "1", "--no-transact"]).await.report();
    let seen = world.provider.seen();
    assert!(seen.contains("The harness refused GET /api/v1/rope"), "{seen}");
    assert!(world.web.take_requests().iter().all(|request| !request.path.starts_with("/api/v1/rope")));
}
