//! Who a page says that the seller is, and how to reach them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::crawl::{Crawl, Document};
use super::hosts::brand;
use super::markup::Item;
use super::pattern;
use super::text::{Text, excerpt};
use super::words::{WORDS, fold, in_word};

/// How much of the end of a page is taken for its footer.
const FOOTER: usize = 500;

static EMAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z0-9._+-]+(?:@| ?[\[(]at[\])] ?)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[+(]?[0-9][0-9 ()./-]{6,22}[0-9]"));
static POSTCODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"〒 ?[0-9]{3}|(?-u:\b)(?:[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z][A-Z0-9]|[0-9]{2,3}[- ][0-9]{2,4}|[0-9]{4,6})(?-u:\b)|[0-9](?:号|號|番|丁目)",
    )
});

/// Addresses whose shape is enough, with no street word or no postcode: those of the United States,
/// continental Europe, Japan, Korea and Russia.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"[a-z], [A-Z]{2} [0-9]{5}(?-u:\b)",
        r"[0-9] [A-Z][A-Za-z ]{2,24} (?:Street|Avenue|Road|Boulevard), [A-Z][a-z]",
        r"[a-z] [0-9]{1,3}[a-z]?(?:, |\n)(?:[0-9]{2}(?:[1-9][0-9]{2}|0[1-9][0-9]|00[1-9])|[0-9]{4}-[0-9]{3}) [A-ZÄÖÜ][a-z]",
        r"[都道府県][^\n。]{1,8}[区市町][^\n。]{1,10}[0-9]-[0-9]",
        r"[시구군] [가-힣0-9]{1,10}[로길] ?[0-9]",
        r"(?:ул\.|улица|проспект) [^\n,]{2,24}, (?:д\. ?)?[0-9]",
    ];
    pattern(&shapes.join("|"))
});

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

pub struct Reader<'a> {
    pub document: &'a Document,
    pub brands: &'a Brands,
    pub voice: Voice,
}

impl Reader<'_> {
    /// The passage that gives the company's name.
    pub fn company(&self) -> Option<String> {
        let marked = self.organizations().find_map(|item| Some(item.describe(item.get(&["legalName", "name"])?)));
        let text = &self.document.text;
        let suffixed = WORDS.legal_form.find_all(text.as_str()).filter_map(|form| name_before(text, form));
        let anywhere = WORDS.legal_form_anywhere.find_all(text.as_str());
        marked.or_else(|| suffixed.chain(anywhere).find(|name| self.is_the_seller(name)).map(|name| text.quote(&name)))
    }

    /// The passage that gives an email address, a phone number or a postal address.
    pub fn contact(&self) -> Option<String> {
        let text = &self.document.text;
        let page = self.document.page();
        let holders =
            self.document.items().iter().filter(|item| matches!(item.held_as.as_str(), "contactPoint" | "address"));
        let has_organization = self.organizations().next().is_some();
        let mut described = self.organizations().chain(holders.filter(|_| has_organization));
        let marked = described
            .find_map(|item| Some(item.describe(item.get(&["email", "telephone", "streetAddress", "address"])?)));
        let linked = || {
            page?.links.iter().find_map(|link| {
                let reaches = match link.href.split_once(':') {
                    Some((scheme, rest)) if scheme.eq_ignore_ascii_case("mailto") => {
                        is_real_email(rest.split('?').next()?)
                    }
                    Some((scheme, rest)) if scheme.eq_ignore_ascii_case("tel") => digits(rest) >= 6,
                    _ => link.href.contains("/cdn-cgi/l/email-protection"),
                };
                (reaches && !self.is_credited_to_another(&link.at)).then(|| excerpt(&link.href))
            })
        };
        let source = text.as_str();
        let emails = EMAIL.find_iter(source).filter(|email| is_real_email(email.as_str())).map(|email| email.range());
        let phones = NUMBER.find_iter(source).map(|number| number.range()).filter(|at| is_phone(text, at));
        let addresses = POSTCODE.find_iter(source).map(|code| code.range()).filter(|at| is_address(text, at));
        let shaped = std::iter::once(source).flat_map(|source| ADDRESS.find_iter(source)).map(|found| found.range());
        let mut written = emails
            .chain(phones)
            .chain(addresses)
            .chain(shaped)
            .filter(|at| page.is_none_or(|page| !page.is_code(at.start)));
        marked.or_else(linked).or_else(|| written.find(|at| !self.is_credited_to_another(at)).map(|at| text.quote(&at)))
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
        let (line, near) = (text.line(at), text.widen(at, 80, 60));
        // A credit such as "Powered by" reaches forward, and only a licence reaches back.
        let lead_in = line.start.max(near.start)..at.end.min(line.end);
        let follow_on = &text.folded()[at.end..near.end.min(line.end).max(at.end)];
        let is_signature = text.as_str()[line.clone()].starts_with(['—', '–', '"', '“']);
        let is_quoted = self
            .document
            .page()
            .is_some_and(|page| page.quotations.iter().take(200).any(|quotation| quotation.contains(&at.start)));
        is_signature
            || is_quoted
            || follow_on.contains(" font")
            || [&WORDS.third_party, &WORDS.vendors].iter().any(|words| text.has(lead_in.clone(), words))
    }
}

