//! A provider's key: a variable's value, or a short-lived token that a command prints.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::command::{find_program, last_line};
use super::environment::{Secrets, variable};
use super::transport::NoAnswer;
use crate::config::panel::KeySource;
use crate::formats::model_api::ApiErrorKind;

/// The clouds' tokens last an hour, but a command may print one that it made earlier.
const TOKEN_LIFETIME: Duration = Duration::from_secs(600);

pub(super) enum Key {
    Fixed(SecretString),
    Printed(TokenCommand),
}

pub(super) struct TokenCommand {
    program: PathBuf,
    arguments: Vec<String>,
    secrets: Arc<Secrets>,
    /// Locked while the command runs, so that calls share one token.
    latest: Mutex<Option<Token>>,
}

struct Token {
    value: SecretString,
    printed_at: Instant,
}

impl Key {
    /// The error says what the user must do.
    pub fn new(source: Option<&KeySource>, secrets: &Arc<Secrets>) -> Result<Self, String> {
        Ok(match source {
            // Some servers that need no key still want the header.
            None => Self::Fixed("none".into()),
            Some(KeySource::Variable(name)) => Self::Fixed(variable(name)?.into()),
            Some(KeySource::Command(command)) => Self::Printed(TokenCommand {
                program: find_program(command)?,
                arguments: command.arguments.clone(),
                secrets: secrets.clone(),
                latest: Mutex::default(),
            }),
        })
    }

    /// The key to send. A token that the provider has `refused` is replaced.
    pub async fn get(&self, refused: Option<&SecretString>) -> Result<SecretString, NoAnswer> {
        let command = match self {
            Self::Fixed(key) => return Ok(key.clone()),
            Self::Printed(command) => command,
        };
        let mut latest = command.latest.lock().await;
        let is_usable = |token: &&Token| {
            token.printed_at.elapsed() < TOKEN_LIFETIME
                && refused.is_none_or(|refused| refused.expose_secret() != token.value.expose_secret())
        };
        if let Some(token) = latest.as_ref().filter(is_usable) {
            return Ok(token.value.clone());
        }
        // A command that has worked before is likely to work again.
        let kind = if latest.is_some() { ApiErrorKind::Outage } else { ApiErrorKind::BadKey };
        let value = command.run().await.map_err(|cause| NoAnswer {
            kind,
            cause: format!("api_key_command failed: {cause}"),
            sent: false,
        })?;
        *latest = Some(Token { value: value.clone(), printed_at: Instant::now() });
        Ok(value)
    }
}

impl TokenCommand {
    async fn run(&self) -> Result<SecretString, String> {
        let mut command = tokio::process::Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::null()).kill_on_drop(true);
        let output = command.output().await.map_err(|error| error.to_string())?;
        if !output.status.success() {
            return Err(format!("it ended with {}: {}", output.status, last_line(&output.stderr)));
        }
        let printed = String::from_utf8_lossy(&output.stdout);
        let token = printed.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("it must print a token and nothing else".into());
        }
        self.secrets.add(token);
        Ok(token.into())
    }
}
