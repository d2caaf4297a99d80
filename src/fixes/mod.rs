//! Turns lost points into jobs that a developer can do.
//!
//! A fix is one job, however many checks it moves. The functions in `advice/` each recognize one job in a site's
//! results, and word it for that site's platform and kind. A defect that none of them claims gets its finding's own
//! sentence.

mod advice;
pub mod drafts;
mod ranking;
mod remedy;
mod situation;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use situation::Situation;

use crate::score::CheckResult;

/// One job that would raise the score.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    /// The first of `checks`.
    pub check_id: String,
    /// What the whole job alone would add to the score, with the caps that other findings impose.
    pub gain: f64,
    /// The gain once no cap holds the score down.
    pub uncapped_gain: f64,
    /// The job in a few words.
    #[serde(default)]
    pub title: String,
    /// The checks that the job moves.
    #[serde(default)]
    pub checks: Vec<String>,
    /// The finding whose cap the job lifts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifts_cap: Option<String>,
    /// The finding whose cap keeps `gain` below `uncapped_gain`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_back_by: Option<String>,
    /// What the site has today.
    #[serde(default)]
    pub problem: String,
    /// What to do, in order. Code stands between backticks.
    #[serde(default)]
    pub steps: Vec<String>,
    /// What the result might look like.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Example>,
    /// Where the formats and protocols are defined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub specifications: Vec<Specification>,
    /// The path of the file that `asrs fix` drafts for this job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
    /// The command that shows whether the job is done.
    #[serde(default)]
    pub verify: String,
}

/// A piece of code or a file. Words in capitals, such as `YOUR_PRICE`, are for the reader to fill in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Example {
    /// Its language, as a Markdown code block names it.
    pub language: String,
    /// The code itself.
    pub code: String,
}

/// A link to a published specification or guide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Specification {
    /// What it is called.
    pub title: String,
    /// Where it is published.
    pub url: String,
}

impl Fix {
    /// The finding's own advice for one check, with no gain worked out.
    pub(crate) fn general(check: &CheckResult) -> Self {
        Self { check_id: check.check_id.clone(), checks: vec![check.check_id.clone()], ..advice::general(check).fix }
    }
}

/// The jobs that would raise the score. Those that lift a cap come first, and then the most rewarding.
pub fn plan(situation: &Situation<'_>) -> Vec<Fix> {
    ranking::ranked(situation, advice::remedies(situation))
}
