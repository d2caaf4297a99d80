//! OpenAI's Chat Completions, as the many compatible servers really speak it.

use serde_json::{Value, json};

use super::conversation::Message;
use super::json::{items, text_of};
use super::openai_responses::tokens;
use super::{ModelApi, ModelRequest, Reply, Route, Tool, ToolCall};

/// Where servers put reasoning that they want back.
const REASONING_FIELDS: [&str; 3] = ["reasoning", "reasoning_content", "reasoning_details"];

pub(super) struct OpenaiChat;

impl ModelApi for OpenaiChat {
    fn route(&self, _model: &str) -> Route {
        Route::ChatCompletions
    }

    fn body(&self, request: &ModelRequest<'_>) -> Value {
        let ModelRequest { conversation, settings, .. } = request;
        let system = conversation.system().map(|text| json!({"role": "system", "content": text}));
        let turns = conversation.messages().into_iter().flat_map(messages);
        // Servers that do not know the newer name ignore it, which would lift the limit. Those that
        // have dropped the older name say so.
        let output_limit = if request.may_send("max_tokens") { "max_tokens" } else { "max_completion_tokens" };
        json!({
            "model": request.model,
            output_limit: request.max_output_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "reasoning_effort": settings.effort,
            "tools": conversation.tools.iter().map(declaration).collect::<Vec<_>>(),
            "messages": system.into_iter().chain(turns).collect::<Vec<_>>(),
        })
    }

    fn optional_fields(&self) -> &'static [&'static str] {
        &["max_tokens"]
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let choice = &body["choices"][0];
        let message = &choice["message"];
        let finish_reason = choice["finish_reason"].as_str().unwrap_or_default();
        // A router reports a failure during generation inside the choice.
        if !message.is_object() || finish_reason == "error" || choice["error"].is_object() {
            return None;
        }
        let text = message["content"].as_str().map_or_else(|| text_of(items(&message["content"])), str::to_owned);
        let calls: Vec<_> = raw_calls(message)
            .enumerate()
            .map(|(index, raw)| {
                ToolCall::read(index, &raw["id"], &raw["function"]["name"], &raw["function"]["arguments"])
            })
            .collect();
        let usage = &body["usage"];
        Some(Reply {
            echo: echo(message, &text, &calls).into_iter().collect(),
            text,
            calls,
            safety_stop: finish_reason == "content_filter"
                || message["refusal"].as_str().is_some_and(|why| !why.is_empty()),
            cut_off: matches!(finish_reason, "length" | "model_length"),
            tokens: tokens(usage, "prompt_tokens", "completion_tokens"),
            ..Reply::default()
        })
    }

    fn may_drop_messages(&self) -> bool {
        true
    }
}

fn raw_calls(message: &Value) -> impl Iterator<Item = &Value> {
    items(&message["tool_calls"]).filter(|raw| raw.is_object())
}

/// The message as a strict server takes it back. Such a server refuses one that is empty.
fn echo(message: &Value, text: &str, calls: &[ToolCall]) -> Option<Value> {
    if text.is_empty() && calls.is_empty() {
        return None;
    }
    let mut echo = json!({"role": "assistant", "content": text});
    if !calls.is_empty() {
        echo["tool_calls"] = raw_calls(message).zip(calls).map(|(raw, call)| echoed_call(raw, call)).collect();
    }
    for field in REASONING_FIELDS.into_iter().filter(|field| !message[field].is_null()) {
        echo[field] = message[field].clone();
    }
    Some(echo)
}

/// Fields that we do not know go back too, since some servers keep a signature there.
fn echoed_call(raw: &Value, call: &ToolCall) -> Value {
    let arguments = if call.arguments.is_object() { call.arguments.to_string() } else { "{}".into() };
    let mut echoed = raw.clone();
    echoed["id"] = json!(call.id);
    echoed["type"] = json!("function");
    echoed["function"] = json!({"name": call.name, "arguments": arguments});
    echoed
}

fn messages(message: Message<'_>) -> Vec<Value> {
    let (results, text) = match message {
        Message::Model(reply) => return reply.echo.clone(),
        Message::User { results, text } => (results, text),
    };
    let tool_message = |id: &str, content: &str| json!({"role": "tool", "tool_call_id": id, "content": content});
    let mut messages: Vec<_> = results.iter().map(|(id, result)| tool_message(id, result)).collect();
    match (text, results.last()) {
        (None, _) => {}
        (Some(text), None) => messages.push(json!({"role": "user", "content": text})),
        // Some chat templates refuse a user message straight after a tool's, so it joins that one.
        (Some(text), Some((id, result))) => {
            messages[results.len() - 1] = tool_message(id, &format!("{result}\n\n{text}"));
        }
    }
    messages
}

fn declaration(Tool { name, description, parameters }: &Tool) -> Value {
    json!({"type": "function", "function": {"name": name, "description": description, "parameters": parameters}})
}

#[cfg(test)]
mod tests {
    use super::super::{Conversation, Turn, plain_body};
    use super::*;

    fn read(choice: Value) -> Option<Reply> {
        OpenaiChat.reply(&json!({"choices": [choice]}))
    }

    #[test]
    fn a_compatible_servers_quirks_are_read_and_not_sent_back() {
        let calls = json!([
            {"function": {"name": "open", "arguments": {"url": "/"}}, "extra_content": "signature"},
            {"id": "b", "function": {"name": "find", "arguments": "{\"te"}},
        ]);
        let reply = read(json!({"finish_reason": "novel", "message": {"content": null, "tool_calls": calls}})).unwrap();
        assert_eq!(reply.calls[0].arguments["url"], "/");
        assert_eq!(reply.calls[1].arguments, Value::Null);
        let echoed = &reply.echo[0]["tool_calls"];
        assert_eq!(echoed[0]["id"], reply.calls[0].id);
        assert_eq!(echoed[0]["extra_content"], "signature");
        assert_eq!(echoed[1]["function"]["arguments"], "{}");
    }

    #[test]
    fn each_way_of_stopping_early_is_seen() {
        assert!(read(json!({"message": {"refusal": "No"}})).unwrap().safety_stop);
        assert!(read(json!({"message": {}, "finish_reason": "length"})).unwrap().cut_off);
        assert_eq!(read(json!({"message": {"content": "Half"}, "finish_reason": "error"})), None);
    }

    #[test]
    fn no_user_message_follows_a_tool_message() {
        let mut conversation = Conversation::question("Shop".into());
        conversation.turns.extend([
            Turn::Model(read(json!({"message": {"tool_calls": [{"id": "a"}]}})).unwrap()),
            Turn::User { results: vec![("a".into(), "Page".into())], text: None },
            Turn::Model(read(json!({"message": {"content": ""}})).unwrap()),
            Turn::User { results: Vec::new(), text: Some("Finish".into()) },
        ]);
        let body = plain_body(&OpenaiChat, &conversation);
        let roles: Vec<_> = items(&body["messages"]).map(|message| &message["role"]).collect();
        assert_eq!(roles, ["user", "assistant", "tool"]);
        assert_eq!(body["messages"][2]["content"], "Page\n\nFinish");
    }
}
