//! `tools`: lists the site's own tools, and says which may be called.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Tool, ToolResult};
use crate::formats::mcp_tools::SiteTool;
use crate::gather::shopper::executor::ToolExecutor;
use crate::gather::site_tools::Server;
use crate::policy::level_of;
use crate::record::Observation;

pub(super) const PAGE_PREFIX: &str = "page.";
const LONGEST_DESCRIPTION: usize = 400;
const LONGEST_OUTLINE: usize = 600;
const DEEPEST_OUTLINE: usize = 6;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListTools {}

impl Tool for ListTools {
    const NAME: &'static str = "tools";
    const DESCRIPTION: &'static str = "List the site's own MCP, UCP and WebMCP tools, and which of them may be called.";

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        executor.connect_tools().await;
        let tools = executor.site_tools.as_ref().expect("they have just been connected");
        let mut notes = tools.problems.iter().map(ToString::to_string).collect_vec();
        let mut sections = Vec::new();
        let mut offered = Vec::new();
        for server in &tools.servers {
            sections.push(describe_server(server));
            offered.push((server.endpoint().clone(), server.tools.clone()));
        }
        if let Some((url, tools)) = page_tools(executor) {
            sections.push([format!("# WebMCP {url}")].into_iter().chain(tools.iter().map(describe_tool)).join("\n"));
            offered.push((url, tools));
        }
        let Some((url, _)) = offered.first().cloned() else {
            notes.extend(notes.is_empty().then(|| "Neither the site nor this page offers tools.".to_owned()));
            return Ok(Observation::note(notes.join("\n")));
        };
        let mut callable = Vec::new();
        for (url, tools) in offered {
            let allow = executor.allow_at(&url).await;
            callable.extend(tools.into_iter().filter(|tool| level_of(tool) <= allow).map(|tool| tool.name));
        }
        notes.push(match callable.iter().unique().join(", ") {
            names if names.is_empty() => "This session may call none of these.".to_owned(),
            names => format!("This session may call only: {names}."),
        });
        let mut observation = executor.view.show_text(url, sections.join("\n\n"));
        observation.note = [observation.note].into_iter().chain(notes).join("\n");
        Ok(observation)
    }
}

/// The address and the tools of the browser's page, if it has any. One whose name a server has too is renamed.
pub(super) fn page_tools(executor: &ToolExecutor<'_>) -> Option<(Url, Vec<SiteTool>)> {
    let is_taken = |name: &str| executor.site_tools.as_ref().is_some_and(|tools| tools.find(name).is_some());
    let tools = executor.context.page_tools().into_iter().map(|tool| match is_taken(&tool.name) {
        true => SiteTool { name: format!("{PAGE_PREFIX}{}", tool.name), ..tool },
        false => tool,
    });
    Some((executor.context.page_url()?, tools.collect_vec())).filter(|(_, tools)| !tools.is_empty())
}

fn describe_server(server: &Server) -> String {
    let mut lines = Vec::new();
    if let Some(profile) = &server.profile {
        lines.push(format!("# UCP {}", server.endpoint()));
        lines.push(format!("capabilities: {}", profile.capabilities.join(", ")));
        lines.push(format!("payment_handlers: {}", profile.payment_handlers.join(", ")));
    } else {
        lines.push(format!("# MCP {}", server.endpoint()));
    }
    lines.extend(Some(shortened(&server.instructions, 2 * LONGEST_DESCRIPTION)).filter(|text| !text.is_empty()));
    lines.extend(server.tools.iter().map(describe_tool));
    lines.join("\n")
}

/// A tool on one line. Its schema is outlined, since a whole one can run to pages.
fn describe_tool(tool: &SiteTool) -> String {
    let mut schema = tool.input_schema.clone();
    // The harness fills this in.
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut).filter(|_| tool.is_ucp) {
        properties.shift_remove("meta");
    }
    let mut outlines = (1..=DEEPEST_OUTLINE).rev().map(|depth| outline(&schema, depth));
    let arguments = outlines.find(|text| text.len() <= LONGEST_OUTLINE).unwrap_or_else(|| outline(&schema, 1));
    let description = shortened(&tool.description, LONGEST_DESCRIPTION);
    format!("{} {} {description}", tool.name, shortened(&arguments, LONGEST_OUTLINE))
}

/// A JSON Schema as the shape of its values. A field that the schema does not require ends in `?`.
fn outline(schema: &Value, depth: usize) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices.iter().take(8).join("|");
    }
    match (schema["properties"].as_object(), schema.get("items")) {
        (Some(_), _) if depth == 0 => "object".to_owned(),
        (Some(properties), _) => {
            let is_optional = |name: &str| schema["required"].as_array().is_some_and(|all| !all.contains(&name.into()));
            let mut fields = properties.iter().map(|(name, field)| {
                format!("{name}{}: {}", if is_optional(name) { "?" } else { "" }, outline(field, depth - 1))
            });
            format!("{{{}}}", fields.join(", "))
        }
        (None, Some(items)) => format!("[{}]", outline(items, depth)),
        (None, None) => schema["type"].as_str().unwrap_or("any").to_owned(),
    }
}

fn shortened(text: &str, most: usize) -> String {
    text.split_whitespace().join(" ").chars().take(most).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tool_is_one_line_with_the_shape_of_its_arguments() {
        let sizes = json!({"type": "array", "items": {"enum": ["S", "M"]}});
        let input_schema =
            json!({"properties": {"meta": {}, "query": {"type": "string"}, "sizes": sizes}, "required": ["query"]});
        let tool = SiteTool {
            name: "search".into(),
            description: "Finds\nmugs.".into(),
            input_schema,
            is_ucp: true,
            ..<_>::default()
        };
        assert_eq!(describe_tool(&tool), r#"search {query: string, sizes?: ["S"|"M"]} Finds mugs."#);
    }
}
