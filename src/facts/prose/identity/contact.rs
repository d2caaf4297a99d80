//! The shapes of email addresses, phone numbers and postal addresses.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::lexicon::in_word;
use crate::facts::prose::text::Text;
use crate::formats::pattern;

static EMAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z0-9._+-]+(?:@| ?[\[(]at[\])] ?)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[+(]?[0-9][0-9 ()./-]{6,22}[0-9]"));
static POSTCODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"〒 ?[0-9]{3}|(?-u:\b)(?:[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z][A-Z0-9]|[0-9]{2,3}[- ][0-9]{2,4}|[0-9]{4,6})(?-u:\b)|[0-9](?:号|號|番|丁目)",
    )
});

/// Addresses whose shape is enough, with no street word or no postcode: those of the United States,
/// Europe, Brazil, Japan, Korea and Russia.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"[a-z], [A-Z]{2} [0-9]{5}(?-u:\b)",
        r"[0-9] [A-Z][A-Za-z ]{2,24} (?:Street|Avenue|Road|Boulevard), [A-Z][a-z]",
        r"[a-z] [0-9]{1,3}[a-z]?(?:, |\n)(?:[0-9]{2}(?:[1-9][0-9]{2}|0[1-9][0-9]|00[1-9])|[0-9]{4}-[0-9]{3}) [A-ZÄÖÜ][a-z]",
        // A British postcode, whose last letter is here never that of "8GB".
        r", [A-Z][a-z]{2,20},? [A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z][AD-Z](?-u:\b)",
        r" [A-Z]{2}, (?:CEP )?[0-9]{5}-[0-9]{3}(?-u:\b)",
        r"[都道府県][^\n。]{1,8}[区市町][^\n。]{1,10}[0-9]-[0-9]",
        r"[시구군] [가-힣0-9]{1,10}[로길] ?[0-9]",
        r"(?:ул\.|улица|проспект) [^\n,]{2,24}, (?:д\. ?)?[0-9]",
    ];
    pattern(&shapes.join("|"))
});

/// Every contact that is written out.
pub fn written(text: &Text) -> impl Iterator<Item = Range<usize>> {
    let source = text.as_str();
    // A pattern is compiled only when the ones before it have found nothing.
    let matches = move |pattern: &'static LazyLock<Regex>| {
        std::iter::once(pattern).flat_map(move |pattern| pattern.find_iter(source)).map(|found| found.range())
    };
    (matches(&EMAIL).filter(move |at| is_real_email(&source[at.clone()])))
        .chain(matches(&NUMBER).filter(|at| is_phone(text, at)))
        .chain(matches(&POSTCODE).filter(|at| is_address(text, at)))
        .chain(matches(&ADDRESS))
}

/// Whether a link writes to someone or calls them.
pub fn is_reached_by(href: &str) -> bool {
    match href.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("mailto") => {
            rest.split('?').next().is_some_and(is_real_email)
        }
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("tel") => digits(rest) >= 6,
        _ => href.contains("/cdn-cgi/l/email-protection"),
    }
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
        // The postcode is no house number.
        let from = if code.end <= street.start { code.end } else { near.start };
        let to = if street.end <= code.start { code.start } else { near.end };
        let leads = comes_to_number(source[from..street.start].trim_end_matches(in_word).split_whitespace().rev());
        let follows = comes_to_number(source[street.end..to].split_whitespace());
        let is_named = source[street.clone()].starts_with(char::is_uppercase)
            || source[..street.start].ends_with(in_word)
            || follows && capitalized(source[near.start..street.start].split_whitespace().next_back())
            || street.start < code.start
                && matches!(&source[street], "rue" | "avenue" | "boulevard" | "via" | "calle" | "ul");
        is_east_asian || (leads || follows) && is_named && by_a_town && !is_year
    })
}

/// Whether `words` come to a number with only the rest of a street's name in the way.
fn comes_to_number<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let in_name = |word: &&str| {
        word.is_empty()
            || word.starts_with(char::is_uppercase)
            || WORDS.street_particle.include(word)
            || word.contains(['\'', '’'])
    };
    let mut words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).take(6);
    words.find(|word| !in_name(word)).is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}
