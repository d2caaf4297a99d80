//! `x402_probe`: can an agent pay over HTTP?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{LiveOffer, PaymentSign, SiteFacts, UntriedCall};

pub const CHECK: SiteCheck = Check {
    id: "x402_probe",
    why: "A 402 with an offer lets an agent pay with no account and no checkout page. Full points for a live \
        402 with a readable x402 or MPP offer on the site's own hosts. Half for a 402 without one, for x402 \
        or MPP that is documented but could not be elicited, or for a valid UCP or ACP discovery file.",
    findings: &[&LIVE, &UNREADABLE, &COMMERCE, &DOCUMENTED, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static LIVE: Finding = Finding { slug: "x402-live", meaning: "An endpoint answered 402 with an offer.", fix: "" };

static UNREADABLE: Finding = Finding {
    slug: "402-without-offer",
    meaning: "An endpoint answered 402, but with no x402 or MPP offer.",
    fix: "Send the terms in a `PAYMENT-REQUIRED` header, with scheme, network, amount and payTo in each offer.",
};

static COMMERCE: Finding = Finding {
    slug: "commerce-protocol-only",
    meaning: "The site publishes a UCP or ACP profile, but no endpoint answered 402.",
    fix: "Put an x402 or MPP paywall on something that can be bought in one call.",
};

static DOCUMENTED: Finding = Finding {
    slug: "x402-documented-only",
    meaning: "The site says that it takes x402 or MPP, but no endpoint answered 402.",
    fix: "Name a paid operation in llms.txt or OpenAPI, and answer 402 before checking credentials or the \
        body.",
};

static MISSING: Finding = Finding {
    slug: "no-machine-payment",
    meaning: "No way for a program to pay was found.",
    fix: "Put an x402 or MPP paywall on an endpoint, and list it in llms.txt and /.well-known/x402.",
};

/// How many untried operations the evidence names.
const MOST_NAMED: usize = 3;

fn judge(facts: &SiteFacts) -> Outcome {
    let missing = || MISSING.zero("No endpoint answered 402, and no payment protocol is documented.");
    let mut outcome = award(&facts.live_offer, by_offer, || award(&facts.payment_sign, by_sign, missing));
    outcome.evidence.summary.extend(facts.untried_calls.iter().take(MOST_NAMED).map(explain));
    if facts.untried_calls.len() > MOST_NAMED {
        outcome.evidence.summary += &format!(" {} more were left untried.", facts.untried_calls.len() - MOST_NAMED);
    }
    outcome
}

fn by_offer(offer: &LiveOffer) -> Outcome {
    let caveat =
        if offer.is_test_only { " Every offer is on a test network, so nothing real can be paid yet." } else { "" };
    LIVE.full(format!("An endpoint asks for payment in terms that an agent can meet.{caveat}"))
}

fn explain(UntriedCall { call, got_empty_body, restriction }: &UntriedCall) -> String {
    let extent = if *got_empty_body { "was sent only `{}`" } else { "was left untried" };
    match restriction {
        Some(reason) => format!(" {call} {extent}, because {reason}."),
        None => format!(" {call} {extent}, because the probes stop at a challenge, a success or their limit."),
    }
}

fn by_sign(sign: &PaymentSign) -> Outcome {
    match sign {
        PaymentSign::BareChallenge => UNREADABLE.share(0.5, "An endpoint answered 402 with no readable offer."),
        PaymentSign::CommerceProfile => {
            COMMERCE.share(0.5, "The site has a commerce profile for agents, but no live 402.")
        }
        PaymentSign::Declared | PaymentSign::Mentioned => {
            DOCUMENTED.share(0.5, "Machine payment is documented, but no call elicited it.")
        }
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::fake_site::*;
    use crate::record::FailureKind;

    fn selling(answer: Answer) -> Shop {
        shop("").on("/llms.txt", text("Pay with x402 at `POST /glaze`.")).on("POST /glaze", answer)
    }

    #[test]
    fn an_offer_must_be_readable() {
        let request = BASE64_URL_SAFE_NO_PAD.encode(r#"{"amount":"7","currency":"???>>>"}"#);
        let mpp = |id: &str| {
            let header = format!(
                r#"Bearer realm="a", Payment id="{id}", realm="k", description="a, b", method="evm", intent="charge", request="{request}""#
            );
            with(status(402), "www-authenticate", &header)
        };
        selling(mpp("1")).finds(CHECK.id, "x402-live");
        selling(mpp("à 1 £")).finds(CHECK.id, "x402-live");
        selling(with(paywall("5"), "payment-required", "not base64")).finds(CHECK.id, "x402-live");
        let l402 = with(status(402), "www-authenticate", r#"L402 token="a", invoice="b""#);
        for answer in [mpp(""), l402, paywall("lots"), data(402, json!({"x402Version": 2, "accepts": []}))] {
            selling(answer.clone()).finds(CHECK.id, "402-without-offer");
            selling(answer).finds("self_serve_payg", "no-way-in-found");
        }
        selling(status(404)).finds(CHECK.id, "x402-documented-only");
    }

    #[test]
    fn a_paid_call_is_found_however_it_is_documented() {
        let swagger = json!({"swagger": "2.0", "host": "api.kiln.example", "basePath": "/v2", "paths": {"/pots/{id}": {"get": {
        "parameters": [{"in": "path", "name": "id", "example": "jug"}], "responses": {"402": {}}}}}});
        let servers = json!({"openapi": "3.1.0", "paths": {"/glaze": {"post": {"responses": {"402": {}}}}},
        "servers": [{"url": "/v1"}, {"url": "https://other.example"}, {"url": "https://pay.kiln.example/v2/"}]});
        let table = "<h2>Paid endpoints</h2><table><tr><td>POST<td><code>/glaze</code><td>x402</table>";
        let gateway = "Calls are paid with x402. Send the paths of https://api.kiln.example/openapi.json through https://pay.kiln.example instead.";
        for site in [
            shop("").on("/swagger.json", data(200, swagger)).on("https://api.kiln.example/v2/pots/jug", paywall("5")),
            shop("")
                .on("/.well-known/x402", data(200, json!({"resources": [format!("{HOME}glaze")]})))
                .on("POST /glaze", paywall("5")),
            shop("").on("/docs", page(table)).on("POST /glaze", paywall("5")),
            shop("<a href=/api/v1/heat>Try it</a>").on("/api/v1/heat", paywall("5")),
            shop("").on("/", paywall("5")),
            shop("").on("/", with(page("Pay by x402."), "link", "</vault>; rel=payment")).on("/vault", paywall("5")),
            (shop("Pay by x402.").on("/vault", paywall("5"))).on(
                "/sitemap.xml",
                reply(200, "text/xml", format!("<urlset><url><loc>{HOME}vault</loc></url></urlset>")),
            ),
            (shop("").on("/openapi.json", spec(json!({"/api/orders": {"post": {"responses": {"402": {}}}}}))))
                .on("POST /api/orders", paywall("5")),
            shop("").on("/openapi.json", data(200, servers)).on("POST https://pay.kiln.example/v2/glaze", paywall("5")),
            (shop("").on("/docs", titled("Swagger UI", "<script>SwaggerUIBundle({ url: '/s/7' })</script>")))
                .on("/s/7", spec(json!({"/glaze": {"post": {"responses": {"402": {}}}}})))
                .on("POST /glaze", paywall("5")),
            (shop("").on("/", moved("https://www.kiln.example/")).on("https://www.kiln.example/", page("")))
                .on("/.well-known/x402", data(200, json!({"resources": ["/glaze"]})))
                .on("/glaze", paywall("5")),
            (shop("")
                .on("/llms.txt", text(gateway))
                .on("https://pay.kiln.example/manifest.json", data(200, json!({"paymentProtocols": ["x402"]})))
                .on("https://api.kiln.example/openapi.json", spec(json!({"/fire": {"post": {}}}))))
            .on("POST https://pay.kiln.example/fire", paywall("5")),
        ] {
            site.finds(CHECK.id, "x402-live");
        }
    }

    #[test]
    fn denials_other_meanings_and_other_sites_earn_nothing() {
        let away = shop("<a href=/v1/heat>Heat</a>").on("/v1/heat", moved("https://other.example/h"));
        for site in [
            shop("We do not support x402 or MPP payments."),
            shop("Our MPP database is fast."),
            away.on("https://other.example/h", paywall("5")),
            shop("").on("/.well-known/ucp", data(200, json!({"version": "1", "services": {}}))),
        ] {
            site.finds(CHECK.id, "no-machine-payment");
        }
        let acp = json!({"protocol": {"name": "acp", "version": "2026-04-17"}, "api_base_url": HOME});
        shop("").on("/.well-known/acp.json", data(200, acp)).finds(CHECK.id, "commerce-protocol-only");
    }

    #[test]
    fn the_evidence_says_what_was_left_untried_and_why() {
        let guide = "`POST /v1/fire` costs $0.02 per call.\n\nOrder by x402 at `POST /v1/orders`.";
        let site = shop("").on("/llms.txt", text(guide)).on("POST /v1/orders", status(400));
        let summary = judge(&site.facts()).evidence.summary;
        assert!(summary.contains("POST /v1/orders was sent only `{}`, because it is an order"), "{summary}");
        assert!(summary.contains("POST /v1/fire was left untried, because the site does not declare"), "{summary}");
    }

    #[test]
    fn the_evidence_says_when_no_real_money_can_be_paid() {
        let summary = |networks: &[&str]| {
            let on = |network| json!({"scheme": "exact", "network": network, "amount": "5", "payTo": "0xb2"});
            let terms = json!({"x402Version": 2, "accepts": networks.iter().map(on).collect::<Vec<_>>()});
            judge(&selling(data(402, terms)).facts()).evidence.summary
        };
        assert!(summary(&["eip155:84532", "solana-devnet"]).contains("test network"));
        assert!(!summary(&["base-sepolia", "base"]).contains("test network"));
    }

    #[test]
    fn a_paid_endpoint_that_fails_is_unknown() {
        for answer in [status(503), status(429), failure(FailureKind::Reset)] {
            selling(answer.clone()).finds(CHECK.id, "no-clear-answer");
            selling(answer).finds("self_serve_payg", "no-clear-answer");
        }
    }
}
