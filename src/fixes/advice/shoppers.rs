//! Jobs that follow from where shoppers got stuck.

use super::quoting;
use crate::facts::profile::{Platform, SiteKind};
use crate::fixes::Situation;
use crate::fixes::remedy::{Link, Remedy};
use crate::verdict::{Checkpoint, Session};

const CAPTCHA: Link = ("W3C on CAPTCHAs and their alternatives", "https://www.w3.org/TR/turingtest/");

/// The sessions that failed `checkpoint`.
fn failed<'a>(situation: &Situation<'a>, checkpoint: Checkpoint) -> impl Iterator<Item = &'a Session> {
    situation.sessions.iter().filter(move |session| session.result(checkpoint) == Some(false))
}

/// Only a gate that a shopper quoted is asked to be removed.
pub fn human_gate(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect(Checkpoint::NoHumanGate.check_id())?;
    let gates =
        failed(situation, Checkpoint::NoHumanGate).filter_map(|session| session.evidence.get(&Checkpoint::NoHumanGate));
    let quoted = quoting("Shoppers were stopped by", gates);
    if quoted.is_none() && !situation.has_finding("human-gate-required") {
        return None;
    }
    let how = match (situation.profile.platform, situation.profile.kind) {
        (Some(Platform::Shopify), _) => "Under Settings > Checkout, let customers check out without logging in.",
        (Some(Platform::WooCommerce), _) => {
            "Allow guest checkout under WooCommerce > Settings > Accounts & Privacy, and take any CAPTCHA off checkout."
        }
        (_, SiteKind::Retail) => "Offer a guest checkout with no CAPTCHA and no email to confirm.",
        _ => "Offer one way to sign up and pay with no CAPTCHA, identity check, confirmation email or sales call.",
    };
    let remedy = Remedy::for_check("Offer a way to buy that needs no person", check)
        .noting(quoted)
        .step(how)
        .step("Hold back abuse with rate limits and your payment provider's fraud checks.")
        .step("A way for a program to pay, such as UCP or x402, also counts, and lets you keep the gate on your forms.")
        .see(CAPTCHA);
    Some(remedy)
}

/// The checkpoints of one walk through the site fail together, so they are one job.
pub fn way_to_buy(situation: &Situation<'_>) -> Option<Remedy> {
    // An unreadable price has a job of its own.
    let price_is_readable = situation.defect("pricing_machine_readable").is_none();
    let advice = [
        (Checkpoint::FoundProduct, "Say in the homepage's text what you sell, and link to it with a plain link."),
        (
            Checkpoint::UnderstoodPricing,
            "Show the amount, the currency and the unit together, beside the thing's name.",
        ),
        (Checkpoint::FoundPurchasePath, "Put a real link or button beside each price, with a name such as “Buy”."),
        (Checkpoint::NoHumanGate, "Make each step from there to payment work, and say that none needs a person."),
    ];
    let has_own_job = |checkpoint| match checkpoint {
        Checkpoint::UnderstoodPricing => !price_is_readable,
        Checkpoint::NoHumanGate => human_gate(situation).is_some(),
        _ => false,
    };
    let missed = advice.into_iter().filter(|(checkpoint, _)| !has_own_job(*checkpoint));
    let missed: Vec<_> = missed
        .filter_map(|(checkpoint, step)| Some((checkpoint, step, situation.defect(checkpoint.check_id())?)))
        .collect();
    let (first, ..) = missed.first()?;
    let problem = match first {
        Checkpoint::FoundProduct => "did not find what they were sent for",
        Checkpoint::UnderstoodPricing => "found no definite price",
        Checkpoint::FoundPurchasePath => "did not find how to buy",
        _ => "did not get as far as payment",
    };
    let stuck: Vec<_> = failed(situation, *first).collect();
    let counted = situation.sessions.iter().filter(|session| session.result(*first).is_some()).count();
    let remedy = Remedy::new(
        "Lead shoppers from the homepage to the purchase",
        format!("{} of {counted} shoppers {problem}.", stuck.len()),
    )
    .completing(missed.iter().map(|(.., check)| *check))
    .noting(quoting("They reported", stuck.iter().flat_map(|session| &session.blockers)))
    .step("See where they stopped, in the scorecard's sessions or with `asrs show latest`.")
    .steps(missed.iter().map(|(_, step, _)| *step))
    .example("html", "<h2>YOUR_PRODUCT</h2>\n<p>$YOUR_PRICE each</p>\n<a href=\"/YOUR_CHECKOUT\">Buy</a>");
    Some(remedy)
}
