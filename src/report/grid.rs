//! A task's sessions by checkpoint, as every format shows them.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::labels::Mark;
use crate::judge::Report;
use crate::verdict::{Checkpoint, Session};

pub(super) struct Grid<'a> {
    pub heading: String,
    pub sessions: &'a [Session],
    /// The number of its first session among those of all tasks.
    pub first: usize,
    /// Named rows of figures, with a cell for each checkpoint.
    pub rates: Vec<(String, [String; 5])>,
    /// Why checkpoints failed or were not counted, then blockers and warnings, then how far the sessions agree.
    pub remarks: Vec<Remark>,
}

/// A line under a grid.
pub(super) struct Remark {
    pub kind: String,
    pub text: String,
    /// The number of a session that shows it, and that session's step.
    pub shown_at: Option<(usize, usize)>,
}

impl Remark {
    fn new((kind, text): (&str, String)) -> Self {
        Self { kind: kind.to_owned(), text, shown_at: None }
    }
}

impl<'a> Grid<'a> {
    fn new(heading: String, sessions: &'a [Session], first: usize) -> Self {
        let mut remarks = reasons(sessions, first);
        remarks.extend(sessions.iter().flat_map(Session::remarks).unique().map(Remark::new));
        Self { heading, sessions, first, rates: Vec::new(), remarks }
    }

    /// Explains the signs that the grid uses.
    pub fn legend(&self) -> String {
        Mark::legend(self.sessions.iter().flat_map(Session::marks))
    }

    /// A remark with the session and step that show it, for a format that has no links.
    pub fn with_place(&self, remark: &Remark) -> String {
        match remark.shown_at {
            Some((session, step)) => {
                format!("{} ({}, step {step})", remark.text, self.sessions[session - self.first].name())
            }
            None => remark.text.clone(),
        }
    }
}

/// Each distinct reason once, with the checkpoints that it explains.
fn reasons(sessions: &[Session], first: usize) -> Vec<Remark> {
    let mut distinct = IndexMap::<_, (IndexSet<Checkpoint>, _)>::new();
    for (number, session) in (first..).zip(sessions) {
        for (checkpoint, reason) in &session.reasons {
            let shown_at = reason.step.map(|step| (number, step));
            let entry = distinct.entry((reason.cause.is_failure(), reason.described()));
            entry.or_insert((IndexSet::new(), shown_at)).0.insert(*checkpoint);
        }
    }
    let remarks = distinct.into_iter().map(|((is_failure, text), (checkpoints, shown_at))| {
        let result = if is_failure { "Failed" } else { "Not counted" };
        let names = checkpoints.into_iter().sorted().map(|checkpoint| checkpoint.meaning().to_lowercase()).join("; ");
        Remark { kind: format!("{result} ({names})"), text, shown_at }
    });
    remarks.collect()
}

impl Report {
    /// A grid for each task that has sessions, the scored one first.
    pub(super) fn grids(&self) -> Vec<Grid<'_>> {
        let mut scored = Grid::new("How far the shoppers got".to_owned(), &self.behavioral_runs, 0);
        scored.rates = self.rate_rows();
        scored.remarks.extend(self.consistency().into_iter().map(Remark::new));

        let mut grids = vec![scored];
        let mut first = self.behavioral_runs.len();
        for other in &self.other_tasks {
            grids.push(Grid::new(format!("Another task, not scored: {}", other.task), &other.behavioral_runs, first));
            first += other.behavioral_runs.len();
        }
        grids.retain(|grid| !grid.sessions.is_empty());
        grids
    }
}
