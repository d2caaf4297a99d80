//! A second opinion on a recorded session, with no browser.

use itertools::Itertools;

use super::verdict::{Chances, Next};
use super::{Shopper, tools};
use crate::formats::model_api::{Conversation, Reply, Turn};
use crate::gather::Fault;
use crate::models::CallError;
use crate::record::{Event, Job, Observation, SessionId};
use crate::verdict::{SUBMIT_VERDICT, Shown};

impl Shopper<'_> {
    /// Asks for a verdict on what another shopper did and saw, but not on what it said.
    pub async fn reread(&self, id: &SessionId, recorded: &Job) -> Result<(), Fault> {
        self.log.record(Event::Reread { session: id.clone() });
        let mut shown = Shown::default();
        let mut steps = Vec::new();
        let mut calls = Vec::new();
        for event in &recorded.events {
            match event {
                Event::Reply { api, body } => calls = Reply::read(*api, body).unwrap_or_default().calls,
                Event::Observation(observation) => {
                    let call = calls.iter().find(|call| Some(&call.id) == observation.call.as_ref());
                    let action = call.map(|call| format!("{} {}", call.name, call.arguments));
                    let observation = Observation {
                        note: action.iter().chain([&observation.note]).join("\n"),
                        ..observation.clone()
                    };
                    shown.saw(&observation);
                    steps.push(observation.shown());
                    self.log.record(Event::Observation(observation));
                }
                Event::Control(_) | Event::Screenshot { .. } | Event::Refused(_) | Event::Limit(_) => {
                    self.log.record(event.clone());
                }
                _ => {}
            }
        }
        // The site never answered, so there is no more to judge now than there was then.
        if Reply::all(recorded).next().is_none() {
            return Ok(());
        }
        let steps = (1..).zip(steps).map(|(number, step)| format!("Step {number}: {step}")).join("\n\n");
        let question = self
            .prompts
            .render("shopper-reread", &[("host", self.site.name()), ("task", self.task), ("steps", &steps)])?;
        let tools = tools().into_iter().filter(|tool| tool.name == SUBMIT_VERDICT).collect();
        let mut conversation =
            Conversation { system: String::new(), tools, turns: vec![self.say(Vec::new(), Some(question))] };
        let mut chances = Chances { hurried: true, ..Chances::default() };
        loop {
            let reply = match self.model.turn(&conversation, self.log).await {
                // Cutting the record short would turn what the reader missed into the site's failure.
                Err(CallError::Overflow) => {
                    return Err(Fault::Other("the recorded session does not fit this model's context".into()));
                }
                other => other?.reply,
            };
            let Next::Say(words) = self.answer_to(&reply, &shown, &mut chances).await? else { return Ok(()) };
            let results = reply.calls.iter().map(|call| (call.id.clone(), "Not accepted.".to_owned())).collect();
            conversation.turns.extend([Turn::Model(reply), self.say(results, Some(words))]);
        }
    }
}
