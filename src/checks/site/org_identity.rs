//! `org_identity`: who is the seller, and how are they reached?

use super::{CLOSED, SHOP_WINDOW, SiteCheck, UNKNOWN, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::links::Role;
use crate::facts::prose::identity::{Brands, Reader, Voice};

pub const CHECK: SiteCheck = Check {
    id: "org_identity",
    why: "An agent that spends someone's money checks who gets it. Half for a company name, by a legal form or \
        Organization markup, and half for an email address, phone number or postal address. Both must be on \
        the site's own hosts.",
    findings: &[&FULL, &NO_CONTACT, &NO_NAME, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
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

fn judge(crawl: &Crawl) -> Outcome {
    let brands = Brands::of(crawl);
    let find = |read: fn(&Reader) -> Option<String>| {
        let sources = [
            (&[Role::About, Role::Legal][..], Voice::Own),
            (SHOP_WINDOW, Voice::Mixed),
            (&[Role::Terms], Voice::Own),
            (&[Role::Privacy, Role::Refund, Role::Guide, Role::Docs, Role::OpenApi], Voice::Mixed),
        ];
        sources.into_iter().find_map(|(roles, voice)| {
            first(crawl.own(roles), |document| read(&Reader { document, brands: &brands, voice }))
        })
    };
    let (company, contact) = (find(|reader| reader.company()), find(|reader| reader.contact()));
    let outcome = match (&company, &contact) {
        (Some(_), Some(_)) => FULL.full("The seller gives its name and a way to reach it."),
        (Some(_), None) => NO_CONTACT.share(0.5, "The seller gives its name, but no email, phone or address."),
        (None, Some(_)) => NO_NAME.share(0.5, "There is a way to reach the seller, but no company name."),
        (None, None) => {
            nothing(crawl, &[Role::About], &MISSING, "No page that was read gives a company name or a contact.")
        }
    };
    outcome.citing(company.into_iter().chain(contact))
}
