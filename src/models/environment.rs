//! What a panel takes from the environment, and keeping the secret parts out of recordings.

use parking_lot::RwLock;
use secrecy::{ExposeSecret, SecretString};

use crate::config::Panel;
use crate::config::panel::KeySource;

/// Keys that hosted agents inherit and might print.
const AGENT_KEYS: [&str; 8] = [
    "ANTHROPIC_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "OPENAI_API_KEY",
    "CODEX_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "TEMPORAL_API_KEY",
];

/// A placeholder key such as "none" is no secret, and is a word in real replies.
const SHORTEST_SECRET: usize = 8;

/// A variable's value. The error says what the user must do.
pub(super) fn variable(name: &str) -> Result<String, String> {
    let value = std::env::var(name).unwrap_or_default().trim().to_owned();
    if value.is_empty() {
        return Err(format!("set {name}"));
    }
    if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!("remove the spaces and special characters from {name}"));
    }
    Ok(value)
}

/// Replaces each `${NAME}` with what `value_of` gives for the name.
pub(super) fn expand(template: &str, value_of: impl Fn(&str) -> Result<String, String>) -> Result<String, String> {
    let mut pieces = template.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').ok_or("close each ${ in the panel file with }")?;
        expanded += &value_of(name)?;
        expanded += rest;
    }
    Ok(expanded)
}

/// Text that must never be recorded or shown.
#[derive(Default)]
pub(super) struct Secrets(RwLock<Vec<SecretString>>);

impl Secrets {
    /// Begins with every key in the environment that a member of this panel could see.
    pub fn of(panel: &Panel) -> Self {
        let named = panel.providers.values().filter_map(|provider| match &provider.key {
            Some(KeySource::Variable(name)) => Some(name.as_str()),
            Some(KeySource::Command(_)) | None => None,
        });
        let secrets = Self::default();
        for key in named.chain(AGENT_KEYS).filter_map(|name| std::env::var(name).ok()) {
            secrets.add(key.trim());
        }
        secrets
    }

    pub fn add(&self, secret: &str) {
        let mut secrets = self.0.write();
        if secret.len() >= SHORTEST_SECRET && secrets.iter().all(|known| known.expose_secret() != secret) {
            secrets.push(secret.into());
        }
    }

    /// Providers quote a bad key in their errors, and a hosted agent can print its environment.
    pub fn scrub(&self, text: &str) -> String {
        self.0.read().iter().fold(text.to_owned(), |text, secret| text.replace(secret.expose_secret(), "[removed]"))
    }
}
