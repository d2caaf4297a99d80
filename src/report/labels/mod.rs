//! The wording that formats share, so that each says the same thing.

mod caveats;
mod checks;
mod sessions;
mod statistics;
mod summary;
mod tone;
mod values;

pub(super) use tone::{Mark, Tone};
pub(super) use values::{count, dollars, figure, moment, percent, signed, title};
