//! Sentences for a page.

use askama::Template;
use askama::filters::HtmlSafe;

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
