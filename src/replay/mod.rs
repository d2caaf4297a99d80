//! Using recordings again: judging what was recorded elsewhere, and exporting.

pub mod export;
pub mod outside;
