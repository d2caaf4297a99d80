//! A reply, whichever API it came through, and what it cost.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::AgentOutput;
use super::json::parse_written;
use crate::record::{Api, Cost, Event, Job, Member, Recording, Tokens};

/// What a member said in one turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The provider's own safety layer stopped the model, which says nothing about the site.
    pub safety_stop: bool,
    /// The model ran out of output tokens.
    pub cut_off: bool,
    pub tokens: Tokens,
    /// What a hosted agent says that it spent.
    pub own_usd: Option<f64>,
    /// Why a hosted agent gave no answer.
    pub failure: Option<String>,
    /// What the next request sends back as the model's turn.
    pub echo: Vec<Value>,
    /// The messages before this reply have been shortened since it was given.
    pub prompt_was_edited: bool,
}

/// A member's request to use a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Null when they were not JSON.
    pub arguments: Value,
}

impl ToolCall {
    /// Servers leave out ids, and send arguments as an object or as broken JSON.
    pub(super) fn read(index: usize, id: &Value, name: &Value, arguments: &Value) -> Self {
        Self {
            // Mistral takes only ids of nine letters and digits.
            id: id.as_str().filter(|id| !id.is_empty()).map_or_else(|| format!("tool{index:05}"), str::to_owned),
            name: name.as_str().unwrap_or_default().to_owned(),
            arguments: match arguments.as_str() {
                Some(json) => parse_written(json),
                None => arguments.clone(),
            },
        }
    }
}

impl From<ToolCall> for Reply {
    fn from(call: ToolCall) -> Self {
        Self { calls: vec![call], ..Self::default() }
    }
}

impl From<AgentOutput> for Reply {
    /// All that a hosted agent prints is a reply, because its errors are evidence too.
    fn from(AgentOutput { answer, cost, .. }: AgentOutput) -> Self {
        let failure = answer.as_ref().err().cloned();
        Self { text: answer.unwrap_or_default(), failure, tokens: cost.tokens, own_usd: cost.usd, ..Self::default() }
    }
}

impl Reply {
    /// Reads a recorded body. Nothing if it is not a reply of that API.
    pub fn read(api: Api, body: &[u8]) -> Option<Self> {
        match api {
            Api::Command => Some(AgentOutput::read(&String::from_utf8_lossy(body)).into()),
            // The baseline records its call as it is. In stores of format 1, that is a chat completion.
            Api::Baseline => serde_json::from_slice::<ToolCall>(body)
                .ok()
                .map(Self::from)
                .or_else(|| Self::read(Api::OpenaiChat, body)),
            model => super::of(model)?.reply(&serde_json::from_slice(body).ok()?),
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
    /// What one reply cost. A hosted agent's own figure outranks the panel file's.
    pub(crate) fn of_reply(member: &Member, reply: &Reply) -> Self {
        Self { tokens: reply.tokens, usd: reply.own_usd.or(member.price.map(|price| reply.tokens.priced(price))) }
    }

    /// What one attempt at a job cost.
    pub(crate) fn of_job(member: &Member, job: &Job) -> Self {
        if job.reused().is_some() {
            return Self::FREE;
        }
        Reply::all(job).map(|reply| Self::of_reply(member, &reply)).sum()
    }

    /// Counts every attempt, since one that was redone was still paid for.
    pub(crate) fn of_recording(recording: &Recording) -> Self {
        recording.jobs.iter().filter_map(|job| Some(Self::of_job(recording.member(job.key.member()?)?, job))).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::model_api::ApiError;

    /// JSON whose keys are those that the readers look for, in any arrangement.
    fn plausible_json() -> impl Strategy<Value = Value> {
        let words = "choices message content tool_calls function output type function_call usage candidates parts \
            functionCall error details code status total_tokens prompt_tokens usageMetadata thinking";
        let word = || prop::sample::select(words.split(' ').map(String::from).collect::<Vec<_>>());
        let leaf = prop_oneof![Just(Value::Null), any::<u64>().prop_map(Value::from), word().prop_map(Value::from)];
        leaf.prop_recursive(6, 60, 6, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((word(), inner), 0..8).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_body_is_read_or_refused_and_every_call_has_an_id(body in plausible_json(), status in 200..600u16) {
            let body = body.to_string();
            ApiError::read(status, &Default::default(), body.as_bytes());
            for api in [Api::Anthropic, Api::Gemini, Api::OpenaiChat, Api::OpenaiResponses, Api::Command] {
                let reply = Reply::read(api, body.as_bytes()).unwrap_or_default();
                prop_assert!(reply.calls.iter().all(|call| !call.id.is_empty()));
            }
        }
    }
}
