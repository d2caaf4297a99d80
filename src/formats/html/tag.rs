//! A start tag with the attributes that matter, and what its name means for the text.

use itertools::Itertools;

/// Stands for all `data-` attributes of a control, each kept as its name and value.
const DATA: &str = "data-";
/// The most that is kept of one of a control's names.
const LONGEST_NAME: usize = 200;

const ATTRIBUTES: [&str; 26] = [
    "href",
    "rel",
    "type",
    "class",
    "id",
    "hidden",
    "style",
    "alt",
    "title",
    "aria-label",
    "value",
    "name",
    "content",
    "property",
    "http-equiv",
    "itemscope",
    "itemtype",
    "itemprop",
    "typeof",
    "spec-url",
    "data-url",
    "src",
    "action",
    "role",
    "onclick",
    DATA,
];

#[derive(Default)]
pub struct Tag {
    pub name: String,
    attributes: Vec<(&'static str, String)>,
    pub wants_value: bool,
}

impl Tag {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn begin_attribute(&mut self, name: &[u8]) {
        let known = ATTRIBUTES.into_iter().find(|known| known.as_bytes() == name && self.get(known).is_none());
        let is_control = matches!(self.name.as_str(), "a" | "button" | "input");
        let known =
            known.or((is_control && name.starts_with(DATA.as_bytes()) && self.attributes.len() < 16).then_some(DATA));
        self.wants_value = known.is_some();
        let opening = if known == Some(DATA) { format!("{} ", String::from_utf8_lossy(name)) } else { String::new() };
        self.attributes.extend(known.map(|name| (name, opening)));
    }

    pub fn set_value(&mut self, text: &str) {
        if let Some((_, value)) = self.attributes.last_mut() {
            value.push_str(text);
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| *own == name).map(|(_, value)| value.as_str())
    }

    pub fn lower(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// What the page's author calls the element, for styles, scripts and tests.
    pub fn names(&self) -> String {
        let naming = |name: &str| matches!(name, "class" | "id" | "name" | "action" | "onclick" | DATA);
        let values = self.attributes.iter().filter(|(name, _)| naming(name));
        values.map(|(_, value)| &value[..value.floor_char_boundary(LONGEST_NAME)]).join(" ")
    }

    pub fn is_hidden(&self) -> bool {
        // React streams server-rendered content in hidden elements with ids such as "S:1".
        let streamed = self.get("id").is_some_and(|id| id.starts_with("S:"));
        self.get("hidden").is_some() && !streamed || self.lower("style").replace(' ', "").contains("display:none")
    }
}

/// What parts an element's text from its neighbours'.
pub fn separator(name: &str) -> Option<char> {
    match name {
        "a" | "button" | "label" | "td" | "th" | "img" | "input" => Some(' '),
        "address" | "article" | "aside" | "blockquote" | "br" | "dd" | "details" | "div" | "dl" | "dt" | "fieldset"
        | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hr"
        | "li" | "main" | "nav" | "ol" | "option" | "p" | "pre" | "section" | "summary" | "table" | "tr" | "ul" => {
            Some('\n')
        }
        _ => None,
    }
}

pub fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "source"
            | "track"
            | "wbr"
    )
}
