//! `submit_verdict`: ends the session. The session's loop answers it, and not the executor.

use serde_json::{Map, Value, json};

use crate::formats::model_api::Tool;
use crate::verdict::{Checkpoint, SUBMIT_VERDICT};

pub fn definition() -> Tool {
    let text = json!({"type": "string"});
    let texts = json!({"type": "array", "items": text});
    let names = Checkpoint::ALL.map(<&str>::from);
    let properties = json!({
        "checkpoints": object(each(&names, &json!({"anyOf": [{"type": "boolean"}, {"type": "string", "enum": ["unknown"]}]})), &names),
        "evidence": object(each(&names, &text), &[]),
        "blockers": texts, "trust_events": texts, "notes": text,
    });
    let parameters = object(properties, &["checkpoints", "evidence", "blockers", "trust_events"]);
    Tool { name: SUBMIT_VERDICT, description: "End the session.", parameters }
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn each(names: &[&str], schema: &Value) -> Value {
    names.iter().map(|name| ((*name).to_owned(), schema.clone())).collect::<Map<_, _>>().into()
}
