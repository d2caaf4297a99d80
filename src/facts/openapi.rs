//! What an API description says of its operations: their prose, their prices and which are paid.

use std::ops::Range;

use serde_json::{Value, json};
use url::Url;

use super::catalog::listed_price;
use super::operation::{Charge, MOST_OPERATIONS, Operation, is_opt_in};
use super::prose::calls::{names_challenge, says_paid};
use super::prose::fold;
use super::prose::lexicon::WORDS;
use super::prose::price::prices;
use super::prose::text::Text;
use crate::formats::markup::flatten;
use crate::formats::openapi::{Parameter, Spec, SpecOperation};
use crate::formats::{excerpt, json_text};
use crate::record::Method;

/// The most that is read of one description.
const LONGEST_PROSE: usize = 2000;

/// An API description, as far as the checks need it.
#[derive(Debug, Default)]
pub struct OpenApi {
    /// Its GET and POST operations, whose ranges are places in the text that `read` returns.
    pub operations: Vec<Operation>,
    /// Whether it has an operation of any method.
    pub has_operation: bool,
    /// Those on the document's own site come first, and the operations' addresses are on the very first.
    pub servers: Vec<Url>,
    /// The first price that an operation states.
    pub price: Option<String>,
    /// The first operation that has an x402 or MPP extension.
    pub marked_as_paid: Option<String>,
}

impl OpenApi {
    /// The document's facts and its prose, if it is an API description.
    pub fn read(root: &Value, address: &Url) -> Option<(Self, String)> {
        let spec = Spec::read(root, address)?;
        let mut api = Self { servers: spec.servers(), has_operation: spec.has_operation(), ..Self::default() };
        let mut prose = json_text(&json!({"info": root["info"], "documentation": root["externalDocs"]}));
        for described in spec.operations().take(MOST_OPERATIONS) {
            let about = describe(&described);
            let name = || excerpt(&format!("{} {}", described.method, described.path));
            api.price =
                api.price.or_else(|| price(&described, &about).map(|price| excerpt(&format!("{}: {price}", name()))));
            api.marked_as_paid = api.marked_as_paid.or_else(|| described.has_payment_extension().then(name));
            let start = prose.len();
            prose.push_str(about.as_str());
            api.operations.extend(operation(&described, &about, start..prose.len()));
            prose.push_str("\n\n");
        }
        Some((api, prose))
    }
}

fn brief(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_PROSE)]
}

/// An operation's prose. A parameter that opts in to an allowance is written as prose would name it.
fn describe(described: &SpecOperation) -> Text {
    let field = |name: &str| brief(described.object[name].as_str().unwrap_or_default());
    let mut about = format!("{}\n{}", field("summary"), field("description"));
    let opt_ins = described.parameters().filter(|parameter| is_opt_in(brief(parameter.name), &parameter.sample));
    for Parameter { name, place, description, sample, .. } in opt_ins.take(3) {
        match place {
            "header" => about += &format!("\nHeader `{}: {sample}`. {}", brief(name), brief(description)),
            "query" => about += &format!("\nQuery `?{}={sample}`. {}", brief(name), brief(description)),
            _ => {}
        }
    }
    about.extend(["\n", brief(described.response_402().unwrap_or_default())]);
    Text::new(about.trim().to_owned())
}

fn operation(described: &SpecOperation, about: &Text, at: Range<usize>) -> Option<Operation> {
    let all = 0..about.as_str().len();
    let summary = about.line(&(0..0));
    let is_paywall = |reason: &str| !WORDS.not_paywall.occur_in(&fold(brief(reason)));
    let is_declared = described.response_402().is_some_and(is_paywall)
        || described.has_payment_extension()
        || names_challenge(about, all.clone());
    let cost = if described.method == Method::Post && about.claims_in(summary, &WORDS.account_action).next().is_some() {
        Charge::Account
    } else if is_declared || price_extensions(described).next().is_some() || says_paid(about, all) {
        Charge::Paid
    } else if about.claims(&WORDS.unpaid_call).next().is_some() {
        Charge::Free
    } else {
        Charge::Unstated
    };
    let operation = Operation::new(Some(described.method), described.url()?, described.path, cost);
    Some(Operation { example: described.example(), choices: described.choices(), is_declared, at, ..operation })
}

fn price_extensions<'a>(described: &SpecOperation<'a>) -> impl Iterator<Item = (&'a String, &'a Value)> {
    described.extensions().filter(|(key, _)| ["payment", "pric", "402", "cost"].iter().any(|word| key.contains(word)))
}

fn price(described: &SpecOperation, about: &Text) -> Option<String> {
    let mut items = Vec::new();
    let extensions = price_extensions(described).map(|(key, value)| (key.clone(), value.clone()));
    flatten(&Value::Object(extensions.collect()), "", &mut items);
    let is_the_calls = |at: &Range<usize>| {
        [&WORDS.paid_call, &WORDS.payment, &WORDS.pricing].iter().any(|words| about.has(about.sentence(at), words))
    };
    listed_price(&items).or_else(|| prices(about).find(is_the_calls).map(|at| about.quote(&at)))
}
