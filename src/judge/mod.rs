//! Turns a recording into a [`Report`].

pub mod comparison;
mod report;
pub mod site;

pub use report::*;
