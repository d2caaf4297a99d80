//! A free allowance in a site's own docs, and the call that would use it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::crawl::{Crawl, Document};
use super::markup::{Item, flatten};
use super::operation::{Cost, Operation, is_opt_in, object_in};
use super::pattern;
use super::signposts::Role;
use super::text::{Text, excerpt};
use super::words::{WORDS, fold};
use crate::record::{Method, Request};

/// How many mentions of something free are read in one document.
const MOST_MENTIONS: usize = 40;
/// A site's docs can never make us send a header whose name begins with one of these.
const FORBIDDEN_HEADERS: [&str; 22] = [
    "authorization",
    "proxy-",
    "cookie",
    "host",
    "x-payment",
    "payment",
    "sign-in-with-x",
    "content-",
    "transfer-encoding",
    "connection",
    "upgrade",
    "expect",
    "keep-alive",
    "trailer",
    "forwarded",
    "x-forwarded",
    "x-real-ip",
    "x-http-method",
    "x-method-override",
    "x-original-url",
    "x-api-key",
    "user-agent",
];

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"([A-Za-z][A-Za-z0-9_-]*)(?:: ?|[`"']? (?:request )?(?:header )?(?:set to|with (?:the )?value|to) [`"']?)((?:Bearer )?[A-Za-z0-9][A-Za-z0-9_.=-]*)"#,
    )
});
static QUERY: LazyLock<Regex> = LazyLock::new(|| pattern(r"[?&` ]([A-Za-z][A-Za-z0-9_-]*)=([A-Za-z0-9_-]+)"));
static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([A-Za-z][A-Za-z0-9_-]*)" ?: ?("[A-Za-z0-9_ -]+"|true)"#));

/// An allowance that an agent could use without a person.
pub struct Allowance<'a> {
    /// The document that advertises it, and in what words.
    pub source: &'a Document,
    pub quote: String,
    /// The call that uses it, or why that cannot be worked out.
    pub call: Result<Call, &'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub request: Request,
    /// The docs name neither an opt-in nor the operation, so a priced answer may be our own mistake.
    pub is_guess: bool,
}

/// A passage that advertises an allowance.
struct Advert<'a> {
    document: &'a Document,
    claim: Range<usize>,
    /// The claim's paragraph, and what follows it closely.
    passage: Range<usize>,
}

#[derive(Debug, PartialEq)]
enum OptIn {
    Header(String, String),
    Query(String, String),
    Field(String, Value),
}

impl<'a> Allowance<'a> {
    pub fn find(crawl: &'a Crawl) -> Option<Self> {
        let operations = crawl.operations();
        let sells_by_call = operations.iter().any(|call| call.cost <= Cost::Implied);
        let for_agents: Vec<_> = crawl.own(&[Role::Guide, Role::OpenApi]).map(|document| document.index).collect();
        let adverts: Vec<_> = (crawl.guides())
            .flat_map(|document| adverts(document, sells_by_call && for_agents.contains(&document.index)))
            .collect();
        let meter = crawl.guides().find_map(|document| Some((document, free_meter(document.json()?)?)));
        let best = adverts.iter().find(|advert| advert.opt_in().is_some()).or(adverts.first());
        let (source, quote) = match (best, &meter) {
            (Some(advert), _) => (advert.document, advert.document.text.quote(&advert.claim)),
            (None, Some((document, (_, quote)))) if sells_by_call => (*document, quote.clone()),
            _ => return None,
        };
        let meter = meter.map(|(_, (item, _))| item).unwrap_or_default();
        Some(Self { source, quote, call: work_out(crawl, &operations, &adverts, &meter) })
    }
}

