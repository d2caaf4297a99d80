//! A list's leaderboard.

use askama::Template;
use indexmap::IndexSet;
use itertools::Itertools;

use super::card::{Article, Detail};
use super::slugs::Slugs;
use super::{BOARD_STYLE, CARD_STYLE, CLOSING, Opening, SCRIPT};
use crate::judge::Scorecard;
use crate::judge::changes::{Changes, Past};
use crate::report::Renderer;
use crate::report::labels::{Tone, check_name, figure, signed, title};
use crate::report::totals::Totals;

/// The changed checks that a row names.
const CHANGES_SHOWN: usize = 2;
/// A [`Bundle`] writes its scorecards in brief once it is this long.
const BUNDLE_BYTES_IN_FULL: usize = 20 << 20;

/// Keeps one short row a report.
#[derive(Default, Template)]
#[template(path = "board.html")]
pub struct Leaderboard {
    totals: Totals,
    provenance: String,
    pillars: Vec<String>,
    /// The ids of the checks on which any site lost points.
    checks: IndexSet<String>,
    rows: Vec<Row>,
    slugs: Slugs,
}

struct Row {
    name: String,
    link: String,
    /// The checks on which it lost points, by their places in [`Leaderboard::checks`].
    checks: Vec<usize>,
    remarks: String,
    grade: String,
    tone: Tone,
    score: Option<f64>,
    pillars: Vec<Option<f64>>,
    /// The scores to date, oldest first.
    trend: Vec<f64>,
    difference: Option<f64>,
    changes: String,
}

impl Row {
    fn moved(&self) -> &'static str {
        match Tone::of_difference(self.difference) {
            Tone::Good => "rose",
            Tone::Poor => "fell",
            _ => "",
        }
    }

    /// The trend as points in a box of 60 by 20. It spans at least 20 points of score, so that noise looks small.
    fn line(&self) -> String {
        let (low, high) = self.trend.iter().copied().minmax().into_option().unwrap_or_default();
        let middle = (low + high) / 2.0;
        let span = (high - low).max(20.0);
        let step = 56.0 / (self.trend.len() - 1) as f64;
        let points = self.trend.iter().enumerate();
        points
            .map(|(at, score)| format!("{:.0},{:.1}", 2.0 + step * at as f64, 10.0 - 16.0 * (score - middle) / span))
            .join(" ")
    }
}

/// The checks that moved most, in a few words.
fn described(changes: &Changes) -> String {
    let lines = changes.lines();
    let named = lines.iter().take(CHANGES_SHOWN).map(|line| line.with_effect());
    let others = lines.len().saturating_sub(CHANGES_SHOWN);
    named.chain((others > 0).then(|| format!("and {others} more"))).join("\n")
}

impl Leaderboard {
    /// Adds a row. `link` makes the address of its scorecard from the site's slug, which is returned.
    pub fn add(&mut self, card: &Scorecard, link: impl Fn(&str) -> String) -> String {
        let report = &card.report;
        let slug = self.slugs.unused(report.header.name());
        let defects = report.checks.iter().filter(|check| check.is_defect());
        let checks = defects.map(|check| self.checks.insert_full(check.check_id.clone()).0).collect();
        if self.rows.is_empty() {
            self.provenance = report.provenance();
            self.pillars = report.rollup.pillar_scores.keys().cloned().collect();
        }
        self.totals.add(card);
        let Past { trend, changes } = &card.past;
        self.rows.push(Row {
            name: report.header.name().to_owned(),
            link: link(&slug),
            checks,
            remarks: report.remarks(),
            grade: report.rollup.grade.clone(),
            tone: card.tone(),
            score: report.rollup.overall_score,
            pillars: self.pillars.iter().map(|name| *report.rollup.pillar_scores.get(name)?).collect(),
            trend: trend.iter().filter_map(|run| run.score).chain(report.rollup.overall_score).collect(),
            difference: changes.as_ref().filter(|_| report.rollup.scored).map(|changes| changes.effect),
            changes: changes.as_ref().map_or_else(|| "No earlier run".to_owned(), described),
        });
        slug
    }

    /// The leaderboard as a page of its own.
    pub fn page(&mut self) -> anyhow::Result<String> {
        Ok(Opening { title: "Leaderboard", styles: &[BOARD_STYLE], scripted: true }.render()? + &self.closing()?)
    }

    fn closing(&mut self) -> anyhow::Result<String> {
        let score = |row: &Row| row.score.unwrap_or(-1.0);
        self.rows.sort_by(|one, other| score(other).total_cmp(&score(one)).then_with(|| one.name.cmp(&other.name)));
        Ok(format!("{}<script type=\"module\">{SCRIPT}</script>{CLOSING}", self.render()?))
    }

    /// Equal scores share a rank.
    fn rank(&self, row: &Row) -> Option<usize> {
        row.score.map(|_| 1 + self.rows.partition_point(|other| other.score > row.score))
    }
}

/// A leaderboard with every scorecard inside it.
#[derive(Default)]
pub struct Bundle {
    board: Leaderboard,
    bytes: usize,
}

impl Renderer for Bundle {
    fn begin(&mut self) -> anyhow::Result<String> {
        Ok(Opening { title: "Leaderboard", styles: &[BOARD_STYLE, CARD_STYLE], scripted: true }.render()?)
    }

    /// A browser keeps what is in `noscript` as text, so thousands of scorecards cost it little until one is opened.
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let slug = self.board.add(card, |slug| format!("#{slug}"));
        let detail = if self.bytes < BUNDLE_BYTES_IN_FULL { Detail::Full } else { Detail::Brief };
        let article = Article { card, prefix: &format!("{slug}/"), detail }.render()?;
        // The inner id is the link's target when scripts are off.
        let html = format!("<noscript data-site=\"{slug}\"><div id=\"{slug}\">{article}</div></noscript>\n");
        self.bytes += html.len();
        Ok(html)
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        self.board.closing()
    }
}
