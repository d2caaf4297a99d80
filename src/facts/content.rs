//! What kind of thing a body is, by its bytes and not by its label.

use std::io::Read;

use serde_json::Value;
use url::Url;

use super::openapi::OpenApi;
use super::prose::text::Text;
use crate::formats::html::Page;
use crate::formats::xml::Xml;
use crate::formats::{json, json_text};
use crate::record::Response;

/// The most that a gzip file is unpacked to.
const MOST_UNPACKED: u64 = 8 << 20;

/// A parsed body.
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

/// A `.gz` file's content, as far as it unpacks.
pub fn gunzip(response: &Response) -> Option<Response> {
    response.body.starts_with(&[0x1f, 0x8b]).then(|| {
        let mut body = Vec::new();
        if let Err(error) =
            flate2::read::MultiGzDecoder::new(&response.body[..]).take(MOST_UNPACKED).read_to_end(&mut body)
        {
            tracing::debug!(%error, "a gzip file is read only up to its fault");
        }
        Response { body: body.into(), ..response.clone() }
    })
}

/// Parses a body, and gives the text that prose is read from.
pub fn classify(source: &str, response: &Response, url: &Url) -> (Content, Text) {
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
        budget: serde_saphyr::budget! { max_events: 4_000_000, max_nodes: 4_000_000, enforce_alias_anchor_ratio: false },
        duplicate_keys: serde_saphyr::options::DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(source, options).ok()
}
