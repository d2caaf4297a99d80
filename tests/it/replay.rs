//! Replay, show and export, on runs that the binary really made.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

const PRICE: &str = "$0.04 a metre";

/// Scores the shop with two trials of a shopper that opens the pricing page and asks for the docs.
async fn recorded() -> (World, Ran, String) {
    let world = World::new().await;
    let mut claims = verdict(2, PRICE);
    (claims["blockers"], claims["notes"]) = (json!(["=cmd|' /c calc'!A1\u{1b}[2J"]), json!("My own opinion"));
    world.panel(shopper(&["click pricing", "GET /docs"], claims));
    let moved = Reply::text("").status(301).header("location", "/legal").header("set-cookie", "id=cookie-secret");
    world.web.add(SHOP, shop().with("/terms", moved).with("/legal", page("<h1>Terms of service</h1>")));
    let live = world.asrs(&["score", SHOP, "--panel", "panel.yaml"]).await;
    let id = live.report()["run_id"].as_str().unwrap().to_owned();
    (world, live, id)
}

fn transcript(passed: usize, blocker: &str) -> String {
    let mut claims = verdict(passed, "");
    claims["blockers"] = json!([blocker]);
    claims.to_string()
}

#[tokio::test]
async fn a_run_replays_exactly_from_the_store_and_from_its_file() {
    let (world, live, id) = recorded().await;
    world.web.take_requests();
    let traffic = (0, world.provider.calls().len());
    std::fs::remove_file(world.path("panel.yaml")).unwrap();
    assert_eq!(world.asrs(&["replay", &id, "--format", "json"]).await.out, live.out);
    assert_eq!(world.asrs(&["replay", "latest", "--fail-under", "99"]).await.code, 1);

    let rubric =
        include_str!("../../rubric/asrs-0.4.yaml").replace("\"0.4\"", "mine").replace("outcome: 0.20", "outcome: 9");
    world.write("mine.yaml", rubric);
    let rescored = world.asrs(&["replay", &id, "--rubric", "mine.yaml", "--format", "json"]).await.report();
    assert_eq!((&rescored["rubric_version"], &rescored["checks"]), (&json!("mine"), &live.report()["checks"]));
    assert!(rescored["overall_score"].as_f64() < live.report()["overall_score"].as_f64());

    assert_eq!(world.asrs(&["export", &id, "-o", "night.asrs"]).await.code, 0);
    std::fs::remove_dir_all(world.path(".asrs")).unwrap();
    assert_eq!(world.asrs(&["replay", "night.asrs", "--format", "json"]).await.out, live.out);
    let mut piped = world.command(&["replay", "-", "--format", "json"]);
    piped.stdin(std::fs::File::open(world.path("night.asrs")).unwrap());
    assert_eq!(Ran::wait(piped.spawn().unwrap()).await.out, live.out);
    assert!(!world.path(".asrs").exists());
    assert_eq!((world.web.take_requests().len(), world.provider.calls().len()), traffic);

    let whole = std::fs::read(world.path("night.asrs")).unwrap();
    world.write("cut.asrs", &whole[..whole.len() / 2]);
    let cut = world.asrs(&["export", "cut.asrs", "-o", "night.asrs"]).await;
    assert_eq!(cut.code, 2, "{}", cut.err);
    assert!(cut.err.contains("cut.asrs: it is cut short"), "{}", cut.err);
    assert_eq!(std::fs::read(world.path("night.asrs")).unwrap(), whole);

    let private = world.write("private.har", "");
    std::fs::set_permissions(&private, PermissionsExt::from_mode(0o600)).unwrap();
    assert_eq!(world.asrs(&["export", "night.asrs", "-o", "private.har"]).await.code, 0);
    assert_eq!(private.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn a_list_replays_a_line_a_site_even_when_it_has_one() {
    let world = World::new().await;
    for list in ["b.example\n", "b.example\na.example\n"] {
        list.lines().for_each(|host| world.web.add(host, shop()));
        world.write("sites.txt", list);
        let live = world.asrs(&["run", "sites.txt"]).await;
        let again = world.asrs(&["replay", "latest", "--format", "json"]).await;
        let in_order = list
            .lines()
            .map(|host| live.out.lines().find(|line| line.starts_with(&format!("{{\"domain\":\"{host}"))).unwrap());
        assert_eq!(again.out.lines().collect::<Vec<_>>(), in_order.collect::<Vec<_>>());
    }
    assert_eq!(
        world.asrs(&["replay", "latest", "--site", "A.example", "--format", "json"]).await.report()["domain"],
        "a.example"
    );
    for (arguments, cause) in [
        (&["replay", "latest", "--site", "c.example"][..], "has no site c.example"),
        (&["replay", "nope"], "has no run"),
        (&["replay", "nope.json"], "cannot read nope.json"),
        (&["replay", "latest", "--panel", "baseline"], "no sessions or trust question"),
        (&["show", "latest"], "no shopper session"),
    ] {
        let ran = world.asrs(arguments).await;
        assert_eq!(ran.code, 2, "{arguments:?}: {}", ran.err);
        assert!(ran.out.is_empty(), "{arguments:?}: {}", ran.err);
        assert!(ran.err.contains(cause), "{arguments:?}: {}", ran.err);
    }
}

#[tokio::test]
async fn another_panel_reads_the_recording_and_is_held_to_it() {
    let (world, live, id) = recorded().await;
    let earlier = world.provider.calls();
    world.web.take_requests();
    let mut claims = verdict(4, "pay the x402 challenge");
    claims["evidence"]["understood_pricing"] = json!(PRICE);
    claims["evidence"]["machine_payable_path"] = json!("We take gold coins");
    world.provider.script("b", shopper(&[], claims));
    world.write("other.yaml", world.provider.panel(&[("b", "anthropic")], "", ""));
    let asked = world.asrs(&["replay", &id, "--panel", "other.yaml", "--format", "json"]).await;
    let report = asked.report();
    assert_eq!((asked.code, &report["parent_run_id"], attributions(&report)), (0, &json!(id), vec!["reached"; 2]));
    let session = &report["behavioral_runs"][1];
    assert_eq!((&session["model"], &session["answers"]["found_purchase_path"]), (&json!("b"), &json!(true)));
    assert_eq!(session["reread_of"], json!({"run_id": id, "member": "a", "trial": 2}));
    assert_eq!(
        (&session["unsupported"], &report["trust_panel"][0]["model"]),
        (&json!(["machine_payable_path"]), &json!("b"))
    );
    assert_eq!(check(&report, "x402_probe"), check(&live.report(), "x402_probe"));
    assert!(world.web.take_requests().is_empty());

    let question = |calls: &[Call]| calls.iter().find(|call| !call.shopping).unwrap().seen.clone();
    assert_eq!(question(&world.provider.calls()[earlier.len()..]), question(&earlier));
    assert!(world.provider.seen().contains(PRICE));
    assert!(!world.provider.seen().contains("My own opinion"));
    assert_eq!(world.asrs(&["replay", report["run_id"].as_str().unwrap(), "--format", "json"]).await.out, asked.out);
}

#[tokio::test]
async fn show_and_the_exports_hold_the_sessions_and_no_secret() {
    let (world, _, id) = recorded().await;
    let shown = world.asrs(&["show", &id, "--trial", "2"]).await.out;
    for part in [
        "a trial 2",
        "Step 2 of 4",
        "Clicked the link “pricing”",
        "▶ Rope costs $0.04 a metre.",
        "pass, step 2: “$0.04 a metre”",
    ] {
        assert!(shown.contains(part), "{part} is not in:\n{shown}");
    }
    assert!(world.asrs(&["show", &id, "--member", "z"]).await.err.contains("a trial 1, a trial 2"));

    let export = async |format| world.asrs(&["export", &id, "--format", format]).await;
    let chat = export("jsonl").await;
    let table = export("csv").await;
    let traffic = export("har").await;
    world.asrs(&["export", &id, "-o", "run.asrs"]).await;
    let file =
        String::from_utf8(zstd::decode_all(&std::fs::read(world.path("run.asrs")).unwrap()[..]).unwrap()).unwrap();
    for text in [&shown, &chat.out, &table.out, &traffic.out, &file] {
        assert!([API_KEY, "cookie-secret", "\u{1b}"].iter().all(|secret| !text.contains(secret)));
    }

    let sessions = chat.reports();
    let messages = sessions[1]["messages"].as_array().unwrap();
    let roles: Vec<_> = messages.iter().map(|message| message["role"].as_str().unwrap()).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "assistant", "tool", "assistant"]);
    assert_eq!(messages[2]["tool_calls"][0]["id"], messages[3]["tool_call_id"]);
    assert!(messages[3]["content"].as_str().unwrap().contains(PRICE));

    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(table.out.as_bytes()).deserialize().map(Result::unwrap).collect();
    let cells = ["trial", "understood_pricing", "no_human_gate"].map(|name| &*rows[1][name]);
    assert_eq!((rows.len(), cells), (2, ["2", "1", "0"]));
    assert!(rows[0]["blockers"].starts_with("'="));

    let archive = traffic.report();
    let of = |path: &str, job: &str| -> Vec<&Value> {
        let entries = archive["log"]["entries"].as_array().unwrap().iter();
        let wanted =
            |entry: &&Value| entry["request"]["url"] == format!("https://{SHOP}{path}") && entry["_job"]["job"] == job;
        entries.filter(wanted).map(|entry| &entry["response"]).collect()
    };
    assert_eq!(of("/terms", "probes")[0]["redirectURL"], "https://shop.example/legal");
    assert!(of("/legal", "probes")[0]["content"]["text"].as_str().unwrap().contains("Terms of service"));
    assert_eq!((of("/pricing", "session").len(), of("/docs", "session").len()), (2, 2));
}

