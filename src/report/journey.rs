//! A session at a glance: how far the shopper got, and where it stopped.

use super::labels::{Mark, Tone};
use crate::record::{StepResult, without_marks};
use crate::score::Status;
use crate::verdict::{Checkpoint, Reason, ReasonKind, Session, Stage, Step};

const NOT_REACHED: Mark = Mark { sign: '–', word: "not reached", tone: Tone::Neutral };

/// One stop on the way to a purchase.
pub(super) struct Milestone {
    pub name: &'static str,
    pub mark: Mark,
    /// The step at which it was reached, counting from 1.
    pub step: Option<usize>,
}

/// One of a session's five answers, with what it rests on.
pub(super) struct Claim<'a> {
    pub checkpoint: Checkpoint,
    pub mark: Mark,
    pub quotation: Option<String>,
    pub reason: Option<&'a Reason>,
    /// The step that has the quotation, or else the one that the reason names.
    pub step: Option<usize>,
    pub is_audited: bool,
}

/// A session with its steps. There are none when there is no recording.
#[derive(Clone, Copy)]
pub(super) struct Journey<'a> {
    pub session: &'a Session,
    pub steps: &'a [Step],
}

impl<'a> Journey<'a> {
    /// Product, price, cart, checkout and payment. Cart and checkout are known only from steps that our own browser took.
    pub fn milestones(self) -> Vec<Milestone> {
        let answered = |name, checkpoint| Milestone {
            name,
            mark: self.session.mark(checkpoint),
            step: self.quoted_at(checkpoint),
        };
        let mut milestones =
            vec![answered("Product", Checkpoint::FoundProduct), answered("Price", Checkpoint::UnderstoodPricing)];
        let cart = self.reached(Stage::Cart);
        let checkout = self.reached(Stage::Checkout);
        let pays_directly = cart.is_none() && self.session.result(Checkpoint::MachinePayablePath) == Some(true);
        if pays_directly || self.steps.is_empty() || self.session.self_reported {
            milestones.push(answered("Way to buy", Checkpoint::FoundPurchasePath));
            milestones.push(answered("Program pays", Checkpoint::MachinePayablePath));
            return milestones;
        }
        let visited = |name, step: Option<usize>| Milestone {
            name,
            mark: step.map_or(NOT_REACHED, |_| Mark::of_status(Status::Pass)),
            step,
        };
        if cart.is_none() && checkout.is_some() {
            // A subscription or a "buy now" button has no cart.
            milestones.push(answered("Way to buy", Checkpoint::FoundPurchasePath));
        } else {
            milestones.push(visited("Cart", cart));
        }
        milestones.push(visited("Checkout", checkout));
        milestones.push(answered("Payment", Checkpoint::NoHumanGate));
        milestones
    }

    /// Where and why the journey ended, and the step that shows it.
    pub fn stop(self) -> (String, Option<usize>) {
        let session = self.session;
        if !session.attribution.counts() {
            return (format!("{}: {}", session.ending(), session.attribution_reason), None);
        }
        if let Some(step) = self.first(|step| step.result == StepResult::Ordered) {
            return ("It placed a test order.".to_owned(), Some(step));
        }
        // A shop for people can be walked to its end with no way for a program to pay.
        let on_the_way = Checkpoint::ALL.into_iter().filter(|checkpoint| *checkpoint != Checkpoint::MachinePayablePath);
        let Some(missed) = on_the_way.into_iter().find(|checkpoint| session.result(*checkpoint) != Some(true)) else {
            return ("It got as far as payment, and nothing on the way needed a person.".to_owned(), None);
        };
        match session.reasons.get(&missed) {
            Some(reason) if reason.cause == ReasonKind::Gate => {
                (format!("It was stopped. {}", reason.described()), self.recorded(reason.step))
            }
            Some(reason) => (reason.described(), self.recorded(reason.step)),
            None => (format!("It stopped before this: {}.", missed.meaning().to_lowercase()), None),
        }
    }

    pub fn claims(self) -> impl Iterator<Item = Claim<'a>> {
        Checkpoint::ALL.into_iter().map(move |checkpoint| {
            let reason = self.session.reasons.get(&checkpoint);
            let quotation = self.session.evidence.get(&checkpoint);
            // A gate's reason has the quotation in it.
            let quotation = quotation.filter(|_| reason.is_none_or(|reason| reason.cause != ReasonKind::Gate));
            let quotation = quotation.map(|text| without_marks(text).trim().trim_start_matches("# ").to_owned());
            Claim {
                checkpoint,
                mark: self.session.mark(checkpoint),
                quotation: quotation.filter(|text| !text.is_empty()),
                reason,
                step: self.quoted_at(checkpoint).or(self.recorded(reason.and_then(|reason| reason.step))),
                is_audited: self.session.audited.contains(&checkpoint),
            }
        })
    }

    fn quoted_at(self, checkpoint: Checkpoint) -> Option<usize> {
        self.first(|step| step.quotes.iter().any(|(quoted, _)| *quoted == checkpoint))
    }

    fn reached(self, stage: Stage) -> Option<usize> {
        self.first(|step| step.stage == Some(stage))
    }

    fn first(self, test: impl Fn(&Step) -> bool) -> Option<usize> {
        self.steps.iter().position(test).map(|index| index + 1)
    }

    /// `step`, if it is there to be shown.
    fn recorded(self, step: Option<usize>) -> Option<usize> {
        step.filter(|step| (1..=self.steps.len()).contains(step))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::report::samples::Sample;

    fn route(session: &Session, stages: &[Option<Stage>]) -> String {
        let steps = stages.iter().map(|stage| Step { stage: *stage, ..Step::default() }).collect_vec();
        let milestones = Journey { session, steps: &steps }.milestones();
        milestones.iter().map(|milestone| format!("{} {}", milestone.mark.sign, milestone.name)).join(", ")
    }

    #[test]
    fn the_milestones_follow_the_way_that_the_site_sells() {
        let sessions = Sample::of("shop.example", 1).shopped(&[3, 5]).card().report.behavioral_runs;
        let [for_people, for_programs] = &sessions[..] else { panic!() };
        assert_eq!(route(for_people, &[None, Some(Stage::Cart)]), "✓ Product, ✓ Price, ✓ Cart, – Checkout, ✗ Payment");
        assert_eq!(
            route(for_people, &[Some(Stage::Checkout)]),
            "✓ Product, ✓ Price, ✓ Way to buy, ✓ Checkout, ✗ Payment"
        );
        assert_eq!(route(for_programs, &[None]), "✓ Product, ✓ Price, ✓ Way to buy, ✓ Program pays");
        assert_eq!(route(for_people, &[]), "✓ Product, ✓ Price, ✓ Way to buy, ✗ Program pays");
    }

    #[test]
    fn a_refusal_of_ours_is_where_it_stopped_and_says_what_would_settle_it() {
        let mut session = Sample::of("shop.example", 1).shopped(&[3]).card().report.behavioral_runs.remove(0);
        let remedy = Some("Run with --allow cart.".into());
        let reason =
            Reason { cause: ReasonKind::Refused, summary: "asrs refused a click.".into(), step: Some(2), remedy };
        session.unverified.push(Checkpoint::NoHumanGate);
        session.reasons.insert(Checkpoint::NoHumanGate, reason);
        let steps = [Step::default(), Step::default()];
        let stop = Journey { session: &session, steps: &steps }.stop();
        assert_eq!(stop, ("asrs refused a click. Run with --allow cart.".to_owned(), Some(2)));
        assert_eq!(Journey { session: &session, steps: &[] }.stop().1, None);
    }
}