/// The range of a legal form with the capitalized name before it.
fn name_before(text: &Text, form: Range<usize>) -> Option<Range<usize>> {
    let source = text.as_str();
    let from = text.widen(&form, 60, 0).start;
    let before = source[from..form.start].strip_suffix(' ')?.trim_end_matches(',');
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
            || word.contains(char::is_uppercase)
            || *word == "&"
    };
    let line = before.rsplit('\n').next()?;
    let words: Vec<&str> = line.rsplit(' ').take_while(is_name).take(5).collect();
    let (last, legal_form) = (*words.first()?, &source[form.clone()]);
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

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn is_real_email(address: &str) -> bool {
    EMAIL.is_match(address) && !WORDS.sample_email.occur_in(&fold(address))
}

fn is_phone(text: &Text, at: &Range<usize>) -> bool {
    let number = &text.as_str()[at.clone()];
    let groups: Vec<usize> =
        number.split(|c: char| !c.is_ascii_digit()).map(str::len).filter(|length| *length > 0).collect();
    let is_date = matches!(groups[..], [4, 2, 2, ..] | [1 | 2, 1 | 2, 4, ..]) && digits(number) <= 8;
    let is_decimal = number.contains('.') && number.contains(' ') && groups.len() <= 4;
    let is_international = number.starts_with('+') && !number.ends_with("000 000") && !is_decimal;
    let is_national = number.starts_with('0')
        && (10..=11).contains(&digits(number))
        && matches!(groups[..], [2..=4, 3 | 4, 4] | [2, 2, 2, 2, 2]);
    let speaks_for_itself = is_international || is_national || matches!(groups[..], [3, 3, 4] | [1, 3, 3, 4]);
    (7..=15).contains(&digits(number))
        && !is_date
        && (speaks_for_itself || text.has(text.widen(&(at.start..at.start), 24, 0), &WORDS.phone))
}

/// Whether a postcode has a street and a house number beside it.
fn is_address(text: &Text, code: &Range<usize>) -> bool {
    let source = text.as_str();
    let near = text.widen(code, 70, 40);
    let is_east_asian = !source[code.clone()].is_ascii();
    let capitalized = |side: Option<&str>| side.is_some_and(|word| word.starts_with(char::is_uppercase));
    let by_a_town = capitalized(source[code.end..near.end].trim_start_matches(',').split_whitespace().next())
        || capitalized(source[near.start..code.start].split_whitespace().next_back());
    let is_year = source[near.start..code.start].trim_end().ends_with(['©', ')'])
        || source[code.clone()].parse().is_ok_and(|year: u32| (2015..2040).contains(&year));
    WORDS.street.find_all(&text.folded()[near.clone()]).any(|street| {
        let street = near.start + street.start..near.start + street.end;
        let around = text.widen(&street, 28, 28);
        let has_house_number = source[around.clone()]
            .match_indices(|c: char| c.is_ascii_digit())
            .any(|(at, _)| !code.contains(&(around.start + at)));
        let is_named = source[street.clone()].starts_with(char::is_uppercase)
            || source[..street.start].ends_with(in_word)
            || street.start < code.start
                && matches!(&source[street], "rue" | "avenue" | "boulevard" | "via" | "calle" | "ul");
        is_east_asian || has_house_number && is_named && by_a_town && !is_year
    })
}
