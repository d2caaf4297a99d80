//! `bhv_free_tier_transaction`: does an advertised free allowance deliver?

use serde_json::Value;

use super::{CLOSED, cite, closed};
use crate::checks::{Check, Citation, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::document::{Content, Reading};
use crate::facts::prose::allowance::{Allowance, Call};
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::challenge::{Challenge, from_base64};
use crate::formats::decode;
use crate::formats::excerpt;
use crate::formats::zero::{Unsigned, ZeroOffer};
use crate::record::{Cut, Event, Exchange, Job, Response};

/// Its job is the recorded transaction, or `None` if that was never run.
pub const FREE_TIER: Check<fn(&FreeTier, Option<&Job>) -> Outcome> = Check {
    id: "bhv_free_tier_transaction",
    why: "An agent tries before it buys. The documented free call is made once, and a challenge for exactly \
        zero is signed with a key made for the attempt. A fifth of the points for advertising the allowance, \
        two fifths once a challenge comes, four once the authorization is accepted, and all for real \
        content.",
    findings: &[
        &DELIVERED,
        &EMPTY,
        &REJECTED,
        &NOT_ZERO,
        &REFUSED,
        &NOT_ADVERTISED,
        &NO_CALL,
        &OTHER_SCHEME,
        &NO_REPLY,
        &NOT_TRIED,
        &CLOSED,
    ],
    judge,
};

static DELIVERED: Finding =
    Finding { slug: "free-tier-delivered", meaning: "The free call returned content.", fix: "" };

static EMPTY: Finding = Finding {
    slug: "free-tier-no-content",
    meaning: "The authorization was accepted, but no real content came back.",
    fix: "Return the same result for a free call as for a paid one.",
};

static REJECTED: Finding = Finding {
    slug: "free-tier-authorization-rejected",
    meaning: "The zero-value authorization was rejected.",
    fix: "Accept a valid zero-value EIP-3009 authorization from a new, unfunded address.",
};

static NOT_ZERO: Finding = Finding {
    slug: "free-tier-not-zero-cost",
    meaning: "The free call was challenged for something other than zero, and nothing was signed.",
    fix: "Offer an amount of exactly `\"0\"` to a new caller who opts in.",
};

static REFUSED: Finding = Finding {
    slug: "free-tier-refused",
    meaning: "The free call got neither content nor a challenge.",
    fix: "Make the documented call work as written, with no account or key.",
};

static NOT_ADVERTISED: Finding = Finding {
    slug: "free-tier-not-advertised",
    meaning: "The docs advertise no allowance that an agent can call. This is no defect.",
    fix: "",
};

static NO_CALL: Finding = Finding {
    slug: "free-tier-call-unclear",
    meaning: "An allowance is advertised, but the call cannot be worked out.",
    fix: "Beside the allowance in llms.txt, name the operation, the opt-in and an example body.",
};

static OTHER_SCHEME: Finding = Finding {
    slug: "free-tier-scheme-not-signed",
    meaning: "The only zero offer uses a scheme that is never signed.",
    fix: "Also offer zero under the x402 `exact` scheme with EIP-3009.",
};

static NO_REPLY: Finding = Finding {
    slug: "free-tier-no-reply",
    meaning: "No reply arrived, and the call is never repeated.",
    fix: "Make sure that the operation answers within 15 seconds.",
};

static NOT_TRIED: Finding =
    Finding { slug: "free-tier-not-tried", meaning: "An allowance is advertised, but the call was not made.", fix: "" };

/// What the probes show of a free tier: all that the check needs of the site's pages.
pub enum FreeTier {
    /// There is nothing to try, and so the outcome is already known.
    Settled(Outcome),
    Advertised {
        source: Citation,
        call: Result<Call, &'static str>,
    },
}

impl FreeTier {
    pub fn of(crawl: &Crawl) -> Self {
        if !crawl.is_open() {
            return Self::Settled(closed(crawl));
        }
        let Some(Allowance { source, quote, call }) = Allowance::find(crawl) else {
            let why = "The site's docs advertise no free allowance that an agent can call.";
            return Self::Settled(NOT_ADVERTISED.not_applicable(why));
        };
        // An exchange's number would point into the probes' job, and not into this check's own.
        Self::Advertised { source: Citation { exchange: None, ..cite(source).quoting(quote) }, call }
    }

    /// The call that would use the allowance, if the docs advertise one and say how.
    pub fn call(&self) -> Option<&Call> {
        if let Self::Advertised { call, .. } = self { call.as_ref().ok() } else { None }
    }
}

fn judge(tier: &FreeTier, job: Option<&Job>) -> Outcome {
    let (source, call) = match tier {
        FreeTier::Settled(outcome) => return outcome.clone(),
        FreeTier::Advertised { source, call } => (source, call),
    };
    let began = job.filter(|job| job.events.iter().any(|event| matches!(event, Event::Intent { .. })));
    let mut outcome = match (call, began) {
        (Err(reason), _) => NO_CALL.cant_test(format!("An allowance is advertised, but {reason}.")),
        (Ok(_), None) => NOT_TRIED.cant_test("An allowance is advertised, but this run did not transact."),
        (Ok(call), Some(job)) => {
            let rungs = job.exchanges().enumerate().map(|(index, exchange)| rung(index, exchange));
            climb(call, &job.exchanges().collect::<Vec<_>>()).citing(rungs)
        }
    };
    outcome.evidence.sources.insert(0, source.clone());
    outcome
}

fn rung(index: usize, exchange: &Exchange) -> Citation {
    let said = exchange.response().map(|response| {
        Challenge::read(response)
            .and_then(|challenge| challenge.readable_offer())
            .unwrap_or_else(|| excerpt(&decode(response)))
    });
    Citation { quote: said.filter(|said| !said.is_empty()), ..Citation::exchange(index, exchange) }
}

/// The site's own reply, unless it never came or a gateway answered in its place.
fn reply<'a>(exchange: Option<&&'a Exchange>) -> Option<(&'a Exchange, &'a Response)> {
    let arrived =
        |response: &&Response| response.is_from_site() && !matches!(response.cut, Some(Cut::Timeout | Cut::Broken));
    exchange.and_then(|exchange| Some((*exchange, exchange.response().filter(arrived)?)))
}

