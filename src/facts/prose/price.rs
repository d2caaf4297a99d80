//! Prices in prose: an amount beside a currency, where the sentence is not about other money.

use std::ops::Range;

use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::lexicon::in_word;
use crate::facts::prose::text::Text;

/// Longer than any price, so that a run of digits is not walked again for each currency sign.
const LONGEST_AMOUNT: usize = 48;

/// Where the first price in some text is.
pub fn find_price(text: &str) -> Option<Range<usize>> {
    prices(&Text::new(text.to_owned())).min_by_key(|price| (price.start, usize::MAX - price.end))
}

/// Every price, grouped by the kind of currency mark.
pub fn prices(text: &Text) -> impl Iterator<Item = Range<usize>> + '_ {
    let source = text.as_str();
    let either_side = move |mark: Range<usize>| amount_after(source, &mark).or_else(|| amount_before(source, &mark));
    let doubtful = WORDS.currency_doubtful.find_all(source).filter_map(either_side);
    let terse = WORDS.currency_terse.find_all(source).filter_map(move |mark| amount_before(source, &mark));
    (WORDS.currency.find_all(source).filter_map(either_side))
        .chain(WORDS.currency_after.find_all(source).filter_map(move |mark| amount_before(source, &mark)))
        .chain(
            doubtful.filter(move |at| {
                source[at.clone()].matches(is_digit).count() >= 3 && !is_version(&source[at.clone()])
            }),
        )
        .chain(terse.filter(move |at| is_terse_price(text, at)))
        .filter(move |at| is_price(text, at))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || ('０'..='９').contains(&c)
}

fn in_amount(c: char) -> bool {
    is_digit(c) || matches!(c, '.' | ',' | '\'' | '’' | '，')
}

fn is_version(text: &str) -> bool {
    text.matches('.').count() > 1 || text.starts_with('R') && !text.contains([' ', '.', ','])
}

/// Whether a unit follows an amount, as in "$5/month" and "50p per tile".
pub fn is_rate(text: &Text, at: &Range<usize>) -> bool {
    let after = text.folded()[at.end..text.widen(at, 0, 24).end].trim_start();
    WORDS.per_unit.begin(after)
        || after.strip_prefix('/').is_some_and(|unit| unit.trim_start().starts_with(char::is_alphabetic))
}

/// Whether "50p" or "249:-" is money, and not a frame rate, a resolution or a numbered step.
fn is_terse_price(text: &Text, at: &Range<usize>) -> bool {
    let written = &text.as_str()[at.clone()];
    let in_rate = is_rate(text, at);
    match written.strip_suffix('p') {
        Some(pence) => in_rate && pence.parse::<f64>().is_ok_and(|pence| pence < 100.0),
        None => in_rate || text.line(at) == *at && written.len() > "9:-".len(),
    }
}

/// What may part a mark from its amount: a space, or a line break if the mark has a block to itself or to its unit.
fn is_gap(source: &str, mark: &Range<usize>) -> impl Fn(char) -> bool {
    let edge = |c: Option<char>| c.is_none_or(|c| c == '\n');
    let alone =
        edge(source[..mark.start].chars().next_back()) && edge(source[mark.end..].chars().next().filter(|c| *c != '/'));
    move |c| c.is_whitespace() && (c != '\n' || alone)
}

fn amount_after(source: &str, mark: &Range<usize>) -> Option<Range<usize>> {
    let rest = &source[mark.end..source.floor_char_boundary(mark.end + LONGEST_AMOUNT)];
    let amount = rest.strip_prefix(is_gap(source, mark)).unwrap_or(rest);
    let run = amount.split(|c| !in_amount(c)).next()?.trim_end_matches(|c| !is_digit(c));
    let end = mark.end + rest.len() - amount.len() + run.len();
    (run.strip_prefix('.').unwrap_or(run).starts_with(is_digit)).then_some(mark.start..end)
}

