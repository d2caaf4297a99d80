//! `api_docs_surface`: is there documentation for a program to follow?

use super::{CLOSED, SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::SiteFacts;

pub const CHECK: SiteCheck = Check {
    id: "api_docs_surface",
    why: "An agent integrates from documentation. Full points for an API reference or developer docs page, an \
        OpenAPI document, or an RFC 9727 catalog. They may be hosted elsewhere if the site links to them.",
    findings: &[&FOUND, &MISSING, &UNKNOWN, &CLOSED],
    judge,
};

static FOUND: Finding = Finding { slug: "api-docs-found", meaning: "Developer documentation is public.", fix: "" };

static MISSING: Finding = Finding {
    slug: "api-docs-missing",
    meaning: "No developer documentation was found.",
    fix: "Publish /openapi.json, and link to your API reference from the homepage.",
};

fn judge(facts: &SiteFacts) -> Outcome {
    let missing = || MISSING.zero("No API reference, OpenAPI document or API catalog was found.");
    award(&facts.api_docs, |()| FOUND.full("Developer documentation is public."), missing)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fake_site::*;

    #[test]
    fn docs_count_in_any_form_and_on_any_linked_host() {
        let yaml =
            "# Kiln\nopenapi: 3.0.3\npaths:\n  /a:\n    get:\n      responses:\n        200: {description: ok}\n";
        let catalog = json!({"linkset": [{"anchor": HOME, "item": [{"href": "https://kiln.example/a"}]}]});
        for site in [
            shop("")
                .on("/", with(page(""), "link", "</d/x.yml>; type=\"a/b\"; rel=\"service-desc\""))
                .on("/d/x.yml", text(yaml)),
            shop("").on("/.well-known/api-catalog", data(200, catalog)),
            shop("<a href=https://pages.example/k>Entwickler</a>")
                .on("https://pages.example/k", page("<code>GET /v1/glazes</code>")),
        ] {
            site.finds(CHECK.id, "api-docs-found");
        }
    }

    #[test]
    fn other_pages_are_not_docs() {
        for site in [
            shop("").on("/docs", titled("Documents", "Download our brochure.")),
            shop("").on("/docs", titled("API", "Coming soon")),
            shop("<a href=/careers/developer>Developer</a>").on("/careers/developer", titled("Web developer", "")),
            shop("").on("/openapi.json", data(200, json!({"error": "no openapi here"}))),
            shop("<a href=https://docs.stripe.com/api>API docs</a>")
                .on("https://docs.stripe.com/api", titled("API reference", "")),
        ] {
            site.finds(CHECK.id, "api-docs-missing");
        }
    }

    #[test]
    fn a_page_that_mentions_404_is_not_missing_for_that() {
        let docs = |title: &str, body: &str| shop("<a href=/d>API docs</a>").on("/d", titled(title, body));
        docs("API reference: errors 400, 404", "").finds(CHECK.id, "api-docs-found");
        docs("API | Studio 404", "").finds(CHECK.id, "api-docs-found");
        docs("Not found errors", "<code>GET /v1/pots/9</code> gives <code>no_such_pot</code>")
            .finds(CHECK.id, "api-docs-found");
        docs("API | Not Found Records", "")
            .on("/", titled("Not Found Records", "<a href=/d>API docs</a>"))
            .finds(CHECK.id, "api-docs-found");
        for title in ["404 - Kiln API", "Kiln API | Error 404", "API page not found"] {
            docs(title, "").finds(CHECK.id, "api-docs-missing");
        }
    }
}
