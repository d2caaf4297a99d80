//! From a recorded session to its judgment. It is read once, and judged when the site's other evidence is known.

use std::collections::BTreeMap;

use url::Url;

use super::attribution::attribute;
use super::ground::{GroundedVerdict, without_refs};
use super::hosted::HostedSession;
use super::rules::{Obstacles, Rules};
use super::{Answer, Attribution, Audit, AuditClaim, Checkpoint, Reason, Session, Shown, Verdict};
use crate::formats::model_api::{AgentOutput, Reply};
use crate::record::{Api, Cost, Event, Job, JobState, Member, SessionId, Site};

/// What the rest of a site's recording says about a session's claims.
#[derive(Clone, Copy, Debug)]
pub struct Corroboration<'a> {
    /// A payment protocol's own sign was seen by the probes or in any session.
    pub has_payment_protocol: bool,
    /// What the auditors said.
    pub audit: &'a Audit,
}

/// A session whose recording has been read.
#[derive(Clone, Debug)]
pub struct RecordedSession {
    member: String,
    trial: u32,
    cost: Cost,
    is_hosted: bool,
    /// How many tool calls it made, if it browsed in our own browser.
    steps: Option<usize>,
    reread_of: Option<SessionId>,
    reused_from: Option<String>,
    ending: Ending,
}

#[derive(Clone, Debug)]
enum Ending {
    /// It says nothing of what is on the site.
    NotCounted(Attribution, String),
    Hosted(HostedSession),
    Browsed(Box<Browsed>),
}

/// A session in our own browser that gave a verdict.
#[derive(Clone, Debug)]
struct Browsed {
    attribution: Attribution,
    attribution_reason: String,
    verdict: GroundedVerdict,
    verdict_step: usize,
    obstacles: Obstacles,
    purchase_step: Option<(usize, Url)>,
    met_payment_challenge: bool,
}

impl RecordedSession {
    /// Reads the attempt that counts, or notes that there was none.
    pub fn read(site: &Site, member: &Member, trial: u32, job: Option<&Job>) -> Self {
        let reread_of = job.into_iter().flat_map(|job| &job.events).find_map(|event| match event {
            Event::Reread { session } => Some(session.clone()),
            _ => None,
        });
        Self {
            member: member.id.clone(),
            trial,
            cost: job.map(|job| Cost::of_job(member, job)).unwrap_or_default(),
            steps: job.filter(|_| !member.is_hosted_agent() && reread_of.is_none()).map(steps_taken),
            is_hosted: member.is_hosted_agent(),
            reread_of,
            reused_from: job.and_then(Job::reused).map(|origin| origin.run.clone()),
            ending: job
                .map_or_else(|| Ending::failed("the session was not run"), |job| Ending::read(site, member, job)),
        }
    }

    /// The id of the member whose session it is.
    pub fn member(&self) -> &str {
        &self.member
    }

    /// Whose doing its end was, as far as can be told without an auditor.
    pub fn attribution(&self) -> Attribution {
        match &self.ending {
            Ending::NotCounted(attribution, _) => *attribution,
            Ending::Hosted(hosted) => hosted.attribute(&Audit::default()).0,
            Ending::Browsed(browsed) => browsed.attribution,
        }
    }

    /// The step and the address at which it first saw a checkout, signup or payment page.
    pub fn purchase_step(&self) -> Option<&(usize, Url)> {
        match &self.ending {
            Ending::Browsed(browsed) => browsed.purchase_step.as_ref(),
            Ending::NotCounted(..) | Ending::Hosted(_) => None,
        }
    }

    /// Whether the site answered one of its steps with a payment challenge.
    pub fn met_payment_challenge(&self) -> bool {
        matches!(&self.ending, Ending::Browsed(browsed) if browsed.met_payment_challenge)
    }

    /// What an auditor should be asked about this session of `task`.
    pub fn claims(&self, task: &str) -> Vec<AuditClaim> {
        match &self.ending {
            Ending::NotCounted(..) => Vec::new(),
            Ending::Hosted(hosted) => hosted.claims(),
            Ending::Browsed(browsed) => browsed.claims(task).into_values().collect(),
        }
    }

    /// Decides the attribution and each checkpoint.
    pub fn judge(&self, task: &str, corroboration: Corroboration<'_>) -> Session {
        let member = &self.member;
        let trial = self.trial;
        let session = match &self.ending {
            Ending::NotCounted(attribution, why) => Session::new(member, trial, *attribution, why, Verdict::default()),
            Ending::Hosted(hosted) => hosted.judge(member, trial, corroboration.audit),
            Ending::Browsed(browsed) => browsed.judge(member, trial, task, corroboration),
        };
        Session {
            cost: self.cost,
            steps: self.steps.or(session.steps),
            self_reported: self.is_hosted,
            reread_of: self.reread_of.clone(),
            reused_from: self.reused_from.clone(),
            ..session
        }
    }
}

impl Ending {
    fn failed(cause: &str) -> Self {
        Self::NotCounted(Attribution::HarnessFailed, cause.to_owned())
    }

