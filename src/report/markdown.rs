//! GitHub-flavoured Markdown, for a pull request or a job summary.

use itertools::Itertools;

use super::Renderer;
use super::labels::{figure, signed, title};
use super::safe::plain;
use super::totals::Totals;
use crate::judge::comparison::{Comparison, Comparisons};
use crate::judge::{Report, Scorecard};
use crate::verdict::Checkpoint;

/// A report in full.
pub struct Card;

/// One table with a row a report, and then a summary.
#[derive(Default)]
pub struct List {
    totals: Totals,
}

/// `text` with nothing left that makes markup, a link or a mention. It must not begin a line.
fn escape(text: &str) -> String {
    let text = plain(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let before = &text.as_bytes()[..at];
        let after = &text[at + character.len_utf8()..];
        let in_a_word =
            before.last().is_some_and(u8::is_ascii_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let is_markup = match character {
            '_' => !in_a_word,
            ':' => after.starts_with("//"),
            '.' => before[at.saturating_sub(3)..].eq_ignore_ascii_case(b"www"),
            _ => "\\`*[]<>|~&#$".contains(character),
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(character);
        // GitHub finds mentions and issue numbers after it has removed backslashes. A word joiner hides them.
        escaped.extend(matches!(character, '@' | '#').then_some('\u{2060}'));
    }
    escaped
}

fn row<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> String {
    format!("| {} |\n", cells.into_iter().map(|cell| escape(cell.as_ref())).join(" | "))
}

fn table_head(headings: &[&str]) -> String {
    format!("{}|{}\n", row(headings), "---|".repeat(headings.len()))
}

/// Builds a page block by block. All text goes through here, and so is escaped once.
#[derive(Default)]
struct MarkdownWriter(String);

impl MarkdownWriter {
    /// A block that opens with `markup`.
    fn line(&mut self, markup: &str, text: &str) {
        self.0 += &format!("{markup} {}\n\n", escape(text));
    }

    /// A table under a heading, or nothing if it has no rows.
    fn table(&mut self, heading: &str, headings: &[&str], rows: impl IntoIterator<Item = String>) {
        let rows: String = rows.into_iter().collect();
        if !rows.is_empty() {
            self.line("###", heading);
            self.0 += &format!("{}{rows}\n", table_head(headings));
        }
    }
}

impl Renderer for Card {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let report = &card.report;
        let mut page = MarkdownWriter::default();
        page.line("##", &format!("{}: {}", report.header.name(), report.standing()));
        let facts = [report.header.label.clone(), Some(report.provenance())];
        page.line("**Scored:**", &facts.into_iter().flatten().join(" · "));
        report.header.task.iter().for_each(|task| page.line("**Task:**", task));
        page.line("**Confidence:**", &report.confidence().join(" "));
        card.caveats().iter().for_each(|caveat| page.line("> **Note:**", caveat));
        let pillars = report.rollup.pillar_scores.iter().map(|(pillar, score)| row([title(pillar), figure(*score)]));
        page.table("Pillars", &["Pillar", "Score"], pillars);
        let fixes = report.ranked_fixes().map(|(fix, check)| {
            let gain = [signed(Some(fix.gain))].into_iter().chain(fix.held_back()).join(", ");
            row([&gain, check.advice(), &check.check_id])
        });
        page.table("Fixes", &["Gain", "Fix", "Check"], fixes);
        let diagnostics = report.diagnostics.iter();
        let diagnostics = diagnostics.map(|diagnostic| {
            row([&report.place(diagnostic), &diagnostic.severity.to_string(), &diagnostic.message, &diagnostic.code])
        });
        page.table("Diagnostics", &["Place", "Severity", "Message", "Code"], diagnostics);
        panel(&mut page, report);
        let checks = report.checks.iter();
        let checks =
            checks.map(|check| row([&check.check_id, check.mark().word, &check.earned(), &check.evidence.summary]));
        page.table("Checks", &["Check", "Result", "Points", "Evidence"], checks);
        report.cost.described().iter().for_each(|cost| page.line("**Cost:**", cost));
        Ok(page.0)
    }
}

fn panel(page: &mut MarkdownWriter, report: &Report) {
    let headings = [&["Session"][..], &Checkpoint::ALL.map(Checkpoint::heading), &["Ending"]].concat();
    for grid in report.grids() {
        let rows = grid.sessions.iter().map(|session| {
            let signs = session.marks().map(|mark| mark.sign.to_string());
            row([session.name()].into_iter().chain(signs).chain([session.ending()]))
        });
        let rates =
            grid.rates.iter().map(|(name, cells)| row([name].into_iter().chain(cells).map(String::as_str).chain([""])));
        page.table(&grid.heading, &headings, rows.chain(rates));
        page.line("Key:", &grid.legend());
        for (kind, text) in &grid.remarks {
            page.line(&format!("- **{kind}:**"), text);
        }
    }
    let votes = report.trust_panel.iter().map(|vote| row([&vote.model, &vote.described(), &vote.concerns.join(" ")]));
    page.table("Trust panel", &["Member", "Vote", "Concerns"], votes);
}

impl Renderer for List {
    fn begin(&mut self) -> anyhow::Result<String> {
        Ok(table_head(&["Name", "Grade", "Score", "Notes", "First fix"]))
    }

    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        self.totals.add(card);
        let report = &card.report;
        let fix = report.ranked_fixes().next().map(|(fix, check)| format!("{:+.1}: {}", fix.gain, check.advice()));
        let score = figure(report.rollup.overall_score);
        Ok(row([report.header.name(), &report.rollup.grade, &score, &report.remarks(), &fix.unwrap_or_default()]))
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let mut page = MarkdownWriter("\n".to_owned());
        page.line("**Summary:**", &self.totals.summary());
        self.totals.notices.iter().for_each(|notice| page.line("> **Note:**", notice));
        Ok(page.0)
    }
}

/// Comparisons as tables.
pub fn comparisons(all: &Comparisons) -> String {
    let mut page = MarkdownWriter::default();
    all.notices.iter().for_each(|notice| page.line("> **Note:**", notice));
    all.comparisons.iter().for_each(|one| comparison(&mut page, one));
    page.0
}

fn comparison(page: &mut MarkdownWriter, comparison: &Comparison) {
    page.line("##", &comparison.subject());
    for (letter, side) in comparison.sides() {
        page.line(
            &format!("**{letter}:**"),
            &format!("{} · grade {} · {}", side.header.name(), side.rollup.grade, side.described()),
        );
    }
    comparison.notes.iter().for_each(|note| page.line("> **Note:**", note));
    let scores =
        comparison.scores().map(|(name, a, b, difference)| row([name, figure(a), figure(b), signed(difference)]));
    page.table("Scores", &["Pillar", "A", "B", "B − A"], scores);
    let changes = comparison.changes().map(|change| {
        let [a, b] = change.sides().map(|(_, points, found)| format!("{points} {found}"));
        row([&change.check_id, &a, &b, &signed(change.difference)])
    });
    page.table("Findings that differ", &["Check", "A", "B", "Points"], changes);
}
