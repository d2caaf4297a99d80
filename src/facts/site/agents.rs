//! Whether requests that name an AI agent get what a browser gets.

use itertools::Itertools;
use url::Url;

use super::{not_requested, unanswered};
use crate::facts::crawl::{Availability, Crawl, Document};
use crate::facts::document::Reading;
use crate::facts::links::LinkRole;
use crate::facts::structure::stand_in::may_stand_in;
use crate::facts::{Citation, Fact};
use crate::record::{Agent, FailureKind, Request, Response};

const AGENTS: [Agent; 4] = [Agent::GptBot, Agent::ClaudeBot, Agent::ChatGptUser, Agent::ClaudeUser];

/// A page with more text than this is content, and one with less than that is the shell of an app.
const LONGEST_NOTICE: usize = 1200;
const SHORTEST_PAGE: usize = 50;

/// How the agents that were imitated fared.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentAccess {
    /// How many agents were imitated.
    pub asked: usize,
    /// Those that were turned away from a page that a browser got.
    pub blocked: Vec<Agent>,
    /// The refusals, or some answers if there were none.
    pub answers: Vec<Citation>,
}

/// One agent's tries at one page. After a refusal the browser asks again, and then the agent does.
pub struct AgentTrial<'a> {
    crawl: &'a Crawl,
    page: &'a Document,
    agent: Agent,
}

enum Treatment<'a> {
    Admitted(&'a Document),
    Blocked(&'a Document),
    Unclear(&'a Document),
}

impl<'a> AgentTrial<'a> {
    /// The trials of each agent at a page that a browser got.
    pub fn all_at(crawl: &'a Crawl, page: &'a Document) -> impl Iterator<Item = Self> {
        AGENTS.into_iter().map(move |agent| Self { crawl, page, agent })
    }

    /// The request that the trial needs next, if any.
    pub fn next_request(&self) -> Option<Request> {
        let [first, control, second] = self.requests();
        let Some(answer) = self.crawl.answer_to(&first) else { return Some(first) };
        if !self.is_turned_away(answer) {
            return None;
        }
        let Some(answer) = self.crawl.answer_to(&control) else { return Some(control) };
        (answer.is_present() && self.crawl.answer_to(&second).is_none()).then_some(second)
    }

    fn requests(&self) -> [Request; 3] {
        let url = self.page.url();
        [Request::get(url.clone()).agent(self.agent), reload(url), reload(url).agent(self.agent)]
    }

    fn treatment(&self) -> Option<Treatment<'a>> {
        let [first, control, second] = self.requests().map(|request| self.crawl.answer_to(&request));
        let last = second.or(first)?;
        // A recording may have no second try. A passing fault explains a 503 or a reset, and not a 403 or a challenge.
        let is_plain_refusal = last.availability != Availability::Unknown || last.stand_in.is_some();
        let is_confirmed = second.is_some() || control.is_none() && is_plain_refusal;
        Some(match self.is_turned_away(last) {
            true if is_confirmed => Treatment::Blocked(last),
            false if last.availability != Availability::Unknown && last.status().is_some() => Treatment::Admitted(last),
            _ => Treatment::Unclear(last),
        })
    }

    fn is_turned_away(&self, answer: &Document) -> bool {
        match (&answer.exchange.result, answer.availability) {
            (Err(failure), _) => matches!(failure.kind, FailureKind::Reset | FailureKind::RedirectLoop),
            (Ok(_), Availability::Present) => is_another_page(answer, self.page),
            (Ok(response), Availability::Unknown) => response.cut.is_none() || answer.stand_in.is_some(),
            // An agent that is offered terms it can pay has not been turned away.
            (Ok(_), Availability::Refused | Availability::Absent) => answer.live_offer.is_none(),
        }
    }
}

/// What a browser sends when its user reloads a page.
fn reload(url: &Url) -> Request {
    Request::get(url.clone()).header("cache-control", "no-cache")
}

pub fn access(crawl: &Crawl) -> Fact<AgentAccess> {
    let pages = crawl.homepage().into_iter().chain(crawl.own(&[LinkRole::Pricing])).filter(|page| page.is_present());
    let trials = pages.unique_by(|page| page.url()).flat_map(|page| AgentTrial::all_at(crawl, page));
    let agent = |answer: &&Document| answer.exchange.request.agent;
    let mut admitted = Vec::new();
    let mut refusals = Vec::new();
    let mut unclear = Vec::new();
    for treatment in trials.filter_map(|trial| trial.treatment()) {
        match treatment {
            Treatment::Admitted(answer) => admitted.push(answer),
            Treatment::Blocked(answer) => refusals.push(answer),
            Treatment::Unclear(answer) => unclear.push(answer),
        }
    }
    let refusals: Vec<_> = refusals.into_iter().unique_by(agent).collect();
    let cited = if refusals.is_empty() { &admitted } else { &refusals };
    let Some(first) = cited.first() else {
        return unclear.first().map_or_else(|| not_requested(crawl.site().url()), |answer| unanswered(answer));
    };
    let access = AgentAccess {
        asked: AGENTS.len(),
        blocked: refusals.iter().map(agent).collect(),
        answers: cited.iter().take(AGENTS.len()).map(|answer| answer.cite()).collect(),
    };
    Fact::by_protocol(access, first.cite())
}

/// Whether an agent got a short page, or none, that has little in common with the browser's.
fn is_another_page(answer: &Document, browsers: &Document) -> bool {
    let usual = browsers.exchange.response().map(|response| &response.body);
    let differs = |response: &&Response| usual != Some(&response.body) && may_stand_in(&response.body.text());
    let Some(response) = answer.exchange.response().filter(differs) else { return false };
    let copy = Reading::skim(response, answer.url());
    let length = copy.text.as_str().len();
    // Markdown for agents is a courtesy, and so is a page that is rendered for them where browsers get an empty app.
    let is_rendered = browsers.text.as_str().len() < SHORTEST_PAGE && length > browsers.text.as_str().len();
    let is_page = copy.page().is_some() || response.body.trim_ascii().is_empty();
    let keeps_title =
        copy.page().zip(browsers.page()).is_some_and(|(copy, page)| !page.title.is_empty() && copy.title == page.title);
    is_page && length <= LONGEST_NOTICE && !is_rendered && !keeps_title && copy.words.is_unrelated_to(&browsers.words)
}
