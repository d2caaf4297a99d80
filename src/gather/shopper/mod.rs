//! A shopper session: one member, task and trial.

mod baseline;
mod consent;
mod document;
mod executor;
mod leads;
mod notes;
mod reachability;
mod reread;
mod response_text;
mod tools;
mod verdict;
mod view;
mod walk;

use std::sync::Arc;
use std::time::Duration;

use executor::ToolExecutor;
use futures::future::{BoxFuture, Shared};
pub use leads::{PendingLeads, ProbeLeads};
pub use tools::tools;
use verdict::{Chances, Next};

use super::Fault;
use crate::browser::Browser;
use crate::config::panel::SessionBounds;
use crate::config::{Buyer, Prompts};
use crate::formats::model_api::{Conversation, Reply, ToolCall, Turn};
use crate::limits::timed;
use crate::models::{CallError, ModelClient};
use crate::policy::browser::SessionPolicy;
use crate::record::{Allow, Bound, Event, FailureKind, Limit, Observation, Site, VisitEnd};
use crate::store::JobLog;
use crate::verdict::{PathChange, RecordedPath, SUBMIT_VERDICT, Shown};
use crate::web::Web;

const MOST_CALLS_AT_ONCE: usize = 6;
const MOST_SHORTENINGS: u32 = 3;

/// All that a session needs.
pub struct Shopper<'a> {
    /// Where it shops.
    pub site: &'a Site,
    /// What it was told to do.
    pub task: &'a str,
    /// The model that chooses its steps.
    pub model: &'a ModelClient,
    /// The harness's words to that model.
    pub prompts: &'a Prompts,
    /// How long it may go on.
    pub bounds: SessionBounds,
    /// How far it may go.
    pub allow: Allow,
    /// What it may type where orders are allowed.
    pub buyer: &'a Buyer,
    /// Where it is recorded.
    pub log: &'a JobLog,
    /// Whether the probes or an auditor can bear out that a program can pay. Only such a claim waits for it.
    pub can_confirm_payment: Shared<BoxFuture<'a, bool>>,
}

/// A session's tools, and the record of what they have shown.
struct Browsing<'a> {
    executor: ToolExecutor<'a>,
    shown: Shown,
    screenshots: bool,
}

/// How much of its bounds a session has used.
#[derive(Default)]
struct Usage {
    steps: u32,
    tokens: u64,
    time: Duration,
}

impl Shopper<'_> {
    /// Runs a hosted agent, which browses with its own tools.
    pub async fn delegate(&self) -> Result<(), Fault> {
        let variables = [("host", self.site.name()), ("url", self.site.url().as_str()), ("task", self.task)];
        self.model.ask(self.prompts.render("hosted", &variables)?, self.log).await?;
        Ok(())
    }

    /// Runs a session in our own browser, recording each step.
    pub async fn browse(
        &self,
        browser: &Browser,
        web: &Arc<Web>,
        leads: PendingLeads<'_>,
        screenshots: bool,
    ) -> Result<(), Fault> {
        let executor = self.executor(browser, web, leads, self.allow).await?;
        let mut browsing = Browsing { executor, shown: Shown::default(), screenshots };
        let result = self.shop(&mut browsing).await;
        browsing.executor.close().await;
        result
    }

    async fn shop(&self, browsing: &mut Browsing<'_>) -> Result<(), Fault> {
        match browsing.arrive().await? {
            Some(_) if self.model.member().is_baseline() => baseline::shop(self, browsing).await,
            Some(homepage) => self.converse(&homepage, browsing).await,
            None => Ok(()),
        }
    }

    /// Takes an earlier session's steps again with no model, and gives the first difference. It never orders.
    pub async fn walk(
        &self,
        browser: &Browser,
        web: &Arc<Web>,
        leads: PendingLeads<'_>,
        path: &RecordedPath,
    ) -> Result<Option<PathChange>, Fault> {
        let mut executor = self.executor(browser, web, leads, self.allow.min(Allow::Cart)).await?;
        walk::walk(&mut executor, path).await
    }

    /// The tools of a new session, in a fresh browser context.
    async fn executor<'t>(
        &self,
        browser: &Browser,
        web: &Arc<Web>,
        leads: PendingLeads<'t>,
        allow: Allow,
    ) -> Result<ToolExecutor<'t>, Fault> {
        let policy = SessionPolicy::new(self.site.url(), allow, self.buyer.clone());
        let context = browser.session(self.site, policy, self.log.clone()).await?;
        Ok(ToolExecutor::new(self.site, context, web.client(self.site, self.log.clone()), leads))
    }

    /// Lets the model take steps until it gives a verdict.
    async fn converse(&self, homepage: &str, browsing: &mut Browsing<'_>) -> Result<(), Fault> {
        let mut conversation = self.begin_conversation(homepage)?;
        let mut chances = Chances::default();
        let mut usage = Usage::default();
        loop {
            let answer = match self.model.turn(&conversation, self.log).await {
                Err(CallError::Overflow) if chances.shortenings < MOST_SHORTENINGS => {
                    chances.shortenings += 1;
                    conversation.shorten();
                    if usage.steps > 0 && !chances.hurried {
                        let words = self.hurry(Bound::Tokens, &mut chances)?;
                        conversation.turns.push(self.say(Vec::new(), Some(words)));
                    }
                    continue;
                }
                other => other?,
            };
            let reply = answer.reply;
            if reply.safety_stop {
                return Err(Fault::Other("the provider's safety layer stopped the model".into()));
            }
            let mut words = match self.answer_to(&reply, &browsing.shown, &mut chances).await? {
                Next::End => return Ok(()),
                Next::Browse => None,
                Next::Say(words) => Some(words),
            };
            let allowed = if chances.hurried { 0 } else { MOST_CALLS_AT_ONCE };
            let (results, browsing_time) = timed(browsing.run_calls(&reply.calls, allowed)).await;
            let results = results?;
            usage.add(&reply, self.allow, answer.took + browsing_time);
            if let (None, Some(bound)) = (&words, usage.reached(self.bounds, &reply)) {
                words = Some(self.hurry(bound, &mut chances)?);
            }
            conversation.turns.extend([Turn::Model(reply), self.say(results, words)]);
        }
    }

    fn begin_conversation(&self, homepage: &str) -> Result<Conversation, Fault> {
        let system = self.prompts.render("shopper-system", &[])?;
        self.log.record(Event::System { text: system.clone().into() });
        let variables = [("host", self.site.name()), ("task", self.task), ("page", homepage)];
        let start = self.prompts.render("shopper-start", &variables)?;
        let start = match self.allow {
            Allow::Read => start,
            Allow::Cart => format!("{start}\n\n{}", self.prompts.render("shopper-cart", &[])?),
            Allow::Order => {
                format!("{start}\n\n{}", self.prompts.render("shopper-order", &[("buyer", &self.buyer.listing())])?)
            }
        };
        Ok(Conversation { system, tools: tools(), turns: vec![self.say(Vec::new(), Some(start))] })
    }

    /// Records that a bound was reached, and gives the words that ask for a verdict.
    fn hurry(&self, bound: Bound, chances: &mut Chances) -> Result<String, Fault> {
        chances.hurried = true;
        self.log.record(Event::Limit(Limit::Bound { bound }));
        Ok(self.prompts.render("shopper-finish", &[])?)
    }

    fn say(&self, results: Vec<(String, String)>, text: Option<String>) -> Turn {
        if let Some(text) = &text {
            self.log.record(Event::Prompt { text: text.clone().into() });
        }
        Turn::User { results, text }
    }
}

