//! Who a page says that the seller is, and how to reach them.

mod contact;

use std::ops::Range;

use crate::facts::Passage;
use crate::facts::crawl::{Crawl, Document};
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::lexicon::in_word;
use crate::facts::prose::text::Text;
use crate::formats::excerpt;
use crate::formats::hosts::brand;
use crate::formats::html::Part;
use crate::formats::markup::Item;

/// How much of the end of a page is taken for its footer.
const FOOTER: usize = 500;

/// The names that a site goes by, folded: that of its domain, and those in its homepage's title.
pub struct Brands(Vec<String>);

impl Brands {
    pub fn of(crawl: &Crawl) -> Self {
        let home = crawl.homepage();
        let domains = [crawl.site().url()].into_iter().chain(home.map(Document::url)).filter_map(brand);
        let title = home.and_then(|home| home.page()).map_or("", |page| &page.title);
        let parts = title.split(['|', '–', '—', '·', ':']).flat_map(|part| part.split(" - "));
        let names = parts
            .filter(|part| part.split_whitespace().count() <= 3)
            .filter_map(|part| part.split_whitespace().max_by_key(|word| word.len()));
        Self(domains.chain(names).map(squeeze).filter(|name| name.len() >= 3 && name != "home").collect())
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let text = squeeze(text);
        self.0.iter().any(|name| text.contains(name))
    }
}

fn squeeze(text: &str) -> String {
    fold(text).replace(|c: char| !c.is_alphanumeric(), "")
}

/// How readily a name or contact on a page is taken for the seller's.
#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    /// The page is about the seller, as an imprint is.
    Own,
    /// The page may well name others, as a homepage names customers and a privacy policy names processors.
    Mixed,
}

/// Reads the seller's name and contacts from one document.
#[derive(Clone, Copy)]
pub struct IdentityReader<'a> {
    pub document: &'a Document,
    pub brands: &'a Brands,
    pub voice: Voice,
}

impl IdentityReader<'_> {
    /// The company's name in Organization markup.
    pub fn marked_company(&self) -> Option<String> {
        self.organizations().find_map(|item| Some(item.describe(item.get(&["legalName", "name"])?)))
    }

    /// The passages that give the company's name.
    pub fn companies(self) -> impl Iterator<Item = Passage> {
        let text = &self.document.text;
        let suffixed = WORDS.legal_form.find_all(text.as_str()).filter_map(|form| name_before(text, form, self.brands));
        let anywhere = WORDS.legal_form_anywhere.find_all(text.as_str());
        suffixed.chain(anywhere).filter(move |name| self.is_the_seller(name)).map(|name| text.passage(&name))
    }

    /// A contact in Organization markup, or a link that writes or calls.
    pub fn marked_contact(&self) -> Option<String> {
        let holders =
            self.document.items().iter().filter(|item| matches!(item.held_as.as_str(), "contactPoint" | "address"));
        let has_organization = self.organizations().next().is_some();
        let mut described = self.organizations().chain(holders.filter(|_| has_organization));
        let marked = described
            .find_map(|item| Some(item.describe(item.get(&["email", "telephone", "streetAddress", "address"])?)));
        marked.or_else(|| {
            let mut links = self.document.page()?.links.iter();
            let link =
                links.find(|link| contact::is_reached_by(&link.href) && !self.is_credited_to_another(&link.at))?;
            Some(excerpt(&link.href))
        })
    }

    /// The passages that give an email address, a phone number or a postal address.
    pub fn contacts(self) -> impl Iterator<Item = Passage> {
        let text = &self.document.text;
        let is_the_sellers =
            move |at: &Range<usize>| !self.document.is_code(at.start) && !self.is_credited_to_another(at);
        contact::written(text).filter(is_the_sellers).map(|at| text.passage(&at))
    }

    fn organizations(&self) -> impl Iterator<Item = &Item> {
        self.document.items().iter().filter(|item| {
            let kinds = [
                "Organization",
                "Corporation",
                "Business",
                "Store",
                "Restaurant",
                "Hotel",
                "Agency",
                "ProfessionalService",
            ];
            let is_organization = item.types.iter().any(|name| kinds.iter().any(|kind| name.ends_with(kind)));
            let is_the_subject = matches!(
                item.held_as.as_str(),
                "" | "@graph" | "publisher" | "provider" | "seller" | "mainEntity" | "copyrightHolder" | "about"
            );
            is_organization && (is_the_subject || item.get(&["name"]).is_some_and(|name| self.brands.occur_in(name)))
        })
    }

    fn is_the_seller(&self, name: &Range<usize>) -> bool {
        let text = &self.document.text;
        let vouched = || {
            // Two capitals are as often a model or a state, as in "iPhone SE" and "Adelaide, SA".
            let written = &text.as_str()[name.clone()];
            let is_doubtful = written.rsplit(' ').next().is_some_and(|form| form.len() == 2);
            let ends_the_page = text.line(name).end + 1 >= text.as_str().len()
                && text.line(name).start == name.start
                && !written.contains(',');
            let in_footer = if is_doubtful { ends_the_page } else { name.end + FOOTER >= text.as_str().len() };
            self.voice == Voice::Own || in_footer || text.has(text.sentence(name), &WORDS.owner)
        };
        self.brands.occur_in(&text.as_str()[name.clone()]) || vouched() && !self.is_credited_to_another(name)
    }

    /// Whether a passage is about a supplier, a customer or a font's maker.
    fn is_credited_to_another(&self, at: &Range<usize>) -> bool {
        let text = &self.document.text;
        if self.brands.occur_in(&text.as_str()[at.clone()]) {
            return false;
        }
        let line = text.line(at);
        let near = text.widen(at, 80, 60);
        // A credit such as "Powered by" reaches forward, and only a licence reaches back.
        let lead_in = line.start.max(near.start)..at.end.min(line.end);
        let follow_on = &text.folded()[at.end..near.end.min(line.end).max(at.end)];
        let is_signature = text.as_str()[line.clone()].starts_with(['—', '–', '"', '“']);
        let is_quoted = self.document.page().is_some_and(|page| {
            page.parts.covers(Part::Praise, at.start)
                || page.quotations.iter().any(|quotation| quotation.at.contains(&at.start))
        });
        is_signature
            || is_quoted
            || follow_on.contains(" font")
            || [&WORDS.third_party, &WORDS.vendors].iter().any(|words| text.has(lead_in.clone(), words))
    }
}

