//! A free allowance in a site's own docs, and the call that would use it.

mod coverage;
mod opt_in;

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use serde_json::{Map, Value, json};

use self::coverage::is_count;
use self::opt_in::{OptIn, Place};
use crate::facts::crawl::{Crawl, Document};
use crate::facts::links::LinkRole;
use crate::facts::operation::{Charge, Operation, is_opt_in, opts_in};
use crate::facts::prose::calls::object_in;
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::text::Text;
use crate::formats::excerpt;
use crate::formats::markup::{Item, flatten};
use crate::record::{Method, Request};

/// How many mentions of something free are read in one document.
const MOST_MENTIONS: usize = 40;
/// How many paid operations are weighed as the one that an allowance covers.
const MOST_CANDIDATES: usize = 200;
const NO_OPERATION: &str = "the docs do not say which operation it covers";
/// A site's docs can never make us send a header whose name begins with one of these.
const FORBIDDEN_HEADERS: [&str; 21] = [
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
    "user-agent",
];

/// An allowance that an agent could use without a person.
pub struct Allowance<'a> {
    /// The document that advertises it, and in what words.
    pub source: &'a Document,
    pub quote: String,
    /// The call that uses it, or why that cannot be worked out.
    pub call: Result<Call, &'static str>,
    /// Whether an ordinary call draws on it, so that a probe could use it up.
    pub needs_no_opt_in: bool,
}

/// The call that uses an allowance.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The documented request, with its opt-in.
    pub request: Request,
    /// The same with an empty body, when the docs do not say that the allowance covers this operation. It is
    /// sent first, and `request` follows only if the site answers that the price is zero.
    pub inquiry: Option<Request>,
    /// The docs leave the opt-in or the operation open, so a priced answer may be our own mistake.
    pub is_guess: bool,
}

/// A passage that advertises an allowance.
struct Advert<'a> {
    document: &'a Document,
    claim: Range<usize>,
    /// The claim's paragraph, and what follows it closely.
    passage: Range<usize>,
}

impl<'a> Allowance<'a> {
    pub fn find(crawl: &'a Crawl) -> Option<Self> {
        let operations = crawl.operations();
        let sells_by_call = operations.iter().any(|call| call.cost <= Charge::Implied);
        let for_agents: Vec<_> =
            crawl.own(&[LinkRole::Guide, LinkRole::OpenApi]).map(|document| document.index).collect();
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
        let values = meter.iter().flat_map(|(_, (item, _))| &item.properties).map(|(_, value)| fold(value));
        let listed = crawl.guides().find_map(|document| OptIn::in_manifest(document.json()?));
        let opt_in = adverts.iter().find_map(Advert::opt_in).or(listed);
        let terms = Terms {
            adverts: &adverts,
            opt_in,
            slugs: values.filter(|slug| slug.len() > 2).take(MOST_MENTIONS).collect(),
        };
        let call = terms.call(crawl, &operations);
        let needs_no_opt_in = terms.opt_in.is_none() && !call.as_ref().is_ok_and(|call| opts_in(&call.request.url));
        Some(Self { source, quote, call, needs_no_opt_in })
    }
}

