//! How a site is built and what it says of itself. No point rests on this: it only lets advice suit the site.

mod pages;
mod platform;
mod read;
#[cfg(test)]
mod tests;

use std::fmt;

pub use platform::{Firewall, Platform};
use url::Url;

/// The default is a site of which nothing is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SiteProfile {
    /// The homepage's address after redirects, with no query.
    pub home: Option<Url>,
    pub name: Option<String>,
    /// The homepage's own description, or its first paragraph.
    pub description: Option<String>,
    pub kind: SiteKind,
    pub platform: Option<Platform>,
    pub firewall: Option<Firewall>,
    /// The site's own public pages, but for the homepage.
    pub pages: Vec<PageLink>,
    /// A product page, or else the pricing page.
    pub offer_page: Option<PageLink>,
    pub openapi: Option<Url>,
    /// The documented call that is most surely paid.
    pub call: Option<DocumentedCall>,
    /// An address that the site gives for its sitemap, at which there is none.
    pub broken_sitemap: Option<Url>,
}

/// A page, with the site's own words for it.
#[derive(Clone, Debug, PartialEq)]
pub struct PageLink {
    pub url: Url,
    pub title: String,
}

/// How a site sells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SiteKind {
    /// Goods, through a cart.
    Retail,
    /// Calls to an API.
    Api,
    /// The site shows neither.
    #[default]
    Unknown,
}

/// A call that the site documents.
#[derive(Clone, Debug, PartialEq)]
pub struct DocumentedCall {
    pub method: String,
    pub path: String,
    pub is_paid: bool,
    /// What it answered, if it was tried.
    pub status: Option<u16>,
}

impl fmt::Display for DocumentedCall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.method, self.path)
    }
}

impl SiteProfile {
    /// The firewall, unless it belongs to the platform and so is out of the owner's reach.
    pub fn own_firewall(&self) -> Option<Firewall> {
        self.firewall.filter(|_| !self.platform.is_some_and(Platform::is_hosted))
    }
}