impl Browsing<'_> {
    /// Opens the homepage, and gives it as the model gets it. If the site never answered, a model has nothing to
    /// judge and is not paid to.
    async fn arrive(&mut self) -> Result<Option<String>, Fault> {
        let homepage = self.executor.open_homepage().await?;
        let end = homepage.visits.last().map(|visit| visit.end.clone());
        let text = self.record(homepage).await;
        let failure = match end {
            Some(VisitEnd::Answered { .. }) => return Ok(Some(text)),
            Some(VisitEnd::Failed(failure)) => Some(failure),
            Some(VisitEnd::Policy { .. }) | None => None,
        };
        let kind = failure.as_ref().map(|failure| failure.kind);
        if matches!(kind, Some(FailureKind::Certificate | FailureKind::RedirectLoop)) {
            return Ok(Some(text));
        }
        let control = self.executor.client.control(self.executor.site.url()).await;
        let is_up = control.response().is_some_and(|answer| answer.status < 400);
        match failure {
            Some(failure) if is_up && failure.kind != FailureKind::Filtered => {
                Err(Fault::Unloaded(failure.to_string()))
            }
            _ => Ok(None),
        }
    }

    /// Runs the first `allowed` calls, and gives a result for each call by its id.
    async fn run_calls(&mut self, calls: &[ToolCall], allowed: usize) -> Result<Vec<(String, String)>, Fault> {
        let mut results = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let result = if call.name == SUBMIT_VERDICT {
                "Not accepted.".to_owned()
            } else if index >= allowed {
                "Not run: too many steps.".to_owned()
            } else {
                let observation = self.executor.perform(&call.name, &call.arguments).await?;
                self.record(Observation { call: Some(call.id.clone()), ..observation }).await
            };
            results.push((call.id.clone(), result));
        }
        Ok(results)
    }

    /// Records an observation, and gives it as the model gets it.
    async fn record(&mut self, observation: Observation) -> String {
        let text = observation.shown();
        let wants_screenshot = self.screenshots && self.executor.view.in_browser() && !observation.content.is_empty();
        self.shown.saw(&observation);
        let log = self.executor.client.log();
        log.record(Event::Observation(observation));
        if wants_screenshot && let Some(image) = self.executor.context.screenshot().await {
            log.record(Event::Screenshot { image: image.into() });
        }
        text
    }
}

impl Usage {
    fn add(&mut self, reply: &Reply, allow: Allow, time: Duration) {
        // A checkout's fields would otherwise use up the steps that suit a session that only reads.
        let counted = reply.calls.iter().filter(|call| allow < Allow::Order || call.name != tools::FILL);
        self.steps += counted.count().clamp(1, MOST_CALLS_AT_ONCE) as u32;
        self.tokens = self.tokens.saturating_add(reply.tokens.total());
        self.time += time;
    }

    /// The bound that leaves no room for another step.
    fn reached(&self, bounds: SessionBounds, last: &Reply) -> Option<Bound> {
        // Another step and then the verdict will each cost at least as much as the last call did.
        let tokens_needed = self.tokens.saturating_add(last.tokens.total().saturating_mul(2));
        if self.steps >= bounds.steps {
            Some(Bound::Steps)
        } else if tokens_needed >= bounds.tokens {
            Some(Bound::Tokens)
        } else {
            (self.time.as_secs() >= bounds.seconds).then_some(Bound::Time)
        }
    }
}
