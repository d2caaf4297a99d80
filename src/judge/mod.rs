//! Turns a recording into a [`Report`].

mod allow;
mod audit;
pub mod changes;
pub mod comparison;
pub mod labels;
pub mod recheck;
mod report;
pub mod reuse;
mod sessions;
#[cfg(test)]
mod simulation;
pub mod site;
pub mod study;

pub use audit::claims_for;
pub use report::*;
