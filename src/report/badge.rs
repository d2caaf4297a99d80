//! An SVG badge with the grade, or with a list's mean score.

use askama::Template;
use textwrap::core::display_width;

use super::labels::{Tone, count, figure};
use super::tally::Tally;
use super::{Document, Scorecard};

#[derive(Default)]
pub struct Badge {
    tally: Tally,
    /// The badge of the first report.
    first: Option<Picture>,
}

#[derive(Template)]
#[template(path = "badge.svg")]
struct Picture {
    label: &'static str,
    value: String,
    tone: Tone,
}

impl Picture {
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

impl Document for Badge {
    fn add(&mut self, card: &Scorecard) -> anyhow::Result<String> {
        let report = &card.report;
        self.tally.add(card);
        let label = match (report.is_agent(), report.used_baseline()) {
            (true, _) => "agent script",
            (false, true) => "agent readiness, baseline",
            (false, false) => "agent readiness",
        };
        // A badge is seen alone, so it must carry its own caveat.
        let (caveat, tone) = match report.rollup.scored {
            true if !report.is_complete() => (", incomplete", Tone::Neutral),
            true if report.is_provisional() => (", provisional", card.tone()),
            _ => ("", card.tone()),
        };
        self.first.get_or_insert_with(|| Picture { label, value: report.standing() + caveat, tone });
        Ok(String::new())
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let (mean, scored) = (self.tally.mean(), self.tally.reports - self.tally.unscored);
        let picture = match self.first.take() {
            Some(only) if self.tally.reports == 1 => only,
            first => Picture {
                label: first.map_or("asrs", |first| first.label),
                value: format!("mean {} of {}", figure(mean), count(scored, "score")),
                tone: Tone::of_score(mean),
            },
        };
        Ok(picture.render()? + "\n")
    }
}
