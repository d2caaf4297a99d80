//! The command line: one file per subcommand, and what they share.

pub mod compare;
pub mod completions;
pub mod gate;
pub mod man;
pub mod output;
mod selection;
