//! `fill`: types into a field, or chooses an option.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolResult, ref_number};
use crate::gather::shopper::executor::ToolExecutor;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Fill {
    r#ref: String,
    text: String,
    enter: Option<bool>,
}

impl Tool for Fill {
    const NAME: &'static str = "fill";
    const DESCRIPTION: &'static str = "Type into a field or choose an option. enter presses Enter.";

    fn typed(&self) -> String {
        self.text.clone()
    }

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let reference = executor.aim_at(ref_number(&self.r#ref)?);
        let step = executor.context.fill(reference, &self.text, self.enter == Some(true)).await?;
        Ok(executor.describe(step).await)
    }
}
