//! What a check says. It never sees points: the rubric prices its share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::facts::{Basis, Citation};

/// A check's entry in a registry. `judge` is a pure function of what was observed.
pub struct Check<Judge> {
    pub id: &'static str,
    /// Why an agent cares, and how the points are awarded.
    pub why: &'static str,
    /// Every finding that `judge` can give.
    pub findings: &'static [&'static Finding],
    pub judge: Judge,
}

/// One of the things that a check can conclude.
#[derive(Debug, PartialEq)]
pub struct Finding {
    /// Stable, because caps and users' scripts name it.
    pub slug: &'static str,
    pub meaning: &'static str,
    /// What the owner should do. Empty when there is nothing.
    pub fix: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Credit {
    /// The share of the check's points that was earned, from 0 to 1.
    Share(f64),
    NotApplicable,
    CantTest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub finding: &'static Finding,
    pub credit: Credit,
    pub basis: Basis,
    pub evidence: Evidence,
}

impl Finding {
    pub fn share(&'static self, share: f64, summary: impl Into<String>) -> Outcome {
        self.outcome(Credit::Share(share), summary.into())
    }

    pub fn full(&'static self, summary: impl Into<String>) -> Outcome {
        self.share(1.0, summary)
    }

    pub fn zero(&'static self, summary: impl Into<String>) -> Outcome {
        self.share(0.0, summary)
    }

    pub fn not_applicable(&'static self, summary: impl Into<String>) -> Outcome {
        self.outcome(Credit::NotApplicable, summary.into())
    }

    pub fn cant_test(&'static self, summary: impl Into<String>) -> Outcome {
        self.outcome(Credit::CantTest, summary.into())
    }

    fn outcome(&'static self, credit: Credit, summary: String) -> Outcome {
        Outcome { finding: self, credit, basis: Basis::Protocol, evidence: Evidence { summary, sources: Vec::new() } }
    }
}

impl Outcome {
    pub fn citing(mut self, sources: impl IntoIterator<Item = Citation>) -> Self {
        self.evidence.sources.extend(sources);
        self
    }

    /// Notes the basis of one more thing that the outcome depends on.
    pub fn resting_on(self, basis: Basis) -> Self {
        Self { basis: self.basis.max(basis), ..self }
    }
}

/// What a finding rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// What was seen, in a sentence or two.
    pub summary: String,
    /// The requests and quotations that the result rests on.
    pub sources: Vec<Citation>,
}
