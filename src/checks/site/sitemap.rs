//! `sitemap`: can an agent list the site's pages?

use super::{CLOSED, SiteCheck, UNKNOWN, content, first, nothing};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::Crawl;
use crate::facts::crawl::Document;
use crate::facts::document::Content;
use crate::facts::links::Role;
use crate::formats::decode;

pub const CHECK: SiteCheck = Check {
    id: "sitemap",
    why: "Without a list of pages an agent has to guess addresses. Full points if /sitemap.xml, or a file that \
        robots.txt names, really is a sitemap or a sitemap index. It may be gzipped.",
    findings: &[&FOUND, &MISSING, &UNKNOWN, &CLOSED],
    judge: |crawl| content(crawl, judge),
};

static FOUND: Finding = Finding { slug: "sitemap-found", meaning: "A sitemap loads.", fix: "" };

static MISSING: Finding = Finding {
    slug: "sitemap-missing",
    meaning: "No sitemap loads.",
    fix: "Publish /sitemap.xml, or correct the Sitemap line in robots.txt.",
};

fn judge(crawl: &Crawl) -> Outcome {
    match first(crawl.found(&[Role::Sitemap]), describe) {
        Some(source) => FOUND.full("The site has a sitemap.").citing([source]),
        None => nothing(
            crawl,
            &[Role::Sitemap],
            &MISSING,
            "Neither /sitemap.xml nor a file named in robots.txt is a sitemap.",
        ),
    }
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
