//! OpenAI's Responses API, with nothing stored at the provider.

use serde_json::{Value, json};

use super::conversation::Message;
use super::json::{count, items, text_of};
use super::{ModelApi, ModelRequest, Reply, Route, Tool, ToolCall};
use crate::record::Tokens;

pub(super) struct OpenaiResponses;

impl ModelApi for OpenaiResponses {
    fn route(&self, _model: &str) -> Route {
        Route::Responses
    }

    fn body(&self, request: &ModelRequest<'_>) -> Value {
        let ModelRequest { conversation, settings, .. } = request;
        // Newer models bill a cache write by default. Explicit mode with no breakpoint turns that off.
        let skips_cache = !conversation.is_worth_caching() && request.may_send("prompt_cache_options");
        json!({
            "model": request.model,
            "max_output_tokens": request.max_output_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "reasoning": settings.effort.as_ref().map(|effort| json!({"effort": effort})),
            "store": false,
            "include": request.may_send("include").then_some(["reasoning.encrypted_content"]),
            "prompt_cache_options": skips_cache.then(|| json!({"mode": "explicit"})),
            "instructions": conversation.system(),
            "tools": conversation.tools.iter().map(declaration).collect::<Vec<_>>(),
            "input": conversation.messages().into_iter().flat_map(input_items).collect::<Vec<_>>(),
        })
    }

    fn optional_fields(&self) -> &'static [&'static str] {
        &["prompt_cache_options", "include"]
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let output = body["output"].as_array().filter(|_| body["status"] != "failed")?;
        let parts = || output.iter().filter(|item| item["type"] == "message").flat_map(|item| items(&item["content"]));
        let calls = output.iter().filter(|item| item["type"] == "function_call").enumerate();
        let incomplete_because = &body["incomplete_details"]["reason"];
        // The API refuses reasoning that nothing follows, which is what a cut-off reply ends with.
        let echoed = output.iter().rposition(|item| item["type"] != "reasoning").map_or(0, |last| last + 1);
        Some(Reply {
            text: text_of(parts()),
            calls: calls
                .map(|(index, item)| ToolCall::read(index, &item["call_id"], &item["name"], &item["arguments"]))
                .collect(),
            safety_stop: parts().any(|part| part["type"] == "refusal") || incomplete_because == "content_filter",
            cut_off: incomplete_because == "max_output_tokens",
            tokens: tokens(&body["usage"], "input_tokens", "output_tokens"),
            echo: output[..echoed].to_vec(),
            ..Reply::default()
        })
    }
}

/// Reads the `usage` of either OpenAI API, which differ only in the names of two counts.
pub(super) fn tokens(usage: &Value, input_name: &str, output_name: &str) -> Tokens {
    let prompt = count(&usage[input_name]);
    let details = &usage[format!("{input_name}_details")];
    // Some compatible servers count thinking in the total alone, and bill it as output.
    let output = count(&usage[output_name]).max(count(&usage["total_tokens"]).saturating_sub(prompt));
    split_prompt(prompt, count(&details["cached_tokens"]), count(&details["cache_write_tokens"]), output)
}

/// For APIs whose count of the prompt includes the tokens that were read from or written to a cache.
pub(super) fn split_prompt(prompt: u64, cache_read: u64, cache_write: u64, output: u64) -> Tokens {
    Tokens { input: prompt.saturating_sub(cache_read).saturating_sub(cache_write), cache_read, cache_write, output }
}

fn input_items(message: Message<'_>) -> Vec<Value> {
    match message {
        Message::Model(reply) => reply.echo.clone(),
        Message::User { results, text } => results
            .iter()
            .map(|(id, result)| json!({"type": "function_call_output", "call_id": id, "output": result}))
            .chain(text.map(|text| json!({"role": "user", "content": text})))
            .collect(),
    }
}

fn declaration(Tool { name, description, parameters }: &Tool) -> Value {
    json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Price;

    #[test]
    fn cached_tokens_are_priced_once_at_their_own_rates() {
        let price = Price::PerMillionTokens { input: 10.0, output: 100.0, cache_read: 1.0, cache_write: 20.0 };
        let details = json!({"cached_tokens": 900, "cache_write_tokens": 50});
        let usage = json!({"input_tokens": 1000, "input_tokens_details": details, "output_tokens": 1});
        let reply = OpenaiResponses.reply(&json!({"output": [], "usage": usage})).unwrap();
        assert_eq!(reply.tokens.priced(price), 0.0025);
    }

    #[test]
    fn thinking_that_is_only_in_the_total_is_output() {
        let usage = json!({"prompt_tokens": 400, "completion_tokens": 30, "total_tokens": 2430});
        assert_eq!(tokens(&usage, "prompt_tokens", "completion_tokens").output, 2030);
    }

    #[test]
    fn each_way_of_stopping_early_is_seen() {
        let refusal = json!({"output": [{"type": "message", "content": [{"type": "refusal"}]}]});
        assert!(OpenaiResponses.reply(&refusal).unwrap().safety_stop);
        let cut = json!({"output": [{"type": "reasoning"}], "incomplete_details": {"reason": "max_output_tokens"}});
        let cut = OpenaiResponses.reply(&cut).unwrap();
        assert!(cut.cut_off);
        assert!(cut.echo.is_empty());
    }
}
