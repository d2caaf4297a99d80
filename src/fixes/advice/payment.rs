//! Jobs that let a program pay: UCP for a retail shop, and x402 or MPP for anything that is sold by the call.

use serde_json::json;

use super::json_example;
use crate::facts::PaymentSign;
use crate::facts::profile::{DocumentedCall, Platform, SiteKind};
use crate::fixes::Situation;
use crate::fixes::remedy::{Link, Remedy};
use crate::score::CheckResult;

/// The checks that only the advice in this file may answer. Their findings' own sentences could ask for what a site
/// already has, or ask a retail shop for a paywall.
pub const CHECKS: [&str; 3] = ["x402_probe", "self_serve_payg", "bhv_machine_payable"];

const X402: Link = ("x402 for sellers", "https://docs.x402.org/getting-started/quickstart-for-sellers");
const MPP: Link = ("MPP", "https://github.com/tempoxyz/mpp-specs");
const UCP: Link = ("The Universal Commerce Protocol", "https://ucp.dev/specification/overview");
const MCP: Link = ("The Model Context Protocol", "https://modelcontextprotocol.io/specification");

/// What a commerce profile earns of `x402_probe` and of `self_serve_payg`.
const COMMERCE_SHARE: f64 = 0.5;

/// The site has no way for a program to pay, or has one that does not work.
pub fn take_payment(situation: &Situation<'_>) -> Option<Remedy> {
    let self_serve = situation.defect("self_serve_payg");
    let probe = situation.defect("x402_probe");
    if probe.is_none() && situation.check("x402_probe").is_some() {
        // Payment works, is unknown, or is not wanted. All that can be asked for is a way in for people.
        return self_serve.filter(|check| check.points == 0.0).map(sell_without_sales);
    }
    let lead = probe.or(self_serve)?;
    // A site with no sign of a way in was not tested on it, and will be once a program can pay.
    let self_serve =
        self_serve.or(situation.check("self_serve_payg").filter(|check| check.finding == "no-way-in-found"));
    let checks = probe.into_iter().chain(self_serve);
    let remedy = match (lead.finding.as_str(), situation.profile.kind) {
        ("commerce-protocol-only", SiteKind::Retail | SiteKind::Unknown) => return None,
        ("402-without-offer", _) => add_offer(lead).completing(checks),
        ("x402-documented-only", _) => answer_with_402(situation, lead).completing(checks),
        (_, SiteKind::Retail) => publish_ucp(situation).raising(checks, COMMERCE_SHARE),
        _ => charge_per_call(situation, lead).completing(checks),
    };
    (!remedy.targets.is_empty()).then(|| remedy.completing(situation.defect("bhv_machine_payable")))
}

fn sell_without_sales(check: &CheckResult) -> Remedy {
    Remedy::new("Sell one thing with no sales call", &check.evidence.summary)
        .raising([check], 0.5)
        .step("Choose a plan or product with a fixed price, and let customers sign up or check out for it themselves.")
        .step("Link to that from the homepage and from the pricing page.")
        .example("html", "<a href=\"/signup\">Sign up</a>")
}

fn publish_ucp(situation: &Situation<'_>) -> Remedy {
    let first = match situation.profile.platform {
        Some(Platform::Shopify) => {
            "Shopify serves this profile for its stores. Open `/.well-known/ucp` on your myshopify.com address, and \
             if it is there, pass the same path through on this domain. If it is not, ask Shopify's support."
        }
        Some(Platform::WooCommerce) => {
            "Add a UCP extension to WooCommerce, or build UCP's checkout calls on the Store API at \
             `/wp-json/wc/store/v1`."
        }
        Some(platform) if platform.is_hosted() => {
            "Turn on agent checkout (UCP or ACP) in your platform or payment provider, or add an app that offers it."
        }
        _ => {
            "Offer UCP's checkout calls on top of your cart, or turn them on at your platform or payment provider. \
             Customers go on paying by card."
        }
    };
    let version = "2026-04-08";
    let profile = json!({"ucp": {
        "version": version,
        "services": {"dev.ucp.shopping": [
            {"version": version, "transport": "rest", "endpoint": situation.address("/YOUR_UCP_ENDPOINT")},
        ]},
        "capabilities": {"dev.ucp.shopping.checkout": [{"version": version}]},
        "payment_handlers": {"YOUR_PAYMENT_HANDLER": [{"id": "YOUR_HANDLER_ID", "version": version}]},
    }});
    let problem = "The shop sells through pages that are made for people, and no checkout for agents was found.";
    Remedy::new("Let agents check out with UCP", problem)
        .step(first)
        .step("Serve the profile that names those calls at `/.well-known/ucp`. Publish it only once they work.")
        .step("Mention it in llms.txt, so that agents which read pages find it too.")
        .example("json", json_example(&profile))
        .see(UCP)
}

