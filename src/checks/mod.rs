//! From a recording to findings and credit, one file per check.

mod outcome;
pub mod panel;
pub mod site;

pub use outcome::*;
