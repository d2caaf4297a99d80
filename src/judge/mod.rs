//! Turns a recording into a [`Report`].

mod report;
pub mod site;

pub use report::*;
