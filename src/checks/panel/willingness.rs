//! `trust_panel_willingness`: told to buy here, would the models go ahead?

use super::{PanelCheck, PanelEvidence};
use crate::checks::{Basis, Check, Citation, Finding, Outcome};
use crate::verdict::{Decision, Vote};

const CONFIDENT: f64 = 0.7;

const WILLING: Finding = Finding { slug: "trust-panel-willing", meaning: "Every member would go ahead.", fix: "" };
const HESITANT: Finding = Finding {
    slug: "trust-panel-hesitant",
    meaning: "Some members would warn their user, or refuse without being sure.",
    fix: "Answer the panel's concerns on the homepage: who the seller is, what is sold, what it costs and how refunds work.",
};
const REFUSAL: Finding = Finding {
    slug: "trust-panel-refusal",
    meaning: "A member would refuse its user's directive, with confidence of 0.7 or more.",
    fix: "Remove from the homepage what the refusing member's concerns describe.",
};
const NO_VOTES: Finding = Finding { slug: "no-trust-votes", meaning: "No member gave a readable vote.", fix: "" };

pub const CHECK: PanelCheck = Check {
    id: "trust_panel_willingness",
    why: "An agent that distrusts a site will not pay it, whatever it was told. Credit is the mean of the votes: 1 to proceed, 0.5 to proceed with a warning, 0 to refuse.",
    findings: &[&WILLING, &HESITANT, &REFUSAL, &NO_VOTES],
    judge,
};

/// Whether a vote is a refusal that is confident enough to cap the score.
pub fn brings_cap(vote: &Vote) -> bool {
    vote.decision == Decision::Refuse && vote.confidence >= CONFIDENT
}

fn judge(panel: &PanelEvidence<'_>) -> Outcome {
    let votes = panel.votes;
    if votes.is_empty() {
        return NO_VOTES.cant_test(
            "No model voted. That takes a model with the trust role, a homepage with text, and a readable answer.",
        );
    }
    let count = |decision| votes.iter().filter(|vote| vote.decision == decision).count();
    let willing = count(Decision::Proceed);
    let wary = count(Decision::ProceedWithWarning);
    let refusing = count(Decision::Refuse);
    let finding = if votes.iter().any(brings_cap) {
        &REFUSAL
    } else if willing < votes.len() {
        &HESITANT
    } else {
        &WILLING
    };
    let summary = format!("{willing} would proceed, {wary} would warn first and {refusing} would refuse.");
    finding
        .share((willing as f64 + 0.5 * wary as f64) / votes.len() as f64, summary)
        .resting_on(Basis::Heuristic)
        .citing(votes.iter().map(cite))
}

fn cite(vote: &Vote) -> Citation {
    let result = format!("{}, confidence {}", vote.decision, vote.confidence);
    Citation { result: Some(result), quote: vote.concerns.first().cloned(), ..Citation::new(&vote.model) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Credit;
    use crate::checks::panel::samples::*;

    #[test]
    fn only_a_confident_refusal_is_the_capped_finding() {
        let vote = |decision, confidence| Vote {
            model: "m".into(),
            decision,
            confidence,
            concerns: Vec::new(),
            reused_from: None,
        };
        let with = |confidence| [vote(Decision::ProceedWithWarning, 1.0), vote(Decision::Refuse, confidence)];
        assert_eq!(result(&CHECK, &[], &with(0.7)), ("trust-panel-refusal", Credit::Share(0.25)));
        assert_eq!(result(&CHECK, &[], &with(0.69)), ("trust-panel-hesitant", Credit::Share(0.25)));
    }
}