/// `is_for_agents` says that the document addresses agents, on a site that sells by the call.
fn adverts(document: &Document, is_for_agents: bool) -> impl Iterator<Item = Advert<'_>> {
    let text = &document.text;
    let counted = text.claims(&WORDS.free).filter(|at| is_counted(text, at));
    let claims = text.claims(&WORDS.allowance).take(MOST_MENTIONS).chain(counted.take(MOST_MENTIONS));
    claims.filter_map(move |claim| {
        let (sentence, line) = (text.sentence(&claim), text.line(&claim));
        let reach = text.widen(&line, 0, 500).end;
        let end = text.as_str()[line.end..reach].find("\n#").map_or(reach, |heading| line.end + heading);
        let advert = Advert { document, passage: line.start..end, claim };
        let needs_no_one = text.has(line.clone(), &WORDS.no_human);
        let is_gated =
            |range: &Range<usize>| text.claims_in(range.clone(), &WORDS.human_gate).any(|gate| !is_waived(text, &gate));
        let is_callable = advert.opt_in().is_some()
            || advert.mentions().any(|call| line.contains(&call.at.start) || call.at.contains(&line.start));
        let addresses_agents = is_for_agents || text.has(sentence.clone(), &WORDS.agents);
        let gated = is_gated(&sentence) || is_gated(&line) && !needs_no_one;
        let about_calls = needs_no_one && (document.payment_claim.is_some() || text.has(line, &WORDS.developer_terms));
        (!gated && !text.has(sentence, &WORDS.not_allowance) && (is_callable || about_calls || addresses_agents))
            .then_some(advert)
    })
}

/// Whether a mention of a signup or key says that none is needed.
fn is_waived(text: &Text, gate: &Range<usize>) -> bool {
    text.has(text.widen(&(gate.start..gate.start), 24, 0), &WORDS.negation)
}

/// Whether "free" has a number with it, as in "your first 3 tiles are free".
fn is_counted(text: &Text, free: &Range<usize>) -> bool {
    let sentence = text.sentence(free);
    let before = text.folded()[sentence.start..free.start].split_whitespace().rev().take(7);
    let mut near = before.chain(text.folded()[free.end..sentence.end].split_whitespace().skip(1).take(4));
    near.any(|word| {
        WORDS.count.include(word) || word != "402" && word.replace(',', "").parse::<u32>().is_ok_and(|count| count > 0)
    })
}

/// The entry of a manifest that has free units, and the words that say so.
fn free_meter(manifest: &Value) -> Option<(Item, String)> {
    let mut items = Vec::new();
    flatten(manifest, "", &mut items);
    items.into_iter().find_map(|item| {
        let holds_count = WORDS.allowance_keys.include(&fold(&item.held_as));
        let (name, count) = item.properties.iter().find(|(name, count)| {
            count.parse::<f64>().is_ok_and(|count| count > 0.0)
                && (holds_count || WORDS.allowance_keys.include(&fold(name)))
        })?;
        let quote = excerpt(&format!("{name}: {count}"));
        Some((item, quote))
    })
}

impl Advert<'_> {
    fn mentions(&self) -> impl Iterator<Item = &Operation> {
        let overlaps = |call: &&Operation| call.at.start < self.passage.end && self.passage.start < call.at.end;
        self.document.operations.iter().filter(overlaps).filter(|call| call.cost != Cost::Account)
    }

    fn opt_in(&self) -> Option<OptIn> {
        let passage = &self.document.text.as_str()[self.passage.clone()];
        let says = |at: Range<usize>, word: &str| {
            fold(
                &passage[passage.floor_char_boundary(at.start.saturating_sub(30))
                    ..passage.floor_char_boundary(at.end + 24)],
            )
            .contains(word)
        };
        let headers = HEADER.captures_iter(passage).filter_map(|found| {
            let (at, name, value) = (found.get_match().range(), &found[1], found[2].trim_end_matches('.'));
            let is_set_off = passage[..at.start].ends_with(['`', '"', '\'']) || name.contains('-');
            let is_header = is_set_off && (says(at.clone(), "header") || says(at, "  h "))
                || name.contains('-') && is_opt_in(name, value);
            let is_routine = ["content-type", "accept"].contains(&name.to_ascii_lowercase().as_str());
            (is_header && !is_routine)
                .then(|| (is_opt_in(name, value), OptIn::Header(name.to_ascii_lowercase(), value.to_owned())))
        });
        let queries = QUERY.captures_iter(passage).filter_map(|found| {
            let plain = is_opt_in(&found[1], &found[2]);
            (plain || says(found.get_match().range(), "query"))
                .then(|| (plain, OptIn::Query(found[1].to_owned(), found[2].to_owned())))
        });
        let fields = FIELD.captures_iter(passage).filter_map(|found| {
            let value =
                serde_json::from_str(&found[2]).ok().filter(|_| is_opt_in(&found[1], found[2].trim_matches('"')))?;
            Some((true, OptIn::Field(found[1].to_owned(), value)))
        });
        headers.chain(queries).chain(fields).min_by_key(|(plain, _)| !plain).map(|(_, opt_in)| opt_in)
    }
}

