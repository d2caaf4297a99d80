//! A panel: its members, and the providers that serve them.

use std::num::NonZeroU32;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;
use url::Url;

use super::source::{Fault, Keyword, require};
use super::{ConfigError, Source};
pub use crate::record::SessionBounds;
use crate::record::{Api, Member, Price, Role};

pub const BUILT_IN: [Source<'static>; 4] = [
    Source { name: "default", text: include_str!("../../panels/default.yaml") },
    Source { name: "local", text: include_str!("../../panels/local.yaml") },
    Source { name: "hosted", text: include_str!("../../panels/hosted.yaml") },
    Source { name: "baseline", text: include_str!("../../panels/baseline.yaml") },
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub name: String,
    pub providers: IndexMap<String, Provider>,
    pub members: Vec<PanelMember>,
    pub session: SessionBounds,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    pub api: Api,
    pub endpoint: Endpoint,
    pub api_key_env: Option<String>,
    pub limits: Limits,
    /// The deadline of one call.
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Endpoint {
    Http { base_url: String },
    Command { program: String, arguments: Vec<String> },
    Baseline,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub requests_per_minute: Option<NonZeroU32>,
    pub tokens_per_minute: Option<NonZeroU32>,
    pub max_concurrency: Option<NonZeroU32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelMember {
    pub member: Member,
    pub provider: String,
    pub max_output_tokens: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    providers: IndexMap<String, FileProvider>,
    members: Spanned<Vec<FileMember>>,
    #[serde(default)]
    session: SessionBounds,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileProvider {
    api: Spanned<Keyword<Api>>,
    base_url: Option<Spanned<String>>,
    api_key_env: Option<Spanned<String>>,
    #[serde(default)]
    command: Vec<String>,
    requests_per_minute: Option<NonZeroU32>,
    tokens_per_minute: Option<NonZeroU32>,
    max_concurrency: Option<NonZeroU32>,
    timeout_seconds: Option<NonZeroU32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileMember {
    id: Spanned<String>,
    provider: Spanned<String>,
    model: Option<String>,
    roles: Option<Vec<Keyword<Role>>>,
    price: Option<FilePrice>,
    max_output_tokens: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct FilePrice {
    input: Option<f64>,
    output: Option<f64>,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    per_call: Option<f64>,
}

impl Panel {
    pub fn parse(source: Source<'_>) -> Result<Self, ConfigError> {
        source.yaml::<File>()?.validate().map_err(|(line, cause)| source.error(line, cause))
    }
}

impl File {
    fn validate(self) -> Result<Panel, Fault> {
        let providers = self.providers.into_iter().map(|(name, provider)| Ok((name, provider.validate()?)));
        let providers: IndexMap<_, _> = providers.collect::<Result<_, Fault>>()?;
        require(!self.members.value.is_empty(), &self.members, || "the panel has no members".into())?;
        let mut members: Vec<PanelMember> = Vec::new();
        for member in self.members.value {
            let unique = members.iter().all(|other| other.member.id != member.id.value);
            require(unique, &member.id, || format!("two members have the id {:?}", member.id.value))?;
            members.push(member.validate(&providers)?);
        }
        Ok(Panel { name: self.name, providers, members, session: self.session })
    }
}

impl FileProvider {
    fn validate(self) -> Result<Provider, Fault> {
        let api = self.api.value.0;
        let endpoint = match (api, self.command.split_first(), &self.base_url) {
            (Api::Baseline, None, None) => Endpoint::Baseline,
            (Api::Command, Some((program, arguments)), None) => {
                Endpoint::Command { program: program.clone(), arguments: arguments.to_vec() }
            }
            (Api::Anthropic | Api::OpenaiChat | Api::OpenaiResponses, None, Some(url)) => {
                let sound = Url::parse(&url.value)
                    .is_ok_and(|url| matches!(url.scheme(), "http" | "https") && url.password().is_none());
                require(sound, url, || "base_url must be an http or https URL with no password".into())?;
                Endpoint::Http { base_url: url.value.trim_end_matches('/').to_owned() }
            }
            _ => {
                let needs = match api {
                    Api::Baseline => "takes no base_url or command",
                    Api::Command => "needs a command, such as [claude, -p], and no base_url",
                    _ => "needs a base_url, and no command",
                };
                return Err((self.api.referenced.line(), format!("api {api} {needs}")));
            }
        };
        if let Some(name) = &self.api_key_env {
            // The value is not repeated, since it may be the key itself.
            let sound =
                !name.value.is_empty() && name.value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            require(sound, name, || {
                "api_key_env must name an environment variable; the key does not go in this file".into()
            })?;
        }
        let Self { requests_per_minute, tokens_per_minute, max_concurrency, .. } = self;
        let default_seconds = if api == Api::Command { 900 } else { 300 };
        Ok(Provider {
            api,
            endpoint,
            api_key_env: self.api_key_env.map(|name| name.value),
            limits: Limits { requests_per_minute, tokens_per_minute, max_concurrency },
            timeout: Duration::from_secs(self.timeout_seconds.map_or(default_seconds, NonZeroU32::get).into()),
        })
    }
}

impl FileMember {
    fn validate(self, providers: &IndexMap<String, Provider>) -> Result<PanelMember, Fault> {
        let (id, name) = (&self.id, &self.provider.value);
        let provider = providers
            .get(name)
            .ok_or((self.provider.referenced.line(), format!("there is no provider {name:?} under providers")))?;
        let (api, is_model) = (provider.api, matches!(provider.endpoint, Endpoint::Http { .. }));
        let roles = self
            .roles
            .map(|roles| roles.into_iter().map(|role| role.0).collect())
            .unwrap_or_else(|| if is_model { vec![Role::Shopper, Role::Trust] } else { vec![Role::Shopper] });
        require(!id.value.trim().is_empty(), id, || "a member's id is empty".into())?;
        require(!roles.is_empty(), id, || format!("member {:?} has no roles; they are shopper and trust", id.value))?;
        require(self.model.is_some() || !is_model, id, || format!("member {:?} needs a model", id.value))?;
        require(api != Api::Baseline || !roles.contains(&Role::Trust), id, || {
            "the baseline casts no trust vote; give it roles: [shopper]".into()
        })?;
        let price = match self.price {
            _ if api == Api::Baseline => Some(Price::PerCall(0.0)),
            price => price
                .map(|price| price.validate(api))
                .transpose()
                .map_err(|cause| (id.referenced.line(), cause.to_owned()))?,
        };
        Ok(PanelMember {
            member: Member { id: self.id.value, api, model: self.model, roles, price },
            provider: self.provider.value,
            // Reasoning counts as output, and compatible servers often have small contexts.
            max_output_tokens: self
                .max_output_tokens
                .map_or(if api == Api::OpenaiChat { 4096 } else { 8192 }, NonZeroU32::get),
        })
    }
}

impl FilePrice {
    fn validate(self, api: Api) -> Result<Price, &'static str> {
        let Self { input, output, cache_read, cache_write, per_call } = self;
        if ![input, output, cache_read, cache_write, per_call].iter().flatten().all(|usd| (0.0..1e6).contains(usd)) {
            return Err("a price must be zero or more dollars");
        }
        // OpenAI's discount differs by model, so none is assumed and a budget errs on the safe side.
        let (read, write) = if api == Api::Anthropic { (0.1, 1.25) } else { (1.0, 1.0) };
        match (api, input, output, per_call) {
            (Api::Command, None, None, Some(usd)) => Ok(Price::PerCall(usd)),
            (Api::Command, ..) => Err("a command's price is {per_call: DOLLARS}"),
            (_, Some(input), Some(output), None) => Ok(Price::PerMillionTokens {
                input,
                output,
                cache_read: cache_read.unwrap_or(input * read),
                cache_write: cache_write.unwrap_or(input * write),
            }),
            _ => Err("a model's price is {input: DOLLARS, output: DOLLARS}, per million tokens"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOUND: &str = "name: mine
providers:
  main:
    api: anthropic
    base_url: https://api.example/v1/
    api_key_env: MY_KEY
    requests_per_minute: 50
members:
  - {id: a, provider: main, model: m, price: {input: 2, output: 10}}
  - {id: b, provider: main, model: n, roles: [trust]}
";

    fn parse(text: &str) -> Result<Panel, ConfigError> {
        Panel::parse(Source { name: "panel.yaml", text })
    }

    #[test]
    fn built_in_panels_are_sound() {
        for source in BUILT_IN {
            assert_eq!(Panel::parse(source).unwrap().name, source.name);
        }
    }

    #[test]
    fn roles_and_cache_prices_have_defaults() {
        let member = parse(SOUND).unwrap().members.remove(0).member;
        assert_eq!(member.roles, [Role::Shopper, Role::Trust]);
        assert_eq!(
            member.price,
            Some(Price::PerMillionTokens { input: 2.0, output: 10.0, cache_read: 0.2, cache_write: 2.5 })
        );
    }

    #[test]
    fn letter_case_and_pasted_spaces_change_nothing() {
        let typed = SOUND.replace("anthropic", "Anthropic").replace("[trust]", "[TRUST]").replace(": ", ":\u{a0}");
        assert_eq!(parse(&typed).unwrap(), parse(SOUND).unwrap());
    }

    #[test]
    fn faults_are_named_with_file_and_line_and_never_echo_a_key() {
        for (from, to, line, cause) in [
            ("api: anthropic", "api: antropic", 4, "antropic"),
            ("api: anthropic", "api: command", 4, "needs a command"),
            ("https://api", "api", 5, "http or https"),
            ("MY_KEY", "sk-secret", 6, "environment variable"),
            ("api_key_env: MY_KEY", "api_key: sk-secret", 6, "api_key"),
            ("minute: 50", "minute: '50'", 7, "without quotation marks"),
            ("minute: 50", "minute: 0", 7, "nonzero"),
            ("model: m, ", "", 9, "needs a model"),
            (", output: 10", "", 9, "price"),
            ("id: b", "id: a", 10, "two members"),
            ("b, provider: main", "b, provider: other", 10, "no provider"),
        ] {
            let error = parse(&SOUND.replace(from, to)).unwrap_err().to_string();
            assert!(error.starts_with(&format!("panel.yaml:{line}: ")) && error.contains(cause), "{to}: {error}");
            assert!(!error.contains("sk-secret"));
        }
    }
}
