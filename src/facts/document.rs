//! One exchange, parsed once for everything that reads it.

use itertools::Itertools;
use serde_json::Value;
use url::Url;

use super::Passage;
use super::address::is_safe_to_follow;
use super::catalog::{is_for_sale, listed_price, marked_price, tabulated_price};
pub use super::content::Content;
use super::content::{classify, gunzip};
use super::links::{ClassifiedLink, LinkClassifier, LinkRole};
use super::operation::{self, Charge, MOST_OPERATIONS, Operation};
use super::prose::lexicon::WORDS;
use super::prose::text::Text;
use super::prose::{calls, fold};
use super::similarity::Bag;
use super::structure::cards;
use super::structure::stand_in::StandIn;
use crate::formats::challenge::Challenge;
use crate::formats::hosts::{at_path, resolve};
use crate::formats::html::{Page, Part};
use crate::formats::markup::{Item, flatten};
use crate::formats::robots::Robots;
use crate::formats::{decode, excerpt, mcp};
use crate::record::{Agent, Exchange, Response};

/// The most text of its own, outside links and menus, that a stub or an error page has.
const LONGEST_ERROR_PAGE: usize = 600;
/// The start of the path that is asked for because it cannot exist.
pub const CONTROL_PREFIX: &str = "/asrs-absent-";

/// What a body says. Everything is empty when there was none.
#[derive(Debug, Default)]
pub struct Reading {
    pub content: Content,
    /// The visible text of a page, the prose of an API description, or the values of JSON.
    pub text: Text,
    /// Set when this is a bot challenge or another page in place of the one that was asked for.
    pub stand_in: Option<StandIn>,
    /// Where a `<meta>` refresh sends a browser at once.
    pub refresh: Option<Url>,
    pub challenge: Option<Challenge>,
    /// A readable offer in a 402 answer.
    pub live_offer: Option<String>,
    pub links: Vec<ClassifiedLink>,
    /// The calls that it documents.
    pub operations: Vec<Operation>,
    /// The address through which it says that calls are made.
    pub gateway: Option<Url>,
    /// Where it says that x402 or MPP is accepted.
    pub payment_claim: Option<std::ops::Range<usize>>,
    /// Whether it says that every call is paid.
    pub all_paid: bool,
    /// The first price that it gives as data.
    pub offer: Option<String>,
    /// What shows that an MCP endpoint gave this answer.
    pub mcp_proof: Option<String>,
    /// The words of the title and first heading, and of the whole.
    pub frame: Bag,
    pub words: Bag,
    is_error_page: bool,
}

impl Reading {
    pub fn of(exchange: &Exchange) -> Self {
        let Some(response) = exchange.response() else { return Self::default() };
        let url = exchange.final_url();
        let request = &exchange.request;
        if matches!(response.status, 404 | 410) && !request.url.path().starts_with(CONTROL_PREFIX) {
            return Self::default();
        }
        let unpacked = gunzip(response);
        let source = decode(unpacked.as_ref().unwrap_or(response));
        let stand_in = StandIn::of(response.status, &response.headers, &source);
        let challenge = Challenge::read(response);
        let live_offer = challenge.as_ref().and_then(Challenge::readable_offer);
        let mut reading = Self { stand_in, challenge, live_offer, ..Self::default() };
        // An agent's copy of a page is nearly always the browser's, and is skimmed only when it is not.
        if request.agent != Agent::Browser {
            return reading;
        }
        (reading.content, reading.text) = classify(&source, response, url);
        reading.weigh_words(&source);
        if mcp::is_message(request) {
            reading.mcp_proof = mcp::proof(response);
        } else if (200..300).contains(&response.status) {
            reading.links = reading.find_links(exchange, response, &source);
            reading.refresh = reading.page().and_then(|page| resolve(url, page.refresh.as_ref()?));
            reading.refresh.take_if(|target| target == url || !is_safe_to_follow(target));
            reading.find_calls(url);
            reading.offer = reading.find_offer(&source);
        }
        reading
    }

    /// Reads only the content and its words.
    pub fn skim(response: &Response, url: &Url) -> Self {
        let source = decode(response);
        let (content, text) = classify(&source, response, url);
        let mut reading = Self { content, text, ..Self::default() };
        reading.weigh_words(&source);
        reading
    }

