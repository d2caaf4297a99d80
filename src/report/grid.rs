//! A task's sessions by checkpoint, as every format shows them.

use itertools::Itertools;

use super::labels::Mark;
use crate::judge::Report;
use crate::verdict::Session;

pub(super) struct Grid<'a> {
    pub heading: String,
    pub sessions: &'a [Session],
    /// The number of its first session among those of all tasks.
    pub first: usize,
    /// Named rows of figures, with a cell for each checkpoint.
    pub rates: Vec<(String, [String; 5])>,
    /// Agreement, contradictions, blockers and trust events, each with its kind.
    pub remarks: Vec<(&'static str, String)>,
}

impl<'a> Grid<'a> {
    fn new(heading: String, sessions: &'a [Session], first: usize) -> Self {
        let remarks = sessions.iter().flat_map(Session::remarks).unique().map(|(kind, text)| (kind, text.to_owned()));
        Self { heading, sessions, first, rates: Vec::new(), remarks: remarks.collect() }
    }

    /// Explains the signs that the grid uses.
    pub fn legend(&self) -> String {
        Mark::legend(self.sessions.iter().flat_map(Session::marks))
    }
}

impl Report {
    /// A grid for each task that has sessions, the scored one first.
    pub(super) fn grids(&self) -> Vec<Grid<'_>> {
        let mut scored = Grid::new("Sessions".to_owned(), &self.behavioral_runs, 0);
        scored.rates = self.rate_rows();
        scored.remarks.splice(..0, self.consistency());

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
