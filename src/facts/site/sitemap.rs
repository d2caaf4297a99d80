//! The sitemap.

use super::{in_data, not_found};
use crate::facts::crawl::{Crawl, Document};
use crate::facts::document::Content;
use crate::facts::links::LinkRole;
use crate::facts::{Basis, Fact};
use crate::formats::decode;

pub fn file(crawl: &Crawl) -> Fact {
    let files = in_data((), crawl.found(&[LinkRole::Sitemap]), describe);
    Fact::best_of(files, || not_found(crawl, &[LinkRole::Sitemap], Basis::Protocol))
}

fn describe(file: &Document) -> Option<String> {
    match &file.content {
        Content::Xml(xml) if xml.is_sitemap() => Some(format!("<{}> with {} entries", xml.root, xml.locations.len())),
        // The protocol also allows a plain list of addresses.
        Content::Plain => {
            let text = decode(file.exchange.response()?);
            let is_list = text.split_whitespace().all(|line| line.starts_with("http") && line.contains("://"));
            is_list.then(|| format!("a list of {} addresses", text.split_whitespace().count()))
        }
        _ => None,
    }
}
