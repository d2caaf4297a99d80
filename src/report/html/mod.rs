//! Self-contained pages. Templates are compiled with the program, and escape all that they are given.

mod board;
mod card;
mod chart;
mod group;
mod history;
mod prose;
mod slugs;
mod steps;

use std::sync::LazyLock;

use askama::Template;
use base64::prelude::*;
pub(crate) use board::{Bundle, Leaderboard};
pub(crate) use group::group;
use prose::prose;
use sha2::{Digest, Sha256};

use super::Renderer;
use super::labels::{Tone, check_name, figure, signed};
use super::lineup::Lineup;
use crate::judge::Scorecard;
use crate::judge::comparison::Comparisons;

const SCRIPT: &str = include_str!("../templates/board.js");
const CLOSING: &str = "\n</main></body></html>\n";

/// The policy lets this one script run and nothing load, in case escaping should ever fail.
static SCRIPT_HASH: LazyLock<String> = LazyLock::new(|| BASE64_STANDARD.encode(Sha256::digest(SCRIPT)));

#[derive(Template)]
#[template(path = "opening.html")]
struct Opening<'a> {
    title: &'a str,
    /// The styles that this kind of page needs besides the common ones.
    styles: &'a [&'a str],
    scripted: bool,
}

const PAGE_STYLE: &str = include_str!("../templates/page.css");
const CARD_STYLE: &str = include_str!("../templates/card.css");
const BOARD_STYLE: &str = include_str!("../templates/board.css");

/// One report's scorecard.
pub struct Card;

impl Renderer for Card {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        card_page(card, "")
    }
}

/// A scorecard that is saved in a folder beside its leaderboard, and links back to it.
pub(crate) fn saved_card(card: &Scorecard) -> anyhow::Result<String> {
    card_page(card, "<p class=\"back\"><a href=\"../index.html\">← Leaderboard</a></p>")
}

fn card_page(card: &Scorecard, navigation: &str) -> anyhow::Result<String> {
    let title = format!("{}: {}", card.report.header.name(), card.report.standing());
    let mut page = Opening { title: &title, styles: &[CARD_STYLE], scripted: false }.render()? + navigation;
    card::Article { card, prefix: "", detail: card::Detail::Full }.render_into(&mut page)?;
    Ok(page + CLOSING)
}

#[derive(Template)]
#[template(path = "comparisons.html")]
struct SideBySide<'a> {
    all: &'a Comparisons,
}

/// Comparisons as one page.
pub(crate) fn comparisons(all: &Comparisons) -> anyhow::Result<String> {
    plain_page("Comparison", &SideBySide { all }.render()?)
}

/// A page with no script around `body`, which is already escaped.
pub(super) fn plain_page(title: &str, body: &str) -> anyhow::Result<String> {
    let opening = Opening { title, styles: &[CARD_STYLE], scripted: false };
    Ok(format!("{}{body}{CLOSING}", opening.render()?))
}

#[derive(Template)]
#[template(path = "ranking.html")]
struct Ranking<'a> {
    lineup: &'a Lineup<'a>,
}

/// Three or more reports in one table, as a page.
pub(crate) fn lineup(lineup: &Lineup<'_>) -> anyhow::Result<String> {
    plain_page("Comparison", &Ranking { lineup }.render()?)
}
