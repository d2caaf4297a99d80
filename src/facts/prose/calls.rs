//! The calls that prose gives, and what it says that they cost.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

use super::find_price;
use super::lexicon::WORDS;
use super::text::Text;
use crate::facts::operation::{Charge, MOST_OPERATIONS, Operation, is_api_like};
use crate::formats::hosts::{resolve, same_site};
use crate::formats::openapi::fill;
use crate::formats::pattern;
use crate::record::Method;

static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?-u:\b)(GET|POST|PUT|PATCH|DELETE)[ \n`*|]{1,5}(?:requests? )?(?:to )?["'`]?(https?://|/)|(https?://|`/))[!#-&*+\--;=?-Z_a-{}~]*"#,
    )
});
/// The status, and not a quantity or a sum.
static STATUS_402: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u:\b)(?:(?:http|status|an?|the|returns?|answers?|with|gets?) [`*]*402|402[`*]* (?:payment|challenge|response))(?-u:\b)",
    )
});

/// Whether a passage names x402, MPP or the status 402, other than to deny it or for a declined card or a quota.
pub fn names_challenge(text: &Text, range: Range<usize>) -> bool {
    let mut statuses = STATUS_402.find_iter(&text.folded()[range.clone()]);
    let is_paywall = |at: Range<usize>| text.affirms(&at) && !text.has(text.sentence(&at), &WORDS.not_paywall);
    [&WORDS.x402, &WORDS.mpp].iter().any(|name| text.claims_in(range.clone(), name).next().is_some())
        || statuses.any(|status| is_paywall(range.start + status.start()..range.start + status.end()))
}

/// Whether a passage says that something is paid per call.
pub fn says_paid(text: &Text, range: Range<usize>) -> bool {
    text.claims_in(range, &WORDS.paid_call).next().is_some()
}

/// The first JSON object in some text.
pub fn object_in(text: &str) -> Option<Value> {
    text.match_indices('{')
        .take(4)
        .find_map(|(at, _)| serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok())
}

/// The address through which prose says that calls are to be made.
pub fn gateway(text: &Text, page: &Url) -> Option<Url> {
    MENTION.find_iter(text.as_str()).take(MOST_OPERATIONS).find_map(|found| {
        let url = Url::parse(found.as_str().trim_end_matches(['.', ':', ';'])).ok()?;
        let is_base = url.path().split('/').all(|part| matches!(part, "" | "api" | "v1" | "v2" | "v3"));
        let lead_in = text.sentence(&found.range()).start.max(text.widen(&found.range(), 60, 0).start)..found.start();
        let is_link = text.as_str()[..found.start()].ends_with("](");
        (is_base && !is_link && same_site(&url, page) && text.claims_in(lead_in, &WORDS.routing).next().is_some())
            .then_some(url)
    })
}

/// The calls that prose mentions, such as "`POST /v1/tiles`". Bare paths are taken to be under `base`.
pub fn mentioned(text: &Text, base: &Url) -> Vec<Operation> {
    let source = text.as_str();
    let found: Vec<_> = MENTION.captures_iter(source).take(MOST_OPERATIONS).collect();
    let place = |index: usize| found.get(index).map(|mention| mention.get_match().range());
    let read = |(index, mention): (usize, &regex::Captures)| {
        let at = mention.get_match().range();
        let written = source[mention.get(2).or(mention.get(3))?.start()..at.end].trim_start_matches('`');
        let written = written.trim_end_matches(['.', ':', ';', '*', '!']);
        let prefix = base.path().trim_end_matches('/');
        let prefix = if written.starts_with('/') && !written.starts_with(prefix) { prefix } else { "" };
        let url =
            resolve(base, &format!("{prefix}{}", fill(written))).filter(|_| !source[at.end..].starts_with('<'))?;
        let sentence = text.sentence(&at);
        let line = text.line(&at);
        let sends_data =
            ["curl", " -d "].iter().all(|mark| source[line.clone()].replace("--data", "-d ").contains(mark));
        let method = match mention.get(1) {
            Some(verb) => {
                Some(verb.as_str().parse().ok().filter(|method| matches!(method, Method::Get | Method::Post))?)
            }
            None => sends_data.then_some(Method::Post),
        };
        let next = place(index + 1).map_or(source.len(), |next| next.start);
        let previous = index.checked_sub(1).and_then(place).map_or(0, |previous| previous.end);
        // What follows a call is about that call. What precedes it may be about the one before.
        let after = at.end..sentence.end.min(next);
        let before = if previous > sentence.start { at.start..at.start } else { sentence.start..at.start };
        let says_free = |range: &Range<usize>| text.claims_in(range.clone(), &WORDS.unpaid_call).next().is_some();
        // Only the words that directly follow say what the call does.
        let does = at.end..text.widen(&at, 0, 32).end.min(after.end);
        let acts_on_account = |action: Range<usize>| {
            !text.has(at.end..action.start, &WORDS.negation) && !source[at.end..action.start].contains([',', ';', '('])
        };
        let cost = if method == Some(Method::Post) && text.claims_in(does, &WORDS.account_action).any(acts_on_account) {
            Charge::Account
        } else if says_free(&after) && !says_paid(text, after.clone())
            || says_free(&before) && !says_paid(text, sentence.clone())
        {
            Charge::Free
        } else if says_paid(text, sentence.start..after.end) || find_price(&source[after]).is_some() {
            Charge::Paid
        } else if says_paid(text, text.widen(&at, 400, 200)) {
            Charge::Implied
        } else {
            Charge::Unstated
        };
        let is_file = url.path() == "/" || url.path().contains('.');
        if method.is_none() && !is_api_like(&url) && (is_file || !matches!(cost, Charge::Paid | Charge::Free)) {
            return None;
        }
        let example =
            object_in(&source[at.end..text.widen(&at, 0, 800).end.min(next)]).filter(|_| method == Some(Method::Post));
        let path = if written.starts_with('/') { written } else { url.path() }.to_owned();
        // Calls that are only listed together share what is said before the first and after the last.
        let gap = |index: usize| Some(place(index)?.end..place(index + 1)?.start);
        let is_joined = |index: &usize| gap(*index).is_some_and(|gap| joins(&text.folded()[gap]));
        let first = (0..index).rev().take(MOST_LISTED).take_while(is_joined).last().unwrap_or(index);
        let last = index + (index..).take(MOST_LISTED).take_while(is_joined).count();
        let opens_sentence = first == 0 || place(first - 1)?.end <= sentence.start;
        let lead_in = sentence.start..place(first)?.start;
        let follow_on = place(last)?.end..place(last + 1).map_or(sentence.end, |next| next.start.min(sentence.end));
        let declares = |range: Range<usize>| !range.is_empty() && names_challenge(text, range);
        let is_declared = opens_sentence && declares(lead_in) || declares(follow_on);
        Some(Operation { example, at, is_declared, ..Operation::new(method, url, &path, cost) })
    };
    found.iter().enumerate().filter_map(read).collect()
}

/// How many calls in a row are taken for one list.
const MOST_LISTED: usize = 8;

/// Whether the text between two calls only lists them.
fn joins(gap: &str) -> bool {
    gap.len() <= 12 && matches!(gap.trim_matches([' ', ',', '`', '*']), "" | "and" | "or")
}
