//! `policies_present`: can the terms of a sale be read?

use super::{CLOSED, SiteCheck, UNKNOWN, award_parts};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "policies_present",
    why: "An agent reads what its user would be agreeing to. A third each for terms, a privacy policy, and a \
        refund or cancellation policy, for which a section of the terms counts. The page must load, and may \
        be hosted elsewhere if the site links to it.",
    findings: &[&ALL, &SOME, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static ALL: Finding = Finding { slug: "policies-complete", meaning: "All three policies load.", fix: "" };

static SOME: Finding = Finding {
    slug: "policies-incomplete",
    meaning: "Some of the policies were not found.",
    fix: "Publish the missing policies and link to them from the homepage.",
};

static MISSING: Finding = Finding {
    slug: "policies-missing",
    meaning: "No policy loads.",
    fix: "Publish terms, a privacy policy and a refund policy, and link to them from the homepage.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    award_parts([&facts.terms, &facts.privacy, &facts.refunds], |found| {
        let names = ["terms", "privacy", "refund or cancellation"].into_iter().zip(found);
        let missing: Vec<_> = names.filter(|(_, is_found)| !is_found).map(|(name, _)| name).collect();
        match missing.len() {
            0 => ALL.full("Terms, a privacy policy and a refund policy all load."),
            3 => MISSING.zero("No terms, privacy policy or refund policy loads."),
            count => SOME.share((3 - count) as f64 / 3.0, format!("Not found: {}.", missing.join("; "))),
        }
    })
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::checks::Credit;
    use crate::fake_site::*;
    use crate::record::FailureKind;

    #[test]
    fn policies_may_be_sections_files_or_hosted_elsewhere() {
        let links = "<a href=/a>利用規約</a> <a href=https://policies.example/9>Privacy policy</a>";
        let site = shop(links).on("https://policies.example/9", reply(200, "application/pdf", "%PDF-1.7 privacy"));
        site.clone()
            .on("/a", page("<h2>7. Refunds</h2><p>Broken pots are replaced."))
            .finds(CHECK.id, "policies-complete");
        site.clone().on("/a", text("# Terms\n\n## Returns\n\nWithin a month.")).finds(CHECK.id, "policies-complete");
        let dead_link = site.on("/a", page("<p>Be kind.</p><a href=/gone>Refunds</a>"));
        assert_eq!(dead_link.finds(CHECK.id, "policies-incomplete"), Credit::Share(2.0 / 3.0));
        let hub = "<h2>Terms</h2><p>Be kind to the pots.<h2>Privacy</h2><p>We keep nothing.<h2>Returns</h2><p>Within thirty days.";
        shop("<a href=/legal>Legal</a>").on("/legal", page(hub)).finds(CHECK.id, "policies-complete");
    }

    #[test]
    fn others_policies_and_error_pages_are_none() {
        let recaptcha = shop("<a href=https://policies.google.com/privacy>Privacy Policy</a>");
        for site in [
            recaptcha.on("https://policies.google.com/privacy", titled("Privacy Policy", "")),
            shop("<a href=/terms>Terms</a>").on("/terms", titled("Page not found", "")),
            shop("<a href=/blog/privacy-matters>Why privacy matters to every potter</a>")
                .on("/blog/privacy-matters", titled("Privacy matters", "")),
        ] {
            site.finds(CHECK.id, "policies-missing");
        }
        shop("<a href=/terms>Terms</a>").on("/terms", failure(FailureKind::Reset)).finds(CHECK.id, "no-clear-answer");
    }

    #[test]
    fn one_policy_that_fails_to_load_is_not_a_missing_one() {
        let site = shop("<a href=/terms>Terms</a> <a href=/privacy>Privacy</a>").on("/terms", titled("Terms", ""));
        site.on("/privacy", status(503)).finds(CHECK.id, "no-clear-answer");
    }
}
