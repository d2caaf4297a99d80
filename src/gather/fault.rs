//! Why a job could not be finished.

use crate::browser::BrowserError;
use crate::models::CallError;
use crate::record::{Event, JobState};
use crate::store::{JobLog, StoreError};

/// A failure on our side, which says nothing about the site.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// Worth another attempt in a fresh tab or browser.
    #[error(transparent)]
    Browser(#[from] BrowserError),
    /// Also worth another attempt, since the site is up.
    #[error("the browser could not load the site ({0}), though a control request got through")]
    Unloaded(String),
    /// A model could not be called, or the budget was spent.
    #[error(transparent)]
    Model(#[from] CallError),
    /// A prompt template is faulty.
    #[error("a prompt cannot be rendered: {0}")]
    Prompt(#[from] handlebars::RenderError),
    /// Any other cause, in words.
    #[error("{0}")]
    Other(String),
}

impl Fault {
    /// Whether another attempt might fare better.
    pub(crate) fn is_retryable(&self) -> bool {
        matches!(self, Self::Browser(_) | Self::Unloaded(_))
    }
}

/// Ends a job as done, or as failed with the cause.
pub async fn conclude(log: &JobLog, result: &Result<(), Fault>) -> Result<(), StoreError> {
    let Err(fault) = result else { return log.finish(JobState::Done).await };
    log.record(Event::Fault { cause: fault.to_string() });
    log.finish(JobState::Failed).await
}
