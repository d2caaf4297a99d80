//! An SVG badge with the grade, or with a list's mean score.

use askama::Template;
use textwrap::core::display_width;

use super::Renderer;
use super::labels::{Tone, count, figure};
use super::totals::Totals;
use crate::judge::Scorecard;

/// One badge for all the reports that are added.
#[derive(Default)]
pub struct Badge {
    totals: Totals,
    /// The badge of the first report.
    first: Option<BadgeImage>,
}

#[derive(Template)]
#[template(path = "badge.svg")]
struct BadgeImage {
    label: &'static str,
    value: String,
    tone: Tone,
}

impl BadgeImage {
    /// Each has a contrast of at least 4.5 with white text.
    fn colour(&self) -> &'static str {
        match self.tone {
            Tone::Good => "#1d7548",
            Tone::Fair => "#8f5e00",
            Tone::Poor => "#b3372f",
            Tone::Neutral => "#666e78",
        }
    }

    /// In pixels. The text is stretched to fit, whatever font the viewer has.
    fn width(text: &str) -> usize {
        display_width(text) * 13 / 2 + 14
    }
}

impl Renderer for Badge {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let report = &card.report;
        self.totals.add(card);
        let label = match (report.is_agent(), report.used_baseline()) {
            (true, _) => "agent script",
            (false, true) => "agent readiness, baseline",
            (false, false) => "agent readiness",
        };
        // A badge is seen alone, so it must carry its own caveat.
        let caveat = match report.rollup.scored {
            true if card.rubric.is_partial() => ", some checks only",
            true if !report.is_complete() => ", incomplete",
            true if report.is_provisional() => ", provisional",
            _ => "",
        };
        let tone = if report.is_complete() { card.tone() } else { Tone::Neutral };
        self.first.get_or_insert_with(|| BadgeImage { label, value: report.standing() + caveat, tone });
        Ok(String::new())
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let mean = self.totals.mean();
        let image = match self.first.take() {
            Some(only) if self.totals.reports == 1 => only,
            first => BadgeImage {
                label: first.map_or("asrs", |first| first.label),
                value: format!("mean {} of {}", figure(mean), count(self.totals.scored(), "score")),
                tone: Tone::of_score(mean),
            },
        };
        Ok(image.render()? + "\n")
    }
}
