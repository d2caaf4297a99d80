//! The three things that can be known of anything that a check asks.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Citation;

/// How many readings of prose one fact keeps for the auditor.
pub const MOST_CANDIDATES: usize = 3;

/// What a site shows of one thing.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact<T = ()> {
    /// The site shows it.
    Found(Box<Found<T>>),
    /// Every place where it would be was read, and it is in none.
    Absent(Absence),
    /// A place where it would be could not be read.
    Unknown(Unknown),
}

/// Something that a site shows, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Found<T> {
    /// What was found.
    pub value: T,
    /// The answer that shows it.
    pub citation: Citation,
    /// How it was read.
    pub basis: Basis,
    /// For a reading of prose: what it claims, and what the fact becomes if that is struck.
    review: Option<(ProseClaim, Fact<T>)>,
}

/// Where something was looked for in vain.
#[derive(Clone, Debug, PartialEq)]
pub struct Absence {
    /// Some of the answers that lack it.
    pub tried: Vec<Citation>,
    /// How they were read.
    pub basis: Basis,
}

/// Why a fact is not known.
#[derive(Clone, Debug, PartialEq)]
pub struct Unknown {
    /// What stood in the way.
    pub cause: Cause,
    /// The attempt that failed, if one was made.
    pub citation: Option<Citation>,
}

/// What kept a fact from being known.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The recording has no attempt at the homepage.
    NotProbed,
    /// The homepage failed, or another page stood in for it.
    HomepageUnavailable,
    /// The request timed out, broke, was throttled or was challenged.
    NoClearAnswer(Url),
    /// A UCP shop could not fetch or would not accept our agent profile.
    AgentProfileRefused,
    /// The recording has no request for this address.
    NotRequested(Url),
}

/// What a result rests on. A result that rests on several facts has the last of their bases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// A status, a header, or data in a published format.
    #[default]
    Protocol,
    /// A reading of prose that an auditor has checked.
    Audited,
    /// A reading of prose or of a page's layout, by rules alone.
    Heuristic,
}

/// Words from a page, with the text around them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// What the evidence quotes.
    pub quotation: String,
    /// The quotation among its neighbours.
    pub context: String,
}

/// What a kind of passage is taken to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    /// A stable name, such as `price`.
    pub kind: &'static str,
    /// The sentence that the auditor is asked to confirm.
    pub text: &'static str,
}

/// A reading of prose that an auditor can confirm or strike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProseClaim {
    /// A stable name, such as `price`.
    pub kind: &'static str,
    /// What the quotation is taken to show.
    pub statement: &'static str,
    /// The site's own words.
    pub quotation: String,
    /// The quotation among its neighbours.
    pub context: String,
}

/// One way in which a fact could be found.
pub(super) struct Candidate<T> {
    value: T,
    citation: Citation,
    claim: Option<ProseClaim>,
}

impl<T> Candidate<T> {
    /// A status, a header or data, which needs no second opinion.
    pub fn protocol(value: T, citation: Citation) -> Self {
        Self { value, citation, claim: None }
    }

    pub fn prose(value: T, citation: Citation, statement: Statement, passage: Passage) -> Self {
        let Passage { quotation, context } = passage;
        let citation = citation.quoting(quotation.clone());
        let claim = ProseClaim { kind: statement.kind, statement: statement.text, quotation, context };
        Self { value, citation, claim: Some(claim) }
    }
}

impl<T> Fact<T> {
    /// A fact that a status, a header or data settles.
    pub(super) fn by_protocol(value: T, citation: Citation) -> Self {
        Self::Found(Box::new(Found { value, citation, basis: Basis::Protocol, review: None }))
    }

    /// A fact that rules alone decide, and that is not put to the auditor.
    pub(super) fn by_rules(value: T, citation: Citation) -> Self {
        Self::Found(Box::new(Found { value, citation, basis: Basis::Heuristic, review: None }))
    }

