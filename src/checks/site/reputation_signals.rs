//! `reputation_signals`: does anyone vouch for the seller?

use url::Url;

use super::{CLOSED, SiteCheck, UNKNOWN, cite, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::Document;
use crate::facts::links::Role;
use crate::facts::prose::fold;
use crate::facts::prose::identity::Brands;
use crate::facts::prose::lexicon::List;
use crate::facts::prose::lexicon::WORDS;
use crate::formats::excerpt;
use crate::formats::hosts::{brand, resolve};
use crate::formats::html::Quotation;

pub const CHECK: SiteCheck = Check {
    id: "reputation_signals",
    why: "An agent weighs what others say of a seller. Full points for rating or review markup, or a link to \
        the site's own profile on a review service. Half for testimonials alone.",
    findings: &[&RATED, &PRAISED, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static RATED: Finding =
    Finding { slug: "reviews-found", meaning: "There is rating markup or a review profile.", fix: "" };

static PRAISED: Finding = Finding {
    slug: "testimonials-only",
    meaning: "There are testimonials, which an agent cannot verify.",
    fix: "Link to your profile on a review service, or add AggregateRating markup for real reviews.",
};

static MISSING: Finding = Finding {
    slug: "reputation-missing",
    meaning: "Nothing vouches for the seller.",
    fix: "Link to your profile on a review service, or add AggregateRating markup for real reviews.",
};

const SOURCES: &[Role] =
    &[Role::Home, Role::Landing, Role::Pricing, Role::Product, Role::Reviews, Role::About, Role::Guide];

fn judge(crawl: &Crawl) -> Outcome {
    let brands = Brands::of(crawl);
    if let Some(source) = first(crawl.own(SOURCES), |page| rating(page).or_else(|| profile(page, &brands))) {
        return RATED.full("Ratings or a review profile vouch for the seller.").citing([source]);
    }
    match first(crawl.own(SOURCES), testimonial) {
        Some(source) => {
            PRAISED.share(0.5, "There are testimonials, but no ratings or review profile.").citing([source])
        }
        None => nothing(crawl, &[Role::Reviews], &MISSING, "No ratings, review profile or testimonials were found.")
            .citing(crawl.homepage().map(cite)),
    }
}

fn rating(document: &Document) -> Option<String> {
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
        let (mut services, brand) = (services.entries().filter_map(|entry| entry.split_once('/')), brand(url));
        services.any(|(name, path)| {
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
        let links = document.page()?.links.iter().filter(|link| WORDS.own_reviews.occur_in(&fold(&link.label)));
        let mut urls = links.filter_map(|link| resolve(document.url(), &link.href));
        urls.find(|url| is_on(&WORDS.review_profiles, url) && !url.path().contains('.'))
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

fn testimonial(document: &Document) -> Option<String> {
    let (page, text) = (document.page()?, &document.text);
    let source = text.as_str();
    let heads = |at: &std::ops::Range<usize>| {
        let is_title = text.line(at).len() <= 80 && !page.is_linked(at.start) && !page.is_linked(at.end + 2);
        let is_empty = text.has(text.widen(at, 0, 60), &WORDS.no_reviews);
        is_title && !is_empty && text.line(at).end + 15 < source.len()
    };
    let headed = text.claims(&WORDS.testimonials).find(heads).map(|at| excerpt(&source[text.line(&at).start..]));
    let is_signature =
        |line: &str| line.len() <= 90 && (line.trim_start().starts_with(['—', '–', '-']) || line.contains([',', '·']));
    // A block quotation that nobody is said to have spoken is a note or an epigraph.
    let is_spoken = |Quotation { at, is_attributed }: &&Quotation| {
        let said = source[at.clone()].trim();
        let next = &source[text.line(&text.widen(&(at.end..at.end), 0, 1))];
        let ends_with_name = said.rsplit_once(['\n', '—', '–']).is_some_and(|(_, name)| is_name(name));
        *is_attributed
            || said.starts_with(OPENERS)
            || ends_with_name
            || next.lines().last().is_some_and(|line| is_signature(line) && is_name(line))
    };
    let quoted = || {
        let mut long =
            page.quotations.iter().filter(|Quotation { at, .. }| at.len() >= 20 && !page.is_linked(at.start));
        long.find(is_spoken).map(|quotation| excerpt(&source[quotation.at.clone()]))
    };
    // A line in quotation marks, signed on that line or the next.
    let signed = || {
        let mut lines = source.lines().zip(source.lines().skip(1).chain([""]));
        let is_signed = |line: &str, next: &str| {
            line.rsplit_once(['"', '”', '“', '»', '」']).is_some_and(|(said, rest)| {
                said.len() >= 30 && is_signature(if rest.is_empty() { next } else { rest }) && !said.contains("\":")
            })
        };
        lines.find(|(line, next)| line.starts_with(OPENERS) && is_signed(line, next)).map(|(line, _)| excerpt(line))
    };
    headed.or_else(quoted).or_else(signed)
}

/// Whether a line could be "Ana Ruiz, head chef", and is not a sentence.
fn is_name(line: &str) -> bool {
    let line = line.trim_matches([' ', '—', '–', '-']);
    let name = line.split([',', '·']).next().unwrap_or(line);
    line.len() <= 90
        && name.split(' ').count() <= 4
        && name.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && !(line.ends_with(['.', ':', '!', '?']) && line.split(' ').count() > 5)
}

const OPENERS: [char; 5] = ['"', '“', '„', '«', '「'];
