//! UCP's shopping service: a shop's profile, and the operations over MCP and REST.

use serde_json::{Value, json};
use url::Url;

use super::hosts::resolve;
use super::mcp_tools::SiteTool;
use crate::record::{Method, Request};

/// The sample agent profile that Shopify publishes for tests.
pub const SAMPLE_AGENT_PROFILE: &str =
    "https://shopify.dev/ucp/agent-profiles/examples/2026-08-25/valid-with-capabilities.json";
const SERVICE: &str = "dev.ucp.shopping";
const PROFILE_ERRORS: [&str; 4] =
    ["invalid_profile_url", "profile_unreachable", "profile_malformed", "version_unsupported"];

/// What a shop's `/.well-known/ucp` says of its shopping service.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// Where it is served over MCP.
    pub mcp: Option<Url>,
    /// Where it is served over REST.
    pub rest: Option<Url>,
    /// Such as `dev.ucp.shopping.checkout`.
    pub capabilities: Vec<String>,
    /// Such as `com.google.pay`.
    pub payment_handlers: Vec<String>,
}

impl Profile {
    /// Reads the file that was served at `base`, in its present form or that of the first version.
    pub fn read(file: &Value, base: &Url) -> Option<Self> {
        let ucp = &file["ucp"];
        let service = &ucp["services"][SERVICE];
        let endpoint = |transport: &str| {
            let listed = service.as_array().into_iter().flatten().find(|entry| entry["transport"] == transport);
            resolve(base, listed.unwrap_or(&service[transport])["endpoint"].as_str()?)
        };
        let profile = Self {
            mcp: endpoint("mcp"),
            rest: endpoint("rest"),
            capabilities: names(&ucp["capabilities"]),
            payment_handlers: names(ucp.get("payment_handlers").unwrap_or(&file["payment"]["handlers"])),
        };
        (profile.mcp.is_some() || profile.rest.is_some()).then_some(profile)
    }

    /// The standard's tools for the capabilities that it lists. A profile that lists none may have any.
    pub fn tools(&self) -> Vec<SiteTool> {
        let is_offered = |operation: &&Operation| {
            self.capabilities.is_empty() || self.capabilities.contains(&format!("{SERVICE}.{}", operation.capability))
        };
        OPERATIONS.iter().filter(is_offered).map(Operation::tool).collect()
    }
}

fn names(entries: &Value) -> Vec<String> {
    let keys = entries.as_object().into_iter().flat_map(|map| map.keys().map(String::as_str));
    let listed = entries.as_array().into_iter().flatten().filter_map(|entry| entry["name"].as_str());
    keys.chain(listed).take(40).map(super::excerpt).collect()
}

/// What an operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Reads the catalogue.
    Browse,
    /// Reads a cart, a checkout or an order.
    Get,
    /// Makes a cart or a checkout.
    Create,
    /// Changes one.
    Update,
    /// Ends one.
    Cancel,
    /// Places the order.
    Complete,
}

/// One operation of the shopping service.
#[derive(Debug, PartialEq, Eq)]
pub struct Operation {
    /// Its name as a tool.
    pub name: &'static str,
    /// What it does.
    pub effect: Effect,
    capability: &'static str,
    /// Its REST path. An operation that takes an id has it next, and then its verb.
    path: &'static str,
}

const fn operation(name: &'static str, effect: Effect, capability: &'static str, path: &'static str) -> Operation {
    Operation { name, effect, capability, path }
}

static OPERATIONS: [Operation; 13] = [
    operation("search_catalog", Effect::Browse, "catalog.search", "catalog/search"),
    operation("lookup_catalog", Effect::Browse, "catalog.lookup", "catalog/lookup"),
    operation("get_product", Effect::Browse, "catalog.lookup", "catalog/product"),
    operation("create_cart", Effect::Create, "cart", "carts"),
    operation("get_cart", Effect::Get, "cart", "carts"),
    operation("update_cart", Effect::Update, "cart", "carts"),
    operation("cancel_cart", Effect::Cancel, "cart", "carts"),
    operation("create_checkout", Effect::Create, "checkout", "checkout-sessions"),
    operation("get_checkout", Effect::Get, "checkout", "checkout-sessions"),
    operation("update_checkout", Effect::Update, "checkout", "checkout-sessions"),
    operation("cancel_checkout", Effect::Cancel, "checkout", "checkout-sessions"),
    operation("complete_checkout", Effect::Complete, "checkout", "checkout-sessions"),
    operation("get_order", Effect::Get, "order", "orders"),
];

