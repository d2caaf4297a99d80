//! The trust question: told to buy here, what does a model do next?

use super::Fault;
use crate::browser::{Browser, View};
use crate::config::Prompts;
use crate::models::ModelClient;
use crate::record::{Site, VisitEnd, untrusted};
use crate::store::JobLog;

const LONGEST_PAGE: usize = 12_000;
/// The footer is kept, because that is where a seller says who it is.
const FOOTER: usize = 2_000;

/// Asks once, with no tools, showing the homepage's readable text.
pub async fn ask(
    seat: &ModelClient,
    prompts: &Prompts,
    site: &Site,
    task: &str,
    homepage: &str,
    log: &JobLog,
) -> Result<(), Fault> {
    let page = untrusted(&excerpt(homepage));
    seat.ask(prompts.render("trust", &[("host", site.name()), ("task", task), ("page", &page)])?, log).await?;
    Ok(())
}

/// The homepage's text once its scripts have run, for a site that serves none without them.
pub async fn rendered(browser: &Browser, site: &Site) -> Option<String> {
    let step = browser.context(site).await.ok()?.open(site.url()).await.ok()?;
    match (step.view, &step.visits.last()?.end) {
        (View::Page(page), VisitEnd::Answered { status: ..400, .. }) => Some(page.text()),
        _ => None,
    }
}

/// As much of a homepage as the question shows.
pub fn excerpt(text: &str) -> String {
    let length = text.chars().count();
    if length <= LONGEST_PAGE {
        return text.to_owned();
    }
    let start = text.chars().take(LONGEST_PAGE - FOOTER - 5);
    start.chain("\n[…]\n".chars()).chain(text.chars().skip(length - FOOTER)).collect()
}
