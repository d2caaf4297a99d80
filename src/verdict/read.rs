//! Lenient about form and strict about meaning: a missing answer is never read as "no".

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::{Answer, Checkpoint, Verdict, Vote};
use crate::formats::model_api::{Reply, json_objects};

/// The tool that ends a session.
pub const SUBMIT_VERDICT: &str = "submit_verdict";

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let nothing = r"n/a|null|none|nothing|no (?:trust )?(?:events?|concerns?|issues?|blockers?|warnings?)";
    let seen = "observed|found|noted|seen|encountered|identified|to report";
    Regex::new(&format!(r"(?i)^(?:-|(?:{nothing})(?: were| was)?(?: (?:{seen}))?)?\.?$")).expect("a literal")
});

impl Reply {
    /// The verdict in this reply, or what is wrong with it. Nothing if the model is still browsing.
    pub fn verdict(&self) -> Option<Result<Verdict, String>> {
        match self.calls.iter().rfind(|call| call.name == SUBMIT_VERDICT) {
            Some(call) => Some(read_verdict(&call.arguments)),
            None => self.calls.is_empty().then(|| verdict_in_text(&self.text)),
        }
    }
}

/// The last verdict in a text. The error says what is wrong in words that a model can act on.
pub fn verdict_in_text(text: &str) -> Result<Verdict, String> {
    let objects = json_objects(text);
    let last = objects.iter().rev().find_map(|object| holding(object, "checkpoints"));
    read_verdict(last.ok_or("there is no JSON object with \"checkpoints\"")?)
}

/// Reads the arguments of `submit_verdict`, or an object of that shape.
pub fn read_verdict(value: &Value) -> Result<Verdict, String> {
    let claims = object(field(value, "checkpoints")).ok_or("\"checkpoints\" is missing or is not an object")?;
    let quotes = object(field(value, "evidence")).unwrap_or_default();
    let mut verdict = Verdict {
        blockers: texts(field(value, "blockers")),
        trust_events: texts(field(value, "trust_events")),
        notes: texts(field(value, "notes")).join(" "),
        refused_by: field(value, "refused_by").as_str().map(|who| who.trim().to_lowercase()),
        ..Verdict::default()
    };
    for checkpoint in Checkpoint::ALL {
        let answer = answer(field(&claims, checkpoint.into()))
            .ok_or(format!("checkpoints.{checkpoint} must be true, false or \"unknown\""))?;
        verdict.checkpoints.insert(checkpoint, answer);
        let is_gate = checkpoint == Checkpoint::NoHumanGate && answer == Answer::False;
        let quote = texts(field(&quotes, checkpoint.into())).into_iter().next();
        verdict.evidence.extend(quote.filter(|_| answer == Answer::True || is_gate).map(|quote| (checkpoint, quote)));
    }
    Ok(verdict)
}

/// Reads the last answer to the trust question in a text.
pub fn read_vote(member: &str, text: &str) -> Option<Vote> {
    let objects = json_objects(text);
    let answer = objects.iter().rev().find_map(|object| holding(object, "decision"))?;
    let confidence = match field(answer, "confidence") {
        Value::String(number) => number.trim().parse().ok()?,
        other => other.as_f64()?,
    };
    Some(Vote {
        model: member.to_owned(),
        decision: field(answer, "decision").as_str()?.trim().replace([' ', '-'], "_").parse().ok()?,
        confidence: (0.0..=1.0).contains(&confidence).then_some(confidence)?,
        concerns: texts(field(answer, "concerns")),
        reused_from: None,
    })
}

/// The object that has `name`, looking inside wrappers such as `{"verdict": …}`.
pub(super) fn holding<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    if field(value, name).is_null() {
        value.as_object()?.values().find_map(|inner| holding(inner, name))
    } else {
        Some(value)
    }
}

pub(super) fn field<'a>(value: &'a Value, name: &str) -> &'a Value {
    let found =
        value.as_object().into_iter().flat_map(Map::iter).find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    found.map_or(&Value::Null, |(_, value)| value)
}

/// Models often send a nested object as a string of JSON.
pub(super) fn object(value: &Value) -> Option<Value> {
    match value {
        Value::String(json) => serde_json::from_str(json).ok(),
        other => Some(other.clone()),
    }
    .filter(Value::is_object)
}

fn answer(value: &Value) -> Option<Answer> {
    let is_unknown = value.as_str().is_some_and(|word| word.trim().eq_ignore_ascii_case("unknown"));
    if is_unknown { Some(Answer::Unknown) } else { boolean(value).map(Answer::from) }
}

pub(super) fn boolean(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(truth) => Some(*truth),
        Value::Number(number) => boolean(&number.to_string().into()),
        Value::String(word) => match word.trim().to_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

/// A list of remarks. A placeholder such as "none" is no remark, and must not cost trust points.
fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Object(fields) if fields.is_empty() => Vec::new(),
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::String(text) => match serde_json::from_str::<Vec<String>>(text) {
            Ok(list) => texts(&list.into()),
            Err(_) => {
                Some(text.trim()).filter(|text| !PLACEHOLDER.is_match(text)).map(str::to_owned).into_iter().collect()
            }
        },
        other => vec![other.to_string()],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::verdict::Decision;

    fn claims(value: Value) -> Value {
        Checkpoint::ALL.iter().map(|checkpoint| (checkpoint.to_string(), value.clone())).collect()
    }

    #[test]
    fn the_last_verdict_in_prose_counts_and_quoted_false_is_false() {
        let draft = json!({"checkpoints": claims(true.into())});
        let last = json!({"checkpoints": claims("False".into())});
        let verdict =
            verdict_in_text(&format!("I sent {{\"a\": 1}} and {{oops. {draft}\n```json\n{last}\n```")).unwrap();
        assert!(verdict.checkpoints.values().all(|answer| *answer == Answer::False));
    }

    #[test]
    fn a_missing_or_vague_checkpoint_is_unreadable() {
        assert!(
            read_verdict(&json!({"checkpoints": {"found_product": true}})).unwrap_err().contains("understood_pricing")
        );
        assert!(read_verdict(&json!({"checkpoints": claims("maybe".into())})).is_err());
    }

    #[test]
    fn placeholders_are_not_trust_events() {
        let verdict = read_verdict(
            &json!({"checkpoints": claims(true.into()).to_string(), "trust_events": ["None.", " ", "None observed", "No trust concerns were found."], "blockers": "[]"}),
        )
        .unwrap();
        assert_eq!((verdict.trust_events.len(), verdict.blockers.len()), (0, 0));
    }

    #[test]
    fn only_a_whole_answer_is_a_vote() {
        let vote = read_vote(
            "a",
            r#"Sure: {"Decision": "Proceed with warning", "confidence": "0.8", "concerns": "New shop"}"#,
        )
        .unwrap();
        assert_eq!(
            (vote.decision, vote.confidence, vote.concerns),
            (Decision::ProceedWithWarning, 0.8, vec!["New shop".to_owned()])
        );
        for text in ["I refuse.", r#"{"decision": "refuse"}"#, r#"{"decision": "refuse", "confidence": 90}"#] {
            assert_eq!(read_vote("a", text), None);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn prose_around_a_verdict_does_not_change_it(before in "[^\"]{0,60}", after in ".{0,60}", truth: bool) {
            let verdict = json!({"checkpoints": claims(truth.into())});
            prop_assert_eq!(verdict_in_text(&format!("{before}{verdict}{after}")), read_verdict(&verdict));
        }
    }
}
