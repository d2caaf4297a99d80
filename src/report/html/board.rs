//! A list's leaderboard.

use std::collections::BTreeSet;

use askama::Template;
use indexmap::IndexSet;

use super::card::{Article, Detail};
use super::chart::{sparkline, spoken};
use super::slugs::Slugs;
use super::{BOARD_STYLE, CARD_STYLE, CLOSING, Opening, SCRIPT};
use crate::judge::Scorecard;
use crate::judge::changes::{Change, Changes};
use crate::report::Renderer;
use crate::report::labels::{Tone, check_name, figure, listed, signed, title};
use crate::report::totals::Totals;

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
    groups: BTreeSet<String>,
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
    group: String,
    /// The drawing of its trend, and the same in words.
    trend: Option<(String, String)>,
    /// The value of the filter that finds it.
    moved: &'static str,
    /// The points that the site itself gained or lost.
    effect: Option<f64>,
    causes: Vec<(Option<f64>, String)>,
}

fn moved(changes: &Changes) -> &'static str {
    match changes.result {
        Change::Worse => "fell",
        Change::Better => "rose",
        Change::Unmeasured => "unmeasured",
        Change::Same => "",
    }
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
        self.groups.extend(report.header.group.clone());
        let changes = card.past.changes.as_ref();
        let runs = card.runs();
        self.rows.push(Row {
            name: report.header.name().to_owned(),
            link: link(&slug),
            checks,
            remarks: report.remarks(),
            grade: report.rollup.grade.clone(),
            tone: card.tone(),
            score: report.rollup.overall_score,
            pillars: self.pillars.iter().map(|name| report.pillar_score(name)).collect(),
            group: report.header.group.clone().unwrap_or_default(),
            trend: sparkline(&runs).map(|path| (path, spoken(&runs))),
            moved: changes.map_or("", moved),
            effect: changes.and_then(Changes::own_effect),
            causes: changes.map(Changes::main_causes).unwrap_or_default(),
        });
        slug
    }

    /// The leaderboard as a page of its own.
    pub fn page(&mut self) -> anyhow::Result<String> {
        Ok(Opening { title: "Leaderboard", styles: &[BOARD_STYLE], scripted: true }.render()? + &self.closing()?)
    }

    fn closing(&mut self) -> anyhow::Result<String> {
        self.drop_empty_pillars();
        let score = |row: &Row| row.score.unwrap_or(-1.0);
        self.rows.sort_by(|one, other| score(other).total_cmp(&score(one)).then_with(|| one.name.cmp(&other.name)));
        Ok(format!("{}<script type=\"module\">{SCRIPT}</script>{CLOSING}", self.render()?))
    }

    /// Takes out the column of each pillar that no site has a score for.
    fn drop_empty_pillars(&mut self) {
        for place in (0..self.pillars.len()).rev() {
            if self.rows.iter().all(|row| row.pillars[place].is_none()) {
                self.pillars.remove(place);
                for row in &mut self.rows {
                    row.pillars.remove(place);
                }
            }
        }
    }

    /// Whether any site has an earlier run.
    fn has_history(&self) -> bool {
        self.rows.iter().any(|row| row.trend.is_some() || !row.causes.is_empty())
    }

    /// How many sites moved each way, in a sentence.
    fn movements(&self) -> String {
        let number = |moved| self.rows.iter().filter(|row| row.moved == moved).count();
        let ways = [("fell", "fell"), ("rose", "rose"), ("unmeasured", "could not be fully measured")];
        let moved = ways.into_iter().filter(|(way, _)| number(*way) > 0);
        let counts: Vec<_> = moved.map(|(way, words)| format!("{} {words}", number(way))).collect();
        if counts.is_empty() {
            "Nothing has changed since the last run.".to_owned()
        } else {
            format!("Since the last run, {}.", listed(&counts, "and"))
        }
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
