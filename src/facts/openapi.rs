//! OpenAPI 3 and Swagger 2 documents.

use std::fmt::Write;
use std::ops::Range;

use itertools::Itertools;
use serde_json::{Map, Value, json};
use url::Url;

use crate::facts::catalog::listed_price;
use crate::facts::operation::{Cost, MOST_OPERATIONS, Operation, fill, is_opt_in, says_paid};
use crate::facts::prose::fold;
use crate::facts::prose::lexicon::WORDS;
use crate::facts::prose::price::prices;
use crate::facts::prose::text::Text;
use crate::formats::excerpt;
use crate::formats::hosts::{resolve, same_site};
use crate::formats::markup::flatten;
use crate::record::Method;

/// Bounds on what one operation can cost, since references let a small document describe a huge one.
const MOST_FIELDS: usize = 40;
const LONGEST_PROSE: usize = 2000;

#[derive(Debug, Default)]
pub struct OpenApi {
    /// Its GET and POST operations, whose ranges are places in the text that `read` returns.
    pub operations: Vec<Operation>,
    /// Those on the document's own site come first, and the operations' addresses are on the very first.
    pub servers: Vec<Url>,
    /// The first price that an operation states.
    pub price: Option<String>,
}

impl OpenApi {
    /// The document's facts and its prose, if it is an API description.
    pub fn read(root: &Value, address: &Url) -> Option<(Self, String)> {
        root.get("openapi").or(root.get("swagger")).filter(|version| version.is_string() || version.is_number())?;
        let paths = root["paths"].as_object().or(root["webhooks"].as_object())?;
        let spec = Spec { root, address };
        let mut api = Self { servers: spec.servers(&[root]), ..Self::default() };
        let mut prose =
            crate::formats::json_text(&json!({"info": root["info"], "documentation": root["externalDocs"]}));
        let calls = paths.iter().flat_map(|(path, item)| {
            [(Method::Get, "get"), (Method::Post, "post")].map(|(method, key)| (path, spec.follow(item), method, key))
        });
        for (path, item, method, key) in calls.filter(|(_, item, _, key)| item[key].is_object()).take(MOST_OPERATIONS) {
            let about = spec.describe(&item[key]);
            api.price = api
                .price
                .or_else(|| price(&item[key], &about).map(|price| excerpt(&format!("{method} {path}: {price}"))));
            let start = prose.len();
            prose.push_str(about.as_str());
            if let Some(operation) = spec.operation(path, item, method, &item[key], &about) {
                api.operations.push(Operation { at: start..prose.len(), ..operation });
            }
            prose.push_str("\n\n");
        }
        Some((api, prose))
    }
}

fn payment_extensions(operation: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let about_payment =
        |key: &str| key.starts_with("x-") && ["pay", "pric", "402", "cost"].iter().any(|word| key.contains(word));
    operation.as_object().into_iter().flatten().filter(move |(key, value)| {
        about_payment(key) && !matches!(value, Value::Null | Value::Bool(false)) && is_small(value, &mut 2000)
    })
}

fn price(operation: &Value, about: &Text) -> Option<String> {
    let mut items = Vec::new();
    flatten(
        &Value::Object(payment_extensions(operation).map(|(key, value)| (key.clone(), value.clone())).collect()),
        "",
        &mut items,
    );
    let is_the_calls = |at: &Range<usize>| {
        [&WORDS.paid_call, &WORDS.payment, &WORDS.pricing].iter().any(|words| about.has(about.sentence(at), words))
    };
    listed_price(&items).or_else(|| prices(about).find(is_the_calls).map(|at| about.quote(&at)))
}

struct Spec<'a> {
    root: &'a Value,
    address: &'a Url,
}

