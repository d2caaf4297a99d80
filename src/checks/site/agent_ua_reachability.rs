//! `agent_ua_reachability`: do requests that name an AI agent get what a browser gets?

use itertools::Itertools;

use super::{CLOSED, SiteCheck, UNKNOWN, cite, closed};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::{Availability, Document};
use crate::facts::document::Reading;
use crate::facts::links::Role;
use crate::facts::prose::lexicon::WORDS;

pub const CHECK: SiteCheck = Check {
    id: "agent_ua_reachability",
    why: "A firewall that turns agents away ends the sale before it begins. The homepage and the pricing page \
        are fetched as a browser and as GPTBot, ClaudeBot, ChatGPT-User and Claude-User. Full points if no \
        agent is refused or challenged, half if some are, none if all are.",
    findings: &[&REACHED, &SOME, &ALL, &UNKNOWN, &CLOSED],
    judge,
};

static REACHED: Finding = Finding { slug: "agent-ua-allowed", meaning: "No agent was refused.", fix: "" };

static SOME: Finding = Finding {
    slug: "agent-ua-partly-blocked",
    meaning: "Some agents were refused where a browser was not.",
    fix: "Exempt the named agents from the firewall's bot rules on public pages.",
};

static ALL: Finding = Finding {
    slug: "agent-ua-hard-blocked",
    meaning: "Every agent was refused where a browser was not.",
    fix: "Turn off the firewall's rule against AI bots for public pages, or allow verified agents through it.",
};

const CAVEAT: &str = "The requests were imitations, which a firewall may tell from the real agent.";

/// A larger answer is a page, and not a notice of refusal.
const LARGEST_NOTICE: usize = 16 << 10;

fn judge(crawl: &Crawl) -> Outcome {
    if !crawl.is_open() {
        return closed(crawl);
    }
    let answers: Vec<_> = crawl.answers(&[Role::AsAgent]).collect();
    let agent = |answer: &&Document| answer.exchange.request.agent;
    let refusals: Vec<_> =
        answers.iter().copied().filter(|answer| is_refusal(crawl, answer)).unique_by(agent).collect();
    let asked = crawl.leads(&[Role::AsAgent]).unique_by(|(lead, _)| lead.request.agent).count();
    let names = refusals.iter().map(agent).join(", ");
    let (outcome, cited) = match refusals.len() {
        0 if answers.iter().all(|answer| answer.availability == Availability::Unknown) => {
            (UNKNOWN.cant_test("No request that named an agent got a clear answer."), answers)
        }
        0 => (REACHED.full(format!("No agent was refused a page that a browser got. {CAVEAT}")), answers),
        count if count == asked => {
            (ALL.zero(format!("{names} were all refused a page that a browser got. {CAVEAT}")), refusals)
        }
        _ => (SOME.share(0.5, format!("A page that a browser got was refused to {names}. {CAVEAT}")), refusals),
    };
    outcome.citing(cited.into_iter().take(4).map(cite))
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
