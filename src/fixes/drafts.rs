//! Drafts of the files that a site lacks. Every name, sentence and address in them is the site's own.

use itertools::Itertools;
use quick_xml::escape::escape;

use super::Fix;
use crate::facts::SUBSTANTIAL_LLMS_TXT;
use crate::facts::profile::{PageLink, SiteProfile};

/// The drafts' paths on the site.
pub(super) const LLMS_TXT: &str = "llms.txt";
pub(super) const SITEMAP: &str = "sitemap.xml";

/// The content of the file that `fix` names as its draft.
pub fn content(fix: &Fix, profile: &SiteProfile) -> Option<String> {
    match fix.draft.as_deref()? {
        LLMS_TXT => llms_txt(profile, usize::MAX),
        SITEMAP => sitemap(profile, usize::MAX),
        _ => None,
    }
}

pub(super) fn has_substance(llms_txt: &str) -> bool {
    llms_txt.trim().chars().count() >= SUBSTANTIAL_LLMS_TXT
}

/// The site's name, its account of itself, and up to `most` of its pages.
pub(super) fn llms_txt(profile: &SiteProfile, most: usize) -> Option<String> {
    let home = profile.home.as_ref()?;
    let mut blocks = vec![format!("# {}", profile.name.as_deref().or(home.host_str())?)];
    blocks.extend(profile.description.iter().map(|description| format!("> {description}")));
    let links = profile.pages.iter().take(most).map(link).collect_vec();
    if !links.is_empty() {
        blocks.push(format!("## Pages\n\n{}", links.join("\n")));
    }
    let calls = profile.call.iter().map(|call| format!("- `{call}`"));
    let api = profile.openapi.iter().map(|url| format!("- [OpenAPI]({url})")).chain(calls).collect_vec();
    if !api.is_empty() {
        blocks.push(format!("## API\n\n{}", api.join("\n")));
    }
    Some(blocks.join("\n\n") + "\n")
}

fn link(page: &PageLink) -> String {
    let title = page.title.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    let url = page.url.as_str().replace('(', "%28").replace(')', "%29");
    format!("- [{title}]({url})")
}

/// The homepage and up to `most` of its host's other pages.
pub(super) fn sitemap(profile: &SiteProfile, most: usize) -> Option<String> {
    let home = profile.home.as_ref()?;
    let pages = profile.pages.iter().map(|page| &page.url).filter(|url| url.origin() == home.origin()).take(most);
    let entries =
        [home].into_iter().chain(pages).map(|url| format!("  <url><loc>{}</loc></url>", escape(url.as_str())));
    Some(format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{}\n</urlset>\n",
        entries.format("\n")
    ))
}
