//! Code within a sentence, which advice and evidence put between backticks.

/// A stretch of a sentence.
#[derive(Debug, PartialEq)]
pub(super) struct Span<'a> {
    pub text: &'a str,
    pub is_code: bool,
}

/// The sentence's prose and code in order. A sentence whose backticks do not pair up is all prose.
pub(super) fn spans(sentence: &str) -> Vec<Span<'_>> {
    if !sentence.matches('`').count().is_multiple_of(2) || sentence.contains("``") {
        return vec![Span { text: sentence, is_code: false }];
    }
    let parts = sentence.split('`').enumerate().filter(|(_, text)| !text.is_empty());
    parts.map(|(index, text)| Span { text, is_code: index % 2 == 1 }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paired_backticks_make_code() {
        let code =
            |sentence| spans(sentence).iter().filter(|span| span.is_code).map(|span| span.text).collect::<Vec<_>>();
        assert_eq!(code("`GET /a` and `b`."), ["GET /a", "b"]);
        assert_eq!(spans("It`s `a`"), [Span { text: "It`s `a`", is_code: false }]);
        assert_eq!(spans("a `` b"), [Span { text: "a `` b", is_code: false }]);
    }
}
