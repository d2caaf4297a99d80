//! Reading what models said, holding it to the evidence, and deciding whose failure a failure is.

pub mod hosted;
mod read;
mod types;

pub use read::{json_objects, read_verdict, read_vote, verdict_in_text};
pub use types::*;
