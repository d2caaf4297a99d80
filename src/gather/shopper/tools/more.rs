//! `more`: shows another part of a long page.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolError, ToolResult};
use crate::gather::shopper::executor::ToolExecutor;

#[derive(Deserialize, JsonSchema)]
pub(super) struct More {
    part: Option<usize>,
}

impl Tool for More {
    const NAME: &'static str = "more";
    const DESCRIPTION: &'static str = "Show the next or a given part of a long page.";

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let view = &mut executor.view;
        let part = self.part.unwrap_or(view.next_part());
        view.show_part(part).ok_or_else(|| ToolError::Mistake(format!("This page has {} part(s).", view.parts())))
    }
}
