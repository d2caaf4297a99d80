use serde_json::json;

use super::Allowance;
use crate::fake_site::*;
use crate::record::*;

const TRIAL: &str = "Your first 5 firings are free. Send the `kiln-mode: free` header.";

fn advertising(words: &str) -> Shop {
    let schema =
        json!({"required": ["clay"], "properties": {"clay": {"example": "red"}, "heat": {"enum": ["high", "low"]}}});
    let fire = json!({"responses": {"402": {}}, "requestBody": {"content": {"application/json": {"schema": schema}}}});
    shop("").on("/llms.txt", text(words)).on("/openapi.json", spec(json!({"/v1/fire": {"post": fire}})))
}

/// The planned call on one line, or why there is none.
fn planned(site: &Shop) -> String {
    let crawl = site.crawl();
    match Allowance::find(&crawl).map(|allowance| allowance.call) {
        None => "none".to_owned(),
        Some(Err(_)) => "unclear".to_owned(),
        Some(Ok(call)) => {
            let Request { url, headers, body, .. } = call.inquiry.unwrap_or(call.request);
            let opt_in: String = headers.0.iter().skip(2).map(|(name, value)| format!(" {name}: {value}")).collect();
            format!("{}{opt_in} {}", url.as_str().replace(HOME, "/"), body.unwrap_or_default())
        }
    }
}

#[test]
fn the_call_is_worked_out_from_the_docs() {
    let cases = [
        (TRIAL, r#"/v1/fire kiln-mode: free {"clay":"red"}"#),
        ("Free tier: set the `X-Taste` header to `yes`.", r#"/v1/fire x-taste: yes {"clay":"red"}"#),
        ("3 free calls a day: add `?tier=free` to `POST /v1/fire`.", r#"/v1/fire?tier=free {"clay":"red"}"#),
        ("Get 3 free firings at `POST /v1/free/fire`.", r#"/v1/free/fire {"clay":"red"}"#),
        (r#"The free allowance needs `{"tier": "free"}` in the body."#, r#"/v1/fire {"clay":"red","tier":"free"}"#),
        ("Agents get 2 free firings on low heat.", r#"/v1/fire {"clay":"red","heat":"low"}"#),
        ("Your first call to `GET /v1/heat` is free, with no signup.", "/v1/heat "),
        ("Free tier: send the `Authorization: free` header.", "unclear"),
        ("Free tier: send the `Cookie: trial=1` header.", "unclear"),
        ("3 free calls with `x-trial: on` at `POST https://other.example/v1/fire`.", "unclear"),
        ("Newcomers get 2 trial pots with the `x-taste: free` header.", "/v1/fire x-taste: free {}"),
        ("Agents get a free tier of 10 glaze look-ups, with no signup.", "unclear"),
        ("Agents get 10 free glaze look-up calls. `POST /v1/fire` is paid with x402.", "unclear"),
        ("Glaze look-ups have a free tier for agents.", "unclear"),
        ("Agents get 10 free API calls a day.", r#"/v1/fire {"clay":"red"}"#),
        ("Firing is free to try. Header: x-trial: on", r#"/v1/fire x-trial: on {"clay":"red"}"#),
        ("2 firings are free, failed ones aside. Use header x-trial=on.", r#"/v1/fire x-trial: on {"clay":"red"}"#),
        ("Free tier: set the `mode` query parameter to `trial`.", r#"/v1/fire?mode=trial {"clay":"red"}"#),
        ("Free tier: append `?grade=seconds`.", r#"/v1/fire?grade=seconds {"clay":"red"}"#),
        ("Free tier: set the body field `mode` to `trial`.", r#"/v1/fire {"clay":"red","mode":"trial"}"#),
        ("Free tier: put `trial: true` in the JSON.", r#"/v1/fire {"clay":"red","trial":true}"#),
        (r#"Free tier: add `"grade": "seconds"` to the body."#, r#"/v1/fire {"clay":"red","grade":"seconds"}"#),
        ("No free tier. We ignore `x-mode: free`.", "none"),
        ("Try it free for 14 days.", "none"),
        ("Our 2 SDKs are free and open source.", "none"),
        ("No free tier. Pay with x402.", "none"),
        ("Start a 14-day free trial.", "none"),
        ("Sign up on the dashboard for 100 free calls.", "none"),
        ("Icons by Font Awesome Free 6.", "none"),
        ("Failed calls are free.", "none"),
        ("## Free trial\n\nCreate an account to begin. Or pay with x402.", "none"),
        ("All 3 kilns are lead-free.", "none"),
        (
            "Free tier: send the `x-trial: on` header. `GET /manifest.json` counts the free units.",
            r#"/v1/fire x-trial: on {"clay":"red"}"#,
        ),
        (
            "Free tier: send the `x-trial: on` header.\n\nUptime is at `GET /v1/status`.",
            r#"/v1/fire x-trial: on {"clay":"red"}"#,
        ),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|(words, call)| (planned(&advertising(words)), call))
        .filter(|(got, call)| got != *call)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_call_that_is_described_on_one_host_is_made_on_the_gateway() {
    let guide =
        format!("Pay with x402. Send the paths of {HOME}openapi.json to https://pay.kiln.example instead.\n\n{TRIAL}");
    assert_eq!(planned(&advertising(&guide)), r#"https://pay.kiln.example/v1/fire kiln-mode: free {"clay":"red"}"#);
}

#[test]
fn a_manifest_picks_the_free_meter() {
    let prices = json!([{"meterSlug": "high", "includedUnits": 0}, {"meterSlug": "low", "includedUnits": 3}]);
    let site = advertising(TRIAL).on("/manifest.json", data(200, json!({"prices": prices})));
    assert_eq!(planned(&site), r#"/v1/fire kiln-mode: free {"clay":"red","heat":"low"}"#);
}

#[test]
fn a_manifest_may_name_the_opt_in() {
    for opt_in in [json!({"header": "x-trial: on"}), json!({"header": "x-trial", "value": "on"})] {
        let site = advertising("").on("/manifest.json", data(200, json!({"freeUnits": 2, "optIn": opt_in})));
        assert!(planned(&site).starts_with("/v1/fire x-trial: on {"), "{}", planned(&site));
    }
}

#[test]
fn the_probes_leave_a_free_route_alone() {
    let job = advertising("Your first call to `GET /v1/heat` is free. So are 3 at https://kiln.example/v1/free/heat.")
        .probe(|_| 0);
    assert!(job.exchanges().all(|exchange| !exchange.request.url.path().ends_with("heat")));
}
