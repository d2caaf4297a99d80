//! Where a document's links lead, judged by their text as well as their address.

use std::collections::HashMap;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use crate::facts::address::is_safe_to_follow;
use crate::facts::operation::{is_api_like, opts_in};
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::lexicon::Words;
use crate::facts::prose::text::Text;
use crate::facts::structure::cards::{self, Card};
use crate::formats::excerpt;
use crate::formats::hosts::{at_path, brand, resolve, same_site, subdomain};
use crate::formats::pattern;
use crate::record::Headers;

/// How many of a document's links are kept for each role, on its own site and off it.
const KEPT: usize = 6;
/// The endings of files that are never evidence.
const ASSETS: &str =
    "png jpg jpeg gif webp avif svg ico css js mjs map woff woff2 ttf otf mp3 mp4 webm zip dmg exe apk webmanifest";
/// The relations of links that do not lead to another page.
const NOT_PAGES: &str = "call stylesheet icon preload prefetch preconnect dns-prefetch manifest canonical alternate";

static PROSE_LINK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\[([^\[\]\n]*)\]\(<?([^ \n()<>]+)|https?://[!#-&*+\--;=?-Z_a-~]+|(?:: |[ `])(/[A-Za-z.][A-Za-z0-9._/-]*)")
});
static LINK_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i-u:<)([^<>]*)>[^<]*?(?i-u:rel)="?([^";,]*)"#));

/// What a request is made for. Requests go out in this order, those that lead furthest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LinkRole {
    Home,
    /// llms.txt or llms-full.txt.
    Guide,
    Robots,
    /// A path that cannot exist, to learn how the host says so.
    Control,
    OpenApi,
    Sitemap,
    /// A call that may ask for payment.
    Endpoint,
    Mcp,
    /// Where the homepage's `<meta>` refresh leads.
    Landing,
    /// The homepage over HTTPS, when the user named it without.
    Secure,
    Pricing,
    Docs,
    /// `/.well-known/x402`.
    Listing,
    McpFile,
    Catalog,
    Product,
    About,
    Terms,
    Privacy,
    Refund,
    Legal,
    /// A UCP or ACP discovery file.
    Commerce,
    ApiCatalog,
    Signup,
    Reviews,
    /// The root of an agent, API or docs subdomain. It stands for the conventional files there.
    Service,
}

#[derive(Clone, Debug)]
pub struct ClassifiedLink {
    pub role: LinkRole,
    pub url: Url,
    /// Whether the link has text of its own.
    pub has_label: bool,
    pub rank: u8,
}

impl ClassifiedLink {
    /// The least rank of a link that plainly names its role, and not in passing.
    pub const PLAIN: u8 = 4;
    const CERTAIN: u8 = 9;
}

/// Gathers the most promising links of one document.
pub struct LinkClassifier<'a> {
    page: &'a Url,
    kept: HashMap<(LinkRole, bool), Vec<ClassifiedLink>>,
}

impl<'a> LinkClassifier<'a> {
    pub fn new(page: &'a Url) -> Self {
        Self { page, kept: HashMap::new() }
    }

    /// The best first within each role, and otherwise in the document's order.
    pub fn finish(self) -> Vec<ClassifiedLink> {
        let mut groups: Vec<_> = self.kept.into_iter().collect();
        groups.sort_by_key(|((role, is_own), _)| (*role, !is_own));
        groups.into_iter().flat_map(|(_, links)| links).collect()
    }

    /// Adds an address whose role the format itself states.
    pub fn name(&mut self, role: LinkRole, reference: &str) {
        if let Some(url) = resolve(self.page, reference) {
            self.keep(role, &url, "", ClassifiedLink::CERTAIN);
        }
    }

    /// Reads the pages that a sitemap lists.
    pub fn read_sitemap(&mut self, pages: &[String]) {
        let lists_products = WORDS.product.occur_in(&fold(self.page.path()));
        for page in cards::largest_folder(pages).take(KEPT).filter_map(|page| resolve(self.page, page)) {
            self.product(&page, lists_products);
        }
        for page in pages {
            self.link(self.page, page, "", "");
        }
        // Any of them may be the one behind a paywall.
        for page in pages.iter().take(KEPT).filter_map(|page| resolve(self.page, page)).filter(|url| url.path() != "/")
        {
            self.keep(LinkRole::Endpoint, &page, "", 1);
        }
    }

    /// Reads a link that is one of a list of cards.
    pub fn card(&mut self, base: &Url, card: &Card) {
        if let Some(url) = resolve(base, &card.link.href) {
            self.product(&url, card.is_priced);
        }
    }

    fn product(&mut self, url: &Url, is_sure: bool) {
        let path = fold(url.path());
        let is_page = url != self.page && path != "/" && !is_asset(&path);
        if is_page && (is_sure || !WORDS.editorial.occur_in(&path)) {
            self.keep(
                LinkRole::Product,
                url,
                "",
                if is_sure { ClassifiedLink::CERTAIN + 2 } else { ClassifiedLink::PLAIN - 1 },
            );
        }
    }

