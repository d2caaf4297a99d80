//! One exchange, parsed once for everything that reads it.

use std::io::Read;

use itertools::Itertools;
use serde_json::Value;
use url::Url;

use crate::facts::Passage;
use crate::facts::address::is_safe_to_follow;
use crate::facts::bot_challenge;
use crate::facts::catalog::{listed_price, marked_price, tabulated_price};
use crate::facts::links::{ClassifiedLink, LinkClassifier, Role};
use crate::facts::openapi::OpenApi;
use crate::facts::operation::{self, Cost, MOST_OPERATIONS, Operation};
use crate::facts::prose::calls;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::text::Text;
use crate::facts::similarity::Bag;
use crate::formats::challenge::Challenge;
use crate::formats::decode;
use crate::formats::excerpt;
use crate::formats::hosts::resolve;
use crate::formats::html::Page;
use crate::formats::markup::{Item, flatten};
use crate::formats::mcp;
use crate::formats::robots::Robots;
use crate::formats::xml::Xml;
use crate::formats::{json, json_text};
use crate::record::{Agent, Exchange, Response};

/// The most that a gzip file is unpacked to.
const MOST_UNPACKED: u64 = 8 << 20;
/// The start of the path that is asked for because it cannot exist.
pub const CONTROL_PREFIX: &str = "/asrs-absent-";

/// What a body is, by its bytes and not by its label.
#[derive(Debug, Default)]
pub enum Content {
    Html(Box<Page>),
    Json(Value),
    Api(OpenApi),
    Xml(Xml),
    Plain,
    Pdf,
    /// No body, an image, a stylesheet or a script.
    #[default]
    Other,
}

/// What a body says. Everything is empty when there was none.
#[derive(Debug, Default)]
pub struct Reading {
    pub content: Content,
    /// The visible text of a page, the prose of an API description, or the values of JSON.
    pub text: Text,
    /// Set when this is a bot challenge or another page in place of the one that was asked for.
    pub stand_in: Option<&'static str>,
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
}

