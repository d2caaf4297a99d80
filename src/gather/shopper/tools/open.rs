//! `open`: shows an address in the browser.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolResult, words_in_address};
use crate::facts::operation::is_api_like;
use crate::gather::shopper::executor::ToolExecutor;
use crate::policy::spare_allowance;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Open {
    url: String,
}

impl Tool for Open {
    const NAME: &'static str = "open";
    const DESCRIPTION: &'static str = "Show a page, or a text, JSON or PDF document.";

    fn typed(&self) -> String {
        words_in_address(&self.url)
    }

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let url = executor.resolve(&self.url)?;
        // An ordinary page does not wait for the probes.
        if is_api_like(&url) {
            spare_allowance(&url, executor.leads.clone().await.allowance.as_ref())?;
        }
        Ok(executor.open(&url).await?)
    }
}