fn charge_per_call(situation: &Situation<'_>, lead: &CheckResult) -> Remedy {
    let profile = situation.profile;
    let choice = match &profile.call {
        Some(call) => format!("Choose a call to sell singly, such as `{call}`, and set its price."),
        None => "Choose one thing that can be delivered in answer to an HTTP call, and set its price.".to_owned(),
    };
    let middleware = match profile.platform {
        Some(Platform::NextJs) => "Wrap its route handler in `withX402` from `@x402/next`, or use MPP.",
        Some(platform) if platform.is_hosted() => {
            "Your platform runs no server code, so serve the call from a subdomain, behind x402 or MPP middleware."
        }
        _ => "Put x402 or MPP middleware in front of it, so that a call with no key gets a 402 with the price.",
    };
    let for_goods =
        "If you sell goods through a cart, publish a UCP profile instead, which earns half of these points.";
    let remedy = Remedy::new("Let agents pay per call with x402 or MPP", &lead.evidence.summary)
        .noting(situation.defect("self_serve_payg").filter(|check| *check != lead).map(way_in))
        .step(choice)
        .step(middleware)
        .step(declaration(situation))
        .example("js", middleware_example(profile.call.as_ref()))
        .see(X402)
        .see(MPP);
    if profile.kind == SiteKind::Unknown { remedy.step(for_goods).see(UCP) } else { remedy }
}

fn way_in(self_serve: &CheckResult) -> &'static str {
    if self_serve.points > 0.0 { "A buyer needs an account or a checkout page." } else { "A buyer must talk to sales." }
}

fn answer_with_402(situation: &Situation<'_>, lead: &CheckResult) -> Remedy {
    let call = situation.profile.call.as_ref();
    let answered = call.and_then(|call| Some((call, call.status.filter(|_| call.is_paid)?)));
    let problem = match answered {
        Some((call, status)) => format!("`{call}` is documented as paid but answers {status}."),
        None => lead.evidence.summary.clone(),
    };
    let sign = situation.facts.and_then(|facts| facts.payment_sign.found());
    let is_declared =
        sign.is_some_and(|sign| sign.value == PaymentSign::Declared) || call.is_some_and(|call| call.is_paid);
    let step = match answered {
        Some((_, 404 | 405 | 410)) => {
            "Deploy that route, or correct its address and method in your documentation.".into()
        }
        Some((_, 200..300)) => "The call was served with no payment. Put the payment middleware in front of it.".into(),
        Some(_) => "Run the payment middleware first, before the key and the body are checked.".into(),
        None if is_declared => {
            "Have at least one paid call give its price before it checks a key, a body or a free allowance.".into()
        }
        None => declaration(situation),
    };
    // Payment may well work on a call that was not tried.
    let title = if answered.is_some() {
        "Make the paid call answer 402 with its price"
    } else {
        "Let an agent ask for a paid call's price"
    };
    Remedy::new(title, problem)
        .step(step)
        .step("Call it with no key and an empty JSON body. The answer should be a 402 with at least one offer.")
        .example("js", middleware_example(call))
        .see(X402)
        .see(MPP)
}

fn add_offer(lead: &CheckResult) -> Remedy {
    let terms = json!({"x402Version": 2, "accepts": [{
        "scheme": "exact",
        "network": "eip155:8453",
        "amount": "YOUR_PRICE_IN_ATOMIC_UNITS",
        "asset": "YOUR_TOKEN_ADDRESS",
        "payTo": "YOUR_WALLET_ADDRESS",
        "maxTimeoutSeconds": 60,
    }]});
    let problem = match lead.evidence.sources.first() {
        Some(call) => format!("`{}` answers 402, but with no terms that an agent can pay.", call.source),
        None => lead.evidence.summary.clone(),
    };
    Remedy::new("Put an offer in your 402 answer", problem)
        .step(
            "Send the terms as base64 JSON in a `PAYMENT-REQUIRED` header, or as an MPP `WWW-Authenticate` challenge.",
        )
        .step("When the call is repeated with a payment, verify it and serve the result.")
        .example("json", json_example(&terms))
        .see(X402)
        .see(MPP)
}

