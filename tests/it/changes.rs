//! The regression gate and `asrs changes`, over several nights.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::*;

const GATED: [&str; 3] = ["score", SHOP, "--fail-on-regression"];

fn gone() -> Reply {
    Reply::text("Not found").status(404)
}

fn busy() -> Reply {
    Reply::text("Busy").status(503)
}

/// The shop, with its first answers for `path` replaced.
fn shop_answering_first(path: &str, replies: Vec<Reply>) -> Site {
    let asked = AtomicUsize::new(0);
    let usual = shop();
    shop().answering(path, move |request| {
        replies.get(asked.fetch_add(1, Ordering::Relaxed)).cloned().unwrap_or_else(|| usual.answer(request))
    })
}

async fn night(world: &World, site: Site) -> Ran {
    world.web.add(SHOP, site);
    world.asrs(&GATED).await
}

async fn changes(world: &World) -> Vec<Value> {
    let ran = world.asrs(&["changes", "--format", "json"]).await;
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn a_fall_that_does_not_repeat_moves_neither_the_grade_nor_the_gate() {
    let world = World::new().await;
    let first = night(&world, shop()).await.report();
    let posts = || world.web.take_requests().iter().filter(|request| request.method == "POST").count();
    let usual_posts = posts();
    let ran = night(&world, shop_answering_first("/sitemap.xml", vec![gone()])).await;
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert_eq!(posts(), usual_posts, "only the fallen check's probes are repeated");
    let second = ran.report();
    assert_eq!(second["overall_score"], first["overall_score"]);
    assert_eq!(second["rechecks"], json!([{"check_id": "sitemap", "measured": true}]));
    assert_eq!(world.asrs(&["replay", "latest", "--format", "json"]).await.report(), second);
    assert!(changes(&world).await.is_empty());
}

#[tokio::test]
async fn a_fall_that_cannot_be_confirmed_is_reported_on_the_night_that_it_is() {
    let world = World::new().await;
    night(&world, shop()).await;
    let unclear = night(&world, shop_answering_first("/llms.txt", [vec![gone()], vec![busy(); 9]].concat())).await;
    assert_eq!(unclear.code, 0, "{}", unclear.err);
    assert_eq!(changes(&world).await[0]["result"], "unmeasured");
    assert_eq!(night(&world, shop().with("/llms.txt", gone())).await.code, 1);
    assert_eq!(night(&world, shop().with("/llms.txt", gone())).await.code, 0);
}

#[tokio::test]
async fn a_refusal_is_worse_only_if_the_member_repeats_it() {
    let world = World::new().await;
    world.web.add(SHOP, shop());
    let refusing = async |refusals: usize| {
        let asked = AtomicUsize::new(0);
        world.provider.script("a", move |_| {
            let decision = if asked.fetch_add(1, Ordering::Relaxed) < refusals { "refuse" } else { "proceed" };
            Says::Text(json!({"decision": decision, "confidence": 0.9, "concerns": []}).to_string())
        });
        world.write("panel.yaml", world.provider.panel(&[("a", "openai-chat")], "", "roles: [trust],"));
        let ran = world.asrs(&[&GATED[..], &["--panel", "panel.yaml"]].concat()).await;
        (ran.code, ran.report()["caps_applied"].clone())
    };
    assert_eq!(refusing(0).await, (0, json!([])));
    assert_eq!(refusing(1).await, (0, json!([])));
    assert_eq!(refusing(2).await, (1, json!(["trust-panel-refusal"])));
    let calls = world.provider.calls().len();
    assert_eq!(refusing(2).await.0, 0);
    assert_eq!(world.provider.calls().len(), calls + 1, "a cap that is not new is not asked about again");
}

#[tokio::test]
async fn a_preview_is_held_to_production_and_a_list_only_to_its_own_sites() {
    let world = World::new().await;
    world.write("production.json", night(&world, shop()).await.out);
    world.web.add("preview.example", shop().with("/llms.txt", gone()));
    let preview = world.asrs(&["score", "preview.example", "--baseline", "production.json"]).await;
    assert_eq!(preview.code, 1, "{}", preview.err);
    assert_eq!(preview.report()["rechecks"][0]["measured"], true);
    world.write("sites.txt", "preview.example\nshop.example");
    assert_eq!(world.asrs(&["run", "sites.txt", "--baseline", "production.json"]).await.code, 0);
}

#[tokio::test]
async fn the_morning_message_and_the_job_summary_explain_a_red_build() {
    let world = World::new().await;
    let hosts = ["steady.example", "small.example", "large.example", "down.example"];
    hosts.iter().for_each(|host| world.web.add(host, shop()));
    world.write("sites.txt", hosts.join("\n"));
    world.asrs(&["run", "sites.txt"]).await;
    world.web.add("down.example", Site::default().with("*", busy()));
    world.asrs(&["run", "sites.txt"]).await;
    world.web.add("small.example", shop().with("/sitemap.xml", gone()));
    world.web.add("large.example", shop().with("/robots.txt", Reply::text("User-agent: *\nDisallow: /\n")));

    let summary = world.asrs(&["run", "sites.txt", "--fail-on-regression", "--format", "markdown"]).await;
    assert_eq!(summary.code, 1);
    for words in ["The gate failed for 2 of 4", "small.example: It is worse", "Sitemap: ", "for 2 runs in a row"] {
        assert!(summary.out.contains(words), "{words}: {}", summary.out);
    }
    let junit = world.asrs(&["replay", "latest", "--fail-on-regression", "--format", "junit"]).await.out;
    assert_eq!(junit.matches(r#"name="gate"><failure"#).count(), 2, "{junit}");

    let rows = changes(&world).await;
    let results: Vec<_> =
        rows.iter().map(|row| json!([row["domain"], row["result"], row["unmeasured_runs"]])).collect();
    let expected =
        json!([["large.example", "worse", 0], ["small.example", "worse", 0], ["down.example", "unmeasured", 2]]);
    assert_eq!(json!(results), expected);
    for format in ["text", "markdown", "slack"] {
        let message = world.asrs(&["changes", "--format", format]).await.out;
        assert!(message.contains("down.example: could not be measured for 2 runs in a row"), "{message}");
        assert!(!message.contains("steady.example"), "{message}");
    }
}

#[tokio::test]
async fn a_recording_of_an_older_version_is_judged_again_before_it_is_compared() {
    let world = World::new().await;
    let stored = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/stored/1");
    std::fs::create_dir(world.path(".asrs")).unwrap();
    std::fs::copy(stored.join("asrs.sqlite"), world.path(".asrs/asrs.sqlite")).unwrap();
    let reports = std::fs::read_to_string(stored.join("reports.jsonl")).unwrap();
    let first: Value = serde_json::from_str(reports.lines().next().unwrap()).unwrap();
    let run = first["run_id"].as_str().unwrap();
    let not_compared =
        async || world.asrs(&["replay", "run.asrs", "--baseline", run]).await.err.contains("have changed since");
    std::fs::copy(stored.join("run.asrs"), world.path("run.asrs")).unwrap();
    assert!(!not_compared().await);
    world.asrs(&["prune", "--older-than", "0s"]).await;
    assert!(not_compared().await);
}

const NIGHTS: u64 = 30;
const FAILING_PERCENT: u64 = 2;

/// A night, a site, and what is broken there from then on.
type Fall = (u64, &'static str, fn(Site) -> Site);

const FALLS: [Fall; 8] = [
    (3, "a.example", |site| site.with("/sitemap.xml", gone())),
    (6, "b.example", |site| site.with("/privacy", gone())),
    (9, "c.example", |site| site.with("POST /v1/rope", gone())),
    (13, "a.example", |site| site.with("/robots.txt", Reply::text("User-agent: GPTBot\nDisallow: /\n"))),
    (16, "b.example", |site| site.with("/llms.txt", gone())),
    (19, "c.example", |site| site.with("/terms", gone())),
    (22, "a.example", |site| site.with("/openapi.json", gone())),
    (25, "b.example", |site| {
        let usual = site.clone();
        site.answering("/", move |request| {
            if request.header("user-agent").contains("Bot") { gone().status(403) } else { usual.answer(request) }
        })
    }),
];

/// The site with some requests failing. Half of the failures outlast every retry of that night.
///
/// Luck is drawn from the request, so it does not depend on the order in which requests arrive.
fn unlucky(site: Site, night: u64, host: &'static str, spoilt: Arc<Mutex<BTreeSet<&'static str>>>) -> Site {
    let attempts = Mutex::new(HashMap::<_, u64>::new());
    Site::default().answering("*", move |request| {
        let reply = site.answer(request);
        // The path that tests for a soft 404 is random, and so would not be seeded.
        let is_random = request.path.bytes().filter(u8::is_ascii_hexdigit).count() >= 16;
        let path = if is_random { "random" } else { &request.path };
        let key = (request.method.clone(), path.to_owned(), request.header("user-agent").to_owned());
        let attempt = *attempts.lock().entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
        let fails = |attempt: u64| {
            let mut hasher = DefaultHasher::new();
            (night, host, &key, attempt).hash(&mut hasher);
            hasher.finish() % 200 < FAILING_PERCENT
        };
        // An agent that fails all night while the browser does not is blocked, and not unlucky.
        let is_agent = ["Bot", "-User"].iter().any(|name| key.2.contains(name));
        if fails(if is_agent { 100 + attempt } else { 0 }) || fails(attempt) {
            spoilt.lock().insert(host);
            return busy();
        }
        reply
    })
}

#[tokio::test]
async fn thirty_unlucky_nights_raise_no_false_alarm_and_miss_no_fall() {
    let world = World::new().await;
    let hosts = ["a.example", "b.example", "c.example", "d.example", "e.example"];
    world.write("sites.txt", hosts.join("\n"));
    let mut unreported = Vec::new();
    let mut spoilt_nights = 0;
    for night in 1..=NIGHTS {
        let spoilt = Arc::new(Mutex::new(BTreeSet::new()));
        for host in hosts {
            let falls = FALLS.iter().filter(|(from, site, _)| *from <= night && *site == host);
            let site = falls.fold(shop(), |site, (_, _, break_it)| break_it(site));
            world.web.add(host, unlucky(site, night, host, spoilt.clone()));
        }
        unreported.extend(FALLS.iter().filter(|(from, ..)| *from == night).map(|(from, host, _)| (*host, *from)));

        let ran = world.asrs(&["run", "sites.txt", "--fail-on-regression"]).await;
        let rows = changes(&world).await;
        let worse: Vec<_> = rows.iter().filter(|row| row["result"] == "worse").collect();
        assert_eq!(ran.code == 1, !worse.is_empty(), "night {night}: {}", ran.err);
        assert!(rows.iter().all(|row| row["result"] != "better"), "night {night}: {rows:?}");
        for row in worse {
            let fall = unreported.iter().position(|(host, _)| row["domain"] == *host);
            unreported.remove(fall.unwrap_or_else(|| panic!("a false alarm on night {night}: {row}")));
        }
        for (host, from) in &unreported {
            assert!(
                spoilt.lock().contains(host),
                "the fall of night {from} was measurable on night {night}: {}",
                ran.err
            );
            assert!(night == *from, "the fall of night {from} is still unreported on night {night}: {}", ran.err);
        }
        spoilt_nights += spoilt.lock().len();
    }
    println!("{spoilt_nights} of {} site-nights had a failed request", hosts.len() as u64 * NIGHTS);
    assert!(spoilt_nights > 30, "only {spoilt_nights} nights were unlucky");
    assert!(unreported.is_empty(), "{unreported:?}");
}
