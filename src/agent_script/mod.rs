//! Salesforce Agent Script: its parser, its rules and its two rubrics. Site scoring never imports this.

mod bundle;
mod checks;
mod diagnostics;
mod fault;
pub mod gather;
mod grade;
mod judge;
mod model;
mod position;
mod questions;
mod review;
mod rules;
mod syntax;

pub use checks::{is_opinion, known};
pub use grade::blocks;
pub use judge::judge;

use crate::config::Source;

/// The built-in rubrics, the default first.
pub const RUBRICS: [Source<'static>; 2] = [
    Source { name: "agent-script", text: include_str!("../../rubric/agent-script.yaml") },
    Source { name: "agent-script-classic", text: include_str!("../../rubric/agent-script-classic.yaml") },
];

#[cfg(test)]
mod samples;
