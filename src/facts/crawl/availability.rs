//! Present, refused, absent or unknown.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Crawl, Document};
use crate::facts::StandIn;
use crate::facts::links::is_data_file;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::similarity::Bag;
use crate::formats::hosts::{at_path, origin};
use crate::record::{Agent, Cut, FailureKind};

/// A smaller soft 404 is kept, since a later answer can change how it is judged.
const LARGE_SOFT_404: usize = 1 << 20;

/// Whether an answer is the thing that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    /// It loaded, and is not the host's way of saying that there is nothing.
    Present,
    /// The host answered for it with a status such as 401, 402 or 405.
    Refused,
    /// A 404, a 410, a soft 404, or a host that does not exist.
    Absent,
    /// A timeout, a reset, an empty 202, a 429, a 5xx, or a page that stands in for it.
    Unknown,
}

impl Document {
    /// Whether the host does not resolve, or takes no connections.
    pub(super) fn is_unreachable(&self) -> bool {
        let failure = self.exchange.result.as_ref().err();
        failure.is_some_and(|failure| matches!(failure.kind, FailureKind::NoSuchHost | FailureKind::Refused))
    }
}

impl Crawl {
    /// Lets go of a large answer that only says that there is nothing. A catch-all gives one for every guess.
    pub fn discard_if_absent(&self, document: &mut Document) {
        let Some(response) = document.exchange.response() else { return };
        let url = &document.exchange.request.url;
        // Agents' copies are compared with the browser's, and the others with the control.
        let is_compared = document.exchange.request.agent != Agent::Browser || *url == self.control_on(url);
        let may_be_homepage = self.homepage().is_some_and(|home| home.refresh.as_ref() == Some(url));
        let is_worth_it = matches!(response.status, 404 | 410) || response.body.len() > LARGE_SOFT_404;
        if is_worth_it && !is_compared && !may_be_homepage && self.availability(document) == Availability::Absent {
            document.is_discarded = true;
            document.reading = Default::default();
            document.exchange.result.iter_mut().for_each(|response| response.body = Default::default());
        }
    }

    pub(super) fn availability(&self, document: &Document) -> Availability {
        let Some(response) = document.exchange.response() else {
            return if document.is_unreachable() { Availability::Absent } else { Availability::Unknown };
        };
        let may_be_soft_404 = document.exchange.request.agent == Agent::Browser && !self.is_homepage(document);
        match response.status {
            _ if document.is_discarded => Availability::Absent,
            _ if document.stand_in.is_some_and(|page| page != StandIn::Closed || !may_be_soft_404) => {
                Availability::Unknown
            }
            404 | 410 => Availability::Absent,
            408 | 429 | 502..=504 => Availability::Unknown,
            202 if response.body.trim_ascii().is_empty() => Availability::Unknown,
            202 => Availability::Present,
            402 if document.live_offer.is_some() => Availability::Refused,
            _ if matches!(response.cut, Some(Cut::Timeout | Cut::Broken)) => Availability::Unknown,
            // Data that is cut at our limit does not parse, which says nothing about the file.
            _ if response.cut == Some(Cut::TooLarge) && is_data_file(document.url()) && document.offer.is_none() => {
                Availability::Unknown
            }
            _ if may_be_soft_404 && self.is_soft_404(document) => Availability::Absent,
            200..300 if self.is_homepage(document) && is_only_an_error(document) => Availability::Absent,
            200..300 => Availability::Present,
            500.. => Availability::Unknown,
            _ => Availability::Refused,
        }
    }

    fn is_homepage(&self, document: &Document) -> bool {
        let asked = &document.exchange.request.url;
        let is_named = asked[url::Position::BeforeHost..] == self.site.url()[url::Position::BeforeHost..];
        is_named
            || self.home.iter().map(|place| &self.documents[*place]).any(|home| home.exchange.request.url == *asked)
            || self.homepage().is_some_and(|home| home.url() == asked)
    }

    fn is_soft_404(&self, document: &Document) -> bool {
        let asked = &document.exchange.request.url;
        let url = document.url();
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
        let control = |url: &Url| self.get(&self.control_on(url));
        // A host that shows its front page for every path still has one, unless it is the main host's catch-all.
        let is_front_page = asked.path() == "/" && document.status() == Some(200);
        let control = if is_front_page {
            home.and_then(|home| control(home.url()))
        } else {
            control(url).or_else(|| control(asked))
        };
        // A page in answer to a request for a file shows how the site says "not found", as the control does.
        let files = ["/llms.txt", "/sitemap.xml"].into_iter().filter_map(|path| self.get(&at_path(url, path)));
        let mut pages = files.filter(|file| file.page().is_some() && file.exchange.redirects.is_empty());
        control.is_some_and(|control| is_alike(document, control))
            || !is_front_page && pages.any(|page| page.index != document.index && is_alike(document, page))
    }
}

/// Whether two answers are the same but for the addresses that they echo.
fn is_alike(document: &Document, control: &Document) -> bool {
    let may_be_error_page = document.status() == Some(200) && !document.words.is_empty();
    if document.status() != control.status() && !may_be_error_page {
        return false;
    }
    let paths = [&document.exchange.request.url, document.url(), &control.exchange.request.url]
        .map(|url| fold(&percent_decode_str(&url[url::Position::BeforePath..]).decode_utf8_lossy()));
    let echoed = Bag::of(paths.iter().map(String::as_str).chain(["get post"]));
    let difference = document.words.difference(&control.words, &echoed);
    difference.is_none() || difference.is_slight() && document.frame.difference(&control.frame, &echoed).is_none()
}

/// Whether a homepage is an error page. "Not Found Records" is a name, since more follows the phrase.
fn is_only_an_error(home: &Document) -> bool {
    let heading = home.heading();
    let begins_a_name =
        |at: Range<usize>| at.start == 0 && heading[at.end..].trim_start_matches(' ').starts_with(char::is_alphabetic);
    home.says_not_found() && !WORDS.not_found.find_all(&heading).any(begins_a_name)
}
