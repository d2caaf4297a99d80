//! A hosted agent, run as a program.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use regex::bytes::Regex;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::process::ProcessGroup;

const LARGEST_OUTPUT: u64 = 32 << 20;
/// How long output may trail the program's exit.
const DRAIN: Duration = Duration::from_secs(2);

/// A program inherits the proxy variables, and names its proxy in errors.
static URL_PASSWORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(://[^\s/:@"\\]*:)[^\s/"\\]+@"#).expect("a literal"));

pub(super) struct Command {
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

impl Command {
    /// Runs without a shell in an empty folder, and gives what was printed. When this ends or is
    /// dropped, so do the program's children.
    pub async fn run(&self, prompt: &str) -> io::Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let mut command = tokio::process::Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder.path());
        let (mut child, group) =
            ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let _watchdog = group.watchdog()?;
        let (input, output, errors) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (mut printed, mut complaints) = (Vec::new(), Vec::new());
        let status = {
            let feed = async {
                // The program need not read its prompt.
                let _ = input?.write_all(prompt.as_bytes()).await;
                Some(())
            };
            let mut pipes = std::pin::pin!(async {
                tokio::join!(feed, drain(output, &mut printed), drain(errors, &mut complaints))
            });
            tokio::select! {
                _ = &mut pipes => child.wait().await?,
                status = child.wait() => {
                    // A child that was left behind would hold the pipes open for ever.
                    drop(group);
                    let _ = tokio::time::timeout(DRAIN, pipes).await;
                    status?
                }
            }
        };
        let [printed, complaints] =
            [printed, complaints].map(|text| URL_PASSWORD.replace_all(&text, b"$1[removed]@").into_owned());
        if printed.trim_ascii().is_empty() {
            let complaints = String::from_utf8_lossy(&complaints);
            let last = complaints.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
            return Err(io::Error::other(format!("it printed nothing and ended with {status}: {last}")));
        }
        Ok(printed)
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>) -> Option<usize> {
    pipe?.take(LARGEST_OUTPUT).read_to_end(into).await.ok()
}
