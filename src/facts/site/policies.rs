//! The terms, the privacy policy and the refund policy.

use super::{in_prose, not_found};
use crate::facts::crawl::Crawl;
use crate::facts::fact::Candidate;
use crate::facts::links::LinkRole;
use crate::facts::prose::lexicon::{WORDS, Words};
use crate::facts::prose::policies::{clause, policy_page, section};
use crate::facts::{Basis, Fact, Statement};

const TERMS: Statement = Statement { kind: "terms", text: "This is from the site's terms of sale or use." };
const PRIVACY: Statement = Statement { kind: "privacy_policy", text: "This is from the site's privacy policy." };
const REFUNDS: Statement =
    Statement { kind: "refund_policy", text: "This is from the site's rules on refunds, returns or cancellation." };

pub fn terms(crawl: &Crawl) -> Fact {
    let topic = [&WORDS.terms];
    Fact::best_of(pages(crawl, &[LinkRole::Terms], &topic, TERMS), || {
        not_found(crawl, &[LinkRole::Terms], Basis::Heuristic)
    })
}

pub fn privacy(crawl: &Crawl) -> Fact {
    let topic = [&WORDS.privacy];
    let candidates = pages(crawl, &[LinkRole::Privacy], &topic, PRIVACY);
    Fact::best_of(candidates, || not_found(crawl, &[LinkRole::Privacy], Basis::Heuristic))
}

pub fn refunds(crawl: &Crawl) -> Fact {
    let topic = [&WORDS.refund, &WORDS.returns];
    let in_terms = in_prose((), REFUNDS, crawl.found(&[LinkRole::Terms]), |terms| {
        section(terms, &[&WORDS.returns]).or_else(|| clause(terms, &WORDS.refund))
    });
    let candidates = pages(crawl, &[LinkRole::Refund], &topic, REFUNDS).chain(in_terms);
    Fact::best_of(candidates, || not_found(crawl, &[LinkRole::Refund, LinkRole::Terms], Basis::Heuristic))
}

/// The pages on a topic, and then the sections on it in a page of legal notices.
fn pages<'a>(
    crawl: &'a Crawl,
    role: &'a [LinkRole],
    topic: &'a [&Words],
    statement: Statement,
) -> impl Iterator<Item = Candidate<()>> {
    let own_pages = crawl.sources(role).filter_map(move |(source, answer)| {
        let document = answer.filter(|answer| answer.is_present())?;
        let passage = policy_page(document, source.naming, topic)?;
        Some(Candidate::prose((), document.cite(), statement, passage))
    });
    own_pages.chain(in_prose((), statement, crawl.found(&[LinkRole::Legal]), |legal| section(legal, topic)))
}
