//! The terms of the trade that a merchant may not know.

/// A term, and what it means in a sentence.
pub type Term = (&'static str, &'static str);

const TERMS: &[Term] = &[
    ("x402", "A way for a program to pay for a single web request, with no account and no checkout page."),
    ("MPP", "The Machine Payments Protocol, which does what x402 does and can also take cards."),
    ("402", "The answer “payment required”, by which a site tells a program its price."),
    ("UCP", "The Universal Commerce Protocol, by which an agent fills a cart and checks out without using your pages."),
    ("ACP", "The Agentic Commerce Protocol, another way for an agent to check out."),
    ("MCP", "The Model Context Protocol, by which a site offers tools that an agent can call."),
    ("llms.txt", "A short text file on your site that tells AI agents what you sell and where to find it."),
    ("robots.txt", "A file on your site that says which programs may read which pages."),
    ("OpenAPI", "A standard file that describes an API's calls."),
    ("markup", "Data in a page that people do not see, which tells programs what the page is about."),
    ("HSTS", "A setting that tells visitors always to use a secure connection."),
    ("shopper", "An AI agent that asrs sent to the site with the task of buying. One visit is a session."),
    ("interval", "Shoppers vary, so this is the span in which the score of very many sessions would probably lie."),
    ("Coverage", "The share of the points that could be tested. The rest counts neither for nor against the site."),
    ("capped", "Some faults stop a sale whatever else is right, so each sets a ceiling on the score."),
];

/// The terms that stand in any of `texts`, alone or in the plural.
pub fn terms_in<T: AsRef<str>>(texts: &[T]) -> Vec<Term> {
    let uses = |text: &str, term: &str| {
        text.match_indices(term).any(|(start, _)| {
            let rest = &text[start + term.len()..];
            let rest = rest.strip_prefix('s').unwrap_or(rest);
            !text[..start].ends_with(char::is_alphanumeric) && !rest.starts_with(char::is_alphanumeric)
        })
    };
    TERMS.iter().filter(|(term, _)| texts.iter().any(|text| uses(text.as_ref(), term))).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_explained_only_where_it_stands_as_a_word() {
        let terms = |text| terms_in(&[text]).into_iter().map(|(term, _)| term).collect::<Vec<_>>();
        assert_eq!(terms("Two shoppers paid by x402."), ["x402", "shopper"]);
        assert_eq!(terms("It answers 402, and costs $4020."), ["402"]);
        assert_eq!(terms("TEACUP"), [""; 0]);
    }
}
