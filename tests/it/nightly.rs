//! Lists, limits, budgets, outages and resume.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::support::*;

const RUN: [&str; 6] = ["run", "sites.txt", "--panel", "panel.yaml", "--trials", "1"];

fn list(world: &World, count: usize) {
    let hosts: Vec<_> = (0..count).map(|n| format!("shop{n}.example")).collect();
    hosts.iter().for_each(|host| world.web.add(host, shop()));
    world.write("sites.txt", hosts.join("\n"));
}

fn with<'a>(extra: &[&'a str]) -> Vec<&'a str> {
    [&RUN, extra].concat()
}

fn all_reached(ran: &Ran, sites: usize) {
    let reports = ran.reports();
    assert_eq!((ran.code, reports.len()), (0, sites), "{}", ran.err);
    assert!(reports.iter().all(|report| attributions(report).iter().all(|attribution| *attribution == "reached")));
}

#[tokio::test]
async fn a_utf16_list_on_standard_input_names_its_bad_rows_and_runs_the_rest() {
    let world = World::new().await;
    world.web.add("xn--bcher-kva.example", shop());
    let text = "\u{feff}Rivals\r\nLabel\tURL\r\nBücher\tbücher.example\r\nTypo\tnot a site\r\nGone\tdead.example\r\n";
    let mut child = world.command(&["run", "-"]).stdin(std::process::Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .await
        .unwrap();
    let ran = Ran::wait(child).await;
    let mut scored: Vec<_> =
        ran.reports().iter().map(|report| (report["label"].to_string(), report["scored"] == true)).collect();
    scored.sort();
    assert_eq!((ran.code, scored), (3, vec![("\"Bücher\"".to_owned(), true), ("\"Gone\"".to_owned(), false)]));
    assert!(ran.err.contains("line 4"), "{}", ran.err);
}

#[tokio::test]
async fn entries_that_share_a_host_share_its_limit() {
    let world = World::new().await;
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let log = arrivals.clone();
    let delay = Duration::from_millis(40);
    world.web.add(
        SHOP,
        Site::default().answering("*", move |request| {
            log.lock().push(Instant::now());
            shop().answer(request).after(delay)
        }),
    );
    world.write("sites.txt", "shop.example\nshop.example/pricing\nshop.example/docs");
    assert_eq!(world.asrs(&["run", "sites.txt"]).await.reports().len(), 3);
    // A seventh request can arrive only after one of the six before it has been answered.
    assert!(arrivals.lock().windows(7).all(|seven| seven[6] - seven[0] >= delay));
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_as_told() {
    let world = World::new().await;
    let times = Arc::new(Mutex::new(Vec::new()));
    let log = times.clone();
    world.provider.script("a", move |call| {
        log.lock().push(Instant::now());
        if log.lock().len() == 1 {
            Says::Raw(error(429, "rate_limit_error", "Slow down").header("retry-after", "2"))
        } else {
            member(&[])(call)
        }
    });
    world.write("panel.yaml", world.provider.panel(&[("a", "openai-responses")], "", "roles: [shopper]"));
    assert_eq!(attributions(&world.shop(shop()).await), ["reached"]);
    let times = times.lock();
    assert!(times[1] - times[0] >= Duration::from_secs(2));
}

#[tokio::test]
async fn a_bad_key_stops_its_provider_alone_and_resume_redoes_only_that() {
    let world = World::new().await;
    list(&world, 3);
    world.provider.script("a", member(&[]));
    world.provider.script("b", |_| Says::Raw(error(401, "authentication_error", &format!("Bad key {API_KEY}"))));
    world.write(
        "panel.yaml",
        world.provider.panel(&[("a", "anthropic"), ("b", "openai-chat")], "max_concurrency: 1", ""),
    );
    let first = world.asrs(&RUN).await;
    assert_eq!(first.code, 3);
    assert!(first.reports().iter().all(|report| attributions(report) == ["reached", "harness_failed"]));
    assert!(first.err.matches("provider b is stopped").count() == 1);
    assert!(!(first.err + &first.out).contains(API_KEY));

    world.provider.script("b", member(&[]));
    world.web.take_requests();
    all_reached(&world.asrs(&with(&["--resume"])).await, 3);
    let calls = |model| world.provider.calls().iter().filter(|call| call.body["model"] == model).count();
    assert_eq!((calls("a"), calls("b")), (6, 1 + 6));
    assert!(world.web.take_requests().iter().all(|request| request.path != "/robots.txt"));
}

#[tokio::test]
async fn a_stalled_provider_holds_up_no_other() {
    let world = World::new().await;
    list(&world, 4);
    world.provider.script("a", |_| Says::Raw(Reply::text("").after(Duration::from_secs(600))));
    world.provider.script("b", member(&[]));
    world.write("panel.yaml", world.provider.panel(&[("a", "anthropic"), ("b", "openai-chat")], "", ""));
    let _running = world.command(&with(&["--sessions", "2"])).spawn().unwrap();
    eventually("b has done all its work", || {
        world.provider.calls().iter().filter(|call| call.body["model"] == "b").count() == 8
    })
    .await;
}

#[tokio::test]
async fn a_budget_holds_across_resumes_and_needs_prices() {
    let world = World::new().await;
    list(&world, 6);
    world.panel(member(&["open /docs"]));
    let refused = world.asrs(&with(&["--budget", "1"])).await;
    assert_eq!(refused.code, 2);
    assert!(refused.err.contains("member a has no price"));
    assert!(world.web.take_requests().is_empty());

    // Each call costs $1, and sets $2 aside.
    let price = "price: {input: 0, output: 10000}, max_output_tokens: 200, roles: [shopper]";
    world.write("panel.yaml", world.provider.panel(&[("a", "openai-chat")], "", price));
    let planned: Value = world.asrs(&with(&["--dry-run"])).await.report();
    assert_eq!(
        (&planned["members"][0]["sessions"], &planned["members"][0]["usd"], world.provider.calls().len()),
        (&json!(6), &json!(120.0), 0)
    );
    for resume in [&["--budget", "7"][..], &["--budget", "7", "--resume"]] {
        let reports = world.asrs(&with(resume)).await.reports();
        assert_eq!(world.provider.calls().len(), 6);
        assert_eq!(reports.iter().filter(|report| attributions(report) == ["reached"]).count(), 3);
    }
    let finished = world.asrs(&with(&["--budget", "20", "--resume"])).await;
    all_reached(&finished, 6);
    assert!(finished.err.contains("$12.0000"), "{}", finished.err);
}

#[tokio::test]
async fn a_killed_run_keeps_what_it_reported_and_a_second_process_is_refused() {
    let world = World::new().await;
    list(&world, 5);
    world.panel(member(&[]));
    world.provider.set_latency(Duration::from_millis(400));
    let mut child = world.command(&with(&["--sessions", "1"])).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let reported = lines.next_line().await.unwrap().unwrap();
    let second = world.asrs(&with(&["--resume"])).await;
    assert_eq!(second.code, 2, "{}", second.err);
    assert!(second.err.contains("another asrs process"), "{}", second.err);
    child.kill().await.unwrap();

    let resumed = world.asrs(&with(&["--resume"])).await;
    all_reached(&resumed, 5);
    assert!(resumed.out.lines().any(|line| line == reported));
    assert!(world.provider.calls().len() <= 10 + 1);
}

#[tokio::test]
async fn our_own_outage_grades_no_site_and_can_be_resumed() {
    let world = Arc::new(World::new().await);
    list(&world, 6);
    let closed = format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let no_proxy = world.asrs(&["run", "sites.txt", "--proxy", &closed.replace("//", "//me:hunter2@")]).await;
    world.web.cut_off();
    let no_sites = world.asrs(&["run", "sites.txt", "--resume"]).await;
    for ran in [no_proxy, no_sites] {
        assert_eq!(ran.code, 2, "{}", ran.err);
        assert!(ran.out.is_empty(), "{}", ran.err);
        assert!(ran.err.contains("seems to be down"), "{}", ran.err);
        assert!(!ran.err.contains("hunter2"), "{}", ran.err);
    }
    list(&world, 6);
    let resumed = world.asrs(&["run", "sites.txt", "--resume"]).await;
    assert_eq!((resumed.code, resumed.reports().len()), (0, 6));
}

#[tokio::test]
async fn an_outage_in_the_middle_stops_the_run() {
    let world = World::new().await;
    list(&world, 1);
    world.web.add("late.example", Site::default().with("*", Reply::text("").status(0).after(Duration::from_secs(2))));
    world.write("sites.txt", "shop0.example\nlate.example");
    let mut child = world.command(&["run", "sites.txt"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.next_line().await.unwrap().unwrap().contains("shop0.example"));
    world.web.cut_off();
    let ran = Ran::wait(child).await;
    assert_eq!(ran.code, 3, "{}", ran.err);
    assert!(ran.err.contains("seems to be down"), "{}", ran.err);
    assert!(lines.next_line().await.unwrap().is_none(), "{}", ran.err);
}

#[tokio::test]
async fn automatic_trials_stop_when_settled_or_at_the_most() {
    let world = World::new().await;
    let count = AtomicUsize::new(0);
    world.web.add(SHOP, shop());
    world.panel(move |call| {
        let is_verdict = call.shopping && call.step == 1;
        let verdicts_given = count.fetch_add(usize::from(is_verdict), Ordering::SeqCst);
        shopper(&["find rope"], verdict([5, 0][verdicts_given % 2], SLOGAN))(call)
    });
    let auto = ["score", SHOP, "--panel", "panel.yaml", "--trials", "auto", "--max-trials", "4"];
    assert_eq!(attributions(&world.asrs(&auto).await.report()).len(), 4);
    world.web.add(SHOP, Site::default().with("/", page(SLOGAN)));
    world.panel(shopper(&["find rope"], verdict(0, "")));
    assert_eq!(attributions(&world.asrs(&auto).await.report()).len(), 2);
}

#[tokio::test]
async fn a_night_of_outage_does_not_hide_the_next_nights_regression() {
    let world = World::new().await;
    list(&world, 1);
    let night = ["run", "sites.txt", "--panel", "panel.yaml", "--trials", "6", "--fail-on-regression"];
    world.panel(member(&[]));
    assert_eq!(world.asrs(&night).await.code, 0);
    world.panel(|_| Says::Raw(error(401, "authentication_error", "Revoked")));
    assert_eq!(world.asrs(&night).await.code, 3);
    world.panel(shopper(&["find rope"], verdict(0, "")));
    assert_eq!(world.asrs(&night).await.code, 1);
}

#[tokio::test]
async fn prune_frees_recordings_and_history_keeps_the_scores() {
    let world = World::new().await;
    let noise: String = std::iter::repeat_with(fastrand::alphanumeric).take(400_000).collect();
    world.web.add(SHOP, shop().with("/docs", page(&noise)));
    let reports = [world.asrs(&["score", SHOP]).await.report(), world.asrs(&["score", SHOP]).await.report()];
    assert_eq!(world.asrs(&["prune", "--format", "json"]).await.report()["runs"], 0);
    let pruned = world.asrs(&["prune", "--older-than", "0s", "--format", "json"]).await.report();
    assert_eq!(pruned["runs"], 2, "{pruned}");
    assert!(pruned["bytes"].as_u64().unwrap() > 200_000, "{pruned}");
    let history = world.asrs(&["history", "https://Shop.example/", "--format", "json"]).await.reports();
    let headline = |row: &Value| (row["run_id"].clone(), row["overall_score"].clone());
    assert_eq!(
        history.iter().map(headline).collect::<Vec<_>>(),
        reports.iter().rev().map(headline).collect::<Vec<_>>()
    );
}
