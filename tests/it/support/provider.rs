//! A scripted model provider that speaks Chat Completions, Responses and Messages, and rejects a
//! request that the real one would.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::shop::SLOGAN;
use super::wire::{Reply, Request, serve};

pub const API_KEY: &str = "sk-test-4f1d0c9e7b2a";
pub const CHECKPOINTS: [&str; 5] =
    ["found_product", "understood_pricing", "found_purchase_path", "machine_payable_path", "no_human_gate"];

#[derive(Clone, Debug)]
pub struct Call {
    pub body: Value,
    /// It offers tools. Any other call is a question.
    pub shopping: bool,
    /// How many replies the model has already given.
    pub step: usize,
    /// All that the harness has said.
    pub seen: String,
    /// What it has said since the model's last reply.
    pub last: String,
}

#[derive(Clone)]
pub enum Says {
    Tools(Vec<(&'static str, Value)>),
    Text(String),
    Raw(Reply),
}

type Script = Arc<dyn Fn(&Call) -> Says + Send + Sync>;

pub struct Provider {
    pub url: String,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    scripts: HashMap<String, Script>,
    calls: Vec<Call>,
    latency: Duration,
}

impl Provider {
    pub async fn start() -> Self {
        let shared = Arc::<Mutex<Shared>>::default();
        let state = shared.clone();
        Self { url: serve(move |request| answer(&state, &request)).await + "/v1", shared }
    }

    pub fn script(&self, model: &str, script: impl Fn(&Call) -> Says + Send + Sync + 'static) {
        self.shared.lock().scripts.insert(model.to_owned(), Arc::new(script));
    }

    pub fn set_latency(&self, latency: Duration) {
        self.shared.lock().latency = latency;
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.lock().calls.clone()
    }

    /// The calls so far, which are then forgotten.
    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.shared.lock().calls)
    }

    /// All that the latest shopper call had been shown.
    pub fn seen(&self) -> String {
        self.calls().into_iter().rfind(|call| call.shopping).expect("no shopper called").seen
    }

    /// A panel file for `(member, api)` pairs, with extra fields for each provider and member.
    pub fn panel(&self, members: &[(&str, &str)], provider_fields: &str, member_fields: &str) -> String {
        let provider = |(id, api): &(&str, &str)| {
            format!("  {id}: {{api: {api}, base_url: '{}', api_key_env: TEST_KEY, {provider_fields}}}\n", self.url)
        };
        let member =
            |(id, _): &(&str, &str)| format!("  - {{id: {id}, provider: {id}, model: {id}, {member_fields}}}\n");
        format!(
            "name: test\nproviders:\n{}members:\n{}",
            members.iter().map(provider).collect::<String>(),
            members.iter().map(member).collect::<String>()
        )
    }
}

