//! Sessions, votes and their cost in words.

use super::{Mark, dollars, percent, title};
use crate::record::{Cost, without_marks};
use crate::score::Status;
use crate::verdict::{Attribution, Checkpoint, Label, Reason, Session, Vote};

impl Checkpoint {
    /// A column's heading.
    pub(in crate::report) fn heading(self) -> &'static str {
        match self {
            Self::FoundProduct => "Product",
            Self::UnderstoodPricing => "Price",
            Self::FoundPurchasePath => "Path",
            Self::MachinePayablePath => "Payable",
            Self::NoHumanGate => "No gate",
        }
    }

    pub(in crate::report) fn meaning(self) -> &'static str {
        match self {
            Self::FoundProduct => "Found the product",
            Self::UnderstoodPricing => "Understood the price",
            Self::FoundPurchasePath => "Found how to buy",
            Self::MachinePayablePath => "A program can pay",
            Self::NoHumanGate => "No person needed",
        }
    }
}

impl Session {
    pub(in crate::report) fn name(&self) -> String {
        format!("{} trial {}", self.model, self.trial)
    }

    pub(in crate::report) fn mark(&self, checkpoint: Checkpoint) -> Mark {
        match self.result(checkpoint) {
            Some(true) => Mark::of_status(Status::Pass),
            Some(false) => Mark::of_status(Status::Fail),
            None if self.attribution.counts() => Mark { word: "not verified", ..Mark::of_status(Status::CantTest) },
            None => Mark { word: "not counted", ..Mark::of_status(Status::NotApplicable) },
        }
    }

    pub(in crate::report) fn marks(&self) -> [Mark; 5] {
        Checkpoint::ALL.map(|checkpoint| self.mark(checkpoint))
    }

    /// How the session ended, in a few words.
    pub(in crate::report) fn ending(&self) -> String {
        let unchecked = self.self_reported && self.attribution.counts();
        let ending = match self.attribution {
            Attribution::Reached => "Reached the site",
            Attribution::SiteBlocked => "Blocked by the site",
            Attribution::EnvironmentBlocked => "Blocked by its own vendor",
            Attribution::HarnessFailed => "Not counted",
        };
        let reread = self.reread_of.as_ref().map(|session| format!(", reading {session}")).unwrap_or_default();
        format!("{ending}{}{reread}", if unchecked { ", self-reported" } else { "" })
    }

    /// The shopper's blockers and warnings, each with its kind.
    pub(in crate::report) fn remarks(&self) -> impl Iterator<Item = (&'static str, String)> {
        let blockers = self.blockers.iter().map(|text| ("Blocker", without_marks(text).into_owned()));
        let warnings = self.trust_events.iter().map(|text| ("Warning", without_marks(text).into_owned()));
        let labels = self.labels.iter().map(|(checkpoint, Label { holds, by, reason })| {
            ("Label", format!("{}: {holds}, by {by}. {reason}", checkpoint.meaning()).trim_end().to_owned())
        });
        blockers.chain(warnings).chain(labels)
    }
}

impl Reason {
    /// The reason, and what would settle it.
    pub(in crate::report) fn described(&self) -> String {
        let remedy = self.remedy.as_ref().map(|remedy| format!(" {remedy}")).unwrap_or_default();
        format!("{}{remedy}", without_marks(&self.summary))
    }
}

impl Vote {
    pub(in crate::report) fn described(&self) -> String {
        format!("{}, {} confident", title(self.decision), percent(self.confidence))
    }
}

impl Cost {
    /// Nothing when no model was paid or metered.
    pub(in crate::report) fn described(&self) -> Option<String> {
        let tokens = self.tokens.total();
        let used =
            (tokens > 0).then(|| format!("{tokens} tokens, {} of them read from a cache", self.tokens.cache_read));
        let price = self.usd.filter(|usd| *usd > 0.0).map(dollars);
        match (price, used) {
            (Some(price), Some(used)) => Some(format!("{price} for {used}")),
            (None, Some(used)) if self.usd.is_none() => Some(format!("{used}; not every member has a price")),
            (price, used) => price.or(used),
        }
    }
}
