//! `agent_ua_reachability`: do requests that name an AI agent get what a browser gets?

use itertools::Itertools;

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{AgentAccess, SiteFacts};

pub const CHECK: SiteCheck = Check {
    id: "agent_ua_reachability",
    why: "A firewall that turns agents away ends the sale before it begins. The homepage and the pricing page \
        are fetched as a browser and as GPTBot, ClaudeBot, ChatGPT-User and Claude-User. Full points if no \
        agent is blocked, half if some are, none if all are. An agent is blocked if it is refused, challenged, \
        dropped, throttled or given a stand-in page twice, while a browser that asks in between gets the page.",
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

fn judge(facts: &SiteFacts) -> Outcome {
    award(&facts.agents, by_access, || UNKNOWN.cant_test("No request named an agent."))
}

fn by_access(AgentAccess { asked, blocked, answers }: &AgentAccess) -> Outcome {
    let names = blocked.iter().join(", ");
    let outcome = match blocked.len() {
        0 => REACHED.full(format!("No agent was refused a page that a browser got. {CAVEAT}")),
        count if count == *asked => ALL.zero(format!("{names} were all refused a page that a browser got. {CAVEAT}")),
        _ => SOME.share(0.5, format!("A page that a browser got was refused to {names}. {CAVEAT}")),
    };
    outcome.citing(answers.clone())
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::fake_site::*;
    use crate::record::{Agent, FailureKind, Request};

    fn priced() -> Shop {
        shop("<a href=tarifs>Tarifs</a>").on("/tarifs", page("9 €"))
    }

    fn to_agents(answer: Answer) -> impl Fn(&Request) -> Answer {
        move |request| if request.agent == Agent::Browser { page("9 €") } else { answer.clone() }
    }

    #[test]
    fn a_refusal_on_either_page_blocks_an_agent() {
        let walls = [
            status(403),
            status(404),
            with(status(202), "x-amzn-waf-action", "challenge"),
            titled("Access denied", ""),
        ];
        for wall in walls {
            priced().handle("/tarifs", to_agents(wall)).finds(CHECK.id, "agent-ua-hard-blocked");
        }
    }

    #[test]
    fn throttling_or_dropping_only_agents_blocks_them() {
        for refusal in [status(429), status(503), failure(FailureKind::Reset), reply(202, "text/html", "")] {
            shop("").handle("/", to_agents(refusal)).finds(CHECK.id, "agent-ua-hard-blocked");
        }
    }

    #[test]
    fn a_short_page_that_is_unlike_the_browsers_blocks_an_agent() {
        let other = reply(200, "text/html", "<title>Hinweis</title><p>Dieser Inhalt steht Ihnen nicht zur Verfügung.");
        shop("").handle("/", to_agents(other)).finds(CHECK.id, "agent-ua-hard-blocked");
        let rendered = |request: &Request| match request.agent {
            Agent::Browser => reply(200, "text/html", "<title>App</title><div id=app></div>"),
            _ => page(""),
        };
        shop("").handle("/", rendered).finds(CHECK.id, "agent-ua-allowed");
    }

    #[test]
    fn a_passing_fault_blocks_no_agent() {
        let is_reload = |request: &Request| request.headers.get("cache-control").is_some();
        let once = move |request: &Request| {
            if request.agent == Agent::Browser || is_reload(request) { page("") } else { status(503) }
        };
        shop("").handle("/", once).finds(CHECK.id, "agent-ua-allowed");
        let for_all = move |request: &Request| {
            if request.agent == Agent::Browser && !is_reload(request) { page("") } else { status(429) }
        };
        shop("").handle("/", for_all).finds(CHECK.id, "no-clear-answer");
    }

    #[test]
    fn a_timeout_or_a_page_that_browsers_lack_too_blocks_no_agent() {
        shop("").handle("/", to_agents(failure(FailureKind::Timeout))).finds(CHECK.id, "no-clear-answer");
        priced().on("/tarifs", status(403)).finds(CHECK.id, "agent-ua-allowed");
        shop("").handle("/", to_agents(text("# Kilnworks in Markdown"))).finds(CHECK.id, "agent-ua-allowed");
    }
}
