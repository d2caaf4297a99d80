//! Pages that stand in for the one that was asked for: bot challenges, and maintenance and password pages.
//!
//! Each is known by its form: it has little text and few links. Vendors' marks settle the rest, and name the vendor.

use std::sync::LazyLock;

use regex::Regex;

use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::{find_price, fold};
use crate::formats::html::Page;
use crate::formats::pattern;
use crate::record::Headers;

/// Such pages are small. A mark further in than this is part of some other page.
const SEARCHED: usize = 128 * 1024;
/// A page with more text or more links than this has content of its own.
const MOST_TEXT: usize = 1200;
const MOST_LINKS: usize = 10;
/// The most text in which a phrase counts wherever it stands, and not only in a heading.
const LONGEST_NOTICE: usize = 280;
const UNNAMED: &str = "a bot filter";

/// What was served in place of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum StandIn {
    /// A challenge or a refusal, with its vendor.
    #[strum(to_string = "a challenge or block page of {0}")]
    Challenge(&'static str),
    /// A notice that the site is down for now.
    #[strum(to_string = "a maintenance page")]
    Maintenance,
    /// A password form or a "coming soon". Away from the homepage, that is simply what the page holds.
    #[strum(to_string = "a password or placeholder page")]
    Closed,
}

const HEADERS: [(&str, &str); 3] =
    [("cf-mitigated", "Cloudflare"), ("x-vercel-mitigated", "Vercel"), ("x-amzn-waf-action", "AWS WAF")];

/// Each vendor, with phrases that must all be present.
type Marks = &'static [(&'static str, &'static [&'static str])];

/// What only a challenge's own script has. These mark a wall unless the page shows them as text.
const SCRIPTS: Marks = &[
    ("Cloudflare", &["_cf_chl_opt"]),
    ("AWS WAF", &["gokuprops"]),
    ("Sucuri", &["sucuri_cloudproxy_js"]),
    ("Anubis", &["anubis_challenge"]),
    ("SiteGround", &["/.well-known/sgcaptcha"]),
];

/// These mark a wall on a page with little else.
const WIDGETS: Marks = &[
    ("Fastly", &["/_fs-ch-", "client challenge"]),
    ("Akamai", &["sec-if-cpt-container"]),
    ("Akamai", &["bm-verify"]),
    ("Imperva", &["_incapsula_resource", "noindex"]),
    ("Imperva", &["incapsula incident id"]),
    ("HUMAN", &["px-captcha"]),
    ("DataDome", &["captcha-delivery.com"]),
    ("Kasada", &["window.kpsdk", "ips.js"]),
];

/// The number by which a firewall's owner can look a refusal up.
static INCIDENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:support|incident|reference|ray) (?:id(?-u:\b)|#)"));

/// These mark a wall when they are all that a page says.
const NOTICES: Marks = &[
    ("Cloudflare", &["enable javascript and cookies to continue"]),
    ("Vercel", &["vercel security checkpoint"]),
    ("Imperva", &["pardon our interruption"]),
    ("F5", &["the requested url was rejected", "support id"]),
    (UNNAMED, &["checking your browser"]),
    (UNNAMED, &["verify you are human"]),
    (UNNAMED, &["verify you are a human"]),
    (UNNAMED, &["verify that you are human"]),
    (UNNAMED, &["verifying you are human"]),
];

/// These mark a wall only under a status that refuses.
const REFUSALS: Marks = &[
    ("Cloudflare", &["just a moment"]),
    ("Cloudflare", &["attention required"]),
    ("Cloudflare", &["you have been blocked", "cloudflare"]),
    ("Cloudflare", &["error code: 10"]),
    ("Akamai", &["access denied", "reference #"]),
    ("Akamai", &["errors.edgesuite.net"]),
    ("Sucuri", &["sucuri website firewall"]),
    ("DDoS-Guard", &["ddos-guard"]),
    (UNNAMED, &["are you a robot"]),
    (UNNAMED, &["complete the captcha"]),
];

/// The vendor of a challenge or block page. `body` is the page's source or its visible text.
pub fn bot_challenge(status: u16, headers: &Headers, body: &str) -> Option<&'static str> {
    if let StandIn::Challenge(vendor) = StandIn::of(status, headers, body)? { Some(vendor) } else { None }
}

