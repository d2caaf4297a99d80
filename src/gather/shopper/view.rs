//! The page or document that the shopper is looking at, and how much of it has been shown.

use url::Url;

use super::document::{Document, Search};
use crate::browser::{Line, Page};
use crate::record::{Control, Observation};

const LONGEST_ADDRESS: usize = 200;

/// What `find` and `more` work on, and relative addresses start from.
pub(super) struct CurrentView {
    document: Document,
    url: Url,
    /// The part that was shown last, counting from 1.
    part: usize,
    in_browser: bool,
}

impl CurrentView {
    pub fn new(url: Url) -> Self {
        Self { document: Document::default(), url, part: 1, in_browser: false }
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Whether this is the browser's page, and not the answer to a request.
    pub fn in_browser(&self) -> bool {
        self.in_browser
    }

    pub fn control(&self, reference: u64) -> Option<&Control> {
        self.document.control(reference)
    }

    /// Whether its text has an address on the same host and port.
    pub fn names_host_of(&self, url: &Url) -> bool {
        url.has_host() && self.document.text.contains(&format!("//{}", url.authority()))
    }

    pub fn lines(&self) -> Vec<Line> {
        self.document.lines()
    }

    pub fn parts(&self) -> usize {
        self.document.parts().len()
    }

    /// Whether its first part differs from that of `earlier`.
    pub fn starts_unlike(&self, earlier: &Document) -> bool {
        !self.document.text.starts_with(&earlier.text[..earlier.parts()[0].end])
    }

    pub fn next_part(&self) -> usize {
        self.part + 1
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.url.clone());
    }

    /// Turns to text that did not come from the browser, and shows its first part.
    pub fn show_text(&mut self, url: Url, text: String) -> Observation {
        *self = Self { document: Document::plain(text), ..Self::new(url) };
        self.first_part()
    }

    /// Turns to the browser's page. Shows its first part if it is new, and otherwise what has changed.
    pub fn show_page(&mut self, page: Page) -> Observation {
        let continues = self.in_browser && !page.is_new;
        let earlier = self.set_page(page);
        if continues { self.show_changes(&earlier) } else { self.first_part() }
    }

    /// Turns to the browser's page, and gives back the document that it replaces.
    pub fn set_page(&mut self, page: Page) -> Document {
        self.in_browser = true;
        if let Some(url) = page.url {
            self.url = url;
        }
        std::mem::replace(&mut self.document, page.lines.into_iter().collect())
    }

    fn first_part(&mut self) -> Observation {
        self.show_part(1).expect("every document has a first part")
    }

    /// Nothing if there is no such part.
    pub fn show_part(&mut self, number: usize) -> Option<Observation> {
        let parts = self.document.parts();
        let part = parts.get(number.checked_sub(1)?)?;
        let extent = match parts.len() {
            1 if part.is_empty() => " has no text".to_owned(),
            1 => String::new(),
            count => format!(" (part {number} of {count}; use more or find for the rest)"),
        };
        self.part = number;
        let excerpt = self.document.excerpt(std::slice::from_ref(part));
        Some(self.observation(format!("{}{extent}", self.address()), excerpt))
    }

    pub fn show_changes(&self, earlier: &Document) -> Observation {
        let (added, gone) = self.document.changes_since(earlier);
        let parts = added.parts();
        let summary = match (parts[0].is_empty(), gone) {
            (true, 0) => "nothing changed".to_owned(),
            (true, _) => format!("{gone} line(s) went and none came"),
            (false, _) if parts.len() > 1 => {
                "the first of the new lines follow; use more or find for the rest".to_owned()
            }
            (false, _) => format!("{gone} line(s) went, and these are new"),
        };
        self.observation(format!("On {}, {summary}.", self.address()), added.excerpt(&parts[..1]))
    }

    pub fn find(&self, search: &Search) -> Observation {
        let (count, passages) = self.document.find(search);
        self.observation(format!("{count} match(es) on {}", self.address()), passages)
    }

    fn address(&self) -> &str {
        let url = self.url.as_str();
        &url[..url.len().min(LONGEST_ADDRESS)]
    }

    fn observation(&self, note: String, mut excerpt: Document) -> Observation {
        Observation {
            content: std::mem::take(&mut excerpt.text).into(),
            controls: excerpt.into_controls(),
            url: Some(self.url.clone()),
            ..Observation::note(note)
        }
    }
}
