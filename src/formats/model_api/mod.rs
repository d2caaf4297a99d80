//! The published formats of model APIs, one file each behind [`ModelApi`].
//!
//! Nothing here sends anything, so a live run and a replay read a reply with the same code. Unknown
//! fields are ignored.

mod agent_output;
mod anthropic;
mod conversation;
mod error;
mod gemini;
mod json;
mod openai_chat;
mod openai_responses;
mod reply;

pub use agent_output::{AgentCall, AgentOutput};
use anthropic::Anthropic;
pub use conversation::{Conversation, Tool, Turn};
pub use error::{ApiError, ApiErrorKind};
pub use json::json_objects;
pub use reply::{Reply, ToolCall};
use serde_json::Value;

use crate::record::{Api, ModelSettings, Tokens};

/// All that differs from one model API to the next.
pub trait ModelApi: Sync {
    /// Where a call to this model goes, under the provider's base URL.
    fn route(&self, model: &str) -> Route;

    /// The header that carries the key, unless the panel file names another.
    fn key_header(&self) -> &'static str {
        "authorization"
    }

    /// Headers that every call needs.
    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// The request's body. Fields that are null or empty lists are removed afterwards.
    fn body(&self, request: &ModelRequest<'_>) -> Value;

    /// Fields that some servers refuse, and that [`ModelApi::body`] can do without.
    fn optional_fields(&self) -> &'static [&'static str] {
        &[]
    }

    /// Nothing if the body is not a reply of this API.
    fn reply(&self, body: &Value) -> Option<Reply>;

    /// The input tokens that count toward the provider's rate limits.
    fn rate_limited_input(&self, tokens: Tokens) -> u64 {
        tokens.prompt()
    }

    /// Whether some servers of this API drop old messages without an error when the context is full.
    fn may_drop_messages(&self) -> bool {
        false
    }
}

/// The format of an API. Hosted agents and the baseline have none.
pub fn of(api: Api) -> Option<&'static dyn ModelApi> {
    match api {
        Api::Anthropic => Some(&Anthropic::Direct),
        Api::AnthropicBedrock => Some(&Anthropic::Bedrock),
        Api::AnthropicVertex => Some(&Anthropic::Vertex),
        Api::Gemini => Some(&gemini::Gemini),
        Api::OpenaiChat => Some(&openai_chat::OpenaiChat),
        Api::OpenaiResponses => Some(&openai_responses::OpenaiResponses),
        Api::Command | Api::Baseline => None,
    }
}

/// Where a call goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// OpenAI's Chat Completions endpoint.
    ChatCompletions,
    /// OpenAI's Responses endpoint.
    Responses,
    /// A path that begins with a slash.
    Path(String),
}

/// One call, before it is put in an API's format.
#[derive(Clone, Copy, Debug)]
pub struct ModelRequest<'a> {
    pub conversation: &'a Conversation,
    pub model: &'a str,
    pub max_output_tokens: u32,
    pub settings: &'a ModelSettings,
    /// Those of [`ModelApi::optional_fields`] that this server has refused.
    pub refused_fields: &'a [&'static str],
}

impl ModelRequest<'_> {
    /// The body to send, with the member's `extra_body` merged in.
    pub fn body(&self, api: &dyn ModelApi) -> Value {
        let mut body = api.body(self);
        json::remove_empty_fields(&mut body);
        json::merge(&mut body, &self.settings.extra_body);
        body
    }

    fn may_send(&self, field: &str) -> bool {
        !self.refused_fields.contains(&field)
    }
}

/// The body of a request with no settings.
#[cfg(test)]
fn plain_body(api: &dyn ModelApi, conversation: &Conversation) -> Value {
    let settings = &ModelSettings::default();
    ModelRequest { conversation, model: "m", max_output_tokens: 100, settings, refused_fields: &[] }.body(api)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn settings_reach_each_api_under_its_own_names() {
        let extra_body = json!({"generationConfig": {"seed": 7}}).as_object().unwrap().clone();
        let settings =
            &ModelSettings { temperature: Some(0.5), top_p: Some(0.25), effort: Some("low".into()), extra_body };
        let conversation = &Conversation::question("Hello".into());
        let request = ModelRequest { conversation, model: "m", max_output_tokens: 9, settings, refused_fields: &[] };
        for (api, [temperature, top_p, effort, limit]) in [
            (Api::Anthropic, ["/temperature", "/top_p", "/output_config/effort", "/max_tokens"]),
            (Api::OpenaiChat, ["/temperature", "/top_p", "/reasoning_effort", "/max_tokens"]),
            (Api::OpenaiResponses, ["/temperature", "/top_p", "/reasoning/effort", "/max_output_tokens"]),
            (
                Api::Gemini,
                [
                    "/generationConfig/temperature",
                    "/generationConfig/topP",
                    "/generationConfig/thinkingConfig/thinkingLevel",
                    "/generationConfig/maxOutputTokens",
                ],
            ),
        ] {
            let body = request.body(of(api).unwrap());
            let sent = [temperature, top_p, effort, limit, "/generationConfig/seed"].map(|path| body.pointer(path));
            assert_eq!(json!(sent), json!([0.5, 0.25, "low", 9, 7]), "{api}");

            let plain = plain_body(of(api).unwrap(), conversation);
            assert_eq!([temperature, top_p, effort].map(|path| plain.pointer(path)), [None; 3], "{api}");
        }
    }
}
