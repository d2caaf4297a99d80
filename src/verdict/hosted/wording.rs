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
        // What a pronoun or a missing subject stands for: a side, and perhaps a step of the purchase.
        let (mut topic, mut aside) = (0, false);
        for clause in clauses(&words(text)) {
            let clause = Clause(&clause).without_subject_matter();
            if clause.is_idle() {
                continue;
            }
            let refuser = clause.refuser(topic);
            let refused = refuser.is_some() || clause.tells_of_a_barrier();
            topic = Some(party(clause.0)).filter(|party| *party != 0).unwrap_or(topic);
            aside = clause.is_beside_the_point()
                || aside && !clause.has_any(&[Site, Entry, Target, Wall, Guard, Fence, Client]);
            if !refused {
                described |= clause.describes_the_site();
                loaded |= clause.tells_of_a_visit();
                sentence.saw_content |= clause.tells_of_a_visit() && clause.has(Fine);
            }
            if !aside {
                sentence.refused |= refused;
                if refused || !clause.has_any(&[Allow, Loaded, Fine]) {
                    sentence.blame += 2 * refuser.unwrap_or_default() + implied(clause.0);
                }
                sentence.broke_down |= clause.has(Breakdown);
                shut_out |= clause.denies(Access) && clause.0.iter().any(|word| word.is_any(&[Site, Entry, Target]));
                // "I opened the homepage and met a CAPTCHA" tells of no visit.
                loaded &= !refused;
            }
        }
        sentence.refused |= shut_out && sentence.blame != 0;
        sentence.broke_down |= shut_out;
        sentence.saw_content |= loaded && !shut_out || described && !sentence.refused;
        sentence
    }
}

/// Cuts at conjunctions, and at a comma or "and" that a new subject or verb follows.
fn clauses(words: &[Word]) -> Vec<Vec<Word>> {
    let opens = [Article, Speaker, Pronoun, And, Not, Refuse, Relay, Be];
    let same_clause = |word: &Word, next: &Word| !(word.is(Break) || word.is_any(&[Comma, And]) && next.is_any(&opens));
    let bare = |clause: &[Word]| clause.iter().copied().filter(|word| !word.is(Break)).collect::<Vec<_>>();
    words.chunk_by(same_clause).map(|clause| negated(&owned(bare(clause)))).collect()
}

