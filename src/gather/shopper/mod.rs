//! A shopper session: one member, task and trial.

mod document;
mod hands;
mod reread;
mod tools;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::{BoxFuture, Shared};
use hands::Hands;
use tools::Action;
pub use tools::tools;
use url::Url;

use super::Fault;
use crate::browser::Browser;
use crate::config::Prompts;
use crate::config::panel::SessionBounds;
use crate::models::{CallError, Conversation, ModelClient, Turn};
use crate::record::{Event, FailureKind, Observation, Site, VisitEnd};
use crate::store::JobLog;
use crate::verdict::{Reply, SUBMIT_VERDICT, Shown, ToolCall};
use crate::web::Web;

const MOST_CALLS_AT_ONCE: usize = 6;
const MOST_SHORTENINGS: u32 = 3;

/// Where a probe may POST. It is known once the probes are done, and only a POST waits for it.
pub type PostTargets<'a> = Shared<BoxFuture<'a, Arc<[Url]>>>;

/// All that a session needs.
pub struct Shopper<'a> {
    pub site: &'a Site,
    pub task: &'a str,
    pub seat: &'a ModelClient,
    pub prompts: &'a Prompts,
    pub bounds: SessionBounds,
    pub log: &'a JobLog,
}

/// The second chances that a session has used.
#[derive(Default)]
struct Chances {
    repaired: bool,
    mended: bool,
    hurried: bool,
    shortenings: u32,
}