fn amount_before(source: &str, mark: &Range<usize>) -> Option<Range<usize>> {
    let from = source.ceil_char_boundary(mark.start.saturating_sub(LONGEST_AMOUNT));
    let head = &source[from..mark.start];
    let head = head.strip_suffix(is_gap(source, mark)).unwrap_or(head);
    // "29,– €" is a whole amount.
    let head = head
        .trim_end_matches(['-', '–'])
        .strip_suffix([',', '.', ':'])
        .filter(|_| head.ends_with(['-', '–']))
        .unwrap_or(head);
    let mut lead = head.trim_end_matches(in_amount);
    // Thousands may be parted by spaces.
    while let Some(earlier) = lead.strip_suffix(char::is_whitespace).filter(|earlier| earlier.ends_with(is_digit))
        && head[lead.len()..].chars().take_while(|c| is_digit(*c)).count() == 3
    {
        lead = earlier.trim_end_matches(in_amount);
    }
    let amount = head[lead.len()..].trim_start_matches(|c| !is_digit(c));
    let in_a_name = lead.ends_with(|c: char| c.is_ascii_alphabetic()) && amount.len() == head.len() - lead.len();
    (amount.ends_with(is_digit) && !in_a_name).then_some(from + head.len() - amount.len()..mark.end)
}

fn is_price(text: &Text, at: &Range<usize>) -> bool {
    let source = text.as_str();
    let sentence = text.sentence(at);
    if is_magnified(&source[at.end..]) {
        return false;
    }
    let near = text.widen(at, 36, 24);
    let before = &text.folded()[near.start.max(sentence.start)..at.start];
    let after = text.folded()[at.end..near.end.min(sentence.end)].trim_start();
    let rate = after.starts_with('/') || WORDS.per_unit.begin(after);
    let lead_in =
        before.rsplit([';', '|', '%', '·']).next().and_then(|part| part.rsplit(", ").next()).unwrap_or(before);
    let follow_on = after.split([',', ';', '|', '(', '·']).next().unwrap_or(after);
    let is_large = !rate && is_large(&source[at.clone()]);
    let is_threshold = (after.starts_with('+') || WORDS.threshold.end(lead_in.trim_end()))
        && [&WORDS.free, &WORDS.shipping].iter().all(|words| words.occur_in(lead_in));
    let other_money =
        is_threshold || follows_other_money(lead_in, is_large) || !rate && precedes_other_money(follow_on, is_large);
    // A lone zero is an empty cart far more often than a free plan.
    let zero = !source[at.clone()].contains(|c| is_digit(c) && c != '0');
    let is_free_plan = || (rate || text.has(text.widen(at, 24, 24), &WORDS.free)) && !WORDS.cart.occur_in(lead_in);
    !other_money && (!zero || is_free_plan())
}

/// Whether an amount is a thousand or more.
fn is_large(amount: &str) -> bool {
    let groups = amount.split(|c| !is_digit(c)).map(|group| group.chars().count()).filter(|digits| *digits > 0);
    matches!(groups.collect::<Vec<_>>()[..], [(4..), ..] | [_, 3, ..])
        && !amount.trim_start_matches(|c| !is_digit(c)).starts_with('0')
}

fn follows_other_money(lead_in: &str, is_large: bool) -> bool {
    let leads_to_it = |word: Range<usize>| {
        let between = lead_in[word.end..].trim_end_matches(|c| !in_word(c));
        between.is_empty() || WORDS.leading_to.end(between)
    };
    WORDS.not_price_before.occur_in(lead_in)
        || WORDS.granting.end(lead_in.trim_end())
        || WORDS.not_price_verb.find_all(lead_in).any(|verb| lead_in[verb.end..].split_whitespace().count() <= 2)
        || WORDS.sum_before.find_all(lead_in).any(|word| is_large || leads_to_it(word))
}

fn precedes_other_money(follow_on: &str, is_large: bool) -> bool {
    let is_close = |word: &Range<usize>| follow_on[..word.start].split_whitespace().count() <= 1;
    let ends_the_phrase = |word: Range<usize>| {
        let rest = follow_on[word.end..].trim_start_matches(' ');
        !rest.starts_with(in_word) || WORDS.ends_phrase.begin(rest)
    };
    WORDS.not_price_after.find_all(follow_on).any(|word| is_close(&word))
        || WORDS.sum_after.find_all(follow_on).filter(is_close).any(|word| is_large || ends_the_phrase(word))
}

