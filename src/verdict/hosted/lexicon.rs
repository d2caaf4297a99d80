//! The kinds of word that an account of a refusal is built from.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub enum Kind {
    Mine,
    Client,
    Stack,
    Fence,
    Distrust,
    Site,
    Sites,
    Guard,
    Wall,
    Status,
    SiteClient,
    Target,
    Barrier,
    Gear,
    Refuse,
    Allow,
    Need,
    Hinder,
    Access,
    Evade,
    Relay,
    Loaded,
    Fine,
    Content,
    Describe,
    About,
    Advice,
    Step,
    Deed,
    Wares,
    Stock,
    Find,
    Source,
    Instead,
    Within,
    Shut,
    Before,
    Trifle,
    Entry,
    Elsewhere,
    Breakdown,
    Assess,
    Not,
    Unreal,
    Be,
    By,
    Except,
    Speaker,
    Pronoun,
    Article,
    And,
    Comma,
    Break,
}

/// A word or a fixed compound, with every kind that it can be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    kinds: u64,
    /// It stands in the scope of a negation.
    pub denied: bool,
}

impl Word {
    pub fn is(self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u64 != 0
    }

    pub fn is_any(self, kinds: &[Kind]) -> bool {
        kinds.iter().any(|kind| self.is(*kind))
    }

    /// It is of this kind, and not negated.
    pub fn affirms(self, kind: Kind) -> bool {
        self.is(kind) && !self.denied
    }

    pub fn of(kind: Kind) -> Self {
        Self::default().with(kind)
    }

    pub fn with(self, kind: Kind) -> Self {
        Self { kinds: self.kinds | 1 << kind as u64, ..self }
    }
}

/// The most words in one term.
const LONGEST_TERM: usize = 4;

static TERMS: LazyLock<HashMap<String, Word>> = LazyLock::new(|| {
    let mut terms = HashMap::<String, Word>::new();
    let mut kind = None;
    let lines = include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#'));
    for entry in lines.flat_map(str::split_whitespace) {
        if let Some(heading) = entry.strip_suffix(':') {
            kind = heading.parse().ok();
            continue;
        }
        let kind = kind.expect("every term stands under a known kind");
        for term in spellings(entry) {
            let word = terms.entry(term).or_default();
            *word = word.with(kind);
        }
    }
    terms
});

/// Expands `a/b_c` into `a c` and `b c`, and `stem+` into the stem's regular inflections.
fn spellings(entry: &str) -> Vec<String> {
    let forms = |word: &str| match word.strip_suffix('+') {
        Some(word) => {
            let stem = word.trim_end_matches('e');
            vec![word.to_owned(), format!("{word}s"), format!("{stem}es"), format!("{stem}ed"), format!("{stem}ing")]
        }
        None => vec![word.to_owned()],
    };
    let places = entry.split('_').map(|place| place.split('/').flat_map(forms).collect::<Vec<_>>());
    itertools::Itertools::multi_cartesian_product(places).map(|words| words.join(" ")).collect()
}

/// The words of a sentence, taking the longest known term at each place.
pub fn words(sentence: &str) -> Vec<Word> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let address = r"https?://[^\s,;)]+|[a-z0-9][a-z0-9-]*(?:\.[a-z0-9-]+)*\.[a-z]{2,}|\B/[a-z][a-z0-9/_-]*";
        Regex::new(&format!(r"{address}|'s\b|[a-z0-9]+|[,;:()—–]")).expect("a valid pattern")
    });
    let text = sentence.to_lowercase().replace('’', "'").replace("n't", " not").replace(" - ", " — ");
    let tokens: Vec<_> = TOKEN.find_iter(&text).map(|token| token.as_str()).collect();
    let (mut words, mut rest) = (Vec::<Word>::new(), &tokens[..]);
    while let Some(first) = rest.first() {
        let known = |length: usize| Some((length, *TERMS.get(&rest.get(..length)?.join(" "))?));
        let (length, word) = (1..=LONGEST_TERM).rev().find_map(known).unwrap_or_else(|| (1, unlisted(first)));
        match words.last_mut().filter(|_| *first == "'s") {
            Some(owner) if owner.is(Kind::Site) => *owner = Word::of(Kind::Sites),
            Some(_) => {}
            None => words.push(word),
        }
        rest = &rest[length..];
    }
    words
}

fn unlisted(token: &str) -> Word {
    match token {
        "," => Word::of(Kind::Comma),
        ";" | ":" | "(" | ")" | "—" | "–" => Word::of(Kind::Break),
        path if path.starts_with('/') => Word::of(Kind::Step),
        host if host.contains('.') => Word::of(Kind::Site),
        _ => Word::default(),
    }
}
