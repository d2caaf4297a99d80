//! `org_identity`: who is the seller, and how are they reached?

use super::{CLOSED, SiteCheck, UNKNOWN, award_parts};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "org_identity",
    why: "An agent that spends someone's money checks who gets it. Half for a company name, by a legal form or \
        Organization markup, and half for an email address, phone number or postal address. Both must be on \
        the site's own hosts.",
    findings: &[&FULL, &NO_CONTACT, &NO_NAME, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static FULL: Finding =
    Finding { slug: "identity-complete", meaning: "The seller gives its name and a contact.", fix: "" };

static NO_CONTACT: Finding = Finding {
    slug: "identity-without-contact",
    meaning: "The seller gives its name, but no contact.",
    fix: "Put an email address, phone number or postal address in the footer or on a contact page.",
};

static NO_NAME: Finding = Finding {
    slug: "identity-without-name",
    meaning: "There is a contact, but no company name.",
    fix: "Put the company's legal name in the footer, or add Organization markup.",
};

static MISSING: Finding = Finding {
    slug: "identity-missing",
    meaning: "There is neither a company name nor a contact.",
    fix: "Put the company's legal name and a contact in the footer or on an about page.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    award_parts([&facts.company, &facts.contact], |found| match found {
        [true, true] => FULL.full("The seller gives its name and a way to reach it."),
        [true, false] => NO_CONTACT.share(0.5, "The seller gives its name, but no email, phone or address."),
        [false, true] => NO_NAME.share(0.5, "There is a way to reach the seller, but no company name."),
        [false, false] => MISSING.zero("No page that was read gives a company name or a contact."),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fake_site::*;

    #[test]
    fn identity_is_the_sellers_own() {
        let name = "identity-without-contact";
        let contact = "identity-without-name";
        let missing = "identity-missing";
        let organization =
            json_ld(json!({"@type": "Organization", "name": "K", "address": {"streetAddress": "1 Kiln Row"}}));
        let brand = json_ld(json!({"@type": "Product", "brand": {"@type": "Organization", "name": "Clayco"}}));
        homepages(
            CHECK.id,
            &[
                (&organization, "identity-complete"),
                ("© 2026 Töpferei Lehm GmbH & Co. KG", name),
                ("運営会社：株式会社かま", name),
                ("Garncarnia Sp. z o.o.", name),
                ("<p>© 2026 37clays LLC</p><p>Fired daily.", name),
                ("© Yao Ceramics Co.,Ltd.", name),
                ("Unit 4, Riverside Park, Leeds LS1 4AP", contact),
                ("Av. Paulista, 1000 - São Paulo - SP, 01310-100", contact),
                ("Tested on a phone, Galaxy S9 4GB", missing),
                ("kilnworks gmbh", name),
                ("Wir sind eine GmbH", missing),
                ("Malostranské náměstí 1, 118 00 Praha", contact),
                ("Kiln Street is 12 km from 3000 Lakes", missing),
                ("Monitoring 24 hours, 10000 Requests", missing),
                ("Tel. 030 1234567", contact),
                ("+44 20 7946 0000", contact),
                ("12 Harbour Street, Portland, OR 97201", contact),
                ("Lehmstraße 4<br>10115 Berlin", contact),
                ("8 rue des Fours, 75011 Paris", contact),
                ("〒100-0001 東京都千代田区1-1", contact),
                ("post [at] kiln.example", contact),
                ("Am Ofen 4, 56203 Grenzhausen", contact),
                ("9 Potters Green<br>Austin, TX 78701", contact),
                ("경기도 이천시 도자예술로 62", contact),
                ("愛知県瀬戸市蔵所町1-1", contact),
                ("05 55 12 34 56", contact),
                ("Tier 2, 10000 Requests, firmware 10.200.300.4000, at +50.4371 7.6690", missing),
                (&brand, missing),
                ("Powered by Cartly Inc.", missing),
                ("Stands for the iPhone SE, shipped from Adelaide, SA.", missing),
                ("<footer>Lerverk AB</footer>", name),
                ("Payments are processed by Stripe, Inc.", missing),
                ("<blockquote>Lovely bowls. — Ana, Bistro Ltd</blockquote>", missing),
                ("Summer Limited Edition, SOLD AS IS", missing),
                ("Enter you@example.com or see logo@2x.png", missing),
                ("<a href='mailto:?subject=Look'>Share</a>", missing),
                ("Order 1234567890 shipped on 2026-01-02, the best way to 5000 Customers", missing),
            ],
        );
    }
}
