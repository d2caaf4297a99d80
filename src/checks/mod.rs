//! From a recording to findings and credit, one file per check.

mod outcome;
pub mod panel;
pub mod site;
mod version;

pub use outcome::*;
pub use version::{CHECKS_VERSION, is_unchanged};

/// The findings that cost only a bonus, and so are no defect.
pub const OPTIONAL_FINDINGS: &[&Finding] = &[&site::NO_MCP];
