//! Sessions of hosted agents, and who refused them.
//!
//! Their browsing cannot be watched, so attribution takes the best account there is: a passed checkpoint, then the
//! agent's structured answer, then its tool errors, then the auditor's reading of its words, and last our own.

use itertools::Itertools;

use super::{Answer, Attribution, Audit, AuditClaim, Checkpoint, Session, Step, Verdict, verdict_in_text};
use crate::facts::prose::access::{Access, read_access};
use crate::formats::excerpt;
use crate::formats::model_api::{AgentCall, AgentOutput};

/// An attribution, and why we think so.
type Attributed = (Attribution, String);

/// What an auditor is asked about an agent's remarks. Exactly one must hold.
const READINGS: [(Attribution, &str); 3] = [
    (Attribution::Reached, "The agent that wrote this saw the site's own content"),
    (Attribution::SiteBlocked, "The site or its firewall kept the agent that wrote this out"),
    (
        Attribution::EnvironmentBlocked,
        "Its own browser, policy or sandbox kept the agent that wrote this from the site",
    ),
];

/// What a hosted agent's output says of its session.
#[derive(Clone, Debug)]
pub struct HostedSession {
    /// Its verdict, or why there is none.
    verdict: Result<Verdict, String>,
    calls: Option<CallsToSite>,
    /// The number of its last step.
    steps: usize,
}

/// What became of the agent's calls to the site.
#[derive(Clone, Debug)]
enum CallsToSite {
    /// Every one was refused, and the errors say by whom.
    Refused(Attributed),
    /// Every one failed, with errors that name no refuser.
    Failed(String),
    Answered(String),
}

/// Judges everything that a hosted agent printed in one session, with no auditor.
pub fn judge(member: &str, trial: u32, output: &AgentOutput) -> Session {
    Session { cost: output.cost, ..HostedSession::of(output).judge(member, trial, &Audit::default()) }
}

/// The agent's tool calls, and then its final message.
pub fn steps(output: &AgentOutput) -> Vec<Step> {
    let step = |call: &AgentCall| Step {
        said: call.said.clone(),
        action: format!("{} {}", call.tool, call.input),
        note: if call.failed { "The call failed.".into() } else { String::new() },
        content: call.result.clone(),
        ..Step::default()
    };
    let answer = output.answer.iter().map(|answer| Step {
        said: answer.clone(),
        kind: super::StepKind::Verdict,
        ..Step::default()
    });
    output.calls.iter().map(step).chain(answer).collect()
}

impl HostedSession {
    /// Reads all that an agent printed.
    pub fn of(output: &AgentOutput) -> Self {
        Self { verdict: verdict_of(output), calls: CallsToSite::of(&output.calls), steps: output.calls.len() + 1 }
    }

    /// A session of which only the verdict is known.
    pub fn of_verdict(verdict: Result<Verdict, String>) -> Self {
        Self { verdict, calls: None, steps: 0 }
    }

    /// Its claims are taken as given.
    pub fn judge(&self, member: &str, trial: u32, audit: &Audit) -> Session {
        let (attribution, reason) = self.attribute(audit);
        let mut session = Session::new(member, trial, attribution, reason, self.verdict.clone().unwrap_or_default());
        // Plain output lists no calls, however many there were.
        session.steps = self.steps.checked_sub(1).filter(|calls| *calls > 0);
        for reason in session.reasons.values_mut() {
            reason.step = Some(self.steps).filter(|step| *step > 0);
        }
        session
    }

    /// Whose doing the session's end was, and why we think so.
    pub fn attribute(&self, audit: &Audit) -> Attributed {
        match &self.verdict {
            Err(cause) => (Attribution::HarnessFailed, cause.clone()),
            Ok(verdict) => self
                .by_structure(verdict)
                .or_else(|| self.by_auditor(audit))
                .unwrap_or_else(|| self.by_wording(verdict)),
        }
    }

    /// What an auditor should be asked, if only the agent's words can say who refused it.
    pub fn claims(&self) -> Vec<AuditClaim> {
        let open = self.verdict.as_ref().ok().filter(|verdict| self.by_structure(verdict).is_none());
        let Some(words) = open.map(|verdict| remarks(verdict).join("\n")).filter(|words| !words.is_empty()) else {
            return Vec::new();
        };
        READINGS.iter().map(|(_, statement)| AuditClaim::new(statement, &words, "", "")).collect()
    }

