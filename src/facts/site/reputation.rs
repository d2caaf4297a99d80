//! What others say of the seller.

use url::Url;

use super::{in_data, in_prose, not_found};
use crate::facts::crawl::{Crawl, Document};
use crate::facts::links::LinkRole;
use crate::facts::prose::identity::Brands;
use crate::facts::prose::lexicon::{List, WORDS};
use crate::facts::prose::{fold, testimonials};
use crate::facts::{Basis, Fact, Statement};
use crate::formats::excerpt;
use crate::formats::hosts::{brand, resolve, same_site};

const SOURCES: &[LinkRole] = &[
    LinkRole::Home,
    LinkRole::Landing,
    LinkRole::Pricing,
    LinkRole::Product,
    LinkRole::Reviews,
    LinkRole::About,
    LinkRole::Guide,
];

const TESTIMONIAL: Statement = Statement {
    kind: "testimonial",
    text: "This is a customer's praise of the site or of what it sells, and not a quotation in an article.",
};

pub fn rating(crawl: &Crawl) -> Fact {
    let brands = Brands::of(crawl);
    let ratings = in_data((), crawl.own(SOURCES), |page| marked_rating(page).or_else(|| profile(page, &brands)));
    Fact::best_of(ratings, || not_found(crawl, &[LinkRole::Reviews, LinkRole::Home], Basis::Protocol))
}

pub fn testimonial(crawl: &Crawl) -> Fact {
    let praise = in_prose((), TESTIMONIAL, crawl.own(SOURCES), testimonials::find);
    Fact::best_of(praise, || not_found(crawl, &[LinkRole::Reviews], Basis::Heuristic))
}

fn marked_rating(document: &Document) -> Option<String> {
    document.items().iter().find_map(|item| {
        let is_rating = item.is_any(&["AggregateRating", "Review", "Rating"])
            || matches!(item.held_as.as_str(), "aggregateRating" | "review" | "reviewRating");
        let is_empty = item.get(&["reviewCount", "ratingCount"]) == Some("0");
        item.get(&["ratingValue", "reviewBody"]).filter(|_| is_rating && !is_empty).map(|value| item.describe(value))
    })
}

fn profile(document: &Document, brands: &Brands) -> Option<String> {
    let links = document.page().into_iter().flat_map(|page| &page.links).map(|link| link.href.as_str());
    let same_as = document.items().iter().flat_map(|item| &item.properties).filter(|(name, _)| name == "sameAs");
    let written = document.text.as_str().split([' ', '\n', '(', ')']).filter(|word| word.starts_with("https://"));
    let addresses = links
        .chain(same_as.map(|(_, address)| address.as_str()))
        .chain(written)
        .filter(|address| address.contains("//"));
    let is_on = |services: &List, url: &Url| {
        let brand = brand(url);
        services.entries().filter_map(|entry| entry.split_once('/')).any(|(name, path)| {
            brand == Some(name)
                && is_public_domain(url)
                && url.path().len() > path.len() + 2
                && url.path().contains(&format!("/{path}"))
        })
    };
    let is_profile = |url: &Url| {
        is_on(&WORDS.review_profiles_by_id, url) || is_on(&WORDS.review_profiles, url) && brands.occur_in(url.path())
    };
    // A product's profile may go by a name of its own, so the site's word is taken unless it names another domain.
    let vouched = || {
        let page = document.page()?;
        let links =
            page.anchors().filter(|link| link.is_in_navigation || WORDS.own_reviews.occur_in(&fold(&link.label)));
        let mut urls = links.filter_map(|link| resolve(document.url(), &link.href));
        urls.find(|url| {
            is_on(&WORDS.review_profiles, url) && !url.path().contains('.') && !same_site(url, document.url())
        })
    };
    let named = addresses.filter_map(|address| resolve(document.url(), address)).find(is_profile);
    named.or_else(vouched).map(|url| excerpt(url.as_str()))
}

/// Services have a domain in each country, but not a free subdomain of a hosting company.
fn is_public_domain(url: &Url) -> bool {
    url.domain()
        .and_then(|host| psl::suffix(host.as_bytes()))
        .is_some_and(|suffix| suffix.typ() == Some(psl::Type::Icann))
}
