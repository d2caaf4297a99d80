//! One [`Report`], and small renderers of it.

mod model;

pub use model::*;
