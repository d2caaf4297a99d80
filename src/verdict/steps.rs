//! A recorded session as steps that people can read.

use std::ops::Range;

use super::recorded::agent_output;
use super::{Checkpoint, SUBMIT_VERDICT, Session, Shown, hosted};
use crate::formats::model_api::{Reply, ToolCall};
use crate::record::{Body, Event, Job, Observation};

/// One step of a session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// What the model wrote beside its tool call.
    pub said: String,
    /// The tool and its arguments, such as `open {"url":"/pricing"}`.
    pub action: String,
    /// What the harness told the model.
    pub note: String,
    /// The web content that it was shown.
    pub content: String,
    /// The byte ranges of `content` that were quoted for each checkpoint.
    pub quotes: Vec<(Checkpoint, Range<usize>)>,
    /// A JPEG.
    pub screenshot: Option<Body>,
}

/// What the shopper did and saw, with the passages that `session` quotes marked. A reason's `step` counts these.
pub fn session_steps(job: &Job, session: &Session) -> Vec<Step> {
    if let Some(output) = agent_output(job) {
        return hosted::steps(&output);
    }
    let mut steps = Vec::<Step>::new();
    let mut shown = Shown::default();
    let mut reply = Reply::default();
    for event in &job.events {
        match event {
            Event::Reply { api, body } => {
                let Some(read) = Reply::read(*api, body) else { continue };
                reply = read;
                if reply.verdict().is_some() {
                    shown.count_verdict();
                    steps.push(verdict_step(&mut reply));
                }
            }
            Event::Observation(observation) => {
                shown.saw(observation);
                steps.push(observed_step(&mut reply, observation));
            }
            Event::Screenshot { image } => {
                if let Some(step) = steps.last_mut() {
                    step.screenshot = Some(image.clone());
                }
            }
            _ => {}
        }
    }
    for (checkpoint, quotation) in &session.evidence {
        for passage in shown.find(quotation, *checkpoint == Checkpoint::NoHumanGate).unwrap_or_default() {
            steps[passage.view.step - 1].quotes.push((*checkpoint, passage.bytes));
        }
    }
    steps
}

/// Takes the reply's words, so that they are shown once.
fn verdict_step(reply: &mut Reply) -> Step {
    let call = reply.calls.iter().rfind(|call| call.name == SUBMIT_VERDICT);
    let action = call.map_or_else(|| "answer".into(), action);
    Step { said: std::mem::take(&mut reply.text), action, ..Step::default() }
}

fn observed_step(reply: &mut Reply, observation: &Observation) -> Step {
    let call = reply.calls.iter().find(|call| Some(&call.id) == observation.call.as_ref());
    // A session that rereads another made no calls, and has that one's in its notes.
    let uncalled = if observation.call.is_none() { "open the homepage" } else { "" };
    Step {
        action: call.map_or_else(|| uncalled.into(), action),
        said: std::mem::take(&mut reply.text),
        note: observation.note.clone(),
        content: observation.content.text().into_owned(),
        ..Step::default()
    }
}

fn action(call: &ToolCall) -> String {
    format!("{} {}", call.name, call.arguments)
}
