//! The workflow of one site. Its history is the same few events, however long the list.

use std::time::Duration;

use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{ActivityOptions, WorkflowContext, WorkflowResult};

use super::activity::SiteActivity;
use super::task::{HEARTBEAT_TIMEOUT, SiteTask, TaskResult};

/// A site may wait hours for a slow provider. Its own requests and sessions all have deadlines.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(24 * 3600);
const ATTEMPTS: u32 = 12;
const LONGEST_BACKOFF: Duration = Duration::from_secs(120);

#[workflow]
#[derive(Default)]
pub struct ScoreSite;

#[workflow_methods]
impl ScoreSite {
    #[run(name = "asrs-site")]
    pub async fn run(context: &mut WorkflowContext<Self>, task: SiteTask) -> WorkflowResult<TaskResult> {
        let options = ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT)
            .heartbeat_timeout(HEARTBEAT_TIMEOUT)
            .retry_policy(RetryPolicy::builder().maximum_attempts(ATTEMPTS).maximum_interval(LONGEST_BACKOFF).build())
            .build();
        match context.execute_activity(SiteActivity::gather, task, options).await {
            Ok(outcome) => Ok(outcome),
            Err(error) if error.as_cancelled().is_some() => Err(error.into()),
            Err(error) => {
                let cause = error.cause().map_or_else(|| error.to_string(), |cause| cause.failure().message.clone());
                Ok(TaskResult::GivenUp(format!("the workers gave up after {ATTEMPTS} attempts: {cause}")))
            }
        }
    }
}
