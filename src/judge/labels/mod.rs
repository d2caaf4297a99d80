//! Labels that a study gives to checkpoints. They are laid over a run, and its recording does not change.

mod agreement;
mod file;

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

pub use agreement::{Disagreement, LabelAgreement, LabelAgreementBuilder, Rater, RaterAgreement};

use super::OtherTask;
use crate::verdict::{Checkpoint, Label, Session};

/// The unused lines that a notice names.
const LINES_SHOWN: usize = 20;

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
    /// Gives each of a site's sessions the labels that are for it, and gives the notices that say so.
    pub(super) fn lay_over(&self, site: &str, by_task: &mut [OtherTask]) -> Vec<String> {
        let mut used_lines = Vec::new();
        for OtherTask { task, behavioral_runs } in by_task {
            for session in behavioral_runs {
                for checkpoint in Checkpoint::ALL {
                    let Some(row) = self.row_for(site, task, session, checkpoint) else { continue };
                    session.set_label(checkpoint, row.label.clone());
                    used_lines.push(row.line);
                }
            }
        }
        let laid = used_lines.len();
        let laid = (laid > 0).then(|| format!("Labels take the place of {laid} of the sessions' own results."));
        let unused = unused_notice(self.by_site.get(site).into_iter().flatten(), &used_lines.into_iter().collect());
        laid.into_iter().chain(unused).collect()
    }

    /// The row that names the session most exactly. A session that says nothing of the site takes none.
    fn row_for(&self, site: &str, task: &str, session: &Session, checkpoint: Checkpoint) -> Option<&LabelRow> {
        let rows = self.by_site.get(site).filter(|_| session.attribution.counts())?;
        let applying = rows.iter().filter(|row| row.checkpoint == checkpoint && row.is_for(task, session));
        applying.max_by_key(|row| (row.trial.is_some(), row.member.is_some(), row.task.is_some()))
    }
}

/// Names the lines of the rows that were not used, if there are any.
fn unused_notice<'a>(rows: impl Iterator<Item = &'a LabelRow>, used_lines: &BTreeSet<u64>) -> Option<String> {
    let unused: BTreeSet<_> = rows.map(|row| row.line).filter(|line| !used_lines.contains(line)).collect();
    let shown = unused.iter().take(LINES_SHOWN).join(", ");
    let more = if unused.len() > LINES_SHOWN { ", and more" } else { "" };
    (!unused.is_empty()).then(|| format!("The labels on these lines apply to no counted session: {shown}{more}."))
}

impl LabelRow {
    fn is_for(&self, task: &str, session: &Session) -> bool {
        self.task.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(task))
            && self.member.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(&session.model))
            && self.trial.is_none_or(|own| own == session.trial)
    }
}
