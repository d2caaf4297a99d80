//! `policies_present`: can the terms of a sale be read?

use itertools::Itertools;

use super::{CLOSED, SiteCheck, UNKNOWN, cite, content, first, nothing};
use crate::checks::{Check, Citation, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::{Basis, Document};
use crate::facts::document::Content;
use crate::facts::links::Role;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::lexicon::Words;
use crate::formats::excerpt;

pub const CHECK: SiteCheck = Check {
    id: "policies_present",
    why: "An agent reads what its user would be agreeing to. A third each for terms, a privacy policy, and a \
        refund or cancellation policy, for which a section of the terms counts. The page must load, and may \
        be hosted elsewhere if the site links to it.",
    findings: &[&ALL, &SOME, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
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

fn judge(crawl: &Crawl) -> Outcome {
    let in_terms = || {
        first(crawl.found(&[Role::Terms]), |terms| {
            section(terms, &[&WORDS.returns]).or_else(|| clause(terms, &WORDS.refund))
        })
    };
    let policies = [
        ("terms", policy(crawl, Role::Terms, &[&WORDS.terms])),
        ("privacy", policy(crawl, Role::Privacy, &[&WORDS.privacy])),
        ("refund or cancellation", policy(crawl, Role::Refund, &[&WORDS.refund, &WORDS.returns]).or_else(in_terms)),
    ];
    let missing = policies.iter().filter(|(_, source)| source.is_none()).map(|(name, _)| name).join("; ");
    let sources: Vec<_> = policies.into_iter().filter_map(|(_, source)| source).collect();
    let outcome = match sources.len() {
        0 => nothing(
            crawl,
            &[Role::Terms, Role::Privacy, Role::Refund],
            &MISSING,
            "No terms, privacy policy or refund policy loads.",
        ),
        3 => ALL.full("Terms, a privacy policy and a refund policy all load."),
        count => SOME.share(count as f64 / 3.0, format!("Not found: {missing}.")),
    };
    outcome.citing(sources)
}

fn policy(crawl: &Crawl, role: Role, topic: &[&Words]) -> Option<Citation> {
    let is_about = |text: &str| topic.iter().any(|words| words.occur_in(text));
    let own_page = crawl.leads(&[role]).find_map(|(lead, answer)| {
        let document = answer.filter(|answer| answer.is_present())?;
        let (page, text) = (document.page(), document.text.as_str());
        let is_stub = text.len() < 500
            && (page.is_some_and(|page| page.has_password_field) || WORDS.placeholder.occur_in(document.text.folded()));
        let has_text = matches!(document.content, Content::Html(_) | Content::Plain) && !text.is_empty() && !is_stub;
        let says_so = is_about(&document.heading()) || section(document, topic).is_some();
        let is_policy = match lead.basis {
            Basis::Named => has_text || matches!(document.content, Content::Pdf),
            Basis::Guessed => has_text && (says_so || topic.iter().any(|words| clause(document, words).is_some())),
            Basis::Hinted => has_text && says_so && !WORDS.editorial.occur_in(document.url().path()),
        };
        is_policy.then(|| cite(document).quoting(excerpt(page.map_or(text, |page| &page.title))))
    });
    own_page.or_else(|| first(crawl.found(&[Role::Legal]), |legal| section(legal, topic)))
}

/// A heading on the topic, with prose under it.
fn section(document: &Document, topic: &[&Words]) -> Option<String> {
    let text = &document.text;
    let Some(page) = document.page() else {
        let mut headings = text.as_str().lines().filter(|line| line.starts_with('#'));
        return headings.find(|line| topic.iter().any(|words| words.occur_in(&fold(line)))).map(excerpt);
    };
    let heads_prose = |at: &&std::ops::Range<usize>| {
        at.len() <= 100 && at.end + 10 < text.as_str().len() && !page.is_linked(at.start) && !page.is_linked(at.end + 2)
    };
    let heading =
        page.headings.iter().filter(heads_prose).find(|at| topic.iter().any(|words| text.has((*at).clone(), words)))?;
    Some(excerpt(&text.as_str()[heading.clone()]))
}

/// A mention of the topic that is not a link. "No refunds" is a policy too.
fn clause(document: &Document, topic: &Words) -> Option<String> {
    let mut mentions = topic.find_all(document.text.folded());
    mentions.find(|at| !document.is_linked(at.start)).map(|at| document.text.quote(&at))
}
