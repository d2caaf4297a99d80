//! What an HTML page says, read in one streaming pass so that time is linear however it nests.

mod tag;

use std::collections::HashMap;
use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};

use self::tag::{Tag, is_void, separator};
use super::markup::{Item, local_name, read_json_ld};

/// The most text that is kept as one link's label or one property's value.
const LONGEST_LABEL: usize = 200;

/// The facts of a page. Ranges are places in its visible text.
#[derive(Debug, Default)]
pub struct Page {
    pub title: String,
    pub base: Option<String>,
    /// Where a `<meta http-equiv=refresh>` leads.
    pub refresh: Option<String>,
    pub links: Vec<Link>,
    pub buttons: Vec<Link>,
    pub headings: Vec<Range<usize>>,
    pub code: Vec<Range<usize>>,
    /// Block quotations, and elements whose class calls them testimonials.
    pub quotations: Vec<Range<usize>>,
    pub items: Vec<Item>,
    /// `<meta>` names and properties, with their content.
    pub meta: Vec<(String, String)>,
    pub has_password_field: bool,
}

/// An `<a>`, a `<link>` or a button.
#[derive(Debug, Default)]
pub struct Link {
    pub href: String,
    pub label: String,
    pub rel: String,
    pub at: Range<usize>,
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
        let mut tokenizer = Tokenizer::new_with_emitter(html, emitter);
        while let Some(Ok(state)) = tokenizer.next() {
            tokenizer.set_state(state);
        }
        drop(tokenizer);
        while reader.pop().is_some() {}
        (reader.page, reader.text)
    }

    /// Whether a place in the text is inside a link.
    pub fn is_linked(&self, at: usize) -> bool {
        let before = &self.links[..self.links.partition_point(|link| link.at.start <= at)];
        before.last().is_some_and(|link| link.at.contains(&at))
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

/// An element that has not ended yet.
#[derive(Default)]
struct Open {
    name: String,
    /// Where its text begins in [`Reader::text`] and in [`Reader::all_text`].
    starts: (usize, usize),
    hides: bool,
    is_json_ld: bool,
    is_button: bool,
    is_quotation: bool,
    opens_item: bool,
    link: Option<usize>,
    /// The item and the property that this element's text is the value of.
    property: Option<(usize, String)>,
}

#[derive(Default)]
struct Reader {
    page: Page,
    text: String,
    /// The text with that of hidden elements, since closed menus hold links and hidden spans hold data.
    all_text: String,
    stack: Vec<Open>,
    /// How many elements of each name are open, so that a stray end tag costs no search.
    open: HashMap<String, usize>,
    hidden: usize,
    items: Vec<usize>,
}

impl Reader {
    fn inside(&self, name: &str) -> bool {
        self.open.get(name).is_some_and(|count| *count > 0)
    }

    fn open(&mut self, tag: &Tag, self_closing: bool) -> Option<State> {
        let name = tag.name.as_str();
        let top = self.stack.last().map_or("", |open| open.name.as_str());
        if top == "p" && separator(name) == Some('\n') && name != "br"
            || top == name && matches!(name, "li" | "dt" | "dd" | "option" | "td" | "th" | "tr")
        {
            self.pop();
        } else if name == "a" {
            self.close("a");
        }
        self.separate(name);
        let mut open =
            Open { name: tag.name.clone(), starts: (self.text.len(), self.all_text.len()), ..Open::default() };
        if !self.inside("template") {
            self.note(tag, &mut open);
            self.note_markup(tag, &mut open);
        }
        // A page that hides its whole body is waiting for a script to show it.
        open.hides = name == "template" || tag.is_hidden() && !matches!(name, "html" | "body");
        self.hidden += usize::from(open.hides);
        *self.open.entry(tag.name.clone()).or_default() += 1;
        self.stack.push(open);
        if is_void(name) || self_closing && self.inside("svg") {
            self.pop();
            return None;
        }
        // A reader without scripts sees what is in `<noscript>`.
        html5gum::naive_next_state(name.as_bytes()).filter(|_| name != "noscript")
    }

    fn note(&mut self, tag: &Tag, open: &mut Open) {
        let link = |href: &str, label: Option<&str>| Link {
            href: href.trim().to_owned(),
            label: label.or(tag.get("aria-label")).or(tag.get("title")).unwrap_or_default().to_owned(),
            rel: tag.lower("rel"),
            at: self.text.len()..self.text.len(),
        };
        match (tag.name.as_str(), tag.get("href")) {
            ("a" | "area" | "link", Some(href)) => {
                open.link = Some(self.page.links.len());
                self.page.links.push(link(href, None));
            }
            ("a" | "button", _) => {
                open.link = Some(self.page.buttons.len());
                self.page.buttons.push(link("", None));
                open.is_button = true;
            }
            ("base", Some(href)) => drop(self.page.base.get_or_insert_with(|| href.to_owned())),
            ("input", _) => match tag.lower("type").as_str() {
                "password" => self.page.has_password_field = true,
                "submit" | "button" => self.page.buttons.push(link("", tag.get("value"))),
                _ => {}
            },
            ("img", _) => push_words(&mut self.all_text, tag.get("alt").unwrap_or_default()),
            ("script", _) => open.is_json_ld = tag.lower("type").starts_with("application/ld+json"),
            ("meta", _) => self.note_meta(tag),
            _ => {}
        }
        // API viewers name their document in an attribute.
        if let Some(spec) = tag.get("spec-url").or(tag.get("data-url").filter(|_| tag.name == "script")) {
            let at = self.text.len()..self.text.len();
            self.page.links.push(Link { href: spec.to_owned(), rel: "service-desc".to_owned(), at, ..Link::default() });
        }
        open.is_quotation = tag.name == "blockquote" || tag.lower("class").contains("testimonial");
    }

    fn note_meta(&mut self, tag: &Tag) {
        let content = tag.get("content").unwrap_or_default();
        if tag.lower("http-equiv") == "refresh" {
            self.page.refresh = content.split_once('=').map(|(_, url)| url.trim_matches(['\'', '"', ' ']).to_owned());
        } else if let Some(name) = tag.get("property").or(tag.get("name")) {
            self.page.meta.push((name.to_ascii_lowercase(), content.to_owned()));
        }
    }

    fn note_markup(&mut self, tag: &Tag, open: &mut Open) {
        let names = |list: &str| list.split_whitespace().map(|name| local_name(name).to_owned()).collect::<Vec<_>>();
        let property = tag.get("itemprop").or(tag.get("property")).and_then(|list| names(list).pop());
        if let Some(types) = tag.get("itemtype").or(tag.get("typeof")).or(tag.get("itemscope").map(|_| "")) {
            open.opens_item = true;
            self.items.push(self.page.items.len());
            self.page.items.push(Item {
                types: names(types),
                held_as: property.unwrap_or_default(),
                ..Item::default()
            });
        } else if let (Some(name), Some(&item)) = (property, self.items.last()) {
            match ["content", "value", "href", "src"].into_iter().find_map(|attribute| tag.get(attribute)) {
                Some(value) => self.page.items[item].properties.push((name, value.to_owned())),
                None => open.property = Some((item, name)),
            }
        }
    }

    fn close(&mut self, name: &str) {
        if self.inside(name) {
            while self.pop().is_some_and(|closed| closed != name) {}
        }
    }

    fn pop(&mut self) -> Option<String> {
        let open = self.stack.pop()?;
        self.open.entry(open.name.clone()).and_modify(|count| *count -= 1);
        self.hidden -= usize::from(open.hides);
        let at = open.starts.0..self.text.len();
        let label = &self.all_text[open.starts.1..self.all_text.floor_char_boundary(open.starts.1 + LONGEST_LABEL)];
        if let Some(place) = open.link {
            let link = if open.is_button { &mut self.page.buttons[place] } else { &mut self.page.links[place] };
            link.at = at.clone();
            if !label.trim().is_empty() {
                link.label = label.trim().to_owned();
            }
        }
        if let Some((item, name)) = open.property {
            self.page.items[item].properties.push((name, label.to_owned()));
        }
        if open.opens_item {
            self.items.pop();
        }
        match open.name.as_str() {
            _ if at.is_empty() => {}
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "summary" | "dt" => self.page.headings.push(at),
            "pre" | "code" if !self.inside("pre") && !self.inside("code") => self.page.code.push(at),
            _ if open.is_quotation => self.page.quotations.push(at),
            _ => {}
        }
        self.separate(&open.name);
        Some(open.name)
    }

    fn separate(&mut self, name: &str) {
        let Some(separator) = separator(name) else { return };
        push_words(&mut self.all_text, " ");
        if self.hidden == 0 {
            push_separator(&mut self.text, separator);
        }
    }

    fn write(&mut self, text: &str) {
        match self.stack.last().map(|open| (open.name.as_str(), open.is_json_ld)) {
            Some((_, true)) => read_json_ld(text, &mut self.page.items),
            Some(("title", _)) if self.page.title.is_empty() && !self.inside("svg") => {
                push_words(&mut self.page.title, &text[..text.floor_char_boundary(2 * LONGEST_LABEL)]);
            }
            Some(("script" | "style" | "title" | "iframe" | "noembed" | "textarea", _)) => {}
            _ => {
                push_words(&mut self.all_text, text);
                if self.hidden == 0 && self.inside("pre") {
                    for (number, line) in text.split('\n').enumerate() {
                        if number > 0 {
                            push_separator(&mut self.text, '\n');
                        }
                        push_words(&mut self.text, line);
                    }
                } else if self.hidden == 0 {
                    push_words(&mut self.text, text);
                }
            }
        }
    }
}

/// Appends text with each run of white space as one space.
fn push_words(text: &mut String, more: &str) {
    for (number, word) in more.split(char::is_whitespace).enumerate() {
        if number > 0 {
            push_separator(text, ' ');
        }
        text.extend(word.split(['\u{ad}', '\u{200b}', '\u{feff}', '\0']));
    }
}

fn push_separator(text: &mut String, separator: char) {
    if separator == '\n' && text.ends_with(' ') {
        // The length stays the same, so ranges that were taken stay valid.
        text.pop();
        text.push('\n');
    } else if !text.is_empty() && !text.ends_with([' ', '\n']) {
        text.push(separator);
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
            for range in links.chain(&page.headings).chain(&page.code).chain(&page.quotations) {
                prop_assert!(text.get(range.clone()).is_some());
            }
        }
    }
}
