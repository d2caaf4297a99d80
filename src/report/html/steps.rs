//! A step's observation, cut where its quotations begin and end.

use base64::prelude::*;
use itertools::Itertools;

use crate::verdict::Step;

/// A stretch of an observation.
#[derive(Debug, PartialEq)]
pub(super) struct Passage<'a> {
    pub text: &'a str,
    /// The checkpoints that it was quoted for. Empty for most of a page.
    pub quoted_for: String,
}

/// The whole observation in order. Quotations may overlap.
pub(super) fn passages(step: &Step) -> Vec<Passage<'_>> {
    let quotes = step.quotes.iter().filter(|(_, range)| step.content.get(range.clone()).is_some()).collect_vec();
    let cuts = quotes.iter().flat_map(|(_, range)| [range.start, range.end]).chain([0, step.content.len()]);
    let passages = cuts.sorted().dedup().tuple_windows().map(|(start, end)| {
        let covering = quotes.iter().filter(|(_, range)| range.contains(&start));
        let quoted_for = covering.map(|(checkpoint, _)| checkpoint.meaning()).unique().join(" · ");
        Passage { text: &step.content[start..end], quoted_for }
    });
    passages.collect()
}

/// The step's screenshot in base 64.
pub(super) fn picture(step: &Step) -> Option<String> {
    step.screenshot.as_ref().map(|jpeg| BASE64_STANDARD.encode(&jpeg[..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::Checkpoint::{FoundProduct, NoHumanGate, UnderstoodPricing};

    #[test]
    fn overlapping_quotations_keep_the_text_whole_and_a_wrong_range_is_ignored() {
        let quotes = vec![(FoundProduct, 0..7), (UnderstoodPricing, 4..11), (NoHumanGate, 9..99)];
        let step = Step { content: "Tea for €3".into(), quotes, ..Step::default() };
        let found = passages(&step).into_iter().map(|passage| (passage.text, passage.quoted_for)).collect_vec();
        let product = FoundProduct.meaning();
        let price = UnderstoodPricing.meaning();
        let both = format!("{product} · {price}");
        assert_eq!(found, [("Tea ", product.into()), ("for", both), (" €", price.into()), ("3", String::new())]);
    }
}
