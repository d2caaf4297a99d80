//! The workflow of one site. Its history is the same few events, however long the list.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{ActivityOptions, WorkflowContext, WorkflowResult};

use super::worker::Gatherer;
use crate::record::Site;

/// A worker that is silent for this long is dead, and its sites go to the others.
pub(super) const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(30);
/// A site may wait hours for a slow provider. Its own requests and sessions all have deadlines.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(24 * 3600);
const ATTEMPTS: u32 = 12;
const LONGEST_BACKOFF: Duration = Duration::from_secs(120);

/// Names one site of one run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub run: String,
    pub position: u32,
    /// Sites that have answered other workers, by which a new one can test its own network.
    pub witnesses: Vec<Site>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The recording is in the exchange.
    Heard { witnesses: Vec<Site> },
    /// So is this one, but no site has yet answered the worker, so the silence may be its own.
    Unproven { offline: Option<String> },
    /// The worker cannot work on this run at all.
    Refused(String),
    /// Every attempt failed, the last for this cause.
    GivenUp(String),
}

#[workflow]
#[derive(Default)]
pub struct ScoreSite;

#[workflow_methods]
impl ScoreSite {
    #[run(name = "asrs-site")]
    pub async fn run(context: &mut WorkflowContext<Self>, order: Order) -> WorkflowResult<Outcome> {
        let options = ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT)
            .heartbeat_timeout(HEARTBEAT_TIMEOUT)
            .retry_policy(RetryPolicy::builder().maximum_attempts(ATTEMPTS).maximum_interval(LONGEST_BACKOFF).build())
            .build();
        match context.execute_activity(Gatherer::gather, order, options).await {
            Ok(outcome) => Ok(outcome),
            Err(error) if error.as_cancelled().is_some() => Err(error.into()),
            Err(error) => {
                let cause = error.cause().map_or_else(|| error.to_string(), |cause| cause.failure().message.clone());
                Ok(Outcome::GivenUp(format!("the workers gave up after {ATTEMPTS} attempts: {cause}")))
            }
        }
    }
}
