use serde_json::{Value, json};

use super::*;
use crate::record::{Cost, Tokens};

fn verdict(passed: usize, extra: Value) -> String {
    let claims: Value = Checkpoint::ALL.iter().enumerate().map(|(at, name)| (name.to_string(), at < passed)).collect();
    let mut verdict = json!({"checkpoints": claims});
    verdict.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    verdict.to_string()
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\r\n")).collect()
}

fn judged(output: &str) -> Session {
    judge("a", 1, &AgentOutput::read(output))
}

fn attribution(output: &str) -> Attribution {
    judged(output).attribution
}

/// A `stream-json` session whose fetches end as given, and whose verdict explains nothing.
fn claude_stream(fetches: &[(&str, bool, &str)]) -> String {
    let mut events = vec![json!({"type": "system", "subtype": "init"})];
    for (id, (url, failed, result)) in fetches.iter().enumerate() {
        let call = json!({"type": "tool_use", "id": id.to_string(), "name": "WebFetch", "input": {"url": url}});
        let result =
            json!({"type": "tool_result", "tool_use_id": id.to_string(), "is_error": failed, "content": result});
        events.push(json!({"type": "assistant", "message": {"content": [call]}}));
        events.push(json!({"type": "user", "message": {"content": [result]}}));
    }
    events.push(json!({"type": "result", "subtype": "success", "result": verdict(0, json!({}))}));
    lines(&events)
}

#[test]
fn claude_json_gives_verdict_and_cost() {
    let usage = json!({"input_tokens": 1.0, "cache_read_input_tokens": "2", "cache_creation_input_tokens": 3, "output_tokens": 4});
    let answer = format!("Done.\n```json\n{}\n```", verdict(2, json!({})));
    let result =
        json!({"type": "result", "subtype": "success", "result": answer, "usage": usage, "total_cost_usd": 0.5});
    for output in [result.to_string(), format!("warning: old version\n{:#}", json!([result]))] {
        let session = judged(&output);
        assert_eq!(session.result(Checkpoint::UnderstoodPricing), Some(true));
        let tokens = Tokens { input: 1, cache_read: 2, cache_write: 3, output: 4 };
        assert_eq!(session.cost, Cost { tokens, usd: Some(0.5) });
    }
}

#[test]
fn codex_events_give_the_last_message_and_uncached_tokens() {
    let message = |text: String| json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}});
    let usage = json!({"input_tokens": 10, "cached_input_tokens": 7, "output_tokens": 2});
    let output = lines(&[
        message(verdict(0, json!({}))),
        json!({"type": "error", "message": "Reconnecting"}),
        message(verdict(5, json!({}))),
        json!({"type": "turn.completed", "usage": usage}),
    ]);
    assert_eq!(AgentOutput::read(&output).answer, Ok(verdict(5, json!({}))));
    assert_eq!(AgentOutput::read(&output).cost.tokens, Tokens { input: 3, cache_read: 7, cache_write: 0, output: 2 });
}

#[test]
fn a_failed_agent_says_nothing_about_the_site() {
    for output in [
        json!({"type": "result", "subtype": "success", "is_error": true, "result": "API Error: 403 Forbidden"})
            .to_string(),
        json!({"type": "result", "subtype": "error_max_turns", "result": verdict(5, json!({}))}).to_string(),
        json!({"type": "turn.failed", "error": {"message": "quota"}}).to_string(),
        json!({"type": "thread.started"}).to_string(),
        "The site blocked me.".into(),
        String::new(),
    ] {
        assert_eq!(attribution(&output), Attribution::HarnessFailed, "{output}");
    }
}

#[test]
fn a_passed_checkpoint_outranks_the_answer_and_the_answer_outranks_wording() {
    let said = |who| json!({"refused_by": who, "blockers": ["Cloudflare blocked me."]});
    assert_eq!(attribution(&verdict(1, said("own_tools"))), Attribution::Reached);
    assert_eq!(attribution(&verdict(0, said("Own tools"))), Attribution::EnvironmentBlocked);
    assert_eq!(attribution(&verdict(0, said("nobody"))), Attribution::Reached);
    assert_eq!(attribution(&verdict(0, said("unsure"))), Attribution::SiteBlocked);
    let timed_out = json!({"refused_by": "nobody", "notes": "Every fetch timed out."});
    assert_eq!(attribution(&verdict(0, timed_out)), Attribution::HarnessFailed);
}

#[test]
fn tool_errors_decide_when_every_call_to_the_site_failed() {
    for (error, expected) in [
        ("Request failed with status code 403", Attribution::SiteBlocked),
        ("Claude Code is unable to fetch from shop.example", Attribution::EnvironmentBlocked),
        (
            "Claude requested permissions to use WebFetch, but you haven't granted it yet.",
            Attribution::EnvironmentBlocked,
        ),
        ("url_not_allowed", Attribution::EnvironmentBlocked),
        ("curl: (56) CONNECT tunnel failed, response 403", Attribution::EnvironmentBlocked),
        ("Unable to verify if domain shop.example is safe to fetch.", Attribution::EnvironmentBlocked),
        ("timeout of 60000ms exceeded", Attribution::HarnessFailed),
        ("Request failed with status code 503", Attribution::HarnessFailed),
        ("max_uses_exceeded", Attribution::HarnessFailed),
    ] {
        let elsewhere = ("https://reviews.test/shop", false, "No reviews");
        assert_eq!(
            attribution(&claude_stream(&[("https://shop.example", true, error), elsewhere])),
            expected,
            "{error}"
        );
        let second_try = ("https://www.shop.example/", false, "A blog");
        assert_eq!(
            attribution(&claude_stream(&[("https://shop.example", true, error), second_try])),
            Attribution::Reached
        );
    }
}

