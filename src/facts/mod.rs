//! What a site shows: each thing that a check asks is found, absent or unknown.

mod bot_challenge;
pub mod catalog;
pub mod crawl;
pub mod document;
pub mod links;
pub mod openapi;
pub mod operation;
pub mod prose;
mod similarity;

pub use bot_challenge::bot_challenge;
pub use crawl::Crawl;
