//! Challenge and block pages, told from ordinary pages that carry the same vendors' scripts.

use crate::formats::html::readable_text;
use crate::record::Headers;

/// Walls are small; a marker further in than this is part of some other page.
const SEARCHED: usize = 128 * 1024;
/// A successful answer with more text than this is a page, whatever it mentions.
const LONGEST_NOTICE: usize = 280;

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

/// These mark a wall when they are all that a page says.
const NOTICES: Marks = &[
    ("Cloudflare", &["enable javascript and cookies to continue"]),
    ("Vercel", &["vercel security checkpoint"]),
    ("Imperva", &["incapsula incident id"]),
    ("Imperva", &["pardon our interruption"]),
    ("F5", &["the requested url was rejected", "support id"]),
    ("a bot filter", &["checking your browser"]),
    ("a bot filter", &["verify you are human"]),
    ("a bot filter", &["verify you are a human"]),
    ("a bot filter", &["verify that you are human"]),
    ("a bot filter", &["verifying you are human"]),
];

/// These mark a wall only under a status that refuses.
const REFUSALS: Marks = &[
    ("HUMAN", &["px-captcha"]),
    ("Cloudflare", &["just a moment"]),
    ("Cloudflare", &["attention required"]),
    ("Cloudflare", &["you have been blocked", "cloudflare"]),
    ("Cloudflare", &["error code: 10"]),
    ("DataDome", &["captcha-delivery.com"]),
    ("Akamai", &["access denied", "reference #"]),
    ("Akamai", &["errors.edgesuite.net"]),
    ("Sucuri", &["sucuri website firewall"]),
    ("DDoS-Guard", &["ddos-guard"]),
    ("a bot filter", &["are you a robot"]),
    ("a bot filter", &["complete the captcha"]),
];

/// The vendor of a challenge or block page. `body` is the page's source or its visible text.
pub fn bot_challenge(status: u16, headers: &Headers, body: &str) -> Option<&'static str> {
    if let Some((_, vendor)) = HEADERS.iter().find(|(name, _)| headers.get(name).is_some()) {
        return Some(vendor);
    }
    let refused = matches!(status, 401 | 403 | 405 | 406 | 429 | 503);
    if refused && headers.get("x-dd-b").is_some() {
        return Some("DataDome");
    }
    if !refused && (!(200..300).contains(&status) || body.len() > SEARCHED) {
        return None;
    }
    let body = &body[..body.floor_char_boundary(SEARCHED)];
    let vendor_in = |table: Marks, text: &str| {
        table.iter().find(|(_, phrases)| phrases.iter().all(|phrase| text.contains(phrase))).map(|(vendor, _)| *vendor)
    };
    let (source, text) = (body.to_ascii_lowercase(), || readable_text(body).to_ascii_lowercase());
    if refused {
        // Some vendors write their notice in character references.
        let both = source + &text();
        return [REFUSALS, SCRIPTS, NOTICES].into_iter().find_map(|table| vendor_in(table, &both));
    }
    let script = vendor_in(SCRIPTS, &source);
    let text = script.or_else(|| vendor_in(NOTICES, &source)).map(|_| text())?;
    (script.filter(|_| vendor_in(SCRIPTS, &text).is_none()))
        .or_else(|| vendor_in(NOTICES, &text).filter(|_| text.len() <= LONGEST_NOTICE))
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
}