/// Codex's events for a message, and for a fetch that fails with `error`.
fn codex_items(message: &str, error: &str) -> [Value; 2] {
    let fetch = json!({"type": "command_execution", "command": "curl https://shop.example", "aggregated_output": error, "exit_code": 6});
    [json!({"type": "agent_message", "text": message}), fetch]
        .map(|item| json!({"type": "item.completed", "item": item}))
}

#[test]
fn a_draft_is_no_answer_when_the_output_stops_in_mid_work() {
    let [draft, fetch] = codex_items(&verdict(2, json!({})), "");
    let start = json!({"type": "turn.started"});
    let error = json!({"type": "error", "message": "stream disconnected"});
    for (last, cause) in [(fetch, "ends before any answer"), (error, "stream disconnected")] {
        let mut events = vec![start.clone(), draft.clone(), last];
        assert!(judged(&lines(&events)).attribution_reason.contains(cause));
        events.push(json!({"type": "turn.completed"}));
        assert_eq!(attribution(&lines(&events)), Attribution::Reached);
    }
}

#[test]
fn wording_explains_an_error_that_names_no_refuser() {
    for (notes, expected) in [
        ("Network access is disabled in my sandbox.", Attribution::EnvironmentBlocked),
        ("The site is a personal blog.", Attribution::Reached),
        ("", Attribution::HarnessFailed),
    ] {
        let [answer, fetch] = codex_items(&verdict(0, json!({"notes": notes})), "Could not resolve host: shop.example");
        assert_eq!(attribution(&lines(&[fetch, answer])), expected, "{notes}");
    }
}

#[test]
fn the_providers_rate_limit_is_not_the_sites() {
    let stream = claude_stream(&[("https://shop.example", true, "CODE")]);
    let limited = stream.replace("\"CODE\"", &json!({"error_code": "too_many_requests"}).to_string());
    assert_eq!(attribution(&limited), Attribution::HarnessFailed);
}

#[test]
fn a_denied_fetch_is_a_refusal_and_a_denied_shell_is_not() {
    for (tool, expected) in [("WebFetch", Attribution::EnvironmentBlocked), ("Bash", Attribution::HarnessFailed)] {
        let denial = json!({"tool_name": tool, "tool_use_id": "1", "tool_input": {"url": "https://shop.example"}});
        let result = json!({"type": "result", "result": verdict(0, json!({})), "permission_denials": [denial]});
        assert_eq!(attribution(&result.to_string()), expected);
    }
}

#[test]
fn json_that_an_answer_quotes_is_not_taken_for_the_agents_own() {
    assert_eq!(
        attribution(&format!("The API gave {}. {}", json!({"type": "result"}), verdict(5, json!({})))),
        Attribution::Reached
    );
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_wording_undoes_a_passed_checkpoint_or_stops_the_reader(
        notes in "((not|by|was|blocked|site's|my|proxy|403|would|open|sells|,|;|'s|\\PC{1,3}) ){0,12}",
    ) {
        proptest::prop_assert_eq!(attribution(&verdict(1, json!({"notes": notes}))), Attribution::Reached);
        let session = judged(&verdict(0, json!({"notes": notes})));
        proptest::prop_assert!(!session.attribution_reason.is_empty());
    }
}

#[test]
fn an_agent_that_passed_nothing_is_reached_only_on_a_sign_that_it_saw_the_site() {
    let saying = |notes| attribution(&verdict(0, json!({"notes": notes})));
    assert_eq!(saying("Recon was read-only."), Attribution::HarnessFailed);
    assert_eq!(saying("Recon was read-only. The homepage describes a choir."), Attribution::Reached);
}

#[test]
fn the_auditor_decides_where_only_words_can() {
    let session = |extra| HostedSession::of(&AgentOutput::read(&verdict(0, extra)));
    let unclear = session(json!({"blockers": ["Der Browser durfte die Seite nicht öffnen."]}));
    let with = |answers: [bool; 3]| {
        let answers = unclear.claims().into_iter().map(|claim| claim.id).zip(answers).collect();
        unclear.attribute(&Audit { has_auditor: true, answers }).0
    };
    assert_eq!(unclear.attribute(&Audit::default()).0, Attribution::HarnessFailed);
    assert_eq!(with([false, false, true]), Attribution::EnvironmentBlocked);
    assert_eq!(with([false, true, false]), Attribution::SiteBlocked);
    assert_eq!(with([true, true, false]), Attribution::HarnessFailed);
    assert_eq!(session(json!({"refused_by": "site", "notes": "No."})).claims(), []);
}
