//! Prices findings by a rubric and rolls them up into a grade.

mod accepted;
mod contradictions;
mod effect;
mod interval;
mod measure;
pub mod paired;
mod range;
mod result;
mod rollup;
pub mod significance;
#[cfg(test)]
pub(crate) mod simulation;
mod statistics;

pub use accepted::with_accepted_passed;
pub use contradictions::Contradiction;
pub use effect::effect;
pub use interval::Interval;
pub use result::{CheckResult, Status};
pub use rollup::{Coverage, Rollup, roll_up};
pub use statistics::{Agreement, MemberAgreement, PassRate, Statistics};

/// Rounds half up, forgiving the float error that would turn 79.95 into 79.9.
pub fn round(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale + 1e-7).round() / scale
}
