//! The yes-or-no questions that each session answers, and how often the answer was yes.

use itertools::Itertools;

use crate::verdict::{Attribution, Checkpoint, Session};

/// What one of the session checks counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    /// The session passed this checkpoint.
    Passed(Checkpoint),
    /// The session had no trust event.
    NoTrustEvent,
    /// The shopper's own stack let it through.
    Reachable,
}

impl Measure {
    pub fn all() -> impl Iterator<Item = Self> {
        Checkpoint::ALL.map(Self::Passed).into_iter().chain([Self::NoTrustEvent, Self::Reachable])
    }

    pub fn check_id(self) -> &'static str {
        match self {
            Self::Passed(checkpoint) => checkpoint.check_id(),
            Self::NoTrustEvent => "trust_live_session",
            Self::Reachable => "hosted_agent_reachability",
        }
    }

    /// The session's answer, unless it is not in this measure's denominator.
    pub fn of(self, session: &Session) -> Option<bool> {
        let counts = session.attribution.counts();
        match self {
            Self::Passed(checkpoint) => session.result(checkpoint),
            Self::NoTrustEvent => session.kept_trust(),
            Self::Reachable => (session.attribution != Attribution::HarnessFailed).then_some(counts),
        }
    }

    pub fn proportion<'a>(self, sessions: impl IntoIterator<Item = &'a Session>) -> Proportion {
        sessions.into_iter().filter_map(|session| self.of(session)).collect()
    }
}

/// How many of some answers were yes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Proportion {
    pub yes: usize,
    pub of: usize,
}

impl Proportion {
    pub fn no(self) -> usize {
        self.of - self.yes
    }

    pub fn rate(self) -> Option<f64> {
        (self.of > 0).then(|| self.yes as f64 / self.of as f64)
    }
}

impl FromIterator<bool> for Proportion {
    fn from_iter<I: IntoIterator<Item = bool>>(answers: I) -> Self {
        answers.into_iter().map(|yes| Self { yes: yes.into(), of: 1 }).sum()
    }
}

impl std::iter::Sum for Proportion {
    fn sum<I: Iterator<Item = Self>>(proportions: I) -> Self {
        proportions
            .fold(Self::default(), |sum, proportion| Self { yes: sum.yes + proportion.yes, of: sum.of + proportion.of })
    }
}

/// Each member's sessions, in the order of the members' names.
pub(super) fn by_member(sessions: &[Session]) -> Vec<Vec<&Session>> {
    let sorted = sessions.iter().sorted_by_key(|session| &session.model).collect_vec();
    sorted.chunk_by(|a, b| a.model == b.model).map(<[_]>::to_vec).collect()
}
