//! Providers as they really behave: their errors, keys and bills.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::*;

const VOTE: &str = r#"{"decision": "proceed", "confidence": 0.9, "concerns": []}"#;
const VOTER: &str = "roles: [trust], price: {input: 2, output: 10}";

/// A server that answers as it is told to, and keeps the requests.
struct Vendor {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Vendor {
    /// `answer` is given each request, its body, and the number of requests before it.
    async fn start(answer: impl Fn(&Request, &Value, usize) -> Reply + Send + Sync + 'static) -> Self {
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let kept = requests.clone();
        let url = serve(move |request| {
            let mut kept = kept.lock();
            let reply = answer(&request, &serde_json::from_str(&request.body).unwrap(), kept.len());
            kept.push(request);
            reply
        });
        Self { url: url.await, requests }
    }

    /// Writes a panel of one member. `URL` in the provider's fields stands for this server.
    fn panel(&self, world: &World, provider: &str, member: &str) {
        let provider = provider.replace("URL", &self.url);
        let member = format!("{{id: a, provider: p, model: m, {member}}}");
        world.write("panel.yaml", format!("{{name: t, providers: {{p: {{{provider}}}}}, members: [{member}]}}"));
    }

    fn chat_panel(&self, world: &World, member: &str) {
        self.panel(world, "api: openai-chat, base_url: 'URL/v1', max_concurrency: 1", member);
    }

