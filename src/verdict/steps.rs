//! A recorded session as steps that people can read.

use std::ops::Range;

use super::recorded::agent_output;
use super::{Checkpoint, SUBMIT_VERDICT, Session, Shown, hosted};
use crate::facts::prose::purchase_step::{is_filled_cart, names_cart};
use crate::formats::model_api::{Reply, ToolCall};
use crate::record::{Body, Event, Job, Observation, ShopperAction, StepResult};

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
    /// What kind of thing the shopper did.
    pub kind: StepKind,
    /// How far its action got.
    pub result: StepResult,
    /// The part of a purchase that it reached.
    pub stage: Option<Stage>,
}

/// The kinds of step.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum StepKind {
    /// The page with which every session begins.
    Homepage,
    /// A call of one of the shopper's tools.
    Tool(Box<ShopperAction>),
    /// The shopper's answers.
    Verdict,
    /// A hosted agent's own tool, or a step that was only read.
    #[default]
    Other,
}

/// The parts of a purchase that a step can be seen to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Something was put in a cart.
    Cart,
    /// A checkout, signup or payment step.
    Checkout,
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
    for view in shown.purchase_steps() {
        steps[view.step - 1].stage = Some(Stage::Checkout);
    }
    for checkpoint in session.evidence.keys() {
        for passage in shown.locate(&session.evidence, *checkpoint).unwrap_or_default() {
            steps[passage.view.step - 1].quotes.push((*checkpoint, passage.bytes));
        }
    }
    steps
}

/// Takes the reply's words, so that they are shown once.
fn verdict_step(reply: &mut Reply) -> Step {
    let call = reply.calls.iter().rfind(|call| call.name == SUBMIT_VERDICT);
    let action = call.map_or_else(|| "answer".into(), action);
    Step { said: std::mem::take(&mut reply.text), action, kind: StepKind::Verdict, ..Step::default() }
}

fn observed_step(reply: &mut Reply, observation: &Observation) -> Step {
    let call = reply.calls.iter().find(|call| Some(&call.id) == observation.call.as_ref());
    // A session that rereads another made no calls, and has that one's in its notes.
    let uncalled = if observation.call.is_none() { "open the homepage" } else { "" };
    // A recording of format 1 has the action only in the model's call.
    let called =
        || call.map(|call| ShopperAction { tool: call.name.clone(), arguments: call.arguments.clone(), target: None });
    let kind = match observation.action.as_deref().cloned().or_else(called) {
        Some(action) => StepKind::Tool(Box::new(action)),
        None if observation.call.is_none() => StepKind::Homepage,
        None => StepKind::Other,
    };
    Step {
        kind,
        result: observation.result,
        stage: reaches_cart(observation).then_some(Stage::Cart),
        action: call.map_or_else(|| uncalled.into(), action),
        said: std::mem::take(&mut reply.text),
        note: observation.note.clone(),
        content: observation.content.text().into_owned(),
        ..Step::default()
    }
}

fn reaches_cart(observation: &Observation) -> bool {
    let fills_cart = observation.action.as_ref().is_some_and(|action| {
        let button =
            action.target.as_ref().filter(|control| control.role == "button").map(|button| button.name.as_str());
        button.or(action.arguments["name"].as_str()).is_some_and(names_cart)
    });
    let shows_cart = observation.url.as_ref().is_some_and(|url| is_filled_cart(url, &observation.content.text()));
    observation.result == StepResult::Done
        && observation.status().is_none_or(|status| status < 400)
        && (fills_cart || shows_cart)
}

fn action(call: &ToolCall) -> String {
    format!("{} {}", call.name, call.arguments)
}
