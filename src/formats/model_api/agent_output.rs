//! Claude Code's `json` and `stream-json`, Codex's `--json`, and plain text, read into one shape.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::json::{count, items};
use super::openai_responses::split_prompt;
use super::{anthropic, json_objects};
use crate::record::{Cost, Tokens};

/// All that a hosted agent printed.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentOutput {
    /// The final message, or why there is none.
    pub answer: Result<String, String>,
    /// What it wrote along the way.
    pub messages: Vec<String>,
    pub calls: Vec<AgentCall>,
    pub cost: Cost,
    /// It is an agent's JSON events, and not plain text.
    pub is_structured: bool,
}

/// One use of one of the agent's own tools.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentCall {
    /// What the agent wrote just before.
    pub said: String,
    pub tool: String,
    pub input: Value,
    pub result: String,
    pub failed: bool,
}

impl AgentCall {
    /// A shell command can fail after its fetch has worked, as when `grep` finds nothing.
    pub(crate) fn is_shell(&self) -> bool {
        matches!(self.tool.as_str(), "shell" | "Bash")
    }

    /// The registrable domain that the call asked for, if it named a URL.
    pub(crate) fn domain(&self) -> Option<String> {
        static HOST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"https?://([\w.-]+)").expect("a valid pattern"));
        let host = HOST.captures(&self.input.to_string())?[1].to_lowercase();
        Some(psl::domain_str(&host).unwrap_or(&host).to_owned())
    }
}

impl AgentOutput {
    /// Reads any of the formats.
    pub fn read(text: &str) -> Self {
        let mut reader = EventReader::default();
        let known = json_objects(text).iter().filter(|event| reader.take(event)).count();
        let EventReader { end, messages, spoken, calls, cost, .. } = reader;
        let answer = match end {
            Some(end) => end,
            // A message that a call follows was a draft.
            None if known > 0 => messages[spoken..].last().cloned().ok_or("its output ends before any answer".into()),
            None if text.trim().is_empty() => Err("it printed nothing".into()),
            None => Ok(text.trim().to_owned()),
        };
        Self { answer, messages, calls, cost, is_structured: known > 0 }
    }
}

#[derive(Default)]
struct EventReader {
    end: Option<Result<String, String>>,
    /// Codex has begun, so an error object is its own and not one that an answer quotes.
    started: bool,
    messages: Vec<String>,
    /// How many of the messages came before the last call.
    spoken: usize,
    calls: Vec<AgentCall>,
    places: HashMap<String, usize>,
    cost: Cost,
}

impl EventReader {
    /// Takes in an event, and says whether it was one.
    fn take(&mut self, event: &Value) -> bool {
        match event["type"].as_str().unwrap_or_default() {
            "result" if event["subtype"].is_string() || event["result"].is_string() => self.claude_result(event),
            role @ ("assistant" | "user") if event["message"].is_object() => {
                items(&event["message"]["content"]).for_each(|block| self.claude_block(role, block));
            }
            "item.completed" => self.codex_item(&event["item"]),
            "turn.completed" => {
                let [prompt, cache_read, cache_write, output] =
                    ["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"]
                        .map(|name| count(&event["usage"][name]));
                let tokens = split_prompt(prompt, cache_read, cache_write, output);
                self.cost.tokens = self.cost.tokens + tokens;
                self.end = self.messages.last().cloned().map(Ok);
            }
            "turn.failed" => self.end = Some(Err(text(&event["error"]))),
            // Codex may yet recover from this, and complete its turn.
            "error" if event["message"].is_string() && self.started => self.end = Some(Err(text(event))),
            "system" if event["subtype"].is_string() => {}
            "thread.started" | "turn.started" => {
                self.started = true;
                self.end = None;
            }
            _ => return false,
        }
        true
    }

