//! `robots_ai_crawlers`: does robots.txt let AI agents in?

use super::{SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{ROBOTS_AGENTS, RobotsRules, SiteFacts};

pub const CHECK: SiteCheck = Check {
    id: "robots_ai_crawlers",
    why: "Well-behaved agents stay out of what robots.txt forbids. The points are shared among GPTBot, \
        ClaudeBot, Claude-User, OAI-SearchBot, PerplexityBot and Google-Extended, and each earns its share \
        if RFC 9309 lets it fetch the homepage and the pricing page. A missing file or a 4xx allows all.",
    findings: &[&OPEN, &SOME, &ALL, &UNKNOWN],
    judge,
};

static OPEN: Finding = Finding { slug: "robots-allow-agents", meaning: "All six agents may fetch the pages.", fix: "" };

static SOME: Finding = Finding {
    slug: "robots-block-some-agents",
    meaning: "Some of the agents are kept from a page.",
    fix: "Remove the quoted Disallow rule, or give each named agent a group with `Allow: /`.",
};

static ALL: Finding = Finding {
    slug: "robots-block-all-agents",
    meaning: "All six agents are kept from a page.",
    fix: "Allow the homepage and the pricing page, at least for agents that act for a user, such as \
        Claude-User.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    award(&facts.robots, by_rules, || OPEN.full("There is no robots.txt, which allows every agent."))
}

fn by_rules(RobotsRules { blocked, rules }: &RobotsRules) -> Outcome {
    if blocked.is_empty() {
        return OPEN.full("robots.txt lets all six agents in.");
    }
    let finding = if blocked.len() == ROBOTS_AGENTS.len() { &ALL } else { &SOME };
    let summary = format!("robots.txt keeps {} from the homepage or the pricing page.", blocked.join(", "));
    finding.share(1.0 - blocked.len() as f64 / ROBOTS_AGENTS.len() as f64, summary).citing(rules.clone())
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::checks::Credit;
    use crate::fake_site::*;
    use crate::record::FailureKind;

    fn priced() -> Shop {
        shop("<a href=tarifs>Tarifs</a>").on("/tarifs", page("9 €"))
    }

    #[test]
    fn robots_covers_the_pricing_page_only_if_there_is_one() {
        let rules = text(
            "User-agent: GPTBot\nUser-agent: Claude-User\nUser-agent: ClaudeBot\nDisallow: /tarifs\nDisallow: /pricing",
        );
        assert_eq!(
            priced().on("/robots.txt", rules.clone()).finds(CHECK.id, "robots-block-some-agents"),
            Credit::Share(0.5)
        );
        shop("").on("/robots.txt", rules).finds(CHECK.id, "robots-allow-agents");
    }

    #[test]
    fn robots_is_read_where_the_homepage_ends_up() {
        let moved =
            shop("").on("/", moved("https://www.kiln.example/en/")).on("https://www.kiln.example/en/", page(""));
        moved
            .on("https://www.kiln.example/robots.txt", text("User-agent: *\nDisallow: /en"))
            .finds(CHECK.id, "robots-block-all-agents");
    }

    #[test]
    fn a_refused_robots_file_allows_all_and_a_broken_one_is_unknown() {
        for answer in [status(401), status(403), page(""), failure(FailureKind::RedirectLoop)] {
            shop("").on("/robots.txt", answer).finds(CHECK.id, "robots-allow-agents");
        }
        for answer in
            [status(500), status(429), failure(FailureKind::Timeout), with(status(403), "cf-mitigated", "challenge")]
        {
            shop("").on("/robots.txt", answer).finds(CHECK.id, "no-clear-answer");
        }
    }
}
