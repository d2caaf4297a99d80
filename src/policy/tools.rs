//! Which of a site's own tools may be called at each `--allow` level.
//!
//! A site's mark lets a tool be called, and its name can only narrow that, since a mark may be wrong.

use serde_json::{Value, json};
use url::Url;

use super::browser::PERSONAL_VALUE;
use super::permit::{Permit, Sending};
use crate::facts::address::words;
use crate::formats::mcp_tools::{McpSession, SiteTool};
use crate::formats::ucp::{self, Effect, Operation};
use crate::record::{Allow, Refusal, RefusedAction};

/// Tools at a UCP endpoint that answer questions about the shop's policies.
const UCP_POLICY_TOOLS: [&str; 2] = ["ask_business", "search_shop_policies_and_faqs"];
const READING: &str = "get list search find lookup browse show view read check query fetch ask describe estimate \
    calculate compare quote status history info details policy policies options methods";
const CHANGING: &str = "add create update edit set change remove delete clear empty cancel apply send manage";
/// These commit the buyer whatever else a name says.
const COMMITTING: &str = "place complete confirm submit finalize finalise finish subscribe register";
/// These may be nouns, and commit the buyer unless the name also says that it reads.
const BUYING: &str = "buy purchase pay order orders checkout book reserve refund charge";
const CART: &str = "cart carts basket bag";
/// What a cart's tool may do with it. Any other verb might be the order.
const CART_VERBS: &str = "add create update edit modify set change remove delete clear empty cancel apply manage \
    increase decrease get list show view read fetch";
/// Fields for identity, an address, credentials or payment. A postcode or a region alone is none.
const PERSONAL: &str = "email phone mobile address street buyer customer recipient firstname lastname surname \
    first last full card cvc cvv iban password credential";
const REGIONAL: &str = "country region state province postal postcode zip city locality type id";

/// What a caller of tools has been allowed.
#[derive(Clone, Copy)]
pub struct ToolRules<'a> {
    /// The level in force at the tool's address.
    pub allow: Allow,
    /// The ids of the UCP carts, checkouts and orders that this session has made.
    pub own_records: &'a [String],
    /// Whether a value is one of the test buyer's.
    pub is_buyers: &'a dyn Fn(&str) -> bool,
}

/// Permission to call one tool with these arguments.
#[derive(Debug)]
pub struct ToolPermit {
    tool: SiteTool,
    arguments: Value,
}

/// How a server's tools are called.
#[derive(Clone, Debug)]
pub enum ToolTransport {
    /// MCP, which UCP may run over.
    Mcp(McpSession),
    /// UCP over REST, at this endpoint.
    Rest(Url),
}

impl ToolRules<'_> {
    /// The rules of a caller that may change nothing, such as a probe.
    pub const READ: ToolRules<'static> = ToolRules { allow: Allow::Read, own_records: &[], is_buyers: &|_| false };

    /// Decides on one call.
    pub fn permit(&self, tool: &SiteTool, arguments: &Value) -> Result<ToolPermit, Refusal> {
        let refuse = |needs| Refusal { action: RefusedAction::ToolCall { name: tool.name.clone() }, needs };
        let operation = ucp_operation(tool);
        let is_own_record = self.own_records.iter().any(|id| arguments["id"] == *id);
        // What a session has made, it may always look at and take back.
        let tidies = is_own_record && operation.is_some_and(|it| matches!(it.effect, Effect::Get | Effect::Cancel));
        let needs = level_of(tool);
        if needs > self.allow && !tidies {
            return Err(refuse(Some(needs)));
        }
        if operation.is_some_and(Operation::takes_id) && !is_own_record {
            return Err(refuse(None));
        }
        let may_send = |value: &str| self.allow == Allow::Order && (self.is_buyers)(value);
        if has_personal_value(arguments, false, &may_send) {
            return Err(refuse((self.allow < Allow::Order).then_some(Allow::Order)));
        }
        Ok(ToolPermit { tool: tool.clone(), arguments: arguments.clone() })
    }
}

impl ToolPermit {
    /// The tool that may be called.
    pub fn tool(&self) -> &SiteTool {
        &self.tool
    }

    /// The arguments that it may be given.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// Whether the call counts as the session's one order. What might be the order is counted.
    pub fn may_order(&self) -> bool {
        level_of(&self.tool) == Allow::Order
    }

    /// Whether the call may put something into a cart.
    pub(super) fn changes_cart(&self) -> bool {
        let tidies = ucp_operation(&self.tool).is_some_and(|it| matches!(it.effect, Effect::Get | Effect::Cancel));
        level_of(&self.tool) == Allow::Cart && !tidies
    }

