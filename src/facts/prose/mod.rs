//! All reading of prose. What is read here is a guess, which an auditor may strike.

pub mod access;
pub mod allowance;
pub mod amount;
pub mod calls;
pub mod developer_docs;
mod folding;
pub mod identity;
pub mod incidental;
pub mod lexicon;
pub mod policies;
pub mod price;
pub mod purchase_step;
pub mod quotation;
pub mod shopping;
pub mod signup;
pub mod testimonials;
pub mod text;

pub use folding::{fold, significant_chars};
pub use price::find_price;
