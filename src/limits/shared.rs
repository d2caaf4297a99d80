//! Limits that several processes keep together.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::{Load, OverBudget, Pace, Usd};

/// A model call that is about to leave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlannedCall {
    /// The most that it can cost.
    pub most: Usd,
    pub estimate: Load,
    /// The limits of its account and of its model, where any are known.
    pub quotas: Vec<SharedQuota>,
    pub timeout: Duration,
}

/// The limits of one account or one model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedQuota {
    /// The same in every process.
    pub name: String,
    pub pace: Pace,
    pub max_concurrency: Option<NonZeroU32>,
}

/// What a call came to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CallUsage {
    pub cost: Usd,
    /// Absent if the provider did not say.
    pub load: Option<Load>,
}

/// Takes what a call used. If it is dropped instead, the call counts at its most.
pub type Receipt = oneshot::Sender<CallUsage>;

/// Rate limits and a budget beyond this process's own.
pub trait SharedLimits: Send + Sync {
    /// Waits until the call may leave.
    fn book(self: Arc<Self>, call: PlannedCall) -> BoxFuture<'static, Result<Receipt, OverBudget>>;
}
