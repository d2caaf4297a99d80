//! Labels that a study gives to checkpoints. They are laid over a run, and its recording does not change.

mod agreement;
mod file;

use std::collections::HashMap;

pub use agreement::{Disagreement, LabelAgreement, LabelAgreementBuilder, Rater, RaterAgreement};

use super::OtherTask;
use crate::verdict::{Checkpoint, Label, Session};

/// The labels of one file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    /// By the site's name.
    by_site: HashMap<String, Vec<LabelRow>>,
}

/// A label, and the sessions that it is for. What is not named is not narrowed down.
#[derive(Clone, Debug, PartialEq)]
struct LabelRow {
    line: u64,
    checkpoint: Checkpoint,
    task: Option<String>,
    member: Option<String>,
    trial: Option<u32>,
    label: Label,
}

impl Labels {
    /// Gives each of a site's sessions the labels that are for it, and says so if there were any.
    pub(super) fn lay_over(&self, site: &str, by_task: &mut [OtherTask]) -> Option<String> {
        let mut laid = 0;
        for OtherTask { task, behavioral_runs } in by_task {
            for session in behavioral_runs {
                for checkpoint in Checkpoint::ALL {
                    let Some(row) = self.row_for(site, task, session, checkpoint) else { continue };
                    session.set_label(checkpoint, row.label.clone());
                    laid += 1;
                }
            }
        }
        (laid > 0).then(|| format!("Labels take the place of {laid} of the sessions' own results."))
    }

    /// The row that names the session most exactly. A session that says nothing of the site takes none.
    fn row_for(&self, site: &str, task: &str, session: &Session, checkpoint: Checkpoint) -> Option<&LabelRow> {
        let rows = self.by_site.get(site).filter(|_| session.attribution.counts())?;
        let applying = rows.iter().filter(|row| row.checkpoint == checkpoint && row.is_for(task, session));
        applying.max_by_key(|row| (row.trial.is_some(), row.member.is_some(), row.task.is_some()))
    }
}

impl LabelRow {
    fn is_for(&self, task: &str, session: &Session) -> bool {
        self.task.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(task))
            && self.member.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(&session.model))
            && self.trial.is_none_or(|own| own == session.trial)
    }
}
