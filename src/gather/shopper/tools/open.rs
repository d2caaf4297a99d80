//! `open`: shows an address in the browser.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolResult, words_in_address};
use crate::gather::shopper::executor::ToolExecutor;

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
        executor.spare_allowance(&url).await?;
        Ok(executor.open(&url).await?)
    }
}