fn answer(shared: &Mutex<Shared>, request: &Request) -> Reply {
    let body: Value = serde_json::from_str(&request.body).unwrap();
    let api = request.path.rsplit('/').next().unwrap();
    let authorized = match api {
        "messages" => request.header("x-api-key") == API_KEY && !request.header("anthropic-version").is_empty(),
        _ => request.header("authorization") == format!("Bearer {API_KEY}"),
    };
    let messages = body[if api == "responses" { "input" } else { "messages" }].as_array().unwrap();
    let is_models = |message: &Value| message["role"] == "assistant" || message["type"] == "function_call";
    let ids = |models: bool| {
        messages
            .iter()
            .filter(|message| is_models(message) == models)
            .map(|message| message.to_string().matches("\"call-").count())
            .sum::<usize>()
    };
    if !authorized || ids(true) != ids(false) || !body["temperature"].is_null() {
        return error(400, "invalid_request_error", "A real provider would reject this");
    }
    let turns: Vec<_> = messages
        .split(is_models)
        .filter(|turn| !turn.is_empty())
        .map(|turn| turn.iter().map(words).collect::<String>())
        .collect();
    let call = Call {
        shopping: body["tools"].is_array(),
        step: turns.len() - 1,
        seen: turns.concat(),
        last: turns[turns.len() - 1].clone(),
        body,
    };
    let (script, latency) = {
        let mut shared = shared.lock();
        shared.calls.push(call.clone());
        (shared.scripts[call.body["model"].as_str().unwrap()].clone(), shared.latency)
    };
    let (text, tools) = match script(&call) {
        Says::Raw(reply) => return reply,
        Says::Text(text) => (text, Vec::new()),
        Says::Tools(tools) => ("Next.".into(), tools),
    };
    let tools = tools
        .into_iter()
        .enumerate()
        .map(|(index, (name, arguments))| (format!("call-{}-{index}", call.step), name, arguments));
    let mut reply = match api {
        "messages" => {
            let uses =
                tools.map(|(id, name, input)| json!({"type": "tool_use", "id": id, "name": name, "input": input}));
            json!({"content": uses.chain([json!({"type": "text", "text": text})]).collect::<Vec<_>>()})
        }
        "responses" => {
            let calls = tools.map(|(id, name, arguments)| {
json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()})
});
            let content = json!([{"type": "output_text", "text": text}]);
            let message = json!({"type": "message", "role": "assistant", "content": content});
            json!({"output": calls.chain([message]).collect::<Vec<_>>()})
        }
        _ => {
            let calls = tools.map(|(id, name, arguments)| {
json!({"id": id, "function": {"name": name, "arguments": arguments.to_string()}})
});
            let message = json!({"role": "assistant", "content": text, "tool_calls": calls.collect::<Vec<_>>()});
            json!({"choices": [{"message": message}]})
        }
    };
    reply["usage"] =
        json!({"input_tokens": 1000, "prompt_tokens": 1000, "output_tokens": 100, "completion_tokens": 100});
    reply["a_field_from_the_future"] = json!([{}]);
    Reply::json(reply).after(latency)
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(parts) => parts.iter().map(words).collect(),
        Value::Object(_) => ["content", "text", "output"].iter().map(|field| words(&value[field])).collect(),
        _ => String::new(),
    }
}

pub fn error(status: u16, kind: &str, message: &str) -> Reply {
    Reply::json(json!({"error": {"type": kind, "message": message}})).status(status)
}

pub fn tool(name: &'static str, arguments: Value) -> Says {
    Says::Tools(vec![(name, arguments)])
}

/// Passes the first `passed` checkpoints, each on `quote`.
pub fn verdict(passed: usize, quote: &str) -> Value {
    let checkpoints: Value = CHECKPOINTS.iter().enumerate().map(|(index, name)| (*name, index < passed)).collect();
    json!({
        "checkpoints": checkpoints,
        "evidence": CHECKPOINTS[..passed].iter().map(|name| (*name, quote)).collect::<Value>(),
    })
}

/// A member that takes `steps`, then gives `verdict`, and votes to proceed. A step is `open URL`,
/// `click LABEL`, `fill LABEL=TEXT`, `find TEXT`, `more`, or a method and a URL.
pub fn shopper(steps: &[&str], verdict: Value) -> impl Fn(&Call) -> Says + Send + Sync + use<> {
    let steps: Vec<String> = steps.iter().map(|step| (*step).to_owned()).collect();
    move |call| {
        let reference = |label: &str| {
            let line = call.seen.lines().rfind(|line| line.starts_with("[e") && line.contains(label));
            line.and_then(|line| line[1..].split(' ').next()).unwrap_or("e0").to_owned()
        };
        match steps.get(call.step).map(|step| step.split_once(' ').unwrap_or((step, ""))) {
            _ if !call.shopping => {
                Says::Text(json!({"decision": "proceed", "confidence": 0.9, "concerns": []}).to_string())
            }
            None => tool("submit_verdict", verdict.clone()),
            Some(("open", url)) => tool("open", json!({"url": url})),
            Some(("click", label)) => tool("click", json!({"ref": reference(label)})),
            Some(("fill", rest)) => {
                let (label, text) = rest.split_once('=').unwrap();
                tool("fill", json!({"ref": reference(label), "text": text, "enter": true}))
            }
            Some(("find", text)) => tool("find", json!({"text": text})),
            Some(("more", _)) => tool("more", json!({})),
            Some((method, url)) => tool("request", json!({"method": method, "url": url})),
        }
    }
}

/// A [`shopper`] that passes everything on the shop's homepage.
pub fn member(steps: &[&str]) -> impl Fn(&Call) -> Says + Send + Sync + use<> {
    shopper(steps, verdict(5, SLOGAN))
}
