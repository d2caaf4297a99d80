//! The gates that work passes through, and the one retry policy.

mod host;
mod retry;

pub use host::HostGates;
pub use retry::{Retry, told_to_wait};
