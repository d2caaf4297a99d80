//! `click`: clicks a control.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolResult, ref_number};
use crate::gather::shopper::executor::ToolExecutor;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Click {
    r#ref: String,
}

impl Tool for Click {
    const NAME: &'static str = "click";
    const DESCRIPTION: &'static str = "Click a ref and show what changed.";

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let reference = executor.aim_at(ref_number(&self.r#ref)?);
        if let Some(link) = executor.link_of(reference) {
            executor.spare_allowance(&link).await?;
        }
        let step = executor.context.click(reference).await?;
        Ok(executor.describe(step).await)
    }
}
