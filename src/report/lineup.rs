//! Several reports side by side, as every format shows them.

use itertools::Itertools;

use super::labels::{Mark, Tone, check_name, figure, listed, moment, title};
use crate::judge::Report;
use crate::judge::site::BASELINE_NOTICE;

/// Reports under one rubric, each with its column's heading.
pub struct Lineup<'a> {
    pub(super) columns: Vec<(String, &'a Report)>,
}

/// A row of figures. One with no cells is a heading for those below it.
pub(super) struct LineupRow {
    pub name: String,
    pub cells: Vec<LineupCell>,
}

pub(super) struct LineupCell {
    pub text: String,
    pub tone: Tone,
    /// What was seen, for the formats that have room.
    pub note: String,
}

impl<'a> Lineup<'a> {
    /// A site that stands more than once is told apart by its date.
    pub fn new(reports: &[&'a Report]) -> Self {
        let times_named = reports.iter().map(|report| report.header.name()).counts();
        let heading = |report: &Report| match report.header.name() {
            name if times_named[name] > 1 => format!("{name} ({})", moment(&report.header.generated_at)),
            name => name.to_owned(),
        };
        Self { columns: reports.iter().map(|report| (heading(report), *report)).collect() }
    }

    pub(super) fn headings(&self) -> Vec<&str> {
        self.columns.iter().map(|(heading, _)| heading.as_str()).collect()
    }

    /// What a reader must know first. A difference is not named, since a competitor's task may be another client's.
    pub(super) fn notices(&self) -> Vec<&'static str> {
        let reports = || self.columns.iter().map(|(_, report)| report);
        let mut notices = Vec::new();
        if !reports().map(|report| report.conditions()).all_equal() {
            notices.push("These were not all measured in the same way, so their scores can be compared only roughly.");
        }
        if reports().any(|report| report.used_baseline()) {
            notices.push(BASELINE_NOTICE);
        }
        notices
    }

    /// Who leads, and where the sites differ most.
    pub(super) fn summary(&self) -> String {
        let (mut scored, unscored): (Vec<_>, Vec<_>) =
            self.columns.iter().partition(|(_, report)| report.rollup.scored);
        let score = |report: &Report| report.rollup.overall_score.unwrap_or_default();
        scored.sort_by(|(_, one), (_, other)| score(other).total_cmp(&score(one)));
        let named = |columns: &[&(String, &Report)]| {
            listed(&columns.iter().map(|(name, report)| format!("{name} ({})", report.standing())).collect_vec(), "and")
        };
        let (leaders, others) =
            scored.split_at(scored.partition_point(|(_, report)| score(report) == score(scored[0].1)));
        let mut sentences = Vec::new();
        match (leaders, others) {
            ([], _) => {}
            ([_], []) => sentences.push(format!("Only {} has a score.", named(leaders))),
            (_, []) => sentences.push(format!("{} are level.", named(leaders))),
            ([_], _) => sentences.push(format!("{} leads, ahead of {}.", named(leaders), named(others))),
            _ => sentences.push(format!("{} lead, ahead of {}.", named(leaders), named(others))),
        }
        sentences.extend(self.widest_gap());
        if !unscored.is_empty() {
            let names = unscored.iter().map(|(name, _)| name).collect_vec();
            sentences.push(format!("Too little of {} could be tested for a score.", listed(&names, "and")));
        }
        sentences.join(" ")
    }

    fn widest_gap(&self) -> Option<String> {
        let spreads = self.pillars().filter_map(|pillar| {
            let scores = self.columns.iter().filter_map(|(_, report)| report.pillar_score(pillar));
            Some((pillar, scores.minmax().into_option().filter(|(low, high)| low < high)?))
        });
        let (pillar, (low, high)) =
            spreads.max_by(|(_, one), (_, other)| (one.1 - one.0).total_cmp(&(other.1 - other.0)))?;
        Some(format!("They differ most in {pillar}, from {low:.1} to {high:.1}."))
    }

    fn pillars(&self) -> impl Iterator<Item = &'a String> {
        self.columns.iter().flat_map(|(_, report)| report.rollup.pillar_scores.keys()).unique()
    }

    /// The grades and scores, and then each check's result. Every figure is a score out of 100.
    pub(super) fn rows(&self) -> Vec<LineupRow> {
        let mut rows =
            vec![self.row("Grade", |report| scored(report.rollup.grade.clone(), report.rollup.overall_score))];
        rows.push(self.row("Score", |report| scored(figure(report.rollup.overall_score), report.rollup.overall_score)));
        for pillar in
            self.pillars().filter(|pillar| self.columns.iter().any(|(_, report)| report.pillar_score(pillar).is_some()))
        {
            rows.push(self.row(&title(pillar), |report| {
                let score = report.pillar_score(pillar);
                scored(figure(score), score)
            }));
        }
        rows.push(LineupRow { name: "Checks".to_owned(), cells: Vec::new() });
        let ids = self.columns.iter().flat_map(|(_, report)| &report.checks).map(|check| &check.check_id).unique();
        rows.extend(ids.map(|id| self.row(&check_name(id), |report| result(report, id))));
        rows
    }

    fn row(&self, name: &str, cell: impl Fn(&Report) -> LineupCell) -> LineupRow {
        LineupRow { name: name.to_owned(), cells: self.columns.iter().map(|(_, report)| cell(report)).collect() }
    }

    /// Explains the signs that the checks' rows use.
    pub(super) fn legend(&self) -> String {
        Mark::legend(self.columns.iter().flat_map(|(_, report)| &report.checks).map(|check| check.plain_mark()))
    }
}

fn scored(text: String, score: Option<f64>) -> LineupCell {
    LineupCell { text, tone: Tone::of_score(score), note: String::new() }
}

fn result(report: &Report, check_id: &str) -> LineupCell {
    let Some(check) = report.check(check_id) else { return scored(String::new(), None) };
    let mark = check.plain_mark();
    LineupCell {
        text: mark.sign.to_string(),
        tone: mark.tone,
        note: format!("{}: {}", title(mark.word), check.evidence.summary),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Credit::Share;
    use crate::report::samples::Sample;

    fn summary(samples: &[Sample]) -> String {
        let cards = samples.iter().map(Sample::card).collect_vec();
        Lineup::new(&cards.iter().map(|card| &card.report).collect_vec()).summary()
    }

    #[test]
    fn the_summary_names_the_leaders_the_widest_gap_and_what_has_no_score() {
        let [a, b, c] = ["a.example", "b.example", "c.example"].map(|site| Sample::of(site, 1));
        assert_eq!(
            summary(&[a.clone().with("sitemap", Share(0.0)), b.clone(), c.unreachable()]),
            "b.example (A+ 100.0) leads, ahead of a.example (A+ 98.2). They differ most in legibility, from 90.9 to \
             100.0. Too little of c.example could be tested for a score."
        );
        assert_eq!(summary(&[a, b]), "a.example (A+ 100.0) and b.example (A+ 100.0) are level.");
    }
}
