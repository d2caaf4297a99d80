//! The calls that a site documents, wherever it does so.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::facts::address;
use crate::facts::prose::find_price;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::text::Text;
use crate::formats::hosts::{resolve, same_site, subdomain};
use crate::formats::pattern;
use crate::record::{Method, Request};

/// The most operations that are read from one document.
pub const MOST_OPERATIONS: usize = 2000;

static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?-u:\b)(GET|POST|PUT|PATCH|DELETE)[ \n`*|]{1,5}(?:requests? )?(?:to )?["'`]?(https?://|/)|(https?://|`/))[!#-&*+\--;=?-Z_a-{}~]*"#,
    )
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{[^/{}]*\}|/:[A-Za-z_]+"));

#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    /// `None` when only an address was given.
    pub method: Option<Method>,
    pub url: Url,
    /// The path as the document wrote it, by which two documents' accounts of one call are matched.
    pub path: String,
    pub cost: Cost,
    /// A body that the documentation gives or implies.
    pub example: Option<Value>,
    /// Each body field that takes one of a list of values.
    pub choices: Vec<(String, Vec<String>)>,
    /// Where the document's text speaks of it.
    pub at: Range<usize>,
}

/// What the documentation says that a call costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// It is said to be paid per call.
    Paid,
    /// It stands in a passage about paying per call.
    Implied,
    Unstated,
    /// It is said to be free, so calling it may use up an allowance.
    Free,
    /// It changes an account, an order or a subscription, and is never called.
    Account,
}

impl Operation {
    pub fn new(method: Option<Method>, url: Url, path: &str, cost: Cost) -> Self {
        let folded = route_words(&url);
        let cost = if WORDS.account_route.occur_in(&folded) && method != Some(Method::Get)
            || address::action(&url).is_some()
        {
            Cost::Account
        } else if opts_in(&url) {
            Cost::Free
        } else {
            cost
        };
        let path = path.split('?').next().unwrap_or(path).to_owned();
        Self { method, url, path, cost, example: None, choices: Vec::new(), at: 0..0 }
    }

    /// The call as a request that asks for JSON, since some paywalls show browsers a page.
    pub fn request(&self, method: Method, body: &str) -> Request {
        match method {
            Method::Post => Request::post_json(self.url.clone(), body).header("accept", "application/json"),
            _ => get_json(&self.url),
        }
    }
}

/// The words of a path, folded, without those that only look like an account's: `/placeOrder` has "order".
fn route_words(url: &Url) -> String {
    let mut words = address::words(url.path());
    for product in WORDS.not_account_route.find_all(&words).collect::<Vec<_>>() {
        words.replace_range(product.clone(), &" ".repeat(product.len()));
    }
    words
}

pub fn get_json(url: &Url) -> Request {
    Request::get(url.clone()).header("accept", "application/json")
}

/// Whether an address itself asks for the free allowance, as `/v1/free/tiles` or `?tier=free` does.
pub fn opts_in(url: &Url) -> bool {
    url.path().split('/').any(|segment| WORDS.opt_in.include(&fold(segment)))
        || url.query_pairs().any(|(name, value)| is_opt_in(&name, &value))
}

/// Whether a header, parameter or field asks for the free allowance.
pub fn is_opt_in(name: &str, value: &str) -> bool {
    WORDS.opt_in.occur_in(&fold(name)) || value.len() <= 16 && !value.contains(' ') && WORDS.opt_in.begin(&fold(value))
}

/// Whether an address looks like a call and not like a page or a file.
pub fn is_api_like(url: &Url) -> bool {
    let segments: Vec<&str> = url.path().split('/').filter(|segment| !segment.is_empty()).collect();
    let Some((last, earlier)) = segments.split_last() else { return false };
    let versioned =
        |segment: &&str| *segment == "api" || segment.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
    !last.contains('.') && (earlier.iter().any(versioned) || subdomain(url) == "api")
}

/// An address with a stand-in for each `{parameter}`.
pub fn fill(template: &str) -> String {
    PLACEHOLDER
        .replace_all(template, |found: &regex::Captures| if found[0].starts_with('/') { "/1" } else { "1" })
        .into_owned()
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
        let (sentence, near) = (text.sentence(&found.range()), text.widen(&found.range(), 60, 0));
        let lead_in = sentence.start.max(near.start)..found.start();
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
        let (sentence, line) = (text.sentence(&at), text.line(&at));
        let sends_data =
            ["curl", " -d "].iter().all(|mark| source[line.clone()].replace("--data", "-d ").contains(mark));
        let method = match mention.get(1) {
            Some(verb) => Some(verb.as_str().parse().ok().filter(|method| *method != Method::Delete)?),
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
            Cost::Account
        } else if says_free(&after) && !says_paid(text, after.clone())
            || says_free(&before) && !says_paid(text, sentence.clone())
        {
            Cost::Free
        } else if says_paid(text, sentence.start..after.end) || find_price(&source[after]).is_some() {
            Cost::Paid
        } else if says_paid(text, text.widen(&at, 400, 200)) {
            Cost::Implied
        } else {
            Cost::Unstated
        };
        let is_file = url.path() == "/" || url.path().contains('.');
        if method.is_none() && !is_api_like(&url) && (is_file || !matches!(cost, Cost::Paid | Cost::Free)) {
            return None;
        }
        let example =
            object_in(&source[at.end..text.widen(&at, 0, 800).end.min(next)]).filter(|_| method == Some(Method::Post));
        let path = if written.starts_with('/') { written } else { url.path() }.to_owned();
        Some(Operation { example, at, ..Operation::new(method, url, &path, cost) })
    };
    found.iter().enumerate().filter_map(read).collect()
}

/// The paid routes of an x402 listing.
pub fn listed(listing: &Value, base: &Url) -> Vec<Operation> {
    let entries =
        ["routes", "resources", "endpoints", "items"].into_iter().filter_map(|key| listing[key].as_array()).flatten();
    let read = |entry: &Value| {
        let written =
            entry.as_str().or_else(|| ["url", "resource", "path"].into_iter().find_map(|key| entry[key].as_str()))?;
        let (verb, written) = written.split_once(' ').map_or((None, written), |(verb, rest)| (Some(verb), rest));
        let input = &entry["extensions"]["bazaar"]["info"]["input"];
        let method = match verb.or(entry["method"].as_str()).or(input["method"].as_str()) {
            Some(verb) => Some(verb.parse().ok().filter(|method| matches!(method, Method::Get | Method::Post))?),
            None => None,
        };
        let url = resolve(base, &fill(written))?;
        let path = url.path().to_owned();
        Some(Operation { example: input.get("body").cloned(), ..Operation::new(method, url, &path, Cost::Paid) })
    };
    entries.take(MOST_OPERATIONS).filter_map(read).collect()
}
