//! Gathers a page's facts and text from its tags, as they come.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use html5gum::State;

use super::parts::Marks;
use super::tag::{Tag, is_void, separator};
use super::{BrokenJsonLd, Form, Link, Page, Quotation};
use crate::formats::html::Entry;
use crate::formats::markup::{Item, local_name, read_json_ld};

/// The most text that is kept as one link's label or one property's value.
const LONGEST_LABEL: usize = 200;
/// Quotations may nest, so reading them all would not be linear.
const MOST_QUOTATIONS: usize = 200;
/// After a longer wait, a refresh is a timeout and not a move.
const LONGEST_REFRESH_SECONDS: f32 = 10.0;

/// An element that has not ended yet.
#[derive(Default)]
struct Open {
    name: String,
    /// Where its text begins in [`Reader::text`] and in [`Reader::all_text`].
    starts: (usize, usize),
    hides: bool,
    is_json_ld: bool,
    is_button: bool,
    marks: Marks,
    /// A hash of its tag and those around it.
    shape: u64,
    /// How many images came before it.
    images: usize,
    opens_item: bool,
    link: Option<usize>,
    /// The item and the property that this element's text is the value of.
    property: Option<(usize, String)>,
}

#[derive(Default)]
pub struct Reader {
    page: Page,
    text: String,
    /// The text with that of hidden elements, since closed menus hold links and hidden spans hold data.
    all_text: String,
    stack: Vec<Open>,
    /// How many elements of each name are open, so that a stray end tag costs no search.
    open: HashMap<String, usize>,
    hidden: usize,
    items: Vec<usize>,
    form: Option<usize>,
    images: usize,
    /// Where the latest `<cite>` or the like began.
    source: Option<usize>,
}

impl Reader {
    pub fn finish(mut self) -> (Page, String) {
        while self.pop().is_some() {}
        (self.page, self.text)
    }

    fn inside(&self, name: &str) -> bool {
        self.open.get(name).is_some_and(|count| *count > 0)
    }

    pub fn open(&mut self, tag: &Tag, self_closing: bool) -> Option<State> {
        let name = tag.name.as_str();
        self.close_implied(name);
        self.separate(name);
        let mut open =
            Open { name: tag.name.clone(), starts: (self.text.len(), self.all_text.len()), ..Open::default() };
        let mut shape = DefaultHasher::new();
        (self.stack.last().map(|parent| parent.shape), name).hash(&mut shape);
        open.shape = shape.finish();
        open.images = self.images;
        if !self.inside("template") {
            open.marks = Marks::of(tag);
            self.note(tag, &mut open);
            self.note_markup(tag, &mut open);
        }
        // A page that hides its whole body is waiting for a script to show it.
        open.hides = name == "template" || tag.is_hidden() && !matches!(name, "html" | "body");
        self.hidden += usize::from(open.hides);
        match self.open.get_mut(name) {
            Some(count) => *count += 1,
            None => drop(self.open.insert(tag.name.clone(), 1)),
        }
        self.stack.push(open);
        if is_void(name) || self_closing && self.inside("svg") {
            self.pop();
            return None;
        }
        // A reader without scripts sees what is in `<noscript>`.
        html5gum::naive_next_state(name.as_bytes()).filter(|_| name != "noscript")
    }

    /// Ends the elements whose end tags may be left out before this one.
    fn close_implied(&mut self, name: &str) {
        let siblings: &[&str] = match name {
            "a" => return self.close("a"),
            "dt" | "dd" => &["dt", "dd"],
            "td" | "th" => &["td", "th"],
            "tr" => &["td", "th", "tr"],
            "li" | "option" => &[name],
            _ => &[],
        };
        let is_block = separator(name) == Some('\n') && name != "br" || !siblings.is_empty();
        let ends = |open: &Open| open.name == "p" && is_block || siblings.contains(&open.name.as_str());
        while self.stack.last().is_some_and(ends) {
            self.pop();
        }
    }