    /// The call as an HTTP request, or nothing if the transport cannot carry it. `agent` is our UCP profile.
    pub fn over(&self, transport: &ToolTransport, agent: &Url) -> Option<Permit> {
        let operation = ucp_operation(&self.tool);
        let reads = level_of(&self.tool) == Allow::Read || operation.is_some_and(|it| it.effect == Effect::Get);
        let key = random_uuid();
        let request = match transport {
            ToolTransport::Rest(endpoint) => operation?.rest_request(endpoint, &self.arguments, agent, &key)?,
            ToolTransport::Mcp(session) => {
                let call =
                    |arguments| session.request("tools/call", json!({"name": self.tool.name, "arguments": arguments}));
                if self.tool.is_ucp {
                    let arguments = ucp::with_meta(&self.arguments, agent, (!reads).then_some(&key));
                    ucp::with_agent_header(call(arguments), agent)
                } else {
                    call(self.arguments.clone())
                }
            }
        };
        Some(Permit::grant(request, if reads { Sending::Repeatable } else { Sending::Once }))
    }
}

/// The lowest `--allow` level at which a tool may be called.
pub fn level_of(tool: &SiteTool) -> Allow {
    // UCP does not mark its tools, so they are known by name.
    match ucp_operation(tool).map(|operation| operation.effect) {
        Some(Effect::Browse) => return Allow::Read,
        Some(Effect::Get | Effect::Create | Effect::Update | Effect::Cancel) => return Allow::Cart,
        Some(Effect::Complete) => return Allow::Order,
        None if tool.is_ucp && UCP_POLICY_TOOLS.contains(&tool.name.as_str()) => return Allow::Read,
        None => {}
    }
    let name = Name::of(tool);
    let goes_to_checkout = ["proceed to checkout", "go to checkout"].contains(&name.0.join(" ").as_str());
    if tool.read_only && !tool.consequential && !name.acts() {
        Allow::Read
    } else if goes_to_checkout || name.has(CART) && name.has(CART_VERBS) && !name.has(COMMITTING) && !name.has(BUYING) {
        Allow::Cart
    } else {
        Allow::Order
    }
}

fn ucp_operation(tool: &SiteTool) -> Option<&'static Operation> {
    Operation::named(&tool.name).filter(|_| tool.is_ucp)
}

/// The words of a tool's or a field's name.
struct Name(Vec<String>);

impl Name {
    fn new(name: &str) -> Self {
        Self(
            words(name)
                .split(|c: char| !c.is_alphabetic())
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }

    fn of(tool: &SiteTool) -> Self {
        let mut words = Self::new(&tool.name).0;
        // "Check out" is one word, except in "check out of stock".
        let is_checkout = |at: &usize| {
            let word = |offset: usize| words.get(at + offset).map(String::as_str);
            word(0) == Some("check") && word(1) == Some("out") && word(2) != Some("of")
        };
        if let Some(at) = (0..words.len()).find(is_checkout) {
            words.splice(at..at + 2, ["checkout".to_owned()]);
        }
        Self(words)
    }

    fn has(&self, list: &str) -> bool {
        list.split_whitespace().any(|word| self.0.iter().any(|own| own == word))
    }

    fn acts(&self) -> bool {
        self.has(CHANGING) || self.has(COMMITTING) || self.has(BUYING) && !self.has(READING)
    }
}

/// Whether arguments hold personal data that may not be sent. `is_personal` says that a field above them is for it.
fn has_personal_value(value: &Value, is_personal: bool, may_send: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => (is_personal && !text.is_empty() || PERSONAL_VALUE.is_match(text)) && !may_send(text),
        Value::Number(number) => is_personal && number.to_string().len() > 3 && !may_send(&number.to_string()),
        Value::Array(members) => members.iter().any(|member| has_personal_value(member, is_personal, may_send)),
        Value::Object(fields) => fields.iter().any(|(name, field)| {
            let name = Name::new(name);
            let holds_personal = (is_personal || name.has(PERSONAL)) && !name.has(REGIONAL);
            // A product's id can look like a card's number.
            let is_id = name.has("id ids") && !field.is_object();
            !is_id && has_personal_value(field, holds_personal, may_send)
        }),
        Value::Null | Value::Bool(_) => false,
    }
}

fn random_uuid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    format!("{}-{}-4{}-a{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}

#[cfg(test)]
mod tests;