/// Whether a body could be a stand-in page. This spares most real pages a second parsing.
pub fn may_stand_in(body: &str) -> bool {
    body.len() <= SEARCHED && body.matches("<a ").nth(4 * MOST_LINKS).is_none()
}

impl StandIn {
    /// What an answer is, if it only stands in for a page.
    pub fn of(status: u16, headers: &Headers, body: &str) -> Option<Self> {
        let refuses = matches!(status, 401 | 403 | 405 | 406 | 429 | 503);
        let by_header = HEADERS.iter().find(|(name, _)| headers.get(name).is_some()).map(|(_, vendor)| *vendor);
        if let Some(vendor) = by_header.or((refuses && headers.get("x-dd-b").is_some()).then_some("DataDome")) {
            return Some(Self::Challenge(vendor));
        }
        let is_small_success = (200..300).contains(&status) && may_stand_in(body);
        if !refuses && !is_small_success {
            return None;
        }
        let body = &body[..body.floor_char_boundary(SEARCHED)];
        let (page, text) = Page::parse(body);
        let answer = Answer { source: body.to_ascii_lowercase(), text: fold(&text), page };
        if refuses { answer.refusal().map(Self::Challenge) } else { answer.stand_in() }
    }
}

/// A body in lower case, with its visible text folded.
struct Answer {
    source: String,
    text: String,
    page: Page,
}

fn vendor_in(table: Marks, text: &str) -> Option<&'static str> {
    table.iter().find(|(_, phrases)| phrases.iter().all(|phrase| text.contains(phrase))).map(|(vendor, _)| *vendor)
}

