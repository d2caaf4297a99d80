//! A panel: its members, and the providers that serve them.

mod file;
mod member_entry;
mod provider_entry;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{ConfigError, Source};
pub use crate::record::SessionBounds;
use crate::record::{Api, Member};

/// The panels that `--panel` knows by name.
pub const BUILT_IN: [Source<'static>; 8] = [
    Source { name: "default", text: include_str!("../../panels/default.yaml") },
    Source { name: "gemini", text: include_str!("../../panels/gemini.yaml") },
    Source { name: "azure", text: include_str!("../../panels/azure.yaml") },
    Source { name: "bedrock", text: include_str!("../../panels/bedrock.yaml") },
    Source { name: "vertex", text: include_str!("../../panels/vertex.yaml") },
    Source { name: "local", text: include_str!("../../panels/local.yaml") },
    Source { name: "hosted", text: include_str!("../../panels/hosted.yaml") },
    Source { name: "baseline", text: include_str!("../../panels/baseline.yaml") },
];

/// The models and agents that shop and vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// What reports call the panel.
    pub(crate) name: String,
    /// By their names in the file.
    pub(crate) providers: IndexMap<String, Provider>,
    /// In the file's order.
    pub(crate) members: Vec<PanelMember>,
    /// The bounds of each shopper session.
    pub(crate) session: SessionBounds,
}

impl Panel {
    /// The panel that `--panel` knows by this name, in any letter case.
    pub fn built_in(name: &str) -> Option<Result<Self, ConfigError>> {
        BUILT_IN.into_iter().find(|panel| panel.name.eq_ignore_ascii_case(name)).map(Self::parse)
    }

    /// Reads and checks a panel file.
    pub fn parse(source: Source<'_>) -> Result<Self, ConfigError> {
        source.yaml::<file::PanelFile>()?.validate().map_err(|(line, cause)| source.error(line, cause))
    }
}

/// A server or a program that members are reached through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    /// The format that it speaks.
    pub api: Api,
    /// Where it is.
    pub endpoint: Endpoint,
    /// Where its key comes from, if it needs one.
    pub key: Option<KeySource>,
    /// Shared by all its members.
    pub limits: Limits,
    /// The deadline of one call.
    pub timeout: Duration,
}

/// Where a provider is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Endpoint {
    /// A model's server.
    Http(HttpEndpoint),
    /// A hosted agent.
    Command(CommandLine),
    /// Nowhere, since the baseline is made of rules.
    Baseline,
}

/// A model's server. `${NAME}` in its URL and headers stands for an environment variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HttpEndpoint {
    /// It may have a query, which is kept after each API's path.
    pub base_url: String,
    /// Absent where the key goes in the API's usual header.
    pub key_place: Option<KeyPlace>,
    /// Sent with every call.
    pub headers: BTreeMap<String, String>,
}

/// A program and its arguments, run with no shell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CommandLine {
    /// A path, or a name to find on `PATH`.
    pub program: String,
    /// Passed as they are.
    pub arguments: Vec<String>,
}

/// Where a key comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum KeySource {
    /// The environment variable of this name.
    Variable(String),
    /// A command that prints a short-lived token.
    Command(CommandLine),
}

/// Where a key goes in a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum KeyPlace {
    /// A header, named in lower case. In `authorization` the key follows `Bearer`.
    Header(String),
    /// A parameter of the query.
    Query(String),
}

/// Declared rate limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Calls a minute.
    pub requests_per_minute: Option<NonZeroU32>,
    /// Input and output tokens a minute.
    pub tokens_per_minute: Option<NonZeroU32>,
    /// Calls at once.
    pub max_concurrency: Option<NonZeroU32>,
}

impl Limits {
    /// The limits that keep to both.
    pub fn strictest(self, other: Self) -> Self {
        let least = |a: Option<NonZeroU32>, b| a.into_iter().chain(b).min();
        Self {
            requests_per_minute: least(self.requests_per_minute, other.requests_per_minute),
            tokens_per_minute: least(self.tokens_per_minute, other.tokens_per_minute),
            max_concurrency: least(self.max_concurrency, other.max_concurrency),
        }
    }
}

/// A member, and how it is called.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelMember {
    /// What a run records of it.
    pub member: Member,
    /// Its provider's name in the file.
    pub provider: String,
    /// For one reply, reasoning included.
    pub max_output_tokens: u32,
    /// The limits of its model, within those of its provider.
    pub limits: Limits,
    /// The day on which its price was looked up.
    pub price_as_of: Option<jiff::civil::Date>,
}