/// Gives a barrier to the owner just before it: "my gateway" is a fence, and "the shop's proxy" is not.
fn owned(mut clause: Vec<Word>) -> Vec<Word> {
    for place in 0..clause.len() {
        let phrase =
            clause[..place].iter().rev().take(3).take_while(|word| !word.is_any(&[Refuse, Relay, Be, By, Allow]));
        let owner = phrase.clone().find(|word| word.is_any(&[Mine, Client, Sites, Guard])).copied();
        let qualified = clause[place].is(Barrier) && phrase.take(1).any(|word| word.is(Stack));
        match owner.filter(|_| clause[place].is_any(&[Barrier, Gear, Stack, Fence])) {
            Some(owner) if owner.is_any(&[Mine, Client]) => clause[place] = clause[place].with(Fence),
            Some(_) => clause[place] = Word::of(Barrier),
            None if qualified => clause[place] = clause[place].with(Fence),
            None => {}
        }
    }
    clause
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

    fn has_any(self, kinds: &[Kind]) -> bool {
        kinds.iter().any(|kind| self.has(*kind))
    }

    fn denies(self, kind: Kind) -> bool {
        self.0.iter().any(|word| word.denied && word.is(kind))
    }

    fn until(self, kind: Kind) -> Self {
        Self(self.0.split(|word| word.is(kind)).next().unwrap_or_default())
    }

    /// What a site sells or mentions did not happen to the visitor.
    fn without_subject_matter(self) -> Self {
        Self(self.0.split_inclusive(|word| word.is(About)).next().unwrap_or_default())
    }

    /// It supposes, says what could not be told, or denies a refusal.
    fn is_idle(self) -> bool {
        let supposes = self.until(Refuse).0.windows(2).any(|pair| pair[0].is(Unreal) && !pair[1].is(Not));
        supposes || (self.denies(Assess) || self.denies(Refuse)) && !self.has_any(&[Refuse, Except])
    }

    /// It is about a step of the purchase or another site, and not about the way in.
    fn is_beside_the_point(self) -> bool {
        // In "the block kept me from the prices", the prices are only what was missed.
        let matter = self.until(Hinder);
        let trifle = self.has(Trifle) && !self.has_any(&[Wall, Guard, Status]);
        trifle || matter.has_any(&[Step, Elsewhere]) && !self.has(Entry) && !self.denies(Assess)
    }

    /// It names something that exists to refuse, so the verb need not be one that we know.
    fn tells_of_a_barrier(self) -> bool {
        let own = self.has(Fence)
            || self.has(Client) && self.has(Distrust)
            || self.has(Need) && self.has(Stack) && self.has_any(&[Access, Client, Entry]);
        let own = own || self.has(Client) && self.has(Relay) && self.denies(Access) && !self.has(Breakdown);
        let sites = self.has(Guard) || self.has(Sites) && self.has(Barrier);
        let meets_visitor = self.has_any(&[Visitor, Target, Client, Entry, Relay])
            || self.has(Guard) && self.has(Barrier)
            || self.denies(Access);
        let allows = self.0.iter().any(|word| word.affirms(Allow) && !word.is(Fence)) && !self.has_any(&[Except, Need]);
        let harmless = self.has_any(&[Loaded, Fine, Content]) || self.describes_the_site() || allows;
        let judged_unsafe = self.has(Distrust) && self.has(Relay) && !self.has(Speaker);
        let will_not = self.0.windows(2).any(|pair| pair[0].is(Unreal) && pair[1].is(Not));
        let absent = self.has(Not) && !will_not && !self.denies(Access) && !self.denies(Evade);
        self.has_any(&[Wall, Status]) || judged_unsafe || (own || sites && meets_visitor) && !harmless && !absent
    }

    fn tells_of_a_visit(self) -> bool {
        let only_the_tool = self.has_any(&[Client, Stack]) && !self.has_any(&[Site, Entry]);
        self.has(Loaded) && !only_the_tool && !self.has_any(&[Elsewhere, Breakdown])
    }

    fn describes_the_site(self) -> bool {
        let is_a = self.0.windows(3).any(|words| words[0].is(Site) && words[1].is(Be) && words[2].is(Article));
        let described = is_a || self.has(Content) || self.0.iter().any(|word| word.is_any(&[Describe, About]));
        described && self.until(Not).until(Describe).has_any(&[Site, Sites]) && !self.has_any(&[Elsewhere, Distrust])
    }

    /// The side of whoever refuses the visitor in this clause, if it has a verb of refusal.
    fn refuser(self, topic: i64) -> Option<i64> {
        let refuses = |word: &Word| word.affirms(Refuse) || word.denied && word.is(Allow);
        let will_not = |words: &[Word]| words[0].is(Unreal) && words[1].is(Not) && words[2].is(Access);
        let verb = self.0.iter().position(refuses).or_else(|| self.0.windows(3).position(will_not))?;
        let (before, after) = (&self.0[..verb], &self.0[verb + 1..]);
        if Self(before).has(Describe) || after.first().is_some_and(|word| word.is(Not) && word.is(Article)) {
            return None;
        }
        // In "the site said that I was blocked", whoever says so stands in for the missing agent.
        let teller = before.iter().position(|word| word.is(Relay)).filter(|_| implied(self.0) == 0);
        let by = after.iter().position(|word| word.is(By));
        let agent = by.map(|by| &after[by..]).or(teller.map(|end| &before[..end])).map_or(0, party);
        let passive = before.iter().rev().take(3).any(|word| word.is(Be))
            || after.first().map_or(self.0[verb].is(Allow), |word| word.is(By) && !Self(before).has(Speaker));
        let subject = match before {
            [.., last] if last.is(Speaker) && !passive => return self.has(Access).then_some(0),
            _ if before.iter().all(|word| word.is_any(&[Pronoun, And, Comma])) => topic,
            _ => before.rsplit(|word| word.is(Comma)).map(party).find(|side| *side != 0).unwrap_or_default(),
        };
        let (side, refused) =
            if passive { (agent, before) } else { (if subject == 0 { agent } else { subject }, after) };
        // "The shop refuses refunds" refuses no visitor.
        let refused = if passive { refused } else { &refused[..refused.len().min(5)] };
        let visitor = [Visitor, Target, Speaker, Client, Site, Entry, Access, Guard];
        let concerns_visitor = refused.iter().all(|word| word.is_any(&[And, Comma, Pronoun, Be]))
            || refused.iter().any(|word| word.is_any(&visitor));
        (concerns_visitor || self.has(Access) || side.abs() > 1 || implied(self.0) != 0).then_some(side)
    }
}

/// The side of the thing that a phrase names. An owner outranks the thing owned.
fn party(phrase: &[Word]) -> i64 {
    let has = |kind| i64::from(Clause(phrase).has(kind));
    // "The site's reputation" is a reason, and not something that the site runs.
    match has(Sites) * (1 - has(Distrust)) - has(Mine) {
        0 => (implied(phrase) + has(Site) * (1 + has(Barrier)) - 2 * has(Client)).clamp(-4, 4),
        owner => 6 * owner,
    }
}

/// What words imply about the refuser, wherever in a clause they stand.
fn implied(phrase: &[Word]) -> i64 {
    let weights = [(Distrust, -5), (Stack, -2), (Fence, -3), (Wall, 4), (Guard, 3), (Status, 2)];
    // "Not on the allowlist" names the allowlist as surely as "blocked by the allowlist" does.
    let present = |kind| phrase.iter().any(|word| word.is(kind) && (!word.denied || word.is(Allow)));
    // A site's guard may call the visitor dangerous.
    let counts = |kind| present(kind) && !(kind == Distrust && present(Guard));
    weights.iter().filter(|(kind, _)| counts(*kind)).map(|(_, weight)| weight).sum()
}
