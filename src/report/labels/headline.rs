//! The result in a few sentences, for a reader who reads nothing else.

use indexmap::IndexMap;

use super::{count, listed};
use crate::judge::Report;
use crate::score::Status;
use crate::verdict::Checkpoint;

impl Checkpoint {
    /// What a shopper that passed did, to follow "Every shopper".
    fn achievement(self) -> &'static str {
        match self {
            Self::FoundProduct => "found the product",
            Self::UnderstoodPricing => "understood the price",
            Self::FoundPurchasePath => "found how to buy",
            Self::MachinePayablePath => "found a way for a program to pay",
            Self::NoHumanGate => "got as far as payment with no person needed",
        }
    }
}

impl Report {
    /// It is made of the same figures as the grid of sessions, so the two cannot disagree.
    pub(in crate::report) fn headline(&self) -> String {
        let mut sentences = self.shopper_sentences();
        let tested = self.checks.iter().filter(|check| check.status.is_tested()).count();
        let passed = self.checks.iter().filter(|check| check.status == Status::Pass).count();
        if sentences.is_empty() && tested > 0 {
            sentences.push(format!("{passed} of {} passed in full.", count(tested, "tested check")));
        }
        if self.rollup.scored && self.header.panel.is_none() && !self.is_agent() {
            sentences.push("Only the site's pages and files were read: no shopper tried to buy.".to_owned());
        }
        sentences.join(" ")
    }

    /// A sentence for each set of checkpoints that the same number of shoppers passed.
    fn shopper_sentences(&self) -> Vec<String> {
        let mut by_rate = IndexMap::<_, Vec<_>>::new();
        for checkpoint in Checkpoint::ALL {
            if let Some(rate) = self.statistics.pass_rate(checkpoint) {
                by_rate.entry((rate.passed, rate.counted)).or_default().push(checkpoint.achievement());
            }
        }
        let sentences = by_rate.into_iter().map(|((passed, counted), achievements)| match passed {
            0 => format!("No shopper {}.", listed(&achievements, "or")),
            _ if passed == counted => format!("Every shopper {}.", listed(&achievements, "and")),
            _ => format!("{passed} of {counted} shoppers {}.", listed(&achievements, "and")),
        });
        sentences.collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::report::samples::Sample;

    fn headline(passed: &[usize]) -> String {
        Sample::of("shop.example", 1).shopped(passed).card().report.headline()
    }

    #[test]
    fn the_headline_says_how_far_shoppers_got() {
        assert_eq!(
            headline(&[3, 3]),
            "Every shopper found the product, understood the price and found how to buy. No shopper found a way for \
             a program to pay or got as far as payment with no person needed."
        );
        assert!(headline(&[5, 1]).contains("1 of 2 shoppers understood the price, found how to buy"));
        assert!(headline(&[]).ends_with("no shopper tried to buy."));
    }
}
