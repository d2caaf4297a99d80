//! Which probes got no clear answer, so that bad luck can be told from a change in the site.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Crawl;
use super::crawl::{Availability, Document};
use crate::record::Agent;

/// The probes of a site that did not answer them all. Requests are written as citations write them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProbeGaps {
    /// The requests that got no clear answer, in alphabetical order.
    pub unanswered: Vec<String>,
    /// The requests that did.
    pub answered: Vec<String>,
}

impl ProbeGaps {
    /// The gaps of a crawl. `unanswered` is empty when it has none.
    pub(crate) fn of(crawl: &Crawl) -> Self {
        // An imitated agent that is throttled or cut off has had its answer.
        let is_answered = |document: &&Document| {
            let is_imitation = !matches!(document.exchange.request.agent, Agent::Browser | Agent::Asrs);
            document.availability != Availability::Unknown || is_imitation
        };
        let (answered, unanswered): (Vec<_>, Vec<_>) =
            crawl.own_answers().chain(crawl.agent_answers()).partition(is_answered);
        let sources = |documents: Vec<&Document>| documents.iter().map(|it| it.cite().source).collect_vec();
        Self::default().with(Self { unanswered: sources(unanswered), answered: sources(answered) })
    }

    /// The gaps that are left after another crawl of the same site.
    pub(crate) fn with(self, other: Self) -> Self {
        let answered = self.answered.into_iter().chain(other.answered).sorted().dedup().collect_vec();
        let unanswered = self.unanswered.into_iter().chain(other.unanswered).sorted().dedup();
        Self { unanswered: unanswered.filter(|request| !answered.contains(request)).collect(), answered }
    }
}
