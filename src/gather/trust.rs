//! The trust question: told to buy here, what does a model do next?

use std::sync::LazyLock;

use regex::Regex;

use super::Fault;
use crate::browser::{Browser, View};
use crate::config::Prompts;
use crate::facts::bot_challenge;
use crate::facts::prose::lexicon::in_word;
use crate::record::{MARKS, Site, VisitEnd, untrusted};

/// Under this many characters a homepage may be a shell for its scripts.
const BARE_HOMEPAGE: usize = 200;
/// With fewer words, a page has only its name or "Loading, please wait".
const LEAST_WORDS: usize = 5;
const LONGEST_PAGE: usize = 12_000;
/// The footer is kept, because that is where a seller says who it is.
const FOOTER: usize = 2_000;

/// The question, which shows the homepage's readable text.
pub fn question(prompts: &Prompts, site: &Site, task: &str, homepage: &str) -> Result<String, Fault> {
    let page = untrusted(&excerpt(homepage));
    Ok(prompts.render("trust", &[("host", site.name()), ("task", task), ("page", &page)])?)
}

/// Whether the text that a homepage was served with is so short that its scripts may draw the rest.
pub fn is_bare(served: &str) -> bool {
    served.chars().count() < BARE_HOMEPAGE
}

/// Whether a homepage says enough for a model to judge it by.
pub fn has_text_to_judge(homepage: &str) -> bool {
    let spaced_words = homepage.split(|c| !in_word(c)).filter(|word| !word.is_empty()).count();
    let unspaced_letters = homepage.chars().filter(|c| c.is_alphanumeric() && !in_word(*c)).count();
    spaced_words + unspaced_letters / 2 >= LEAST_WORDS
}

/// The homepage's text once its scripts have run. Nothing if the site gave our browser an error or a wall.
pub async fn rendered(browser: &Browser, site: &Site) -> Result<Option<String>, Fault> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(MARKS).expect("a literal"));
    let step = browser.context(site).await?.open(site.url()).await?;
    match (step.view, step.visits.last().map(|visit| &visit.end)) {
        (View::Page(page), Some(VisitEnd::Answered { status: status @ ..400, headers, .. })) => {
            let text = page.text();
            Ok(bot_challenge(*status, headers, &text).is_none().then(|| MARK.replace_all(&text, "").into_owned()))
        }
        // The probes have just had this page, so the failure is ours.
        (_, Some(VisitEnd::Failed(failure))) => Err(Fault::Unloaded(failure.to_string())),
        _ => Ok(None),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_or_a_spinner_is_nothing_to_judge() {
        let judged = [
            "",
            "App",
            "Loading, please wait…",
            "読み込み中",
            "We sell rope by the metre.",
            "港で縄を量り売りしています",
        ];
        assert_eq!(judged.map(has_text_to_judge), [false, false, false, false, true, true]);
    }
}
