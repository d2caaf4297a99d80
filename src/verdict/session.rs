//! From a recorded session to its judgment, and to steps that people can read.

use super::attribution::attribute;
use super::ground::Shown;
use super::{Attribution, Cost, Reply, Session, Step, ToolCall, Verdict, hosted, read_verdict, verdict_in_text};
use crate::formats::model_api::AgentOutput;
use crate::record::{Api, Event, Job, JobState, Member, Site};

/// The tool that ends a session.
pub const SUBMIT_VERDICT: &str = "submit_verdict";

impl Reply {
    /// The verdict in this reply, or what is wrong with it. Nothing if the model is still browsing.
    pub fn verdict(&self) -> Option<Result<Verdict, String>> {
        match self.calls.iter().rfind(|call| call.name == SUBMIT_VERDICT) {
            Some(call) => Some(read_verdict(&call.arguments)),
            None => self.calls.is_empty().then(|| verdict_in_text(&self.text)),
        }
    }
}

/// Judges a session's last readable verdict by what had been shown when it was given.
pub fn judge_session(site: &Site, member: &Member, trial: u32, job: &Job) -> Session {
    let ended = |attribution, reason: String| Session::new(&member.id, trial, attribution, reason, Verdict::default());
    let session = match job.fault() {
        Some(cause) => ended(Attribution::HarnessFailed, cause.to_owned()),
        None if job.state == JobState::Started => ended(Attribution::HarnessFailed, "the session was cut short".into()),
        None if member.api == Api::Command => {
            let output = job.events.iter().rev().find_map(|event| match event {
                Event::Reply { body, .. } => Some(body.text()),
                _ => None,
            });
            hosted::judge(&member.id, trial, &output.unwrap_or_default())
        }
        None => match (attribute(site, job), last_verdict(job)) {
            ((attribution, reason), _) if !attribution.counts() => ended(attribution, reason),
            (_, None) => ended(Attribution::HarnessFailed, "no verdict could be read from the model's replies".into()),
            ((attribution, reason), Some((verdict, unsupported))) => {
                let mut session = Session::new(&member.id, trial, attribution, reason, verdict);
                session.checkpoints.extend(unsupported.iter().map(|checkpoint| (*checkpoint, false)));
                Session { unsupported, ..session }
            }
        },
    };
    Session { cost: Cost::of_job(member, job), self_reported: member.api == Api::Command, ..session }
}

fn last_verdict(job: &Job) -> Option<(Verdict, Vec<super::Checkpoint>)> {
    let (mut shown, mut last) = (Shown::default(), None);
    for event in &job.events {
        match event {
            Event::Observation(observation) => shown.saw(observation),
            Event::Reply { api, body } => {
                let reply = Reply::read(*api, body).unwrap_or_default();
                if let Some(Ok(verdict)) = reply.verdict() {
                    let unsupported =
                        shown.unsupported(&verdict).into_iter().map(|(checkpoint, _)| checkpoint).collect();
                    last = Some((verdict, unsupported));
                }
            }
            _ => {}
        }
    }
    last
}

/// What the shopper did and saw, with the passages that `session` quotes marked.
pub fn session_steps(job: &Job, session: &Session) -> Vec<Step> {
    if let Some(Event::Reply { api: Api::Command, body }) =
        job.events.iter().rfind(|event| matches!(event, Event::Reply { .. }))
    {
        return AgentOutput::read(&body.text()).steps();
    }
    let (mut steps, mut shown, mut observed) = (Vec::<Step>::new(), Shown::default(), Vec::new());
    let mut reply = Reply::default();
    let action = |call: &ToolCall| format!("{} {}", call.name, call.arguments);
    for event in &job.events {
        match event {
            Event::Reply { api, body } => {
                reply = Reply::read(*api, body).unwrap_or_default();
                if reply.verdict().is_some() {
                    let action = reply
                        .calls
                        .iter()
                        .rfind(|call| call.name == SUBMIT_VERDICT)
                        .map_or_else(|| "answer".into(), action);
                    steps.push(Step { said: std::mem::take(&mut reply.text), action, ..Step::default() });
                }
            }
            Event::Observation(observation) => {
                let call = reply.calls.iter().find(|call| Some(&call.id) == observation.call.as_ref());
                // A session that rereads another made no calls, and has that one's in its notes.
                let uncalled = if observation.call.is_none() { "open the homepage" } else { "" };
                let (action, content) =
                    (call.map_or_else(|| uncalled.into(), action), observation.content.text().into_owned());
                shown.saw(observation);
                observed.push(steps.len());
                steps.push(Step {
                    said: std::mem::take(&mut reply.text),
                    action,
                    note: observation.note.clone(),
                    content,
                    ..Step::default()
                });
            }
            Event::Screenshot { image } => {
                steps.last_mut().into_iter().for_each(|step| step.screenshot = Some(image.clone()))
            }
            _ => {}
        }
    }
    for (checkpoint, quote) in &session.evidence {
        if let Some((index, bytes)) = shown.find(quote) {
            steps[observed[index]].quotes.push((*checkpoint, bytes));
        }
    }
    steps
}
