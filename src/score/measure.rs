//! The yes-or-no questions that each session answers, and how often the answer was yes.

use itertools::Itertools;

use crate::verdict::{Attribution, Checkpoint, Session};

/// What one of the session checks counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Passed(Checkpoint),
    /// The session had no trust event.
    Untroubled,
    /// The shopper's own stack let it through.
    LetThrough,
}

impl Measure {
    pub fn all() -> impl Iterator<Item = Self> {
        Checkpoint::ALL.map(Self::Passed).into_iter().chain([Self::Untroubled, Self::LetThrough])
    }

    pub fn check_id(self) -> &'static str {
        match self {
            Self::Passed(checkpoint) => checkpoint.check_id(),
            Self::Untroubled => "trust_live_session",
            Self::LetThrough => "hosted_agent_reachability",
        }
    }

    /// The session's answer, unless it is not in this measure's denominator.
    pub fn of(self, session: &Session) -> Option<bool> {
        let counts = session.attribution.counts();
        match self {
            Self::Passed(checkpoint) => session.result(checkpoint),
            Self::Untroubled => counts.then_some(session.trust_events.is_empty()),
            Self::LetThrough => (session.attribution != Attribution::HarnessFailed).then_some(counts),
        }
    }

    pub fn tally<'a>(self, sessions: impl IntoIterator<Item = &'a Session>) -> Tally {
        sessions.into_iter().filter_map(|session| self.of(session)).collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Tally {
    pub yes: usize,
    pub of: usize,
}

impl Tally {
    pub fn no(self) -> usize {
        self.of - self.yes
    }

    pub fn rate(self) -> Option<f64> {
        (self.of > 0).then(|| self.yes as f64 / self.of as f64)
    }
}

impl FromIterator<bool> for Tally {
    fn from_iter<I: IntoIterator<Item = bool>>(answers: I) -> Self {
        answers.into_iter().map(|yes| Self { yes: yes.into(), of: 1 }).sum()
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self { yes: sum.yes + tally.yes, of: sum.of + tally.of })
    }
}

/// Each member's sessions, in the order of the members' names.
pub(super) fn by_member(sessions: &[Session]) -> Vec<Vec<&Session>> {
    let sorted = sessions.iter().sorted_by_key(|session| &session.model).collect_vec();
    sorted.chunk_by(|a, b| a.model == b.model).map(<[_]>::to_vec).collect()
}
