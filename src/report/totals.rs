//! The running totals of a list.

use indexmap::IndexMap;

use super::labels::{count, dollars};
use crate::judge::Scorecard;

#[derive(Default)]
pub(super) struct Totals {
    pub reports: usize,
    /// How many got each of the rubric's grades, best first.
    pub grades: IndexMap<String, usize>,
    pub unscored: usize,
    unfinished: usize,
    score_sum: f64,
    usd: f64,
    /// Whether some tokens had no price, so that `usd` is too low.
    unpriced: bool,
    /// The notices that every report has.
    pub notices: Vec<String>,
}

impl Totals {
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

    pub fn scored(&self) -> usize {
        self.reports - self.unscored
    }

    pub fn mean(&self) -> Option<f64> {
        (self.scored() > 0).then(|| self.score_sum / self.scored() as f64)
    }

    /// The totals in a few sentences.
    pub fn summary(&self) -> String {
        let given = self.grades.iter().filter(|(_, number)| **number > 0);
        let mut grades: Vec<_> = given.map(|(grade, number)| format!("{number} {grade}")).collect();
        if self.unscored > 0 {
            grades.push(format!("{} not scored", self.unscored));
        }
        let colon = if grades.is_empty() { "" } else { ": " };
        let mut sentences = vec![format!("{}{colon}{}.", count(self.reports, "report"), grades.join(", "))];
        sentences.extend(self.mean().map(|mean| format!("Mean score {mean:.1}.")));
        if self.unfinished > 0 {
            sentences.push(format!("{} with unfinished jobs.", self.unfinished));
        }
        if self.usd > 0.0 {
            let at_least = if self.unpriced { "at least " } else { "" };
            sentences.push(format!("Cost {at_least}{}.", dollars(self.usd)));
        }
        sentences.join(" ")
    }
}