impl Shopper<'_> {
    /// Runs a hosted agent, which browses with its own tools.
    pub async fn delegate(&self) -> Result<(), Fault> {
        let variables = [("host", self.site.name()), ("url", self.site.url().as_str()), ("task", self.task)];
        self.seat.ask(self.prompts.render("hosted", &variables)?, self.log).await?;
        Ok(())
    }

    /// Runs a session in our own browser, recording each step.
    pub async fn browse(
        &self,
        browser: &Browser,
        web: &Arc<Web>,
        post_targets: PostTargets<'_>,
        screenshots: bool,
    ) -> Result<(), Fault> {
        let context = browser.context(self.site).await?;
        let mut hands = Hands::new(self.site, context, web.client(self.site, self.log.clone()), post_targets);
        let mut shown = Shown::default();
        let homepage = hands.open_homepage().await?;
        let end = homepage.visits.last().map(|visit| visit.end.clone());
        let page = self.record(homepage, &hands, &mut shown, screenshots).await;
        match end.as_ref().map(|end| (end, end.failure().map(|failure| failure.kind))) {
            Some((VisitEnd::Answered { .. }, _) | (_, Some(FailureKind::Certificate | FailureKind::RedirectLoop))) => {}
            _ => {
                // The site never answered, so a model has nothing to judge and is not paid to.
                let is_up =
                    hands.visitor.control(self.site.url()).await.response().is_some_and(|answer| answer.status < 400);
                let failure = end
                    .as_ref()
                    .and_then(VisitEnd::failure)
                    .filter(|failure| is_up && failure.kind != FailureKind::Filtered);
                return failure.map_or(Ok(()), |failure| Err(Fault::Unloaded(failure.to_string())));
            }
        }
        let system = self.prompts.render("shopper-system", &[])?;
        self.log.record(Event::System { text: system.clone().into() });
        let start = self
            .prompts
            .render("shopper-start", &[("host", self.site.name()), ("task", self.task), ("page", &page)])?;
        let mut conversation = Conversation { system, tools: tools(), turns: vec![self.say(Vec::new(), Some(start))] };

        let (mut chances, mut steps, mut tokens, mut active) = (Chances::default(), 0, 0u64, Duration::ZERO);
        loop {
            let answer = match self.seat.turn(&conversation, self.log).await {
                Err(CallError::Overflow) if chances.shortenings < MOST_SHORTENINGS => {
                    chances.shortenings += 1;
                    conversation.shorten();
                    if steps > 0 && !std::mem::replace(&mut chances.hurried, true) {
                        conversation
                            .turns
                            .push(self.say(Vec::new(), Some(self.prompts.render("shopper-finish", &[])?)));
                    }
                    continue;
                }
                other => other?,
            };
            let (reply, began) = (answer.reply, Instant::now());
            if reply.safety_stop {
                return Err(Fault::Other("the provider's safety layer stopped the model".into()));
            }
            let mut words = match self.answer_to(&reply, &shown, &mut chances)? {
                Next::End => return Ok(()),
                Next::Browse => None,
                Next::Say(words) => Some(words),
            };
            let mut results = Vec::new();
            for (index, call) in reply.calls.iter().enumerate() {
                let result = if call.name == SUBMIT_VERDICT {
                    "Not accepted.".to_owned()
                } else if chances.hurried || index >= MOST_CALLS_AT_ONCE {
                    "Not run: too many steps.".to_owned()
                } else {
                    let observation = perform(&mut hands, call).await?;
                    self.record(observation, &hands, &mut shown, screenshots).await
                };
                results.push((call.id.clone(), result));
            }
            steps += reply.calls.len().clamp(1, MOST_CALLS_AT_ONCE) as u32;
            (tokens, active) = (tokens.saturating_add(reply.tokens.total()), active + answer.took + began.elapsed());
            // The verdict's own call will cost at least as much as this one did.
            let spent = tokens.saturating_add(reply.tokens.total().saturating_mul(2)) >= self.bounds.tokens;
            if words.is_none() && (steps >= self.bounds.steps || spent || active.as_secs() >= self.bounds.seconds) {
                (chances.hurried, words) = (true, Some(self.prompts.render("shopper-finish", &[])?));
            }
            conversation.turns.extend([Turn::Model(reply), self.say(results, words)]);
        }
    }

    /// An unreadable verdict gets one turn to be repaired, and an unsupported one gets one to be mended.
    fn answer_to(&self, reply: &Reply, shown: &Shown, chances: &mut Chances) -> Result<Next, Fault> {
        let overdue = || chances.hurried.then(|| Err("the session is at its limit".to_owned()));
        Ok(match reply.verdict().or_else(overdue) {
            None => Next::Browse,
            Some(Err(_)) if chances.repaired => Next::End,
            Some(Err(problem)) => {
                chances.repaired = true;
                Next::Say(self.prompts.render("shopper-repair", &[("problem", &problem)])?)
            }
            Some(Ok(verdict)) => {
                let problems: Vec<_> = shown
                    .unsupported(&verdict)
                    .iter()
                    .map(|(checkpoint, why)| format!("- {checkpoint}: {why}"))
                    .collect();
                if problems.is_empty() || std::mem::replace(&mut chances.mended, true) {
                    return Ok(Next::End);
                }
                Next::Say(self.prompts.render("shopper-mend", &[("problems", &problems.join("\n"))])?)
            }
        })
    }

    fn say(&self, results: Vec<(String, String)>, text: Option<String>) -> Turn {
        if let Some(text) = &text {
            self.log.record(Event::Prompt { text: text.clone().into() });
        }
        Turn::User { results, text }
    }

    /// Records an observation, and gives it as the model gets it.
    async fn record(
        &self,
        observation: Observation,
        hands: &Hands<'_>,
        shown: &mut Shown,
        screenshots: bool,
    ) -> String {
        let (text, wanted) = (observation.shown(), screenshots && hands.in_browser && !observation.content.is_empty());
        shown.saw(&observation);
        self.log.record(Event::Observation(observation));
        if wanted && let Some(image) = hands.context.screenshot().await {
            self.log.record(Event::Screenshot { image: image.into() });
        }
        text
    }
}

enum Next {
    Browse,
    Say(String),
    End,
}

async fn perform(hands: &mut Hands<'_>, call: &ToolCall) -> Result<Observation, Fault> {
    let observation = match Action::read(call) {
        Ok(action) => hands.perform(action).await?,
        Err(problem) => Observation { note: problem.chars().take(400).collect(), ..Observation::default() },
    };
    Ok(Observation { call: Some(call.id.clone()), ..observation })
}