/// `is_for_agents` says that the document addresses agents, on a site that sells by the call.
fn adverts(document: &Document, is_for_agents: bool) -> impl Iterator<Item = Advert<'_>> {
    let text = &document.text;
    let counted = text.claims(&WORDS.free).filter(|at| is_counted(text, at));
    let claims = text.claims(&WORDS.allowance).take(MOST_MENTIONS).chain(counted.take(MOST_MENTIONS));
    // A word inside an opt-in, as in `x-mode: free`, says nothing by itself.
    let in_prose = |at: &Range<usize>| {
        let before = &text.as_str()[..at.start];
        !before.ends_with(['-', '=', '"', '`', '/']) && !before.ends_with(": ")
    };
    let hints = text.claims(&WORDS.free).chain(text.claims(&WORDS.allowance_hint)).filter(in_prose).take(MOST_MENTIONS);
    claims.map(|claim| (claim, false)).chain(hints.map(|hint| (hint, true))).filter_map(move |(claim, is_hint)| {
        let sentence = text.sentence(&claim);
        let line = text.line(&claim);
        let reach = text.widen(&line, 0, 500).end;
        let end = text.as_str()[line.end..reach].find("\n#").map_or(reach, |heading| line.end + heading);
        let advert = Advert { document, passage: line.start..end, claim };
        // A heading says little by itself.
        let scope = if line.len() < 60 && sentence.end >= line.end { advert.passage.clone() } else { line.clone() };
        let needs_no_one = text.has(scope.clone(), &WORDS.no_human);
        let has_opt_in = advert.opt_in().is_some();
        let is_gated =
            |range: &Range<usize>| text.claims_in(range.clone(), &WORDS.human_gate).any(|gate| !is_waived(text, &gate));
        let is_unclear = is_hint || text.has(sentence.clone(), &WORDS.not_allowance);
        if is_unclear && !advert.opt_in().is_some_and(|opt_in| opt_in.is_plain())
            || is_gated(&sentence) && !needs_no_one
            || is_gated(&scope) && !needs_no_one && !has_opt_in
        {
            return None;
        }
        let is_callable = has_opt_in || advert.mentions().any(|call| advert.is_beside(call));
        let about_calls = needs_no_one && (document.payment_claim.is_some() || text.has(scope, &WORDS.developer_terms));
        (is_callable || about_calls || is_for_agents || text.has(sentence, &WORDS.agents)).then_some(advert)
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
    // "Ad-free" is not about cost.
    !text.as_str()[..free.start].ends_with('-') && near.any(is_count)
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
        // A file, such as the manifest that counts the free units, is not what is for sale.
        let is_file = |call: &Operation| {
            call.cost != Charge::Paid && call.url.path().contains('.') || call.url.path().ends_with("manifest.json")
        };
        let is_call = move |call: &&Operation| {
            call.cost != Charge::Account && !is_file(call) && (call.method.is_some() || opts_in(&call.url))
        };
        self.document.operations.iter().filter(overlaps).filter(is_call)
    }

    /// Whether a call is named in the claim's own paragraph.
    fn is_beside(&self, call: &Operation) -> bool {
        let line = self.document.text.line(&self.claim);
        line.start < call.at.end && call.at.start < line.end
    }

    fn opt_in(&self) -> Option<OptIn> {
        OptIn::in_prose(&self.document.text.as_str()[self.passage.clone()])
    }
}

/// What the adverts and the manifest say of the allowance, taken together.
struct Terms<'a> {
    adverts: &'a [Advert<'a>],
    opt_in: Option<OptIn>,
    /// The folded values of the manifest's free entry, among which are its service and meter.
    slugs: Vec<String>,
}