fn work_out(crawl: &Crawl, operations: &[Operation], adverts: &[Advert], meter: &Item) -> Result<Call, &'static str> {
    let opt_in = adverts.iter().find_map(Advert::opt_in);
    let mentions: Vec<_> = adverts
        .iter()
        .flat_map(Advert::mentions)
        .filter(|call| call.method.is_some() || super::operation::opts_in(&call.url))
        .collect();
    let usable = |call: &&&Operation| operations.iter().any(|known| known.path == call.path) && crawl.is_own(&call.url);
    let named = mentions.iter().filter(usable).min_by_key(|call| !super::operation::opts_in(&call.url)).copied();
    if named.is_none() && mentions.iter().any(|call| !crawl.is_own(&call.url)) {
        return Err("the documented call is on another site");
    }
    let slugs: Vec<String> =
        meter.properties.iter().map(|(_, value)| fold(value)).filter(|slug| slug.len() > 2).collect();
    let claims: Vec<_> = adverts
        .iter()
        .map(|advert| &advert.document.text.folded()[advert.document.text.sentence(&advert.claim)])
        .collect();
    let is_advertised =
        |word: &str| claims.iter().any(|claim| claim.split(|c: char| !c.is_alphanumeric()).any(|own| own == word));
    let described = match named {
        // The fullest account of the named call: an API description has the body, and a gateway the host.
        Some(named) => (operations.iter())
            .filter(|call| {
                call.path.rsplit('/').next() == named.path.rsplit('/').next()
                    && named.method.is_none_or(|method| call.method == Some(method))
            })
            .min_by_key(|call| (call.example.is_none(), call.path != named.path))
            .or(Some(named)),
        None => operations
            .iter()
            .filter(|call| {
                call.cost <= Cost::Implied || call.cost == Cost::Free && super::operation::opts_in(&call.url)
            })
            .min_by_key(|call| {
                let path = fold(&call.path);
                (
                    call.cost != Cost::Free,
                    !slugs.iter().any(|slug| path.contains(slug)),
                    !path.split('/').any(|part| part.len() > 2 && is_advertised(part)),
                )
            }),
    };
    let described = described.ok_or("the docs do not say which operation it covers")?;
    let mut target = match named {
        Some(named) if named.path != described.path || named.url.query().is_some() => named.clone(),
        _ => described.clone(),
    };
    let written = adverts.iter().find_map(|advert| object_in(&advert.document.text.as_str()[advert.passage.clone()]));
    let mut body = described.example.clone().filter(Value::is_object).unwrap_or_else(|| json!({}));
    let fields = body.as_object_mut().ok_or("the documented body is not an object")?;
    fields.extend(
        named
            .and_then(|named| named.example.clone())
            .or(written.filter(|_| described.example.is_none()))
            .and_then(|given| given.as_object().cloned())
            .unwrap_or_default(),
    );
    for (name, values) in &described.choices {
        let by_meter = values.iter().find(|value| slugs.contains(&fold(value)));
        if let Some(free) = by_meter.or_else(|| values.iter().find(|value| is_advertised(&fold(value)))) {
            fields.insert(name.clone(), json!(free));
        }
    }
    match &opt_in {
        Some(OptIn::Field(name, value)) => drop(fields.insert(name.clone(), value.clone())),
        Some(OptIn::Query(name, value)) if !target.url.query_pairs().any(|(own, _)| own == *name) => {
            target.url.query_pairs_mut().append_pair(name, value);
        }
        _ => {}
    }
    let mut request = target.request(target.method.or(described.method).unwrap_or(Method::Get), &body.to_string());
    if let Some(OptIn::Header(name, value)) = &opt_in {
        if FORBIDDEN_HEADERS.iter().any(|forbidden| name.replace('_', "-").starts_with(forbidden)) {
            return Err("its opt-in is a header that is never sent on a site's word");
        }
        request = request.header(name, value);
    }
    Ok(Call { request, is_guess: opt_in.is_none() && named.is_none() })
}
