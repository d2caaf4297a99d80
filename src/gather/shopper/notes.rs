//! The harness's sentences about a step that did not go through.

use itertools::Itertools;

use crate::record::{Failure, FailureKind, Refusal, RefusedAction, VisitEnd};

pub(super) const ORDER_SENT: &str = "\nThat was this session's one order. From now on it only reads.";
const MOST_REFUSALS_NAMED: usize = 3;
const LONGEST_REFUSAL: usize = 120;

/// Says what was refused, and never how to get round that. Refused analytics are not worth the model's attention.
pub(super) fn refusals(refusals: &[Refusal]) -> Option<String> {
    let actions: Vec<_> = refusals.iter().map(|refusal| &refusal.action).collect();
    if actions.contains(&&RefusedAction::Captcha) {
        return Some("The harness never works a CAPTCHA or bot wall. This one is the site's own gate.".into());
    }
    let named = actions
        .iter()
        .filter(|action| !matches!(action, RefusedAction::PageWrite { incidental: true, .. }))
        .map(|action| action.to_string().chars().take(LONGEST_REFUSAL).collect::<String>())
        .unique()
        .take(MOST_REFUSALS_NAMED)
        .join(", ");
    (!named.is_empty())
        .then(|| format!("The harness refused {named}, which this session may not do. That is not the site's doing."))
}

pub(super) fn guarded(failure: &Failure) -> String {
    format!("The harness refused that address: {failure}.")
}

/// `end` is how the step's last request for a document ended, if it made one.
pub(super) fn nothing_to_show(end: Option<&VisitEnd>) -> String {
    match end {
        None => "There is no page to show.".into(),
        Some(VisitEnd::Answered { status, .. }) => format!("The server answered HTTP {status} with nothing to show."),
        Some(VisitEnd::Policy { detail }) => format!("The browser's own policy refused that page ({detail})."),
        Some(VisitEnd::Failed(failure)) if failure.kind == FailureKind::Guarded => guarded(failure),
        Some(VisitEnd::Failed(failure)) => format!("The page could not be loaded: {failure}."),
    }
}
