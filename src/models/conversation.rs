//! A conversation, and its request body in each API. Turns are only ever added, so that providers
//! can cache the prefix.

use serde_json::{Value, json};

use crate::record::Api;
use crate::verdict::Reply;

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub system: String,
    pub tools: Vec<Tool>,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Debug)]
pub enum Turn {
    /// The results of the last reply's calls, by id, and then any words of the harness.
    User {
        results: Vec<(String, String)>,
        text: Option<String>,
    },
    Model(Reply),
}

impl Conversation {
    /// One question, with no tools.
    pub fn question(text: String) -> Self {
        Self { turns: vec![Turn::User { results: Vec::new(), text: Some(text) }], ..Self::default() }
    }

    /// All that the harness has said, one message at a time.
    pub fn user_texts(&self) -> impl Iterator<Item = &String> {
        let turns = self.turns.iter().filter_map(|turn| match turn {
            Turn::User { results, text } => Some(results.iter().map(|(_, result)| result).chain(text)),
            Turn::Model(_) => None,
        });
        turns.flatten()
    }

    /// Halves the longer messages, for a model whose context has overflowed.
    pub fn shorten(&mut self) {
        const KEPT_WHOLE: usize = 1500;
        for turn in &mut self.turns {
            let Turn::User { results, text } = turn else { continue };
            for message in
                results.iter_mut().map(|(_, result)| result).chain(text).filter(|message| message.len() > KEPT_WHOLE)
            {
                let (start, end) =
                    (message.floor_char_boundary(message.len() / 2), message.rfind('\n').unwrap_or(message.len()));
                message.replace_range(start.min(end)..end, " […]");
            }
        }
    }

    /// No sampling settings are sent: recent models reject them.
    pub(super) fn request(&self, api: Api, model: &str, max_output: u32) -> Value {
        let mut messages: Vec<_> = self.turns.iter().flat_map(|turn| turn.messages(api)).collect();
        let system = Some(&self.system).filter(|system| !system.is_empty());
        let tools: Vec<_> = self.tools.iter().map(|tool| tool.declaration(api)).collect();
        let mut body = match api {
            Api::Anthropic => {
                // One mark caches what all sessions share, and one this conversation so far. A lone
                // question is never sent again, so writing it to the cache would only cost more.
                let cached = json!({"type": "ephemeral"});
                let last = messages.last_mut().and_then(|message| message["content"].as_array_mut()?.last_mut());
                if let Some(block) = last.filter(|_| !tools.is_empty()) {
                    block["cache_control"] = cached.clone();
                }
                let system = system.map(|text| json!([{"type": "text", "text": text, "cache_control": cached}]));
                json!({"model": model, "max_tokens": max_output, "system": system, "tools": tools, "messages": messages})
            }
            Api::OpenaiResponses => json!({
                "model": model, "max_output_tokens": max_output, "store": false, "include": ["reasoning.encrypted_content"],
                "instructions": system, "tools": tools, "input": messages,
            }),
            _ => {
                messages.splice(..0, system.map(|text| json!({"role": "system", "content": text})));
                json!({"model": model, "max_completion_tokens": max_output, "tools": tools, "messages": messages})
            }
        };
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()));
        }
        body
    }
}

impl Turn {
    fn messages(&self, api: Api) -> Vec<Value> {
        let (results, text) = match self {
            Self::Model(reply) => return reply.echo.clone(),
            Self::User { results, text } => (results.iter(), text.iter()),
        };
        let said = |text| json!({"role": "user", "content": text});
        match api {
            Api::Anthropic => {
                let results =
                    results.map(|(id, result)| json!({"type": "tool_result", "tool_use_id": id, "content": result}));
                let blocks: Vec<_> = results.chain(text.map(|text| json!({"type": "text", "text": text}))).collect();
                vec![json!({"role": "user", "content": blocks})]
            }
            Api::OpenaiResponses => results
                .map(|(id, result)| json!({"type": "function_call_output", "call_id": id, "output": result}))
                .chain(text.map(said))
                .collect(),
            _ => results
                .map(|(id, result)| json!({"role": "tool", "tool_call_id": id, "content": result}))
                .chain(text.map(said))
                .collect(),
        }
    }
}

impl Tool {
    fn declaration(&self, api: Api) -> Value {
        let Self { name, description, parameters } = self;
        match api {
            Api::Anthropic => json!({"name": name, "description": description, "input_schema": parameters}),
            Api::OpenaiResponses => {
                json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false})
            }
            _ => {
                json!({"type": "function", "function": {"name": name, "description": description, "parameters": parameters}})
            }
        }
    }
}
