//! The harness's answer to a verdict: accept it, or give the model one more turn.

use itertools::Itertools;

use super::Shopper;
use crate::formats::model_api::Reply;
use crate::gather::Fault;
use crate::verdict::{Shown, Verdict};

/// The second chances that a session has used.
#[derive(Default)]
pub(super) struct Chances {
    pub repaired: bool,
    pub sent_to_look: bool,
    pub mended: bool,
    /// The model has been told to give its verdict now.
    pub hurried: bool,
    pub shortenings: u32,
}

/// What follows a model's reply.
pub(super) enum Next {
    Browse,
    Say(String),
    End,
}

impl Shopper<'_> {
    /// An unreadable verdict gets one turn to be repaired.
    pub(super) async fn answer_to(&self, reply: &Reply, shown: &Shown, chances: &mut Chances) -> Result<Next, Fault> {
        let overdue = || chances.hurried.then(|| Err("the session is at its limit".to_owned()));
        match reply.verdict().or_else(overdue) {
            None => Ok(Next::Browse),
            Some(Err(_)) if chances.repaired => Ok(Next::End),
            Some(Err(problem)) => {
                chances.repaired = true;
                Ok(Next::Say(self.prompts.render("shopper-repair", &[("problem", &problem)])?))
            }
            Some(Ok(verdict)) => self.answer_to_verdict(verdict, shown, chances).await,
        }
    }

    /// A verdict is sent back once for a look, and once for its claims to be mended.
    async fn answer_to_verdict(&self, verdict: Verdict, shown: &Shown, chances: &mut Chances) -> Result<Next, Fault> {
        let verdict = shown.ground(verdict);
        if verdict.lacks_a_look() && !chances.sent_to_look && !chances.hurried {
            chances.sent_to_look = true;
            return Ok(Next::Say(self.prompts.render("shopper-look", &[])?));
        }
        let needs_confirming = verdict.quotes_machine_payment() && !shown.met_payment_challenge();
        let flaws = verdict.flaws(!needs_confirming || self.can_confirm_payment.clone().await);
        if flaws.is_empty() || chances.mended {
            return Ok(Next::End);
        }
        chances.mended = true;
        let problems = flaws.iter().map(|(checkpoint, flaw)| format!("- {checkpoint}: {flaw}")).join("\n");
        Ok(Next::Say(self.prompts.render("shopper-mend", &[("problems", &problems)])?))
    }
}
