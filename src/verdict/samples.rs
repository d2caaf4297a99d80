//! Recorded sessions for tests.

use serde_json::{Value, json};

use super::{Checkpoint, SUBMIT_VERDICT};
use crate::fake_site::HOME;
use crate::record::{Api, Event, Job, JobKey, JobState, Member, Observation, Role, Visit, VisitEnd};

/// A model with these roles.
pub fn member(id: &str, roles: &[Role]) -> Member {
    serde_json::from_value(json!({"id": id, "api": "openai-chat", "model": id, "roles": roles})).unwrap()
}

/// A step that stayed on the page.
pub fn clicked(content: &str) -> Observation {
    Observation { call: Some("1".into()), content: content.to_owned().into(), ..Observation::default() }
}

/// A step that was answered with a status.
pub fn answered(path: &str, status: u16, content: &str) -> Observation {
    let url = url::Url::parse(HOME).unwrap().join(path).unwrap();
    let end = VisitEnd::Answered { url: url.clone(), status, headers: Default::default() };
    Observation { visits: vec![Visit { url, end }], ..clicked(content) }
}

/// A step that opened a page.
pub fn opened(path: &str, content: &str) -> Observation {
    answered(path, 200, content)
}

/// The page that a session is given before its first step.
pub fn homepage(content: &str) -> Event {
    Event::Observation(Observation { call: None, ..opened("/", content) })
}

/// A reply that calls a tool.
pub fn calling(tool: &str, arguments: Value) -> Event {
    let call = json!({"id": "1", "function": {"name": tool, "arguments": arguments}});
    let body = json!({"choices": [{"message": {"tool_calls": [call]}}]});
    Event::Reply { api: Api::OpenaiChat, body: body.to_string().into() }
}

/// A verdict with each checkpoint's answer and quotation, in order.
pub fn verdict(answers: [(Value, &str); 5]) -> Event {
    let named = || Checkpoint::ALL.map(<&str>::from).into_iter().zip(&answers);
    let checkpoints: Value = named().map(|(name, (answer, _))| (name, answer.clone())).collect();
    let evidence: Value = named().map(|(name, (_, quotation))| (name, *quotation)).collect();
    calling(SUBMIT_VERDICT, json!({"checkpoints": checkpoints, "evidence": evidence}))
}

/// A true answer with its quotation.
pub fn yes(quotation: &str) -> (Value, &str) {
    (true.into(), quotation)
}

/// A false answer, with the quotation of a gate or with none.
pub fn no(quotation: &str) -> (Value, &str) {
    (false.into(), quotation)
}

/// A job that ran to its end.
pub fn done(key: JobKey, events: Vec<Event>) -> Job {
    Job { key, started_at: jiff::Timestamp::UNIX_EPOCH, state: JobState::Done, events }
}
