//! Google's `generateContent`, on the Gemini API and on Vertex AI.

use serde_json::{Value, json};

use super::conversation::Message;
use super::json::{count, items, remove_empty_fields, text_of};
use super::openai_responses::split_prompt;
use super::{ModelApi, ModelRequest, Reply, Route, Tool, ToolCall};
use crate::record::Tokens;

const SAFETY_STOPS: [&str; 5] = ["SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "RECITATION"];
/// These come with status 200 and no usable turn.
const FAILURES: [&str; 3] = ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "MISSING_THOUGHT_SIGNATURE"];

pub(super) struct Gemini;

impl ModelApi for Gemini {
    fn route(&self, model: &str) -> Route {
        Route::Path(format!("/models/{}:generateContent", model.trim_start_matches("models/")))
    }

    fn key_header(&self) -> &'static str {
        "x-goog-api-key"
    }

    fn body(&self, request: &ModelRequest<'_>) -> Value {
        let ModelRequest { conversation, settings, .. } = request;
        let mut config = json!({
            "maxOutputTokens": request.max_output_tokens,
            "temperature": settings.temperature,
            "topP": settings.top_p,
            "thinkingConfig": settings.effort.as_ref().map(|effort| json!({"thinkingLevel": effort})),
        });
        remove_empty_fields(&mut config);
        let declarations: Vec<_> = conversation.tools.iter().map(declaration).collect();
        json!({
            "generationConfig": config,
            "systemInstruction": conversation.system().map(|text| json!({"parts": [{"text": text}]})),
            "tools": (!declarations.is_empty()).then(|| json!([{"functionDeclarations": declarations}])),
            "contents": contents(&conversation.messages()),
        })
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let candidate = &body["candidates"][0];
        let finish_reason = candidate["finishReason"].as_str().unwrap_or_default();
        let prompt_was_blocked = body["promptFeedback"]["blockReason"].is_string();
        if !(candidate.is_object() || prompt_was_blocked) || FAILURES.contains(&finish_reason) {
            return None;
        }
        let parts = || items(&candidate["content"]["parts"]);
        Some(Reply {
            text: text_of(parts().filter(|part| part["thought"] != true)),
            calls: raw_calls(parts())
                .enumerate()
                .map(|(index, raw)| ToolCall::read(index, &raw["id"], &raw["name"], &raw["args"]))
                .collect(),
            safety_stop: prompt_was_blocked || SAFETY_STOPS.contains(&finish_reason),
            cut_off: finish_reason == "MAX_TOKENS",
            tokens: tokens(&body["usageMetadata"]),
            // Parts go back whole, with their thought signatures.
            echo: parts().cloned().collect(),
            ..Reply::default()
        })
    }
}

fn tokens(usage: &Value) -> Tokens {
    let output = count(&usage["candidatesTokenCount"]).saturating_add(count(&usage["thoughtsTokenCount"]));
    split_prompt(count(&usage["promptTokenCount"]), count(&usage["cachedContentTokenCount"]), 0, output)
}

fn raw_calls<'a>(parts: impl Iterator<Item = &'a Value>) -> impl Iterator<Item = &'a Value> {
    parts.filter_map(|part| part.get("functionCall"))
}

fn contents(messages: &[Message<'_>]) -> Vec<Value> {
    let mut contents = Vec::new();
    let mut last_parts: &[Value] = &[];
    for message in messages {
        match message {
            Message::Model(reply) => {
                last_parts = &reply.echo;
                contents.push(json!({"role": "model", "parts": reply.echo}));
            }
            Message::User { results, text } => {
                // Results come in the order of the calls.
                let answers = raw_calls(last_parts.iter()).zip(results).map(|(call, (_, result))| answer(call, result));
                let parts: Vec<_> = answers.chain(text.as_ref().map(|text| json!({"text": text}))).collect();
                contents.push(json!({"role": "user", "parts": parts}));
            }
        }
    }
    contents
}

/// An id goes back only if the call had one, since Vertex AI may refuse the field.
fn answer(call: &Value, result: &str) -> Value {
    let mut response = json!({"id": call["id"], "name": call["name"], "response": {"output": result}});
    remove_empty_fields(&mut response);
    json!({"functionResponse": response})
}

/// `parameters` takes only a subset of OpenAPI's schemas, and this field takes JSON Schema.
fn declaration(Tool { name, description, parameters }: &Tool) -> Value {
    json!({"name": name, "description": description, "parametersJsonSchema": parameters})
}

#[cfg(test)]
mod tests {
    use super::super::{Conversation, Turn, plain_body};
    use super::*;

    #[test]
    fn a_call_goes_back_with_its_signature_and_is_answered_by_name() {
        let part = json!({"functionCall": {"name": "open", "args": {"url": "/"}}, "thoughtSignature": "c2ln"});
        let reply = Gemini.reply(&json!({"candidates": [{"content": {"parts": [part]}}]})).unwrap();
        let results = vec![(reply.calls[0].id.clone(), "Page".to_owned())];
        let mut conversation = Conversation::question("Shop".into());
        conversation.turns.extend([Turn::Model(reply), Turn::User { results, text: None }]);
        let contents = &plain_body(&Gemini, &conversation)["contents"];
        assert_eq!(contents[1], json!({"role": "model", "parts": [part]}));
        assert_eq!(
            contents[2]["parts"],
            json!([{"functionResponse": {"name": "open", "response": {"output": "Page"}}}])
        );
    }

    #[test]
    fn thinking_is_billed_as_output_and_is_not_the_answer() {
        let parts = json!([{"text": "Hmm", "thought": true}, {"text": "Yes"}]);
        let usage = json!({
            "promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 3, "thoughtsTokenCount": 50,
        });
        let reply =
            Gemini.reply(&json!({"candidates": [{"content": {"parts": parts}}], "usageMetadata": usage})).unwrap();
        assert_eq!(reply.text, "Yes");
        assert_eq!(reply.tokens, Tokens { input: 40, cache_read: 60, cache_write: 0, output: 53 });
    }

    #[test]
    fn each_way_of_stopping_early_is_seen() {
        let ended = |reason: &str| Gemini.reply(&json!({"candidates": [{"finishReason": reason}]}));
        assert!(ended("SAFETY").unwrap().safety_stop);
        assert!(ended("MAX_TOKENS").unwrap().cut_off);
        assert_eq!(ended("MALFORMED_FUNCTION_CALL"), None);
        assert!(Gemini.reply(&json!({"promptFeedback": {"blockReason": "OTHER"}})).unwrap().safety_stop);
    }
}
