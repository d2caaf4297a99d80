//! The claims that an auditor is asked about, and its answers.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::read::{boolean, field, holding, object};
use crate::facts::prose::significant_chars;
use crate::formats::model_api::{Reply, json_objects};
use crate::record::Event;

/// The tool through which an auditor answers.
pub const SUBMIT_AUDIT: &str = "submit_audit";

/// The most characters of a claim's quotation that an auditor is shown, and of the text around it.
const LONGEST_QUOTATION: usize = 600;
const LONGEST_CONTEXT: usize = 1_200;

/// A claim as an auditor is shown it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AuditClaim {
    /// The same in every session and run for as long as the claim is unchanged.
    pub id: String,
    /// What is claimed.
    pub claim: String,
    /// What it rests on.
    pub quotation: String,
    /// The text around the quotation, where there is more to it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
}

impl AuditClaim {
    /// `setting` is the part of `context` that gives the quotation its meaning. The rest may change from night to
    /// night without making a new claim.
    pub fn new(claim: &str, quotation: &str, context: &str, setting: &str) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in [claim, quotation, setting] {
            let folded: String = significant_chars(part).map(|(c, _)| c).chain(['\n']).collect();
            hasher.update(folded.as_bytes());
        }
        let context = if context.trim() == quotation.trim() { "" } else { context };
        Self {
            id: hasher.finalize().to_hex()[..10].to_owned(),
            claim: claim.to_owned(),
            quotation: quotation.chars().take(LONGEST_QUOTATION).collect(),
            context: context.chars().take(LONGEST_CONTEXT).collect(),
        }
    }
}

/// For each claim's id, whether its quotation bears it out.
pub type AuditAnswers = BTreeMap<String, bool>;

/// What a site's auditors said.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// The panel has an auditor, whether or not it answered.
    pub has_auditor: bool,
    /// Every answer that was given or reused.
    pub answers: AuditAnswers,
}

impl Audit {
    /// Whether the claim is borne out, or nothing if no auditor said.
    pub fn answer(&self, claim: &AuditClaim) -> Option<bool> {
        self.answers.get(&claim.id).copied()
    }
}

/// The answers in an audit job: those that its replies give to what it asked, and those that it reused.
pub fn audit_answers(events: &[Event]) -> AuditAnswers {
    let mut answers = AuditAnswers::new();
    let mut asked_ids: &[String] = &[];
    for event in events {
        match event {
            Event::Claims { asked, reused } => {
                asked_ids = asked;
                answers.extend(reused.clone());
            }
            Event::Reply { api, body } => {
                let given = Reply::read(*api, body).map(|reply| read_audit(&reply)).unwrap_or_default();
                answers.extend(given.into_iter().filter(|(id, _)| asked_ids.contains(id)));
            }
            _ => {}
        }
    }
    answers
}

/// The answers in a reply's call of `submit_audit`, or in its text if it made none. A vague one is left out.
pub fn read_audit(reply: &Reply) -> AuditAnswers {
    let calls = reply.calls.iter().filter(|call| call.name == SUBMIT_AUDIT).map(|call| call.arguments.clone());
    let given: Vec<_> = json_objects(&reply.text).into_iter().chain(calls).filter(|_| !reply.safety_stop).collect();
    let supported = given.iter().rev().find_map(|value| object(field(holding(value, "supported")?, "supported")));
    let answers = supported.iter().filter_map(Value::as_object).flatten();
    answers.filter_map(|(id, answer)| Some((id.trim().to_owned(), boolean(answer)?))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::model_api::ToolCall;

    #[test]
    fn a_claim_changes_with_its_setting_and_not_with_incidental_text() {
        let id = |quotation, context, setting| AuditClaim::new("A price", quotation, context, setting).id;
        assert_eq!(id("$9", "12 views. Tile $9", "Tile $9"), id(" $9", "13 views. Tile $9", "TILE $9"));
        assert_ne!(id("$9", "Tile $9", "Tile $9"), id("$9", "Postage $9", "Postage $9"));
    }

    #[test]
    fn answers_are_read_from_a_call_or_from_text_and_a_vague_one_is_none() {
        let supported = json!({"a": true, "b": "false", "c": "perhaps"});
        let expected = AuditAnswers::from([("a".into(), true), ("b".into(), false)]);
        let arguments = json!({"supported": supported.to_string()});
        let call = ToolCall { id: "1".into(), name: SUBMIT_AUDIT.into(), arguments };
        assert_eq!(read_audit(&Reply { calls: vec![call], ..Reply::default() }), expected);
        let text = format!("Here: {}", json!({"supported": supported}));
        assert_eq!(read_audit(&Reply { text, ..Reply::default() }), expected);
    }
}
