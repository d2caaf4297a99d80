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
        // The page is scrolled through when its first part is left, and again at its end, where it may grow.
        let earlier = if part == 2 || part >= executor.view.parts() { executor.scroll(|_| false).await? } else { None };
        let view = &mut executor.view;
        match (view.show_part(part), earlier) {
            (Some(mut observation), Some(earlier)) if part > 1 && view.starts_unlike(&earlier) => {
                observation.note += "\nScrolling has also changed part 1.";
                Ok(observation)
            }
            (Some(observation), _) => Ok(observation),
            (None, Some(earlier)) if self.part.is_none() => Ok(view.show_changes(&earlier)),
            (None, _) => Err(ToolError::Mistake(format!("This page has {} part(s).", view.parts()))),
        }
    }
}