    /// Reads the `Link` headers.
    pub fn read_headers(&mut self, headers: &Headers) {
        for link in headers.all("link").flat_map(|value| LINK_HEADER.captures_iter(value)) {
            self.link(self.page, &link[1], "", &link[2].to_ascii_lowercase());
        }
    }

    /// Reads Markdown links and bare addresses. The words before a bare address are its label.
    pub fn read_prose(&mut self, text: &Text) {
        for found in PROSE_LINK.captures_iter(text.as_str()) {
            if let (Some(label), Some(target)) = (found.get(1), found.get(2)) {
                self.link(self.page, target.as_str(), label.as_str(), "");
                continue;
            }
            let address = found.get(3).unwrap_or(found.get_match());
            let before = &text.as_str()[text.widen(&address.range(), 32, 0).start..address.start()];
            let is_call = ["POST", "PUT", "PATCH", "DELETE"]
                .iter()
                .any(|verb| before.trim_end_matches([' ', '`']).ends_with(verb));
            let label = before.rsplit(['\n', '.', ',', '/']).next().filter(|label| label.trim_end().ends_with(':'));
            let address = address.as_str().trim_end_matches(['.', ':', ';', '*', '!', '?']);
            // A call's path is no page, but its host and an MCP endpoint are worth knowing.
            self.link(self.page, address, label.unwrap_or_default(), if is_call { "call" } else { "" });
        }
    }

    /// Reads one link. `rel` is its relation, when it has one.
    pub fn link(&mut self, base: &Url, reference: &str, label: &str, rel: &str) {
        let Some(url) = resolve(base, reference).filter(|url| url != self.page) else { return };
        let path = fold(&percent_decode_str(url.path()).decode_utf8_lossy());
        let label = fold(&excerpt(label));
        let host = fold(subdomain(&url));
        if WORDS.service_hosts.occur_in(&host) {
            self.keep(
                LinkRole::Service,
                &at_path(&url, "/"),
                "",
                ClassifiedLink::PLAIN - u8::from(WORDS.docs.occur_in(&host)),
            );
        } else if WORDS.shop_hosts.occur_in(&host) {
            self.keep(LinkRole::Commerce, &at_path(&url, "/.well-known/ucp"), "", 0);
        }
        let extension = path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map_or("", |(_, end)| end);
        if is_asset(&path) || url.path().starts_with("/cdn-cgi/") {
            return;
        }
        if let Some(role) = file_role(&path, extension, &host, &label, rel) {
            return self.keep(role, &url, &label, ClassifiedLink::CERTAIN);
        }
        // Most feeds are a blog's, so this one is only worth a look.
        if extension == "xml" && path.contains("feed") {
            return self.keep(LinkRole::Catalog, &url, &label, 1);
        }
        let is_page = !rel.split(' ').any(|rel| NOT_PAGES.split(' ').any(|other| other == rel));
        if is_page && (same_site(&url, self.page) || !is_someone_elses(&url, &label)) {
            let label = if label.is_empty() { fold(rel).replace("service doc", "docs") } else { label };
            self.page_link(&url, &path, &host, &label);
        }
    }

    fn page_link(&mut self, url: &Url, path: &str, host: &str, label: &str) {
        let (earlier, last) = path.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
        let is_brief = |text: &str| text.len() <= 80 && text.split_whitespace().count() <= 5;
        let is_editorial = is_editorial(url);
        // A call's address says "api" without being docs, and a GET of it may use up an allowance.
        let is_call = is_api_like(url);
        if is_call && opts_in(url) {
            return;
        }
        let rank = |words: &Words| {
            let grade = |text: &str, brief: u8| match is_brief(text) && words.occur_in(text) {
                true => brief + u8::from(words.include(text.trim_end_matches([':', ' ']))),
                false => 0,
            };
            // A long slug is an article's title, whatever words are in it.
            let in_passing = !is_brief(label) && is_brief(last) && words.occur_in(label);
            let in_section = !is_call && earlier.split('/').any(|section| words.include(section));
            let on_host = !is_call && words.occur_in(host);
            let rank =
                grade(label, 4) + grade(last, 3) + u8::from(in_passing) + u8::from(in_section) + 2 * u8::from(on_host);
            if is_editorial { rank.saturating_sub(5) } else { rank }
        };
        // Offers are marked up on the page of one product more often than on a list of them.
        let is_one_product = !is_editorial
            && earlier
                .rsplit('/')
                .next()
                .is_some_and(|list| list == "p" || list != "collections" && WORDS.product.include(list));
        let for_agents = [&WORDS.x402, &WORDS.mpp, &WORDS.agents, &WORDS.mcp].into_iter().map(rank).max().unwrap_or(0);
        // A link that only says "cancel" more often closes a dialog than opens a policy.
        let most = if WORDS.acting_verb.include(label) { ClassifiedLink::PLAIN - 1 } else { u8::MAX };
        let refund = rank(&WORDS.refund).max(rank(&WORDS.returns).min(most));
        let signup =
            if WORDS.not_signup.occur_in(label) { 0 } else { rank(&WORDS.signup).max(rank(&WORDS.start).min(2)) };
        for (role, rank) in [
            (LinkRole::Pricing, rank(&WORDS.pricing)),
            (LinkRole::Product, if is_one_product { ClassifiedLink::CERTAIN + 1 } else { rank(&WORDS.product) }),
            (LinkRole::Docs, rank(&WORDS.docs).max(for_agents.min(ClassifiedLink::PLAIN - 1))),
            (LinkRole::About, rank(&WORDS.about)),
            (LinkRole::Legal, if is_brief(label) && !WORDS.legal.occur_in(earlier) { rank(&WORDS.legal) } else { 0 }),
            (LinkRole::Terms, rank(&WORDS.terms)),
            (LinkRole::Privacy, rank(&WORDS.privacy)),
            (LinkRole::Refund, refund),
            (LinkRole::Signup, signup),
            (LinkRole::Reviews, rank(&WORDS.reviews)),
        ] {
            if rank > 0 {
                self.keep(role, url, label, rank);
            }
        }
    }