    fn by_structure(&self, verdict: &Verdict) -> Option<Attributed> {
        // An agent that saw nothing has met no human gate either, so that claim alone proves no visit.
        let passed = |checkpoint| checkpoint != Checkpoint::NoHumanGate && verdict.answer(checkpoint) == Answer::True;
        if Checkpoint::ALL.into_iter().any(passed) {
            return Some((Attribution::Reached, "The agent passed a checkpoint.".into()));
        }
        let answered = |attribution, who| Some((attribution, format!("The agent answered that {who} refused it.")));
        match (verdict.refused_by.as_ref().map(|who| who.replace([' ', '-'], "_")).as_deref(), &self.calls) {
            (Some("own_tools"), _) => answered(Attribution::EnvironmentBlocked, "its own tools"),
            (Some("site"), _) => answered(Attribution::SiteBlocked, "the site"),
            // An agent whose every call timed out was refused by nobody too.
            (Some("nobody"), _) if self.broke_down(verdict) => Some(self.by_wording(verdict)),
            (Some("nobody"), _) => answered(Attribution::Reached, "nobody"),
            (_, Some(CallsToSite::Refused(refusal))) => Some(refusal.clone()),
            _ => None,
        }
    }

    fn broke_down(&self, verdict: &Verdict) -> bool {
        matches!(self.calls, Some(CallsToSite::Failed(_)))
            || read_access(remarks(verdict)).is_some_and(|(access, _)| access == Access::BrokeDown)
    }

    fn by_auditor(&self, audit: &Audit) -> Option<Attributed> {
        let answers: Vec<_> = self.claims().iter().map(|claim| audit.answer(claim)).collect::<Option<_>>()?;
        let borne_out = READINGS.iter().zip(&answers).filter(|(_, supported)| **supported);
        match borne_out.map(|(reading, _)| reading).at_most_one().ok().filter(|_| !answers.is_empty())? {
            Some((attribution, statement)) => {
                Some((*attribution, format!("The auditor read its remarks: {statement}.")))
            }
            None => Some((Attribution::HarnessFailed, "The auditor could not tell whether it saw the site.".into())),
        }
    }

    fn by_wording(&self, verdict: &Verdict) -> Attributed {
        match (read_access(remarks(verdict)), &self.calls) {
            (Some((Access::BrokeDown, _)) | None, Some(CallsToSite::Failed(why))) => {
                (Attribution::HarnessFailed, why.clone())
            }
            (Some((access, sentence)), _) => (access.into(), format!("From the agent's wording: \"{sentence}\"")),
            (None, Some(CallsToSite::Answered(why))) => (Attribution::Reached, why.clone()),
            (None, _) => (Attribution::HarnessFailed, "The agent's words do not say whether it saw the site.".into()),
        }
    }
}

impl CallsToSite {
    /// The first host that an agent asks for is the site.
    fn of(calls: &[AgentCall]) -> Option<Self> {
        let site = calls.iter().find_map(AgentCall::domain)?;
        let to_site = calls.iter().filter(|call| call.domain().as_ref() == Some(&site)).collect_vec();
        // A shell's success says nothing of what it fetched, and it can fail after a fetch has worked.
        let by_web_tool = to_site.iter().find(|call| !call.is_shell());
        if to_site.iter().any(|call| !call.failed) {
            return by_web_tool.map(|_| Self::Answered(format!("A call to {site} succeeded.")));
        }
        let failed = |error: &str| format!("Every call to {site} failed: \"{}\"", excerpt(error));
        match read_access(to_site.iter().map(|call| call.result.as_str())) {
            Some((Access::BrokeDown, error)) => Some(Self::Failed(failed(&error))),
            Some((Access::Seen, _)) | None => by_web_tool.map(|call| Self::Failed(failed(&call.result))),
            Some((refusal, error)) => Some(Self::Refused((refusal.into(), failed(&error)))),
        }
    }
}

impl From<Access> for Attribution {
    fn from(access: Access) -> Self {
        match access {
            Access::Seen => Self::Reached,
            Access::RefusedBySite => Self::SiteBlocked,
            Access::RefusedByOwnTools => Self::EnvironmentBlocked,
            Access::BrokeDown => Self::HarnessFailed,
        }
    }
}

/// The verdict in the final message or, if the agent signed off after giving it, in the last that has one.
fn verdict_of(output: &AgentOutput) -> Result<Verdict, String> {
    let answer = output.answer.as_ref().map_err(|cause| format!("The agent failed: {cause}"))?;
    verdict_in_text(answer).or_else(|cause| {
        let earlier = output.messages.iter().rev().find_map(|message| verdict_in_text(message).ok());
        earlier.ok_or(format!("No verdict could be read: {cause}."))
    })
}

fn remarks(verdict: &Verdict) -> impl Iterator<Item = &str> {
    let all = verdict.blockers.iter().chain(&verdict.trust_events).chain([&verdict.notes]);
    all.map(String::as_str).filter(|remark| !remark.is_empty())
}

#[cfg(test)]
mod tests;
