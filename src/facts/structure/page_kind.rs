//! Whether a page sells something, or tells of other people's doings.

use super::controls;
use crate::facts::catalog::is_for_sale;
use crate::facts::document::Reading;
use crate::formats::html::Page;

/// What a page is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageKind {
    /// It marks up a product, or is no article and has a control that buys one.
    Product,
    /// It says that it is an article or a post.
    Article,
    /// Anything else.
    Other,
}

/// A line as long as this is a paragraph of running text.
const PARAGRAPH: usize = 120;
/// How many such paragraphs make a story of a page that only Open Graph calls an article.
const FEWEST_PARAGRAPHS: usize = 8;

impl PageKind {
    pub fn of(document: &Reading) -> Self {
        let Some(page) = document.page() else { return Self::Other };
        if document.offer.is_some() || page.items.iter().any(is_for_sale) {
            Self::Product
        } else if is_article(page, document.text.as_str()) {
            Self::Article
        } else if controls::buying(document).next().is_some() {
            Self::Product
        } else {
            Self::Other
        }
    }
}

fn is_article(page: &Page, text: &str) -> bool {
    let mut types = page.items.iter().flat_map(|item| &item.types);
    let is_marked = types.any(|name| name != "TechArticle" && (name.ends_with("Article") || name == "BlogPosting"));
    // Site builders call every page an article in Open Graph, so that needs a date or a long text beside it.
    let is_long = text.lines().filter(|line| line.len() >= PARAGRAPH).nth(FEWEST_PARAGRAPHS).is_some();
    is_marked || page.meta("og:type") == Some("article") && (page.meta("article:published_time").is_some() || is_long)
}
