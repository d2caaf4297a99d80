//! Controls and sentences that invite someone to become a customer.

use std::ops::Range;

use super::fold;
use super::lexicon::WORDS;
use crate::facts::Passage;
use crate::facts::address::words;
use crate::facts::crawl::{Crawl, Document};
use crate::facts::structure::controls::{all, describe};
use crate::formats::hosts::resolve;
use crate::formats::html::Link;

/// The links and buttons that sign up.
pub fn controls<'a>(crawl: &'a Crawl, document: &'a Document) -> impl Iterator<Item = Passage> {
    let signs_up = move |link: &&Link| {
        let label = fold(&link.label);
        let href = fold(&link.href);
        // "Get started" and "Join" are signups when their address or their author says so.
        let is_confirmed = || label == "join" || href.contains("/join") || WORDS.signup.occur_in(&words(&link.names));
        let leads_to_signup =
            !label.is_empty() && WORDS.signup.occur_in(&href) || WORDS.start.begin(&label) && is_confirmed();
        let target = || crawl.get(&resolve(document.url(), &link.href).filter(|url| url != document.url())?);
        (leads_to_signup || WORDS.signup.occur_in(&label))
            && (!WORDS.registers_a_thing.occur_in(&label) || label.contains("account"))
            && !is_for_mail(document, link, leads_to_signup)
            && !is_other(&label)
            && !is_other(&href)
            && !href.starts_with("mailto:")
            && !href.split('/').rev().skip(1).any(|section| WORDS.editorial.include(section))
            && !target().is_some_and(|target| target.is_present() && is_other(&target.heading()))
            && document.text.affirms(&link.at)
    };
    all(document).filter(signs_up).map(|link| describe(document, link))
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
        let form = fold(form);
        let small_print = text.line(&text.widen(&(line.end..line.end), 0, 1));
        WORDS.not_signup.occur_in(&form) || WORDS.mail_form.occur_in(&form) || mentions_mail(small_print, 80)
    };
    let asks_for_password = document.page().is_some_and(|page| page.has_password_field);
    mentions_mail(follow_on, 24)
        || !leads_to_signup && lead_in.len() < 300 && text.has(lead_in, &WORDS.not_signup)
        || !asks_for_password
            && link.form.zip(document.page()).is_some_and(|(form, page)| is_mail_form(&page.forms[form].names))
}

/// A page that asks for a new password.
pub fn form(document: &Document) -> Option<Passage> {
    document.page().filter(|page| page.has_password_field)?;
    WORDS.signup.occur_in(&document.heading()).then(|| document.opening())
}

/// The sentences that tell the reader to make an account.
pub fn invitations(document: &Document) -> impl Iterator<Item = Passage> {
    let text = &document.text;
    let is_plain = |at: &Range<usize>| !document.is_linked(at.start) && !is_other(&text.folded()[text.sentence(at)]);
    text.claims(&WORDS.signup_prose).filter(is_plain).map(|at| text.passage(&at))
}

/// The sentences and links that send a buyer to sales.
pub fn sales_contacts(document: &Document) -> impl Iterator<Item = Passage> {
    let links = document.page().into_iter().flat_map(|page| &page.links);
    let linked = links.filter(|link| WORDS.sales.occur_in(&fold(&link.href))).map(|link| describe(document, link));
    document.text.claimed(&WORDS.sales).chain(linked)
}
