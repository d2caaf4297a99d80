//! OpenAPI 3 and Swagger 2 documents.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::{Map, Value, json};
use url::Url;

use super::hosts::{resolve, same_site};
use super::{excerpt, pattern};
use crate::record::Method;

/// Bounds what one operation can cost, since references let a small document describe a huge one.
const MOST_FIELDS: usize = 40;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{[^/{}]*\}|/:[A-Za-z_]+"));

/// An API description.
#[derive(Clone, Copy)]
pub struct Spec<'a> {
    root: &'a Value,
    address: &'a Url,
}

/// A GET or a POST that a description has.
pub struct SpecOperation<'a> {
    spec: Spec<'a>,
    item: &'a Value,
    /// The method.
    pub method: Method,
    /// The path, with its `{parameters}`.
    pub path: &'a str,
    /// The operation object.
    pub object: &'a Value,
}

/// A parameter of an operation.
pub struct Parameter<'a> {
    /// Its name.
    pub name: &'a str,
    /// Where it goes: `path`, `query` or `header`.
    pub place: &'a str,
    /// What the description says of it.
    pub description: &'a str,
    /// Its example, or a value that its schema allows.
    pub sample: String,
    is_required: bool,
}

/// An address with a stand-in for each `{parameter}`.
pub fn fill(template: &str) -> String {
    PLACEHOLDER
        .replace_all(template, |found: &regex::Captures| if found[0].starts_with('/') { "/1" } else { "1" })
        .into_owned()
}

impl<'a> SpecOperation<'a> {
    /// Its own parameters, and those of its path.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'a>> {
        self.parameter_objects().filter_map(|parameter| {
            Some(Parameter {
                name: parameter["name"].as_str()?,
                place: parameter["in"].as_str()?,
                description: parameter["description"].as_str().unwrap_or_default(),
                sample: self.spec.sample_parameter(parameter),
                is_required: parameter["required"] == true,
            })
        })
    }

    fn parameter_objects(&self) -> impl Iterator<Item = &'a Value> {
        let lists = [self.object, self.item].into_iter().filter_map(|holder| holder["parameters"].as_array());
        lists.flatten().take(MOST_FIELDS).map(|parameter| self.spec.follow(parameter))
    }

    /// Its address on its first server, with the required parameters filled in.
    pub fn url(&self) -> Option<Url> {
        let mut path = self.path.to_owned();
        let mut query = Vec::new();
        for Parameter { name, place, sample, is_required, .. } in self.parameters() {
            match place {
                "path" => path = path.replacen(&format!("{{{name}}}"), &sample, 1),
                "query" if is_required => query.push((name, sample)),
                _ => {}
            }
        }
        let server = self.spec.servers_of(&[self.object, self.item, self.spec.root]).into_iter().next()?;
        let mut url = resolve(&server, &format!("{}{}", server.as_str().trim_end_matches('/'), fill(&path)))?;
        for (name, value) in query {
            url.query_pairs_mut().append_pair(name, &value);
        }
        Some(url)
    }

    /// The description of its 402 response, if it has such a response.
    pub fn response_402(&self) -> Option<&'a str> {
        let response = self.spec.follow(self.object["responses"].get("402")?);
        Some(response["description"].as_str().unwrap_or_default())
    }

    /// Its `x-` fields that are set.
    pub fn extensions(&self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.object.as_object().into_iter().flatten().filter(|(key, value)| {
            key.starts_with("x-") && !matches!(value, Value::Null | Value::Bool(false)) && is_small(value, &mut 2000)
        })
    }

    /// Whether it has one of the extensions by which x402 and MPP sellers mark a paid operation.
    pub fn has_payment_extension(&self) -> bool {
        self.extensions().any(|(key, value)| {
            let key = key.to_ascii_lowercase();
            let is_known = matches!(key.as_str(), "x-payment" | "x-payment-info" | "x-payment-required")
                || key.split('-').any(|word| matches!(word, "x402" | "402" | "mpp"));
            is_known && value["required"] != false
        })
    }

    /// Its example body, or else the least that its schema requires.
    pub fn example(&self) -> Option<Value> {
        self.body().map(|body| self.spec.sample_of(body, &mut { MOST_FIELDS }))
    }

    /// Each field of its body that takes one of a list of values.
    pub fn choices(&self) -> Vec<(String, Vec<String>)> {
        self.body().map(|body| self.spec.choices(&body["schema"])).unwrap_or_default()
    }

    fn body(&self) -> Option<&'a Value> {
        let mut kinds = self.spec.follow(&self.object["requestBody"])["content"].as_object().into_iter().flatten();
        let media = kinds.find(|(kind, _)| kind.contains("json")).map(|(_, media)| media);
        media.or_else(|| self.parameter_objects().find(|parameter| parameter["in"] == "body"))
    }
}

impl<'a> Spec<'a> {
    /// The description that a JSON value is, if it is one. `address` is where it was served.
    pub fn read(root: &'a Value, address: &'a Url) -> Option<Self> {
        root.get("openapi").or(root.get("swagger")).filter(|version| version.is_string() || version.is_number())?;
        (root["paths"].is_object() || root["webhooks"].is_object()).then_some(Self { root, address })
    }

    fn path_items(self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        let paths =
            self.root["paths"].as_object().filter(|paths| !paths.is_empty()).or(self.root["webhooks"].as_object());
        paths.into_iter().flatten().map(move |(path, item)| (path, self.follow(item)))
    }

    /// Whether it describes an operation of any method.
    pub fn has_operation(self) -> bool {
        let methods = ["get", "post", "put", "patch", "delete", "head", "options"];
        self.path_items().any(|(_, item)| methods.iter().any(|method| item[method].is_object()))
    }

    /// Its GET and POST operations.
    pub fn operations(self) -> impl Iterator<Item = SpecOperation<'a>> {
        self.path_items().flat_map(move |(path, item)| {
            let described = [(Method::Get, &item["get"]), (Method::Post, &item["post"])];
            let present = described.into_iter().filter(|(_, object)| object.is_object());
            present.map(move |(method, object)| SpecOperation { spec: self, item, method, path, object })
        })
    }

    /// Its servers, those on the document's own site first.
    pub fn servers(self) -> Vec<Url> {
        self.servers_of(&[self.root])
    }

    /// What a local `$ref` points at.
    fn follow(&self, value: &'a Value) -> &'a Value {
        let target = |value: &&'a Value| self.root.pointer(value["$ref"].as_str()?.strip_prefix('#')?);
        std::iter::successors(Some(value), target).take(8).last().unwrap_or(value)
    }

    /// The servers of the first of `holders` that names any, those on the document's own site first.
    fn servers_of(&self, holders: &[&Value]) -> Vec<Url> {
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
