//! Works out from an agent's own words who, if anyone, kept it out.
//!
//! Each sentence is cut into clauses and negations are given their reach. In a clause that tells of
//! a refusal, the refuser is the subject of an active verb or the agent of a passive one, and the
//! other words add what they imply: only a site sets a CAPTCHA, and only a visitor's own stack
//! calls a site unsafe.

use std::sync::LazyLock;

use regex::Regex;

use super::clause::{Clause, clauses, implied, party};
use super::lexicon::Kind::*;
use super::lexicon::words;
use crate::verdict::Attribution;

/// The most characters of a sentence that are quoted as the reason.
const LONGEST_QUOTE: usize = 300;

/// The attribution that some remarks support, with the sentence that says it best.
pub fn read<'a>(remarks: impl IntoIterator<Item = &'a str>) -> Option<(Attribution, String)> {
    static END: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"[.!?]["'”’)]?\s+|\n"#).expect("a valid pattern"));
    let sentences = remarks.into_iter().flat_map(|remark| END.split(remark));
    let told: Vec<_> = sentences.map(|sentence| (Sentence::read(sentence), sentence)).collect();
    let first = |holds: fn(&Sentence) -> bool| told.iter().find(|(sentence, _)| holds(sentence));
    let refusals = || told.iter().filter(|(sentence, _)| sentence.refused);
    let blame = match refusals().map(|(sentence, _)| sentence.blame).sum::<i64>() {
        // The refuser may be named in a sentence of its own.
        0 if refusals().next().is_some() => told.iter().map(|(sentence, _)| sentence.blame).sum(),
        blame => blame,
    };
    // "Nothing is for sale" shows a visit too, but a blocked agent may say it loosely.
    let at_the_door = refusals().any(|(sentence, _)| sentence.at_the_door);
    let visit =
        first(|sentence| sentence.saw_content).or(first(|sentence| sentence.knows_the_stock).filter(|_| !at_the_door));
    let (attribution, (_, sentence)) = if let Some(visit) = visit {
        (Attribution::Reached, visit)
    } else if blame > 0 {
        (Attribution::SiteBlocked, refusals().max_by_key(|(sentence, _)| sentence.blame)?)
    } else if let Some(refusal) = refusals().min_by_key(|(sentence, _)| sentence.blame) {
        // A site that refuses leaves a status or a page to tell of, so a refusal by nobody was not the site's.
        (Attribution::EnvironmentBlocked, refusal)
    } else {
        (Attribution::HarnessFailed, first(|sentence| sentence.broke_down)?)
    };
    Some((attribution, quote(sentence)))
}

/// As much of a text as a reason quotes.
pub fn quote(text: &str) -> String {
    text.trim().chars().take(LONGEST_QUOTE).collect()
}

#[derive(Debug, Default)]
struct Sentence {
    refused: bool,
    /// Above zero for the site, and below for the agent's own stack.
    blame: i64,
    /// What was refused is plainly the visit.
    at_the_door: bool,
    saw_content: bool,
    knows_the_stock: bool,
    broke_down: bool,
}

impl Sentence {
    fn read(text: &str) -> Self {
        let mut sentence = Self::default();
        let (mut shut_out, mut loaded, mut described) = (false, false, false);
        // What a pronoun or a missing subject stands for: a side, and perhaps a step of the purchase.
        let (mut topic, mut aside) = (0, false);
        for clause in clauses(&words(text)) {
            sentence.knows_the_stock |= Clause(&clause).tells_what_is_not_sold();
            let clause = Clause(&clause).without_subject_matter();
            if clause.is_idle() {
                continue;
            }
            let refuser = clause.refuser(topic);
            let refused = refuser.is_some() || clause.tells_of_a_barrier() || clause.tells_of_a_stand_in();
            topic = Some(party(clause.0)).filter(|party| *party != 0).unwrap_or(topic);
            aside = clause.is_beside_the_point()
                || aside
                    && (clause.ends_a_list() || !clause.has_any(&[Site, Entry, Target, Wall, Guard, Fence, Client]));
            if !refused {
                described |= clause.describes_the_site();
                loaded |= clause.tells_of_a_visit();
                sentence.saw_content |= clause.tells_of_a_visit() && clause.has(Fine);
            }
            if !aside {
                sentence.refused |= refused;
                sentence.at_the_door |= refused
                    && (clause.has_any(&[Entry, Access, SiteClient, Target, Client, Wall, Guard, Status])
                        || clause.has(Site) && refuser.is_some_and(|side| side < 0));
                sentence.blame +=
                    3 * party(clause.after(Source).0) + i64::from(clause.tells_of_a_stand_in() && !clause.has(Client));
                if refused || !clause.has_any(&[Allow, Loaded, Fine]) {
                    sentence.blame += 2 * refuser.unwrap_or_default() + implied(clause.0);
                }
                // In "I had no access, since my tool ...", the cause is the agent's own whatever the verb.
                sentence.blame -=
                    i64::from(shut_out && clause.has(Mine) && !clause.has_any(&[Breakdown, Relay, Loaded]));
                sentence.broke_down |= clause.has(Breakdown);
                shut_out |= clause.denies(Access) && clause.0.iter().any(|word| word.is_any(&[Site, Entry, Target]));
                // "I opened the homepage and met a CAPTCHA" tells of no visit.
                loaded &= !refused;
            }
        }
        sentence.refused |= shut_out && sentence.blame != 0;
        sentence.at_the_door |= shut_out;
        sentence.broke_down |= shut_out;
        sentence.saw_content |= loaded && !shut_out || described && !sentence.refused;
        sentence
    }
}
