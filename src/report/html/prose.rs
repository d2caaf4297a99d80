//! Sentences for a page.

use std::sync::LazyLock;

use askama::Template;
use askama::filters::HtmlSafe;
use regex::Regex;

use crate::record::MARKS;
use crate::report::inline::{Span, spans};

/// A sentence whose code is set as code. Its template escapes every part.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for span in spans %}{% if span.is_code %}<code>{{ span.text }}</code>{% else %}{{ span.text }}{% endif %}{% endfor %}"
)]
pub(super) struct Prose<'a> {
    spans: Vec<Span<'a>>,
}

impl HtmlSafe for Prose<'_> {}

pub(super) fn prose(sentence: &str) -> Prose<'_> {
    Prose { spans: spans(sentence) }
}

/// What a shopper was shown, with each of our marks as a small tag that names it, such as `link`.
pub(super) fn observed(content: &str) -> Prose<'_> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(MARKS).expect("a literal"));
    let mut spans = Vec::new();
    let mut end = 0;
    for mark in MARK.find_iter(content) {
        let inside = mark.as_str().trim_matches(['[', ']']);
        // A control's mark begins with its number, which means nothing to a reader.
        let name = inside.split_once(' ').map_or(inside, |(_, role)| role);
        spans.push(Span { text: &content[end..mark.start()], is_code: false });
        spans.push(Span { text: name, is_code: true });
        end = mark.end();
    }
    spans.push(Span { text: &content[end..], is_code: false });
    Prose { spans }
}
