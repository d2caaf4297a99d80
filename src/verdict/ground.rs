//! Holds each claim of a verdict to what the session was really shown.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::shown::{Passage, Shown};
use super::{Answer, Checkpoint, Verdict};
use crate::facts::prose::amount::states_a_price;

/// Bytes on each side of a quotation that an auditor is shown.
const CONTEXT: usize = 100;
/// That a step has no gate can be told only from most of the step.
const STEP_CONTEXT: usize = 500;

/// A quotation that was found.
#[derive(Clone, Debug)]
pub(super) struct Quotation {
    /// The step that showed it, counting from 1.
    pub step: usize,
    /// The path of the page that it is on.
    pub page: String,
    /// The text around it.
    pub context: String,
    /// The part of `context` that is on its own lines. Other text may change without changing what it means.
    pub lines: String,
}

/// Why a claim has no support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Flaw {
    /// The verdict has no evidence for it.
    #[strum(to_string = "it has no quotation")]
    NoQuotation,
    /// Its quotation is invented, or is part of a word or a number.
    #[strum(to_string = "its quotation is not in the web content that was shown, as whole words and numbers")]
    NotShown,
    /// It is a price with no amount.
    #[strum(to_string = "its quotation holds no amount, and does not say free")]
    NoAmount,
    /// It is a way for a program to pay that no protocol bears out.
    #[strum(to_string = "no payment challenge, checkout protocol or paid tool was seen on the site")]
    NoProtocol,
    /// It denies a gate from a page before the steps that could have one.
    #[strum(to_string = "its quotation is not from a checkout, signup or payment step")]
    NotFromPurchaseStep,
}

/// A verdict, with what the session's content says of each claim.
#[derive(Clone, Debug)]
pub struct GroundedVerdict {
    pub(super) verdict: Verdict,
    /// Has each true checkpoint, and `no_human_gate` when it is false.
    pub(super) support: BTreeMap<Checkpoint, Result<Quotation, Flaw>>,
    pub(super) has_looked: bool,
    pub(super) saw_purchase_step: bool,
}

impl Shown {
    /// Looks for each of a verdict's quotations in what has been shown so far.
    pub fn ground(&self, verdict: Verdict) -> GroundedVerdict {
        let is_claimed = |checkpoint: &Checkpoint| match verdict.answer(*checkpoint) {
            Answer::True => true,
            Answer::False => *checkpoint == Checkpoint::NoHumanGate,
            Answer::Unknown => false,
        };
        let claimed = Checkpoint::ALL.into_iter().filter(is_claimed);
        let support = claimed.map(|checkpoint| (checkpoint, self.support(&verdict, checkpoint))).collect();
        let saw_purchase_step = self.purchase_steps().next().is_some();
        GroundedVerdict { verdict, support, has_looked: self.has_looked(), saw_purchase_step }
    }

    /// Whether a quotation would stand as the evidence for one answer.
    pub fn bears_out(&self, checkpoint: Checkpoint, answer: Answer, quotation: &str) -> bool {
        let evidence = [(checkpoint, quotation.to_owned())].into();
        self.support(
            &Verdict { checkpoints: [(checkpoint, answer)].into(), evidence, ..Verdict::default() },
            checkpoint,
        )
        .is_ok()
    }

    fn support(&self, verdict: &Verdict, checkpoint: Checkpoint) -> Result<Quotation, Flaw> {
        if !verdict.evidence.contains_key(&checkpoint) {
            return Err(Flaw::NoQuotation);
        }
        let denies_a_gate = checkpoint == Checkpoint::NoHumanGate && verdict.answer(checkpoint) == Answer::True;
        let passages = self.locate(&verdict.evidence, checkpoint).ok_or(Flaw::NotShown)?;
        let holds_a_price = |passage: &Passage<'_>| states_a_price(&passage.view.content, &passage.bytes);
        if checkpoint == Checkpoint::UnderstoodPricing && !passages.iter().any(holds_a_price) {
            return Err(Flaw::NoAmount);
        }
        if denies_a_gate && !passages.iter().any(|passage| passage.view.is_purchase_step) {
            return Err(Flaw::NotFromPurchaseStep);
        }
        Ok(Quotation::of(&passages, if denies_a_gate { STEP_CONTEXT } else { CONTEXT }))
    }
}

impl GroundedVerdict {
    /// Whether it fails a checkpoint although the shopper took no step.
    pub fn lacks_a_look(&self) -> bool {
        !self.has_looked
            && Checkpoint::ALL.into_iter().any(|checkpoint| self.verdict.answer(checkpoint) != Answer::True)
    }

    /// Whether it says, with a quotation that was found, that a program can pay.
    pub fn quotes_machine_payment(&self) -> bool {
        self.quotation(Checkpoint::MachinePayablePath).is_some()
    }

    /// The flaws that another turn could mend. `can_confirm_payment` says that a protocol's own sign or an
    /// auditor can bear out `machine_payable_path`.
    pub fn flaws(&self, can_confirm_payment: bool) -> Vec<(Checkpoint, Flaw)> {
        let flaw = |checkpoint| Some((checkpoint, self.flaw(checkpoint, can_confirm_payment)?));
        let is_mendable = |(checkpoint, flaw): &(Checkpoint, Flaw)| match self.verdict.answer(*checkpoint) {
            _ if *checkpoint != Checkpoint::NoHumanGate => true,
            Answer::True => self.saw_purchase_step && !self.quotes_machine_payment(),
            _ => *flaw == Flaw::NotShown,
        };
        Checkpoint::ALL.into_iter().filter_map(flaw).filter(is_mendable).collect()
    }

    pub(super) fn flaw(&self, checkpoint: Checkpoint, can_confirm_payment: bool) -> Option<Flaw> {
        match self.support.get(&checkpoint)? {
            Err(flaw) => Some(*flaw),
            Ok(_) => (checkpoint == Checkpoint::MachinePayablePath && !can_confirm_payment).then_some(Flaw::NoProtocol),
        }
    }

    pub(super) fn quotation(&self, checkpoint: Checkpoint) -> Option<&Quotation> {
        self.support.get(&checkpoint)?.as_ref().ok()
    }
}

impl Quotation {
    fn of(passages: &[Passage<'_>], reach: usize) -> Self {
        let view = passages[0].view;
        let joined = |text: &dyn Fn(&Passage<'_>) -> String| passages.iter().map(text).join(" … ");
        Self {
            step: view.step,
            page: view.url.as_ref().map_or("", |url| url.path()).to_owned(),
            context: joined(&|passage| without_refs(passage.widened(reach))),
            lines: joined(&|passage| without_refs(own_lines(passage))),
        }
    }
}

fn own_lines<'a>(passage: &Passage<'a>) -> &'a str {
    let content = &passage.view.content;
    let from = content.ceil_char_boundary(passage.bytes.start.saturating_sub(CONTEXT));
    let to = content.floor_char_boundary(passage.bytes.end + CONTEXT);
    let start = content[from..passage.bytes.start].rfind('\n').map_or(from, |at| from + at + 1);
    let end = content[passage.bytes.end..to].find('\n').map_or(to, |at| passage.bytes.end + at);
    &content[start..end]
}

/// Refs differ from one session to the next, and mean nothing to a reader who cannot click.
pub(super) fn without_refs(text: &str) -> String {
    static REF: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[e\d+ ").expect("a literal"));
    REF.replace_all(text.trim(), "[").into_owned()
}
