//! Jobs that let agents reach the site.

use itertools::Itertools;

use crate::facts::profile::{Firewall, Platform};
use crate::fixes::Situation;
use crate::fixes::remedy::{Link, Remedy};
use crate::verdict::Attribution;

const ROBOTS: Link = ("RFC 9309, robots.txt", "https://www.rfc-editor.org/rfc/rfc9309");
const BOT_ADDRESSES: Link = ("OpenAI's agents and their addresses", "https://platform.openai.com/docs/bots");
const SAFE_BROWSING: Link = ("Google Safe Browsing", "https://transparencyreport.google.com/safe-browsing/search");

pub fn robots(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("robots_ai_crawlers")?;
    let rules = check.evidence.sources.iter().filter_map(|citation| citation.quote.as_ref());
    let place = match situation.profile.platform {
        Some(Platform::Shopify) => "In the theme's code editor, open `templates/robots.txt.liquid`.",
        Some(Platform::WooCommerce | Platform::WordPress) => {
            "Open `robots.txt` in the web root. If there is no such file, WordPress or an SEO plugin writes it."
        }
        Some(Platform::Magento) => "In the admin, open Content > Design > Configuration > Search Engine Robots.",
        Some(Platform::Wix) => "In the dashboard's SEO settings, open the Robots.txt Editor.",
        Some(Platform::Squarespace) => "In Settings > Crawlers, stop blocking known AI crawlers.",
        Some(Platform::NextJs) => "Open `app/robots.ts`, or `public/robots.txt`.",
        _ => "Open the site's `robots.txt`.",
    };
    let managed = (situation.profile.own_firewall() == Some(Firewall::Cloudflare)).then_some(
        "If the rule is not in your own file, turn off Cloudflare's managed robots.txt, which adds such rules.",
    );
    let remedy = Remedy::for_check("Let AI agents in through robots.txt", check)
        .step(place)
        .steps(rules.unique().map(|rule| format!("Remove or narrow this rule: `{rule}`.")))
        .step("An agent with a group of its own ignores the `*` group, so repeat there what must stay private.")
        .steps(managed)
        .example("text", "User-agent: Claude-User\nUser-agent: OAI-SearchBot\nAllow: /\nDisallow: /YOUR_PRIVATE_PATH")
        .see(ROBOTS);
    Some(remedy)
}

pub fn firewall(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("agent_ua_reachability")?;
    let place = match (situation.profile.own_firewall(), situation.profile.platform) {
        (Some(Firewall::Cloudflare), _) => {
            "In Cloudflare's security settings, turn off the blocking of AI bots, or allow these agents in AI Crawl \
             Control."
        }
        (Some(Firewall::Vercel), _) => "In the project's Firewall on Vercel, set the AI bots ruleset to log or allow.",
        (None, Some(Platform::WooCommerce | Platform::WordPress)) => {
            "Look for a list of blocked user agents in your security plugin, in `.htaccess` and at your host."
        }
        (None, Some(platform)) if platform.is_hosted() => {
            "Look for an app or a proxy in front of the shop that blocks bots. If there is none, ask the platform's \
             support."
        }
        (None, _) => "Find the rule that matches user agents in your firewall, CDN or web server.",
    };
    let remedy = Remedy::for_check("Stop the firewall from turning AI agents away", check)
        .step(place)
        .step("Allow GPTBot, ClaudeBot, ChatGPT-User and Claude-User on public pages. Keep your rate limits.")
        .step("If the firewall's log shows that it admits the real agents by their addresses, nothing needs to change.")
        .example(
            "sh",
            format!(
                "# This should print 200.\ncurl -s -o /dev/null -w '%{{http_code}}' -A Claude-User {}",
                situation.address("/")
            ),
        )
        .see(BOT_ADDRESSES);
    Some(remedy)
}

pub fn hosted_agents(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("hosted_agent_reachability")?;
    let blocked = situation.sessions.iter().filter(|session| session.attribution == Attribution::EnvironmentBlocked);
    let remedy = Remedy::for_check("Get the domain trusted by agents' vendors", check)
        .noting(super::quoting("The reason given", blocked.map(|session| &session.attribution_reason)))
        .step("Look the domain up with URL reputation services, and ask for a review of any bad or missing rating.")
        .step("Submit the site to search engines, since some agents open only addresses that are indexed.")
        .step("If it is still refused, ask the agent's vendor to review the domain.")
        .see(SAFE_BROWSING);
    Some(remedy)
}
