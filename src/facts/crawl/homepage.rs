//! Which answer is the homepage, as a browser would arrive at it.

use url::Url;

use super::{Availability, Crawl, Document};
use crate::facts::links::LinkRole;
use crate::formats::hosts::registrable;
use crate::record::{Request, http_fallback, http_fallback_counts};

/// How many `<meta>` refreshes in a row are followed from the homepage.
const MOST_REFRESHES: usize = 3;
/// A page with less text than this has nothing to offer but its refresh.
const LONGEST_STUB: usize = 200;

impl Crawl {
    /// The addresses at which the homepage is tried: as named, and if that is dead, over HTTP and at `www`.
    pub(super) fn homepage_attempts(&self) -> Vec<Url> {
        let named = self.site.url();
        let failure = self.get(named).filter(|answer| answer.exchange.redirects.is_empty());
        let Some(failure) = failure.and_then(|answer| answer.exchange.result.as_ref().err()) else {
            return vec![named.clone()];
        };
        // Our own refusals and outages are no reason to try another name, whatever the scheme.
        let is_dead = http_fallback(&self.homepage_over("https"), failure).is_some();
        let www = with_www(named).filter(|_| is_dead);
        [named.clone()].into_iter().chain(http_fallback(named, failure)).chain(www).collect()
    }

    pub(super) fn find_homepage(&self) -> Vec<usize> {
        let place = |url: &Url| self.by_request.get(&Request::get(url.clone())).copied();
        let serves = |place: &usize| self.documents[*place].status().is_some_and(http_fallback_counts);
        let first = self.homepage_attempts().iter().filter_map(place).find(serves).or_else(|| place(self.site.url()));
        let onward = |from: &usize| {
            let from = &self.documents[*from];
            place(from.refresh.as_ref()?).filter(|to| takes_over(from, &self.documents[*to]))
        };
        std::iter::successors(first, onward).take(1 + MOST_REFRESHES).collect()
    }

    /// The attempt at the homepage that counts, whatever came of it.
    pub fn homepage(&self) -> Option<&Document> {
        self.home.last().map(|place| &self.documents[*place])
    }

    /// The homepage's address in another scheme.
    pub fn homepage_over(&self, scheme: &str) -> Url {
        let mut url = self.site.url().clone();
        url.set_scheme(scheme).expect("http and https can replace each other");
        url
    }

    /// Whether the homepage's answer gives reason to look further. An API may have no page there, or charge for it.
    pub fn is_worth_crawling(&self) -> bool {
        self.homepage().is_some_and(|home| {
            let is_missing = home.availability == Availability::Absent && matches!(home.status(), Some(200 | 404));
            home.is_present() || is_missing || home.live_offer.is_some()
        })
    }

    /// Whether the site's content can be judged.
    pub fn is_open(&self) -> bool {
        let serves_agents =
            || self.own(&[LinkRole::Guide, LinkRole::OpenApi, LinkRole::Listing, LinkRole::Commerce]).next().is_some();
        // A path that the user named and that is missing is more likely a slip.
        let is_api_root = || self.site.url().path() == "/" && serves_agents();
        let is_missing = self.homepage().is_some_and(|home| home.availability == Availability::Absent);
        self.is_worth_crawling() && (!is_missing || is_api_root())
    }

    /// The homepage's readable text, or `None` if a browser could not get it.
    pub fn homepage_text(&self) -> Option<String> {
        let home = self.homepage().filter(|home| home.is_present())?;
        let title = home.page().map_or("", |page| &page.title);
        Some(format!("{title}\n{}", home.text.as_str()).trim().to_owned())
    }
}

fn with_www(url: &Url) -> Option<Url> {
    let bare = registrable(url).filter(|domain| url.domain() == Some(domain))?;
    let mut www = url.clone();
    www.set_host(Some(&format!("www.{bare}"))).ok()?;
    Some(www)
}

/// Whether the target of a refresh replaces the page. A dead one does not, but a stub has nothing of its own to judge.
fn takes_over(page: &Document, target: &Document) -> bool {
    let is_stub = page.text.as_str().len() < LONGEST_STUB;
    match target.status() {
        Some(200..300) if target.stand_in.is_none() => !target.says_not_found() && target.words != page.words,
        Some(404 | 410) => false,
        _ => is_stub && !target.is_unreachable(),
    }
}
