//! The audit: does each quotation bear its claim out?

use serde_json::json;

use super::Fault;
use crate::config::Prompts;
use crate::formats::model_api::{Conversation, Tool};
use crate::models::ModelClient;
use crate::record::{Event, Site, untrusted};
use crate::store::JobLog;
use crate::verdict::{AuditAnswers, AuditClaim, SUBMIT_AUDIT, read_audit};

/// Asks in one call about the claims that have no answer in `earlier`, and records the answers that are reused.
pub async fn audit(
    client: &ModelClient,
    prompts: &Prompts,
    site: &Site,
    mut claims: Vec<AuditClaim>,
    earlier: &AuditAnswers,
    log: &JobLog,
) -> Result<(), Fault> {
    let reused = claims.iter().filter_map(|claim| Some((claim.id.clone(), *earlier.get(&claim.id)?))).collect();
    claims.retain(|claim| !earlier.contains_key(&claim.id));
    log.record(Event::Claims { asked: claims.iter().map(|claim| claim.id.clone()).collect(), reused });
    if claims.is_empty() {
        return Ok(());
    }
    let listed = untrusted(&json!(claims).to_string());
    let question = prompts.render("audit", &[("host", site.domain()), ("claims", &listed)])?;
    log.record(Event::Prompt { text: question.clone().into() });
    let conversation = Conversation { tools: vec![submit_audit()], ..Conversation::question(question) };
    let answers = read_audit(&client.turn(&conversation, log).await?.reply);
    match claims.iter().filter(|claim| !answers.contains_key(&claim.id)).count() {
        0 => Ok(()),
        left => Err(Fault::Other(format!("{left} of {} claims got no readable answer", claims.len()))),
    }
}

fn submit_audit() -> Tool {
    let supported = json!({"type": "object", "additionalProperties": {"type": "boolean"}});
    let parameters = json!({"type": "object", "properties": {"supported": supported}, "required": ["supported"]});
    Tool { name: SUBMIT_AUDIT, description: "Give true or false for each claim's id.", parameters }
}
