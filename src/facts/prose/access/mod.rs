//! Reads from an agent's own words whether it saw a site, and if not, who kept it out.
//!
//! Only plain statements are read. An account that names no side, or both, is unclear.

#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use self::words::WORDS;
use super::lexicon::Words;
use super::text::Text;
use crate::formats::excerpt;

static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"[.!?]["'”’)]?\s+|\n"#).expect("a literal"));
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[;:—–]|, (?:and|as) | (?:but|because|so|although|though|while|since|then|which) ").expect("a literal")
});
/// What follows one of these in a clause did not happen.
static CONTRAST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" before | rather than |(?:,| and) not ").expect("a literal"));
static HOST_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w\.[a-z]{2,}\b").expect("a literal"));

/// How an agent's attempt to open a site ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// It saw the site's content.
    Seen,
    /// The site or its firewall refused.
    RefusedBySite,
    /// Its own browser, policy or sandbox refused.
    RefusedByOwnTools,
    /// Something timed out or crashed.
    BrokeDown,
}

/// What some remarks say of the visit, with the sentence that says it. Nothing if they are unclear.
pub fn read_access<'a>(remarks: impl IntoIterator<Item = &'a str>) -> Option<(Access, String)> {
    let sentences = remarks.into_iter().flat_map(|remark| SENTENCE_END.split(remark));
    let signs = sentences.flat_map(|sentence| signs_in(sentence).into_iter().map(move |sign| (sign, sentence)));
    let account = Account(signs.collect());
    account.conclusion().map(|(access, sentence)| (access, excerpt(sentence)))
}

/// One thing that a clause says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sign {
    RefusedBy(Access),
    /// A refusal with no refuser.
    Refused,
    /// A status such as 403, with no word of who sent it.
    RefusingStatus,
    /// Something of one side's is named outside any refusal.
    Mentions(Access),
    CouldNotOpen,
    Loaded,
    DescribesSite,
    Breakdown,
}

/// Each sign, with its sentence.
struct Account<'a>(Vec<(Sign, &'a str)>);

impl<'a> Account<'a> {
    fn conclusion(&self) -> Option<(Access, &'a str)> {
        let loaded = self.sentence(Sign::Loaded);
        let refusal = self.0.iter().find(|(sign, _)| sign.is_refusal());
        if let Some((_, sentence)) = refusal {
            // A refusal beside a visit may have been of one page, or of one attempt.
            return self.refuser().filter(|_| loaded.is_none()).map(|side| (side, *sentence));
        }
        let mentioned = self.sides(Sign::Mentions);
        let could_not_open = self.sentence(Sign::CouldNotOpen);
        // An agent that was kept out may describe a site from search results.
        let may_be_hearsay = could_not_open.is_some() || mentioned.contains(&Access::RefusedByOwnTools);
        let visit = loaded.or(self.sentence(Sign::DescribesSite).filter(|_| !may_be_hearsay));
        let breakdown = self.sentence(Sign::Breakdown);
        (visit.map(|sentence| (Access::Seen, sentence)))
            .or(breakdown.map(|sentence| (Access::BrokeDown, sentence)))
            .or(only(&mentioned).zip(could_not_open))
    }

    fn refuser(&self) -> Option<Access> {
        let named = self.sides(Sign::RefusedBy);
        if !named.is_empty() {
            return only(&named);
        }
        let mentioned = self.sides(Sign::Mentions);
        if self.sentence(Sign::RefusingStatus).is_some() {
            return if mentioned.is_empty() { Some(Access::RefusedBySite) } else { only(&mentioned) };
        }
        // A site that refuses leaves a status or a page to tell of, so a refusal with neither was not the site's.
        (!mentioned.contains(&Access::RefusedBySite)).then_some(Access::RefusedByOwnTools)
    }

    fn sentence(&self, wanted: Sign) -> Option<&'a str> {
        self.0.iter().find(|(sign, _)| *sign == wanted).map(|(_, sentence)| *sentence)
    }

    fn sides(&self, sign: fn(Access) -> Sign) -> BTreeSet<Access> {
        let sides = [Access::RefusedBySite, Access::RefusedByOwnTools];
        sides.into_iter().filter(|side| self.sentence(sign(*side)).is_some()).collect()
    }
}

impl Sign {
    fn is_refusal(self) -> bool {
        matches!(self, Self::RefusedBy(_) | Self::Refused | Self::RefusingStatus)
    }
}

fn only(sides: &BTreeSet<Access>) -> Option<Access> {
    sides.first().copied().filter(|_| sides.len() == 1)
}

fn signs_in(sentence: &str) -> Vec<Sign> {
    let mut signs = Vec::new();
    for clause in CLAUSE_END.split(sentence) {
        let clause = Clause::new(CONTRAST.split(clause).next().unwrap_or(clause));
        let found = clause.signs();
        // "I opened the homepage, and met a CAPTCHA" tells of no visit.
        if found.iter().any(|sign| sign.is_refusal()) {
            signs.retain(|sign| *sign != Sign::Loaded);
        }
        signs.extend(found);
    }
    signs
}

struct Clause(Text);

impl Clause {
    fn new(text: &str) -> Self {
        Self(Text::new(text.to_owned()))
    }