/// Whether what follows an amount makes it thousands or millions, other than in a rate such as "$2k/month".
fn is_magnified(rest: &str) -> bool {
    let word = rest.strip_prefix(' ').unwrap_or(rest);
    // "$19 T-shirt" and "$29 B2B" begin a name.
    let is_name = word != rest && word.chars().nth(1).is_some_and(|c| c == '-' || c.is_ascii_digit());
    WORDS.magnitude.begin(word) && !is_name && !word.starts_with("k/")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn common_notations_are_prices() {
        for (text, price) in [
            ("From $29/month.", "$29"),
            ("Jahresabo: 1\u{a0}298,00\u{a0}€", "1\u{a0}298,00\u{a0}€"),
            ("nur 29,– €", "29,– €"),
            ("CHF 1'250.00", "CHF 1'250.00"),
            ("月額1,980円（税込）", "1,980円"),
            ("월 9,900원", "9,900원"),
            ("R$ 49,90 por mês", "R$ 49,90"),
            ("0.002 USDC a call", "0.002 USDC"),
            ("199 kr/mån", "199 kr"),
            ("49 zł", "49 zł"),
            ("Rs. 499", "Rs. 499"),
            ("29EUR", "29EUR"),
            ("Add to cart for $14", "$14"),
            ("Picnic basket £32", "£32"),
            ("Save with a yearly plan at $90", "$90"),
            ("A $15 T-shirt", "$15"),
            ("Fleet plan $3k/year", "$3"),
            ("$\n29", "$\n29"),
            ("Save 20%, now $8", "$8"),
            ("$3 per 1M tokens", "$3"),
            ("Hobby $0 / month", "$0"),
            ("50p per tile", "50p"),
            ("Calls cost 4.5p/min", "4.5p"),
            ("Mugg\n249:-", "249:-"),
            ("Grant writing course: $199", "$199"),
            ("Revenue dashboard $1,490/year", "$1,490"),
            ("Raised garden bed £89", "£89"),
            ("49\n€/month", "49\n€"),
            ("Teapot with free shipping $32", "$32"),
            ("£20 round trip", "£20"),
            ("$4 seed packet", "$4"),
            ("We raised $12M. Tiles cost £2.", "£2"),
        ] {
            assert_eq!(find_price(text).map(|at| &text[at]), Some(price));
        }
    }

    #[test]
    fn other_money_and_other_numbers_are_not() {
        for text in [
            "Billed per seat, per month",
            "We raised $12,000,000 last year",
            "A $4.5 billion market",
            "€3 Mio. Umsatz",
            "our $500,000 seed round",
            "Free shipping on orders over $50",
            "Get $10 off",
            "Cart: $0.00",
            "Basket £0.00 free returns",
            "Save up to $40",
            "We secured $900,000 from investors",
            "Finanzierungsrunde über 700.000 €",
            "SAS au capital de 10 000 €",
            "Runs on PHP 8.3",
            "Prices in EUR\n3 plans",
            "Euro 2024",
            "1080p per camera, at 60p/50p",
            "Step 1:- unpack",
            "Revenue last year: $400,000",
            "A grant of up to $500",
            "We donated $50",
            "Free delivery above £40",
            "FREE SHIPPING $50+",
            "Livraison gratuite dès 60 €",
            "Give $10, get $10",
            "Start with $100 credit",
            "Salary: $120,000 - $150,000",
            "Apply for a $500 grant for potters",
            "It saved our team $300",
            "x402 USDC",
            "資本金 1,000万円",
        ] {
            assert_eq!(find_price(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_price_always_has_a_digit(text in "([$€円0-9.,– \n]|USD|\\PC){0,60}") {
            prop_assert!(find_price(&text).is_none_or(|at| text[at].contains(is_digit)));
        }
    }
}
