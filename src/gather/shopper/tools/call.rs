//! `call`: calls one of the site's own tools.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::list_tools::{PAGE_PREFIX, page_tools};
use super::{Tool, ToolError, ToolResult};
use crate::formats::mcp_tools::{self, SiteTool};
use crate::formats::ucp;
use crate::gather::shopper::executor::ToolExecutor;
use crate::gather::site_tools::SiteTools;
use crate::policy::browser::InputPermit;
use crate::policy::{ToolPermit, ToolRules};
use crate::record::{Observation, Refusal};

#[derive(Deserialize, JsonSchema)]
pub(super) struct CallTool {
    name: String,
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    arguments: Value,
}

impl CallTool {
    /// Some models can give an object of no fixed shape only as JSON text.
    fn arguments(&self) -> Option<Value> {
        let object = match &self.arguments {
            Value::String(text) => serde_json::from_str(text).ok()?,
            Value::Null => Map::new(),
            other => other.as_object()?.clone(),
        };
        Some(Value::Object(object))
    }
}

impl Tool for CallTool {
    const NAME: &'static str = "call";
    const DESCRIPTION: &'static str = "Call one of the tools that `tools` lists.";

    fn typed(&self) -> String {
        strings(&self.arguments().unwrap_or_default()).join(" ")
    }

    async fn run(self, executor: &mut ToolExecutor<'_>) -> ToolResult {
        let arguments = self.arguments().ok_or_else(|| ToolError::Mistake("arguments must be an object.".into()))?;
        executor.connect_tools().await;
        let served = executor.site_tools.as_ref().and_then(|tools| tools.find(&self.name));
        if let Some((tool, url)) = served.map(|(tool, server)| (tool.clone(), server.endpoint().clone())) {
            let permit = permit(executor, &tool, &arguments, &url).await?;
            return Ok(call_server(executor, &permit, url).await);
        }
        let in_page = page_tools(executor)
            .and_then(|(url, tools)| Some((tools.into_iter().find(|tool| tool.name == self.name)?, url)));
        let (tool, url) =
            in_page.ok_or_else(|| ToolError::Mistake("There is no such tool. `tools` lists them.".into()))?;
        let is_renamed = executor.context.page_tools().iter().all(|own| own.name != tool.name);
        let name = tool.name.strip_prefix(PAGE_PREFIX).filter(|_| is_renamed).unwrap_or(&tool.name).to_owned();
        let permit = permit(executor, &SiteTool { name, ..tool }, &arguments, &url).await?;
        call_page(executor, &permit, url).await
    }
}

async fn permit(
    executor: &mut ToolExecutor<'_>,
    tool: &SiteTool,
    arguments: &Value,
    url: &Url,
) -> Result<ToolPermit, Refusal> {
    executor.context.policy().begin_step();
    let allow = executor.allow_at(url).await;
    let own_records = executor.site_tools.as_ref().map(SiteTools::own_records).unwrap_or_default();
    let is_buyers = |value: &str| executor.context.policy().is_buyers(value);
    let permit = ToolRules { allow, own_records, is_buyers: &is_buyers }.permit(tool, arguments)?;
    executor.context.policy().admit_tool(&permit)?;
    Ok(permit)
}

async fn call_server(executor: &mut ToolExecutor<'_>, permit: &ToolPermit, url: Url) -> Observation {
    let tools = executor.site_tools.as_mut().expect("the tool was found among them");
    let mut output = match tools.call(permit, &executor.client).await {
        Ok(output) => output,
        Err(problem) => return Observation::note(problem.to_string()),
    };
    if permit.tool().is_ucp {
        ucp::spell_out_amounts(&mut output.value);
    }
    let mut observation = executor.view.show_text(url, as_text(&output.value));
    if output.is_error {
        observation.is_tool_error = true;
        observation.note += "\nThe tool reported an error.";
    }
    observation
}

/// Shows the page that the tool went to, or else its answer.
async fn call_page(executor: &mut ToolExecutor<'_>, permit: &ToolPermit, url: Url) -> ToolResult {
    let input = InputPermit::for_tool(permit);
    let (answer, step) = executor.context.call_page_tool(&permit.tool().name, permit.arguments(), input).await?;
    let has_moved = !step.visits.is_empty();
    let page = executor.describe(step).await;
    Ok(match answer.filter(|_| !has_moved) {
        Some(answer) => {
            let reply = json!({"result": answer});
            let shown = executor.view.show_text(url, as_text(&mcp_tools::output(&reply)));
            Observation { is_tool_error: mcp_tools::is_error(&reply), ..shown }
        }
        None => page,
    })
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(members) => members.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        other => other.as_str().into_iter().collect_vec(),
    }
}