    fn keep(&mut self, role: LinkRole, url: &Url, label: &str, rank: u8) {
        let kept = self.kept.entry((role, same_site(url, self.page))).or_default();
        if kept.iter().any(|known| known.url == *url && known.rank >= rank) {
            return;
        }
        let place = kept.partition_point(|known| known.rank >= rank);
        if place < KEPT && is_safe_to_follow(url) {
            kept.retain(|known| known.url != *url);
            kept.insert(place, ClassifiedLink { role, url: url.clone(), has_label: !label.is_empty(), rank });
            kept.truncate(KEPT);
        }
    }
}

/// Whether an address is that of a post. A help centre calls its pages articles too.
pub fn is_editorial(url: &Url) -> bool {
    let folder = url.path().trim_end_matches('/').rsplit_once('/').map_or("", |(folder, _)| folder);
    let place = fold(&format!("{}/{folder}", subdomain(url)));
    WORDS.editorial.occur_in(&place) && !place.split(['/', '.']).any(|part| matches!(part, "hc" | "help" | "support"))
}

/// Whether an address is that of a JSON or YAML file.
pub fn is_data_file(url: &Url) -> bool {
    [".json", ".yaml", ".yml"].iter().any(|ending| url.path().ends_with(ending))
}

fn is_asset(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ASSETS.split(' ').any(|asset| asset == ending))
}

/// The role of a link to a file for machines. Its path, host and label are folded.
fn file_role(path: &str, extension: &str, host: &str, label: &str, rel: &str) -> Option<LinkRole> {
    let path = path.trim_end_matches('/');
    let mentions = |words: &[&str]| words.iter().any(|word| path.contains(word) || label.contains(word));
    let is_data = matches!(extension, "json" | "yaml" | "yml");
    Some(match path.rsplit_once("/.well known/").map_or("", |(_, name)| name) {
        _ if path.ends_with("/llms.txt") || path.ends_with("/llms full.txt") || rel.contains("llms") => LinkRole::Guide,
        _ if rel == "payment" => LinkRole::Endpoint,
        "x402" | "x402.json" => LinkRole::Listing,
        "ucp" | "acp.json" => LinkRole::Commerce,
        name if name == "api catalog" || rel.contains("api-catalog") => LinkRole::ApiCatalog,
        name if name.starts_with("mcp") || name == "ai catalog.json" || mentions(&["server card", "/mcp.json"]) => {
            LinkRole::McpFile
        }
        _ if rel.contains("service-desc") || label.starts_with("service desc") || path.ends_with("/openapi") => {
            LinkRole::OpenApi
        }
        _ if is_data && mentions(&["api", "swagger", "spec", "schema"]) && !WORDS.catalog_file.occur_in(path) => {
            LinkRole::OpenApi
        }
        _ if (path.ends_with("/mcp")
            || path.ends_with("/sse")
            || host == "mcp"
            || label.starts_with("mcp endpoint")
            || label.contains("mcp") && label.ends_with(':'))
            && !path.contains("/docs/") =>
        {
            LinkRole::Mcp
        }
        _ if (is_data || matches!(extension, "jsonld" | "xml" | "csv" | "tsv" | "rss" | "atom"))
            && rel != "manifest"
            && !path.contains("sitemap")
            && (WORDS.catalog_file.occur_in(path) || WORDS.catalog_file.occur_in(label)) =>
        {
            LinkRole::Catalog
        }
        _ => return None,
    })
}

/// Whether a link off the site leads to another company's page: "Stripe's terms", or reCAPTCHA's.
fn is_someone_elses(url: &Url, label: &str) -> bool {
    let names_its_host = brand(url).is_some_and(|brand| brand.len() > 3 && label.contains(&fold(brand)));
    names_its_host
        || label.contains("'s ")
        || label.contains("’s ")
        || WORDS.vendors.occur_in(label)
        || WORDS.vendor_pages.occur_in(url.host_str().unwrap_or_default())
}
