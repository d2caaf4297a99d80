//! Using recordings again: judging what was recorded elsewhere, asking other models, and exporting.

pub mod export;
pub mod outside;
pub mod reask;
