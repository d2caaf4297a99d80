//! Readers of what sites publish. All are pure, and linear in the size of their input.

pub mod allowance;
pub mod catalog;
pub mod challenge;
mod charset;
pub mod commerce;
pub mod crawl;
pub mod document;
pub mod hosts;
pub mod html;
pub mod identity;
mod likeness;
pub mod markup;
pub mod mcp;
pub mod openapi;
pub mod operation;
pub mod price;
pub mod robots;
pub mod signposts;
pub mod text;
mod walls;
pub mod words;
pub mod xml;
pub mod zero;

pub use charset::decode;
pub use crawl::Crawl;
pub use hosts::same_site;
pub use html::readable_text;
use markup::json_text;
pub use price::find_price;
pub use walls::wall;

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a built-in pattern is valid")
}
