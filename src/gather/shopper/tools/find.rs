//! `find`: searches the whole of the current page.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, ToolResult};
use crate::gather::shopper::document::Search;
use crate::gather::shopper::executor::ToolExecutor;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Find {
    text: String,
}

impl Tool for Find {
    const NAME: &'static str = "find";
    const DESCRIPTION: &'static str = "Show the passages of the whole current page that have this text.";

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let search = Search::new(&self.text);
        executor.scroll(|page| search.is_in(&page.text())).await?;
        Ok(executor.view.find(&search))
    }
}
