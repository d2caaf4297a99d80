//! Whether requests that name an AI agent get what a browser gets.

use itertools::Itertools;

use super::{not_requested, unanswered};
use crate::facts::crawl::{Availability, Crawl, Document};
use crate::facts::document::Reading;
use crate::facts::links::Role;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::{Citation, Fact};
use crate::record::Agent;

/// A larger answer is a page, and not a notice of refusal.
const LARGEST_NOTICE: usize = 16 << 10;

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

pub fn access(crawl: &Crawl) -> Fact<AgentAccess> {
    let answers: Vec<_> = crawl.answers(&[Role::AsAgent]).collect();
    let Some(first) = answers.first() else { return not_requested(crawl.site().url()) };
    let agent = |answer: &&Document| answer.exchange.request.agent;
    let refusals: Vec<_> =
        answers.iter().copied().filter(|answer| is_refusal(crawl, answer)).unique_by(agent).collect();
    if refusals.is_empty() && answers.iter().all(|answer| answer.availability == Availability::Unknown) {
        return unanswered(first);
    }
    let cited = if refusals.is_empty() { &answers } else { &refusals };
    let access = AgentAccess {
        asked: crawl.leads(&[Role::AsAgent]).unique_by(|(lead, _)| lead.request.agent).count(),
        blocked: refusals.iter().map(agent).collect(),
        answers: cited.iter().take(4).map(|answer| answer.cite()).collect(),
    };
    Fact::by_protocol(access, cited[0].cite())
}

fn is_refusal(crawl: &Crawl, answer: &Document) -> bool {
    match answer.availability {
        Availability::Unknown => answer.wall.is_some(),
        Availability::Present => is_notice(answer, crawl.get(&answer.exchange.request.url)),
        // An agent that is offered terms it can pay has not been turned away.
        Availability::Refused | Availability::Absent => answer.status().is_some() && answer.live_offer.is_none(),
    }
}

/// Whether a successful answer only says no, where the browser's does not.
fn is_notice(answer: &Document, browsers: Option<&Document>) -> bool {
    let says_no = |page: &Reading| {
        page.text.as_str().len() < 600
            && (WORDS.refusal.occur_in(&page.heading())
                || page.text.as_str().len() < 200 && WORDS.refusal.occur_in(page.text.folded()))
    };
    let usual = browsers.and_then(|page| page.exchange.response()).map(|response| &response.body);
    answer.exchange.response().is_some_and(|response| {
        response.body.len() <= LARGEST_NOTICE
            && usual != Some(&response.body)
            && says_no(&Reading::skim(response, answer.url()))
            && !browsers.is_some_and(|page| says_no(page))
    })
}
