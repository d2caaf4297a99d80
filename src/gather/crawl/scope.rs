//! The part of a crawl that some checks need, for a run that scores only those.

use crate::config::Rubric;
use crate::facts::crawl::{Crawl, GUIDES};
use crate::facts::links::LinkRole::{self, *};

/// Every check must know whether the homepage is the site's, and how the host says that a page is missing.
const ALWAYS: &[LinkRole] = &[Home, Landing, Control];
/// What shows an API to be there when it has no homepage.
const API_SIGNS: &[LinkRole] = &[Guide, OpenApi, Listing];
/// The files that list a site's other pages.
const INDEXES: &[LinkRole] = &[Guide, Robots, Sitemap];
const PAYMENT: &[LinkRole] = &[Commerce, Endpoint];
const MCP: &[LinkRole] = &[McpFile, Mcp, Commerce];
const OFFERS: &[LinkRole] = &[Pricing, Product];
const POLICIES: &[LinkRole] = &[Terms, Privacy, Refund, Legal];

/// What a check reads, and what leads to that.
fn needs(check_id: &str) -> &'static [&'static [LinkRole]] {
    match check_id {
        "robots_ai_crawlers" | "agent_ua_reachability" => &[INDEXES, &[Pricing]],
        "llms_txt" => &[&[Guide]],
        "sitemap" => &[&[Robots, Sitemap]],
        "offer_catalog" => &[INDEXES, GUIDES, OFFERS, MCP, &[About, Reviews]],
        "pricing_machine_readable" => &[INDEXES, OFFERS],
        "api_docs_surface" => &[INDEXES, GUIDES, &[ApiCatalog]],
        "x402_probe" => &[INDEXES, GUIDES, PAYMENT, MCP, &[ApiCatalog]],
        "mcp_surface" => &[INDEXES, GUIDES, MCP],
        "https_hsts" => &[&[Secure]],
        "org_identity" => &[INDEXES, OFFERS, POLICIES, &[About, Docs, OpenApi]],
        "policies_present" => &[INDEXES, POLICIES, &[About]],
        "reputation_signals" => &[INDEXES, OFFERS, &[Reviews, About]],
        "trust_panel_willingness" => &[],
        // Self-serve buying, the free call, and sessions, whose claims are held to what the probes found.
        _ => &[INDEXES, GUIDES, PAYMENT, MCP, OFFERS, &[ApiCatalog, Signup]],
    }
}

/// Which checks a crawl is for. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Scope(Option<Vec<String>>);

impl Scope {
    /// A user's own rubric gets the whole crawl, so that its recording can be judged by another.
    pub fn of(rubric: &Rubric) -> Self {
        if rubric.is_partial() {
            Self::only(rubric.checks.iter().map(|check| check.id.clone()))
        } else {
            Self::default()
        }
    }

    /// The crawl for these checks.
    pub fn only(check_ids: impl IntoIterator<Item = String>) -> Self {
        Self(Some(check_ids.into_iter().collect()))
    }

    /// Whether documents with this role are asked for.
    pub fn includes(&self, role: LinkRole, crawl: &Crawl) -> bool {
        let Some(checks) = &self.0 else { return true };
        let lacks_homepage = crawl.homepage().is_some_and(|home| !home.is_present());
        ALWAYS.contains(&role)
            || lacks_homepage && API_SIGNS.contains(&role)
            || checks.iter().flat_map(|id| needs(id)).any(|roles| roles.contains(&role))
    }

    /// Whether pages are also asked for under AI agents' names.
    pub(super) fn imitates_agents(&self) -> bool {
        self.0.as_ref().is_none_or(|checks| checks.iter().any(|id| id == "agent_ua_reachability"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::checks::site::CHECKS;
    use crate::facts::SiteFacts;
    use crate::fake_site::*;
    use crate::record::{Job, Method};

    fn probes(site: &Shop, check_id: &str) -> Job {
        site.probe_for(Scope::only([check_id.to_owned()]), |_| 0)
    }

    fn seller() -> Shop {
        let links = ["pricing", "docs", "about", "terms", "privacy", "refunds"]
            .map(|name| format!("<a href=/{name}>{name}</a> "));
        let paid = json!({"/v1/fire": {"post": {"responses": {"402": {"description": "Pay by x402"}}}}});
        shop(&links.concat())
            .on("/llms.txt", text(&"Kilnworks fires stoneware to order. ".repeat(9)))
            .on("/robots.txt", text("User-agent: GPTBot\nDisallow: /pricing\nSitemap: https://kiln.example/map.xml"))
            .on(
                "/map.xml",
                reply(200, "application/xml", "<urlset><url><loc>https://kiln.example/</loc></url></urlset>"),
            )
            .on("/pricing", titled("Pricing", "<p>A firing costs $12.00.</p>"))
            .on("/about", titled("About", "<p>Kilnworks Ltd. <a href=mailto:desk@kiln.example>Write</a></p>"))
            .on("/terms", titled("Terms of service", ""))
            .on("/privacy", titled("Privacy policy", ""))
            .on("/openapi.json", spec(paid))
            .on("POST /v1/fire", paywall("1000"))
            .on("/.well-known/mcp.json", data(200, json!({"transport": {"url": "https://kiln.example/mcp"}})))
    }

    #[test]
    fn a_check_alone_finds_what_it_finds_in_a_whole_crawl_with_fewer_requests() {
        let no_homepage = seller().on("/", status(404));
        for site in [shop(""), seller(), no_homepage] {
            let whole = site.probe(|_| 0);
            let facts = site.facts();
            for check in CHECKS {
                let job = probes(&site, check.id);
                let alone = (check.judge)(&SiteFacts::of(&Crawl::new(&site.site, &job)));
                let together = (check.judge)(&facts);
                assert_eq!(
                    (alone.finding.slug, alone.credit),
                    (together.finding.slug, together.credit),
                    "{}",
                    check.id
                );
                assert!(job.events.len() < whole.events.len(), "{}", check.id);
            }
        }
    }

    #[test]
    fn a_check_of_one_file_sends_only_plain_reads() {
        let job = probes(&seller(), "sitemap");
        assert!(job.exchanges().all(|exchange| exchange.request.method == Method::Get));
        assert_eq!(job.events.len(), 5);
    }
}