    fn weigh_words(&mut self, source: &str) {
        self.frame = Bag::of([self.heading().as_str()]);
        let raw = if matches!(self.content, Content::Xml(_) | Content::Pdf) { source } else { "" };
        self.words = Bag::of([&fold(self.page().map_or("", |page| &page.title)), self.text.folded(), raw]);
        self.is_error_page = self.is_headed_not_found() || self.only_says_not_found();
    }

    pub fn page(&self) -> Option<&Page> {
        if let Content::Html(page) = &self.content { Some(page) } else { None }
    }

    pub fn json(&self) -> Option<&Value> {
        if let Content::Json(value) = &self.content { Some(value) } else { None }
    }

    /// A page's structured data.
    pub fn items(&self) -> &[Item] {
        self.page().map_or(&[], |page| &page.items)
    }

    /// The title and the first heading, or the first line of plain text, folded.
    pub fn heading(&self) -> String {
        let text = self.text.folded();
        let brief = |text: &str| text[..text.floor_char_boundary(1000)].split(' ').take(24).join(" ");
        match &self.content {
            Content::Html(page) => {
                format!("{}\n{}", fold(&page.title), brief(page.headings.first().map_or("", |at| &text[at.clone()])))
            }
            Content::Plain => brief(text.lines().next().unwrap_or_default()),
            _ => String::new(),
        }
    }

    /// Whether it is a page or plain text.
    pub fn is_readable(&self) -> bool {
        matches!(self.content, Content::Html(_) | Content::Plain)
    }

    /// Whether it is a short page that asks for a password or promises its content for later.
    pub fn is_stub(&self) -> bool {
        let is_closed =
            self.page().is_some_and(|page| page.has_password_field) || WORDS.placeholder.occur_in(self.text.folded());
        is_closed && self.text.as_str().len() < LONGEST_ERROR_PAGE
    }

    /// The title, with the text from the first heading on, as evidence of what kind of page this is.
    pub fn opening(&self) -> Passage {
        let start = self.page().and_then(|page| page.headings.first()).map_or(0, |heading| heading.start);
        let opening = self.text.exact_passage(&(start..self.text.as_str().len()));
        match &self.content {
            Content::Html(page) if !page.title.trim().is_empty() => {
                Passage { quotation: excerpt(&page.title), ..opening }
            }
            Content::Pdf => Passage { quotation: "a PDF file".to_owned(), ..opening },
            _ => opening,
        }
    }

    /// Whether it says that the page does not exist.
    pub fn says_not_found(&self) -> bool {
        self.is_error_page
    }

    /// Whether that is all that a page has to say, whatever its heading.
    fn only_says_not_found(&self) -> bool {
        let Some(page) = self.page().filter(|page| page.code.is_empty() && !page.items.iter().any(is_for_sale)) else {
            return false;
        };
        let is_own = |at: usize| !page.is_linked(at) && !page.parts.covers(Part::Navigation, at);
        let mut own_text = String::new();
        for line in self.text.lines().filter(|line| is_own(line.start)) {
            own_text.extend([&self.text.folded()[line], "\n"]);
            if own_text.len() > LONGEST_ERROR_PAGE {
                return false;
            }
        }
        own_text.lines().any(|line| WORDS.not_found.occur_in(line) && WORDS.error_title.occur_in(line))
    }

    /// Documentation with samples may be about that error.
    fn is_headed_not_found(&self) -> bool {
        let heading = self.heading();
        let is_bare_status = |part: &str| {
            let mut words = part.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            words.clone().any(|word| word == "404") && words.all(|word| WORDS.error_title.include(word))
        };
        // A folded " - " is three spaces.
        let mut parts = heading.split(['\n', '|', '–', '—', '·', ':', '/']).flat_map(|part| part.split("  "));
        (WORDS.not_found.occur_in(&heading) || parts.any(is_bare_status))
            && self.page().is_none_or(|page| page.code.len() < 2)
    }

    /// Whether a place in the text is inside a link.
    pub fn is_linked(&self, at: usize) -> bool {
        self.page().is_some_and(|page| page.is_linked(at))
    }

    /// Whether a place in the text is inside a code sample.
    pub fn is_code(&self, at: usize) -> bool {
        self.page().is_some_and(|page| page.is_code(at))
    }

