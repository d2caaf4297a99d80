//! Whether a page, or a part of one, is a policy.

use std::ops::Range;

use super::lexicon::Words;
use crate::facts::Passage;
use crate::facts::crawl::{Document, Naming};
use crate::facts::document::Content;
use crate::facts::links::is_editorial;

/// The opening of a page that is a policy on the topic. The surer the link to it, the less the page must show.
pub fn policy_page(document: &Document, naming: Naming, topic: &[&Words]) -> Option<Passage> {
    let text = &document.text;
    let has_text = document.is_readable() && !text.as_str().is_empty() && !document.is_stub();
    let heading = document.heading();
    let says_so = topic.iter().any(|words| words.occur_in(&heading)) || section(document, topic).is_some();
    let is_policy = match naming {
        Naming::Named => has_text || matches!(document.content, Content::Pdf),
        Naming::Guessed => has_text && (says_so || topic.iter().any(|words| clause(document, words).is_some())),
        Naming::Hinted => has_text && says_so && !is_editorial(document.url()),
    };
    is_policy.then(|| document.opening())
}

/// A heading on the topic, with prose under it.
pub fn section(document: &Document, topic: &[&Words]) -> Option<Passage> {
    let text = &document.text;
    let is_on_topic = |at: &Range<usize>| topic.iter().any(|words| text.has(at.clone(), words));
    let Some(page) = document.page() else {
        let heading = text.lines().find(|line| text.as_str()[line.clone()].starts_with('#') && is_on_topic(line))?;
        return Some(text.exact_passage(&heading));
    };
    let heads_prose = |at: &&Range<usize>| {
        at.len() <= 100 && at.end + 10 < text.as_str().len() && !page.is_linked(at.start) && !page.is_linked(at.end + 2)
    };
    page.headings.iter().filter(heads_prose).find(|at| is_on_topic(at)).map(|heading| text.exact_passage(heading))
}

/// A mention of the topic that is not a link. "No refunds" is a policy too.
pub fn clause(document: &Document, topic: &Words) -> Option<Passage> {
    let mut mentions = topic.find_all(document.text.folded());
    mentions.find(|at| !document.is_linked(at.start)).map(|at| document.text.passage(&at))
}
