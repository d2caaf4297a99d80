//! One entry under `providers` in a panel file.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use serde::Deserialize;
use serde_saphyr::Spanned;
use url::Url;

use super::{CommandLine, Endpoint, HttpEndpoint, KeyPlace, KeySource, Limits, Provider};
use crate::config::source::{Fault, Keyword, require};
use crate::record::{Api, MemberKind};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProviderEntry {
    api: Spanned<Keyword<Api>>,
    base_url: Option<Spanned<String>>,
    api_key_env: Option<Spanned<String>>,
    #[serde(default)]
    api_key_command: Vec<String>,
    api_key_header: Option<String>,
    api_key_query: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(default)]
    command: Vec<String>,
    requests_per_minute: Option<NonZeroU32>,
    tokens_per_minute: Option<NonZeroU32>,
    max_concurrency: Option<NonZeroU32>,
    timeout_seconds: Option<NonZeroU32>,
}

impl ProviderEntry {
    pub fn validate(self) -> Result<Provider, Fault> {
        let api = self.api.value.0;
        let Self { requests_per_minute, tokens_per_minute, max_concurrency, .. } = self;
        let default_seconds = if api.kind() == MemberKind::HostedAgent { 900 } else { 300 };
        Ok(Provider {
            api,
            endpoint: self.endpoint()?,
            key: self.key()?,
            limits: Limits { requests_per_minute, tokens_per_minute, max_concurrency },
            timeout: Duration::from_secs(self.timeout_seconds.map_or(default_seconds, NonZeroU32::get).into()),
        })
    }

    fn endpoint(&self) -> Result<Endpoint, Fault> {
        let api = self.api.value.0;
        let has_http_fields = self.api_key_header.is_some()
            || self.api_key_query.is_some()
            || !self.api_key_command.is_empty()
            || !self.headers.is_empty();
        let needs = match (api.kind(), command_line(&self.command), &self.base_url) {
            (MemberKind::Model, None, Some(base_url)) => return self.http(base_url).map(Endpoint::Http),
            (MemberKind::Model, ..) => "needs a base_url, and no command",
            _ if has_http_fields => "takes no headers, api_key_header, api_key_query or api_key_command",
            (MemberKind::HostedAgent, Some(command), None) => return Ok(Endpoint::Command(command)),
            (MemberKind::HostedAgent, ..) => "needs a command, such as [claude, -p], and no base_url",
            (MemberKind::Baseline, None, None) => return Ok(Endpoint::Baseline),
            (MemberKind::Baseline, ..) => "takes no base_url or command",
        };
        Err(self.fault(format!("api {api} {needs}")))
    }

    fn http(&self, base_url: &Spanned<String>) -> Result<HttpEndpoint, Fault> {
        // A URL with variables is checked once they have been read.
        let is_sound = base_url.value.contains("${") || HttpEndpoint::parse_url(&base_url.value).is_some();
        require(is_sound, base_url, || "base_url must be an http or https URL with no password".into())?;
        let key_place = match (&self.api_key_header, &self.api_key_query) {
            (None, None) => None,
            (Some(name), None) => Some(KeyPlace::Header(self.header_name(name)?)),
            (None, Some(name)) => Some(KeyPlace::Query(name.clone())),
            (Some(_), Some(_)) => return Err(self.fault("give api_key_header or api_key_query, not both".into())),
        };
        if key_place.is_some() && self.key()?.is_none() {
            return Err(self.fault("the key has a place to go, but no api_key_env or api_key_command".into()));
        }
        let mut headers = BTreeMap::new();
        for (name, value) in &self.headers {
            let name = self.header_name(name)?;
            HeaderValue::from_str(value).map_err(|_| self.fault(format!("header {name} has a control character")))?;
            headers.insert(name, value.clone());
        }
        Ok(HttpEndpoint { base_url: base_url.value.trim_end_matches('/').to_owned(), key_place, headers })
    }

    /// A wrong name is not repeated, since it may hold a key.
    fn header_name(&self, name: &str) -> Result<String, Fault> {
        let name = HeaderName::try_from(name)
            .map_err(|_| self.fault("a header's name must be one word with no colon, such as api-key".into()))?;
        Ok(name.as_str().to_owned())
    }

    fn key(&self) -> Result<Option<KeySource>, Fault> {
        match (&self.api_key_env, command_line(&self.api_key_command)) {
            (None, command) => Ok(command.map(KeySource::Command)),
            (Some(_), Some(_)) => Err(self.fault("give api_key_env or api_key_command, not both".into())),
            (Some(name), None) => {
                let is_name = !name.value.is_empty()
                    && name.value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                // The value is not repeated, since it may be the key itself.
                require(is_name, name, || {
                    "api_key_env must name an environment variable; the key does not go in this file".into()
                })?;
                Ok(Some(KeySource::Variable(name.value.clone())))
            }
        }
    }

    fn fault(&self, cause: String) -> Fault {
        (self.api.referenced.line(), cause)
    }
}

impl HttpEndpoint {
    /// Reads a base URL whose variables have been filled in. Nothing if it cannot be used.
    pub(crate) fn parse_url(text: &str) -> Option<Url> {
        Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.password().is_none())
    }
}

fn command_line(words: &[String]) -> Option<CommandLine> {
    let (program, arguments) = words.split_first()?;
    Some(CommandLine { program: program.clone(), arguments: arguments.to_vec() })
}
