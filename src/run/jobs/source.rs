//! Reading an agent's files.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::agent_script::gather::{self, ReviewRequest};
use crate::gather::Fault;
use crate::limits::blocking;
use crate::record::{JobKey, JobKind};
use crate::run::Runner;
use crate::run::scheduler::{Attempt, JobError, Repeat, ScheduledJob};

pub(in crate::run) struct SourceJob<'a> {
    pub runner: &'a Runner,
    pub path: &'a str,
    /// Set if a panel has something to review.
    pub request: &'a OnceLock<ReviewRequest>,
}

impl ScheduledJob for SourceJob<'_> {
    const DEPENDS_ON: &'static [JobKind] = &[];

    fn key(&self) -> JobKey {
        JobKey::Source
    }

    fn repeat(&self) -> Repeat {
        Repeat::Freely
    }

    async fn run(&self, attempt: &mut Attempt<'_>) -> Result<(), JobError> {
        let log = attempt.begin().await?;
        let script = PathBuf::from(self.path);
        let rubric_for_panel = self.runner.panel.is_some().then(|| self.runner.rubric.clone());
        let (source, request) = blocking(move || {
            let source = gather::read(&script);
            let request = rubric_for_panel.and_then(|rubric| ReviewRequest::new(&source, &rubric));
            (source, request)
        })
        .await;
        if let Some(cause) = source.fault() {
            return Err(Fault::Other(cause.to_owned()).into());
        }
        source.events.into_iter().for_each(|event| log.record(event));
        if let Some(request) = request {
            self.request.get_or_init(|| request);
        }
        Ok(())
    }
}
