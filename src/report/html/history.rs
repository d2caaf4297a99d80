//! What changed since earlier runs, for a page.

use askama::Template;
use askama::filters::HtmlSafe;

use super::prose::prose;
use crate::judge::changes::Changes;
use crate::report::labels::{Tone, check_name, signed};

/// Each cause of a change, with its effect on the score.
#[derive(Template)]
#[template(path = "causes.html")]
pub(super) struct Causes<'a> {
    changes: &'a Changes,
}

impl HtmlSafe for Causes<'_> {}

pub(super) fn causes(changes: &Changes) -> Causes<'_> {
    Causes { changes }
}
