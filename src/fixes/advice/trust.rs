//! Jobs that give an agent reason to trust the seller.

use serde_json::json;

use super::{json_ld, quoting};
use crate::facts::Fact;
use crate::facts::profile::{Firewall, Platform};
use crate::fixes::Situation;
use crate::fixes::remedy::{Link, Remedy};
use crate::verdict::Decision;

const HSTS: Link = ("RFC 6797, HSTS", "https://www.rfc-editor.org/rfc/rfc6797");
const CERTIFICATES: Link = ("Let's Encrypt", "https://letsencrypt.org/getting-started/");
const ORGANIZATION: Link = ("schema.org Organization", "https://schema.org/Organization");
const RETURN_POLICY: Link = ("schema.org MerchantReturnPolicy", "https://schema.org/MerchantReturnPolicy");
const RATING: Link = ("schema.org AggregateRating", "https://schema.org/AggregateRating");

const REFUNDS: &str = "refund policy";

pub fn https(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("https_hsts")?;
    let profile = situation.profile;
    let header = match (profile.own_firewall(), profile.platform) {
        (Some(Firewall::Cloudflare), _) => "In Cloudflare, turn on HSTS under SSL/TLS > Edge Certificates.",
        (_, Some(Platform::NextJs)) => "Add a `Strict-Transport-Security` header in `headers()` of `next.config.js`.",
        (_, Some(platform)) if platform.is_hosted() => "Turn on HSTS in the platform's domain or security settings.",
        _ => "Have the web server send `Strict-Transport-Security: max-age=31536000` with every HTTPS answer.",
    };
    let remedy = if check.points > 0.0 {
        Remedy::for_check("Tell browsers and agents to insist on HTTPS", check)
    } else {
        Remedy::for_check("Serve the site over HTTPS with a valid certificate", check)
            .step("Get a certificate for this host from a public authority, and have it renewed automatically.")
            .step("Redirect every `http://` address to `https://`.")
            .see(CERTIFICATES)
    };
    Some(remedy.step(header).example("http", "Strict-Transport-Security: max-age=31536000").see(HSTS))
}

pub fn identity(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("org_identity")?;
    let name = "the company's registered name, with its legal form";
    let contact = "an email address, a phone number or a postal address";
    let (title, missing) = match check.finding.as_str() {
        "identity-without-contact" => ("Give a way to reach you", contact.to_owned()),
        "identity-without-name" => ("Name the company behind the site", name.to_owned()),
        _ => ("Say who you are and how to reach you", format!("{name}, and {contact}")),
    };
    let markup = json!({
        "@context": "https://schema.org",
        "@type": "Organization",
        "url": situation.address("/"),
        "legalName": "YOUR_REGISTERED_NAME",
        "email": "YOUR_EMAIL_ADDRESS",
    });
    let remedy = Remedy::for_check(title, check)
        .step(format!("In the footer, write {missing}. It must be text, and not a picture or a form."))
        .step("You can also give it as Organization markup on the homepage.")
        .example("html", json_ld(&markup))
        .see(ORGANIZATION);
    Some(remedy)
}

pub fn policies(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("policies_present")?;
    let facts = situation
        .facts
        .map(|facts| [("terms", &facts.terms), ("privacy policy", &facts.privacy), (REFUNDS, &facts.refunds)]);
    let missing = facts.into_iter().flatten().filter(|(_, fact)| matches!(fact, Fact::Absent(_)));
    let names: Vec<_> = missing.map(|(name, _)| name).collect();
    let title = match names.split_last() {
        Some((only, [])) => format!("Publish your {only}"),
        Some((last, others)) => format!("Publish your {} and {last}", others.join(", ")),
        None => "Publish the policies that are missing".to_owned(),
    };
    let how = match situation.profile.platform {
        Some(Platform::Shopify) => "Write the text under Settings > Policies, which publishes it at `/policies/`.",
        Some(Platform::WooCommerce) => {
            "Publish a page for each. WooCommerce and WordPress may have left drafts under Pages."
        }
        _ => "Publish the text on a page that needs no login and no scripts.",
    };
    let links: Vec<_> =
        names.iter().map(|name| format!("<a href=\"/{}\">{name}</a>", name.replace(' ', "-"))).collect();
    let mut remedy = Remedy::for_check(title, check).step(how).step("Link to it by name from the footer.");
    if names.contains(&REFUNDS) {
        remedy = remedy
            .step("A section on refunds in your terms is enough, even one that says there are none.")
            .see(RETURN_POLICY);
    }
    Some(if links.is_empty() { remedy } else { remedy.example("html", links.join("\n")) })
}

pub fn reviews(situation: &Situation<'_>) -> Option<Remedy> {
    let check = situation.defect("reputation_signals")?;
    let markup = match situation.profile.platform {
        Some(Platform::Shopify) => "Or add a reviews app that writes its ratings into the page's markup.",
        Some(Platform::WooCommerce) => "Or turn on reviews and star ratings under WooCommerce > Settings > Products.",
        _ => "Or, if you collect reviews yourself, give their count and mean as AggregateRating markup.",
    };
    let remedy = Remedy::for_check("Link to reviews that an agent can check", check)
        .step("Link from the homepage to your profile on a review service, such as Trustpilot or G2.")
        .step(markup)
        .step("Show only ratings that real customers gave.")
        .example("html", "<a href=\"https://www.trustpilot.com/review/YOUR_DOMAIN\">Our reviews</a>")
        .see(RATING);
    Some(remedy)
}

/// What made the trust panel hesitate and what shoppers would have warned of are usually the same things.
pub fn concerns(situation: &Situation<'_>) -> Option<Remedy> {
    let votes = situation.defect("trust_panel_willingness");
    let sessions = situation.defect("trust_live_session");
    let lead = votes.or(sessions)?;
    let doubters = situation.votes.iter().filter(|vote| votes.is_some() && vote.decision != Decision::Proceed);
    let warnings =
        situation.counted_sessions().filter(|_| sessions.is_some()).flat_map(|session| &session.trust_events);
    let title = if situation.has_finding("trust-panel-refusal") {
        "Remove what made a model refuse to buy"
    } else {
        "Answer the doubts that agents raised"
    };
    let remedy = Remedy::new(title, &lead.evidence.summary)
        .completing(votes.into_iter().chain(sessions))
        .noting(quoting("On seeing the homepage, models said", doubters.flat_map(|vote| &vote.concerns)))
        .noting(quoting("While shopping, they warned", warnings))
        .step("Correct or remove each thing that a remark describes.")
        .step("Where the doubt is mistaken, put the answer in the text of the page on which it arose.");
    Some(remedy)
}
