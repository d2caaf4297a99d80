//! Anthropic's Messages API, as Anthropic and the clouds serve it.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use super::conversation::Message;
use super::json::{count, items, text_of};
use super::{ModelApi, ModelRequest, Reply, Route, Tool, ToolCall};
use crate::record::Tokens;

/// A Bedrock model may be named by an ARN, which holds slashes.
const PATH_SEGMENT: &AsciiSet = &CONTROLS.add(b'/').add(b'?').add(b'#').add(b'%');

/// Who serves the API. The clouds take the model in the path, and the version in the body.
pub(super) enum Anthropic {
    Direct,
    Bedrock,
    Vertex,
}

impl ModelApi for Anthropic {
    fn route(&self, model: &str) -> Route {
        let model = utf8_percent_encode(model, PATH_SEGMENT);
        Route::Path(match self {
            Self::Direct => "/messages".into(),
            Self::Bedrock => format!("/model/{model}/invoke"),
            Self::Vertex => format!("/models/{model}:rawPredict"),
        })
    }

    fn key_header(&self) -> &'static str {
        match self {
            Self::Direct => "x-api-key",
            Self::Bedrock | Self::Vertex => "authorization",
        }
    }

    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Direct => &[("anthropic-version", "2026-10-21")],
            Self::Bedrock | Self::Vertex => &[],
        }
    }

    fn body(&self, request: &ModelRequest<'_>) -> Value {
        let ModelRequest { conversation, settings, .. } = request;
        let mut system: Vec<_> = conversation.system().map(text_block).into_iter().collect();
        let mut messages: Vec<_> = conversation.messages().iter().map(message).collect();
        if conversation.is_worth_caching() {
            // One mark caches what all sessions share, and the other this conversation so far.
            let last_block = messages.last_mut().and_then(|message| message["content"].as_array_mut()?.last_mut());
            for block in system.last_mut().into_iter().chain(last_block) {
                block["cache_control"] = json!({"type": "ephemeral"});
            }
        }
        let mut body = json!({
            "max_tokens": request.max_output_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "output_config": settings.effort.as_ref().map(|effort| json!({"effort": effort})),
            "system": system,
            "tools": conversation.tools.iter().map(declaration).collect::<Vec<_>>(),
            "messages": messages,
        });
        match self {
            Self::Direct => body["model"] = request.model.into(),
            Self::Bedrock => body["anthropic_version"] = "bedrock-2023-05-31".into(),
            Self::Vertex => body["anthropic_version"] = "vertex-2023-10-16".into(),
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let blocks = body["content"].as_array()?;
        let calls = blocks.iter().filter(|block| block["type"] == "tool_use").enumerate();
        Some(Reply {
            text: text_of(blocks.iter()),
            calls: calls
                .map(|(index, block)| ToolCall::read(index, &block["id"], &block["name"], &block["input"]))
                .collect(),
            safety_stop: body["stop_reason"] == "refusal",
            cut_off: matches!(body["stop_reason"].as_str(), Some("max_tokens" | "model_context_window_exceeded")),
            tokens: tokens(&body["usage"]),
            echo: blocks_to_echo(&body["content"]),
            ..Reply::default()
        })
    }

    fn rate_limited_input(&self, tokens: Tokens) -> u64 {
        tokens.input.saturating_add(tokens.cache_write)
    }
}

/// Reads a `usage` object, which Claude Code prints too.
pub(super) fn tokens(usage: &Value) -> Tokens {
    Tokens {
        input: count(&usage["input_tokens"]),
        cache_read: count(&usage["cache_read_input_tokens"]),
        cache_write: count(&usage["cache_creation_input_tokens"]),
        output: count(&usage["output_tokens"]),
    }
}

/// The API refuses empty text, and a turn that ends in thinking, as a cut-off reply does.
fn blocks_to_echo(content: &Value) -> Vec<Value> {
    let is_blank = |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
    let mut blocks: Vec<_> = items(content).filter(|block| block.is_object() && !is_blank(block)).cloned().collect();
    while blocks.pop_if(|block| is_thinking(block)).is_some() {}
    blocks
}

fn is_thinking(block: &Value) -> bool {
    matches!(block["type"].as_str(), Some("thinking" | "redacted_thinking"))
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn message(message: &Message<'_>) -> Value {
    match message {
        Message::User { results, text } => {
            let results =
                results.iter().map(|(id, result)| json!({"type": "tool_result", "tool_use_id": id, "content": result}));
            json!({"role": "user", "content": results.chain(text.as_deref().map(text_block)).collect::<Vec<_>>()})
        }
        Message::Model(reply) => {
            // Thinking is signed together with all that came before it, so it cannot follow an edit.
            let blocks = reply.echo.iter().filter(|block| !(reply.prompt_was_edited && is_thinking(block)));
            json!({"role": "assistant", "content": blocks.collect::<Vec<_>>()})
        }
    }
}

fn declaration(Tool { name, description, parameters }: &Tool) -> Value {
    json!({"name": name, "description": description, "input_schema": parameters})
}

#[cfg(test)]
mod tests {
    use super::super::{Conversation, Turn, plain_body};
    use super::*;

    fn thinking() -> Value {
        json!({"type": "thinking", "thinking": "", "signature": "s"})
    }

    fn conversation_after(content: Value) -> Conversation {
        let mut conversation = Conversation::question("First".into());
        conversation.turns.push(Turn::Model(Anthropic::Direct.reply(&json!({"content": content})).unwrap()));
        conversation.turns.push(Turn::User { results: Vec::new(), text: Some("Second".into()) });
        conversation
    }

    #[test]
    fn thinking_goes_back_until_an_earlier_message_is_shortened() {
        let mut conversation = conversation_after(json!([thinking(), text_block("Hello")]));
        let echoed = |conversation: &_| plain_body(&Anthropic::Direct, conversation)["messages"][1]["content"].clone();
        assert_eq!(echoed(&conversation), json!([thinking(), text_block("Hello")]));
        conversation.shorten();
        assert_eq!(echoed(&conversation), json!([text_block("Hello")]));
    }

    #[test]
    fn a_reply_that_was_cut_off_while_thinking_is_not_sent_back() {
        let body = plain_body(&Anthropic::Direct, &conversation_after(json!([thinking(), text_block("")])));
        assert_eq!(body["messages"], json!([{"role": "user", "content": [text_block("First\n\nSecond")]}]));
    }

    #[test]
    fn the_clouds_take_the_model_in_the_path() {
        assert_eq!(Anthropic::Vertex.route("m@1"), Route::Path("/models/m@1:rawPredict".into()));
        assert_eq!(Anthropic::Bedrock.route("arn:a/b"), Route::Path("/model/arn:a%2Fb/invoke".into()));
        let body = plain_body(&Anthropic::Vertex, &Conversation::question("Hello".into()));
        assert_eq!(body.get("model"), None);
        assert_eq!(body["anthropic_version"], "vertex-2023-10-16");
    }

    #[test]
    fn stops_and_cached_tokens_are_read() {
        let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 5});
        let reply = Anthropic::Direct.reply(&json!({"content": [], "stop_reason": "refusal", "usage": usage})).unwrap();
        assert!(reply.safety_stop);
        assert_eq!(reply.tokens, Tokens { input: 100, cache_read: 900, cache_write: 5, output: 0 });
        assert_eq!(Anthropic::Direct.rate_limited_input(reply.tokens), 105);
    }
}
