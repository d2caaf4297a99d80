//! A provider's raw reply, read alike in a live run and a replay. Unknown fields are ignored.

use serde_json::{Value, json};

use super::{Cost, Tokens, hosted};
use crate::record::{Api, Event, Job, Member, Price, Recording};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The provider's own safety layer stopped the model, which says nothing about the site.
    pub safety_stop: bool,
    pub tokens: Tokens,
    /// What a hosted agent says that it spent.
    pub own_usd: Option<f64>,
    /// What the next request sends back as the model's turn.
    pub echo: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Null when they were not JSON.
    pub arguments: Value,
}

impl Reply {
    /// Nothing if the body is not a reply of that API.
    pub fn read(api: Api, body: &[u8]) -> Option<Self> {
        let json = || serde_json::from_slice::<Value>(body).ok();
        match api {
            Api::Anthropic => anthropic(&json()?),
            Api::OpenaiResponses => responses(&json()?),
            Api::OpenaiChat | Api::Baseline => chat(&json()?),
            Api::Command => {
                let hosted::Output { answer, cost, .. } = hosted::Output::read(&String::from_utf8_lossy(body));
                // All that a hosted agent prints is a reply, because its errors are evidence too.
                Some(Self {
                    text: answer.unwrap_or_default(),
                    tokens: cost.tokens,
                    own_usd: cost.usd,
                    ..Self::default()
                })
            }
        }
    }

    /// The replies of a job, in order.
    pub fn all(job: &Job) -> impl DoubleEndedIterator<Item = Self> {
        job.events.iter().filter_map(|event| match event {
            Event::Reply { api, body } => Self::read(*api, body),
            _ => None,
        })
    }

    /// The text that ended a job, unless a safety stop did.
    pub fn final_text(job: &Job) -> Option<String> {
        Self::all(job).next_back().filter(|reply| !reply.safety_stop).map(|reply| reply.text)
    }
}

impl Cost {
    pub const FREE: Self =
        Self { tokens: Tokens { input: 0, cache_read: 0, cache_write: 0, output: 0 }, usd: Some(0.0) };

    /// What one reply cost. A hosted agent's own figure outranks the panel file's.
    pub fn of_reply(member: &Member, reply: &Reply) -> Self {
        Self { tokens: reply.tokens, usd: reply.own_usd.or(member.price.map(|price| reply.tokens.priced(price))) }
    }

    pub fn of_job(member: &Member, job: &Job) -> Self {
        Reply::all(job).map(|reply| Self::of_reply(member, &reply)).sum()
    }

    /// Counts every attempt, since one that was redone was still paid for.
    pub fn of_recording(recording: &Recording) -> Self {
        recording.jobs.iter().filter_map(|job| Some(Self::of_job(recording.member(job.key.member()?)?, job))).sum()
    }
}

impl std::iter::Sum for Cost {
    /// One unknown price makes the total unknown, and not too low.
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let add = |(a, b): (f64, f64)| ((a + b) * 1e9).round() / 1e9;
        costs.fold(Self::FREE, |sum, cost| Self {
            tokens: sum.tokens + cost.tokens,
            usd: sum.usd.zip(cost.usd).map(add),
        })
    }
}

impl Tokens {
    /// A planning figure for a session of about eight steps, with no help from a cache.
    pub const LIKELY_SESSION: Self = Self { input: 50_000, cache_read: 0, cache_write: 0, output: 2_000 };
    /// A planning figure for the trust question.
    pub const LIKELY_VOTE: Self = Self { input: 2_500, cache_read: 0, cache_write: 0, output: 400 };

