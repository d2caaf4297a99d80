//! Customers' praise.

use super::lexicon::WORDS;
use crate::facts::Passage;
use crate::facts::crawl::Document;
use crate::formats::html::Quotation;

/// The likeliest testimonial on a page.
pub fn find(document: &Document) -> Option<Passage> {
    let (page, text) = (document.page()?, &document.text);
    let source = text.as_str();
    let heads = |at: &std::ops::Range<usize>| {
        let is_title = text.line(at).len() <= 80 && !page.is_linked(at.start) && !page.is_linked(at.end + 2);
        let is_empty = text.has(text.widen(at, 0, 60), &WORDS.no_reviews);
        is_title && !is_empty && text.line(at).end + 15 < source.len()
    };
    let headed = text
        .claims(&WORDS.testimonials)
        .find(heads)
        .map(|at| text.exact_passage(&(text.line(&at).start..source.len())));
    let is_signature =
        |line: &str| line.len() <= 90 && (line.trim_start().starts_with(['—', '–', '-']) || line.contains([',', '·']));
    // A block quotation that nobody is said to have spoken is a note or an epigraph.
    let is_spoken = |Quotation { at, is_attributed }: &&Quotation| {
        let said = source[at.clone()].trim();
        let next = &source[text.line(&text.widen(&(at.end..at.end), 0, 1))];
        let ends_with_name = said.rsplit_once(['\n', '—', '–']).is_some_and(|(_, name)| is_name(name));
        *is_attributed
            || said.starts_with(OPENERS)
            || ends_with_name
            || next.lines().last().is_some_and(|line| is_signature(line) && is_name(line))
    };
    let quoted = || {
        let mut long =
            page.quotations.iter().filter(|Quotation { at, .. }| at.len() >= 20 && !page.is_linked(at.start));
        long.find(is_spoken).map(|quotation| text.exact_passage(&quotation.at))
    };
    // A line in quotation marks, signed on that line or the next.
    let signed = || {
        let mut lines = text.lines().zip(source.lines().skip(1).chain([""]));
        let is_signed = |line: &str, next: &str| {
            line.rsplit_once(['"', '”', '“', '»', '」']).is_some_and(|(said, rest)| {
                said.len() >= 30 && is_signature(if rest.is_empty() { next } else { rest }) && !said.contains("\":")
            })
        };
        lines
            .find(|(line, next)| source[line.clone()].starts_with(OPENERS) && is_signed(&source[line.clone()], next))
            .map(|(line, _)| text.exact_passage(&line))
    };
    headed.or_else(quoted).or_else(signed)
}

/// Whether a line could be "Ana Ruiz, head chef", and is not a sentence.
fn is_name(line: &str) -> bool {
    let line = line.trim_matches([' ', '—', '–', '-']);
    let name = line.split([',', '·']).next().unwrap_or(line);
    line.len() <= 90
        && name.split(' ').count() <= 4
        && name.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && !(line.ends_with(['.', ':', '!', '?']) && line.split(' ').count() > 5)
}

const OPENERS: [char; 5] = ['"', '“', '„', '«', '「'];
