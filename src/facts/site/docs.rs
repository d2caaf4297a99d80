//! Documentation for developers.

use super::{in_data, in_prose, not_found};
use crate::facts::crawl::{Crawl, Document};
use crate::facts::document::Content;
use crate::facts::links::LinkRole;
use crate::facts::prose::developer_docs::developer_page;
use crate::facts::{Basis, Fact, Statement};
use crate::formats::commerce::is_api_catalog;
use crate::formats::excerpt;

const SOURCES: &[LinkRole] = &[LinkRole::OpenApi, LinkRole::ApiCatalog, LinkRole::Docs];

const DOCS: Statement =
    Statement { kind: "developer_docs", text: "This is from an API reference or from documentation for developers." };

pub fn for_developers(crawl: &Crawl) -> Fact {
    let formal = in_data((), crawl.found(SOURCES).chain(crawl.guides()), description);
    let pages = in_prose((), DOCS, crawl.found(&[LinkRole::Docs]), developer_page);
    Fact::best_of(formal.chain(pages), || not_found(crawl, SOURCES, Basis::Heuristic))
}

fn description(document: &Document) -> Option<String> {
    match &document.content {
        Content::Api(api) if api.has_operation => {
            let title = document.text.as_str().lines().next().unwrap_or_default();
            Some(excerpt(&format!("an OpenAPI document; {title}")))
        }
        Content::Json(file) if is_api_catalog(file) => Some("an RFC 9727 API catalog".to_owned()),
        _ => None,
    }
}
