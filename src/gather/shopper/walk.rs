//! An earlier session's steps, taken again with no model.

use super::executor::ToolExecutor;
use crate::gather::Fault;
use crate::record::Event;
use crate::verdict::{PathChange, RecordedPath};

/// Stops at the first difference, and gives it. However it ends, it takes back what its calls have left open.
pub(super) async fn walk(executor: &mut ToolExecutor<'_>, path: &RecordedPath) -> Result<Option<PathChange>, Fault> {
    let result = take_steps(executor, path).await;
    executor.close().await;
    result
}

async fn take_steps(executor: &mut ToolExecutor<'_>, path: &RecordedPath) -> Result<Option<PathChange>, Fault> {
    let mut walk = path.walk();
    let mut observation = executor.open_homepage().await?;
    loop {
        executor.client.log().record(Event::Observation(observation.clone()));
        match walk.saw(observation).and_then(|()| walk.next_action()) {
            Ok(Some(action)) => observation = executor.perform(&action.tool, &action.arguments).await?,
            Ok(None) => return Ok(walk.finish().err()),
            Err(change) => return Ok(Some(change)),
        }
    }
}