    fn note(&mut self, tag: &Tag, open: &mut Open) {
        let shape = if tag.name == "link" { 0 } else { open.shape };
        let link = |href: &str, label: Option<&str>| Link {
            href: href.trim().to_owned(),
            label: label.or(tag.get("aria-label")).or(tag.get("title")).unwrap_or_default().to_owned(),
            rel: tag.lower("rel"),
            at: self.text.len()..self.text.len(),
            names: tag.names(),
            has_image: false,
            is_in_navigation: self.inside("nav") || self.inside("footer"),
            shape,
            form: self.form.filter(|_| href.is_empty()),
        };
        let here = self.text.len();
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
            ("input", _) if matches!(tag.lower("type").as_str(), "submit" | "button" | "image") => {
                self.page.buttons.push(link("", tag.get("value").or(tag.get("alt"))));
            }
            ("input" | "select" | "textarea", _) => self.note_field(tag),
            ("img", _) => {
                self.images += 1;
                push_words(&mut self.all_text, tag.get("alt").unwrap_or_default());
            }
            ("script", _) => {
                open.is_json_ld = tag.lower("type").starts_with("application/ld+json");
                self.page.scripts.extend(tag.get("src").map(str::to_owned));
            }
            ("meta", _) => self.note_meta(tag),
            ("form", _) => {
                self.form = Some(self.page.forms.len());
                self.page.forms.push(Form { names: tag.names(), fields: 0 });
            }
            ("li", _) => {
                self.page
                    .entries
                    .push(Entry { start: here, list: self.stack.last().map_or(here, |list| list.starts.0) });
            }
            ("cite" | "figcaption" | "footer", _) => {
                self.source = Some(here);
                let just_ended = self.page.quotations.last_mut().filter(|quotation| quotation.at.end + 1 >= here);
                if let Some(quotation) = just_ended.filter(|_| tag.name != "footer") {
                    quotation.is_attributed = true;
                }
            }
            _ => {}
        }
        // API viewers name their document in an attribute.
        if let Some(spec) = tag.get("spec-url").or(tag.get("data-url").filter(|_| tag.name == "script")) {
            let at = self.text.len()..self.text.len();
            self.page.links.push(Link { href: spec.to_owned(), rel: "service-desc".to_owned(), at, ..Link::default() });
        }
    }

    fn note_field(&mut self, tag: &Tag) {
        let kind = tag.lower("type");
        self.page.has_password_field |= kind == "password";
        if let Some(form) = self.form.filter(|_| kind != "hidden" && !tag.is_hidden()) {
            self.page.forms[form].fields += 1;
        }
    }

    fn note_meta(&mut self, tag: &Tag) {
        let content = tag.get("content").unwrap_or_default();
        if tag.lower("http-equiv") == "refresh" {
            let (delay, target) = content.split_once([';', ',']).unwrap_or_default();
            let is_move = delay.trim().parse().is_ok_and(|seconds: f32| seconds <= LONGEST_REFRESH_SECONDS);
            let target = target
                .split_once('=')
                .filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"))
                .map_or(target, |(_, url)| url);
            // What is in `<noscript>` moves only the browsers that run no scripts.
            if is_move && !self.inside("noscript") {
                self.page.refresh = Some(target.trim_matches(['\'', '"', ' ']).to_owned());
            }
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

    pub fn close(&mut self, name: &str) {
        if self.inside(name) {
            while self.pop().is_some_and(|closed| closed != name) {}
        }
    }

    fn pop(&mut self) -> Option<String> {
        let open = self.stack.pop()?;
        *self.open.get_mut(&open.name)? -= 1;
        self.hidden -= usize::from(open.hides);
        let at = open.starts.0..self.text.len();
        let label = &self.all_text[open.starts.1..self.all_text.floor_char_boundary(open.starts.1 + LONGEST_LABEL)];
        if let Some(place) = open.link {
            let link = if open.is_button { &mut self.page.buttons[place] } else { &mut self.page.links[place] };
            link.at = at.clone();
            link.has_image = self.images > open.images;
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
        for part in open.marks.parts(at.len()).filter(|_| !at.is_empty()) {
            self.page.parts.add(part, at.clone());
        }
        if open.name == "h1" && !at.is_empty() && !self.page.is_linked(at.start) {
            self.page.main_heading.get_or_insert(at.clone());
        }
        self.separate(&open.name);
        match open.name.as_str() {
            "form" => self.form = None,
            _ if at.is_empty() => {}
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "summary" | "dt" => {
                self.page.headings.push(at);
                self.page.entries.push(Entry { start: self.text.len(), list: self.text.len() });
            }
            "pre" | "code" if !self.inside("pre") && !self.inside("code") => self.page.code.push(at),
            "blockquote" if self.page.quotations.len() < MOST_QUOTATIONS => {
                let is_attributed = self.source.is_some_and(|source| at.contains(&source));
                self.page.quotations.push(Quotation { at, is_attributed });
            }
            _ => {}
        }
        Some(open.name)
    }

    fn separate(&mut self, name: &str) {
        let Some(separator) = separator(name) else { return };
        push_words(&mut self.all_text, " ");
        if self.hidden == 0 {
            push_separator(&mut self.text, separator);
        }
    }

    pub fn write(&mut self, text: &str) {
        match self.stack.last().map(|open| (open.name.as_str(), open.is_json_ld)) {
            Some((_, true)) => {
                if let Err(error) = read_json_ld(text, &mut self.page.items) {
                    self.page.broken_json_ld.push(BrokenJsonLd { source: text.to_owned(), error: error.to_string() });
                }
            }
            Some(("title", _)) if self.page.title.is_empty() && !self.inside("svg") => {
                push_words(&mut self.page.title, &text[..text.floor_char_boundary(2 * LONGEST_LABEL)]);
            }
            Some(("script" | "style" | "title" | "iframe" | "noembed" | "textarea", _)) => {}
            Some(("sup", _)) if self.hidden == 0 && is_raised_cents(&self.text, text) => {
                self.text.extend([".", text.trim()])
            }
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

/// Whether a superscript holds the cents of the number before it.
fn is_raised_cents(before: &str, raised: &str) -> bool {
    let raised = raised.trim();
    before.ends_with(|c: char| c.is_ascii_digit())
        && raised.len() == 2
        && raised.bytes().all(|byte| byte.is_ascii_digit())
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
