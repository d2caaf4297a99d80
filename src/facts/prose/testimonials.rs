//! Customers' praise: something said, in a place for praise or over a signature.

use std::ops::Range;

use super::lexicon::WORDS;
use crate::facts::Passage;
use crate::facts::crawl::Document;
use crate::facts::fact::MOST_CANDIDATES;
use crate::facts::structure::page_kind::PageKind;
use crate::formats::html::Part;

const OPENERS: [char; 5] = ['"', '“', '„', '«', '「'];
const CLOSERS: [char; 5] = ['"', '”', '“', '»', '」'];
/// How far below its heading the first testimonial may begin.
const REACH: usize = 200;

/// The testimonials on a page.
pub fn find(document: &Document) -> Vec<Passage> {
    let Some(page) = document.page() else { return Vec::new() };
    let text = &document.text;
    let source = text.as_str();
    let is_heading = |at: &Range<usize>| text.line(at).len() <= 80 && !page.is_linked(at.start);
    let headings: Vec<_> = text.claims(&WORDS.testimonials).filter(is_heading).map(|at| text.line(&at).end).collect();
    // An empty section has only an invitation to write a review, or links to other things.
    let is_speech = |line: &Range<usize>| {
        let ends_a_sentence =
            source[line.clone()].contains(['.', '!', '。', '！']) || source[line.clone()].starts_with(OPENERS);
        line.len() >= 25
            && ends_a_sentence
            && !page.is_linked(line.start)
            && !text.has(line.clone(), &WORDS.about_reviews)
            && !source[line.clone()].starts_with(|c: char| c.is_ascii_digit())
    };
    let is_in_place = |line: &Range<usize>| {
        let above = headings[..headings.partition_point(|end| *end < line.start)].last();
        page.parts.covers(Part::Praise, line.start) || above.is_some_and(|end| line.start - end <= REACH)
    };
    let is_article = PageKind::of(document) == PageKind::Article;
    let is_signed = |line: &Range<usize>| {
        let said = &source[line.clone()];
        let quotation = page.quotations.iter().find(|quotation| quotation.at.contains(&line.start));
        let closing = if said.starts_with(OPENERS) { &CLOSERS[..] } else { &['—', '–'] };
        // A report says who spoke in a clause of its own, and a testimonial only gives a name.
        let rest = said.rsplit_once(closing).map_or("", |(_, rest)| rest);
        let next = source[text.line(&text.widen(&(line.end..line.end), 0, 1))].lines().last().unwrap_or_default();
        (quotation.is_some() || said.starts_with(OPENERS))
            && (quotation.is_some_and(|quotation| quotation.is_attributed)
                || is_name(if rest.is_empty() { next } else { rest }))
    };
    let praise = text.lines().filter(is_speech).filter(|line| is_in_place(line) || !is_article && is_signed(line));
    praise.take(MOST_CANDIDATES).map(|line| text.exact_passage(&line)).collect()
}

/// Whether a line could be "Ana Ruiz, head chef", and is not a sentence.
fn is_name(line: &str) -> bool {
    let line = line.trim_matches([' ', '—', '–', '-', '~']);
    let is_capitalized = |word: &str| word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase());
    let name = line.split([',', '·', '|', '(']).next().unwrap_or(line);
    line.len() <= 90
        && name.split(' ').count() <= 4
        && [name.split(' ').next(), name.trim_end().rsplit(' ').next()].into_iter().flatten().all(is_capitalized)
        && !(line.ends_with(['.', ':', '!', '?']) && line.split(' ').count() > 5)
}
