//! `api_docs_surface`: is there documentation for a program to follow?

use itertools::Itertools;

use super::{CLOSED, SiteCheck, UNKNOWN, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::Document;
use crate::facts::document::Content;
use crate::facts::links::Role;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::commerce::is_api_catalog;
use crate::formats::excerpt;

pub const CHECK: SiteCheck = Check {
    id: "api_docs_surface",
    why: "An agent integrates from documentation. Full points for an API reference or developer docs page, an \
        OpenAPI document, or an RFC 9727 catalog. They may be hosted elsewhere if the site links to them.",
    findings: &[&FOUND, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static FOUND: Finding = Finding { slug: "api-docs-found", meaning: "Developer documentation is public.", fix: "" };

static MISSING: Finding = Finding {
    slug: "api-docs-missing",
    meaning: "No developer documentation was found.",
    fix: "Publish /openapi.json, and link to your API reference from the homepage.",
};

const SOURCES: &[Role] = &[Role::OpenApi, Role::ApiCatalog, Role::Docs];

fn judge(crawl: &Crawl) -> Outcome {
    let formal = first(crawl.found(SOURCES).chain(crawl.guides()), |document| match &document.content {
        Content::Api(_) => Some(excerpt(&format!(
            "an OpenAPI document; {}",
            document.text.as_str().lines().next().unwrap_or_default()
        ))),
        Content::Json(file) if is_api_catalog(file) => Some("an RFC 9727 API catalog".to_owned()),
        _ => None,
    });
    match formal.or_else(|| first(crawl.found(&[Role::Docs]), developer_page)) {
        Some(source) => FOUND.full("Developer documentation is public.").citing([source]),
        None => nothing(crawl, SOURCES, &MISSING, "No API reference, OpenAPI document or API catalog was found."),
    }
}

/// What shows that a page is written for developers.
fn developer_page(document: &Document) -> Option<String> {
    let (text, heading) = (&document.text, document.heading());
    let is_readable = matches!(document.content, Content::Html(_) | Content::Plain);
    if let Some(call) = document.operations.iter().find(|call| call.method.is_some() && is_readable) {
        return Some(text.quote(&call.at));
    }
    let is_stub =
        document.page().is_some_and(|page| page.has_password_field) || WORDS.placeholder.occur_in(text.folded());
    let is_article = document.url().path().split('/').nth(1).is_some_and(|section| WORDS.editorial.include(section));
    if !is_readable || is_article || is_stub && text.as_str().len() < 1000 {
        return None;
    }
    let in_prose = text.claims(&WORDS.developer_terms).filter(|at| !document.is_linked(at.start));
    let terms: Vec<_> = in_prose.unique_by(|at| &text.folded()[at.clone()]).take(2).collect();
    let is_denied =
        text.as_str().len() < 1000 && WORDS.developer_title.find_all(text.folded()).any(|at| !text.affirms(&at));
    match &terms[..] {
        [_, second] => Some(text.quote(second)),
        _ => (WORDS.developer_title.occur_in(&heading) && !is_denied)
            .then(|| excerpt(document.page().map_or(text.as_str(), |page| &page.title))),
    }
}
