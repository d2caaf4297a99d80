//! From a recording to findings and credit, one file per check.

mod outcome;
pub mod panel;
pub mod site;
mod titles;
mod version;

pub use outcome::*;
pub use titles::{cap_reason, check_title};
pub use version::{CHECKS_VERSION, is_unchanged};

/// The findings that cost only a bonus, and so are no defect.
pub const OPTIONAL_FINDINGS: &[&Finding] = &[&site::NO_MCP];

/// The findings that are left out of the score because the pages that were read have no sign either way.
pub const NO_SIGN_FINDINGS: &[&Finding] = &[&site::NO_SIGN, &site::NOT_ADVERTISED];