    fn calls(&self) -> usize {
        self.requests.lock().len()
    }
}

fn chat_vote(usage: Value) -> Reply {
    Reply::json(json!({"choices": [{"message": {"content": VOTE}}], "usage": usage}))
}

/// Costs a cent at the prices of [`VOTER`].
fn one_cent_vote() -> Reply {
    chat_vote(json!({"prompt_tokens": 1000, "completion_tokens": 800}))
}

async fn run_list(world: &World, sites: usize, more: &[&str]) -> Ran {
    let names: Vec<_> = (0..sites).map(|number| format!("shop{number}.example")).collect();
    names.iter().for_each(|name| world.web.add(name, shop()));
    world.write("sites.txt", names.join("\n"));
    world.asrs(&[&["run", "sites.txt", "--panel", "panel.yaml", "--no-transact"], more].concat()).await
}

fn votes(ran: &Ran) -> usize {
    ran.reports().iter().map(|report| report["trust_panel"].as_array().unwrap().len()).sum()
}

#[tokio::test]
async fn one_refused_conversation_stops_nobody() {
    for refusal in [error(403, "misalignment_policy_violation", "Blocked"), Reply::text("Forbidden").status(403)] {
        let world = World::new().await;
        let vendor =
            Vendor::start(move |_, _, number| if number == 0 { refusal.clone() } else { one_cent_vote() }).await;
        vendor.chat_panel(&world, VOTER);
        assert_eq!(votes(&run_list(&world, 3, &[]).await), 2);
    }
}

#[tokio::test]
async fn a_member_that_refuses_everything_is_stopped_with_its_words() {
    let world = World::new().await;
    let vendor = Vendor::start(|_, _, _| error(400, "invalid_request_error", "temperature is not allowed")).await;
    vendor.chat_panel(&world, VOTER);
    let ran = run_list(&world, 9, &[]).await;
    assert!(ran.err.contains("is stopped: every call is refused (HTTP 400: temperature"), "{}", ran.err);
    assert!(vendor.calls() <= 5, "{} calls", vendor.calls());
}

#[tokio::test]
async fn the_output_limit_goes_under_the_name_that_the_server_takes() {
    let world = World::new().await;
    let vendor = Vendor::start(|_, body, _| match body.get("max_tokens") {
        Some(_) => error(400, "invalid_request_error", "Unsupported parameter: 'max_tokens'"),
        None => one_cent_vote(),
    });
    let vendor = vendor.await;
    vendor.chat_panel(&world, VOTER);
    assert_eq!(votes(&run_list(&world, 1, &[]).await), 1);
    assert!(vendor.requests.lock()[1].body.contains(r#""max_completion_tokens":4096"#));
}

#[tokio::test]
async fn a_budget_holds_when_the_server_thinks_past_the_output_limit() {
    let world = World::new().await;
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 30, "total_tokens": 3800});
    let vendor = Vendor::start(move |_, _, _| chat_vote(usage.clone())).await;
    vendor.panel(&world, "api: openai-chat, base_url: 'URL/v1'", &format!("{VOTER}, max_output_tokens: 100"));
    let ran = run_list(&world, 12, &["--budget", "0.10"]).await;
    // Each call is billed three cents.
    assert_eq!(vendor.calls(), 3);
    assert_eq!(ran.code, 3);
}

#[tokio::test]
async fn a_monthly_budget_holds_across_runs_and_pruning() {
    let world = World::new().await;
    let vendor = Vendor::start(|_, _, _| one_cent_vote()).await;
    vendor.chat_panel(&world, &format!("{VOTER}, max_output_tokens: 800"));
    let monthly = ["--monthly-budget", "0.05"];
    assert_eq!(run_list(&world, 3, &monthly).await.code, 0);
    assert_eq!(world.asrs(&["prune", "--older-than", "0s"]).await.code, 0);
    let second = run_list(&world, 3, &monthly).await;
    assert_eq!(second.code, 3);
    assert!(second.err.contains("--monthly-budget"), "{}", second.err);
    assert!((4..=5).contains(&vendor.calls()), "{} calls", vendor.calls());
}

#[tokio::test]
async fn runs_at_the_same_time_share_the_monthly_budget() {
    let world = World::new().await;
    let vendor = Vendor::start(|_, _, _| one_cent_vote().after(std::time::Duration::from_millis(300))).await;
    vendor.chat_panel(&world, &format!("{VOTER}, max_output_tokens: 800"));
    let arguments = |task| ["--monthly-budget", "0.05", "--task", task];
    let [first, second] = ["buy rope", "buy twine"].map(arguments);
    tokio::join!(run_list(&world, 5, &first), run_list(&world, 5, &second));
    assert!((1..=5).contains(&vendor.calls()), "{} calls", vendor.calls());
}

#[tokio::test]
async fn a_dry_run_estimates_from_the_store_and_warns_of_the_budget() {
    let world = World::new().await;
    let vendor = Vendor::start(|_, _, _| one_cent_vote()).await;
    vendor.chat_panel(&world, VOTER);
    let planned = run_list(&world, 2, &["--dry-run"]).await.report();
    assert_eq!(planned["members"][0]["jobs_sampled"], 0);
    run_list(&world, 2, &[]).await;
    let ran = run_list(&world, 50, &["--dry-run", "--budget", "0.25"]).await;
    assert_eq!(ran.report()["members"][0]["tokens"], 50 * 1800);
    assert!(ran.err.contains("the estimate of $0.50 passes the budget, $0.25"), "{}", ran.err);
    assert_eq!(vendor.calls(), 2);
}

#[tokio::test]
async fn a_vote_that_is_cut_off_says_what_to_raise() {
    let world = World::new().await;
    let cut_off = Reply::json(json!({"choices": [{"message": {"content": "{\"deci"}, "finish_reason": "length"}]}));
    Vendor::start(move |_, _, _| cut_off.clone()).await.chat_panel(&world, VOTER);
    let report = run_list(&world, 1, &[]).await.report();
    assert!(report["harness_failures"][0].as_str().unwrap().contains("max_output_tokens"));
}

#[tokio::test]
async fn a_server_that_drops_old_messages_fails_the_session_and_not_the_site() {
    let world = World::new().await;
    let vendor = Vendor::start(|_, _, number| {
        let (name, arguments) = [("open", json!({"url": "/long"})), ("submit_verdict", verdict(0, ""))][number].clone();
        let message = json!({"tool_calls": [{"function": {"name": name, "arguments": arguments}}]});
        Reply::json(json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 4000 - number}}))
    });
    vendor.await.chat_panel(&world, "roles: [shopper]");
    let report = world.shop(shop().with("/long", page(&"Many words here. ".repeat(700)))).await;
    assert_eq!(attributions(&report), ["harness_failed"]);
    assert!(report["harness_failures"][0].as_str().unwrap().contains("OLLAMA_CONTEXT_LENGTH"));
}

