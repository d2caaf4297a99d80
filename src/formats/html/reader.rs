//! Gathers a page's facts and text from its tags, as they come.

use std::collections::HashMap;
use std::sync::Arc;

use html5gum::State;

use super::tag::{Tag, is_void, separator};
use super::{Link, Page, Quotation};
use crate::formats::excerpt;
use crate::formats::html::Entry;
use crate::formats::markup::{Item, local_name, read_json_ld};

/// The most text that is kept as one link's label or one property's value.
const LONGEST_LABEL: usize = 200;
/// Quotations may nest, so reading them all would not be linear.
const MOST_QUOTATIONS: usize = 200;

/// An element that has not ended yet.
#[derive(Default)]
struct Open {
    name: String,
    /// Where its text begins in [`Reader::text`] and in [`Reader::all_text`].
    starts: (usize, usize),
    hides: bool,
    is_json_ld: bool,
    is_button: bool,
    is_testimonial: bool,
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
    form: Option<Arc<str>>,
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
        if !self.inside("template") {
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
        let link = |href: &str, label: Option<&str>| Link {
            href: href.trim().to_owned(),
            label: label.or(tag.get("aria-label")).or(tag.get("title")).unwrap_or_default().to_owned(),
            rel: tag.lower("rel"),
            at: self.text.len()..self.text.len(),
            form: self.form.clone().filter(|_| href.is_empty()),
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
            ("input", _) => match tag.lower("type").as_str() {
                "password" => self.page.has_password_field = true,
                "submit" | "button" => self.page.buttons.push(link("", tag.get("value"))),
                _ => {}
            },
            ("img", _) => push_words(&mut self.all_text, tag.get("alt").unwrap_or_default()),
            ("script", _) => {
                open.is_json_ld = tag.lower("type").starts_with("application/ld+json");
                self.page.scripts.extend(tag.get("src").map(str::to_owned));
            }
            ("meta", _) => self.note_meta(tag),
            ("form", _) => {
                self.form = Some(["action", "id", "class"].map(|name| excerpt(&tag.lower(name))).join(" ").into());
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
        open.is_testimonial = !matches!(tag.name.as_str(), "html" | "body" | "main")
            && tag.get("class").is_some_and(|class| class.contains("testimonial") || class.contains("Testimonial"));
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
        self.separate(&open.name);
        match open.name.as_str() {
            "form" => self.form = None,
            _ if at.is_empty() => {}
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "summary" | "dt" => {
                self.page.headings.push(at);
                self.page.entries.push(Entry { start: self.text.len(), list: self.text.len() });
            }
            "pre" | "code" if !self.inside("pre") && !self.inside("code") => self.page.code.push(at),
            name if (name == "blockquote" || open.is_testimonial) && self.page.quotations.len() < MOST_QUOTATIONS => {
                let is_attributed = open.is_testimonial || self.source.is_some_and(|source| at.contains(&source));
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