impl Reading {
    pub fn of(exchange: &Exchange) -> Self {
        let Some(response) = exchange.response() else { return Self::default() };
        let (url, request) = (exchange.final_url(), &exchange.request);
        if matches!(response.status, 404 | 410) && !request.url.path().starts_with(CONTROL_PREFIX) {
            return Self::default();
        }
        let unpacked = gunzip(response);
        let source = decode(unpacked.as_ref().unwrap_or(response));
        let stand_in = bot_challenge(response.status, &response.headers, &source);
        let challenge = Challenge::read(response);
        let live_offer = challenge.as_ref().and_then(Challenge::readable_offer);
        let mut reading = Self { stand_in, challenge, live_offer, ..Self::default() };
        // An agent's copy of a page is nearly always the browser's, and is skimmed only when it is not.
        if request.agent != Agent::Browser {
            return reading;
        }
        (reading.content, reading.text) = classify(&source, response, url);
        let frame = reading.heading();
        reading.frame = Bag::of([frame.as_str()]);
        let raw = if matches!(reading.content, Content::Xml(_) | Content::Pdf) { &source } else { "" };
        reading.words = Bag::of([&fold(reading.page().map_or("", |page| &page.title)), reading.text.folded(), raw]);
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

    /// Reads only the content and the text.
    pub fn skim(response: &Response, url: &Url) -> Self {
        let (content, text) = classify(&decode(response), response, url);
        Self { content, text, ..Self::default() }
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

    /// Whether the heading says that the page does not exist. Documentation with samples may be about that error.
    pub fn says_not_found(&self) -> bool {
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
                Robots::parse(source).sitemaps.iter().for_each(|sitemap| classifier.name(Role::Sitemap, sitemap));
            }
            Content::Html(page) => {
                let base = page.base.as_ref().and_then(|base| resolve(url, base)).unwrap_or_else(|| url.clone());
                page.links.iter().for_each(|link| classifier.link(&base, &link.href, &link.label, &link.rel));
                viewed_spec(source).iter().for_each(|spec| classifier.name(Role::OpenApi, spec));
                classifier.read_prose(&self.text);
            }
            Content::Xml(xml) if xml.is_index() => {
                let lists_products =
                    |child: &&String| WORDS.product.occur_in(&fold(child.rsplit('/').next().unwrap_or_default()));
                let children = xml.locations.iter().find(lists_products).into_iter().chain(xml.locations.first());
                children.for_each(|child| classifier.name(Role::Sitemap, child));
            }
            Content::Xml(xml) => xml.locations.iter().for_each(|page| classifier.listed_page(page)),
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
                calls::mentioned(
                    text,
                    &self.gateway.clone().unwrap_or_else(|| crate::formats::hosts::at_path(url, "/")),
                )
            }
        };
        let links = self.page().into_iter().flat_map(|page| &page.links).take(MOST_OPERATIONS);
        let addresses = links
            .filter(|link| link.href.contains("/v") || link.href.contains("api"))
            .filter_map(|link| resolve(url, &link.href))
            .filter(operation::is_api_like);
        let linked: Vec<_> = addresses.map(|url| Operation::new(None, url, "", Cost::Unstated)).collect();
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

/// A `.gz` file's content, as far as it unpacks.
fn gunzip(response: &Response) -> Option<Response> {
    response.body.starts_with(&[0x1f, 0x8b]).then(|| {
        let mut body = Vec::new();
        let _ = flate2::read::MultiGzDecoder::new(&response.body[..]).take(MOST_UNPACKED).read_to_end(&mut body);
        Response { body: body.into(), ..response.clone() }
    })
}

fn classify(source: &str, response: &Response, url: &Url) -> (Content, Text) {
    let source = source.trim_start();
    let head = source[..source.floor_char_boundary(1024)].to_ascii_lowercase();
    let declared = response.headers.get("content-type").unwrap_or_default().to_ascii_lowercase();
    if head.starts_with("%pdf-") {
        return (Content::Pdf, Text::default());
    }
    // Text may have a stray control character, but an image is full of them.
    let controls = head.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
    if source.is_empty() || controls * 25 > head.chars().count() {
        return Default::default();
    }
    let is_yaml =
        || source.lines().any(|line| ["openapi:", "swagger:", "\"openapi\":"].iter().any(|key| line.starts_with(key)));
    let data = if source.starts_with(['{', '[']) { json::read_start(source) } else { None };

    let api = match &data {
        // An API's description is read whole, however long it is.
        Some(_) if [r#""openapi""#, r#""swagger""#].iter().any(|key| source.contains(key)) => {
            serde_json::from_str(source).ok().and_then(|whole| OpenApi::read(&whole, url))
        }
        Some(value) => OpenApi::read(value, url),
        None => is_yaml().then(|| read_yaml(source)).flatten().and_then(|value| OpenApi::read(&value, url)),
    };
    if let Some((api, prose)) = api {
        return (Content::Api(api), Text::new(prose));
    }
    if let Some(value) = data {
        let text = Text::new(json_text(&value));
        return (Content::Json(value), text);
    }
    let has_tags = |tags: &[&str]| tags.iter().any(|tag| head.contains(tag));
    let is_page = has_tags(&["<!doctype html", "<html", "<body"]);
    let is_markup = head.starts_with('<')
        && !head.starts_with("<system>")
        && !(head.starts_with("<!--") && !is_page && head.contains("\n# "));
    if is_markup
        && !is_page
        && has_tags(&["<?xml", "urlset", "sitemapindex", "<rss", "<feed", "<svg"])
        && !has_tags(&["<div", "<p>"])
    {
        return (Content::Xml(Xml::parse(source)), Text::default());
    }
    if is_markup || declared.contains("html") && !head.starts_with('#') && (is_page || has_tags(&["</", "<br"])) {
        let (mut page, text) = Page::parse(source);
        let text = Text::with_entries(text, std::mem::take(&mut page.entries));
        return (Content::Html(Box::new(page)), text);
    }
    if ["css", "javascript", "image/", "font/"].iter().any(|kind| declared.contains(kind)) && !head.starts_with("# ") {
        return Default::default();
    }
    (Content::Plain, Text::unwrapped(source))
}

/// Reads YAML as leniently as API tools do. The parser's default budget is for far smaller files.
fn read_yaml(source: &str) -> Option<Value> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_events: 4_000_000, max_nodes: 4_000_000 },
        duplicate_keys: serde_saphyr::options::DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(source, options).ok()
}
