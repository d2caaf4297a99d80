//! The wording that formats share, so that each says the same thing.

mod caveats;
mod checks;
mod fixes;
mod glossary;
mod headline;
mod history;
mod sessions;
mod statistics;
mod steps;
mod summary;
mod tone;
mod values;

pub(super) use checks::{check_name, pillar_meaning};
pub(super) use glossary::{Term, terms_in};
pub(super) use tone::{Mark, Tone};
pub(super) use values::{count, day, dollars, figure, listed, moment, percent, signed, title};

/// The fixes whose steps a text or Markdown card lists. The others have only their title and problem.
pub(super) const FIXES_WITH_STEPS: usize = 3;
