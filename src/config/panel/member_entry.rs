//! One entry under `members` in a panel file.

use std::num::NonZeroU32;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use super::{Limits, PanelMember, Provider};
use crate::config::source::{Fault, Keyword, require};
use crate::record::{Api, Member, MemberKind, ModelSettings, Price, Role};

/// Fields of a request that hold the conversation, or that a budget depends on.
const RESERVED_FIELDS: [&str; 15] = [
    "model",
    "messages",
    "input",
    "contents",
    "system",
    "instructions",
    "systemInstruction",
    "tools",
    "stream",
    "n",
    "candidateCount",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxOutputTokens",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MemberEntry {
    pub id: Spanned<String>,
    provider: Spanned<String>,
    model: Option<String>,
    roles: Option<Vec<Keyword<Role>>>,
    price: Option<PriceEntry>,
    max_output_tokens: Option<NonZeroU32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    effort: Option<String>,
    #[serde(default)]
    extra_body: Map<String, Value>,
    requests_per_minute: Option<NonZeroU32>,
    tokens_per_minute: Option<NonZeroU32>,
    max_concurrency: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct PriceEntry {
    input: Option<f64>,
    output: Option<f64>,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    per_call: Option<f64>,
    as_of: Option<jiff::civil::Date>,
}

/// What a member of an API gets for the fields that it leaves out.
struct ApiDefaults {
    /// Reasoning counts as output, and compatible servers often have small contexts.
    max_output_tokens: u32,
    /// As a share of the input price. Where the discount differs by model none is assumed, so that
    /// a budget errs on the safe side.
    cache_read: f64,
}

/// What both Anthropic and OpenAI bill for a cache write, as a share of the input price.
const CACHE_WRITE: f64 = 1.25;

impl ApiDefaults {
    fn of(api: Api) -> Self {
        match api {
            Api::Anthropic | Api::AnthropicBedrock | Api::AnthropicVertex => {
                Self { max_output_tokens: 8192, cache_read: 0.1 }
            }
            Api::OpenaiChat => Self { max_output_tokens: 4096, cache_read: 1.0 },
            Api::OpenaiResponses | Api::Gemini | Api::Command | Api::Baseline => {
                Self { max_output_tokens: 8192, cache_read: 1.0 }
            }
        }
    }
}

impl MemberEntry {
    pub fn validate(self, providers: &IndexMap<String, Provider>) -> Result<PanelMember, Fault> {
        let id = &self.id;
        let Some(&Provider { api, .. }) = providers.get(&self.provider.value) else {
            let cause = format!("there is no provider {:?} under providers", self.provider.value);
            return Err((self.provider.referenced.line(), cause));
        };
        let kind = api.kind();
        require(!id.value.trim().is_empty(), id, || "a member's id is empty".into())?;
        require(self.model.is_some() || kind != MemberKind::Model, id, || {
            format!("member {:?} needs a model", id.value)
        })?;
        let roles = self.roles(kind)?;
        let settings = self.settings(kind)?;
        let price = match kind {
            MemberKind::Baseline => Ok(Some(Price::PerCall(0.0))),
            MemberKind::Model | MemberKind::HostedAgent => self.price.map(|price| price.validate(api)).transpose(),
        };
        let price = price.map_err(|cause| (id.referenced.line(), cause.to_owned()))?;
        let Self { requests_per_minute, tokens_per_minute, max_concurrency, .. } = self;
        Ok(PanelMember {
            member: Member { id: self.id.value, api, model: self.model, roles, price, settings },
            provider: self.provider.value,
            max_output_tokens: self.max_output_tokens.map_or(ApiDefaults::of(api).max_output_tokens, NonZeroU32::get),
            limits: Limits { requests_per_minute, tokens_per_minute, max_concurrency },
            price_as_of: self.price.and_then(|price| price.as_of),
        })
    }

    fn roles(&self, kind: MemberKind) -> Result<Vec<Role>, Fault> {
        let id = &self.id;
        let roles: Vec<_> = match &self.roles {
            Some(roles) => roles.iter().map(|role| role.0).collect(),
            None if kind == MemberKind::Model => vec![Role::Shopper, Role::Trust],
            None => vec![Role::Shopper],
        };
        require(!roles.is_empty(), id, || {
            format!("member {:?} has no roles; they are shopper, trust and auditor", id.value)
        })?;
        require(kind != MemberKind::Baseline || !roles.contains(&Role::Trust), id, || {
            "the baseline casts no trust vote; give it roles: [shopper]".into()
        })?;
        require(kind == MemberKind::Model || !roles.contains(&Role::Auditor), id, || {
            "only a model can be an auditor, because it answers through a tool".into()
        })?;
        Ok(roles)
    }

    fn settings(&self, kind: MemberKind) -> Result<ModelSettings, Fault> {
        let id = &self.id;
        let settings = ModelSettings {
            temperature: self.temperature,
            top_p: self.top_p,
            effort: self.effort.as_ref().map(|effort| effort.to_lowercase()),
            extra_body: self.extra_body.clone(),
        };
        require(kind == MemberKind::Model || settings.is_empty(), id, || {
            "only a model takes temperature, top_p, effort or extra_body".into()
        })?;
        let is_within = |value: Option<f64>, most: f64| value.is_none_or(|value| (0.0..=most).contains(&value));
        require(is_within(self.temperature, 2.0), id, || "temperature must be from 0 to 2".into())?;
        require(is_within(self.top_p, 1.0), id, || "top_p must be from 0 to 1".into())?;
        let gemini_config = self.extra_body.get("generationConfig").and_then(Value::as_object);
        let mut names = self.extra_body.keys().chain(gemini_config.into_iter().flat_map(Map::keys));
        match names.find(|name| RESERVED_FIELDS.contains(&name.as_str())) {
            Some(name) => Err((id.referenced.line(), format!("extra_body cannot set {name}, which asrs controls"))),
            None => Ok(settings),
        }
    }
}

impl PriceEntry {
    fn validate(self, api: Api) -> Result<Price, &'static str> {
        let Self { input, output, cache_read, cache_write, per_call, .. } = self;
        if ![input, output, cache_read, cache_write, per_call].iter().flatten().all(|usd| (0.0..1e6).contains(usd)) {
            return Err("a price must be zero or more dollars");
        }
        match (api.kind(), input, output, per_call) {
            (MemberKind::HostedAgent, None, None, Some(usd)) => Ok(Price::PerCall(usd)),
            (MemberKind::HostedAgent, ..) => Err("a command's price is {per_call: DOLLARS}"),
            (_, Some(input), Some(output), None) => Ok(Price::PerMillionTokens {
                input,
                output,
                cache_read: cache_read.unwrap_or(input * ApiDefaults::of(api).cache_read),
                cache_write: cache_write.unwrap_or(input * CACHE_WRITE),
            }),
            _ => Err("a model's price is {input: DOLLARS, output: DOLLARS}, per million tokens"),
        }
    }
}
