//! Stopping a member or a provider for the rest of a run.

use std::sync::OnceLock;

use tokio_util::sync::CancellationToken;

use super::{CallError, Notify};

/// Stops all further calls, and says why once.
pub(super) struct Halt {
    who: String,
    notify: Notify,
    cause: OnceLock<String>,
    signal: CancellationToken,
}

impl Halt {
    pub fn new(who: String, notify: Notify) -> Self {
        Self { who, notify, cause: OnceLock::new(), signal: CancellationToken::new() }
    }

    pub fn cause(&self) -> Option<&str> {
        self.cause.get().map(String::as_str)
    }

    /// The first cause stands.
    pub fn trigger(&self, why: &str) -> CallError {
        let cause = self.cause.get_or_init(|| {
            let cause = format!("{} is stopped: {why}", self.who);
            (self.notify)(&cause);
            cause
        });
        self.signal.cancel();
        CallError::Failed(cause.clone())
    }

    pub async fn triggered(&self) -> CallError {
        self.signal.cancelled().await;
        CallError::Failed(self.cause().unwrap_or_default().to_owned())
    }
}
