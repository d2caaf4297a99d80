//! The tools that a page offers through WebMCP.

use std::time::Duration;

use serde_json::{Value, json};

use super::BrowserError;
use super::cdp::text;
use super::clock::PageClock;
use super::tab::Tab;

const CALL_LIMIT: Duration = Duration::from_secs(15);

/// The tool's output or its error. Nothing if it gave neither in time, or went to another page.
pub(super) async fn invoke(tab: &Tab, name: &str, arguments: &Value) -> Result<Option<Value>, BrowserError> {
    let documents = tab.state().documents;
    let params = json!({"frameId": tab.main_frame(), "toolName": name, "input": arguments});
    let invoked = tab.answer(tab.cdp.request("WebMCP.invokeTool", params)).await?;
    let id = text(&invoked["invocationId"]);
    let ended = tab.until(|state| state.tool_answers.contains_key(id) || state.documents != documents);
    PageClock::new(tab).until(CALL_LIMIT, ended).await.transpose()?;
    let Some(answer) = tab.update(|state| state.tool_answers.remove(id)) else { return Ok(None) };
    let said = [&answer["output"], &answer["exception"]["description"], &answer["errorText"], &answer["status"]];
    Ok(said.into_iter().find(|said| !said.is_null()).cloned())
}
