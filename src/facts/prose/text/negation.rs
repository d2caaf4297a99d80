//! What prose claims, as against what it denies or only asks.

use std::ops::Range;

use super::{REACH, Text};
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::lexicon::Words;
use crate::facts::prose::lexicon::in_word;

const CLAUSE_ENDS: [char; 9] = [';', ':', '—', '–', '|', '(', ')', '·', '、'];

impl Text {
    /// Each use of the words that is not a denial, a question or part of an address.
    pub fn claims<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = Range<usize>> + 'a {
        self.claims_in(0..self.folded.len(), words)
    }

    pub fn claims_in<'a>(&'a self, range: Range<usize>, words: &'a Words) -> impl Iterator<Item = Range<usize>> + 'a {
        let from = range.start;
        let found = words.find_all(&self.folded[range]).map(move |at| from + at.start..from + at.end);
        found.filter(|at| self.affirms(at))
    }

    /// Whether the mention at a range is a claim.
    pub fn affirms(&self, at: &Range<usize>) -> bool {
        let sentence = self.sentence(at);
        let before = &self.original[sentence.start..at.start];
        if before.rsplit(' ').next().is_some_and(|word| word.contains("://")) {
            return false;
        }
        if self.original[sentence.clone()].ends_with(['?', '？']) {
            return WORDS.answer_yes.begin(self.folded[sentence.end..self.widen(&sentence, 0, 20).end].trim_start());
        }
        let clause = before.rsplit(CLAUSE_ENDS).next().and_then(|rest| rest.rsplit(" - ").next()).unwrap_or(before);
        let lead = &self.folded[sentence.start..at.start - clause.len()];
        let rest = &self.folded[at.end..sentence.end];
        // Examples in brackets share the fate of what they explain: "no machine payments (x402, MPP)".
        let explained = lead.strip_suffix('(').filter(|_| clause.split_whitespace().count() <= 1);
        let is_denied_example = rest.starts_with([',', ')'])
            && explained.and_then(|lead| lead.rsplit(CLAUSE_ENDS).next()).is_some_and(negates);
        !negates(clause)
            && !retracts(rest, clause.split_whitespace().count() <= 1)
            && !is_denied_example
            && !lead.strip_suffix(':').into_iter().chain(self.introduction(sentence.start)).any(is_denying_label)
    }

    /// The line that introduces the entry whose first sentence begins here.
    fn introduction(&self, sentence: usize) -> Option<&str> {
        const LONGEST_NUMBER: usize = "99.".len();
        let entry = self.entries[..self.entries.partition_point(|entry| entry.start <= sentence)].last()?;
        let above = &self.folded[self.widen(&(entry.list..entry.list), REACH, 0)];
        above.trim_end().rsplit('\n').next().filter(|_| sentence - entry.start <= LONGEST_NUMBER)
    }
}

/// Whether a label says no more than that what follows is not to be had.
fn is_denying_label(label: &str) -> bool {
    WORDS.denying_label.find_all(label).any(|denial| {
        let others = [&label[..denial.start], &label[denial.end..]];
        let mut words = others.into_iter().flat_map(|part| part.split(|c: char| !c.is_alphanumeric()));
        words.all(|word| word.is_empty() || WORDS.label_filler.include(word))
    })
}

/// Whether a negation in the clause so far reaches its end.
fn negates(written: &str) -> bool {
    let clause = &fold(written);
    // "No-code" and "why not" deny nothing.
    let denies = |at: &Range<usize>| !written[at.end..].starts_with('-') && !clause[..at.start].ends_with("why ");
    let Some(negation) = WORDS.negation.find_all(clause).filter(denies).last() else { return false };
    let between = &clause[negation.end..];
    // An aside does not end the denial: "we do not, at present, take x402".
    let aside = between.strip_prefix(',').filter(|_| clause[..negation.end].ends_with("do not"));
    let between = aside.and_then(|aside| aside.split_once(',')).map_or(between, |(_, rest)| rest);
    let last_item: Vec<&str> = between.rsplit(',').next().unwrap_or(between).split_whitespace().collect();
    let in_list = last_item.is_empty() || last_item.contains(&"or") || last_item == ["and"];
    let new_clause = between.contains(',') && !in_list || last_item.iter().rev().skip(1).any(|word| *word == "and");
    let is_among_objects = between.split_whitespace().take(2).any(|word| WORDS.accepting.include(word))
        && WORDS.joining.end(between.trim_end())
        && !between.contains(" and ");
    between.split_whitespace().count() <= 10
        && !WORDS.turn.occur_in(between)
        && !WORDS.copula.occur_in(between)
        && (is_among_objects || !new_clause && !WORDS.takes_negation.occur_in(between))
}