#[tokio::test]
async fn each_cloud_gets_its_key_where_it_wants_it() {
    let anthropic = json!({"content": [{"type": "text", "text": VOTE}]});
    let gemini = json!({"candidates": [{"content": {"parts": [{"text": VOTE}]}}]});
    let chat = json!({"choices": [{"message": {"content": VOTE}}]});
    let bearer = format!("Bearer {API_KEY}");
    let key_in_query = format!("/v1/models/m:generateContent?key={API_KEY}");
    for (provider, reply, path, header, value) in [
        ("api: gemini, base_url: 'URL/v1'", &gemini, "/v1/models/m:generateContent", "x-goog-api-key", API_KEY),
        ("api: gemini, base_url: 'URL/v1', api_key_query: key", &gemini, &key_in_query, "x-goog-api-key", ""),
        (
            "api: openai-chat, base_url: 'URL/d?api-version=1', api_key_header: Api-Key",
            &chat,
            "/d/chat/completions?api-version=1",
            "api-key",
            API_KEY,
        ),
        (
            "api: anthropic, base_url: URL, api_key_header: authorization",
            &anthropic,
            "/messages",
            "authorization",
            &bearer,
        ),
        ("api: anthropic-bedrock, base_url: URL", &anthropic, "/model/m/invoke", "authorization", &bearer),
        ("api: anthropic, base_url: URL, headers: {x-team: '${TEST_KEY}'}", &anthropic, "/messages", "x-team", API_KEY),
    ] {
        let world = World::new().await;
        let reply = Reply::json(reply.clone());
        let vendor = Vendor::start(move |_, _, _| reply.clone()).await;
        vendor.panel(&world, &format!("{provider}, api_key_env: TEST_KEY"), VOTER);
        assert_eq!(votes(&run_list(&world, 1, &[]).await), 1, "{provider}");
        let request = &vendor.requests.lock()[0];
        assert_eq!([request.target.as_str(), request.header(header)], [path, value], "{provider}");
    }
}

#[tokio::test]
async fn a_printed_token_is_shared_renewed_when_it_expires_and_never_recorded() {
    let world = World::new().await;
    script(&world.path("token"), "echo >> printed; echo secret-token-$(wc -l < printed | tr -d ' ')");
    let vendor = Vendor::start(|request, _, number| match request.header("authorization") {
        "Bearer secret-token-1" if number >= 2 => error(401, "UNAUTHENTICATED", "Expired"),
        token => {
            Reply::json(json!({"content": [{"type": "text", "text": VOTE.replace("[]", &format!("[{token:?}]"))}]}))
        }
    });
    let vendor = vendor.await;
    vendor.panel(&world, "api: anthropic-vertex, base_url: URL, api_key_command: [./token], max_concurrency: 1", VOTER);
    let ran = run_list(&world, 4, &[]).await;
    assert_eq!(votes(&ran), 4);
    assert_eq!(std::fs::read(world.path("printed")).unwrap().len(), 2);
    assert!(!ran.out.contains("secret-token"), "{}", ran.out);
}

#[tokio::test]
async fn the_live_doctor_takes_each_member_through_a_tool_call() {
    let world = World::new().await;
    let turns = Arc::new(AtomicUsize::new(0));
    let counted = turns.clone();
    world.provider.script("sound", move |_| match counted.fetch_add(1, Ordering::SeqCst) {
        0 => tool("find", json!({"text": "test"})),
        _ => Says::Text("OK".into()),
    });
    world.provider.script("toolless", |_| Says::Text("I have no tools.".into()));
    world.provider.script("unknown", |_| Says::Raw(error(404, "not_found_error", "No such model")));
    let members = [("sound", "anthropic"), ("toolless", "openai-chat"), ("unknown", "openai-responses")];
    world.write("panel.yaml", world.provider.panel(&members, "", ""));

    assert_eq!(world.asrs(&["doctor", "--panel", "panel.yaml"]).await.code, 0);
    assert!(world.provider.calls().is_empty());
    let ran = world.asrs(&["doctor", "--panel", "panel.yaml", "--live"]).await;
    assert_eq!(ran.code, 2);
    assert_eq!(turns.load(Ordering::SeqCst), 2);
    for expected in ["ok       member sound: answered", "toolless: it answered, but called no tool", "No such model"] {
        assert!(ran.out.contains(expected), "{}", ran.out);
    }
}
