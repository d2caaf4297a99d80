//! llms.txt and llms-full.txt.

use url::Url;

use super::not_found;
use crate::facts::crawl::Crawl;
use crate::facts::document::Content;
use crate::facts::links::LinkRole;
use crate::facts::{Basis, Fact};
use crate::formats::{decode, excerpt};

/// The length, in characters, from which a file has substance.
pub const SUBSTANTIAL_LLMS_TXT: usize = 200;

/// The fullest guide for agents that was served as text.
#[derive(Clone, Debug, PartialEq)]
pub struct LlmsTxt {
    /// Where it was served.
    pub url: Url,
    /// Its length.
    pub characters: usize,
}

pub fn file(crawl: &Crawl) -> Fact<LlmsTxt> {
    let mut thin = None;
    for file in crawl.found(&[LinkRole::Guide]).filter(|file| matches!(file.content, Content::Plain)) {
        let characters = file.exchange.response().map_or(0, |response| decode(response).trim().chars().count());
        let citation = file.cite().quoting(excerpt(file.text.as_str()));
        let fact = Fact::by_protocol(LlmsTxt { url: file.url().clone(), characters }, citation);
        if characters >= SUBSTANTIAL_LLMS_TXT {
            return fact;
        }
        if !file.says_not_found() {
            thin.get_or_insert(fact);
        }
    }
    match not_found(crawl, &[LinkRole::Guide], Basis::Protocol) {
        absent @ Fact::Absent(_) => thin.unwrap_or(absent),
        unknown => unknown,
    }
}
