//! `request`: shows the status, headers and body of one HTTP request.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolResult, words_in_address};
use crate::gather::shopper::executor::ToolExecutor;
use crate::policy::{Permit, spare_allowance};

const ACCEPT: &str = "application/json, text/event-stream, */*;q=0.8";

#[derive(Deserialize, JsonSchema)]
pub(super) struct SendRequest {
    method: Option<String>,
    url: String,
}

impl Tool for SendRequest {
    const NAME: &'static str = "request";
    const DESCRIPTION: &'static str =
        "Show status, headers and body. GET, HEAD, or an empty POST to a documented pay-per-call endpoint.";

    fn typed(&self) -> String {
        words_in_address(&self.url)
    }

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let url = executor.resolve(&self.url)?;
        let method = self.method.as_deref().unwrap_or("GET").trim().to_ascii_uppercase();
        let leads = executor.leads.clone().await;
        if method != "POST" {
            spare_allowance(&url, leads.allowance.as_ref())?;
        }
        let permit = Permit::shopper_request(&method, url, executor.posts.targets(&leads.post_targets))?;
        Ok(executor.fetch(permit.accept(ACCEPT)).await)
    }
}