    /// Dollars for one call that used these tokens.
    pub fn priced(self, price: Price) -> f64 {
        match price {
            Price::PerCall(usd) => usd,
            Price::PerMillionTokens { input, output, cache_read, cache_write } => {
                let parts = [
                    (self.input, input),
                    (self.output, output),
                    (self.cache_read, cache_read),
                    (self.cache_write, cache_write),
                ];
                parts.iter().map(|(tokens, usd)| *tokens as f64 * usd).sum::<f64>() / 1e6
            }
        }
    }
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text_of<'a>(parts: impl Iterator<Item = &'a Value>) -> String {
    parts.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// Compatible servers leave out ids, and send arguments as an object or as broken JSON.
fn call(index: usize, id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    ToolCall {
        id: id.as_str().filter(|id| !id.is_empty()).map_or_else(|| format!("tool{index:05}"), str::to_owned),
        name: name.as_str().unwrap_or_default().to_owned(),
        arguments: arguments
            .as_str()
            .map_or_else(|| arguments.clone(), |json| serde_json::from_str(json).unwrap_or_default()),
    }
}

/// OpenAI's input counts include the cached tokens.
fn openai_tokens(input: &Value, details: &Value, output: &Value) -> Tokens {
    let cache_read = count(&details["cached_tokens"]);
    Tokens { input: count(input).saturating_sub(cache_read), cache_read, cache_write: 0, output: count(output) }
}

fn anthropic(body: &Value) -> Option<Reply> {
    let (blocks, usage) = (body["content"].as_array()?, &body["usage"]);
    let uses = blocks.iter().filter(|block| block["type"] == "tool_use").enumerate();
    Some(Reply {
        text: text_of(blocks.iter()),
        calls: uses.map(|(index, block)| call(index, &block["id"], &block["name"], &block["input"])).collect(),
        safety_stop: body["stop_reason"] == "refusal",
        tokens: Tokens {
            input: count(&usage["input_tokens"]),
            cache_read: count(&usage["cache_read_input_tokens"]),
            cache_write: count(&usage["cache_creation_input_tokens"]),
            output: count(&usage["output_tokens"]),
        },
        // The API rejects a turn with no content.
        own_usd: None,
        echo: if blocks.is_empty() { Vec::new() } else { vec![json!({"role": "assistant", "content": blocks})] },
    })
}

fn responses(body: &Value) -> Option<Reply> {
    let (output, usage) = (body["output"].as_array().filter(|_| body["status"] != "failed")?, &body["usage"]);
    let parts = || output.iter().filter(|item| item["type"] == "message").flat_map(|item| items(&item["content"]));
    let calls = output.iter().filter(|item| item["type"] == "function_call").enumerate();
    // The API rejects reasoning that nothing follows, which is what a cut-off reply ends with.
    let whole = output.iter().rposition(|item| item["type"] != "reasoning").map_or(0, |last| last + 1);
    Some(Reply {
        text: text_of(parts()),
        calls: calls.map(|(index, item)| call(index, &item["call_id"], &item["name"], &item["arguments"])).collect(),
        safety_stop: parts().any(|part| part["type"] == "refusal")
            || body["incomplete_details"]["reason"] == "content_filter",
        tokens: openai_tokens(&usage["input_tokens"], &usage["input_tokens_details"], &usage["output_tokens"]),
        own_usd: None,
        echo: output[..whole].to_vec(),
    })
}

fn chat(body: &Value) -> Option<Reply> {
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = Some(&choice["message"]).filter(|message| message.is_object())?;
    let text = message["content"].as_str().map_or_else(|| text_of(items(&message["content"])), str::to_owned);
    let (mut calls, mut echoed_calls) = (Vec::new(), Vec::new());
    for (index, raw) in items(&message["tool_calls"]).filter(|raw| raw.is_object()).enumerate() {
        let call = call(index, &raw["id"], &raw["function"]["name"], &raw["function"]["arguments"]);
        // Fields that we do not know go back too: some servers keep a signature there.
        let (mut echoed, arguments) =
            (raw.clone(), if call.arguments.is_object() { call.arguments.to_string() } else { "{}".into() });
        echoed["id"] = json!(call.id);
        echoed["type"] = json!("function");
        echoed["function"] = json!({"name": call.name, "arguments": arguments});
        echoed_calls.push(echoed);
        calls.push(call);
    }
    let mut echo = json!({"role": "assistant", "content": text});
    if !calls.is_empty() {
        echo["tool_calls"] = echoed_calls.into();
    }
    for field in ["reasoning_content", "reasoning_details"].into_iter().filter(|field| !message[field].is_null()) {
        echo[field] = message[field].clone();
    }
    Some(Reply {
        text,
        calls,
        safety_stop: choice["finish_reason"] == "content_filter"
            || message["refusal"].as_str().is_some_and(|why| !why.is_empty()),
        tokens: openai_tokens(&usage["prompt_tokens"], &usage["prompt_tokens_details"], &usage["completion_tokens"]),
        own_usd: None,
        echo: vec![echo],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(api: Api, body: Value) -> Reply {
        Reply::read(api, body.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn a_compatible_servers_quirks_are_read_and_not_sent_back() {
        let calls = json!([{"function": {"name": "open", "arguments": {"url": "/"}}}, {"id": "b", "function": {"name": "find", "arguments": "{\"te"}}]);
        let reply = read(
            Api::OpenaiChat,
            json!({"choices": [{"finish_reason": "novel", "message": {"content": null, "tool_calls": calls}}]}),
        );
        assert_eq!((&reply.calls[0].arguments["url"], &reply.calls[1].arguments), (&json!("/"), &Value::Null));
        let echoed = &reply.echo[0]["tool_calls"];
        assert_eq!((&echoed[0]["id"], &echoed[1]["function"]["arguments"]), (&json!(reply.calls[0].id), &json!("{}")));
    }

    #[test]
    fn safety_stops_are_seen_in_each_api() {
        assert!(read(Api::Anthropic, json!({"content": [], "stop_reason": "refusal"})).safety_stop);
        assert!(read(Api::OpenaiChat, json!({"choices": [{"message": {"refusal": "No"}}]})).safety_stop);
        assert!(
            read(Api::OpenaiResponses, json!({"output": [{"type": "message", "content": [{"type": "refusal"}]}]}))
                .safety_stop
        );
    }

    #[test]
    fn cached_tokens_are_priced_once_at_their_own_rate() {
        let price = Price::PerMillionTokens { input: 10.0, output: 100.0, cache_read: 1.0, cache_write: 20.0 };
        let openai = json!({"output": [], "usage": {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 900}, "output_tokens": 1}});
        assert_eq!(read(Api::OpenaiResponses, openai).tokens.priced(price), 0.002);
        let anthropic = json!({"content": [], "usage": {"input_tokens": 100, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 5}});
        assert_eq!(read(Api::Anthropic, anthropic).tokens.priced(price), 0.002);
    }
}
