//! One check's outcome, priced.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::round;
use crate::checks::{Basis, Credit, Evidence, OPTIONAL_FINDINGS, Outcome};
use crate::config::rubric::CheckSpec;

/// One check's outcome, priced by the rubric.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckResult {
    /// The check's id in the rubric.
    pub check_id: String,
    /// The pillar that it counts toward.
    pub pillar: String,
    /// Whether it was tested, and how it went.
    pub status: Status,
    /// The points earned.
    pub points: f64,
    /// The most that it can earn.
    pub max_points: f64,
    /// The name of what was found.
    pub finding: String,
    /// What to do about it, or empty if nothing is asked.
    pub remediation: String,
    /// What the result rests on.
    pub evidence: Evidence,
    /// The reason, if the project file accepts this check as it is. It then fails no gate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// What the result rests on. Null when it was read from a report that does not say.
    #[serde(default)]
    pub basis: Option<Basis>,
}

/// How a check went. The last two are left out of the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// It earned all its points.
    Pass,
    /// It earned some.
    Partial,
    /// It earned none.
    Fail,
    /// It does not apply to this site.
    NotApplicable,
    /// What would decide it was not seen.
    CantTest,
}

impl Status {
    /// Whether the check's points are in its pillar's denominator.
    pub(crate) fn is_tested(self) -> bool {
        matches!(self, Self::Pass | Self::Partial | Self::Fail)
    }
}

impl CheckResult {
    /// Whether the site only lacks something that earns a bonus. That is not shown as a failure, or listed as a fix.
    pub(crate) fn is_optional(&self) -> bool {
        OPTIONAL_FINDINGS.iter().any(|finding| finding.slug == self.finding)
    }

    /// Whether the check lost points for something that should be mended.
    pub(crate) fn is_defect(&self) -> bool {
        matches!(self.status, Status::Partial | Status::Fail) && !self.is_optional() && self.accepted.is_none()
    }

    pub(crate) fn new(spec: &CheckSpec, outcome: Outcome) -> Self {
        let Outcome { finding, credit, basis, evidence } = outcome;
        Self {
            finding: finding.slug.to_owned(),
            remediation: finding.fix.to_owned(),
            evidence,
            basis: Some(basis),
            ..Self::priced(spec, credit)
        }
    }

    /// A result with points and nothing to explain them.
    pub(crate) fn priced(spec: &CheckSpec, credit: Credit) -> Self {
        let (status, share) = match credit {
            Credit::Share(share) if share >= 1.0 => (Status::Pass, 1.0),
            Credit::Share(share) if share > 0.0 => (Status::Partial, share),
            Credit::Share(_) => (Status::Fail, 0.0),
            Credit::NotApplicable => (Status::NotApplicable, 0.0),
            Credit::CantTest => (Status::CantTest, 0.0),
        };
        Self {
            check_id: spec.id.clone(),
            pillar: spec.pillar.clone(),
            status,
            points: round(share * spec.max_points, 4),
            max_points: spec.max_points,
            finding: String::new(),
            remediation: String::new(),
            evidence: Evidence::default(),
            accepted: None,
            basis: None,
        }
    }
}