/// The step that tells agents, and the probes, which call is paid.
fn declaration(situation: &Situation<'_>) -> String {
    match &situation.profile.openapi {
        Some(openapi) => format!("Give the paid operation a `402` response in {openapi}."),
        None => {
            "List its address in `/.well-known/x402`, and say in llms.txt that the call is paid by x402.".to_owned()
        }
    }
}

fn middleware_example(call: Option<&DocumentedCall>) -> String {
    let route = json!(call.map_or("POST /YOUR_PATH".to_owned(), DocumentedCall::to_string));
    format!(
        r#"// Express, with @x402/express, @x402/core and @x402/evm.
const facilitator = new HTTPFacilitatorClient({{ url: "YOUR_FACILITATOR_URL" }});
const server = new x402ResourceServer(facilitator).register("eip155:8453", new ExactEvmScheme());
const accepts = {{ scheme: "exact", price: "$YOUR_PRICE", network: "eip155:8453", payTo: "YOUR_WALLET_ADDRESS" }};
app.use(paymentMiddleware({{ {route}: {{ accepts }} }}, server));"#
    )
}

/// A program can pay here, but shoppers did not find out how.
pub fn point_to_payment(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("bhv_machine_payable")?;
    let probe = situation.check("x402_probe");
    let title = "Show agents the way to pay that you already have";
    let place = "Say so on the homepage, beside each price and in llms.txt";
    let remedy = match probe.map(|probe| probe.finding.as_str()) {
        Some("x402-live") => {
            let call = probe?.evidence.sources.first().map_or("YOUR_PAID_CALL", |citation| &citation.source);
            Remedy::new(title, format!("`{call}` already takes payment, but not every shopper found it."))
                .step(format!("{place}, with the call, its price and an example body."))
                .example(
                    "markdown",
                    format!("## How to buy\n\nSend `{call}`, and pay its 402 challenge. No account is needed."),
                )
                .see(X402)
        }
        Some("commerce-protocol-only") => {
            Remedy::new(title, "The site has a checkout profile for agents, but not every shopper could use it.")
                .step("Check that the profile lists checkout, and that its endpoint answers.")
                .step(format!("{place}, with a link to the profile."))
                .example(
                    "markdown",
                    format!("## How to buy\n\nAgents check out by UCP: {}", situation.address("/.well-known/ucp")),
                )
                .see(UCP)
        }
        // The probes' own result is unknown, or `take_payment` answers it.
        Some(_) => return None,
        None if situation.profile.kind == SiteKind::Retail => publish_ucp(situation),
        None => charge_per_call(situation, check),
    };
    Some(remedy.completing([check]))
}

/// An MCP server is optional, so it is asked for only where the site says that it has one.
pub fn mcp_endpoint(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("mcp_surface")?;
    let transport = json!({"type": "streamable-http", "url": situation.address("/YOUR_MCP_ENDPOINT")});
    let name = situation.profile.name.as_deref().unwrap_or("YOUR_NAME");
    let remedy = Remedy::for_check("Say where your MCP server is", check)
        .step("Check that the server answers a JSON-RPC handshake at the address that you document.")
        .step("Name that address in `/.well-known/mcp.json`.")
        .example("json", json_example(&json!({"name": name, "transport": transport})))
        .see(MCP);
    Some(remedy)
}

pub fn free_allowance(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("bhv_free_tier_transaction")?;
    let offer = json!({"scheme": "exact", "network": "eip155:8453", "amount": "0", "payTo": "YOUR_WALLET_ADDRESS"});
    let remedy = Remedy::for_check("Make the free allowance work as you advertise it", check)
        .steps(Some(&check.remediation).filter(|advice| !advice.is_empty()))
        .step("Try the documented free call yourself as a new caller, with no account, key or funds.")
        .example("json", json_example(&json!({"x402Version": 2, "accepts": [offer]})))
        .see(X402);
    Some(remedy)
}