impl<'a> Spec<'a> {
    /// What a local `$ref` points at.
    fn follow(&self, value: &'a Value) -> &'a Value {
        let target = |value: &&'a Value| self.root.pointer(value["$ref"].as_str()?.strip_prefix('#')?);
        std::iter::successors(Some(value), target).take(8).last().unwrap_or(value)
    }

    /// The servers of the first of `holders` that names any, those on the document's own site first.
    fn servers(&self, holders: &[&Value]) -> Vec<Url> {
        let Some(servers) =
            holders.iter().find_map(|holder| holder["servers"].as_array().filter(|list| !list.is_empty()))
        else {
            let host = self.root["host"].as_str().map(|host| format!("//{host}")).unwrap_or_default();
            return Vec::from_iter(resolve(
                self.address,
                &format!("{host}{}", self.root["basePath"].as_str().unwrap_or("/")),
            ));
        };
        let urls = servers.iter().take(8).filter_map(|server| {
            let variables = server["variables"].as_object().into_iter().flatten().take(8);
            let url = variables.fold(
                server["url"].as_str().filter(|url| url.len() <= 512)?.to_owned(),
                |url, (name, variable)| {
                    url.replacen(&format!("{{{name}}}"), &excerpt(variable["default"].as_str().unwrap_or_default()), 1)
                },
            );
            resolve(self.address, &url)
        });
        urls.sorted_by_key(|url| !same_site(url, self.address)).collect()
    }

    fn parameters(&self, holder: &'a Value) -> impl Iterator<Item = &'a Value> {
        holder["parameters"].as_array().into_iter().flatten().take(MOST_FIELDS).map(|parameter| self.follow(parameter))
    }

    /// An operation's prose. A parameter that opts in to an allowance is written as prose would name it.
    fn describe(&self, operation: &'a Value) -> Text {
        let brief =
            |value: &'a Value| value.as_str().map_or("", |text| &text[..text.floor_char_boundary(LONGEST_PROSE)]);
        let mut about = format!("{}\n{}", brief(&operation["summary"]), brief(&operation["description"]));
        for parameter in self.parameters(operation) {
            if about.len() > 3 * LONGEST_PROSE {
                break;
            }
            let (name, purpose) = (brief(&parameter["name"]), brief(&parameter["description"]));
            let value = self.sample_parameter(parameter);
            let _ = match parameter["in"].as_str().filter(|_| is_opt_in(name, &value)) {
                Some("header") => write!(about, "\nHeader `{name}: {value}`. {purpose}"),
                Some("query") => write!(about, "\nQuery `?{name}={value}`. {purpose}"),
                _ => Ok(()),
            };
        }
        let _ = write!(about, "\n{}", brief(&self.follow(&operation["responses"]["402"])["description"]));
        Text::new(about.trim().to_owned())
    }

    fn operation(
        &self,
        path: &str,
        item: &'a Value,
        method: Method,
        operation: &'a Value,
        about: &Text,
    ) -> Option<Operation> {
        let parameters = || self.parameters(operation).chain(self.parameters(item));
        let named = |place: &'static str| {
            let here = parameters().filter(move |parameter| parameter["in"] == place);
            here.filter_map(|parameter| {
                Some((parameter["name"].as_str()?, self.sample_parameter(parameter), parameter["required"] == true))
            })
        };
        let filled = named("path")
            .fold(path.to_owned(), |path, (name, value, _)| path.replacen(&format!("{{{name}}}"), &value, 1));
        let server = self.servers(&[operation, item, self.root]).into_iter().next()?;
        let mut url = resolve(&server, &format!("{}{}", server.as_str().trim_end_matches('/'), fill(&filled)))?;
        for (name, value, _) in named("query").filter(|(.., required)| *required) {
            url.query_pairs_mut().append_pair(name, &value);
        }
        let all = 0..about.as_str().len();
        let summary = about.line(&(0..0));
        let is_paywall = |refusal: &'a Value| {
            let reason = fold(&excerpt(self.follow(refusal)["description"].as_str().unwrap_or_default()));
            !WORDS.not_paywall.occur_in(&reason)
        };
        let cost = if method == Method::Post && about.claims_in(summary, &WORDS.account_action).next().is_some() {
            Cost::Account
        } else if operation["responses"].get("402").is_some_and(is_paywall)
            || payment_extensions(operation).next().is_some()
            || says_paid(about, all)
        {
            Cost::Paid
        } else if about.claims(&WORDS.unpaid_call).next().is_some() {
            Cost::Free
        } else {
            Cost::Unstated
        };
        let content = self.follow(&operation["requestBody"])["content"].as_object();
        let media =
            content.and_then(|content| content.iter().find(|(kind, _)| kind.contains("json")).map(|(_, media)| media));
        let body = media.or_else(|| parameters().find(|parameter| parameter["in"] == "body"));
        Some(Operation {
            example: body.map(|body| self.sample_of(body, &mut { MOST_FIELDS })),
            choices: body.map(|body| self.choices(&body["schema"])).unwrap_or_default(),
            ..Operation::new(Some(method), url, path, cost)
        })
    }

