use super::*;

const ROBOTS: &str = "robots_ai_crawlers";
const AGENTS: &str = "agent_ua_reachability";

fn priced() -> Shop {
    shop("<a href=tarifs>Tarifs</a>").on("/tarifs", page("9 €"))
}

fn to_agents(answer: Answer) -> impl Fn(&Request) -> Answer {
    move |request| if request.agent == Agent::Browser { page("9 €") } else { answer.clone() }
}

#[test]
fn robots_covers_the_pricing_page_only_if_there_is_one() {
    let rules = text(
        "User-agent: GPTBot\nUser-agent: Claude-User\nUser-agent: ClaudeBot\nDisallow: /tarifs\nDisallow: /pricing",
    );
    assert_eq!(priced().on("/robots.txt", rules.clone()).finds(ROBOTS, "robots-block-some-agents"), Credit::Share(0.5));
    shop("").on("/robots.txt", rules).finds(ROBOTS, "robots-allow-agents");
}

#[test]
fn robots_is_read_where_the_homepage_ends_up() {
    let moved = shop("").on("/", moved("https://www.kiln.example/en/")).on("https://www.kiln.example/en/", page(""));
    moved
        .on("https://www.kiln.example/robots.txt", text("User-agent: *\nDisallow: /en"))
        .finds(ROBOTS, "robots-block-all-agents");
}

#[test]
fn a_refused_robots_file_allows_all_and_a_broken_one_is_unknown() {
    for answer in [status(401), status(403), page(""), failure(FailureKind::RedirectLoop)] {
        shop("").on("/robots.txt", answer).finds(ROBOTS, "robots-allow-agents");
    }
    for answer in
        [status(500), status(429), failure(FailureKind::Timeout), with(status(403), "cf-mitigated", "challenge")]
    {
        shop("").on("/robots.txt", answer).finds(ROBOTS, "no-clear-answer");
    }
}

#[test]
fn a_refusal_on_either_page_blocks_an_agent() {
    let walls =
        [status(403), status(404), with(status(202), "x-amzn-waf-action", "challenge"), titled("Access denied", "")];
    for wall in walls {
        priced().handle("/tarifs", to_agents(wall)).finds(AGENTS, "agent-ua-hard-blocked");
    }
}

#[test]
fn a_timeout_or_a_page_that_browsers_lack_too_blocks_no_agent() {
    shop("").handle("/", to_agents(failure(FailureKind::Timeout))).finds(AGENTS, "no-clear-answer");
    priced().on("/tarifs", status(403)).finds(AGENTS, "agent-ua-allowed");
    shop("").handle("/", to_agents(text("# Kilnworks in Markdown"))).finds(AGENTS, "agent-ua-allowed");
}

#[test]
fn a_homepage_that_a_browser_cannot_get_closes_every_content_check() {
    for answer in [status(402), status(403), status(404), status(503), failure(FailureKind::Timeout)] {
        let crawl = shop("").on("/", answer).crawl();
        assert_eq!(findings(&crawl).iter().filter(|slug| **slug == "homepage-unavailable").count(), 12);
        assert_eq!(crawl.homepage_text(), None);
    }
}

#[test]
fn an_api_with_no_page_at_its_root_is_still_judged() {
    let api =
        shop("").on("/", status(404)).on("/openapi.json", spec(json!({"/glaze": {"get": {"responses": {"402": {}}}}})));
    let api = api.on("/glaze", paywall("5"));
    api.finds("x402_probe", "x402-live");
    api.named("kiln.example/mistyped").finds("x402_probe", "homepage-unavailable");
}

#[test]
fn what_was_never_recorded_is_not_absent() {
    let mut job = shop("").probe(|_| 0);
    job.events.truncate(1);
    let crawl = Crawl::new(&shop("").site, &job);
    assert_eq!(findings(&crawl)[..4], ["no-clear-answer"; 4]);
}
