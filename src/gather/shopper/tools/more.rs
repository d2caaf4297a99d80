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
    const DESCRIPTION: &'static str = "Scroll on, and show the next or a given part of the page.";

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let part = self.part.unwrap_or(executor.view.next_part());
        // Late content is at the end, so the earlier parts need no scrolling.
        let earlier = if part >= executor.view.parts() { executor.scroll(|_| false).await? } else { None };
        let view = &mut executor.view;
        match (view.show_part(part), earlier) {
            (Some(observation), _) => Ok(observation),
            (None, Some(earlier)) if self.part.is_none() => Ok(view.show_changes(&earlier)),
            (None, _) => Err(ToolError::Mistake(format!("This page has {} part(s).", view.parts()))),
        }
    }
}
