//! What hosted agents print, and who refused them.
//!
//! Their browsing cannot be watched, so attribution takes the best account there is: a passed
//! checkpoint, then the agent's structured answer, then its tool errors, and last its wording.

mod clause;
mod lexicon;
mod wording;

use crate::formats::model_api::{AgentCall, AgentOutput};

use super::{Attribution, Checkpoint, Session, Step, Verdict, verdict_in_text};

/// Judges everything that a hosted agent printed in one session.
pub fn judge(member: &str, trial: u32, output: &str) -> Session {
    AgentOutput::read(output).judge(member, trial)
}

impl AgentOutput {
    pub fn judge(&self, member: &str, trial: u32) -> Session {
        let session = match self.verdict() {
            Ok(verdict) => {
                let (attribution, reason) = attribute(&verdict, &self.calls);
                Session::new(member, trial, attribution, reason, verdict)
            }
            Err(cause) => Session::new(member, trial, Attribution::HarnessFailed, cause, Verdict::default()),
        };
        Session { cost: self.cost, ..session }
    }

    /// The agent's tool calls, and then its final message.
    pub fn steps(&self) -> Vec<Step> {
        let step = |call: &AgentCall| Step {
            said: call.said.clone(),
            action: format!("{} {}", call.tool, call.input),
            note: if call.failed { "The call failed.".into() } else { String::new() },
            content: call.result.clone(),
            ..Step::default()
        };
        let answer = self.answer.iter().map(|answer| Step { said: answer.clone(), ..Step::default() });
        self.calls.iter().map(step).chain(answer).collect()
    }

    /// The verdict in the final message or, if the agent signed off after giving it, in the last that has one.
    fn verdict(&self) -> Result<Verdict, String> {
        let answer = self.answer.as_ref().map_err(|cause| format!("The agent failed: {cause}"))?;
        verdict_in_text(answer).or_else(|cause| {
            let earlier = self.messages.iter().rev().find_map(|message| verdict_in_text(message).ok());
            earlier.ok_or(format!("No verdict could be read: {cause}."))
        })
    }
}

/// Whose doing the end of a self-reported session was, and why we think so.
pub fn attribute(verdict: &Verdict, calls: &[AgentCall]) -> (Attribution, String) {
    // An agent that saw nothing has met no human gate either, so that claim alone proves no visit.
    if verdict.checkpoints.iter().any(|(checkpoint, passed)| *passed && *checkpoint != Checkpoint::NoHumanGate) {
        return (Attribution::Reached, "The agent passed a checkpoint.".into());
    }
    let remarks = verdict.blockers.iter().chain(&verdict.trust_events).chain([&verdict.notes]);
    let worded = wording::read(remarks.map(String::as_str))
        .map(|(attribution, sentence)| (attribution, format!("From the agent's wording: \"{sentence}\"")));
    let account = match tool_errors(calls) {
        // An error that names no refuser leaves the question open: a sandbox with no network looks like a failed look-up.
        Some(breakdown @ (Attribution::HarnessFailed, _)) => {
            worded.filter(|(found, _)| *found != breakdown.0).or(Some(breakdown))
        }
        errors => errors.or(worded),
    };
    let answered = |attribution, who| (attribution, format!("The agent answered that {who} refused it."));
    match (verdict.refused_by.as_ref().map(|who| who.replace([' ', '-'], "_")).as_deref(), account) {
        (Some("own_tools"), _) => answered(Attribution::EnvironmentBlocked, "its own tools"),
        (Some("site"), _) => answered(Attribution::SiteBlocked, "the site"),
        (Some("nobody"), Some(breakdown @ (Attribution::HarnessFailed, _))) => breakdown,
        (Some("nobody"), _) => answered(Attribution::Reached, "nobody"),
        (_, Some(account)) => account,
        (_, None) => (Attribution::Reached, "The agent reported no refusal.".into()),
    }
}

/// What the errors say, when every call to the site failed. The first host that an agent asks for is the site.
fn tool_errors(calls: &[AgentCall]) -> Option<(Attribution, String)> {
    let site = calls.iter().find_map(AgentCall::domain)?;
    let to_site = calls.iter().filter(|call| call.domain().as_ref() == Some(&site));
    let failed: Vec<_> = to_site.map(|call| call.failed.then_some(call)).collect::<Option<_>>()?;
    let unexplained =
        || Some((Attribution::HarnessFailed, wording::quote(&failed.iter().find(|call| !call.is_shell())?.result)));
    let (attribution, error) = wording::read(failed.iter().map(|call| call.result.as_str()))
        .filter(|(attribution, _)| *attribution != Attribution::Reached)
        .or_else(unexplained)?;
    Some((attribution, format!("Every call to {site} failed: \"{error}\"")))
}

#[cfg(test)]
mod tests;
