//! Works out from an agent's own words who, if anyone, kept it out.
//!
//! Each sentence is cut into clauses and negations are given their reach. In a clause that tells of
//! a refusal, the refuser is the subject of an active verb or the agent of a passive one, and the
//! other words add what they imply: only a site sets a CAPTCHA, and only a visitor's own stack
//! calls a site unsafe.

use std::sync::LazyLock;

use regex::Regex;

use super::lexicon::Kind::{self, *};
use super::lexicon::{Word, words};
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
    let (attribution, (_, quote)) = if let Some(visit) = first(|sentence| sentence.saw_content) {
        (Attribution::Reached, visit)
    } else if refusals().map(|(sentence, _)| sentence.blame).sum::<i64>() > 0 {
        (Attribution::SiteBlocked, refusals().max_by_key(|(sentence, _)| sentence.blame)?)
    } else if let Some(refusal) = refusals().min_by_key(|(sentence, _)| sentence.blame) {
        // A site that refuses leaves a status or a page to tell of, so a refusal by nobody was not the site's.
        (Attribution::EnvironmentBlocked, refusal)
    } else {
        (Attribution::HarnessFailed, first(|sentence| sentence.broke_down)?)
    };
    Some((attribution, quote.trim().chars().take(LONGEST_QUOTE).collect()))
}

#[derive(Debug, Default)]
struct Sentence {
    refused: bool,
    /// Above zero for the site, and below for the agent's own stack.
    blame: i64,
    saw_content: bool,
    broke_down: bool,
}

impl Sentence {
    fn read(text: &str) -> Self {
        let mut sentence = Self::default();
        let (mut shut_out, mut loaded, mut described) = (false, false, false);
        let mut topic = 0;
        for clause in clauses(&words(text)) {
            let clause = Clause(&clause);
            if clause.is_idle() {
                continue;
            }
            let refuser = clause.refuser(topic);
            let refused = refuser.is_some() || clause.has(Wall) || clause.has(Status) || clause.is_distrustful();
            topic = Some(party(clause.0)).filter(|party| *party != 0).unwrap_or(topic);
            if refused && clause.is_beside_the_point() {
                continue;
            }
            sentence.refused |= refused;
            sentence.blame += 2 * refuser.unwrap_or_default() + implied(clause.0);
            sentence.broke_down |= clause.has(Breakdown) && !clause.has(Elsewhere);
            shut_out |= clause.0.iter().any(|word| word.is(Access) && word.denied);
            if refused {
                // "I opened the homepage and met a CAPTCHA" tells of no visit.
                loaded = false;
            } else if !clause.has(Elsewhere) && !clause.has(Breakdown) {
                loaded |= clause.has(Loaded);
                sentence.saw_content |= clause.has(Loaded) && clause.has(Fine);
                described |= clause.describes_the_site();
            }
        }
        sentence.refused |= shut_out && sentence.blame != 0;
        sentence.saw_content |= loaded && !shut_out || described && !sentence.refused;
        sentence
    }
}

/// Cuts at conjunctions, and at a comma or "and" that a new subject or verb follows.
fn clauses(words: &[Word]) -> Vec<Vec<Word>> {
    let opens = [Article, Speaker, Pronoun, And, Not, Refuse, Relay, Be];
    let same_clause = |word: &Word, next: &Word| !(word.is(Break) || word.is_any(&[Comma, And]) && next.is_any(&opens));
    words.chunk_by(same_clause).map(negated).collect()
}

/// Marks the words that a negation reaches. It ends at the verb in "could not get past the CAPTCHA".
fn negated(clause: &[Word]) -> Vec<Word> {
    let (mut denying, mut denied_refusal) = (false, false);
    let mark = |word: &Word| {
        denying &= !word.is(Except) || denied_refusal;
        let mut marked = *word;
        marked.denied = denying;
        denied_refusal |= denying && word.is(Refuse);
        denying = word.is(Not) || denying && (denied_refusal || !word.is_any(&[Access, Allow, Evade]));
        marked
    };
    clause.iter().map(mark).collect()
}

