//! Limits that several processes keep together.

use std::sync::Arc;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

/// A model call that is about to leave.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Call {
    /// The most that it can cost.
    pub usd: f64,
    /// An estimate.
    pub tokens: u64,
    /// The account's pace, which is zero where no limit is known.
    pub seconds_per_request: f64,
    pub seconds_per_token: f64,
    pub timeout: Duration,
}

/// What a call came to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Used {
    pub usd: f64,
    /// Those that count toward the limit, if the provider said.
    pub tokens: Option<u64>,
}

/// Takes what a call used. If it is dropped instead, the call counts at its most.
pub type Receipt = oneshot::Sender<Used>;

/// A gate and a budget beyond this process's own.
pub trait SharedLimits: Send + Sync {
    /// Waits until a call to this provider may leave. If the budget can never fit it, gives the dollars spent.
    fn book(self: Arc<Self>, provider: &str, call: Call) -> BoxFuture<'static, Result<Receipt, f64>>;
}
