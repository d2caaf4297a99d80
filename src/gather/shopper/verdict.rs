//! The harness's answer to a verdict: accept it, or give the model one more turn.

use itertools::Itertools;

use super::Shopper;
use crate::gather::Fault;
use crate::verdict::{Reply, Shown};

/// The second chances that a session has used.
#[derive(Default)]
pub(super) struct Chances {
    pub repaired: bool,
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
    /// An unreadable verdict gets one turn to be repaired, and an unsupported one gets one to be mended.
    pub(super) fn answer_to(&self, reply: &Reply, shown: &Shown, chances: &mut Chances) -> Result<Next, Fault> {
        let overdue = || chances.hurried.then(|| Err("the session is at its limit".to_owned()));
        Ok(match reply.verdict().or_else(overdue) {
            None => Next::Browse,
            Some(Err(_)) if chances.repaired => Next::End,
            Some(Err(problem)) => {
                chances.repaired = true;
                Next::Say(self.prompts.render("shopper-repair", &[("problem", &problem)])?)
            }
            Some(Ok(verdict)) => {
                let unsupported = shown.unsupported(&verdict);
                if unsupported.is_empty() || chances.mended {
                    return Ok(Next::End);
                }
                chances.mended = true;
                let problems = unsupported.iter().map(|(checkpoint, why)| format!("- {checkpoint}: {why}")).join("\n");
                Next::Say(self.prompts.render("shopper-mend", &[("problems", &problems)])?)
            }
        })
    }
}
