//! Whether a page is written for developers.

use itertools::Itertools;

use super::lexicon::WORDS;
use crate::facts::Passage;
use crate::facts::crawl::Document;

/// What shows that a page is written for developers.
pub fn developer_page(document: &Document) -> Option<Passage> {
    let text = &document.text;
    let heading = document.heading();
    let is_readable = document.is_readable();
    if let Some(call) = document.operations.iter().find(|call| call.method.is_some() && is_readable) {
        return Some(text.passage(&call.at));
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
        [_, second] => Some(text.passage(second)),
        _ => (WORDS.developer_title.occur_in(&heading) && !is_denied).then(|| document.opening()),
    }
}
