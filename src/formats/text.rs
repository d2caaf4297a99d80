//! Prose: its sentences, what it claims and what it denies.

use std::ops::Range;

use itertools::Itertools;

use super::words::{WORDS, Words, fold, in_word};

/// How far a sentence is followed either way, which keeps work linear in text with no full stops.
const REACH: usize = 300;
const CLAUSE_ENDS: [char; 9] = [';', ':', '—', '–', '|', '(', ')', '·', '、'];

/// Text with a folded copy to search. A range means the same in both.
#[derive(Debug, Default)]
pub struct Text {
    original: String,
    folded: String,
}

impl Text {
    pub fn new(original: String) -> Self {
        Self { folded: fold(&original), original }
    }

    /// Markdown or plain text, with its hard-wrapped lines joined.
    pub fn unwrapped(source: &str) -> Self {
        let (mut text, mut wraps, mut fenced) = (String::with_capacity(source.len()), false, false);
        for line in source.lines().flat_map(|line| line.split('\r')).map(str::trim) {
            fenced ^= line.starts_with("```");
            let line = line.strip_prefix("> ").unwrap_or(line);
            let opens = ["#", "- ", "* ", "|", "```", "GET ", "POST "].iter().any(|mark| line.starts_with(mark))
                || line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(". ");
            if !text.is_empty() {
                text.push(if wraps && !opens && !line.is_empty() { ' ' } else { '\n' });
            }
            text.push_str(line);
            wraps = line.ends_with('\\') || !fenced && line.len() >= 50 && !line.starts_with(['#', '|']);
        }
        Self::new(text)
    }

    pub fn as_str(&self) -> &str {
        &self.original
    }

    pub fn folded(&self) -> &str {
        &self.folded
    }

    pub fn has(&self, range: Range<usize>, words: &Words) -> bool {
        words.occur_in(&self.folded[range])
    }

    /// The range with so many more bytes on each side.
    pub fn widen(&self, range: &Range<usize>, before: usize, after: usize) -> Range<usize> {
        let text = &self.original;
        text.ceil_char_boundary(range.start.saturating_sub(before))..text.floor_char_boundary(range.end + after)
    }

    /// The line around a range: a block of HTML, or a paragraph or list item of Markdown.
    pub fn line(&self, range: &Range<usize>) -> Range<usize> {
        let wide = self.widen(range, 2 * REACH, 2 * REACH);
        let start = self.original[wide.start..range.start].rfind('\n').map_or(wide.start, |at| wide.start + at + 1);
        start..self.original[range.end..wide.end].find('\n').map_or(wide.end, |at| range.end + at)
    }

    /// The sentence around a range, with its closing mark.
    pub fn sentence(&self, range: &Range<usize>) -> Range<usize> {
        let wide = self.widen(range, REACH, REACH);
        let end_after = |from: usize, (at, c): (usize, char)| {
            let next = from + at + c.len_utf8();
            let ends = match c {
                '\n' | '。' | '！' | '？' => true,
                '.' | '!' | '?' => self.original[next..].chars().next().is_none_or(char::is_whitespace),
                _ => false,
            };
            ends.then_some(next)
        };
        let start = self.original[wide.start..range.start].char_indices().rev().find_map(|c| end_after(wide.start, c));
        let end = self.original[range.end..wide.end].char_indices().find_map(|c| end_after(range.end, c));
        start.unwrap_or(wide.start)..end.unwrap_or(wide.end)
    }

    /// The passage around a range, short enough for a report.
    pub fn quote(&self, range: &Range<usize>) -> String {
        let (sentence, near) = (self.sentence(range), self.widen(range, 100, 100));
        excerpt(&self.original[sentence.start.max(near.start)..sentence.end.min(near.end)])
    }

    /// Each use of the words that is not a denial, a question or part of an address.
    pub fn claims<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = Range<usize>> + 'a {
        self.claims_in(0..self.folded.len(), words)
    }

    pub fn claims_in<'a>(&'a self, range: Range<usize>, words: &'a Words) -> impl Iterator<Item = Range<usize>> + 'a {
        let from = range.start;
        let found = words.find_all(&self.folded[range]).map(move |at| from + at.start..from + at.end);
        found.filter(|at| self.affirms(at))
    }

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
        let (lead, rest) = (&self.folded[sentence.start..at.start - clause.len()], &self.folded[at.end..sentence.end]);
        // Examples in brackets share the fate of what they explain: "no machine payments (x402, MPP)".
        let explained = lead.strip_suffix('(').filter(|_| clause.split_whitespace().count() <= 1);
        let is_denied_example = rest.starts_with([',', ')'])
            && explained.and_then(|lead| lead.rsplit(CLAUSE_ENDS).next()).is_some_and(negates);
        !negates(&self.folded[at.start - clause.len()..at.start])
            && !retracts(rest)
            && !is_denied_example
            && !self.label(sentence.start, lead).is_some_and(|label| WORDS.denying_label.include(label))
    }

    /// The words that introduce a list: those before a colon in `lead`, or the line above its bullets.
    fn label<'a>(&'a self, sentence: usize, lead: &'a str) -> Option<&'a str> {
        let above = || {
            let earlier = &self.folded[self.widen(&(sentence..sentence), REACH, 0).start..sentence];
            let is_bullet = |line: &str| line.starts_with(['*', ' ']);
            let line = earlier.rsplit('\n').find(|line| !line.is_empty() && !is_bullet(line))?;
            self.original[sentence..].starts_with(['-', '*']).then_some(line)
        };
        lead.strip_suffix(':').or_else(above).map(|label| label.trim_matches(|c: char| !c.is_alphanumeric()))
    }
}

/// Whether a negation in the clause so far reaches its end.
fn negates(clause: &str) -> bool {
    let Some(negation) = WORDS.negation.find_all(clause).last() else { return false };
    let between = &clause[negation.end..];
    // An aside does not end the denial: "we do not, at present, take x402".
    let aside = between.strip_prefix(',').filter(|_| clause[..negation.end].ends_with("do not"));
    let between = aside.and_then(|aside| aside.split_once(',')).map_or(between, |(_, rest)| rest);
    let last_item: Vec<&str> = between.rsplit(',').next().unwrap_or(between).split_whitespace().collect();
    let in_list = last_item.is_empty() || last_item.contains(&"or") || last_item == ["and"];
    let new_clause = between.contains(',') && !in_list || last_item.iter().rev().skip(1).any(|word| *word == "and");
    between.split_whitespace().count() <= 10
        && !new_clause
        && !WORDS.takes_negation.occur_in(between)
        && !WORDS.copula.occur_in(between)
}

/// Whether the rest of a sentence takes back what came before it: "… is not supported", "…: none".
fn retracts(rest: &str) -> bool {
    let answer = rest.split_once([':', '|']).filter(|(label, _)| label.split_whitespace().count() <= 1);
    let says_no = answer.is_some_and(|(_, answer)| WORDS.answer_no.include(answer.trim_matches(|c| !in_word(c))));
    let clause = rest.split([';', ',']).next().unwrap_or(rest);
    says_no
        || WORDS.denied_after.find_all(clause).next().is_some_and(|denial| {
            let between = &clause[..denial.start];
            between.split_whitespace().count() <= 5 && !WORDS.takes_negation.occur_in(between)
        })
}

/// The start of some text, on one line.
pub fn excerpt(text: &str) -> String {
    let text = text.trim();
    let kept = &text[..text.floor_char_boundary(240)];
    let words = kept.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ");
    if kept.len() < text.len() { words + "…" } else { words }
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
        ] {
            assert!(claimed(text), "{text}");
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