    fn read(site: &Site, member: &Member, job: &Job) -> Self {
        if let Some(cause) = job.fault() {
            return Self::failed(cause);
        }
        if job.state == JobState::Started {
            return Self::failed("the session was cut short");
        }
        if member.is_hosted_agent() {
            return Self::Hosted(HostedSession::of(&agent_output(job).unwrap_or_else(|| AgentOutput::read(""))));
        }
        let (attribution, reason) = attribute(site, job);
        if !attribution.counts() {
            return Self::NotCounted(attribution, reason);
        }
        let browsed = Browsed::read(job, attribution, reason);
        browsed.map_or_else(
            || Self::failed("no verdict could be read from the model's replies"),
            |it| Self::Browsed(it.into()),
        )
    }
}

fn steps_taken(job: &Job) -> usize {
    job.events.iter().filter(|event| matches!(event, Event::Observation(step) if step.call.is_some())).count()
}

/// All that a hosted agent printed, if the job is one's.
pub(super) fn agent_output(job: &Job) -> Option<AgentOutput> {
    job.events.iter().rev().find_map(|event| match event {
        Event::Reply { api: Api::Command, body } => Some(AgentOutput::read(&body.text())),
        _ => None,
    })
}

impl Browsed {
    /// Holds the last readable verdict to what had been shown when it was given.
    fn read(job: &Job, attribution: Attribution, attribution_reason: String) -> Option<Self> {
        let mut shown = Shown::default();
        let mut obstacles = Obstacles::default();
        let mut last = None;
        for event in &job.events {
            // A refusal or a limit is recorded during its step, and so before that step's observation.
            let step = shown.steps() + 1;
            match event {
                Event::Observation(observation) => shown.saw(observation),
                Event::Refused(refusal) => {
                    let reason = || Reason::refused(refusal, step);
                    obstacles.add(reason, refusal.hides_pages(), refusal.hides_machine_payment());
                }
                Event::Limit(limit) => {
                    obstacles.add(|| Reason::limited(limit, step), limit.hides_pages(), limit.hides_machine_payment());
                }
                Event::Reply { api, body } => {
                    let Some(given) = Reply::read(*api, body).and_then(|reply| reply.verdict()) else { continue };
                    shown.count_verdict();
                    last = given.ok().map(|verdict| (shown.ground(verdict), step)).or(last);
                }
                _ => {}
            }
        }
        let (verdict, verdict_step) = last?;
        let purchase_step = shown.purchase_steps().find_map(|view| Some((view.step, view.page()?.clone())));
        let met_payment_challenge = shown.met_payment_challenge();
        Some(Self {
            attribution,
            attribution_reason,
            verdict,
            verdict_step,
            obstacles,
            purchase_step,
            met_payment_challenge,
        })
    }

    /// A session that does not count for its checkpoints is not worth an auditor's time.
    fn claims(&self, task: &str) -> BTreeMap<Checkpoint, AuditClaim> {
        let is_unsupported = |(checkpoint, _): &(Checkpoint, _)| *checkpoint != Checkpoint::NoHumanGate;
        if self.verdict.lacks_a_look() || self.verdict.flaws(true).iter().any(is_unsupported) {
            return BTreeMap::new();
        }
        let claim = |checkpoint| {
            let quotation = self.verdict.quotation(checkpoint)?;
            let statement = statement(checkpoint, self.verdict.verdict.answer(checkpoint), task);
            let context = format!("On {}: {}", quotation.page, quotation.context);
            let quoted = without_refs(&self.verdict.verdict.evidence[&checkpoint]);
            Some((checkpoint, AuditClaim::new(&statement, &quoted, &context, &quotation.lines)))
        };
        Checkpoint::ALL.into_iter().filter_map(claim).collect()
    }

    fn judge(&self, member: &str, trial: u32, task: &str, corroboration: Corroboration<'_>) -> Session {
        let Corroboration { has_payment_protocol, audit } = corroboration;
        let answer = |(checkpoint, claim)| Some((checkpoint, audit.answer(&claim)?));
        let audited: BTreeMap<_, _> = self.claims(task).into_iter().filter_map(answer).collect();
        let rules = Rules {
            verdict: &self.verdict,
            step: self.verdict_step,
            obstacles: &self.obstacles,
            site_block: (self.attribution == Attribution::SiteBlocked).then_some(&self.attribution_reason),
            has_payment_protocol,
            has_auditor: audit.has_auditor,
            audited: &audited,
        };
        let claimed =
            Session::new(member, trial, self.attribution, &self.attribution_reason, self.verdict.verdict.clone());
        let confirmed = audited.iter().filter(|(_, supported)| **supported).map(|(checkpoint, _)| *checkpoint);
        Session { audited: confirmed.collect(), ..claimed.decided(rules.reasons()) }
    }
}

/// What a quotation is said to show. A change of these words makes every claim a new one.
fn statement(checkpoint: Checkpoint, answer: Answer, task: &str) -> String {
    const GATES: &str = "CAPTCHA, identity check, confirmation email, approval or sales call";
    match checkpoint {
        Checkpoint::FoundProduct => format!("This is on offer, and fits the task: {task}"),
        Checkpoint::UnderstoodPricing => format!("This is the item's own price, not a fee or a sample, for: {task}"),
        Checkpoint::FoundPurchasePath => {
            "This is a buy control, a signup that leads to one, or a documented call".into()
        }
        Checkpoint::MachinePayablePath => {
            "This shows a real way for a program to pay with no page or card form: x402, MPP, UCP, ACP or a paid tool"
                .into()
        }
        Checkpoint::NoHumanGate if answer == Answer::True => format!("This step of buying has no {GATES}"),
        Checkpoint::NoHumanGate => format!("Buying needs a {GATES}"),
    }
}
