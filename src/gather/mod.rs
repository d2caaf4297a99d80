//! Chooses what to observe. It reads formats to decide its next step, and never judges.

pub mod audit;
mod fault;
pub mod shopper;
pub mod site_tools;
pub mod trust;

pub use fault::{Fault, conclude};
pub mod crawl;
pub mod free_tier;
pub mod live_check;
pub mod probes;