    pub(super) fn absent(basis: Basis, tried: impl IntoIterator<Item = Citation>) -> Self {
        Self::Absent(Absence { tried: tried.into_iter().collect(), basis })
    }

    /// The first of some ranked candidates. `otherwise` applies when there is none, or all are struck.
    pub(super) fn best_of(
        candidates: impl IntoIterator<Item = Candidate<T>>,
        otherwise: impl FnOnce() -> Self,
    ) -> Self {
        let quotation = |candidate: &Candidate<T>| candidate.citation.quote.clone();
        let mut readings = Vec::new();
        let mut settled = None;
        for Candidate { value, citation, claim } in candidates.into_iter().unique_by(quotation).take(MOST_CANDIDATES) {
            let Some(claim) = claim else {
                settled = Some(Self::by_protocol(value, citation));
                break;
            };
            readings.push((value, citation, claim));
        }
        readings.into_iter().rfold(settled.unwrap_or_else(otherwise), |next, (value, citation, claim)| {
            Self::Found(Box::new(Found { value, citation, basis: Basis::Heuristic, review: Some((claim, next)) }))
        })
    }

    /// What was found, if anything.
    pub fn found(&self) -> Option<&Found<T>> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

/// A fact of any type, as the audit sees it.
pub(super) trait Auditable {
    /// The claims of its candidates, best first.
    fn claims(&self) -> Vec<&ProseClaim>;

    /// Drops struck candidates. `answer` says whether a claim is supported, if the auditor was asked.
    fn audit(&mut self, answer: &dyn Fn(&ProseClaim) -> Option<bool>);
}

impl<T: Clone> Auditable for Fact<T> {
    fn claims(&self) -> Vec<&ProseClaim> {
        let first = self.found().and_then(|found| found.review.as_ref());
        let reviews = std::iter::successors(first, |(_, next)| next.found()?.review.as_ref());
        reviews.map(|(claim, _)| claim).collect()
    }

    fn audit(&mut self, answer: &dyn Fn(&ProseClaim) -> Option<bool>) {
        let Self::Found(found) = self else { return };
        let Some((claim, next)) = &found.review else { return };
        match answer(claim) {
            Some(true) => found.basis = Basis::Audited,
            Some(false) => {
                *self = next.clone();
                if let Self::Absent(absence) = self {
                    absence.basis = Basis::Audited;
                }
                self.audit(answer);
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prices(quotations: &[&str]) -> Fact {
        let statement = Statement { kind: "price", text: "This is a price." };
        let candidates = quotations.iter().map(|quotation| {
            let passage = Passage { quotation: (*quotation).to_owned(), context: String::new() };
            Candidate::prose((), Citation::new("GET /"), statement, passage)
        });
        Fact::best_of(candidates, || Fact::absent(Basis::Heuristic, []))
    }

    #[test]
    fn a_fact_keeps_its_best_distinct_candidates() {
        let fact = prices(&["$1", "$1", "$2", "$3", "$4"]);
        assert_eq!(fact.claims().iter().map(|claim| &claim.quotation).collect_vec(), ["$1", "$2", "$3"]);
    }

    #[test]
    fn a_struck_candidate_gives_way_to_the_next() {
        let mut fact = prices(&["Shipping $5", "Mug $12"]);
        fact.audit(&|claim| Some(claim.quotation.starts_with("Mug")));
        let found = fact.found().unwrap();
        assert_eq!(found.citation.quote.as_deref(), Some("Mug $12"));
        assert_eq!(found.basis, Basis::Audited);
    }

    #[test]
    fn a_fact_is_absent_once_all_are_struck_and_stands_if_nobody_was_asked() {
        let mut fact = prices(&["Shipping $5", "Tax $1"]);
        fact.audit(&|_| None);
        assert_eq!(fact.found().unwrap().basis, Basis::Heuristic);
        fact.audit(&|_| Some(false));
        assert_eq!(fact, Fact::absent(Basis::Audited, []));
    }
}
