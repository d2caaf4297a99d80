//! How a request reaches a member: over HTTP, or as a program's input.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::command::AgentCommand;
use super::environment::Secrets;
use super::http::HttpTransport;
use super::key::Key;
use crate::config::panel::{Endpoint, Provider};
use crate::formats::model_api::{self, ApiErrorKind, ModelRequest};
use crate::record::Response;

/// Makes one attempt at a call. Limits, money and retries belong to the caller.
pub(super) trait Transport: Send + Sync {
    /// The text that would be sent.
    fn encode(&self, request: &ModelRequest<'_>) -> String;

    fn send<'a>(&'a self, model: &'a str, payload: &'a str) -> BoxFuture<'a, Result<Response, NoAnswer>>;

    /// What it means when the deadline passes.
    fn timeout_kind(&self) -> ApiErrorKind {
        ApiErrorKind::Outage
    }
}

/// Why no whole answer came.
pub(super) struct NoAnswer {
    pub kind: ApiErrorKind,
    pub cause: String,
    /// The request may have arrived, and so may be billed.
    pub sent: bool,
}

/// Nothing is sent yet. The error says what the user must do before the provider can be called.
pub(super) fn connect(provider: &Provider, secrets: &Arc<Secrets>) -> Result<Box<dyn Transport>, String> {
    let key = Key::new(provider.key.as_ref(), secrets)?;
    Ok(match (&provider.endpoint, model_api::of(provider.api)) {
        (Endpoint::Http(endpoint), Some(api)) => Box::new(HttpTransport::new(endpoint, api, key, secrets)?),
        (Endpoint::Command(command), _) => Box::new(AgentCommand::new(command)?),
        (Endpoint::Baseline | Endpoint::Http(_), _) => Box::new(NoModel),
    })
}

/// The baseline shops by rules, and cannot be asked anything.
struct NoModel;

impl Transport for NoModel {
    fn encode(&self, _request: &ModelRequest<'_>) -> String {
        String::new()
    }

    fn send<'a>(&'a self, _model: &'a str, _payload: &'a str) -> BoxFuture<'a, Result<Response, NoAnswer>> {
        let cause = "it has no model to ask".to_owned();
        std::future::ready(Err(NoAnswer { kind: ApiErrorKind::Unexplained, cause, sent: false })).boxed()
    }
}
