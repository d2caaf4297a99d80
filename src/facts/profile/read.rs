//! Reads a profile from a crawl.

use url::Url;

use super::{DocumentedCall, Firewall, Platform, SiteKind, SiteProfile, pages};
use crate::facts::Crawl;
use crate::facts::crawl::{Availability, Document};
use crate::facts::document::Content;
use crate::facts::links::LinkRole;
use crate::facts::operation::Charge;
use crate::facts::prose::purchase_step::names_cart;
use crate::facts::structure::controls;
use crate::formats::excerpt;
use crate::formats::hosts::at_path;
use crate::formats::html::Link;

/// The fewest characters in a line of the homepage that can stand for a description.
const SHORTEST_DESCRIPTION: usize = 60;

impl SiteProfile {
    /// Reads a crawl.
    pub fn of(crawl: &Crawl) -> Self {
        let Some(home) = crawl.own(&[LinkRole::Landing]).next().or(crawl.homepage()) else { return Self::default() };
        let Some(response) = home.exchange.response() else { return Self::default() };
        // A wall or an error page does not speak for the site.
        let page = home.page().filter(|_| home.is_present());
        let generators: Vec<_> = meta(home, &["generator"]).collect();
        let styles =
            page.iter().flat_map(|page| &page.links).filter(|link| link.label.is_empty()).map(|link| &link.href);
        let assets: Vec<_> = styles.chain(page.iter().flat_map(|page| &page.scripts)).map(String::as_str).collect();
        let platform = Platform::detect(&response.headers, &generators, &assets);

        let pages = pages::public_pages(crawl, home);
        let offer = crawl.own(&[LinkRole::Product]).next().or(crawl.pricing_page());
        let openapi = crawl.own(&[LinkRole::OpenApi]).find(|document| matches!(document.content, Content::Api(_)));
        let call = documented_call(crawl);
        let has_paid_call = call.as_ref().is_some_and(|call| call.is_paid);
        let kind = if !has_paid_call && (platform.is_some_and(Platform::is_shop) || has_cart(crawl)) {
            SiteKind::Retail
        } else if call.is_some() || openapi.is_some() {
            SiteKind::Api
        } else {
            SiteKind::Unknown
        };
        let names = page.into_iter().flat_map(|page| meta(home, &["og:site_name"]).chain([page.title.as_str()]));
        Self {
            home: Some(at_path(home.url(), home.url().path())),
            name: names.map(excerpt).find(|name| !name.is_empty()),
            description: page.and_then(|_| description(home)),
            kind,
            platform,
            firewall: Firewall::detect(&response.headers),
            offer_page: offer.and_then(|offer| pages.iter().find(|page| page.url == *offer.url()).cloned()),
            pages,
            openapi: openapi.map(|document| document.url().clone()),
            call,
            broken_sitemap: broken_sitemap(crawl),
        }
    }
}

/// The content of a page's `<meta>` elements with these names.
fn meta<'a>(document: &'a Document, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let all = document.page().into_iter().flat_map(|page| &page.meta);
    all.filter(|(name, _)| names.contains(&name.as_str())).map(|(_, content)| content.trim())
}

fn description(home: &Document) -> Option<String> {
    let stated = meta(home, &["description", "og:description"]).find(|text| !text.is_empty());
    // What stands above the first heading is menus and banners.
    let start = home.page()?.headings.first().map_or(0, |heading| heading.end);
    let mut lines = home.text.as_str()[start..].lines();
    stated.or_else(|| lines.find(|line| line.chars().count() >= SHORTEST_DESCRIPTION)).map(excerpt)
}

/// Whether a page that presents the offer has a control that names a cart.
fn has_cart(crawl: &Crawl) -> bool {
    let mut pages = crawl.own(&[LinkRole::Home, LinkRole::Landing, LinkRole::Product]);
    pages.any(|page| {
        controls::cart_links(page).next().is_some() || controls::all(page).any(|control| adds_to_cart(page, control))
    })
}

fn adds_to_cart(document: &Document, control: &Link) -> bool {
    let form = control.form.zip(document.page()).map_or("", |(form, page)| &page.forms[form].names);
    form.split(' ').chain([control.label.as_str(), &control.href]).any(names_cart)
}

fn documented_call(crawl: &Crawl) -> Option<DocumentedCall> {
    let call = crawl.operations().into_iter().find(|call| call.method.is_some())?;
    let method = call.method?;
    let is_this_call =
        |answer: &&Document| answer.exchange.request.url == call.url && answer.exchange.request.method == method;
    Some(DocumentedCall {
        method: method.to_string(),
        path: excerpt(&call.path),
        is_paid: call.cost == Charge::Paid,
        status: crawl.answers(&[LinkRole::Endpoint]).filter(is_this_call).last().and_then(Document::status),
    })
}

fn broken_sitemap(crawl: &Crawl) -> Option<Url> {
    let links = crawl.own(&[LinkRole::Robots]).flat_map(|robots| &robots.links);
    let mut named = links.filter(|link| link.role == LinkRole::Sitemap).map(|link| &link.url);
    named
        .find(|url| {
            crawl.get(url).is_some_and(|answer| {
                answer.availability != Availability::Unknown && !matches!(answer.content, Content::Xml(_))
            })
        })
        .cloned()
}