    fn find_links(&self, exchange: &Exchange, response: &Response, source: &str) -> Vec<ClassifiedLink> {
        let url = exchange.final_url();
        let mut classifier = LinkClassifier::new(url);
        classifier.read_headers(&response.headers);
        match &self.content {
            _ if exchange.request.url.path() == "/robots.txt" => {
                Robots::parse(source).sitemaps.iter().for_each(|sitemap| classifier.name(LinkRole::Sitemap, sitemap));
            }
            Content::Html(page) => {
                let base = page.base.as_ref().and_then(|base| resolve(url, base)).unwrap_or_else(|| url.clone());
                page.links.iter().for_each(|link| classifier.link(&base, &link.href, &link.label, &link.rel));
                cards::find(page, &self.text).iter().for_each(|card| classifier.card(&base, card));
                viewed_spec(source).iter().for_each(|spec| classifier.name(LinkRole::OpenApi, spec));
                classifier.read_prose(&self.text);
            }
            Content::Xml(xml) if xml.is_index() => {
                let lists_products =
                    |child: &&String| WORDS.product.occur_in(&fold(child.rsplit('/').next().unwrap_or_default()));
                let children = xml.locations.iter().find(lists_products).into_iter().chain(xml.locations.first());
                children.for_each(|child| classifier.name(LinkRole::Sitemap, child));
            }
            Content::Xml(xml) => classifier.read_sitemap(&xml.locations),
            Content::Api(api) => {
                api.servers.first().into_iter().for_each(|server| classifier.link(url, server.as_str(), "", "call"));
                classifier.read_prose(&self.text);
            }
            Content::Json(_) | Content::Plain => classifier.read_prose(&self.text),
            Content::Pdf | Content::Other => {}
        }
        classifier.finish()
    }

    fn find_calls(&mut self, url: &Url) {
        let text = &self.text;
        // "MPP" has other meanings, so its sentence must be about paying.
        let mpp = || text.claims(&WORDS.mpp).find(|at| at.len() > 3 || text.has(text.sentence(at), &WORDS.payment));
        self.payment_claim = text.claims(&WORDS.x402).next().or_else(mpp);
        self.all_paid = self.payment_claim.is_some()
            && text.claims(&WORDS.all_paid).any(|at| calls::says_paid(text, text.sentence(&at)));
        self.operations = match &mut self.content {
            Content::Api(api) => std::mem::take(&mut api.operations),
            Content::Json(listing) if url.path().contains("x402") || listing.get("x402Version").is_some() => {
                operation::listed(listing, url)
            }
            _ => {
                self.gateway = calls::gateway(text, url);
                calls::mentioned(text, &self.gateway.clone().unwrap_or_else(|| at_path(url, "/")))
            }
        };
        let links = self.page().into_iter().flat_map(|page| &page.links).take(MOST_OPERATIONS);
        let addresses = links
            .filter(|link| link.href.contains("/v") || link.href.contains("api"))
            .filter_map(|link| resolve(url, &link.href))
            .filter(operation::is_api_like);
        let linked: Vec<_> = addresses.map(|url| Operation::new(None, url, "", Charge::Unstated)).collect();
        self.operations.extend(linked);
    }

    fn find_offer(&self, source: &str) -> Option<String> {
        match &self.content {
            Content::Html(page) => marked_price(&page.items).or_else(|| {
                let (name, amount) =
                    page.meta.iter().find(|(name, amount)| name.ends_with(":price:amount") && !amount.is_empty())?;
                Some(excerpt(&format!("{name}: {amount}")))
            }),
            Content::Json(value) => {
                let mut items = Vec::new();
                flatten(value, "", &mut items);
                listed_price(&items)
            }
            Content::Api(api) => api.price.clone(),
            Content::Xml(xml) => xml.price.as_ref().map(|price| excerpt(&format!("price: {price}"))),
            Content::Plain => tabulated_price(source),
            Content::Pdf | Content::Other => None,
        }
    }
}

/// The API description that a Swagger UI page loads by script.
fn viewed_spec(source: &str) -> Option<&str> {
    let (_, options) = source.split_once("SwaggerUIBundle(")?;
    let (_, value) = options.split_once("url:")?;
    value.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next()
}
