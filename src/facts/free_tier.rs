//! A free allowance that the docs advertise, and what came of using it.

use serde_json::Value;

use super::document::{Content, Reading};
use super::prose::allowance::{Allowance, Call};
use super::prose::fold;
use super::prose::lexicon::WORDS;
use super::site::closed;
use super::{Basis, Citation, Crawl, Fact};
use crate::facts::zero_offer::{Unsigned, ZeroOffer};
use crate::formats::challenge::{Challenge, from_base64};
use crate::formats::{decode, excerpt};
use crate::record::{Cut, Event, Exchange, Job, Response};

/// What the site's docs say of a free allowance that an agent can call.
#[derive(Clone, Debug, PartialEq)]
pub struct FreeTier {
    /// The call that would use it, or why that cannot be worked out.
    pub advertised: Fact<Result<Call, &'static str>>,
}

impl FreeTier {
    /// Reads the site's docs.
    pub fn of(crawl: &Crawl) -> Self {
        if !crawl.is_open() {
            return Self { advertised: Fact::Unknown(closed(crawl)) };
        }
        let Some(Allowance { source, quote, call, .. }) = Allowance::find(crawl) else {
            return Self { advertised: Fact::absent(Basis::Heuristic, []) };
        };
        // An exchange's number would point into the probes' job, and not into the free call's.
        let citation = Citation { exchange: None, ..source.cite().quoting(quote) };
        Self { advertised: Fact::by_rules(call, citation) }
    }

    /// The call that would use the allowance, if the docs advertise one and say how.
    pub fn call(&self) -> Option<&Call> {
        self.advertised.found()?.value.as_ref().ok()
    }
}

/// The recorded attempt to use an allowance.
#[derive(Clone, Debug, PartialEq)]
pub struct FreeCall {
    /// How far it got.
    pub result: FreeCallResult,
    /// Its exchanges.
    pub sources: Vec<Citation>,
}

/// How far a free call got.
#[derive(Clone, Debug, PartialEq)]
pub enum FreeCallResult {
    /// The call got no reply.
    NoReply,
    /// Content came back with no challenge.
    Served,
    /// Neither content nor an offer came back.
    Refused,
    /// The challenge was not for zero, for this reason.
    NotZero(String),
    /// The zero offer is of this kind, which is never signed.
    OtherScheme(String),
    /// The authorization got no reply.
    NoReplyToAuthorization,
    /// The authorization was not accepted.
    Rejected,
    /// The authorization was accepted, and no real content came back.
    Empty,
    /// The authorization was accepted, and content came back.
    Delivered,
}

impl FreeCall {
    /// Reads the free call's job, unless it sent nothing.
    pub fn of(job: &Job) -> Option<Self> {
        let began = job.events.iter().any(|event| matches!(event, Event::Intent { .. }));
        let sources = job.exchanges().enumerate().map(|(index, exchange)| cite(index, exchange));
        began.then(|| Self { result: result(job), sources: sources.collect() })
    }
}

fn cite(index: usize, exchange: &Exchange) -> Citation {
    let said = exchange.response().map(|response| {
        Challenge::read(response)
            .and_then(|challenge| challenge.readable_offer())
            .unwrap_or_else(|| excerpt(&decode(response)))
    });
    Citation { quote: said.filter(|said| !said.is_empty()), ..Citation::exchange(index, exchange) }
}

/// The site's own reply, unless it never came or a gateway answered in its place.
fn reply(exchange: &Exchange) -> Option<(&Exchange, &Response)> {
    let response = exchange.response()?;
    let arrived = response.is_from_site() && !matches!(response.cut, Some(Cut::Timeout | Cut::Broken));
    arrived.then_some((exchange, response))
}

fn result(job: &Job) -> FreeCallResult {
    let mut exchanges = job.exchanges();
    let Some((first, response)) = exchanges.next().and_then(reply) else { return FreeCallResult::NoReply };
    if has_content(first, response) {
        return FreeCallResult::Served;
    }
    match Challenge::read(response).map_or(Err(Unsigned::NoOffer), |challenge| ZeroOffer::pick(&challenge)) {
        Err(Unsigned::NoOffer) => return FreeCallResult::Refused,
        Err(Unsigned::NotZero(why)) => return FreeCallResult::NotZero(why),
        Err(Unsigned::OtherScheme(kind)) => return FreeCallResult::OtherScheme(kind),
        Ok(_) => {}
    }
    let Some((signed, response)) = exchanges.next().and_then(reply) else {
        return FreeCallResult::NoReplyToAuthorization;
    };
    if has_content(signed, response) {
        FreeCallResult::Delivered
    } else if receipt(response).unwrap_or((200..300).contains(&response.status)) {
        FreeCallResult::Empty
    } else {
        FreeCallResult::Rejected
    }
}

/// Whether a receipt says that the payment succeeded, if there is one.
fn receipt(response: &Response) -> Option<bool> {
    let header = response.headers.get("payment-response").or(response.headers.get("x-payment-response"))?;
    serde_json::from_str::<Value>(&from_base64(header)?).ok()?["success"].as_bool()
}

fn has_content(exchange: &Exchange, response: &Response) -> bool {
    let reading = Reading::of(exchange);
    let is_real = match &reading.content {
        Content::Json(value) => {
            let reports_failure = ["error", "errors"].iter().any(|key| has_substance(&value[key]))
                || value["success"] == false
                || value["ok"] == false
                || value["status"] == "error";
            !reports_failure && has_substance(value)
        }
        // A page in answer to a call for JSON is the site's catch-all, unless it has just been paid for.
        Content::Html(_) => {
            exchange.request.headers.get("x-payment").is_some()
                && !reading.text.as_str().is_empty()
                && !reading.says_not_found()
        }
        _ => !matches!(
            decode(response).trim().to_ascii_lowercase().as_str(),
            "" | "ok" | "null" | "true" | "\"\"" | "success" | "accepted"
        ),
    };
    (200..300).contains(&response.status) && reading.stand_in.is_none() && is_real
}

/// Whether JSON holds more than an acknowledgment.
fn has_substance(value: &Value) -> bool {
    let is_remark = |text: &str| text.len() <= 16 || text.len() <= 80 && WORDS.payment.occur_in(&fold(text));
    let acknowledges = |key: &str, value: &Value| {
        matches!(key, "ok" | "success" | "paid" | "settled" | "requestId" | "request_id")
            || matches!(key, "status" | "message") && value.as_str().is_some_and(is_remark)
    };
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(members) => members.iter().any(has_substance),
        Value::Object(fields) => fields.iter().any(|(key, value)| !acknowledges(key, value) && has_substance(value)),
        _ => true,
    }
}