impl Terms<'_> {
    fn call(&self, crawl: &Crawl, operations: &[Operation]) -> Result<Call, &'static str> {
        let named = self.named(crawl, operations)?;
        let described = self.described(crawl, named, operations).ok_or(NO_OPERATION)?;
        let target = named.filter(|named| named.path != described.path || named.url.query().is_some());
        let target = target.unwrap_or(described);
        let method = target.method.or(described.method).unwrap_or(Method::Get);
        let request = self.request(target, method, self.body(named, described))?;
        let is_offered = named.is_some_and(|named| self.offers_by_name(named))
            || self.is_about(crawl, described)
            || self.adverts.iter().any(Advert::covers_any_call);
        if is_offered {
            return Ok(Call { request, inquiry: None, is_guess: self.opt_in.is_none() && named.is_none() });
        }
        if self.opt_in.is_none() || described.cost != Charge::Paid {
            return Err(NO_OPERATION);
        }
        Ok(Call { request, inquiry: Some(self.request(target, method, Map::new())?), is_guess: true })
    }

    /// Whether an advert that mentions a call says that this call is free.
    fn offers_by_name(&self, call: &Operation) -> bool {
        let is_in_claim = |advert: &Advert| {
            let sentence = advert.document.text.sentence(&advert.claim);
            advert.mentions().any(|mention| mention == call)
                && sentence.start < call.at.end
                && call.at.start < sentence.end
        };
        self.opt_in.is_some() || call.cost == Charge::Free || self.adverts.iter().any(is_in_claim)
    }

    /// Whether the route, a manifest's meter or the words of an advert tie the allowance to a call.
    fn is_about(&self, crawl: &Crawl, call: &Operation) -> bool {
        let path = fold(&call.path);
        let mut choices = call.choices.iter().flat_map(|(_, values)| values).map(|value| fold(value));
        let is_metered =
            self.slugs.iter().any(|slug| path.contains(slug)) || choices.any(|choice| self.slugs.contains(&choice));
        let describes =
            |document: &&Document| document.operations.iter().any(|own| own.at == call.at && own.path == call.path);
        let account = crawl.guides().find(describes).and_then(|document| document.text.folded().get(call.at.clone()));
        let summary = account.unwrap_or_default().lines().take(2).join(" ");
        opts_in(&call.url)
            || is_metered
            || self.adverts.iter().take(MOST_MENTIONS).any(|advert| advert.is_about(&path, &summary))
    }

    /// A call as a request, with the opt-in in its place.
    fn request(&self, call: &Operation, method: Method, mut body: Map<String, Value>) -> Result<Request, &'static str> {
        let mut target = call.clone();
        match &self.opt_in {
            Some(OptIn { place: Place::Body, name, value }) => {
                body.insert(name.clone(), value.parse().map_or_else(|_| json!(value), Value::Bool));
            }
            Some(OptIn { place: Place::Query, name, value }) => {
                let others: Vec<_> = target.url.query_pairs().into_owned().filter(|(own, _)| own != name).collect();
                target.url.query_pairs_mut().clear().extend_pairs(others).append_pair(name, value);
            }
            _ => {}
        }
        let mut request = target.request(method, &Value::Object(body).to_string());
        if let Some(OptIn { place: Place::Header, name, value }) = &self.opt_in {
            let name = &name.to_ascii_lowercase();
            if FORBIDDEN_HEADERS.iter().any(|forbidden| name.replace('_', "-").starts_with(forbidden)) {
                return Err("its opt-in is a header that is never sent on a site's word");
            }
            request = request.header(name, value);
        }
        Ok(request)
    }

    /// The call that an advert names: best a free route, then one that is otherwise paid for.
    fn named(&self, crawl: &Crawl, operations: &[Operation]) -> Result<Option<&Operation>, &'static str> {
        let costs: HashMap<&str, Charge> =
            operations.iter().map(|call| (call.path.as_str(), call.cost)).into_grouping_map().min();
        let sells = operations.iter().any(|call| call.cost <= Charge::Implied);
        let mentions =
            || self.adverts.iter().flat_map(|advert| advert.mentions().map(|call| (call, advert.is_beside(call))));
        let usable = mentions().filter(|(call, _)| crawl.is_own(&call.url)).filter_map(|(call, is_beside)| {
            let is_free_route = opts_in(&call.url);
            let is_sold = *costs.get(call.path.as_str())? <= Charge::Implied;
            (is_free_route || is_sold || is_beside || !sells).then_some((call, (!is_free_route, !is_sold, !is_beside)))
        });
        match usable.min_by_key(|(_, rank)| *rank) {
            None if mentions().any(|(call, _)| !crawl.is_own(&call.url)) => {
                Err("the documented call is on another site")
            }
            best => Ok(best.map(|(call, _)| call)),
        }
    }

    /// The fullest account of the call: an API description has its body, and a gateway its host.
    fn described<'o>(
        &self,
        crawl: &Crawl,
        named: Option<&'o Operation>,
        operations: &'o [Operation],
    ) -> Option<&'o Operation> {
        let Some(named) = named else {
            let covered = operations.iter().filter(|call| call.cost <= Charge::Implied || opts_in(&call.url));
            return covered.take(MOST_CANDIDATES).min_by_key(|call| {
                let is_metered = self.slugs.iter().any(|slug| fold(&call.path).contains(slug));
                (!opts_in(&call.url), !is_metered, !self.is_about(crawl, call))
            });
        };
        let alike = operations.iter().filter(|call| {
            let same_end = opts_in(&named.url)
                && call.path.rsplit('/').find(|part| !is_opt_in("", part))
                    == named.path.rsplit('/').find(|part| !is_opt_in("", part));
            (call.url.path().ends_with(&named.path) || same_end)
                && named.method.is_none_or(|method| call.method == Some(method))
        });
        alike.min_by_key(|call| (call.example.is_none(), call.path != named.path)).or(Some(named))
    }

    /// The documented body, with the free meter chosen.
    fn body(&self, named: Option<&Operation>, described: &Operation) -> Map<String, Value> {
        let written =
            || self.adverts.iter().find_map(|advert| object_in(&advert.document.text.as_str()[advert.passage.clone()]));
        let examples = [described.example.clone().or_else(written), named.and_then(|named| named.example.clone())];
        let mut body: Map<_, _> = examples.iter().flatten().filter_map(Value::as_object).flat_map(Map::clone).collect();
        for (name, values) in &described.choices {
            let by_meter = values.iter().find(|value| self.slugs.contains(&fold(value)));
            if let Some(free) = by_meter.or_else(|| values.iter().find(|value| self.advertises(&fold(value)))) {
                body.insert(name.clone(), json!(free));
            }
        }
        body
    }

    /// Whether a folded word is in a sentence that advertises the allowance.
    fn advertises(&self, word: &str) -> bool {
        let mut claims = self.adverts.iter().take(MOST_MENTIONS).map(Advert::sentence);
        word.len() > 2 && claims.any(|claim| claim.split(|c: char| !c.is_alphanumeric()).any(|own| own == word))
    }
}

#[cfg(test)]
mod tests;
