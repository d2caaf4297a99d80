//! What a score would be without the shortfalls that the project file accepts.

use super::{CheckResult, roll_up};
use crate::config::Rubric;

/// The score if each accepted check that was tested had passed. Nothing if no check is accepted.
pub fn with_accepted_passed(rubric: &Rubric, checks: &[CheckResult]) -> Option<f64> {
    checks.iter().find(|check| check.accepted.is_some())?;
    let mut checks = checks.to_vec();
    for check in checks.iter_mut().filter(|check| check.accepted.is_some() && check.status.is_tested()) {
        check.points = check.max_points;
        // A cap goes with its finding.
        check.finding.clear();
    }
    roll_up(rubric, &checks, |_| false).overall_score
}
