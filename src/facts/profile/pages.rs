//! The pages of a site that a guide or a sitemap could list.

use itertools::Itertools;
use url::Url;

use super::PageLink;
use crate::facts::Crawl;
use crate::facts::address::is_safe_to_follow;
use crate::facts::crawl::Document;
use crate::facts::links::LinkRole;
use crate::facts::operation::is_api_like;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::excerpt;
use crate::formats::hosts::resolve;

const MOST_PAGES: usize = 50;
/// The links of the homepage that are looked at.
const MOST_LINKS: usize = 400;

const LISTED: &[LinkRole] = &[
    LinkRole::Pricing,
    LinkRole::Product,
    LinkRole::Docs,
    LinkRole::About,
    LinkRole::Terms,
    LinkRole::Privacy,
    LinkRole::Refund,
];

/// The pages that were read, and then the others that the homepage links to.
pub(super) fn public_pages(crawl: &Crawl, home: &Document) -> Vec<PageLink> {
    let links = linked_pages(crawl, home);
    let read = crawl.own(LISTED).filter_map(|document| {
        let title = &document.page()?.title;
        // A link's text is usually shorter than a title, and many sites give every page the same title.
        let link = links.iter().find(|link| link.url == document.exchange.request.url);
        Some(PageLink { url: document.url().clone(), title: excerpt(link.map_or(title, |link| &link.title)) })
    });
    let others = links.iter().filter(|link| may_be_a_page(crawl, &link.url)).cloned();
    let is_home = |page: &PageLink| page.url.host() == home.url().host() && page.url.path() == home.url().path();
    let pages = read.chain(others).filter(|page| is_public(&page.url) && !page.title.is_empty() && !is_home(page));
    pages.unique_by(|page| page.url.clone()).take(MOST_PAGES).collect()
}

/// A link is taken at its word, unless its answer or its address shows that it leads to no page.
fn may_be_a_page(crawl: &Crawl, url: &Url) -> bool {
    match crawl.get(url) {
        Some(answer) => answer.is_present() && answer.page().is_some() && answer.url() == url,
        None => !is_api_like(url),
    }
}

fn linked_pages(crawl: &Crawl, home: &Document) -> Vec<PageLink> {
    let Some(page) = home.page().filter(|_| home.is_present()) else { return Vec::new() };
    let base = page.base.as_ref().and_then(|base| resolve(home.url(), base)).unwrap_or_else(|| home.url().clone());
    let links = page.links.iter().filter(|link| !link.label.is_empty() && !link.rel.contains("nofollow"));
    let links = links
        .take(MOST_LINKS)
        .filter_map(|link| Some(PageLink { url: resolve(&base, &link.href)?, title: excerpt(&link.label) }));
    links.filter(|link| crawl.is_own(&link.url)).collect()
}

/// A query may hold a session or a secret, and crawlers must not be sent to a cart or to an address that acts.
fn is_public(url: &Url) -> bool {
    let is_of_cart =
        url.path_segments().is_some_and(|mut segments| segments.any(|segment| WORDS.cart.include(segment)));
    url.query().is_none() && is_safe_to_follow(url) && !is_of_cart
}
