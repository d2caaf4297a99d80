//! What one clause says: whether anyone refused, who it was, and what was refused.

use super::lexicon::Kind::{self, *};
use super::lexicon::Word;

/// Cuts at conjunctions, and at a comma or "and" that a new subject or verb follows.
pub fn clauses(words: &[Word]) -> Vec<Vec<Word>> {
    let opens = [Article, Speaker, Pronoun, And, Not, Refuse, Relay, Be];
    let same_clause = |word: &Word, next: &Word| !(word.is(Break) || word.is_any(&[Comma, And]) && next.is_any(&opens));
    let bare = |clause: &[Word]| clause.iter().copied().filter(|word| !word.is(Break)).collect::<Vec<_>>();
    words.chunk_by(same_clause).map(|clause| negated(&advised(owned(bare(clause))))).collect()
}

/// Gives a barrier to its owner: "my gateway" and "a rule in the tool" are fences, and "the shop's proxy" is not.
fn owned(mut clause: Vec<Word>) -> Vec<Word> {
    for place in 0..clause.len() {
        let phrase =
            clause[..place].iter().rev().take(3).take_while(|word| !word.is_any(&[Refuse, Relay, Be, By, Allow]));
        let container = match &clause[place + 1..] {
            [next, rest @ ..] if next.is(Within) && clause[place].is(Barrier) => rest,
            _ => &[],
        };
        let owner = phrase
            .clone()
            .chain(container.iter().take(3))
            .find(|word| word.is_any(&[Mine, Client, Sites, Guard]))
            .copied();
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

/// In "please turn off your proxy", the proxy refused nobody. From a site, such advice is its wall.
fn advised(mut clause: Vec<Word>) -> Vec<Word> {
    let teller = Clause(&clause).until(Advice);
    let (start, from_site) = (teller.0.len(), teller.has(Site) && party(teller.0) > 0 && Clause(&clause).has(Refuse));
    for word in clause[start..].iter_mut().filter(|word| word.is_any(&[Fence, Stack])) {
        *word = if from_site { Word::of(Wall) } else { Word::default() };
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
        if word.is(Shut) {
            marked = Word::of(Access);
            marked.denied = !denying;
        }
        denied_refusal |= denying && word.is(Refuse);
        denying = word.is(Not) || denying && (denied_refusal || !word.is_any(&[Access, Allow, Evade]));
        marked
    };
    clause.iter().map(mark).collect()
}

#[derive(Clone, Copy)]
pub struct Clause<'a>(pub &'a [Word]);

impl Clause<'_> {
    pub fn has(self, kind: Kind) -> bool {
        self.0.iter().any(|word| word.affirms(kind))
    }

    pub fn has_any(self, kinds: &[Kind]) -> bool {
        kinds.iter().any(|kind| self.has(*kind))
    }

    pub fn denies(self, kind: Kind) -> bool {
        self.0.iter().any(|word| word.denied && word.is(kind))
    }

    fn until(self, kind: Kind) -> Self {
        Self(self.0.split(|word| word.is(kind)).next().unwrap_or_default())
    }

    pub fn after(self, kind: Kind) -> Self {
        Self(self.0.iter().position(|word| word.affirms(kind)).map_or(&[], |place| &self.0[place + 1..]))
    }

    /// Up to and with the first word of this kind.
    fn through(self, kind: Kind) -> Self {
        Self(self.0.split_inclusive(|word| word.is(kind)).next().unwrap_or_default())
    }

    /// Where "the site is a" ends.
    fn definition(self) -> Option<usize> {
        self.0
            .windows(3)
            .position(|words| words[0].is(Site) && words[1].is(Be) && words[2].is(Article))
            .map(|place| place + 3)
    }

    /// What a site is, sells or mentions did not happen to the visitor.
    pub fn without_subject_matter(self) -> Self {
        let end = self.definition().filter(|_| implied(self.0) == 0 && !self.has_any(&[Elsewhere, Client, Mine]));
        end.map_or(self, |end| Self(&self.0[..end])).through(About)
    }

    /// "And a CAPTCHA" belongs to the clause before it.
    pub fn ends_a_list(self) -> bool {
        matches!(self.0, [first, _] | [first, _, _] if first.is(Article))
            && !self.has_any(&[Refuse, Relay, Be, Entry, Fence])
    }

    /// It says that there is nothing to buy, and not merely that nothing was found.
    pub fn tells_what_is_not_sold(self) -> bool {
        let any = |kinds: &[Kind]| self.0.iter().any(|word| word.is_any(kinds));
        let lacking = self.0.iter().any(|word| word.is(Wares) && (word.denied || word.is(Not)));
        lacking && any(&[Stock]) && !any(&[Find, Assess, Access, Elsewhere, Unreal, Speaker, Client, Refuse])
    }

    /// Something else was served where the site should have been.
    pub fn tells_of_a_stand_in(self) -> bool {
        self.has(Relay)
            && self.after(Instead).0.iter().any(|word| word.is_any(&[Site, Entry, Target]) && !word.is(Wares))
            && !self.has_any(&[Content, Breakdown, Elsewhere])
    }

    /// It supposes, says what could not be told, or denies a refusal.
    pub fn is_idle(self) -> bool {
        let supposes = self.through(Refuse).0.windows(2).any(|pair| pair[0].is(Unreal) && !pair[1].is(Not));
        // A gate that cannot verify the visitor, or a tool that cannot verify a site's safety, has refused.
        let vetting = !self.has(Speaker)
            && (self.has(Wall) && !self.0.iter().any(|word| word.is(Be)) && self.denies(Assess)
                || self.0.iter().any(|word| word.is(Allow) && word.is(Distrust)) && self.denies(Assess));
        !vetting && (supposes || (self.denies(Assess) || self.denies(Refuse)) && !self.has_any(&[Refuse, Except]))
    }

    /// It is about a step of the purchase or another site, and not about the way in.
    pub fn is_beside_the_point(self) -> bool {
        // In "the block kept me from the prices", the prices are only what was missed.
        let matter = self.until(Hinder);
        let trifle = self.has(Trifle) && !self.has_any(&[Wall, Guard, Status]);
        let deed =
            self.after(Hinder).0.first().is_some_and(|word| word.is(Deed)) && !self.has_any(&[Wall, Guard, Status]);
        // "All returns" are not the whole site.
        let whole = self.0.iter().enumerate().any(|(place, word)| {
            word.affirms(Entry) && !(word.is(Article) && self.0.get(place + 1).is_some_and(|next| next.is(Step)))
        });
        let left_undone =
            self.has(Speaker) && self.denies(Step) && !self.denies(Access) && !self.denies(Assess) && !self.has(Except);
        trifle || deed || left_undone || matter.has_any(&[Step, Elsewhere]) && !whole && !self.denies(Assess)
    }

    /// It names something that exists to refuse, so the verb need not be one that we know.
    pub fn tells_of_a_barrier(self) -> bool {
        let own = self.has(Fence)
            || self.has(Client) && self.has(Distrust)
            || self.has(Need) && self.has(Stack) && self.has_any(&[Access, Client, Entry]);
        let own = own || self.has(Client) && self.has(Relay) && self.denies(Access) && !self.has(Breakdown);
        let own = own || self.has(Mine) && self.has(Client) && self.has(Barrier) && self.has(Entry);
        let sites = self.has(Guard) || self.has(Sites) && self.has(Barrier);
        let meets_visitor = self.has_any(&[SiteClient, Target, Client, Entry, Relay])
            || self.has(Guard) && self.has(Barrier)
            || self.denies(Access);
        let allows = self.0.iter().any(|word| word.affirms(Allow) && !word.is(Fence)) && !self.has_any(&[Except, Need]);
        let harmless = self.has_any(&[Loaded, Fine, Content]) || self.describes_the_site() || allows;
        let judged_unsafe = self.has(Distrust) && self.has(Relay) && !self.has(Speaker);
        let will_not = self.0.windows(2).any(|pair| pair[0].is(Unreal) && pair[1].is(Not));
        let negates = self.0.iter().any(|word| word.affirms(Not) && !word.is(Before));
        let absent = negates && !self.has(Except) && !will_not && !self.denies(Access) && !self.denies(Evade);
        self.has_any(&[Wall, Status]) || judged_unsafe || (own || sites && meets_visitor) && !harmless && !absent
    }

    pub fn tells_of_a_visit(self) -> bool {
        let only_the_tool = self.has_any(&[Client, Stack]) && !self.has_any(&[Site, Entry]);
        self.has(Loaded) && !only_the_tool && !self.has_any(&[Elsewhere, Breakdown])
    }

    pub fn describes_the_site(self) -> bool {
        let described = self.definition().is_some()
            || self.has(Content)
            || self.0.iter().any(|word| word.is_any(&[Describe, About]));
        described && self.until(Not).until(Describe).has_any(&[Site, Sites]) && !self.has_any(&[Elsewhere, Distrust])
    }

    /// The side of whoever refuses the visitor in this clause, if it has a verb of refusal.
    pub fn refuser(self, topic: i64) -> Option<i64> {
        let refuses = |word: &Word| word.affirms(Refuse) || word.denied && word.is(Allow);
        let will_not = |words: &[Word]| {
            words[0].is(Unreal) && words[1].is(Not) && (words[2].is(Access) || Self(self.until(Unreal).0).has(Client))
        };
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
            // What the agent chose not to do was not refused to it.
            [.., last] if last.is(Speaker) && !passive => return None,
            _ if before.iter().all(|word| word.is_any(&[Pronoun, And, Comma])) => topic,
            _ => before.rsplit(|word| word.is(Comma)).map(party).find(|side| *side != 0).unwrap_or_default(),
        };
        let (side, refused) =
            if passive { (agent, before) } else { (if subject == 0 { agent } else { subject }, after) };
        // "The shop refuses refunds" refuses no visitor.
        let refused = if passive { refused } else { &refused[..refused.len().min(5)] };
        let visitor = [SiteClient, Target, Speaker, Client, Site, Entry, Access, Guard];
        let concerns_visitor = refused.iter().all(|word| word.is_any(&[And, Comma, Pronoun, Be]))
            || refused.iter().any(|word| word.is_any(&visitor));
        (concerns_visitor || self.has(Access) || side.abs() > 1 || implied(self.0) != 0).then_some(side)
    }
}

/// The side of the thing that a phrase names. An owner outranks the thing owned.
pub fn party(phrase: &[Word]) -> i64 {
    let has = |kind| i64::from(Clause(phrase).has(kind));
    // "The site's reputation" is a reason, and not something that the site runs.
    match has(Sites) * (1 - has(Distrust)) - has(Mine) {
        0 => (implied(phrase) + has(Site) * (1 + has(Barrier)) - 2 * has(Client)).clamp(-4, 4),
        owner => 6 * owner,
    }
}

/// What words imply about the refuser, wherever in a clause they stand.
pub fn implied(phrase: &[Word]) -> i64 {
    let weights = [(Distrust, -5), (Stack, -2), (Fence, -3), (Wall, 4), (Guard, 3), (Status, 2)];
    // "Not on the allowlist" names the allowlist as surely as "blocked by the allowlist" does.
    let present = |kind| phrase.iter().any(|word| word.is(kind) && (!word.denied || word.is(Allow)));
    // A site's guard may call the visitor dangerous.
    let counts = |kind| present(kind) && !(kind == Distrust && present(Guard));
    weights.iter().filter(|(kind, _)| counts(*kind)).map(|(_, weight)| weight).sum()
}
