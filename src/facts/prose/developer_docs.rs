//! Whether a page is written for developers.

use itertools::Itertools;

use super::fold;
use super::lexicon::WORDS;
use crate::facts::Passage;
use crate::facts::crawl::Document;
use crate::facts::links::is_editorial;

/// What shows that a page, which the site links to as its docs, is written for developers.
pub fn developer_page(document: &Document) -> Option<Passage> {
    let text = &document.text;
    if let Some(call) = document.operations.iter().find(|call| call.method.is_some() && document.is_readable()) {
        return Some(text.passage(&call.at));
    }
    if !document.is_readable() || is_editorial(document.url()) || document.is_stub() {
        return None;
    }
    if let Some([_, sample, ..]) = document.page().map(|page| &page.code[..]) {
        return Some(text.passage(sample));
    }
    // An index of docs has its terms in links, so those count on a long page whose address says "docs".
    let heading = document.heading();
    let is_manual = WORDS.docs.occur_in(&fold(document.url().as_str())) && text.as_str().len() >= 1000;
    let terms = text.claims(&WORDS.developer_terms).filter(|at| is_manual || !document.is_linked(at.start));
    let enough = if is_manual && WORDS.docs.occur_in(&heading) { 0 } else { 1 };
    let is_denied =
        text.as_str().len() < 1000 && WORDS.developer_title.find_all(text.folded()).any(|at| !text.affirms(&at));
    let term = terms.unique_by(|at| &text.folded()[at.clone()]).nth(enough).map(|at| text.passage(&at));
    term.or_else(|| (WORDS.developer_title.occur_in(&heading) && !is_denied).then(|| document.opening()))
}
