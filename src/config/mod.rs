//! Validated rubrics, panels and prompts. Callers read the files; this module only reads text.

pub mod rubric;
mod source;

pub use rubric::Rubric;
pub use source::{ConfigError, Source};
