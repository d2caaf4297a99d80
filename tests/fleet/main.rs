//! Workers and submitters against the servers that `scripts/test-fleet` starts.

mod rig;
mod sizing;
#[allow(dead_code, reason = "shared with the main suite, which uses the rest")]
#[path = "../it/support/mod.rs"]
mod support;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use itertools::Itertools;
use rig::*;
use serde_json::{Value, json};
use support::*;

const FREE_TIER: &str = "bhv_free_tier_transaction";
const BEHAVIORAL: &str = "--panel panel.yaml --trials 1";

/// A shop with an allowance, whose free call takes as long as `delay` says.
fn generous(delay: impl Fn() -> Duration + Send + Sync + 'static) -> Site {
    let docs = "# Ropewalk\n\nPay per call with x402.\n\nYour first 3 calls are free, with no signup. \
        Send the `x-trial: on` header with `POST /v1/rope`.\n";
    let priced = shop();
    shop().with("/llms.txt", Reply::text(docs)).answering("POST /v1/rope", move |request| {
        match request.header("x-trial") {
            "on" => Reply::json(json!({"rope": "two metres of manila, cut and coiled", "metres": 2})).after(delay()),
            _ => priced.answer(request),
        }
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_sites_outlive_a_worker_and_the_submitter() {
    // The first worker dies while this site's free call is in flight.
    const STALLED: usize = 4;
    let stall = Arc::new(AtomicBool::new(false));
    let stalled = Arc::new(AtomicBool::new(false));
    let rig = Rig::new(S3, 200, |number| match number % 4 {
        0 if number == STALLED => {
            let stall = stall.clone();
            let stalled = stalled.clone();
            generous(move || {
                stalled.store(stall.load(SeqCst), SeqCst);
                Duration::from_secs(if stall.load(SeqCst) { 600 } else { 0 })
            })
        }
        0 => generous(|| Duration::ZERO),
        1 => shop().with("/robots.txt", Reply::text("User-agent: GPTBot\nDisallow: /\n")),
        2 => shop().with("/llms.txt", Reply::text("").status(404)),
        _ => shop(),
    })
    .await;
    rig.world.panel(member(&["click pricing"]));
    let mut local = standings(&rig.run_locally(BEHAVIORAL).await);
    assert_eq!(local.values().filter(|site| site["checks"][FREE_TIER][0] == "pass").count(), 50);
    rig.world.web.take_requests();

    stall.store(true, SeqCst);
    let refusals = rig.ration(4.0, 8.0, member(&["click pricing"]));
    let calls_before = rig.world.provider.calls().len();
    rig.panel("requests_per_minute: 240", "");
    let start_worker = || rig.worker("--panel panel.yaml --sites 12");
    let mut first = start_worker();
    let mut submitter = rig.submitter(BEHAVIORAL);
    until(|| stalled.load(SeqCst)).await;
    let _second = start_worker();
    until(|| rig.world.provider.calls().len() > calls_before + 6).await;
    first.kill().await.unwrap();
    let _third = start_worker();
    until(|| rig.reported() >= 60).await;
    submitter.kill().await.unwrap();
    let calls = rig.world.provider.calls().len();
    until(|| rig.world.provider.calls().len() > calls + 60).await;

    let resumed = rig.submit(&format!("{BEHAVIORAL} --resume")).await;
    assert_eq!(resumed.code, 0, "{}", resumed.err);
    let reports = resumed.reports();
    let mut fleet = standings(&reports);
    assert_eq!(*refusals.lock(), 0, "the provider answered 429");
    let requests = rig.world.web.take_requests();
    let uses = requests.iter().filter(|request| request.header("x-trial") == "on").counts_by(|request| &request.host);
    assert!(uses.values().all(|count| *count == 1), "an allowance was used twice: {uses:?}");

    let run = reports.iter().map(|report| report["run_id"].as_str().unwrap()).all_equal_value().unwrap();
    assert_eq!(standings(&rig.world.asrs(&["replay", run, "--format", "json"]).await.reports()), fleet);

    // A call whose reply died with the worker is not made again, and so cannot be judged.
    let cut_short: Vec<_> = fleet.extract_if(.., |_, site| site["checks"][FREE_TIER][0] == "cant_test").collect();
    assert!(cut_short.len() <= 3, "{cut_short:?}");
    assert!(cut_short.iter().any(|(site, _)| *site == host(STALLED)), "{cut_short:?}");
    for (site, standing) in &cut_short {
        let mut expected = local.remove(site).unwrap();
        expected["checks"][FREE_TIER] = standing["checks"][FREE_TIER].clone();
        assert_eq!(standing["checks"], expected["checks"]);
    }
    assert_eq!(fleet.len() + cut_short.len(), 200);
    local.iter().for_each(|(site, expected)| assert_eq!(&fleet[site], expected, "{site}"));
    println!(
        "{} sites as in a local run, {} free call cut short, {} allowances used once, no 429",
        fleet.len(),
        cut_short.len(),
        uses.len()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn tokens_and_budget_hold_through_a_death_and_resume_redoes_only_what_failed() {
    let rig = Rig::new(FOLDER, 90, |_| shop()).await;
    // Each vote is 1,100 tokens and one dollar.
    rig.panel(
        "tokens_per_minute: 132000, timeout_seconds: 10",
        "roles: [trust], max_output_tokens: 100, price: {input: 0, output: 10000}",
    );
    let refusals = rig.ration(2.0, 8.0, member(&[]));
    let calls = || rig.world.provider.calls().len();
    let mut workers = [(); 3].map(|()| rig.worker("--panel panel.yaml --sites 6"));
    let submitter = rig.submitter("--panel panel.yaml --budget 60");
    until(|| calls() >= 20).await;
    workers[0].kill().await.unwrap();
    let capped = rig.finish(submitter).await;
    assert_eq!(capped.code, 3, "{}", capped.err);
    assert!((55..=60).contains(&calls()), "{} calls", calls());

    // The ledger closes meanwhile, and the next must still know what the dead worker spent.
    let run = capped.reports()[0]["run_id"].as_str().unwrap().to_owned();
    until(|| rig.world.path(FOLDER).join(&run).join("spent.json").exists()).await;
    let spent = calls();
    let votes = |reports: Vec<Value>| reports.iter().filter(|report| report["trust_panel"] != json!([])).count();
    assert_eq!(votes(rig.submit("--panel panel.yaml --budget 60 --resume").await.reports()), votes(capped.reports()));
    assert_eq!(calls(), spent);

    rig.world.web.take_requests();
    let raised = rig.submit("--panel panel.yaml --budget 200 --resume").await;
    assert_eq!((raised.code, votes(raised.reports())), (0, 90), "{}", raised.err);
    assert_eq!(calls() - spent, 90 - votes(capped.reports()));
    assert_eq!(rig.world.web.take_requests().len(), 0, "finished probes were redone");
    assert_eq!(*refusals.lock(), 0, "the provider answered 429");
    let left = std::fs::read_dir(rig.world.path(FOLDER).join(run)).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(left.sorted().collect::<Vec<_>>(), ["manifest.json", "spent.json"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_with_no_network_fails_no_site() {
    let rig = Rig::new(FOLDER, 30, |_| shop()).await;
    let nowhere = FakeWeb::start().await;
    rig.world.write("list.txt", (0..=30).map(host).join("\n"));
    let _cut_off = rig.worker_behind(&nowhere, "");
    let alone = rig.submit("").await;
    assert_eq!(alone.code, 2, "{}", alone.err);
    assert!(alone.out.is_empty(), "{}", alone.err);
    assert!(alone.err.contains("seems to be down"), "{}", alone.err);

    // The last site really is dead, and is reported as a local run would.
    let _sound = rig.worker("--sites 4");
    let local = standings(&rig.run_locally("").await);
    assert_eq!(local.values().filter(|site| site["score"].is_null()).count(), 1);
    assert_eq!(standings(&rig.submit("--resume").await.reports()), local);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_runs_only_the_programs_of_its_own_panels() {
    let rig = Rig::new(FOLDER, 1, |_| shop()).await;
    let program = rig.world.path("agent");
    let mark = rig.world.path("ran");
    script(&program, &format!("touch '{}'; echo '{}'", mark.display(), verdict(5, SLOGAN)));
    let panel = json!({
        "name": "p",
        "providers": {"cli": {"api": "command", "command": [program]}},
        "members": [{"id": "a", "provider": "cli"}],
    });
    rig.world.write("panel.yaml", panel.to_string());
    let mut wary = rig.worker("");
    let refused = rig.submit(BEHAVIORAL).await;
    assert_eq!(refused.code, 2, "{}", refused.err);
    assert!(refused.err.contains("does not trust provider \"cli\""), "{}", refused.err);
    assert!(!mark.exists());

    let pid = rustix::process::Pid::from_raw(wary.id().unwrap() as i32).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    assert!(wary.wait().await.unwrap().success());
    // A damaged file in the exchange does not stop a resume.
    let run = std::fs::read_dir(rig.world.path(FOLDER)).unwrap().next().unwrap().unwrap().path();
    std::fs::write(run.join("site-0.asrs"), "cut sho").unwrap();
    let _willing = rig.worker("--panel panel.yaml");
    assert_eq!(attributions(&rig.submit(&format!("{BEHAVIORAL} --resume")).await.report()), ["reached"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_confirms_the_falls_that_the_submitter_finds() {
    let rig = Rig::new(FOLDER, 2, |_| shop()).await;
    let _worker = rig.worker("");
    assert_eq!(rig.submit("--fail-on-regression").await.code, 0);

    let gone = || Reply::text("").status(404);
    let has_failed = AtomicBool::new(false);
    let fails_once =
        move |request: &Request| if has_failed.swap(true, SeqCst) { shop().answer(request) } else { gone() };
    rig.world.web.add(&host(0), shop().answering("/llms.txt", fails_once));
    rig.world.web.add(&host(1), shop().with("/llms.txt", gone()));
    let ran = rig.submit("--fail-on-regression").await;
    assert!(ran.err.contains(&format!("{}: within noise", host(0))), "{}", ran.err);
    assert!(ran.err.contains(&format!("{}: worse", host(1))), "{}", ran.err);
    assert!(ran.reports().iter().all(|report| report["rechecks"][0]["measured"] == true));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_reuses_the_sessions_in_the_submitters_store() {
    let rig = Rig::new(FOLDER, 1, |_| shop()).await;
    rig.world.panel(member(&["click pricing"]));
    let _worker = rig.worker("--panel panel.yaml");
    let arguments = format!("{BEHAVIORAL} --reuse 7d");
    let first = rig.submit(&arguments).await.report();
    rig.world.provider.take_calls();
    let second = rig.submit(&arguments).await.report();
    assert_eq!(second["behavioral_runs"][0]["reused_from"], first["run_id"]);
    assert!(rig.world.provider.calls().is_empty());
}