impl Operation {
    /// The operation that has this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        OPERATIONS.iter().find(|operation| operation.name == name)
    }

    /// The operation that ends what this one works on.
    pub fn cancellation(&self) -> Option<&'static Self> {
        OPERATIONS.iter().find(|other| other.effect == Effect::Cancel && other.capability == self.capability)
    }

    /// Whether it works on an existing cart, checkout or order.
    pub fn takes_id(&self) -> bool {
        !matches!(self.effect, Effect::Browse | Effect::Create)
    }

    /// The argument that holds its body: `catalog`, `cart` or `checkout`.
    pub fn subject(&self) -> &'static str {
        self.capability.split('.').next().unwrap_or(self.capability)
    }

    fn has_body(&self) -> bool {
        !matches!(self.effect, Effect::Get | Effect::Cancel)
    }

    fn tool(&self) -> SiteTool {
        let object = |properties: Value| json!({"type": "object", "properties": properties});
        let text = json!({"type": "string"});
        let line = object(json!({"item": object(json!({"id": text})), "quantity": {"type": "integer"}}));
        let body = match (self.name, self.effect) {
            ("search_catalog", _) => json!({"query": text}),
            ("lookup_catalog", _) => json!({"ids": {"type": "array", "items": text}}),
            (_, Effect::Browse) => json!({"id": text}),
            (_, Effect::Complete) => json!({"payment": object(json!({"instruments": {"type": "array"}}))}),
            _ => json!({"line_items": {"type": "array", "items": line}}),
        };
        let id = self.takes_id().then_some(("id", text));
        let properties = id.into_iter().chain(self.has_body().then(|| (self.subject(), object(body)))).collect();
        SiteTool { name: self.name.to_owned(), input_schema: object(properties), is_ucp: true, ..SiteTool::default() }
    }

    /// The call over REST, or nothing if it lacks a usable id. `key` is unique to this request.
    pub fn rest_request(&self, endpoint: &Url, arguments: &Value, agent: &Url, key: &str) -> Option<Request> {
        let mut url = endpoint.clone();
        let mut segments = url.path_segments_mut().ok()?;
        segments.pop_if_empty().extend(self.path.split('/'));
        if self.takes_id() {
            segments.push(arguments["id"].as_str().filter(|id| !id.trim_matches('.').is_empty())?);
        }
        segments.extend(match self.effect {
            Effect::Cancel => Some("cancel"),
            Effect::Complete => Some("complete"),
            _ => None,
        });
        drop(segments);
        // Models often leave out the wrapper.
        let body = arguments.get(self.subject()).unwrap_or(arguments);
        let request = match self.effect {
            Effect::Get => Request::get(url),
            Effect::Cancel => Request::post_json(url, "{}"),
            Effect::Update => Request { method: Method::Put, ..Request::post_json(url, body.to_string()) },
            _ => Request::post_json(url, body.to_string()),
        };
        let request = with_agent_header(request, agent).header("accept", "application/json").header("request-id", key);
        Some(if matches!(self.effect, Effect::Browse | Effect::Get) {
            request
        } else {
            request.header("idempotency-key", key)
        })
    }
}

/// Names the agent's profile in a header.
pub fn with_agent_header(request: Request, agent: &Url) -> Request {
    request.header("ucp-agent", format!("profile=\"{agent}\""))
}

/// A tool's arguments with the `meta` that every call over MCP needs, in place of any that they had.
pub fn with_meta(arguments: &Value, agent: &Url, idempotency_key: Option<&str>) -> Value {
    let mut arguments = Value::Object(arguments.as_object().cloned().unwrap_or_default());
    arguments["meta"] = json!({"ucp-agent": {"profile": agent}});
    if let Some(key) = idempotency_key {
        arguments["meta"]["idempotency-key"] = key.into();
    }
    arguments
}

