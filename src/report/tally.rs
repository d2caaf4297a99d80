//! The running totals of a list.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Scorecard;
use super::labels::{count, dollars};

#[derive(Default)]
pub(super) struct Tally {
    pub reports: usize,
    /// How many got each of the rubric's grades, best first.
    pub grades: IndexMap<String, usize>,
    pub unscored: usize,
    unfinished: usize,
    score_sum: f64,
    usd: f64,
    unpriced: bool,
    /// The notices that every report has.
    pub notices: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, Scorecard { report, rubric, .. }: &Scorecard) {
        if self.reports == 0 {
            self.grades = rubric.grade_bands.iter().map(|(_, grade)| (grade.clone(), 0)).collect();
            self.notices.clone_from(&report.notices);
        }
        self.notices.retain(|notice| report.notices.contains(notice));
        self.reports += 1;
        self.unfinished += usize::from(!report.harness_failures.is_empty());
        self.usd += report.cost.usd.unwrap_or(0.0);
        self.unpriced |= report.cost.usd.is_none() && report.cost.tokens.total() > 0;
        match report.rollup.overall_score {
            Some(score) => {
                self.score_sum += score;
                *self.grades.entry(report.rollup.grade.clone()).or_default() += 1;
            }
            None => self.unscored += 1,
        }
    }

    pub fn mean(&self) -> Option<f64> {
        let scored = self.reports - self.unscored;
        (scored > 0).then(|| self.score_sum / scored as f64)
    }

    /// The totals in a few sentences.
    pub fn summary(&self) -> String {
        let grades = self.grades.iter().filter(|(_, many)| **many > 0).map(|(grade, many)| format!("{many} {grade}"));
        let grades = grades.chain((self.unscored > 0).then(|| format!("{} not scored", self.unscored))).join(", ");
        let colon = if grades.is_empty() { "" } else { ": " };
        let at_least = if self.unpriced { "at least " } else { "" };
        let sentences = [
            Some(format!("{}{colon}{grades}.", count(self.reports, "report"))),
            self.mean().map(|mean| format!("Mean score {mean:.1}.")),
            (self.unfinished > 0).then(|| format!("{} with unfinished jobs.", self.unfinished)),
            (self.usd > 0.0).then(|| format!("Cost {at_least}{}.", dollars(self.usd))),
        ];
        sentences.into_iter().flatten().join(" ")
    }
}