/// Whether the rest of a sentence takes back what came before it: "… is not supported", "…: none",
/// "… but we do not offer it". What opens its clause may be the first of a list of subjects.
fn retracts(rest: &str, opens_clause: bool) -> bool {
    let labelled = rest.split_once([':', '|']).filter(|(label, _)| label.split_whitespace().count() <= 1);
    let answer = labelled.map_or(rest, |(_, answer)| answer);
    let says_no = [answer.trim_matches(|c| !in_word(c)), answer.trim_matches([' ', '\n', '|'])]
        .into_iter()
        .any(|answer| WORDS.answer_no.include(answer));
    let is_list = opens_clause && rest.starts_with(',') && [" and ", " or "].iter().any(|word| rest.contains(word));
    let clause = rest.split(|c| c == ';' || c == ',' && !is_list).next().unwrap_or(rest);
    // "… aren't refundable" is about something that exists.
    let bare = WORDS.bare_denial.find_all(clause).filter(|denial| {
        let predicate = &clause[denial.end..];
        !predicate.contains(in_word) || WORDS.availability.occur_in(predicate)
    });
    let is_denied = WORDS.denied_after.find_all(clause).take(1).chain(bare).any(|denial| {
        let between = &clause[..denial.start];
        between.split_whitespace().count() <= 5
            && !WORDS.takes_negation.occur_in(between)
            && !WORDS.turn.occur_in(between)
    });
    let is_turned_down = WORDS.contrast.find_all(rest).next().is_some_and(|contrast| {
        let after = &rest[contrast.end..];
        WORDS.back_reference.find_all(after).next().is_some_and(|it| {
            let ends_there = after[it.end..].split_whitespace().count() <= 2;
            ends_there && negates(&after[..it.start])
        })
    });
    says_no || is_denied || is_turned_down
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn claimed(text: &str) -> bool {
        Text::unwrapped(text).claims(&WORDS.x402).next().is_some()
    }

    #[test]
    fn a_denial_is_not_a_claim() {
        for text in [
            "We do not support x402.",
            "We don’t currently accept cheques, x402 or MPP.",
            "We do not support [x402](https://x402.org).",
            "x402 payments are not supported.",
            "x402 support is coming soon",
            "Do you take x402? No.",
            "| x402 | no |",
            "Unsupported: cheques, x402.",
            "## Not accepted\n\n- Cheques\n- x402",
            "## Not supported yet\n\nMPP and x402",
            "We don't accept the following payment methods:\n\n1. Cheques\n\n2. x402",
            "Coming soon: x402",
            "We looked at x402 and MPP but decided against them.",
            "We have tested x402, but we do not offer it yet.",
            "We cannot accept card-free payments, such as x402.",
            "We don't take card payments or x402.",
            "x402 ❌",
            "x402, MPP and cheques aren't accepted.",
            "We are working on x402 support.",
            "Wir bieten x402 nicht an.",
            "We do not, for now, take x402.",
            "We don't take machine payments (x402, MPP).",
            "Nous ne prenons pas en charge x402.",
            "x402 wordt niet aanvaard.",
            "x402はサポートしておりません。",
            "Wir unterstützen kein x402.",
            "x402には対応していません。",
            "For reasons that our accountants have explained at length, we do not\nsupport x402.",
        ] {
            assert!(!claimed(text), "{text}");
        }
    }

    #[test]
    fn a_denial_of_something_else_leaves_the_claim() {
        for text in [
            "No free tier: every call is paid with x402.",
            "No signup needed to pay with x402.",
            "No surprises, pay with x402.",
            "Pay with x402 and no account.",
            "We do not store data and accept x402.",
            "We do not take cards but we take x402.",
            "x402: no account needed",
            "No, agents pay as they go, using x402.",
            "Not accepted:\n- Cheques\n\nAccepted:\n- x402",
            "We do not take cards (x402 settles each call).",
            "Pots that are not in stock are sold by x402.",
            "Do you take x402? Yes.",
            "Do you take x402? We do.",
            "Non-custodial x402 payments.",
            "Why not pay with x402.",
            "Pay with x402 when cards are not supported.",
            "Pay with x402, cards and cheques are not accepted.",
            "x402 payments aren't refundable.",
            "## Card not accepted\n\nPay with x402.",
            "## Not supported\n\n- Cheques. Use x402.",
            "We take x402, but you do not need it.",
            "We take x402 but not cheques.",
            "We do not take a fee on x402 calls.",
            "We do not take cards, only stablecoins such as x402.",
            "No account is needed with a protocol such as x402.",
        ] {
            assert!(claimed(text), "{text}");
        }
    }

    #[test]
    fn a_heading_denies_its_own_list_and_no_other() {
        for (html, is_claim) in [
            ("<h2>Not supported</h2><ul><li>Cheques<li><p>x402</ul>", false),
            ("<dl><dt>Unsupported protocols<dd>x402</dl>", false),
            ("<ul><li>Not accepted<ul><li>Cheques<li>x402</ul></ul>", false),
            ("<table><tr><td>x402<td>No</table>", false),
            ("<h2>Not supported</h2><ul><li>Cheques</ul><h2>Cards</h2><ul><li>x402</ul>", true),
            ("<div>Cheques</div><div>Not supported</div><div>x402</div><div>Supported</div>", true),
        ] {
            let (page, text) = crate::formats::html::Page::parse(html);
            assert_eq!(Text::with_entries(text, page.entries).claims(&WORDS.x402).next().is_some(), is_claim, "{html}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_claim_can_be_quoted(source in "(x402|not |[.?:,\n é語]|\\PC){0,200}") {
            let text = Text::unwrapped(&source);
            for claim in text.claims(&WORDS.x402) {
                prop_assert!(!text.quote(&claim).is_empty());
            }
        }
    }
}
