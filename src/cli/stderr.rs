//! Standard error, which carries all that is not the report.

use std::io::Write;

use crate::report::safe::plain;

/// Tells the user something on standard error.
pub fn note(text: &str) {
    // Work goes on when no one is listening, and there is nowhere left to report that.
    let _ = writeln!(std::io::stderr(), "{}", plain(text));
}