    fn signs(&self) -> Vec<Sign> {
        if self.has(&WORDS.tool_refusal) {
            return vec![Sign::RefusedBy(Access::RefusedByOwnTools)];
        }
        let is_about = |words| self.has(words) && !self.has(&WORDS.whole_site);
        if is_about(&WORDS.elsewhere) || self.has(&WORDS.supposing) {
            return Vec::new();
        }
        if is_about(&WORDS.beside_the_visit) {
            return self.describes_the_site().then_some(Sign::DescribesSite).into_iter().collect();
        }
        let barrier = self.barrier();
        let passes_on_an_answer =
            self.has(&WORDS.relaying) && self.has(&WORDS.the_site) && !self.has(&WORDS.agent_tool);
        let mentioned = barrier.or(passes_on_an_answer.then_some(Access::RefusedBySite)).map(Sign::Mentions);
        if let Some(refusal) = self.refusal(barrier) {
            return [refusal].into_iter().chain(mentioned).collect();
        }
        let others = [
            (Sign::Breakdown, self.affirms(&WORDS.breakdown)),
            (Sign::CouldNotOpen, self.denied(&WORDS.entering).is_some() && self.has(&WORDS.the_visit)),
            (Sign::Loaded, self.affirms(&WORDS.loaded) && self.has(&WORDS.the_site)),
            (Sign::DescribesSite, self.describes_the_site()),
        ];
        others.into_iter().filter(|(_, holds)| *holds).map(|(sign, _)| sign).chain(mentioned).collect()
    }

    fn refusal(&self, barrier: Option<Access>) -> Option<Sign> {
        let status = self.affirms(&WORDS.refusing_status);
        let concerns_the_visit = barrier.is_some() || status || self.has(&WORDS.the_visit);
        let refuser = if self.affirms(&WORDS.wall) || self.has(&WORDS.wall) && self.has(&WORDS.passing) {
            Some(Access::RefusedBySite)
        } else if let Some(verb) = self.verb_of_refusal().filter(|_| concerns_the_visit) {
            self.doer(&verb).and_then(|doer| doer.side()).or(barrier)
        } else if status || self.has(&WORDS.distrust) && self.has(&WORDS.agent_tool) {
            barrier
        } else {
            return None;
        };
        Some(refuser.map_or(if status { Sign::RefusingStatus } else { Sign::Refused }, Sign::RefusedBy))
    }

    fn verb_of_refusal(&self) -> Option<Range<usize>> {
        let affirmed = [&WORDS.refusing, &WORDS.unwilling].into_iter().flat_map(|words| self.0.claims(words));
        affirmed.chain(self.denied(&WORDS.permitting)).min_by_key(|verb| verb.start)
    }

    /// The subject of an active verb, or what follows "by" after a passive one.
    fn doer(&self, verb: &Range<usize>) -> Option<Self> {
        let text = self.0.as_str();
        let folded = self.0.folded();
        let last_words = folded[..verb.start].split_whitespace().rev().take(3);
        let has_auxiliary = last_words.into_iter().any(|word| WORDS.passive.include(word));
        let is_passive = has_auxiliary || !folded[verb.end..].contains(char::is_alphabetic);
        match WORDS.by.find_all(&folded[verb.end..]).next() {
            Some(by) if is_passive || by.start <= 1 => Some(Self::new(&text[verb.end + by.end..])),
            _ => (!is_passive).then(|| Self::new(&text[..verb.start])),
        }
    }

    /// The side of the thing that a phrase names. Its owner outranks what kind of thing it is.
    fn side(&self) -> Option<Access> {
        let is_agents = self.affirms(&WORDS.agents_own) && !self.affirms(&WORDS.site_barrier);
        let names_the_site = self.affirms(&WORDS.the_site) || HOST_NAME.is_match(self.0.as_str());
        either(is_agents, self.affirms(&WORDS.sites_own))
            .or(self.barrier())
            .or(self.affirms(&WORDS.agent_tool).then_some(Access::RefusedByOwnTools))
            .or(names_the_site.then_some(Access::RefusedBySite))
    }

    /// The side of the barriers that are named, if they are all one side's.
    fn barrier(&self) -> Option<Access> {
        let agents = self.has(&WORDS.agent_barrier) || self.has(&WORDS.distrust);
        either(agents, self.affirms(&WORDS.site_barrier) || self.affirms(&WORDS.wall))
    }

    fn describes_the_site(&self) -> bool {
        let folded = self.0.folded();
        let hosts = HOST_NAME.find_iter(folded).map(|host| host.range());
        let mut sites = WORDS.the_site.find_all(folded).chain(hosts);
        sites.any(|site| WORDS.describing.begin(folded[site.end..].trim_start()))
            || self.affirms(&WORDS.nothing_on_sale)
    }

    fn has(&self, words: &Words) -> bool {
        words.occur_in(self.0.folded())
    }

    fn affirms(&self, words: &Words) -> bool {
        self.0.claims(words).next().is_some()
    }

    fn denied(&self, words: &Words) -> Option<Range<usize>> {
        words.find_all(self.0.folded()).find(|at| !self.0.affirms(at))
    }
}

fn either(agents: bool, sites: bool) -> Option<Access> {
    match (agents, sites) {
        (true, false) => Some(Access::RefusedByOwnTools),
        (false, true) => Some(Access::RefusedBySite),
        _ => None,
    }
}