impl Answer {
    /// The wall behind a status that refuses. A plain "Forbidden" is the site's own answer.
    fn refusal(&self) -> Option<&'static str> {
        // Some vendors write their notice in character references.
        let both = format!("{}{}", self.source, self.text);
        let marked = [REFUSALS, SCRIPTS, WIDGETS, NOTICES].into_iter().find_map(|table| vendor_in(table, &both));
        marked.or((self.is_small() && self.only_sets_a_test()).then_some(UNNAMED))
    }

    fn stand_in(&self) -> Option<StandIn> {
        let is_shown = vendor_in(SCRIPTS, &self.text.replace(' ', "_")).is_some();
        if let Some(vendor) = vendor_in(SCRIPTS, &self.source).filter(|_| !is_shown) {
            return Some(StandIn::Challenge(vendor));
        }
        let is_data = self.source.trim_start().starts_with(['{', '[', '#']) || self.source.contains("<urlset");
        if is_data || !self.is_small() || !self.page.code.is_empty() || find_price(&self.text).is_some() {
            return None;
        }
        let first_heading = self.page.headings.iter().take(2).map(|at| &self.text[at.clone()]);
        let headings = first_heading.fold(fold(&self.page.title), |all, heading| all + "\n" + heading);
        let notice =
            if self.text.len() <= LONGEST_NOTICE { format!("{headings}\n{}", self.text) } else { headings.clone() };
        let refuses =
            WORDS.refusal.occur_in(&notice) || INCIDENT.is_match(&self.text) && !WORDS.not_found.occur_in(&notice);
        let vendor = vendor_in(WIDGETS, &self.source).or_else(|| vendor_in(NOTICES, &notice));
        if let Some(vendor) =
            vendor.or((refuses || self.only_sets_a_test() || self.only_sets_a_cookie()).then_some(UNNAMED))
        {
            Some(StandIn::Challenge(vendor))
        } else if WORDS.maintenance.occur_in(&notice) || headings.lines().any(|line| line.trim() == "maintenance") {
            Some(StandIn::Maintenance)
        } else {
            let only_asks_for_password =
                self.page.has_password_field && self.page.forms.iter().all(|form| form.fields <= 1);
            (only_asks_for_password || WORDS.placeholder.occur_in(&headings)).then_some(StandIn::Closed)
        }
    }

    fn is_small(&self) -> bool {
        self.text.len() <= MOST_TEXT && self.page.anchors().count() <= MOST_LINKS
    }

    /// Whether the page is there for its CAPTCHA. A contact or signup form has fields of its own as well.
    fn only_sets_a_test(&self) -> bool {
        let has_widget = ["captcha", "turnstile"].iter().any(|name| self.source.contains(name));
        let is_named_so = |names: &str| names.to_ascii_lowercase().contains("captcha");
        let mut forms = self.page.forms.iter();
        let is_only_a_test = forms.all(|form| form.fields == 0 || form.fields == 1 && is_named_so(&form.names));
        has_widget && !self.page.forms.is_empty() && is_only_a_test
            || self.page.anchors().count() <= 2 && is_named_so(&self.page.title)
    }

    /// Whether the page is only a script that earns a cookie and loads the address again. An app has a place to draw in.
    fn only_sets_a_cookie(&self) -> bool {
        let loads_again =
            ["location.reload", "location.replace", "location.href"].iter().any(|call| self.source.contains(call));
        let is_bare = self.text.len() <= LONGEST_NOTICE && self.page.links.is_empty() && !self.source.contains("<div");
        is_bare && loads_again && self.source.contains("cookie")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn walls_are_told_from_pages_that_mention_them() {
        let article = format!("<p>{}</p><p>Their page sets _cf_chl_opt.</p>", "How firewalls work. ".repeat(40));
        for (status, header, body, vendor) in [
            (202, "x-amzn-waf-action", "", Some("AWS WAF")),
            (403, "server", "<title>Just a moment...</title>", Some("Cloudflare")),
            (200, "server", "<script>window._cf_chl_opt={}</script>", Some("Cloudflare")),
            (403, "server", "<script src=//ct.captcha-delivery.com/c.js></script>", Some("DataDome")),
            (403, "server", "<h1>Access Denied</h1>Reference&#32;&#35;18.2d", Some("Akamai")),
            (403, "server", "<Error><Code>AccessDenied</Code></Error>", None),
            (200, "cf-ray", "<script src=/cdn-cgi/challenge-platform/x.js></script>captcha", None),
            (200, "x-datadome", "Just a moment while we load your cart", None),
            (200, "server", &article, None),
            (200, "server", "<script>t={captcha:'Verify you are human'}</script>", None),
        ] {
            assert_eq!(bot_challenge(status, &[(header, "challenge")].into_iter().collect(), body), vendor, "{body}");
        }
    }

    #[test]
    fn a_page_that_stands_in_is_known_by_its_form() {
        let wall = Some(StandIn::Challenge(UNNAMED));
        for (body, kind) in [
            ("<form method=post><div class=g-recaptcha></div><input type=submit></form>", wall),
            ("<form action=/check-captcha><input name=letters><button>Weiter</button></form>", wall),
            ("<h1>Fehler</h1><p>Bitte wenden Sie sich an uns. Incident ID: 77", wall),
            ("<script>document.cookie = solve(); location.reload()</script>", wall),
            ("<title>Kiln</title><h1>Down for maintenance</h1>", Some(StandIn::Maintenance)),
            ("<h1>Kiln</h1><form><input type=password></form>", Some(StandIn::Closed)),
            ("<form><input name=email><textarea></textarea><div class=g-recaptcha></div></form>", None),
            ("<form><input name=user><input type=password></form>", None),
            ("<div id=app></div><script>if (!document.cookie) location.href = '/en'</script>", None),
            ("<h1>Kiln maintenance by the hour</h1>", None),
            ("<h1>Teapots coming soon</h1><p>Mugs are $12.", None),
        ] {
            assert_eq!(StandIn::of(200, &Headers::default(), body), kind, "{body}");
        }
    }
}
