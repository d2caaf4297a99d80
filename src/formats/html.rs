//! What an HTML page says, read in one streaming pass so that time is linear however it nests.

mod parts;
mod reader;
mod tag;

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, Span, Tokenizer};

pub use self::parts::{Part, Parts};
use self::reader::Reader;
use self::tag::Tag;
use super::markup::Item;

/// The facts of a page. Ranges are places in its visible text.
#[derive(Debug, Default)]
pub struct Page {
    pub title: String,
    pub base: Option<String>,
    /// Where a `<meta http-equiv=refresh>` sends a browser within a few seconds.
    pub refresh: Option<String>,
    pub links: Vec<Link>,
    pub buttons: Vec<Link>,
    /// The addresses of its scripts.
    pub scripts: Vec<String>,
    pub headings: Vec<Range<usize>>,
    /// The first `<h1>` with text that is no link, as a logo is.
    pub main_heading: Option<Range<usize>>,
    pub forms: Vec<Form>,
    pub parts: Parts,
    /// The JSON-LD scripts that do not parse.
    pub broken_json_ld: Vec<BrokenJsonLd>,
    pub code: Vec<Range<usize>>,
    pub quotations: Vec<Quotation>,
    pub entries: Vec<Entry>,
    pub items: Vec<Item>,
    /// `<meta>` names and properties, with their content.
    pub meta: Vec<(String, String)>,
    pub has_password_field: bool,
}

/// A JSON-LD script that does not parse.
#[derive(Debug)]
pub struct BrokenJsonLd {
    /// The script's text.
    pub source: String,
    /// What the parser found wrong.
    pub error: String,
}

/// A `<form>`.
#[derive(Debug, Default)]
pub struct Form {
    /// Its action, id and class.
    pub names: String,
    /// How many fields a visitor can fill in.
    pub fields: usize,
}

/// A block that an earlier line introduces: an item of a list, or what directly follows a heading.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub start: usize,
    /// Where its list begins, just below that line.
    pub list: usize,
}

/// An `<a>`, a `<link>` or a button.
#[derive(Debug, Default)]
pub struct Link {
    pub href: String,
    pub label: String,
    pub rel: String,
    pub at: Range<usize>,
    /// Its class, id and the like.
    pub names: String,
    pub has_image: bool,
    /// Whether it is in a `<nav>` or a `<footer>`, even with no text.
    pub is_in_navigation: bool,
    /// A hash of the tags that lead to it, which the links of repeated cards share. It is 0 for a `<link>`.
    pub shape: u64,
    /// For a button, the place in [`Page::forms`] of the form that it is in.
    pub form: Option<usize>,
}

/// A block quotation.
#[derive(Debug)]
pub struct Quotation {
    pub at: Range<usize>,
    /// Whether the markup gives it a source.
    pub is_attributed: bool,
}

impl Page {
    /// The page's facts and its visible text, one block to a line.
    pub fn parse(html: &str) -> (Self, String) {
        let mut reader = Reader::default();
        let mut tag = Tag::default();
        let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
            let text = String::from_utf8_lossy;
            match event {
                CallbackEvent::OpenStartTag { name } => tag = Tag::named(text(name).into()),
                CallbackEvent::AttributeName { name } => tag.begin_attribute(name),
                CallbackEvent::AttributeValue { value } if tag.wants_value => tag.set_value(&text(value)),
                CallbackEvent::CloseStartTag { self_closing } => return reader.open(&tag, self_closing),
                CallbackEvent::EndTag { name } => reader.close(&text(name)),
                CallbackEvent::String { value } => reader.write(&text(value)),
                _ => {}
            }
            None
        });
        let mut tokenizer = Tokenizer::new_with_emitter(html, Lenient(emitter));
        while let Some(Ok(state)) = tokenizer.next() {
            tokenizer.set_state(state);
        }
        drop(tokenizer);
        reader.finish()
    }

    /// Whether a place in the text is inside a link.
    pub fn is_linked(&self, at: usize) -> bool {
        self.link_at(at).is_some()
    }

    /// The link around a place in the text.
    pub fn link_at(&self, at: usize) -> Option<&Link> {
        let before = &self.links[..self.links.partition_point(|link| link.at.start <= at)];
        before.last().filter(|link| link.at.contains(&at))
    }

    /// The `<a>` elements.
    pub fn anchors(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.shape != 0)
    }

    /// The content of a `<meta>` element.
    pub fn meta(&self, name: &str) -> Option<&str> {
        self.meta.iter().find(|(own, _)| own == name).map(|(_, content)| content.as_str())
    }

    /// Whether a place in the text is inside a code sample.
    pub fn is_code(&self, at: usize) -> bool {
        self.code.get(self.code.partition_point(|code| code.end <= at)).is_some_and(|code| code.contains(&at))
    }
}

/// The text that a visitor sees, one block to a line.
pub fn readable_text(html: &str) -> String {
    Page::parse(html).1.trim_end().to_owned()
}

/// Spares the tokenizer from checking each character for errors that nobody reads.
struct Lenient<E>(E);

impl<E: Emitter> ForwardingEmitter for Lenient<E> {
    type Token = E::Token;

    fn inner(&mut self) -> &mut impl Emitter<Token = Self::Token> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_what_a_visitor_sees_is_text() {
        let html = "<title>T</title><style>a{}</style><!-- <b>old</b> --><script>'<p>no</p>'</script>\
            <template><p>no<template>no</template>no</template><p hidden>no<p><b>&#36;</b><i>29</i>&nbsp;a\n month\
            <svg><title/><style/></svg><noscript><p>Plain</p></noscript><a href=a>One</a><a href=b>Two</a>";
        assert_eq!(readable_text(html), "$29 a month\nPlain\nOne Two");
    }

    #[test]
    fn links_keep_labels_from_closed_menus_and_images() {
        let (page, _) =
            Page::parse("<ul hidden><a href=/p>Preise</a></ul><a href=/d><img alt=Docs></a><template><a href=/x>");
        let links: Vec<_> = page.links.iter().map(|link| (link.href.as_str(), link.label.as_str())).collect();
        assert_eq!(links, [("/p", "Preise"), ("/d", "Docs")]);
    }

    #[test]
    fn microdata_and_json_ld_give_the_same_items() {
        let microdata = "<div itemscope itemtype=https://schema.org/Product><b itemprop=name>Tile</b>\
            <p itemprop=offers itemscope itemtype=https://schema.org/Offer><meta itemprop=price content=12></div>";
        let json_ld = r#"<script type="application/ld+json">/*<![CDATA[*/
            {"@type": "schema:Product", "name": "Tile", "offers": [{"@type": "Offer", "price": 12}]};</script>"#;
        assert_eq!(Page::parse(microdata).0.items, Page::parse(json_ld).0.items);
        assert_eq!(Page::parse(json_ld).0.items[1].get(&["price"]), Some("12"));
    }

    #[test]
    fn depth_is_no_obstacle() {
        let html = format!("{}deep{}", "<div><b itemscope>".repeat(30_000), "</i>".repeat(30_000));
        assert_eq!(readable_text(&html), "deep");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ranges_lie_in_the_text(html in "(</?(a|a href=x|p|h1|pre|svg|b hidden|template|button|blockquote)/?>|[ \né]|\\PC){0,60}") {
            let (page, text) = Page::parse(&html);
            let links = page.links.iter().chain(&page.buttons).map(|link| &link.at);
            for range in links.chain(&page.headings).chain(&page.code).chain(page.quotations.iter().map(|quotation| &quotation.at)) {
                prop_assert!(text.get(range.clone()).is_some());
            }
        }
    }
}
