//! Reports side by side in Markdown: a pair, a longer lineup, or a group's sites.

use itertools::Itertools;

use super::writer::{MarkdownWriter, row};
use crate::judge::comparison::{Comparison, Comparisons};
use crate::report::changes::markdown_list;
use crate::report::group::GroupReport;
use crate::report::labels::{check_name, figure, signed};
use crate::report::lineup::Lineup;

/// Comparisons as tables.
pub fn comparisons(all: &Comparisons) -> String {
    let mut page = MarkdownWriter::default();
    all.notices.iter().for_each(|notice| page.line("> **Note:**", notice));
    all.comparisons.iter().for_each(|one| comparison(&mut page, one));
    page.0
}

fn comparison(page: &mut MarkdownWriter, comparison: &Comparison) {
    page.line("##", &comparison.subject());
    page.line("**In short:**", &comparison.summary());
    for (letter, side) in comparison.sides() {
        let described = format!("{} · grade {} · {}", side.header.name(), side.rollup.grade, side.described());
        page.line(&format!("**{letter}:**"), &described);
    }
    comparison.notes.iter().for_each(|note| page.line("> **Note:**", note));
    let scores =
        comparison.scores().map(|(name, a, b, difference)| row([name, figure(a), figure(b), signed(difference)]));
    page.table("Scores out of 100", &["Pillar", "A", "B", "B − A"], scores);
    let changes = comparison.ranked_changes().into_iter().map(|change| {
        let [a, b] = change.sides().map(|(_, mark, found)| format!("{} {found}", mark.sign));
        row([&check_name(&change.check_id), &a, &b, &signed(change.effect)])
    });
    page.table("Checks that differ", &["Check", "A", "B", "Effect on the score"], changes);
}

/// Three or more reports in one table.
pub fn lineup(lineup: &Lineup<'_>) -> String {
    let mut page = MarkdownWriter::default();
    lineup.notices().iter().for_each(|notice| page.line("> **Note:**", notice));
    page.line("**In short:**", &lineup.summary());
    table(&mut page, lineup);
    page.0
}

fn table(page: &mut MarkdownWriter, lineup: &Lineup<'_>) {
    let rows = lineup.rows().into_iter().filter(|line| !line.cells.is_empty());
    let rows = rows.map(|line| row([line.name].into_iter().chain(line.cells.into_iter().map(|cell| cell.text))));
    page.table("Side by side", &[vec![""], lineup.headings()].concat(), rows);
    page.line("Scores are out of 100.", &lineup.legend());
}

/// A group's report.
pub fn group(group: &GroupReport) -> String {
    let mut page = MarkdownWriter::default();
    page.line("##", &format!("{}: {}", group.group, group.period()));
    group.summary().iter().for_each(|sentences| page.line("**In short:**", sentences));
    group.lineup().notices().iter().for_each(|notice| page.line("> **Note:**", notice));
    let lineup = group.lineup();
    let days = group.days().into_iter().map(|(day, scores)| row([day].into_iter().chain(scores)));
    page.table("Score over the period", &[vec!["Day"], lineup.headings()].concat(), days);
    table(&mut page, &lineup);
    for site in group.own_sites() {
        page.line("###", site.name());
        if let Some(changes) = &site.changes {
            page.line("**Over the period:**", &changes.sentence());
            page.0 += &markdown_list(&changes.lines());
        }
        let fixes =
            site.first_fixes().iter().map(|fix| format!("{} ({})", fix.title, signed(Some(fix.gain)))).collect_vec();
        if !fixes.is_empty() {
            page.own("**What to fix next:**");
            page.numbered(&fixes);
        }
    }
    page.0
}