    fn choices(&self, schema: &'a Value) -> Vec<(String, Vec<String>)> {
        let fields = self.follow(schema)["properties"].as_object().into_iter().flatten().take(MOST_FIELDS);
        let values = |field: &'a Value| {
            Some(
                self.follow(field)["enum"]
                    .as_array()?
                    .iter()
                    .take(MOST_FIELDS)
                    .filter_map(Value::as_str)
                    .map(excerpt)
                    .collect(),
            )
        };
        fields.filter_map(|(name, field)| Some((excerpt(name), values(field)?))).collect()
    }

    fn sample_parameter(&self, parameter: &'a Value) -> String {
        let sample = self.sample_of(parameter, &mut 1);
        excerpt(&sample.as_str().map_or_else(|| sample.to_string(), str::to_owned))
    }

    /// The example of a parameter or media type, or else the least that its schema requires.
    fn sample_of(&self, holder: &'a Value, budget: &mut usize) -> Value {
        let named =
            holder["examples"].as_object().and_then(|examples| self.follow(examples.values().next()?).get("value"));
        match holder.get("example").or(named).filter(|example| is_small(example, &mut 500)) {
            Some(example) => example.clone(),
            None => self.sample(holder.get("schema").unwrap_or(holder), budget),
        }
    }

    fn sample(&self, schema: &'a Value, budget: &mut usize) -> Value {
        let Some(left) = budget.checked_sub(1) else { return Value::Null };
        *budget = left;
        let schema = self.follow(schema);
        let given =
            [&schema["example"], &schema["examples"][0], &schema["const"], &schema["default"], &schema["enum"][0]];
        if let Some(value) = given.into_iter().find(|value| !value.is_null() && is_small(value, &mut 500)) {
            return value.clone();
        }
        if let Some(first) = schema["oneOf"].get(0).or(schema["anyOf"].get(0)) {
            return self.sample(first, budget);
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("integer" | "number") => {
                schema.get("minimum").filter(|least| least.is_number()).cloned().unwrap_or(json!(1))
            }
            Some("boolean") => json!(true),
            Some("array") => json!([self.sample(&schema["items"], budget)]),
            _ if matches!(schema["format"].as_str(), Some("uri" | "url")) => json!("https://example.com/"),
            kind if kind == Some("object") || schema.get("properties").or(schema.get("allOf")).is_some() => {
                let mut object = Map::new();
                for part in schema["allOf"].as_array().into_iter().flatten().take(MOST_FIELDS) {
                    object.extend(self.sample(part, budget).as_object().cloned().unwrap_or_default());
                }
                for name in schema["required"].as_array().into_iter().flatten().take(*budget).filter_map(Value::as_str)
                {
                    object.insert(excerpt(name), self.sample(&schema["properties"][name], budget));
                }
                Value::Object(object)
            }
            _ => json!("test"),
        }
    }
}

/// Whether a value is small enough to copy for every operation that refers to it.
fn is_small(value: &Value, budget: &mut usize) -> bool {
    let weight = 1 + value.as_str().map_or(0, |text| text.len() / 16);
    budget.checked_sub(weight).map(|left| *budget = left).is_some()
        && match value {
            Value::Array(members) => members.iter().all(|member| is_small(member, budget)),
            Value::Object(fields) => fields.iter().all(|(name, field)| name.len() <= 256 && is_small(field, budget)),
            _ => true,
        }
}