#[tokio::test]
async fn a_folder_is_read_past_its_damaged_files() {
    let world = World::new().await;
    std::fs::create_dir(world.path("night")).unwrap();
    let own = transcript(0, "My sandbox would not let me open the site.");
    let utf16: Vec<_> = format!("\u{feff}{own}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.write("night/shop.example_codex_t1.json", utf16);
    world.write("night/shop.example_codex_t2.json", &own[..40]);
    let answer = format!("Here it is:\n```json\n{}\n```", transcript(5, ""));
    world.write(
        "night/shop.example_claude_t1.json",
        json!({"type": "result", "subtype": "success", "result": answer}).to_string(),
    );
    world.write("night/notes.json", "{}");
    world.write("night/a.example_codex_t1.json", "");

    let ran = world.asrs(&["replay", "night", "--format", "json"]).await;
    let reports = ran.reports();
    assert_eq!(reports.iter().map(attributions).collect::<Vec<_>>(), [["reached"], ["environment_blocked"]]);
    assert_eq!((ran.code, &reports[0]["domain"], &reports[0]["scored"]), (3, &json!(SHOP), &json!(false)));
    assert!(ran.err.contains("codex_t2.json: its JSON is cut short"), "{}", ran.err);
    assert!(ran.err.contains("notes.json is passed over"), "{}", ran.err);

    let grouped = world.asrs(&["replay", "night", "--group", "--format", "json"]).await.report();
    assert_eq!(check(&grouped, "hosted_agent_reachability")["points"], 2.5);
    assert_eq!(world.asrs(&["replay", "night/shop.example_codex_t2.json"]).await.code, 2);
    let shown = world.asrs(&["show", "night"]).await;
    assert!(shown.out.contains("Verdict: Blocked by its own vendor"), "{}", shown.err);
    assert_eq!(shown.code, 3, "{}", shown.err);
}

#[tokio::test]
async fn the_published_schema_is_the_one_that_the_types_give() {
    let schema = World::new().await.asrs(&["export", "--schema"]).await.out;
    assert!(
        schema == include_str!("../../docs/report.schema.json"),
        "run `asrs export --schema > docs/report.schema.json`"
    );
}
