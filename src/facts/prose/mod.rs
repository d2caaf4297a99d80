//! All reading of prose. What is read here is a guess, which an auditor may strike.

pub mod access;
pub mod allowance;
mod folding;
pub mod identity;
pub mod lexicon;
pub mod price;
pub mod quotation;
pub mod text;

pub use folding::{fold, significant_chars};
pub use price::find_price;
