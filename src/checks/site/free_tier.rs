//! `bhv_free_tier_transaction`: does an advertised free allowance deliver?

use super::{CLOSED, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{FreeCall, FreeCallResult, FreeTier};

/// It is given the recorded call, or `None` if that was never made.
pub const FREE_TIER: Check<fn(&FreeTier, Option<&FreeCall>) -> Outcome> = Check {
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

pub static NOT_ADVERTISED: Finding = Finding {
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

fn judge(tier: &FreeTier, attempt: Option<&FreeCall>) -> Outcome {
    let not_advertised =
        || NOT_ADVERTISED.not_applicable("The site's docs advertise no free allowance that an agent can call.");
    let outcome = award(
        &tier.advertised,
        |call| match (call, attempt) {
            (Err(reason), _) => NO_CALL.cant_test(format!("An allowance is advertised, but {reason}.")),
            (Ok(_), None) => NOT_TRIED.cant_test("An allowance is advertised, but this run did not transact."),
            (Ok(call), Some(attempt)) => by_result(&attempt.result, call.is_guess, call.inquiry.is_some()),
        },
        not_advertised,
    );
    outcome.citing(attempt.into_iter().flat_map(|attempt| attempt.sources.clone()))
}

fn by_result(result: &FreeCallResult, is_guess: bool, is_inquiry: bool) -> Outcome {
    use FreeCallResult::*;
    match result {
        NoReply => NO_REPLY.cant_test("No reply to the free call was recorded."),
        Served if is_inquiry => NO_CALL.cant_test("The docs do not say which operation the allowance covers."),
        Served => DELIVERED.full("The documented free call returned content with no challenge."),
        Refused | NotZero(_) if is_guess => {
            NO_CALL.cant_test("The docs do not say how to claim the allowance, and an ordinary call did not get it.")
        }
        Refused => REFUSED.share(0.2, "The free call got neither content nor an offer."),
        NotZero(why) => NOT_ZERO.share(0.4, format!("The challenge was not signed: {why}.")),
        OtherScheme(kind) => OTHER_SCHEME.cant_test(format!("The zero offer uses {kind}, which is never signed.")),
        NoReplyToAuthorization => {
            NO_REPLY.cant_test("The challenge was for zero, but no reply to the authorization was recorded.")
        }
        Rejected => REJECTED.share(0.4, "The challenge was for zero, but the authorization was not accepted."),
        Empty => EMPTY.share(0.8, "A zero-value authorization was accepted, but no real content came back."),
        Delivered => DELIVERED.full("A zero-value authorization was accepted, and content came back."),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::checks::Credit;
    use crate::fake_site::*;
    use crate::record::*;

    #[test]
    fn each_step_earns_its_share() {
        let guide =
            "Pay with x402 at `POST /v1/fire`. Your first 5 firings are free. Send the `kiln-mode: free` header.";
        let crawl = shop("").on("/llms.txt", text(guide)).crawl();
        let request = Request::get(HOME.parse().unwrap());
        let pot = data(200, json!({"pot": "jug"}));
        let zero = paywall("0");
        let mut upto = offer("0");
        upto["scheme"] = json!("upto");
        for (answers, credit) in [
            (vec![], Credit::CantTest),
            (vec![failure(FailureKind::Timeout)], Credit::CantTest),
            (vec![data(402, json!({"x402Version": 2, "accepts": [offer("9"), upto]}))], Credit::CantTest),
            (vec![zero.clone()], Credit::CantTest),
            (vec![status(401)], Credit::Share(0.2)),
            (vec![page("")], Credit::Share(0.2)),
            (vec![paywall("1")], Credit::Share(0.4)),
            (vec![zero.clone(), paywall("9")], Credit::Share(0.4)),
            (vec![zero.clone(), data(200, json!({"ok": true, "data": []}))], Credit::Share(0.8)),
            (vec![zero.clone(), data(200, json!({"error": "the kiln is cold"}))], Credit::Share(0.8)),
            (
                vec![zero.clone(), data(200, json!({"message": "Thanks, your payment went through"}))],
                Credit::Share(0.8),
            ),
            (vec![zero.clone(), reply(200, "image/png", &b"\x89PNG\0"[..])], Credit::Share(1.0)),
            (vec![zero, pot.clone()], Credit::Share(1.0)),
            (vec![pot], Credit::Share(1.0)),
        ] {
            let exchanges = answers.into_iter().map(|answer| Event::Http(shop("").on("/", answer).exchange(&request)));
            let events = [Event::Intent { request: request.clone() }].into_iter().chain(exchanges).collect();
            let job = Job { key: JobKey::FreeTier, started_at: Default::default(), state: JobState::Done, events };
            let outcome = (FREE_TIER.judge)(&FreeTier::of(&crawl), FreeCall::of(&job).as_ref());
            assert!(FREE_TIER.findings.contains(&outcome.finding));
            assert_eq!(outcome.credit, credit, "{outcome:#?}");
        }
        assert_eq!((FREE_TIER.judge)(&FreeTier::of(&crawl), None).finding.slug, "free-tier-not-tried");
    }
}
