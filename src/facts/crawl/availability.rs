//! Present, refused, absent or unknown.

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Crawl, Document};
use crate::facts::prose::fold;
use crate::facts::similarity::Bag;
use crate::formats::hosts::{at_path, origin};
use crate::record::{Agent, Cut, FailureKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    /// It loaded, and is not the host's way of saying that there is nothing.
    Present,
    /// The host answered for it with a status such as 401, 402 or 405.
    Refused,
    /// A 404, a 410, a soft 404, or a host that does not exist.
    Absent,
    /// A timeout, a reset, a 429, a 5xx or a challenge page.
    Unknown,
}

impl Crawl {
    /// Works out how the documents from `first` on stand, and all if a yardstick is among those.
    pub(super) fn settle(&mut self, first: usize) {
        let is_yardstick = |document: &Document| {
            document.exchange.request.url.path() == self.control_path
                || self.is_homepage(&document.exchange.request.url)
        };
        let first = if self.documents[first..].iter().any(is_yardstick) { 0 } else { first };
        for place in first..self.documents.len() {
            self.documents[place].availability = self.availability(&self.documents[place]);
            self.documents[place].is_own = self.is_own(self.documents[place].url());
        }
    }

    fn is_homepage(&self, url: &Url) -> bool {
        url[url::Position::BeforeHost..] == self.site.url()[url::Position::BeforeHost..]
    }

    fn availability(&self, document: &Document) -> Availability {
        let response = match &document.exchange.result {
            Ok(response) => response,
            Err(failure) if matches!(failure.kind, FailureKind::NoSuchHost | FailureKind::Refused) => {
                return Availability::Absent;
            }
            Err(_) => return Availability::Unknown,
        };
        let request = &document.exchange.request;
        match response.status {
            _ if document.wall.is_some() => Availability::Unknown,
            404 | 410 => Availability::Absent,
            408 | 429 | 501.. => Availability::Unknown,
            402 if document.live_offer.is_some() => Availability::Refused,
            _ if matches!(response.cut, Some(Cut::Timeout | Cut::Broken)) => Availability::Unknown,
            _ if request.agent == Agent::Browser && !self.is_homepage(&request.url) && self.is_soft_404(document) => {
                Availability::Absent
            }
            200..300 => Availability::Present,
            500 => Availability::Unknown,
            _ => Availability::Refused,
        }
    }

    fn is_soft_404(&self, document: &Document) -> bool {
        let (asked, url) = (&document.exchange.request.url, document.url());
        let home = self.homepage().filter(|home| home.status().is_some_and(|status| status < 300));
        if let Some(home) = home {
            let went_home =
                url != asked && origin(url) == origin(home.url()) && ["/", home.url().path()].contains(&url.path());
            if went_home || !home.words.is_empty() && document.words == home.words {
                return true;
            }
        }
        // Words that the homepage's heading has too are the site's name.
        if document.page().is_some() && document.says_not_found() && !home.is_some_and(|home| home.says_not_found()) {
            return true;
        }
        let control = |url: &Url| self.get(&at_path(url, &self.control_path));
        // A host that shows its front page for every path still has one, unless it is the main host's catch-all.
        let is_front_page = asked.path() == "/" && document.status() == Some(200);
        let control = if is_front_page {
            home.and_then(|home| control(home.url()))
        } else {
            control(url).or_else(|| control(asked))
        };
        let Some(control) = control else { return false };
        let may_be_error_page = document.status() == Some(200) && !document.words.is_empty();
        if document.status() != control.status() && !may_be_error_page {
            return false;
        }
        let paths = [asked, url, &control.exchange.request.url]
            .map(|url| fold(&percent_decode_str(&url[url::Position::BeforePath..]).decode_utf8_lossy()));
        let echoed = Bag::of(paths.iter().map(String::as_str).chain(["get post"]));
        let difference = document.words.difference(&control.words, &echoed);
        difference.is_none() || difference.is_slight() && document.frame.difference(&control.frame, &echoed).is_none()
    }
}
