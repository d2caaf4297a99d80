//! Sessions as the messages of a chat completion, whichever API they were held in.

use serde_json::{Value, json};

use crate::formats::model_api::{AgentOutput, Reply};
use crate::judge::Report;
use crate::record::{Api, Event, JobKey, Recording};

/// One object for each session: its judgment, and then its messages.
pub fn sessions(recording: &Recording, report: &Report) -> impl Iterator<Item = Value> {
    report.sessions().map(|(number, task, session)| {
        let key = JobKey::Session { task: number, member: session.model.clone(), trial: session.trial };
        let events = recording.latest(&key).map_or(&[][..], |job| &job.events);
        let header = &report.header;
        json!({
            "run_id": header.run_id,
            "site": header.name(),
            "task": task,
            "asrs_version": header.asrs_version,
            "comparison_id": header.comparison_id,
            "conditions": header.conditions,
            "session": session,
            "messages": messages(events),
        })
    })
}

fn messages(events: &[Event]) -> Vec<Value> {
    let mut messages = Vec::new();
    let mut unanswered = Vec::<String>::new();
    for event in events {
        // Providers refuse a conversation that goes on past a call with no result.
        if matches!(event, Event::Prompt { .. } | Event::Reply { .. }) {
            messages.extend(unanswered.drain(..).map(|id| result(&id, "")));
        }
        match event {
            Event::System { text } => messages.push(json!({"role": "system", "content": text.text()})),
            // An observation that answers no call is part of the prompt after it.
            Event::Prompt { text } => messages.push(json!({"role": "user", "content": text.text()})),
            Event::Observation(observation) => {
                let answered = unanswered.iter().position(|id| Some(id) == observation.call.as_ref());
                messages.extend(answered.map(|place| result(&unanswered.remove(place), &observation.shown())));
            }
            Event::Reply { api: Api::Command, body } => {
                let output = AgentOutput::read(&body.text());
                for (place, used) in output.calls.iter().enumerate() {
                    let id = format!("call{place}");
                    messages.extend([
                        assistant(&used.said, vec![call(&id, &used.tool, &used.input)]),
                        result(&id, &used.result),
                    ]);
                }
                messages.extend(output.answer.map(|answer| assistant(&answer, Vec::new())));
            }
            Event::Reply { api, body } => messages.extend(Reply::read(*api, body).map(|reply| {
                unanswered.extend(reply.calls.iter().map(|made| made.id.clone()));
                assistant(
                    &reply.text,
                    reply.calls.iter().map(|made| call(&made.id, &made.name, &made.arguments)).collect(),
                )
            })),
            _ => {}
        }
    }
    messages
}

fn assistant(text: &str, calls: Vec<Value>) -> Value {
    let mut message = json!({"role": "assistant", "content": text});
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}

fn call(id: &str, name: &str, arguments: &Value) -> Value {
    json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})
}

fn result(id: &str, content: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": content})
}
