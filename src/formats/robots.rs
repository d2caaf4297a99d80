//! robots.txt by RFC 9309.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// The rules of one robots.txt, borrowed from its text.
#[derive(Debug, Default)]
pub struct Robots<'a> {
    groups: Vec<Group<'a>>,
    pub sitemaps: Vec<&'a str>,
}

#[derive(Debug, Default)]
struct Group<'a> {
    agents: Vec<&'a str>,
    rules: Vec<Rule<'a>>,
}

#[derive(Debug)]
pub struct Rule<'a> {
    pub allows: bool,
    pub pattern: &'a str,
}

impl<'a> Robots<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut robots = Self::default();
        for line in text.split(['\n', '\r']) {
            let Some((field, value)) = line.split('#').next().and_then(|line| line.split_once(':')) else { continue };
            let value = value.trim();
            match (field.trim().to_ascii_lowercase().as_str(), robots.groups.last_mut()) {
                ("user-agent", Some(group)) if group.rules.is_empty() => group.agents.push(token(value)),
                ("user-agent", _) => robots.groups.push(Group { agents: vec![token(value)], rules: Vec::new() }),
                (field @ ("allow" | "disallow"), Some(group)) => {
                    group.rules.push(Rule { allows: field == "allow", pattern: value });
                }
                ("sitemap", _) => robots.sitemaps.push(value),
                _ => {}
            }
        }
        robots
    }

    /// The rule that keeps an agent from an address, if one does.
    pub fn forbidding(&self, agent: &str, url: &Url) -> Option<&Rule<'a>> {
        let names = |group: &Group, name: &str| group.agents.iter().any(|own| own.eq_ignore_ascii_case(name));
        let name = if self.groups.iter().any(|group| names(group, agent)) { agent } else { "*" };
        let path = normalize(&url[Position::BeforePath..Position::AfterQuery]);
        (self.groups.iter().filter(|group| names(group, name)).flat_map(|group| &group.rules))
            .filter(|rule| !rule.pattern.is_empty() && matches(rule.pattern, &path))
            .max_by_key(|rule| (normalize(rule.pattern).len(), rule.allows))
            .filter(|rule| !rule.allows)
    }
}

/// The product token: `GPTBot` in `GPTBot/1.4`.
fn token(value: &str) -> &str {
    value.split(|c: char| !c.is_ascii_alphanumeric() && !"-_*".contains(c)).next().unwrap_or(value)
}

/// One spelling for each path. An escaped slash stays escaped, since it is not a separator.
fn normalize(path: &str) -> String {
    percent_decode_str(&path.replace("%2f", "%2F").replace("%2F", "%252F")).decode_utf8_lossy().into_owned()
}

fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, anchored) = pattern.strip_suffix('$').map_or((pattern, false), |pattern| (pattern, true));
    let mut parts = pattern.split('*').map(normalize).peekable();
    let Some(mut rest) = parts.next().and_then(|first| path.strip_prefix(&first)) else { return false };
    while let Some(part) = parts.next() {
        if anchored && parts.peek().is_none() {
            return rest.ends_with(&part);
        }
        let Some((_, after)) = rest.split_once(&part) else { return false };
        rest = after;
    }
    !anchored || rest.is_empty()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn allows(text: &str, path: &str) -> bool {
        let url = format!("https://shop.example{path}").parse().unwrap();
        Robots::parse(text).forbidding("ClaudeBot", &url).is_none()
    }

    #[test]
    fn groups_and_rules_follow_the_rfc() {
        for (text, path, allowed) in [
            ("Disallow: /\nUser-agent: *", "/", true),
            ("User-agent: Claude\nDisallow: /", "/", true),
            ("USER-AGENT : claudebot/1.0 # us\rDISALLOW:/", "/", false),
            ("User-agent: ClaudeBot\n\nSitemap: /s\nCrawl-delay: 1\nUser-agent: b\nDisallow: /", "/", false),
            ("User-agent: ClaudeBot\nDisallow:\nUser-agent: *\nDisallow: /", "/", true),
            ("User-agent: ClaudeBot\nAllow: /a\nUser-agent: ClaudeBot\nDisallow: /", "/b", false),
            ("User-agent: *\nDisallow: /p\nAllow: /p", "/p", true),
            ("User-agent: *\nAllow: /$\nDisallow: /", "/", true),
            ("User-agent: *\nAllow: /$\nDisallow: /", "/pricing", false),
            ("User-agent: *\nDisallow: /Pricing", "/pricing", true),
            ("User-agent: *\nDisallow: /*?*plan=", "/p?x=1&plan=a", false),
            ("User-agent: *\nDisallow: /*ing$", "/pricing/ing", false),
            ("User-agent: *\nDisallow: /%70ricing", "/pricing", false),
            ("User-agent: *\nDisallow: /料金", "/%e6%96%99%E9%87%91", false),
            ("User-agent: *\nDisallow: /a%2Fb", "/a/b", true),
        ] {
            assert_eq!(allows(text, path), allowed, "{text} {path}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_agents_own_group_outranks_any_other(rules in "((Dis)?allow: [/*$a%é]{0,6}\n){0,8}", path in "/[a/%]{0,6}") {
            let text = format!("User-agent: *\nAllow:\n{rules}User-agent: ClaudeBot\nAllow: /");
            prop_assert!(allows(&text, &path));
            let closed = format!("User-agent: *\n{}Disallow: /", rules.replace("\nallow", "\nDisallow").trim_start_matches("allow"));
            prop_assert!(!allows(&closed, &path));
        }
    }
}
