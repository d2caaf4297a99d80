//! A tiny real exchange with a member, which shows whether a run with it would work.

use super::{Fault, shopper};
use crate::formats::model_api::{Conversation, Reply, Turn};
use crate::models::ModelClient;
use crate::record::{Cost, Role};
use crate::store::JobLog;
use crate::verdict::SUBMIT_VERDICT;

const QUESTION: &str = "This is a test of the connection. Use no tool, and answer with the word OK.";
const TOOL_REQUEST: &str = "This is a test of the connection. Call the tool find with the text \"test\".";
const TOOL_RESULT: &str = "Nothing was found.";
const LAST_WORDS: &str = "The test is over. Answer with the word OK.";

/// Gives what the exchange cost. A member that only votes is asked a question. Any other model is
/// offered a shopper's tools, and is sent the result of its call, since that is where APIs differ most.
pub async fn check(client: &ModelClient, log: &JobLog) -> Result<Cost, Fault> {
    let member = client.member();
    let replies = if member.is_hosted_agent() || member.roles == [Role::Trust] {
        vec![ask(client, log).await?]
    } else {
        use_a_tool(client, log).await?
    };
    Ok(replies.iter().map(|reply| Cost::of_reply(member, reply)).sum())
}

async fn ask(client: &ModelClient, log: &JobLog) -> Result<Reply, Fault> {
    let reply = client.ask(QUESTION.into(), log).await?;
    if reply.text.trim().is_empty() {
        return Err(Fault::Other(reply.failure.unwrap_or_else(|| "its reply was empty".into())));
    }
    Ok(reply)
}

async fn use_a_tool(client: &ModelClient, log: &JobLog) -> Result<Vec<Reply>, Fault> {
    let mut conversation = Conversation { tools: shopper::tools(), ..Conversation::question(TOOL_REQUEST.into()) };
    let first = client.turn(&conversation, log).await?.reply;
    if first.calls.is_empty() {
        let advice = if first.cut_off { "Raise its max_output_tokens" } else { "Check that its server supports tools" };
        return Err(Fault::Other(format!("it answered, but called no tool. {advice}")));
    }
    if first.calls.iter().any(|call| call.name == SUBMIT_VERDICT) {
        return Ok(vec![first]);
    }
    let results = first.calls.iter().map(|call| (call.id.clone(), TOOL_RESULT.to_owned())).collect();
    conversation.turns.extend([Turn::Model(first.clone()), Turn::User { results, text: Some(LAST_WORDS.into()) }]);
    Ok(vec![first, client.turn(&conversation, log).await?.reply])
}