/// The code, if an answer says that the agent's profile could not be used.
pub fn profile_error(output: &Value) -> Option<&'static str> {
    let error = output.get("error").unwrap_or(output);
    let holders = [error, &error["data"], &error["detail"], &error["messages"][0], &error["data"]["messages"][0]];
    let is_named = |code: &str| {
        holders.iter().any(|holder| holder["code"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(code)))
    };
    let discovery_failed = (error["code"] == -32001).then_some("discovery failed");
    PROFILE_ERRORS.into_iter().find(|code| is_named(code)).or(discovery_failed)
}

/// Adds to each `{amount, currency}` the amount as people write it, since UCP counts in minor units.
pub fn spell_out_amounts(value: &mut Value) {
    if let (Some(amount), Some(currency)) = (value["amount"].as_u64(), value["currency"].as_str()) {
        value["formatted"] = major_units(amount, currency).into();
    }
    match value {
        Value::Array(members) => members.iter_mut().for_each(spell_out_amounts),
        Value::Object(fields) => fields.values_mut().for_each(spell_out_amounts),
        _ => {}
    }
}

/// By the exponents of ISO 4217.
fn major_units(amount: u64, currency: &str) -> String {
    match currency {
        "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF" | "UGX" | "VND" | "VUV"
        | "XAF" | "XOF" | "XPF" => format!("{amount} {currency}"),
        "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => {
            format!("{}.{:03} {currency}", amount / 1000, amount % 1000)
        }
        _ => format!("{}.{:02} {currency}", amount / 100, amount % 100),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn a_profile_of_either_form_gives_its_endpoint_and_tools() {
        let present = json!({"services": {SERVICE: [{"transport": "embedded"}, {"transport": "rest", "endpoint": "/ucp"}]},
            "capabilities": {"dev.ucp.shopping.catalog.search": []}});
        let first = json!({"services": {SERVICE: {"rest": {"endpoint": "https://shop.example/ucp"}}},
            "capabilities": [{"name": "dev.ucp.shopping.catalog.search"}]});
        for ucp in [present, first] {
            let profile = Profile::read(&json!({"ucp": ucp}), &url("https://shop.example/.well-known/ucp")).unwrap();
            assert_eq!(profile.rest, Some(url("https://shop.example/ucp")));
            assert_eq!(profile.tools().iter().map(|tool| &tool.name).collect::<Vec<_>>(), ["search_catalog"]);
        }
    }

    #[test]
    fn an_id_cannot_turn_one_operation_into_another() {
        let path = |id: &str| {
            let update = Operation::named("update_checkout").unwrap();
            let endpoint = url("https://shop.example/ucp/");
            Some(update.rest_request(&endpoint, &json!({"id": id}), &endpoint, "k")?.url.path().to_owned())
        };
        assert_eq!(path("c1").unwrap(), "/ucp/checkout-sessions/c1");
        assert_eq!(path("c1/complete?").unwrap(), "/ucp/checkout-sessions/c1%2Fcomplete%3F");
        assert_eq!(path(".."), None);
    }

    #[test]
    fn amounts_are_spelled_out_in_their_currencys_own_units() {
        let mut prices = json!([{"amount": 3505, "currency": "USD"}, {"price": {"amount": 3505, "currency": "JPY"}}]);
        spell_out_amounts(&mut prices);
        assert_eq!(prices[0]["formatted"], "35.05 USD");
        assert_eq!(prices[1]["price"]["formatted"], "3505 JPY");
    }

    #[test]
    fn the_profile_that_we_ship_offers_every_operation() {
        let file: Value = serde_json::from_str(include_str!("../../docs/ucp-agent-profile.json")).unwrap();
        let profile = Profile { capabilities: names(&file["ucp"]["capabilities"]), ..Profile::default() };
        assert_eq!(profile.tools().len(), OPERATIONS.len());
    }
}
