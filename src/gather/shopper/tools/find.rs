//! `find`: searches the whole of the current page.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolResult};
use crate::gather::shopper::executor::ToolExecutor;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Find {
    text: String,
}

impl Tool for Find {
    const NAME: &'static str = "find";
    const DESCRIPTION: &'static str = "Show the passages of the whole current page that have this text.";

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        if executor.view.in_browser() {
            // The page may have changed since it was shown.
            let step = executor.context.look().await?;
            executor.refresh(step);
        }
        Ok(executor.view.find(&self.text))
    }
}
