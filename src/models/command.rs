//! A hosted agent, run as a program.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use regex::bytes::Regex;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdin;

use super::transport::{NoAnswer, Transport};
use crate::config::panel::CommandLine;
use crate::formats::model_api::{ApiError, ApiErrorKind, ModelRequest};
use crate::process::ProcessGroup;
use crate::record::{Headers, Response};

const LARGEST_OUTPUT: u64 = 32 << 20;
/// How long output may trail the program's exit.
const DRAIN: Duration = Duration::from_secs(2);

/// A program inherits the proxy variables, and names its proxy in errors.
static URL_PASSWORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(://[^\s/:@"\\]*:)[^\s/"\\]+@"#).expect("a literal"));

pub(super) struct AgentCommand {
    program: PathBuf,
    arguments: Vec<String>,
}

/// No failure of an agent is retried, since another try would cost its whole session again.
impl Transport for AgentCommand {
    fn encode(&self, request: &ModelRequest<'_>) -> String {
        itertools::join(request.conversation.user_texts(), "\n\n")
    }

    fn send<'a>(&'a self, _model: &'a str, prompt: &'a str) -> BoxFuture<'a, Result<Response, NoAnswer>> {
        async move {
            let printed = self.run(prompt).await.map_err(|error| {
                let ApiError { kind, message, .. } = ApiError::of_agent(&error.to_string());
                NoAnswer { kind, cause: message, sent: true }
            })?;
            Ok(Response { status: 200, headers: Headers::default(), body: printed.into(), cut: None })
        }
        .boxed()
    }

    fn timeout_kind(&self) -> ApiErrorKind {
        ApiErrorKind::Unexplained
    }
}

impl AgentCommand {
    /// The error says what the user must do.
    pub fn new(command: &CommandLine) -> Result<Self, String> {
        Ok(Self { program: find_program(command)?, arguments: command.arguments.clone() })
    }

    /// Runs without a shell in an empty folder, and gives what was printed. When this ends or is
    /// dropped, so do the program's children.
    async fn run(&self, prompt: &str) -> io::Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let mut command = tokio::process::Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, group) = ProcessGroup::spawn(&mut command)?;
        let _watchdog = group.watchdog()?;
        let mut printed = Vec::new();
        let mut complaints = Vec::new();
        let status = {
            let mut pipes = std::pin::pin!(futures::future::join3(
                feed(child.stdin.take(), prompt),
                drain(child.stdout.take(), &mut printed),
                drain(child.stderr.take(), &mut complaints),
            ));
            tokio::select! {
                _ = &mut pipes => child.wait().await?,
                status = child.wait() => {
                    // A child that was left behind would hold the pipes open for ever.
                    drop(group);
                    if tokio::time::timeout(DRAIN, pipes).await.is_err() {
                        tracing::debug!("a hosted agent's pipes stayed open after it ended");
                    }
                    status?
                }
            }
        };
        if printed.trim_ascii().is_empty() {
            let complaint = last_line(&complaints);
            return Err(io::Error::other(format!("it printed nothing and ended with {status}: {complaint}")));
        }
        Ok(without_passwords(&printed))
    }
}

/// The error says what the user must do.
pub(super) fn find_program(command: &CommandLine) -> Result<PathBuf, String> {
    which::which(&command.program).map_err(|_| format!("install {}", command.program))
}

/// The last thing that a program complained of.
pub(super) fn last_line(complaints: &[u8]) -> String {
    let complaints = without_passwords(complaints);
    String::from_utf8_lossy(&complaints)
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .unwrap_or("no message")
        .to_owned()
}

fn without_passwords(text: &[u8]) -> Vec<u8> {
    URL_PASSWORD.replace_all(text, b"$1[removed]@").into_owned()
}

async fn feed(pipe: Option<ChildStdin>, prompt: &str) {
    if let Some(mut pipe) = pipe
        && let Err(error) = pipe.write_all(prompt.as_bytes()).await
    {
        tracing::debug!(%error, "a hosted agent did not read all of its prompt");
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>) {
    if let Some(pipe) = pipe
        && let Err(error) = pipe.take(LARGEST_OUTPUT).read_to_end(into).await
    {
        tracing::warn!(%error, "a hosted agent's output could not be read to its end");
    }
}