fn climb(call: &Call, exchanges: &[&Exchange]) -> Outcome {
    let Some((first, response)) = reply(exchanges.first()) else {
        return NO_REPLY.cant_test("No reply to the free call was recorded.");
    };
    if has_content(first, response) {
        return DELIVERED.full("The documented free call returned content with no challenge.");
    }
    match Challenge::read(response).map_or(Err(Unsigned::NoOffer), |challenge| ZeroOffer::pick(&challenge)) {
        Err(Unsigned::NoOffer | Unsigned::NotZero(_)) if call.is_guess => {
            return NO_CALL
                .cant_test("The docs do not say how to claim the allowance, and an ordinary call did not get it.");
        }
        Err(Unsigned::NoOffer) => return REFUSED.share(0.2, "The free call got neither content nor an offer."),
        Err(Unsigned::NotZero(why)) => return NOT_ZERO.share(0.4, format!("The challenge was not signed: {why}.")),
        Err(Unsigned::OtherScheme(kind)) => {
            return OTHER_SCHEME.cant_test(format!("The zero offer uses {kind}, which is never signed."));
        }
        Ok(_) => {}
    }
    match reply(exchanges.get(1)) {
        None => NO_REPLY.cant_test("The challenge was for zero, but no reply to the authorization was recorded."),
        Some((signed, response)) => match receipt(response) {
            _ if has_content(signed, response) => {
                DELIVERED.full("A zero-value authorization was accepted, and content came back.")
            }
            settled if settled.unwrap_or((200..300).contains(&response.status)) => {
                EMPTY.share(0.8, "A zero-value authorization was accepted, but no real content came back.")
            }
            _ => REJECTED.share(0.4, "The challenge was for zero, but the authorization was not accepted."),
        },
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
    (200..300).contains(&response.status) && reading.wall.is_none() && is_real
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