/// The range of a legal form with the name before it.
fn name_before(text: &Text, form: Range<usize>, brands: &Brands) -> Option<Range<usize>> {
    let source = text.as_str();
    let from = text.widen(&form, 60, 0).start;
    let before = source[from..form.start].strip_suffix([' ', ','])?.trim_end_matches(',');
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
            || word.contains(char::is_uppercase)
            || *word == "&"
    };
    let line = before.rsplit('\n').next()?;
    let mut words: Vec<&str> = line.rsplit(' ').take_while(is_name).take(5).collect();
    if words.is_empty() {
        // A name with no capital is known by being the site's, or by its place in a copyright line.
        let (lead, word) = line.rsplit_once(' ').unwrap_or(("", line));
        let holds_copyright = lead.trim_end_matches(|c: char| !c.is_alphabetic() && c != '©').ends_with('©')
            && word.contains(char::is_alphabetic);
        words.extend((holds_copyright || brands.occur_in(word)).then_some(word));
    }
    let last = *words.first()?;
    let legal_form = &source[form.clone()];
    let next =
        source[form.end..].strip_prefix(' ').unwrap_or_default().split(|c| !in_word(c)).next().unwrap_or_default();
    // "Summer Limited Edition" and "SOLD AS IS" are not companies.
    let is_also_a_word = legal_form.len() == 2 && legal_form.chars().all(char::is_uppercase)
        || matches!(legal_form, "Limited" | "SAS" | "SpA");
    let runs_on = is_also_a_word
        && (next.starts_with(char::is_uppercase) && !matches!(next, "All" | "Alle" | "Alla" | "Org")
            || matches!(next, "time" | "edition" | "to"));
    let ends_sentence = last.ends_with(['.', ':', '!', '?']) && last.len() > 4;
    let length = words.iter().map(|word| word.len() + 1).sum::<usize>() - 1;
    (!runs_on && !ends_sentence && !WORDS.not_a_name.include(&fold(last)))
        .then_some(from + before.len() - length..form.end)
}
