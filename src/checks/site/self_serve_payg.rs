//! `self_serve_payg`: can a customer begin without talking to anyone?

use std::ops::Range;

use super::{CLOSED, SHOP_WINDOW, SiteCheck, cite, content, first};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::Document;
use crate::facts::links::Role;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::commerce::protocol;
use crate::formats::excerpt;
use crate::formats::hosts::resolve;
use crate::formats::html::Link;

pub const CHECK: SiteCheck = Check {
    id: "self_serve_payg",
    why: "An agent cannot take a sales call, and often cannot open an account. Full points when a live 402 \
        proves that no signup is needed. Half for self-serve signup or checkout; a newsletter is neither. \
        None when the only way in is through sales.",
    findings: &[&NO_SIGNUP, &SIGNUP, &SALES, &NO_SIGN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static NO_SIGNUP: Finding =
    Finding { slug: "no-signup-needed", meaning: "An agent can pay and call with no account.", fix: "" };

static SIGNUP: Finding = Finding {
    slug: "self-serve-signup",
    meaning: "Customers can sign up or check out by themselves.",
    fix: "Let agents pay per call with x402 or MPP, so that they need no account.",
};

static SALES: Finding = Finding {
    slug: "sales-gated",
    meaning: "The only way in is through sales.",
    fix: "Offer a plan that can be bought without talking to anyone.",
};

static NO_SIGN: Finding = Finding {
    slug: "no-way-in-found",
    meaning: "The site shows neither a signup, a checkout nor a sales contact.",
    fix: "Link to the way to buy from the homepage.",
};

fn judge(crawl: &Crawl) -> Outcome {
    if let Some(source) = first(crawl.own_answers(), |answer| answer.live_offer.clone()) {
        return NO_SIGNUP.full("A live 402 shows that a call can be bought with no account.").citing([source]);
    }
    let pages = || crawl.own(SHOP_WINDOW).chain(crawl.guides());
    let way_in = (first(pages(), |page| control(crawl, page)))
        .or_else(|| first(crawl.own(&[Role::Signup]).chain(pages()), signup_form))
        .or_else(|| first(pages(), invitation))
        .or_else(|| {
            first(crawl.own(&[Role::Commerce]), |file| Some(format!("checkout by {}", protocol(file.json()?)?)))
        });
    if let Some(source) = way_in {
        return SIGNUP.share(0.5, "Customers can sign up or check out by themselves.").citing([source]);
    }
    let sales = first(pages().chain(crawl.own(&[Role::Signup])), |page| {
        let linked = || page.page()?.links.iter().find(|link| WORDS.sales.occur_in(&fold(&link.href))).map(describe);
        page.text.claims(&WORDS.sales).next().map(|at| page.text.quote(&at)).or_else(linked)
    });
    match sales {
        Some(source) => SALES.zero("The only way in that was found is through sales.").citing([source]),
        None => NO_SIGN
            .cant_test("There is no sign of a signup, a checkout or a sales process.")
            .citing(crawl.homepage().map(cite)),
    }
}

/// A link or button that signs up or buys.
fn control(crawl: &Crawl, document: &Document) -> Option<String> {
    let page = document.page()?;
    let is_way_in = |link: &&Link| {
        let (label, href) = (fold(&link.label), fold(&link.href));
        let buys = label.len() <= 60 && WORDS.checkout.occur_in(&label)
            || WORDS.checkout_links.occur_in(&href) && link.rel.is_empty() && !href.contains("//checkout.")
            || link.form.as_deref().is_some_and(|form| WORDS.checkout_links.occur_in(form));
        let leads_to_signup = !label.is_empty() && WORDS.signup.occur_in(&href);
        let signs_up = || {
            (leads_to_signup || WORDS.signup.occur_in(&label))
                && (!WORDS.registers_a_thing.occur_in(&label) || label.contains("account"))
                && !is_for_mail(document, link, leads_to_signup)
        };
        let target = || crawl.get(&resolve(document.url(), &link.href).filter(|url| url != document.url())?);
        (buys || signs_up())
            && !is_other(&label)
            && !is_other(&href)
            && !href.starts_with("mailto:")
            && !href.split('/').rev().skip(1).any(|section| WORDS.editorial.include(section))
            && !target().is_some_and(|target| target.is_present() && is_other(&target.heading()))
            && document.text.affirms(&link.at)
    };
    page.links.iter().chain(&page.buttons).find(is_way_in).map(describe)
}

/// Whether folded words are about a mailing list, an event or a sales call.
fn is_other(folded: &str) -> bool {
    WORDS.not_signup.occur_in(folded) || WORDS.sales.occur_in(folded)
}

/// Whether a bare "Sign up" is for a mailing list, by its form or by the words around it.
fn is_for_mail(document: &Document, link: &Link, leads_to_signup: bool) -> bool {
    let text = &document.text;
    let line = text.line(&link.at);
    let mentions_mail = |range: Range<usize>, within: usize| {
        let mut found = WORDS.not_signup.find_all(&text.folded()[range.clone()]);
        found.any(|at| at.start < within && !document.is_linked(range.start + at.start))
    };
    let follow_on = link.at.end..text.sentence(&link.at).end.max(link.at.end);
    let lead_in = text.line(&text.widen(&(line.start..line.start), 1, 0)).start..line.end;
    let is_mail_form = |form: &str| {
        let (form, small_print) = (fold(form), text.line(&text.widen(&(line.end..line.end), 0, 1)));
        WORDS.not_signup.occur_in(&form) || WORDS.mail_form.occur_in(&form) || mentions_mail(small_print, 80)
    };
    let asks_for_password = document.page().is_some_and(|page| page.has_password_field);
    mentions_mail(follow_on, 24)
        || !leads_to_signup && lead_in.len() < 300 && text.has(lead_in, &WORDS.not_signup)
        || !asks_for_password && link.form.as_deref().is_some_and(is_mail_form)
}

fn describe(link: &Link) -> String {
    excerpt(&format!("{} {}", link.label, link.href))
}

fn signup_form(document: &Document) -> Option<String> {
    let page = document.page().filter(|page| page.has_password_field)?;
    WORDS.signup.occur_in(&document.heading()).then(|| excerpt(&page.title))
}

/// Prose that tells the reader to make an account.
fn invitation(document: &Document) -> Option<String> {
    let text = &document.text;
    let is_plain = |at: &Range<usize>| !document.is_linked(at.start) && !is_other(&text.folded()[text.sentence(at)]);
    text.claims(&WORDS.signup_prose).find(is_plain).map(|at| text.quote(&at))
}
