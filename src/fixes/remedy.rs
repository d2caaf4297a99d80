//! A job as advice words it, before its gain is known.

use super::{Example, Fix, Specification};
use crate::score::CheckResult;

/// A specification's title and address.
pub type Link = (&'static str, &'static str);

pub struct Remedy {
    /// Its gains, checks and command are filled in when it is ranked.
    pub fix: Fix,
    /// Each check that the job moves, with the share of its points that it would then earn.
    pub targets: Vec<(String, f64)>,
}

impl Remedy {
    pub fn new(title: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { fix: Fix { title: title.into(), problem: problem.into(), ..Fix::default() }, targets: Vec::new() }
    }

    /// A job that earns all of one check's points, and starts from what that check saw.
    pub fn for_check(title: impl Into<String>, check: &CheckResult) -> Self {
        Self::new(title, &check.evidence.summary).completing([check])
    }

    /// The job earns all the points of these checks.
    pub fn completing<'a>(self, checks: impl IntoIterator<Item = &'a CheckResult>) -> Self {
        self.raising(checks, 1.0)
    }

    /// The job raises these checks to `share` of their points. One that has as much already is left out.
    pub fn raising<'a>(mut self, checks: impl IntoIterator<Item = &'a CheckResult>, share: f64) -> Self {
        let lower = checks.into_iter().filter(|check| check.points < share * check.max_points);
        self.targets.extend(lower.map(|check| (check.check_id.clone(), share)));
        self
    }

    /// Adds to the account of what the site has today.
    pub fn noting<T: AsRef<str>>(mut self, sentences: impl IntoIterator<Item = T>) -> Self {
        for sentence in sentences {
            self.fix.problem = format!("{} {}", self.fix.problem, sentence.as_ref()).trim().to_owned();
        }
        self
    }

    pub fn step(self, step: impl Into<String>) -> Self {
        self.steps([step])
    }

    pub fn steps<T: Into<String>>(mut self, steps: impl IntoIterator<Item = T>) -> Self {
        self.fix.steps.extend(steps.into_iter().map(Into::into));
        self
    }

    pub fn example(mut self, language: &str, code: impl Into<String>) -> Self {
        self.fix.example = Some(Example { language: language.to_owned(), code: code.into() });
        self
    }

    pub fn see(mut self, (title, url): Link) -> Self {
        self.fix.specifications.push(Specification { title: title.to_owned(), url: url.to_owned() });
        self
    }

    pub fn drafting(mut self, path: Option<&str>) -> Self {
        self.fix.draft = path.map(str::to_owned);
        self
    }
}
