//! Decides what may be sent to a site.
//!
//! The ways out take a permit, and only this module can make one. Each file here holds the rules for one kind
//! of sender, and answers with a permit or with a [`Refusal`](crate::record::Refusal) for the caller to record.

pub mod browser;
mod free_tier;
mod permit;
mod probes;
mod protocol;
mod shopper_request;
mod signer;
mod tools;

pub use permit::{Permit, Sending};
pub use shopper_request::{SessionPosts, spare_allowance};
pub use tools::{ToolPermit, ToolRules, ToolTransport, level_of};
