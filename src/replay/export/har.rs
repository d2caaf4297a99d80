//! Recorded traffic as entries of an HTTP Archive, version 1.2.

use base64::prelude::*;
use serde_json::{Value, json};
use url::Url;

use crate::record::{Event, Exchange, Headers, Job, Method, Observation, Recording, Request, Response, Run, VisitEnd};

/// Headers that could let a reader act as the sender.
const CREDENTIALS: [&str; 6] =
    ["authorization", "proxy-authorization", "x-api-key", "x-payment", "payment-signature", "mcp-session-id"];

/// What stands before the entries.
pub fn opening(run: &Run) -> String {
    let recorded = json!({"id": run.id, "asrs_version": run.asrs_version, "panel": run.panel});
    let creator = json!({"name": "asrs", "version": env!("CARGO_PKG_VERSION")});
    format!(r#"{{"log":{{"version":"1.2","creator":{creator},"_run":{recorded},"entries":["#)
}

/// What stands after the entries.
pub const CLOSING: &str = "\n]}}\n";

/// Every attempt's traffic, with an entry for each redirect.
pub fn entries(recording: &Recording) -> impl Iterator<Item = Value> {
    recording.jobs.iter().flat_map(move |job| {
        let entries = job.events.iter().enumerate().flat_map(move |(place, event)| match event {
            Event::Http(exchange) | Event::Control(exchange) => of_exchange(exchange),
            Event::Observation(observation) if !repeats_exchange(observation, job.events[..place].last()) => {
                of_visits(job, observation)
            }
            _ => Vec::new(),
        });
        entries.map(|mut entry| {
            entry["_site"] = json!(recording.entry.subject.name());
            entry["_job"] = json!(job.key);
            entry
        })
    })
}

/// The `request` tool is recorded both as an exchange and as a visit.
fn repeats_exchange(observation: &Observation, before: Option<&Event>) -> bool {
    let Some(Event::Http(exchange)) = before else { return false };
    observation.visits.last().is_some_and(|visit| visit.url == exchange.request.url)
}

fn of_exchange(exchange: &Exchange) -> Vec<Value> {
    let mut entries = Vec::new();
    let mut sent = exchange.request.clone();
    for redirect in &exchange.redirects {
        let mut answer = response(redirect.status, &redirect.headers);
        answer["redirectURL"] = json!(redirect.to);
        entries.push(entry(exchange.started_at, 0, request(&sent), answer));
        sent.url = redirect.to.clone();
        if sent.method == Method::Post && !matches!(redirect.status, 307 | 308) {
            sent.method = Method::Get;
            sent.body = None;
        }
    }
    let answer = exchange.result.as_ref().map_or_else(|failure| failed(&failure.detail), with_body);
    entries.push(entry(exchange.started_at, exchange.millis, request(&sent), answer));
    entries
}

/// The browser's record has the documents that a step asked for, with no bodies or times.
fn of_visits(job: &Job, observation: &Observation) -> Vec<Value> {
    let one = |url: &Url, answer| {
        let mut sent = request(&Request::get(url.clone()));
        sent["headers"] = json!([]);
        entry(job.started_at, 0, sent, answer)
    };
    let entries = observation.visits.iter().map(|visit| match &visit.end {
        VisitEnd::Answered { url, status, headers } => one(url, response(*status, headers)),
        VisitEnd::Policy { detail } => one(&visit.url, failed(detail)),
        VisitEnd::Failed(failure) => one(&visit.url, failed(&failure.detail)),
    });
    entries.collect()
}

fn entry(started: jiff::Timestamp, millis: u32, request: Value, response: Value) -> Value {
    json!({
        "startedDateTime": format!("{started:.3}"), "time": millis, "request": request, "response": response,
        "cache": {}, "timings": {"send": 0, "wait": millis, "receive": 0},
    })
}

fn request(request: &Request) -> Value {
    let mut headers = request.headers.clone();
    headers.0.insert(0, ("user-agent".into(), request.agent.header().into()));
    let query: Vec<_> = request.url.query_pairs().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let mut sent = json!({
        "method": request.method, "url": request.url[..url::Position::AfterQuery], "httpVersion": "", "cookies": [],
        "headers": fields(&headers), "queryString": query, "headersSize": -1,
        "bodySize": request.body.as_ref().map_or(0, String::len),
    });
    if let Some(body) = &request.body {
        sent["postData"] = json!({"mimeType": media_type(&headers), "text": body});
    }
    sent
}

fn response(status: u16, headers: &Headers) -> Value {
    let reason = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    json!({
        "status": status, "statusText": reason.unwrap_or_default(), "httpVersion": "", "cookies": [],
        "headers": fields(headers), "content": {"size": 0, "mimeType": media_type(headers)}, "redirectURL": "",
        "headersSize": -1, "bodySize": -1,
    })
}

fn with_body(answer: &Response) -> Value {
    let mut response = response(answer.status, &answer.headers);
    let content = &mut response["content"];
    content["size"] = json!(answer.body.len());
    match std::str::from_utf8(&answer.body) {
        Ok(text) => content["text"] = json!(text),
        Err(_) => {
            content["text"] = json!(BASE64_STANDARD.encode(&*answer.body));
            content["encoding"] = json!("base64");
        }
    }
    if answer.cut.is_some() {
        content["comment"] = json!("Only the start of the body was read.");
    }
    response
}

/// Status 0 and `_error` are how browsers write a request that got no answer.
fn failed(cause: &str) -> Value {
    let mut response = response(0, &Headers::default());
    response["_error"] = json!(cause);
    response
}

fn fields(headers: &Headers) -> Vec<Value> {
    let shown = |name: &str, value| if CREDENTIALS.contains(&name) { "[removed]" } else { value };
    headers.0.iter().map(|(name, value)| json!({"name": name, "value": shown(name, value.as_str())})).collect()
}

fn media_type(headers: &Headers) -> &str {
    headers.get("content-type").unwrap_or("application/octet-stream")
}
