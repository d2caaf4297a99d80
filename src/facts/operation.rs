//! The calls that a site documents, wherever it does so.

use std::ops::Range;

use serde_json::Value;
use url::Url;

use super::address;
use super::prose::fold;
use super::prose::lexicon::WORDS;
use crate::formats::hosts::{resolve, subdomain};
use crate::formats::openapi::fill;
use crate::record::{Method, Request};

/// The most operations that are read from one document.
pub const MOST_OPERATIONS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    /// `None` when only an address was given.
    pub method: Option<Method>,
    pub url: Url,
    /// The path as the document wrote it, by which two documents' accounts of one call are matched.
    pub path: String,
    pub cost: Charge,
    /// Whether the site itself says that it is behind a payment challenge. Nothing else allows a POST.
    pub is_declared: bool,
    /// A body that the documentation gives or implies.
    pub example: Option<Value>,
    /// Each body field that takes one of a list of values.
    pub choices: Vec<(String, Vec<String>)>,
    /// Where the document's text speaks of it.
    pub at: Range<usize>,
}

/// What the documentation says that a call costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Charge {
    /// It is said to be paid per call.
    Paid,
    /// It stands in a passage about paying per call.
    Implied,
    Unstated,
    /// It is said to be free, so calling it may use up an allowance.
    Free,
    /// It changes an account, an order or a subscription.
    Account,
}

impl Operation {
    pub fn new(method: Option<Method>, url: Url, path: &str, cost: Charge) -> Self {
        let folded = route_words(&url);
        let cost = if WORDS.account_route.occur_in(&folded) && method != Some(Method::Get)
            || address::action(&url).is_some()
        {
            Charge::Account
        } else if opts_in(&url) {
            Charge::Free
        } else {
            cost
        };
        let path = path.split('?').next().unwrap_or(path).to_owned();
        Self { method, url, path, cost, is_declared: false, example: None, choices: Vec::new(), at: 0..0 }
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

/// A GET that asks for JSON.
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
        Some(Operation {
            example: input.get("body").cloned(),
            is_declared: true,
            ..Operation::new(method, url, &path, Charge::Paid)
        })
    };
    entries.take(MOST_OPERATIONS).filter_map(read).collect()
}