    fn claude_result(&mut self, event: &Value) {
        self.cost = Cost { tokens: claude_tokens(event), usd: event["total_cost_usd"].as_f64() };
        // Plain `json` lists no call that was allowed, and a denied shell does not mean that the web tools failed.
        let all_listed = !self.calls.is_empty();
        for denial in
            items(&event["permission_denials"]).filter(|denial| all_listed || denial["tool_name"] == "WebFetch")
        {
            let call = self.call(&denial["tool_use_id"], text(&denial["tool_name"]), &denial["tool_input"]);
            call.result = NOT_PERMITTED.into();
            call.failed = true;
        }
        let subtype = event["subtype"].as_str().filter(|subtype| *subtype != "success");
        self.end = Some(if event["is_error"] == true || subtype.is_some() {
            let status = event["api_error_status"].as_u64().map(|status| format!("API status {status}"));
            let causes = [
                subtype.unwrap_or_default().to_owned(),
                status.unwrap_or_default(),
                text(&event["result"]),
                text(&event["errors"]),
            ];
            Err(causes.iter().filter(|cause| !cause.is_empty()).join(": "))
        } else if event["structured_output"].is_object() {
            Ok(event["structured_output"].to_string())
        } else {
            Ok(text(&event["result"]))
        });
    }

    fn claude_block(&mut self, role: &str, block: &Value) {
        match block["type"].as_str().unwrap_or_default() {
            "text" if role == "assistant" => self.messages.push(text(block)),
            "tool_use" | "server_tool_use" => drop(self.call(&block["id"], text(&block["name"]), &block["input"])),
            kind if kind.ends_with("tool_result") => {
                let code = block["content"]["error_code"].as_str();
                let call = self.call(&block["tool_use_id"], String::new(), &Value::Null);
                call.failed = block["is_error"] == true || code.is_some();
                call.result = match code {
                    // The provider's limit on its tool, which would read as the site's 429.
                    Some("too_many_requests") => "The fetch tool's quota ran out.".into(),
                    Some(code) => code.to_owned(),
                    None => text(&block["content"]),
                };
            }
            _ => {}
        }
    }

    fn codex_item(&mut self, item: &Value) {
        let (tool, input, result) = match item["type"].as_str().unwrap_or_default() {
            "agent_message" => {
                self.end = None;
                return self.messages.push(text(item));
            }
            "command_execution" => ("shell".into(), &item["command"], text(&item["aggregated_output"])),
            "web_search" => ("web_search".into(), &item["query"], String::new()),
            "mcp_tool_call" => (text(&item["tool"]), &item["arguments"], text(&item["error"]) + &text(&item["result"])),
            _ => return,
        };
        let declined = item["status"] == "declined";
        let call = self.call(&Value::Null, tool, input);
        call.failed =
            declined || item["status"] == "failed" || item["exit_code"].as_i64().is_some_and(|code| code != 0);
        call.result = if declined { NOT_PERMITTED.into() } else { result };
    }

    /// The call with this id, which is added if it is new or has none.
    fn call(&mut self, id: &Value, tool: String, input: &Value) -> &mut AgentCall {
        let next = self.calls.len();
        let place = id.as_str().map_or(next, |id| *self.places.entry(id.to_owned()).or_insert(next));
        if place == next {
            let said = self.messages[self.spoken..].join("\n");
            self.spoken = self.messages.len();
            self.calls.push(AgentCall { said, tool, input: input.clone(), ..AgentCall::default() });
        }
        &mut self.calls[place]
    }
}

const NOT_PERMITTED: &str = "The agent's own permission rules denied the call.";

/// `usage` leaves out side calls, such as those that summarize a page, and `modelUsage` has them.
fn claude_tokens(result: &Value) -> Tokens {
    let by_model = result["modelUsage"].as_object().into_iter().flat_map(|models| models.values());
    let tokens = by_model.map(|usage| Tokens {
        input: count(&usage["inputTokens"]),
        cache_read: count(&usage["cacheReadInputTokens"]),
        cache_write: count(&usage["cacheCreationInputTokens"]),
        output: count(&usage["outputTokens"]),
    });
    tokens.reduce(|sum, tokens| sum + tokens).unwrap_or_else(|| anthropic::tokens(&result["usage"]))
}

/// The words in a string, a list of content blocks or an error object.
fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text).join("\n"),
        other => match ["text", "message", "content", "data"].iter().find_map(|name| other.get(name)) {
            Some(inner) => text(inner),
            None => other.to_string(),
        },
    }
}
