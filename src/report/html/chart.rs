//! Scores over time, as a drawing.

use askama::Template;
use askama::filters::HtmlSafe;
use itertools::Itertools;

use crate::judge::changes::Headline;
use crate::report::labels::{day, figure};

/// The fewest points of score that the height stands for, so that noise looks small.
const LEAST_SPAN: f64 = 20.0;
/// The colours that the style sheet has for lines.
const COLOURS: usize = 6;

/// One line for each site. Positions are percentages of the width and height, so it stretches to fit.
#[derive(Template)]
#[template(path = "chart.html")]
pub(super) struct Chart<'a> {
    lines: Vec<Line<'a>>,
    lowest: f64,
    highest: f64,
    first_day: String,
    last_day: String,
}

impl HtmlSafe for Chart<'_> {}

/// A site's name, its runs from the oldest, and whether it is drawn as a competitor.
pub(super) struct Series<'a> {
    pub name: &'a str,
    pub runs: &'a [Headline],
    pub is_dashed: bool,
}

struct Line<'a> {
    series: Series<'a>,
    colour: usize,
    /// SVG path data. A run with no score leaves a gap.
    path: String,
    dots: String,
}

impl<'a> Chart<'a> {
    /// Nothing unless some site has two runs, and some run has a score.
    pub fn new(all: Vec<Series<'a>>) -> Option<Self> {
        all.iter().find(|series| series.runs.len() > 1)?;
        let runs = || all.iter().flat_map(|series| series.runs);
        let (low, high) = runs().filter_map(|run| run.score).minmax().into_option()?;
        let highest = ((high / 10.0).ceil() * 10.0).max(LEAST_SPAN);
        let lowest = ((low / 10.0).floor() * 10.0).min(highest - LEAST_SPAN);
        let (first, last) = runs().minmax_by_key(|run| second(run)).into_option()?;
        let seconds = (second(last) - second(first)).max(1) as f64;
        let position = |run: &Headline| {
            let x = 100.0 * (second(run) - second(first)) as f64 / seconds;
            Some((x, 100.0 * (highest - run.score?) / (highest - lowest)))
        };
        let lines = all.into_iter().enumerate().map(|(index, series)| {
            let points = series.runs.iter().map(position).collect_vec();
            let dots = points.iter().flatten().map(|(x, y)| format!("M{x:.1} {y:.1}h0")).collect();
            Line { series, colour: index % COLOURS, path: path(&points), dots }
        });
        let first_day = day(&first.generated_at);
        let last_day = day(&last.generated_at);
        Some(Self { lines: lines.collect(), lowest, highest, first_day, last_day })
    }
}

fn second(run: &Headline) -> i64 {
    run.generated_at.parse::<jiff::Timestamp>().map_or(0, jiff::Timestamp::as_second)
}

fn path(points: &[Option<(f64, f64)>]) -> String {
    let stretches = points.split(Option::is_none).filter(|stretch| !stretch.is_empty());
    stretches
        .map(|stretch| format!("M{}", stretch.iter().flatten().map(|(x, y)| format!("{x:.1} {y:.1}")).join("L")))
        .collect()
}

/// The scores in order, for a reader who cannot see the drawing.
pub(super) fn spoken(runs: &[Headline]) -> String {
    runs.iter().map(|run| run.score.map_or_else(|| "no score".to_owned(), |score| figure(Some(score)))).join(", ")
}

/// A row's small trend, as path data in a box of 60 by 20.
pub(super) fn sparkline(runs: &[Headline]) -> Option<String> {
    let (low, high) = runs.iter().filter_map(|run| run.score).minmax().into_option().filter(|_| runs.len() > 1)?;
    let middle = (low + high) / 2.0;
    let span = (high - low).max(LEAST_SPAN);
    let step = 56.0 / (runs.len() - 1) as f64;
    let position = |(index, run): (usize, &Headline)| {
        Some((2.0 + step * index as f64, 10.0 - 16.0 * (run.score? - middle) / span))
    };
    let points = runs.iter().enumerate().map(position).collect_vec();
    // A score between two gaps has no line, so each is also a dot.
    Some(path(&points).replace('M', "h0M").trim_start_matches("h0").to_owned() + "h0")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(scores: &[Option<f64>]) -> Vec<Headline> {
        let run = |(day, score): (u8, &Option<f64>)| Headline {
            run_id: String::new(),
            generated_at: format!("2027-01-{day:02}T03:00:00Z"),
            score: *score,
            grade: String::new(),
        };
        (1..).zip(scores).map(run).collect()
    }

    #[test]
    fn a_run_with_no_score_leaves_a_gap_and_a_small_change_looks_small() {
        let runs = runs(&[Some(70.0), Some(71.0), None, Some(70.0), Some(80.0)]);
        let chart = Chart::new(vec![Series { name: "", runs: &runs, is_dashed: false }]).unwrap();
        assert_eq!([chart.lowest, chart.highest], [60.0, 80.0]);
        assert_eq!(chart.lines[0].path, "M0.0 50.0L25.0 45.0M75.0 50.0L100.0 0.0");
    }

    #[test]
    fn there_is_no_trend_of_one_run_or_of_no_scores() {
        for runs in [runs(&[Some(70.0)]), runs(&[None, None])] {
            assert!(Chart::new(vec![Series { name: "", runs: &runs, is_dashed: false }]).is_none());
            assert_eq!(sparkline(&runs), None);
        }
    }
}