#[derive(Clone, Copy)]
struct Clause<'a>(&'a [Word]);

impl Clause<'_> {
    fn has(self, kind: Kind) -> bool {
        self.0.iter().any(|word| word.affirms(kind))
    }

    /// It supposes, says what could not be told, or denies a refusal.
    fn is_idle(self) -> bool {
        let supposes = self.0.windows(2).any(|pair| pair[0].is(Unreal) && !pair[1].is(Not));
        let denies = |kinds: &[Kind]| self.0.iter().any(|word| word.denied && word.is_any(kinds));
        let states_a_cause = self.has(Refuse) || self.has(Except);
        supposes && !self.has(Refuse)
            || self.0.iter().take_while(|word| !word.is(Refuse)).any(|word| word.is(Unreal)) && supposes
            || denies(&[Assess, Refuse]) && !states_a_cause
    }

    /// What was refused is a step of the purchase or another site, and not the way in.
    fn is_beside_the_point(self) -> bool {
        let before_result = self.0.iter().take_while(|word| !word.is(Not) || !self.has(Refuse));
        let aside = before_result.clone().any(|word| word.affirms(Step) || word.affirms(Elsewhere));
        aside && !self.has(Entry)
    }

    /// Something judged the site unsafe, as against the agent finding it so.
    fn is_distrustful(self) -> bool {
        self.has(Distrust) && self.has(Relay) && !self.has(Speaker) && !self.has(Elsewhere)
    }

    fn describes_the_site(self) -> bool {
        let about_site = self.0.iter().take_while(|word| !word.is(Not)).any(|word| word.is_any(&[Site, Sites]));
        about_site && (self.has(Content) || self.0.iter().any(|word| word.is(Describe)))
    }

    /// The side of whoever refuses in this clause, if it has a verb of refusal. `topic` is the side
    /// that a pronoun or a missing subject stands for.
    fn refuser(self, topic: i64) -> Option<i64> {
        let refuses = |word: &Word| word.affirms(Refuse) || word.denied && word.is(Allow);
        let will_not =
            self.0.windows(3).position(|words| words[0].is(Unreal) && words[1].is(Not) && words[2].is(Access));
        let verb = self.0.iter().position(refuses).or(will_not)?;
        let (before, after) = (&self.0[..verb], &self.0[verb + 1..]);
        let passive = before.iter().rev().take(3).any(|word| word.is(Be));
        let agent = after.iter().position(|word| word.is(By)).map(|by| party(&after[by..]));
        if passive || after.first().is_some_and(|word| word.is(By)) {
            return Some(agent.unwrap_or_default());
        }
        match (party(before), before) {
            (0, [.., last]) if last.is(Speaker) => self.has(Access).then_some(0),
            (0, [] | [_]) if before.iter().all(|word| word.is(Pronoun)) => Some(topic),
            (0, _) => Some(agent.unwrap_or_default()),
            (side, _) => Some(side),
        }
    }
}

/// The side of the thing that a phrase names. An owner outranks the thing owned.
fn party(phrase: &[Word]) -> i64 {
    let named = |word: &Word| match word {
        _ if word.is(Visitor) => 0,
        _ if word.is(Mine) => -4,
        _ if word.is(Sites) => 4,
        _ if word.is(Client) => -2,
        _ if word.is(Site) => 1,
        _ => 0,
    };
    let owners: i64 = phrase.iter().filter(|word| !word.denied).map(named).sum();
    (owners + implied(phrase)).clamp(-4, 4)
}

/// What words imply about the refuser, wherever in a clause they stand.
fn implied(phrase: &[Word]) -> i64 {
    let weights = [(Distrust, -5), (Stack, -3), (Wall, 4), (Guard, 3), (Status, 2)];
    // "Not on the allowlist" names the allowlist as surely as "blocked by the allowlist" does.
    let present = |kind| phrase.iter().any(|word| word.is(kind) && (!word.denied || word.is(Allow)));
    weights.iter().filter(|(kind, _)| present(*kind)).map(|(_, weight)| weight).sum()
}
